"""One of SPLATNet's lattices, in the cloud's coordinates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from latticescope.lattice import LatticeConvolution
from latticescope.lattice.basis import lower
from latticescope.lattice.convolution import density_kernel
from latticescope.networks.nodes import Survey


@dataclass(frozen=True, eq=False)
class Footing:
    """Where a node stands on the lattice."""

    corners: np.ndarray  # (4, 3) of its simplex, by remainder
    weights: np.ndarray  # (4,) barycentric
    taps: np.ndarray  # (4, 15, 3) around each corner, which comes first
    present: np.ndarray  # (4, 15) whether there is a vertex at each tap


class Scale:
    def __init__(self, survey: Survey, nodes: np.ndarray, sigma: float, weights: np.ndarray) -> None:
        self._survey, self._nodes, self._sigma = survey, nodes, sigma
        self._layer = LatticeConvolution(survey.nodes.xyz.take(nodes, axis=0) / np.float32(sigma))
        self._simplices, self._shares = self._layer.grid.footprints()
        self.sigma = float(sigma * survey.frame.voxel[0])  # in the cloud's unit
        self.tap_weights = weights.reshape(len(self._layer.offsets), -1, weights.shape[1])  # (15, c_in, c_out)

    @cached_property
    def vertices(self) -> np.ndarray:
        """(v, 3)."""
        return self._placed(self._layer.grid.vertices)

    @cached_property
    def edges(self) -> np.ndarray:
        """(e, 2) pairs of `vertices` that are a step apart along a lattice direction."""
        ahead = self._layer.grid.structure.neighbours[0, :, 1:].astype(np.intp)
        return np.column_stack([np.nonzero(ahead)[1], ahead[ahead > 0] - 1])

    def footing(self, node: int) -> Footing:
        row = self._row_of(node)
        corners = self._layer.grid.vertices[self._simplices[row] - 1]
        taps, present = corners[:, None] + self._layer.offsets, self._layer.taps[self._simplices[row]] > 0
        return Footing(self._placed(corners), self._shares[row], self._placed(taps), present)

    def reach(self, node: int) -> tuple[np.ndarray, np.ndarray]:
        """The nodes that this BCL lets a node hear, and their shares in its density, which sum to 1."""
        row, grid = self._row_of(node), np.zeros(len(self._layer.taps), np.float32)
        np.add.at(grid, self._layer.taps[self._simplices[row]], self._shares[row, :, None] * density_kernel(3))
        grid[0] = 0  # absent vertices
        shares = np.einsum("nk,nk->n", grid.take(self._simplices), self._shares)
        return self._nodes[shares > 0], shares[shares > 0] / shares.sum()

    def _row_of(self, node: int) -> int:
        if self._nodes[row := int(self._nodes.searchsorted(node)) % len(self._nodes)] != node:
            raise ValueError(f"Node {node} is not on this tile's lattice. Ask for the scale at one of its points.")
        return row

    def _placed(self, vertices: np.ndarray) -> np.ndarray:
        return self._survey.frame.to_cloud(lower(vertices) * self._sigma)
