"""Labels for everything, from strokes on a little of it or from a network's rough answer."""

from latticescope.segment.cloud import SEGMENT_CLOUD, SegmentedCloud, segment_cloud
from latticescope.segment.crf import DENSE_CRF, dense_crf, fitted
from latticescope.segment.image import segment_image
from latticescope.segment.scene import geometry_fields

__all__ = [
    "DENSE_CRF",
    "SEGMENT_CLOUD",
    "SegmentedCloud",
    "dense_crf",
    "fitted",
    "geometry_fields",
    "segment_cloud",
    "segment_image",
]
