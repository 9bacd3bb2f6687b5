"""Labels for everything, from strokes on a little of it."""

from latticescope.segment.cloud import SEGMENT_CLOUD, SegmentedCloud, segment_cloud
from latticescope.segment.image import segment_image
from latticescope.segment.scene import geometry_fields

__all__ = ["SEGMENT_CLOUD", "SegmentedCloud", "geometry_fields", "segment_cloud", "segment_image"]
