"""Dilated convolution, receptive fields, pooling and upsampling."""

from latticescope.convolution.dilated import dilated_conv2d
from latticescope.convolution.pooling import (
    adaptive_average_pool,
    average_pool,
    max_pool,
    max_pool_with_indices,
    max_unpool,
)
from latticescope.convolution.resizing import resize
from latticescope.convolution.transposed import transposed_conv2d
from latticescope.convolution.usage import receptive_field

__all__ = [
    "adaptive_average_pool",
    "average_pool",
    "dilated_conv2d",
    "max_pool",
    "max_pool_with_indices",
    "max_unpool",
    "receptive_field",
    "resize",
    "transposed_conv2d",
]
