"""Which inputs reach one output of a stack, and by how many paths. A 2-D count is a row's count times a column's."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu
from latticescope.convolution.stacks import Layer, convolutions, fields, stack_windows
from latticescope.convolution.windows import Window, span

_LARGEST_WORD = np.iinfo(np.int64).max
_PYTHON_INTEGER_BYTES = 48  # with its pointer


class Level(NamedTuple):
    """One axis of the input, or of a layer's output, as a single output of the stack sees it."""

    counts: np.ndarray  # of the paths from each cell to that output
    field: range  # from the first cell that it spans to the last. Beyond the counts lies padding
    first_centre: float  # of cell 0, in input pixels
    jump: int  # input pixels from one cell to the next

    @property
    def inside(self) -> range:
        """The field without its padding."""
        return range(max(self.field.start, 0), min(self.field.stop, len(self.counts)))

    def centres(self, cells: np.ndarray) -> np.ndarray:
        return self.first_centre + cells * float(self.jump)


class Coverage(NamedTuple):
    """Of a field's cells in two dimensions, padding aside."""

    cells: int
    read: int
    most: int  # the highest count

    @property
    def holes(self) -> int:
        return self.cells - self.read


def receptive_field(rates: Iterable[int], kernel_size: int = 3) -> np.ndarray:
    """(R, R): how often one output reads each input, through convolutions of stride 1 at these rates.

    Zeros are gridding holes (Wang 2018). The counts are int64, or Python's integers where that would overflow.

    >>> receptive_field([2, 2])[0]
    array([1, 0, 2, 0, 3, 0, 2, 0, 1])
    """
    layers = convolutions(rates, kernel_size)
    side = fields(layers)[-1][0]
    cpu.require_memory(8 * side**2, f"A field of {side}×{side}")
    counts = usage_counts(layers)
    return np.multiply.outer(*[_with_room(counts, int(counts.max()) ** 2, side**2)] * 2)


def usage_counts(layers: Sequence[Layer]) -> np.ndarray:
    """(R,) along one axis, far from any border."""
    side = fields(layers)[-1][0]
    cpu.require_memory(16 * side, f"A field of {side}")
    return _traced(stack_windows(layers, side, "valid"), 0)[0].counts


def trace(layers: Sequence[Layer], size: int, pixel: int) -> list[Level]:
    """Follow the taps back from the output nearest to `pixel`, on an axis of `size` with SAME padding.

    Level 0 is the input, and level i the output of layer i. A tap that falls in the padding leads nowhere.
    """
    along = stack_windows(layers, size)
    return _traced(along, int(nearest_outputs(along, np.array(pixel))))


def nearest_outputs(along: Sequence[Window], pixels: np.ndarray) -> np.ndarray:
    """For each pixel, the stack's output whose centre is closest."""
    first_centre, jump = placements(along)[-1]
    return np.floor((pixels - first_centre) / float(jump) + 0.5).clip(0, along[-1].length - 1).astype(int)


def placements(along: Iterable[Window]) -> list[tuple[float, int]]:
    """For the input and each layer's output: where cell 0 is centred, and the jump, both in input pixels."""
    found = [(0.0, 1)]
    for each in along:
        centre, jump = found[-1]
        found.append((centre + ((span(each.kernel_size, each.rate) - 1) / 2 - each.before) * jump, jump * each.stride))
    return found


def coverage(down: np.ndarray, across: np.ndarray) -> Coverage:
    """From the counts of a field's rows and of its columns."""
    read = int(np.count_nonzero(down)) * int(np.count_nonzero(across))
    return Coverage(len(down) * len(across), read, int(down.max(initial=0)) * int(across.max(initial=0)))


def _traced(along: Sequence[Window], output: int) -> list[Level]:
    places, field = placements(along), range(output, output + 1)
    counts = (np.arange(along[-1].length) == output).astype(np.int64)
    levels = [Level(counts, field, *places[-1])]
    for each, place in zip(reversed(along), reversed(places[:-1]), strict=True):
        above = _with_room(counts, int(counts.max()) * each.kernel_size, each.size)
        counts = np.zeros(each.size, above.dtype)
        for outputs, inputs in map(each.reach, range(each.kernel_size)):
            counts[inputs] += above[outputs]
        first, last = (cell * each.stride - each.before for cell in (field.start, field.stop - 1))
        field = range(first, last + span(each.kernel_size, each.rate))
        levels.append(Level(counts, field, *place))
    return levels[::-1]


def _with_room(counts: np.ndarray, largest: int, items: int) -> np.ndarray:
    """In a type that can go on to hold `items` numbers up to `largest`."""
    if largest <= _LARGEST_WORD:
        return counts
    cpu.require_memory(_PYTHON_INTEGER_BYTES * items, "Counting beyond 64 bits")
    return counts.astype(object)
