"""A stack of convolutions and poolings: its sizes and costs, and what it does to a picture under fixed kernels."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from latticescope.backend.devices import device_of
from latticescope.convolution.dilated import dilated_conv2d
from latticescope.convolution.pooling import average_pool, max_pool
from latticescope.convolution.windows import Window, span, whole_number, window, windows

KINDS = ("convolution", "max", "average")


class Layer(NamedTuple):
    """A square convolution, or a max or average pooling."""

    kind: str = "convolution"
    kernel_size: int = 3
    rate: int = 1
    stride: int = 1

    @property
    def is_pooling(self) -> bool:
        return self.kind != "convolution"


class Cost(NamedTuple):
    """Of one layer."""

    field: int  # the side of the input's square that one of its outputs spans
    jump: int  # input pixels from one of its outputs to the next
    down: Window
    across: Window
    inputs: int  # channels
    outputs: int
    parameters: int  # weights and biases
    operations: int  # multiply-adds; for a pooling, the values that it reads


def convolutions(rates: Iterable[int], kernel_size: int = 3) -> tuple[Layer, ...]:
    """Layers of stride 1 at these rates."""
    try:
        listed = list(rates)
    except TypeError:
        raise ValueError(f"rates must be a list with a rate for each layer, not {rates!r}.") from None
    return checked(Layer("convolution", kernel_size, rate) for rate in listed)


def checked(layers: Iterable[Layer]) -> tuple[Layer, ...]:
    """With Python's integers, which cannot overflow. Raises `ValueError` naming the layer at fault."""
    made = []
    for number, (kind, *sizes) in enumerate(layers, 1):
        if kind not in KINDS:
            raise ValueError(f"Layer {number}'s kind must be one of {', '.join(KINDS)}, not {kind!r}.")
        if set(map(type, sizes)) != {int} or min(sizes) < 1:  # a chart of verdicts checks thousands of plain ones
            names = (f"Layer {number}'s {name}" for name in Layer._fields[1:])
            sizes = list(map(whole_number, sizes, names))
        made.append(Layer(kind, *sizes))
    if not made:
        raise ValueError("A stack needs at least one layer.")
    return tuple(made)


def fields(layers: Iterable[Layer]) -> list[tuple[int, int]]:
    """After each layer, the field's side R and the jump J: R ← R + (k − 1)·r·J, and then J ← J·s."""
    side, jump, found = 1, 1, []
    for layer in checked(layers):
        side, jump = side + (span(layer.kernel_size, layer.rate) - 1) * jump, jump * layer.stride
        found.append((side, jump))
    return found


def stack_windows(layers: Iterable[Layer], size: int, padding: str = "same") -> list[Window]:
    """Each layer's window along an axis that starts with `size` pixels."""
    found: list[Window] = []
    for layer in checked(layers):
        found.append(window(found[-1].length if found else size, *layer[1:], padding))
    return found


def costs(layers: Sequence[Layer], shape: tuple[int, ...], channels: int, padding: str = "same") -> list[Cost]:
    """For an input of (height, width, channels), where each convolution puts out `channels`."""
    size, inputs, found = shape[:2], whole_number(shape[2], "The input's channels"), []
    channels = whole_number(channels, "channels")
    for layer, (side, jump) in zip(checked(layers), fields(layers), strict=True):
        down, across = windows(size, layer.kernel_size, layer.rate, layer.stride, padding)
        outputs, taps = inputs if layer.is_pooling else channels, layer.kernel_size**2 * inputs
        parameters, each_place = (0, taps) if layer.is_pooling else ((taps + 1) * outputs, taps * outputs)
        found.append(
            Cost(side, jump, down, across, inputs, outputs, parameters, each_place * down.length * across.length)
        )
        size, inputs = (down.length, across.length), outputs
    return found


def fixed_taps(kernel_size: int, centre: float = 0) -> np.ndarray:
    """One axis of a kernel that sums to 1: a share `centre` on its middle tap, and the rest spread evenly."""
    return ((1 - centre) / kernel_size + centre * (np.arange(kernel_size) == kernel_size // 2)).astype(np.float32)


def apply_layer(image: np.ndarray, layer: Layer, centre: float = 0) -> np.ndarray:
    """With SAME padding. A convolution filters each channel by `fixed_taps` along both axes."""
    kind, size, rate, stride = checked([layer])[0]
    if layer.is_pooling:
        return (max_pool if kind == "max" else average_pool)(image, size, stride, "same", rate=rate)
    taps = fixed_taps(size, centre)
    return dilated_conv2d(image, device_of(image).put(np.outer(taps, taps)), rate, "same", stride=stride)
