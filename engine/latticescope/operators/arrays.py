"""What the public functions accept as arrays, and the scale on which they work."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from latticescope.backend import cpu
from latticescope.backend.devices import Device, device_of, is_on_gpu, to_host


def as_numbers(value: ArrayLike, name: str, device: Device = cpu) -> np.ndarray:
    """`value` as an array of real numbers on `device`, with no copy where it is one."""
    array = device_of(value).put(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}.")
    return to_host(array) if device is cpu else device.put(array)


def full_scale(dtype: np.dtype) -> int:
    """The stored value that stands for 1: 255 in uint8, 65535 in uint16, and otherwise 1 itself."""
    return int(np.iinfo(dtype).max) if dtype.kind == "u" and dtype.itemsize <= 2 else 1


def as_unit_floats(colours: np.ndarray) -> np.ndarray:
    """Contiguous float32, with uint8 and uint16 scaled to 0..1."""
    floats = device_of(colours).xp.ascontiguousarray(colours, np.float32)
    if (scale := full_scale(colours.dtype)) != 1:
        floats /= np.float32(scale)  # a copy, as the type has changed
    return floats


def require_finite(array: np.ndarray, name: str) -> None:
    """Raise `ValueError` naming the first element that is NaN or infinite."""
    if array.dtype.kind != "f" or not array.size:
        return
    # On the CPU the extremes tell, with no array of flags.
    flags = device_of(array).xp.isfinite(array) if is_on_gpu(array) else np.isfinite([array.min(), array.max()])
    if not flags.all():
        array = to_host(array)
        place = np.unravel_index(np.argmin(np.isfinite(array)), array.shape)
        where = ", ".join(map(str, place))
        raise ValueError(f"{name}[{where}] is {'NaN' if np.isnan(array[place]) else 'infinite'}; it must be finite.")


def read_only(array: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """A contiguous view or copy that cannot be written, so that every input meets the same compiled kernel."""
    if is_on_gpu(array):  # CuPy has no such flag
        return device_of(array).xp.ascontiguousarray(array, dtype)
    view = np.require(array, dtype, ["C", "ALIGNED", "ENSUREARRAY"]).view()
    view.flags.writeable = False
    return view
