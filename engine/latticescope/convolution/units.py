"""A convolution with its batch normalisation and ReLU: what the context modules and the ResNet are made of."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import Device, device_of
from latticescope.convolution.dilated import dilated_conv2d
from latticescope.convolution.windows import Padding

_EPSILON = 1e-5  # PyTorch's, under a batch normalisation's root


class Unit(NamedTuple):
    kernel: np.ndarray  # (k, k, in, out), or (k, k) for each channel by itself
    bias: np.ndarray | None = None
    rectifies: bool = True

    @classmethod
    def normalised(
        cls, kernel: ArrayLike, scale: ArrayLike, shift: ArrayLike, mean: ArrayLike, variance: ArrayLike
    ) -> Self:
        """Once trained, a batch normalisation is a gain and an offset, which fold into the convolution."""
        gain = np.asarray(scale, np.float64) / np.sqrt(np.asarray(variance, np.float64) + _EPSILON)
        bias = np.asarray(shift) - gain * np.asarray(mean)
        return cls(np.ascontiguousarray(np.asarray(kernel) * gain, np.float32), bias.astype(np.float32))

    def on(self, device: Device) -> Self:
        return self._replace(kernel=device.put(self.kernel), bias=None if self.bias is None else device.put(self.bias))

    def __call__(self, maps: ArrayLike, rate: int = 1, stride: int = 1, padding: Padding = "same") -> np.ndarray:
        result = dilated_conv2d(maps, self.kernel, rate, padding, stride=stride, bias=self.bias)
        return rectify(result) if self.rectifies else result


def rectify(maps: np.ndarray) -> np.ndarray:
    """ReLU, in place."""
    return device_of(maps).xp.maximum(maps, np.float32(0), out=maps)
