"""Dilated convolution: its checks, and the choice among the ways of summing."""

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.backend.devices import device_of
from latticescope.convolution import panels
from latticescope.convolution.direct import sum_directly
from latticescope.convolution.layouts import as_batch, as_weights, each_channel, require_channels
from latticescope.convolution.patches import multiply_patches
from latticescope.convolution.windows import Padding, Pair, Window, span, windows
from latticescope.operators.arrays import as_numbers, require_finite

_MOST_DIRECT_OUTPUTS = 24  # beyond this, a matrix product is faster


def dilated_conv2d(
    image: ArrayLike,
    kernel: ArrayLike,
    rate: Pair = 1,
    padding: Padding = "same",
    *,
    stride: Pair = 1,
    bias: ArrayLike | None = None,
    layout: str = "NHWC",
) -> np.ndarray:
    """y[i] = Σ_t w[t]·x[i·stride + rate·t − before] along both axes, in float32. The kernel is not flipped.

    `image` is (H, W), (H, W, C) or (N, H, W, C), and `kernel` is (k, k, in, out). With `layout="NCHW"` they are
    (C, H, W) or (N, C, H, W), and (out, in, k, k). A plain (k, k) kernel filters each channel by itself.
    Raising `rate` spreads the taps, which widens the field at no cost (Yu and Koltun 2016). `padding` is "same",
    "valid", or a number of zeros on each side.

    >>> dilated_conv2d(np.ones((5, 5)), np.ones((3, 3)), 2, "valid")
    array([[9.]], dtype=float32)
    """
    device = device_of(image, kernel)
    (maps, as_given), weights = as_batch(image, layout, device), as_weights(kernel, layout, device)
    down, across = windows(maps.shape[1:3], (weights.shape[0], weights.shape[1]), rate, stride, padding)
    plain = np.ndim(kernel) == 2
    if not plain:
        require_channels(maps, weights.shape[2], image, kernel)
    if bias is not None:
        bias, outputs = as_numbers(bias, "bias", device), (maps if plain else weights).shape[3]
        if bias.shape != (outputs,):
            raise ValueError(f"bias must be ({outputs},), a number for each output channel, not {bias.shape}.")
        require_finite(bias, "bias")
    if plain:
        result = each_channel(maps, lambda planes: convolve(planes, weights, down, across))
    else:
        result = convolve(maps, weights, down, across)
    if bias is not None:
        result += bias.astype(np.float32)
    return as_given(result)


def convolve(maps: np.ndarray, weights: np.ndarray, down: Window, across: Window) -> np.ndarray:
    """Unchecked: contiguous float32 (N, H, W, in) and (k, k, in, out), on one device."""
    device, shape = device_of(maps), (len(maps), down.length, across.length, weights.shape[3])
    device.require_memory(4.0 * np.prod(shape, dtype=float), f"A result of {shape}")
    (rows, down), (columns, across) = _without_idle_taps(down), _without_idle_taps(across)
    if not down.kernel_size or not across.kernel_size:
        return device.zeros(shape, np.float32)
    weights, result = device.xp.ascontiguousarray(weights[rows, columns]), device.empty(shape, np.float32)
    if shape[3] <= _MOST_DIRECT_OUTPUTS and down.stride == across.stride == 1:
        sum_directly(maps, weights, down, across, result)
    elif device is cpu and panels.FITS_THE_REGISTERS:
        panels.multiply_panels(maps, weights, down, across, result)
    else:
        multiply_patches(maps, weights, down, across, result)
    return result


def _without_idle_taps(axis: Window) -> tuple[slice, Window]:
    """At a large rate the outer taps read only padding. Without them, no rate needs more than thrice the input."""
    live = [tap for tap in range(axis.kernel_size) if axis.reach(tap)[0].stop]
    if not live:
        return slice(0, 0), axis._replace(kernel_size=0)
    count, before = live[-1] - live[0] + 1, axis.before - live[0] * axis.rate
    rate, stride = axis.rate if count > 1 else 1, axis.stride if axis.length > 1 else 1
    after = (axis.length - 1) * stride + span(count, rate) - axis.size - before
    return slice(live[0], live[-1] + 1), Window(axis.size, count, rate, stride, before, after, axis.length)
