"""Transposed convolution: if a convolution is Cx, this is Cᵀy. It does not invert C."""

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of
from latticescope.convolution.layouts import as_batch, as_weights, each_channel, require_channels
from latticescope.convolution.windows import Pair, Window, as_pair, span
from latticescope.operators import checkpoint


def transposed_window(
    length: int, kernel_size: int, rate: int = 1, stride: int = 1, padding: int = 0, output_padding: int = 0
) -> Window:
    """The convolution that makes `length` outputs. Its `size` is the length of the transpose's result."""
    if output_padding >= max(stride, rate):
        raise ValueError(f"output_padding must be under the stride {stride} or the rate {rate}, not {output_padding}.")
    size = (length - 1) * stride - 2 * padding + span(kernel_size, rate) + output_padding
    if size < 1:
        raise ValueError(
            f"{length} pixels and a kernel of {kernel_size} at rate {rate} and stride {stride} cover "
            f"{size + 2 * padding}, and a padding of {padding} on each side leaves none."
        )
    return Window(size, kernel_size, rate, stride, padding, padding, length)


def convolution_matrix(weights: ArrayLike, along: Window) -> np.ndarray:
    """C, (length, size), for a kernel of one axis."""
    matrix, (outputs, taps) = np.zeros((along.length, along.size)), np.nonzero(along.inside())
    matrix[outputs, along.taps()[outputs, taps]] = np.asarray(weights)[taps]
    return matrix


def transposed_conv2d(
    image: ArrayLike,
    kernel: ArrayLike,
    stride: Pair = 2,
    padding: Pair = 0,
    *,
    rate: Pair = 1,
    output_padding: Pair = 0,
    layout: str = "NHWC",
) -> np.ndarray:
    """Each input adds a copy of the kernel, times its value, `stride` further on. Copies that overlap unevenly
    leave a chequerboard (Odena 2016).

    `kernel` is that of the `dilated_conv2d` being transposed, so its `out` axis meets the image's channels. That is
    how TensorFlow and PyTorch both take it. `padding` is cropped from each side.
    """
    device = device_of(image, kernel)
    (maps, as_given), weights = as_batch(image, layout, device), as_weights(kernel, layout, device)
    steps = as_pair(rate, "rate"), as_pair(stride, "stride")
    margins = as_pair(padding, "padding", least=0), as_pair(output_padding, "output_padding", least=0)
    down, across = map(transposed_window, maps.shape[1:3], weights.shape[:2], *steps, *margins)
    if np.ndim(kernel) == 2:
        return as_given(each_channel(maps, lambda planes: _scatter(planes, weights, down, across)))
    require_channels(maps, weights.shape[3], image, kernel)
    return as_given(_scatter(maps, weights, down, across))


def _scatter(maps: np.ndarray, weights: np.ndarray, down: Window, across: Window) -> np.ndarray:
    device, shape = device_of(maps), (len(maps), down.size, across.size, weights.shape[2])
    device.require_memory(4.0 * np.prod(shape, dtype=float), f"A result of {shape}")
    result, pixels = device.zeros(shape, np.float32), maps.reshape(-1, maps.shape[3])
    for row, column in np.ndindex(*weights.shape[:2]):
        checkpoint()
        (rows, to_rows), (columns, to_columns) = down.reach(row), across.reach(column)
        matrix = weights[row, column].transpose()
        products = pixels * matrix if len(matrix) == 1 else device.xp.matmul(pixels, matrix)  # BLAS is slow at one
        result[:, to_rows, to_columns] += products.reshape(*maps.shape[:3], -1)[:, rows, columns]
    return result
