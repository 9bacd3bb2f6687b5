"""The vocabulary of kernels.

A kernel works on a *pack*: `LANES` points side by side, with ordinary operators. On a GPU each thread holds one
point, a pack is a plain number, and the definitions below are the whole truth. On the CPU a pack is a vector
register, and `simd.py` replaces each of them with vector instructions.

    total = table[row, ALL] + 1          # a pack from a (rows, LANES) array
    table[row, lane]                     # one point's number, as usual
    points[ragged(first, count), axis]   # a pack from any array, safe at its end
"""

import math
from typing import Any, TypeAlias

import numpy as np

Pack: TypeAlias = Any

LANES = 1  # points in a pack
CHANNEL_LANES = 1  # value channels in a pack
PACKS_AT_ONCE = 1  # running sums that fit in the registers
ALL: Any = 0  # the index of every lane of a row


def scratch(shape: int | tuple[int, int], dtype: Any) -> np.ndarray:
    """An uninitialised array of a constant shape that lives as long as the calling function."""
    return np.empty(shape, dtype)


def span(first: int | np.integer) -> Any:
    """The index of `LANES` consecutive elements of the last axis."""
    return first


def ragged(first: int, stop: int) -> Any:
    """Like `span`, along any axis. Lanes from `stop` on read the last element and write nothing."""
    return first


def channel_span(first: int) -> Any:
    """The index of `CHANNEL_LANES` consecutive elements of the last axis."""
    return first


def ragged_channels(first: int, stop: int) -> Any:
    """Like `channel_span`. Lanes from `stop` on read the last element and write nothing."""
    return min(first, stop - 1)


def numbered(index: Any) -> Pack:
    """The element numbers that a span covers."""
    return np.int32(index)


def spread(value: Any) -> Pack:
    """`value` in every lane."""
    return value


def where(condition: Pack, chosen: Pack, otherwise: Pack) -> Pack:
    return chosen if condition else otherwise


def minimum(first: Pack, second: Pack) -> Pack:
    return first if first < second else second


def maximum(first: Pack, second: Pack) -> Pack:
    return first if first > second else second


def floor(value: Pack) -> Pack:
    return type(value)(math.floor(value))


def cast(value: Pack, dtype: Any) -> Pack:
    """`value` as a NumPy scalar type, or as an array's `.dtype`."""
    return np.dtype(dtype).type(value)


def any_lane(condition: Pack) -> bool:
    return bool(condition)


def last_lane(value: Pack) -> Any:
    return value


def largest_lane(value: Pack) -> Any:
    return value


def smallest_lane(value: Pack) -> Any:
    return value


def accumulate(array: np.ndarray, index: tuple[Any, ...], value: Pack) -> None:
    """`array[index] += value`, where each CPU thread has its own `array`. See `threads.py` for a GPU."""
    array[index] += value


def unfused_product(first: Pack, second: Pack) -> Pack:
    """Rounded before anything is added to it, which a GPU would otherwise skip. Both devices then agree to the bit."""
    return first * second


def multiply_add(first: Pack, second: Pack, addend: Pack) -> Pack:
    """In one instruction, where the processor has it."""
    return first * second + addend


def compare_and_swap(array: np.ndarray, index: Any, expected: Any, new: Any) -> Any:
    """Write `new` if the element is `expected`, and return what it was. Atomic on a GPU, like the next."""
    held = array[index]
    if held == expected:
        array[index] = new
    return held


def fetch_and_add(array: np.ndarray, index: int, amount: Any) -> Any:
    held = array[index]
    array[index] = held + amount
    return held


def prefetch(array: np.ndarray, index: int) -> None:
    """Hint that `array[index]` is about to be read."""


def gather(array: np.ndarray, indices: Pack) -> Pack:
    """Each lane's own element of a flat array, by unsigned index."""
    return array[indices]


def lane_sum(value: Pack) -> Any:
    return value


def sqrt(value: Pack) -> Pack:
    return type(value)(math.sqrt(value))


def exp(value: Pack) -> Pack:
    """Of float32 up to 88. Below −87 the result may be any number under 10⁻³⁷."""
    return np.float32(math.exp(value))


def read_triples(array: np.ndarray, first: int) -> tuple[Pack, Pack, Pack]:
    """A pack for each channel of `LANES` pixels of three, from element `first` of a flat array."""
    return array[first], array[first + 1], array[first + 2]


def write_triples(array: np.ndarray, first: int, red: Pack, green: Pack, blue: Pack) -> None:
    array[first], array[first + 1], array[first + 2] = red, green, blue
