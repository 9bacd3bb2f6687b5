"""Files and built-in samples. Each library is imported when a file first needs it."""

from latticescope.io.atomic import check_writable, replacing
from latticescope.io.clouds import (
    CLOUD_SUFFIXES,
    CLOUD_WRITE_SUFFIXES,
    TABLE_SUFFIXES,
    check_cloud_output,
    read_cloud,
    write_cloud,
)
from latticescope.io.images import (
    FLOAT_SUFFIXES,
    IMAGE_SUFFIXES,
    IMAGE_WRITE_SUFFIXES,
    check_image_output,
    read_encoding,
    read_image,
    write_image,
)
from latticescope.io.kinds import clouds_among, images_among, is_cloud, is_image
from latticescope.io.labels import LABEL_SUFFIXES, read_labels, write_labels
from latticescope.io.notices import noticing
from latticescope.io.roles import ASK_COLUMNS, AmbiguousColumns, column_names
from latticescope.io.samples import CLOUDS, PHOTOS, example_strokes

__all__ = [
    "ASK_COLUMNS",
    "CLOUDS",
    "CLOUD_SUFFIXES",
    "CLOUD_WRITE_SUFFIXES",
    "FLOAT_SUFFIXES",
    "IMAGE_SUFFIXES",
    "IMAGE_WRITE_SUFFIXES",
    "LABEL_SUFFIXES",
    "PHOTOS",
    "TABLE_SUFFIXES",
    "AmbiguousColumns",
    "check_cloud_output",
    "check_image_output",
    "check_writable",
    "clouds_among",
    "column_names",
    "example_strokes",
    "images_among",
    "is_cloud",
    "is_image",
    "noticing",
    "read_cloud",
    "read_encoding",
    "read_image",
    "read_labels",
    "replacing",
    "write_cloud",
    "write_image",
    "write_labels",
]
