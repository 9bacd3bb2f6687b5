from .coding import encode
from .convolution import dilated_conv2d, receptive_field
from .filters import bilateral, joint_upsample, nl_means, saliency
from .gauss import gauss_transform
from .io import read_cloud, read_image, read_labels, write_cloud, write_image, write_labels
from .lattice import Lattice, LatticeConvolution, locate
from .neighbours import farthest_points, knn, voxel_sample
from .networks import load_model
from .points.cloud import Cloud
from .segment import dense_crf, segment_cloud, segment_image

__all__ = [
    "Cloud",
    "Lattice",
    "LatticeConvolution",
    "bilateral",
    "dense_crf",
    "dilated_conv2d",
    "encode",
    "farthest_points",
    "gauss_transform",
    "joint_upsample",
    "knn",
    "load_model",
    "locate",
    "nl_means",
    "read_cloud",
    "read_image",
    "read_labels",
    "receptive_field",
    "saliency",
    "segment_cloud",
    "segment_image",
    "voxel_sample",
    "write_cloud",
    "write_image",
    "write_labels",
]
