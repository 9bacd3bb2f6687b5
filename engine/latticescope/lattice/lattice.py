"""`Lattice`: build once, then filter any values."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.backend.devices import Device, is_on_gpu
from latticescope.lattice.gpu_part import Part
from latticescope.lattice.keys import widened
from latticescope.lattice.positions import Box, checked_points, point_positions
from latticescope.lattice.structure import Structure, structure_of
from latticescope.lattice.transfer import Values, grid_width
from latticescope.operators.arrays import as_numbers, read_only, require_finite


def gaussian_gain(dimensions: int) -> float:
    """C_d, which turns the lattice's sum into an estimate of Σ exp(−‖p_i − p_j‖²/2)·v_j."""
    return math.sqrt(dimensions + 1) * (4 * math.pi / 3) ** (dimensions / 2)


class Lattice:
    """The permutohedral lattice of some positions: a Gaussian filter in time linear in their number.

    positions: (n, d), already divided by σ, with d from 1 to 20.
    keys: "auto" takes exact keys where the positions' range fits in 64 bits, and otherwise "hashed" ones, which
        are confirmed against the coordinates. Both give the same result.

    It lives and answers on the device that `positions` are on. A built lattice never changes, and may be used from
    several threads at once.

    >>> Lattice([[0.0], [0.1], [9.0]]).filter([1, 3, 7]).round().tolist()
    [2.0, 2.0, 7.0]
    """

    def __init__(self, positions: ArrayLike, *, keys: Literal["auto", "hashed"] = "auto") -> None:
        if keys not in ("auto", "hashed"):
            raise ValueError(f"keys must be 'auto' or 'hashed', not {keys!r}.")
        points, box = checked_points(positions)
        own = point_positions(points.astype(box.precision, order="C"), box.precision)
        self._adopt(structure_of(own, box, hashed=keys == "hashed"), box)

    @classmethod
    def of_structure(cls, structure: Structure, box: Box) -> "Lattice":
        """For positions that are not a plain array, such as an image's."""
        lattice = cls.__new__(cls)
        lattice._adopt(structure, box)
        return lattice

    def _adopt(self, structure: Structure, box: Box) -> None:
        self._structure, self._box = structure, box
        self.device = structure.device
        self.point_count = structure.parts[-1].points.stop
        self.dimensions = len(box.low)
        self.vertex_count = structure.neighbours.shape[-1] - 1
        self.keys = "hashed" if structure.hashed else "exact"

    @property
    def vertices(self) -> np.ndarray:
        """(m, d+1) coordinates of the vertices that the positions touch."""
        return read_only(self._structure.coordinates[1:], np.int64)

    @property
    def nbytes(self) -> int:
        return self._structure.nbytes

    def filter(
        self,
        values: ArrayLike,
        normalize: bool = True,
        *,
        transpose: bool = False,
        at: ArrayLike | None = None,
    ) -> np.ndarray:
        """Splat, blur and slice `values`, (n, c) or (n,), into float32 of the same form.

        normalize: give weighted means. Otherwise give the sums C_d·Kv.
        transpose: apply the exact transpose of the same call without it, as gradients and probes need.
        at: (k, d) positions to slice at instead, giving k rows. One that no position reaches gets 0.
        """
        source = self._structure.parts
        target = source if at is None else self._parts_at(at)
        given = _checked_values(values, target if transpose else source, self.device)
        rows = given.reshape(len(given), -1)
        if not transpose:
            result = self._apply(source, rows, target, normalize=normalize)
        else:
            if normalize:
                mass = self._apply(source, self.device.xp.ones((self.point_count, 1), np.float32), target)
                rows = rows / self.device.xp.where(mass > 0, mass, np.float32(np.inf))
            result = self._apply(target, rows, source, transpose=True)
        return result if given.ndim == 2 else result[:, 0]

    def weights_of(self, index: int) -> np.ndarray:
        """(n,) each point's share in output `index`, summing to 1: the transposed filter of an impulse."""
        if not 0 <= index < self.point_count:
            raise ValueError(f"There is no point {index} among {self.point_count:,}.")
        impulse = self.device.zeros((self.point_count, 1), np.float32)
        impulse[index] = 1
        response = self._apply(self._structure.parts, impulse, self._structure.parts, transpose=True)[:, 0]
        return response / response.sum()

    def _apply(
        self,
        source: list[Part],
        rows: np.ndarray,
        target: list[Part],
        normalize: bool = False,
        transpose: bool = False,
    ) -> np.ndarray:
        channels, count = rows.shape[1], target[-1].points.stop
        width = grid_width(channels, homogeneous=normalize, device=self.device)
        self.device.require_memory(4.0 * width * (4 * self.vertex_count + count), f"Filtering {channels} channels")
        grid = self._structure.splat(source, Values(read_only(rows, np.float32), channels), width)
        if not self.device.xp.isfinite(grid).all():
            require_finite(rows, "values")
            raise ValueError("The values are too large to sum in float32. Scale them down.")
        out = Values(
            self.device.empty((count, channels), np.float32), channels, np.float32(1 / gaussian_gain(self.dimensions))
        )
        self._structure.slice(target, self._structure.blur(grid, transpose=transpose), out, normalize=normalize)
        return out.rows

    def _parts_at(self, positions: ArrayLike) -> list[Part]:
        points, _ = checked_points(positions, self.device)
        if points.shape[1] != self.dimensions:
            raise ValueError(f"at must be (k, {self.dimensions}), like the positions, not {points.shape}.")
        # Beyond the widened box there is nothing to slice, and exact keys would wrap around to something.
        nearby = points.astype(np.float64).clip(*map(self.device.put, widened(self._box)))
        return self._structure.parts_at(point_positions(nearby, self._box.precision))


def _checked_values(values: ArrayLike, parts: list[Part], device: Device) -> np.ndarray:
    if device is cpu and is_on_gpu(values):
        raise ValueError("The values are on the GPU and the lattice is not. Build it from positions on the GPU.")
    given, count = as_numbers(values, "values", device), parts[-1].points.stop
    if given.ndim not in (1, 2) or len(given) != count or not given.size:
        raise ValueError(f"values must be ({count}, c) or ({count},), one row for each position, not {given.shape}.")
    return given
