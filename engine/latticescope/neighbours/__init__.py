"""Nearest neighbours, and thinning on a grid of voxels."""

from latticescope.neighbours.search import knn
from latticescope.neighbours.voxels import Voxels, voxels_of

__all__ = ["Voxels", "knn", "voxels_of"]
