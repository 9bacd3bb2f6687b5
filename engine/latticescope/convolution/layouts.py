"""Images, batches and kernels in either layout, as the (N, H, W, C) and (k, k, in, out) that the work is done on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import Device, device_of
from latticescope.operators.arrays import as_numbers, as_unit_floats, require_finite


class Batch(NamedTuple):
    maps: np.ndarray  # (N, H, W, C), contiguous
    as_given: Callable[[np.ndarray], np.ndarray]  # gives a result the axes that the input had


def channels_first(layout: str) -> bool:
    if not isinstance(layout, str) or layout.upper() not in ("NHWC", "NCHW"):
        raise ValueError(f"layout must be 'NHWC' or 'NCHW', not {layout!r}.")
    return layout.upper() == "NCHW"


def as_batch(image: ArrayLike, layout: str, device: Device | None = None, *, keep: type | None = None) -> Batch:
    """In float32, with uint8 and uint16 scaled to 0..1. An image of the dtype `keep` stays so."""
    device, first = device or device_of(image), channels_first(layout)
    given = as_numbers(image, "image", device)
    axes = given.ndim
    if axes not in (2, 3, 4) or not given.size:
        shapes = "(C, H, W) or (N, C, H, W)" if first else "(H, W, C) or (N, H, W, C)"
        raise ValueError(f"image must be (H, W), {shapes}, and not empty, not {given.shape}.")
    device.require_memory(8.0 * given.size, f"An image of {given.shape}")
    maps = given[None, :, :, None] if axes == 2 else given[None] if axes == 3 else given
    maps = maps.transpose(0, 2, 3, 1) if first and axes > 2 else maps

    def as_given(result: np.ndarray) -> np.ndarray:
        if axes == 2 and result.shape[3] == 1:
            return result[0, :, :, 0]
        result = device.xp.ascontiguousarray(result.transpose(0, 3, 1, 2)) if first else result
        return result if axes == 4 else result[0]

    kept = keep is not None and maps.dtype == keep
    return Batch(device.xp.ascontiguousarray(maps) if kept else as_unit_floats(maps), as_given)


def as_weights(kernel: ArrayLike, layout: str, device: Device) -> np.ndarray:
    """Contiguous float32 (k, k, in, out). A plain (k, k) kernel has one channel in and out."""
    given, first = as_numbers(kernel, "kernel", device), channels_first(layout)
    if given.ndim not in (2, 4) or not given.size:
        axes = "(out, in, k, k)" if first else "(k, k, in, out)"
        raise ValueError(f"kernel must be {axes} or (k, k), and not empty, not {given.shape}.")
    with np.errstate(over="ignore"):
        given = given.astype(np.float32, copy=False)
    require_finite(given, "kernel")
    weights = given[:, :, None, None] if given.ndim == 2 else given.transpose(2, 3, 1, 0) if first else given
    return device.xp.ascontiguousarray(weights, np.float32)


def require_channels(maps: np.ndarray, wanted: int, image: ArrayLike, kernel: ArrayLike) -> None:
    if maps.shape[3] != wanted:
        raise ValueError(
            f"The image of {np.shape(image)} has {maps.shape[3]} channel{'s' * (maps.shape[3] != 1)}, "
            f"and the kernel of {np.shape(kernel)} takes {wanted}. Check the layout."
        )


def each_channel(maps: np.ndarray, work: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """`work`, from one channel to one, on every channel by itself."""
    contiguous, (count, height, width, channels) = device_of(maps).xp.ascontiguousarray, maps.shape
    result = work(contiguous(maps.transpose(0, 3, 1, 2)).reshape(-1, height, width, 1))
    return contiguous(result.reshape(count, channels, *result.shape[1:3]).transpose(0, 2, 3, 1))
