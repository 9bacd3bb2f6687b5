"""What the public functions accept as arrays, and the scale on which they work."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def as_numbers(value: ArrayLike, name: str) -> np.ndarray:
    """`value` as an array of real numbers, with no copy where it is one."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}.")
    return array


def full_scale(dtype: np.dtype) -> int:
    """The stored value that stands for 1: 255 in uint8, 65535 in uint16, and otherwise 1 itself."""
    return int(np.iinfo(dtype).max) if dtype.kind == "u" and dtype.itemsize <= 2 else 1


def as_unit_floats(colours: np.ndarray) -> np.ndarray:
    """Contiguous float32, with uint8 and uint16 scaled to 0..1."""
    scale = full_scale(colours.dtype)
    if scale == 1:
        return np.ascontiguousarray(colours, np.float32)
    return np.divide(colours, scale, dtype=np.float32, order="C")


def require_finite(array: np.ndarray, name: str) -> None:
    """Raise `ValueError` naming the first element that is NaN or infinite."""
    if array.dtype.kind == "f" and array.size and not np.isfinite([array.min(), array.max()]).all():
        place = np.unravel_index(np.argmin(np.isfinite(array)), array.shape)
        where = ", ".join(map(str, place))
        raise ValueError(f"{name}[{where}] is {'NaN' if np.isnan(array[place]) else 'infinite'}; it must be finite.")


def read_only(array: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """A contiguous view or copy that cannot be written, so that every input meets the same compiled kernel."""
    view = np.require(array, dtype, ["C", "ALIGNED", "ENSUREARRAY"]).view()
    view.flags.writeable = False
    return view
