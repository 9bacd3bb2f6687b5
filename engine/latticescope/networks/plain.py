"""The layers in plain NumPy, a step at a time. Pictures of a few points come from these."""

from collections.abc import Sequence

import numpy as np
import scipy

from latticescope.networks.layers import NORM_EPSILON, Layers
from latticescope.networks.links import Links
from latticescope.networks.settings import UNPERTURBED, Perturbation
from latticescope.networks.weights import Tensors


class PlainLayers(Layers):
    def __init__(self, weights: Tensors, perturbation: Perturbation = UNPERTURBED) -> None:
        self._weights, self.perturbation = weights, perturbation

    def weight(self, name: str, *shape: int) -> np.ndarray:
        if name not in self._weights or self._weights[name].shape != shape:
            raise ValueError(f"The model's weights do not fit its settings, which need {name} of shape {shape}.")
        return self._weights[name]

    def affine_map(self, name: str, inputs: int, width: int, *, bias: bool = True) -> np.ndarray:
        """(inputs + 1, width): a linear layer's matrix, and under it its bias."""
        last = self.weight(f"{name}.bias", width) if bias else np.zeros(width, np.float32)
        return np.vstack([self.weight(f"{name}.weight", inputs, width), last])

    def scale_and_shift(self, name: str, width: int, *, affine: bool = True) -> np.ndarray:
        """(2, width): what a batch normalisation amounts to after training."""
        scale = 1 / np.sqrt(self.weight(f"{name}.variance", width) + np.float32(NORM_EPSILON))
        shift = -self.weight(f"{name}.mean", width) * scale
        if not affine:
            return np.stack([scale, shift])
        gain = self.weight(f"{name}.scale", width)
        return np.stack([scale * gain, shift * gain + self.weight(f"{name}.shift", width)])

    def linear(self, name: str, x: np.ndarray, width: int, *, bias: bool = True) -> np.ndarray:
        matrix = self.affine_map(name, x.shape[-1], width, bias=bias)
        return x @ matrix[:-1] + matrix[-1]

    def normalise(self, name: str, x: np.ndarray, *, affine: bool = True) -> np.ndarray:
        scale, shift = self.scale_and_shift(name, x.shape[-1], affine=affine)
        return x * scale + shift

    def relu(self, x: np.ndarray) -> np.ndarray:
        return x.clip(0, None)

    def softmax(self, x: np.ndarray) -> np.ndarray:
        return scipy.special.softmax(x, axis=1)

    def maximum(self, x: np.ndarray) -> np.ndarray:
        return x.max(axis=1)

    def concatenate(self, parts: Sequence[np.ndarray], axis: int = -1) -> np.ndarray:
        return np.concatenate(parts, axis)

    def gather(self, x: np.ndarray, indices: np.ndarray) -> np.ndarray:
        return x[indices]

    def mix(self, x: np.ndarray, links: Links) -> np.ndarray:
        return np.einsum("nk,nkc->nc", links.weights, x[links.indices])

    def scatter(self, x: np.ndarray, links: Links) -> np.ndarray:
        sums = np.zeros((links.sources, x.shape[1]), x.dtype)
        np.add.at(sums, links.indices, links.weights[:, :, None] * x[:, None])
        return sums
