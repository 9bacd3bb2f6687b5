"""The lattice, as one method among the others."""

from functools import cached_property

import numpy as np

from latticescope.gauss.method import Method
from latticescope.lattice import Lattice
from latticescope.lattice.positions import point_positions
from latticescope.lattice.structure import structure_of


class Permutohedral(Method):
    """It has no setting, so effort changes nothing."""

    name, title, runs_on_gpu = "lattice", "Lattice", True

    @cached_property
    def lattice(self) -> Lattice:
        given, box = self.points.given, self.points.box
        return Lattice.of_structure(structure_of(point_positions(given, box.precision), box), box)

    def filter(self, rows: np.ndarray) -> np.ndarray:
        return self.lattice.filter(rows)
