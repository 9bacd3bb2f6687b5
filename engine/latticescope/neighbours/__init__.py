"""Nearest neighbours, the parts of their graph, and thinning on a grid of voxels."""

from latticescope.neighbours.components import components
from latticescope.neighbours.search import knn
from latticescope.neighbours.voxels import Voxels, voxels_of

__all__ = ["Voxels", "components", "knn", "voxels_of"]
