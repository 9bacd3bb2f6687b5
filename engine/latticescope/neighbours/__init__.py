"""Nearest neighbours, the parts of their graph, and thinning by farthest points or on a grid of voxels."""

from latticescope.neighbours.components import components
from latticescope.neighbours.farthest import farthest_points
from latticescope.neighbours.search import knn
from latticescope.neighbours.voxels import Voxels, voxel_sample, voxels_of

__all__ = ["Voxels", "components", "farthest_points", "knn", "voxel_sample", "voxels_of"]
