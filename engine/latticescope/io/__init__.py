"""Files and built-in samples. Each library is imported when a file first needs it."""

from latticescope.io.atomic import check_writable, replacing
from latticescope.io.clouds import CLOUD_SUFFIXES, check_cloud_output, read_cloud, write_cloud
from latticescope.io.images import (
    IMAGE_SUFFIXES,
    IMAGE_WRITE_SUFFIXES,
    check_image_output,
    read_image,
    write_image,
)
from latticescope.io.labels import LABEL_SUFFIXES, read_labels, write_labels
from latticescope.io.samples import CLOUDS, PHOTOS, example_strokes

__all__ = [
    "CLOUDS",
    "CLOUD_SUFFIXES",
    "IMAGE_SUFFIXES",
    "IMAGE_WRITE_SUFFIXES",
    "LABEL_SUFFIXES",
    "PHOTOS",
    "check_cloud_output",
    "check_image_output",
    "check_writable",
    "example_strokes",
    "read_cloud",
    "read_image",
    "read_labels",
    "replacing",
    "write_cloud",
    "write_image",
    "write_labels",
]
