"""How a kernel slides along one axis: y[i] = Σ_t w[t]·x[i·stride + rate·t − before]."""

from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Padding: TypeAlias = str | int | tuple[int, int]  # "same", "valid", or the zeros on each side
Pair: TypeAlias = int | tuple[int, int]  # for both axes, or for (rows, columns)


class Window(NamedTuple):
    """`size` inputs, with `before` and `after` zeros around them, make `length` outputs."""

    size: int
    kernel_size: int
    rate: int
    stride: int
    before: int
    after: int
    length: int

    def taps(self) -> np.ndarray:
        """(length, kernel_size): the input that each tap reads. Those outside 0..size−1 are padding."""
        return np.add.outer(np.arange(self.length) * self.stride, np.arange(self.kernel_size) * self.rate) - self.before

    def inside(self) -> np.ndarray:
        """(length, kernel_size): whether each tap reads an input, and not padding."""
        taps = self.taps()
        return (taps >= 0) & (taps < self.size)

    def reach(self, tap: int) -> tuple[slice, slice]:
        """The outputs for which `tap` reads an input, and those inputs."""
        offset = tap * self.rate - self.before
        first, stop = max(-(offset // self.stride), 0), min(-((offset - self.size) // self.stride), self.length)
        if first >= stop:
            return slice(0, 0), slice(0, 0)
        start = first * self.stride + offset
        return slice(first, stop), slice(start, start + (stop - first - 1) * self.stride + 1, self.stride)


def span(kernel_size: int, rate: int = 1) -> int:
    """The distance that a dilated kernel covers, end taps included."""
    return rate * (kernel_size - 1) + 1


def whole_number(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def as_pair(value: Any, name: str, least: int = 1) -> tuple[int, int]:
    """(rows, columns), from one whole number or two."""
    both = tuple(value) if isinstance(value, tuple | list) or np.ndim(value) == 1 else (value, value)
    if len(both) != 2:
        raise ValueError(f"{name} must be one whole number, or two for rows and columns, not {value!r}.")
    return whole_number(both[0], name, least), whole_number(both[1], name, least)


def window(size: int, kernel_size: int, rate: int = 1, stride: int = 1, padding: str | int = "same") -> Window:
    """Raises `ValueError`, with the sizes, if the kernel does not fit. SAME puts an odd zero last."""
    size, kernel_size = whole_number(size, "The input's size"), whole_number(kernel_size, "The kernel's size")
    rate, stride = whole_number(rate, "rate"), whole_number(stride, "stride")
    covered = span(kernel_size, rate)
    if not isinstance(padding, str):
        before = after = whole_number(padding, "padding", least=0)
    elif padding.lower() == "same":
        total = max((-(-size // stride) - 1) * stride + covered - size, 0)
        before, after = total // 2, total - total // 2
    elif padding.lower() == "valid":
        before = after = 0
    else:
        raise ValueError(f"padding must be 'same', 'valid' or a number of zeros, not {padding!r}.")
    if covered > size + before + after:
        room = f"{size + before + after} with its padding" if before else f"only {size}"
        raise ValueError(
            f"A kernel of {kernel_size} at rate {rate} spans {covered} pixels, and the input has {room}. "
            "Lower the rate, or use 'same' padding."
        )
    return Window(size, kernel_size, rate, stride, before, after, (size + before + after - covered) // stride + 1)


def windows(
    shape: tuple[int, ...], kernel_size: Pair, rate: Pair = 1, stride: Pair = 1, padding: Padding = "same"
) -> tuple[Window, Window]:
    """The `window` down the rows and that across the columns of an input of (height, width)."""
    sizes = as_pair(kernel_size, "The kernel's size")
    try:
        paddings = (padding, padding) if isinstance(padding, str) else as_pair(padding, "padding", least=0)
        down, across = map(window, shape, sizes, as_pair(rate, "rate"), as_pair(stride, "stride"), paddings)
    except ValueError as error:
        raise ValueError(
            f"A {sizes[0]}×{sizes[1]} kernel cannot slide over {shape[0]}×{shape[1]} pixels. {error}"
        ) from None
    return down, across
