"""The networks' layers in PyTorch."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from latticescope.networks.layers import NORM_EPSILON, Layers
from latticescope.networks.links import Links
from latticescope.torch.sums import Mix, Scatter

_STATISTICS = (".mean", ".variance")
_MOMENTUM = 0.03


class TorchLayers(Layers):
    """Makes each weight that it was not given when a layer first asks for it."""

    def __init__(self, weights: Mapping[str, np.ndarray] | None = None, *, seed: int = 0, device: str = "cpu") -> None:
        self.device, self._generator = device, torch.Generator().manual_seed(seed)
        self.adapting = False  # normalise by each batch's own statistics, and remember them
        self.tensors: dict[str, Tensor] = {}
        for name, values in (weights or {}).items():
            self._tensor(name, lambda values=values: torch.tensor(values))  # type: ignore[misc]

    @property
    def parameters(self) -> dict[str, Tensor]:
        return {name: self.tensors[name] for name in sorted(self.tensors) if self.tensors[name].requires_grad}

    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in self.tensors.items()}

    def _tensor(self, name: str, make: Callable[[], Tensor]) -> Tensor:
        if name not in self.tensors:
            self.tensors[name] = make().to(self.device).requires_grad_(not name.endswith(_STATISTICS))
        return self.tensors[name]

    def linear(self, name: str, x: Tensor, width: int, *, bias: bool = True) -> Tensor:
        shape = x.shape[-1], width
        weight = self._tensor(
            f"{name}.weight", lambda: torch.randn(shape, generator=self._generator) / (2 * shape[0]) ** 0.5
        )
        return functional.linear(
            x, weight.T, self._tensor(f"{name}.bias", lambda: torch.zeros(width)) if bias else None
        )

    def normalise(self, name: str, x: Tensor, *, affine: bool = True) -> Tensor:
        rows, width = x.reshape(-1, x.shape[-1]), x.shape[-1]
        mean = self._tensor(f"{name}.mean", lambda: torch.zeros(width))
        variance = self._tensor(f"{name}.variance", lambda: torch.ones(width))
        scale = self._tensor(f"{name}.scale", lambda: torch.ones(width)) if affine else None
        shift = self._tensor(f"{name}.shift", lambda: torch.zeros(width)) if affine else None
        adapting = self.adapting and len(rows) > 1
        return functional.batch_norm(rows, mean, variance, scale, shift, adapting, _MOMENTUM, NORM_EPSILON).view_as(x)

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()

    def softmax(self, x: Tensor) -> Tensor:
        return x.transpose(1, 2).softmax(dim=2).transpose(1, 2) if x.shape[1] > x.shape[2] else x.softmax(dim=1)

    def maximum(self, x: Tensor) -> Tensor:
        return x.max(dim=1).values if x.requires_grad else x.amax(dim=1)

    def concatenate(self, parts: Sequence[Tensor], axis: int = -1) -> Tensor:
        return torch.cat(list(parts), axis)

    def gather(self, x: Tensor, indices: Tensor) -> Tensor:
        return x.index_select(0, indices.reshape(-1)).view(*indices.shape, -1)

    def mix(self, x: Tensor, links: Links) -> Tensor:
        return Mix.apply(x, links)

    def scatter(self, x: Tensor, links: Links) -> Tensor:
        return Scatter.apply(x, links)
