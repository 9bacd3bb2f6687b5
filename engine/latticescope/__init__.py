"""Fast Gaussian sums on the permutohedral lattice, for images and point clouds. Arrays in, arrays out."""

from latticescope.convolution import dilated_conv2d, receptive_field
from latticescope.filters import bilateral
from latticescope.io import read_cloud, read_image, read_labels, write_cloud, write_image, write_labels
from latticescope.lattice import Lattice, LatticeConvolution, locate
from latticescope.neighbours import farthest_points, knn, voxel_sample
from latticescope.networks import load_model
from latticescope.points.cloud import Cloud
from latticescope.segment import segment_cloud, segment_image

__all__ = [
    "Cloud",
    "Lattice",
    "LatticeConvolution",
    "bilateral",
    "dilated_conv2d",
    "farthest_points",
    "knn",
    "load_model",
    "locate",
    "read_cloud",
    "read_image",
    "read_labels",
    "receptive_field",
    "segment_cloud",
    "segment_image",
    "voxel_sample",
    "write_cloud",
    "write_image",
    "write_labels",
]
