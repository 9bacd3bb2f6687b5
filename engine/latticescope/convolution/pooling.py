"""Max and average pooling, and unpooling. Each works one axis at a time, so a window of k costs 2k and not k²."""

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of
from latticescope.convolution.layouts import Batch, as_batch
from latticescope.convolution.windows import Padding, Pair, Window, as_pair, windows
from latticescope.operators.arrays import as_numbers


def max_pool(
    image: ArrayLike,
    size: Pair = 2,
    stride: Pair | None = None,
    padding: Padding = "valid",
    *,
    rate: Pair = 1,
    layout: str = "NHWC",
) -> np.ndarray:
    """The largest value in each window. `stride` is `size` unless given, and padding never wins."""
    (maps, as_given), axes = _sliding(image, size, stride, padding, rate, layout)
    xp = device_of(maps).xp
    for axis, along in axes:
        best = xp.full(_with(maps.shape, axis, along.length), -np.inf, np.float32)
        for outputs, inputs in _reaches(axis, along):
            xp.maximum(best[outputs], maps[inputs], out=best[outputs])
        maps = best
    return as_given(maps)


def max_pool_with_indices(
    image: ArrayLike,
    size: Pair = 2,
    stride: Pair | None = None,
    padding: Padding = "valid",
    *,
    rate: Pair = 1,
    layout: str = "NHWC",
) -> tuple[np.ndarray, np.ndarray]:
    """`max_pool`, and where each maximum was, as row·W + column. Of equal values the first wins."""
    (maps, as_given), axes = _sliding(image, size, stride, padding, rate, layout)
    xp, (height, width) = device_of(maps).xp, maps.shape[1:3]
    places = xp.arange(height * width, dtype=np.int64).reshape(1, height, width, 1)
    for axis, along in reversed(axes):  # columns first, for ties to go as in reading order
        shape = _with(maps.shape, axis, along.length)
        best, chosen = xp.full(shape, -np.inf, np.float32), xp.full(shape, -1, np.int64)
        for outputs, inputs in _reaches(axis, along):
            wins = (maps[inputs] > best[outputs]) | (chosen[outputs] < 0) | xp.isnan(maps[inputs])
            best[outputs] = xp.where(wins, maps[inputs], best[outputs])
            chosen[outputs] = xp.where(wins, places[inputs], chosen[outputs])
        maps, places = best, chosen
    return as_given(maps), as_given(places)


def max_unpool(pooled: ArrayLike, indices: ArrayLike, shape: tuple[int, int], *, layout: str = "NHWC") -> np.ndarray:
    """An image of (height, width) with each maximum at its recorded index, and zeros elsewhere."""
    device, (height, width) = device_of(pooled, indices), as_pair(shape, "shape")
    (maps, as_given), places = as_batch(pooled, layout, device), as_numbers(indices, "indices", device)
    if places.dtype.kind not in "iu" or places.shape != np.shape(pooled):
        raise ValueError(f"indices must be integers of {np.shape(pooled)}, not {places.dtype} of {places.shape}.")
    if (least := int(places.min())) < 0 or int(places.max()) >= height * width:
        raise ValueError(
            f"indices run from {least} to {int(places.max())}, and {height}×{width} pixels have 0 to "
            f"{height * width - 1}."
        )
    places, (count, _, _, channels) = as_batch(places.astype(np.int64), layout, keep=np.int64).maps, maps.shape
    device.require_memory(4.0 * count * height * width * channels, f"Unpooling to {height}×{width}")
    firsts = device.xp.arange(count).reshape(-1, 1, 1, 1) * (height * width)
    result = device.zeros((count * height * width * channels,), np.float32)
    result[(firsts + places) * channels + device.xp.arange(channels)] = maps
    return as_given(result.reshape(count, height, width, channels))


def average_pool(
    image: ArrayLike,
    size: Pair = 2,
    stride: Pair | None = None,
    padding: Padding = "valid",
    *,
    rate: Pair = 1,
    layout: str = "NHWC",
) -> np.ndarray:
    """The mean of each window. Padding is not counted, as in TensorFlow."""
    (maps, as_given), axes = _sliding(image, size, stride, padding, rate, layout)
    device = device_of(maps)
    for axis, along in axes:
        total = device.zeros(_with(maps.shape, axis, along.length), np.float32)
        for outputs, inputs in _reaches(axis, along):
            total[outputs] += maps[inputs]
        total /= device.put(along.inside().sum(axis=1, dtype=np.float32).reshape(_with((1, 1, 1, 1), axis, -1)))
        maps = total
    return as_given(maps)


def bin_edges(size: int, bins: int) -> list[slice]:
    """Bin i spans ⌊i·size/bins⌋ to ⌈(i+1)·size/bins⌉, so neighbours overlap unless `bins` divides `size`."""
    return [slice(each * size // bins, -(-(each + 1) * size // bins)) for each in range(bins)]


def adaptive_average_pool(image: ArrayLike, bins: Pair, *, layout: str = "NHWC") -> np.ndarray:
    """The means of `bins` × `bins` cells, whatever the image's size. One bin is global pooling."""
    maps, as_given = as_batch(image, layout)
    device = device_of(maps)
    for axis, count in zip((1, 2), as_pair(bins, "bins"), strict=True):
        means = device.empty(_with(maps.shape, axis, count), np.float32)
        for number, cell in enumerate(bin_edges(maps.shape[axis], count)):
            total = maps[_along(axis, cell)].sum(axis=axis, dtype=np.float64, keepdims=True)
            means[_along(axis, slice(number, number + 1))] = total / (cell.stop - cell.start)
        maps = means
    return as_given(maps)


def _sliding(
    image: ArrayLike, size: Pair, stride: Pair | None, padding: Padding, rate: Pair, layout: str
) -> tuple[Batch, list[tuple[int, Window]]]:
    batch = as_batch(image, layout)
    axes = windows(batch.maps.shape[1:3], size, rate, size if stride is None else stride, padding)
    for each in axes:
        if not each.inside().any(axis=1).all():
            raise ValueError(
                f"A window of {each.kernel_size} at rate {each.rate} would hold only padding, with "
                f"{each.before} zeros before {each.size} pixels. Lower the padding or the rate."
            )
    return batch, list(enumerate(axes, start=1))


def _reaches(axis: int, along: Window) -> list[tuple[tuple[slice, ...], tuple[slice, ...]]]:
    return [(_along(axis, out), _along(axis, read)) for out, read in map(along.reach, range(along.kernel_size))]


def _along(axis: int, part: slice) -> tuple[slice, ...]:
    return (*[slice(None)] * axis, part)


def _with(shape: tuple[int, ...], axis: int, length: int) -> tuple[int, ...]:
    return (*shape[:axis], length, *shape[axis + 1 :])
