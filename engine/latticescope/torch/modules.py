"""The lattice filter and the BCL as ordinary modules. Gradients reach values and weights, and not positions."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from latticescope.lattice import LatticeConvolution, gaussian_gain
from latticescope.lattice.convolution import tap_count
from latticescope.lattice.grids import VertexGrid
from latticescope.networks.links import Links
from latticescope.networks.settings import require_whole
from latticescope.networks.stencils import stencil_of
from latticescope.torch.sums import Mix, Scatter, as_tensors


class LatticeFilter(nn.Module):
    """`Lattice(positions).filter(values, normalize)`, in the dtype and on the device of the values.

    >>> values = torch.tensor([[1.0], [3.0], [7.0]], requires_grad=True)
    >>> LatticeFilter()(values, torch.tensor([[0.0], [0.1], [9.0]]))[2].sum().backward()
    >>> values.grad.round().tolist()
    [[0.0], [0.0], [1.0]]
    """

    def __init__(self, *, normalize: bool = True) -> None:
        super().__init__()
        self.normalize = normalize

    def forward(self, values: Tensor, positions: Tensor) -> Tensor:
        """(n, c) from (n, c) values and (n, d) positions already divided by σ; or a batch of each."""
        if values.ndim == positions.ndim == 3:
            return torch.stack([self(*each) for each in zip(values, positions, strict=True)])
        _check_values(values, positions)
        grid = VertexGrid(_on_host(positions))
        rows, weights = grid.footprints()
        simplices = as_tensors(Links(rows, grid.lattice.vertex_count + 1, weights), values.device)
        ahead, behind = torch.as_tensor(grid.structure.neighbours.astype(np.int64), device=values.device)
        sums = Scatter.apply(torch.cat([values, values.new_ones(len(values), 1)], dim=1), simplices)
        for one, other in zip(ahead, behind, strict=True):
            sums = sums / 2 + (sums.index_select(0, one) + sums.index_select(0, other)) / 4
        sums = Mix.apply(sums, simplices)
        return sums[:, :-1] / sums[:, -1:] if self.normalize else sums[:, :-1] * gaussian_gain(positions.shape[1])


class BCL(nn.Module):
    """The bilateral convolution layer: `LatticeConvolution`, with a learned `weight` (taps, out, in) and `bias`.

    dimensions: d, of the positions.
    reach: s. Raising it adds rings of taps. With 0 it only carries values from some points to others.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        dimensions: int,
        *,
        reach: int = 1,
        bias: bool = True,
        normalize: bool = True,
    ) -> None:
        super().__init__()
        require_whole("A number of channels or dimensions", (in_channels, out_channels, dimensions), 1, 2**20)
        self.dimensions, self.reach, self.normalize = dimensions, reach, normalize
        taps = tap_count(dimensions, reach)
        self.weight = nn.Parameter(torch.randn(taps, out_channels, in_channels) / (taps * in_channels) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(out_channels)) if bias else None

    def forward(self, values: Tensor, positions: Tensor, at: Tensor | None = None) -> Tensor:
        """(n, out) from (n, in) values and (n, d) positions in σ; (k, out) `at` (k, d) others; or a batch of each."""
        if values.ndim == positions.ndim == 3:
            batches = (values, positions) if at is None else (values, positions, at)
            return torch.stack([self(*each) for each in zip(*batches, strict=True)])
        _check_values(values, positions)
        if (values.shape[1], positions.shape[1]) != (wanted := (self.weight.shape[2], self.dimensions)):
            raise ValueError(f"This layer takes (n, {wanted[0]}) values and (n, {wanted[1]}) positions.")
        layer = LatticeConvolution(_on_host(positions), at=None if at is None else _on_host(at), reach=self.reach)
        inputs, taps, outputs = as_tensors(stencil_of(layer, normalize=self.normalize), values.device)
        near = Scatter.apply(values, inputs).index_select(0, taps.indices.reshape(-1)).view(*taps.indices.shape, -1)
        sums = Mix.apply(torch.einsum("mti,toi->mo", near, self.weight), outputs)
        return sums if self.bias is None else sums + self.bias


def _check_values(values: Tensor, positions: Tensor) -> None:
    if values.ndim != 2 or positions.ndim != 2 or len(values) != len(positions) or not values.is_floating_point():
        shapes = f"{tuple(values.shape)} of {values.dtype} and {tuple(positions.shape)}"
        raise ValueError(f"values must be (n, c) floats and positions (n, d), not {shapes}.")


def _on_host(positions: Any) -> np.ndarray:
    if torch.is_grad_enabled() and getattr(positions, "requires_grad", False):
        raise ValueError("The lattice has no gradient with respect to positions. Detach them.")
    given = torch.as_tensor(positions).detach().cpu()
    return (given if given.dtype == torch.float64 else given.float()).numpy()
