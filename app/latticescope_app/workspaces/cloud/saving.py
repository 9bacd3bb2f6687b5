"""Write a scan's new classes, for the window and the commands alike."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from latticescope import Cloud, io
from latticescope.points.classes import PointClass


def check_classes_fit(path: Path, cloud: Cloud, classes: Iterable[PointClass]) -> None:
    """Before any labelling. A trial packs every point, which LAS is spared if it has room for the codes."""
    codes, suffix = [each.code for each in classes], path.suffix.lower()
    is_las = cloud.header is not None and suffix in (".las", ".laz")
    if is_las and max(codes, default=0) <= cloud.header.point_format.dimension_by_name("classification").max:
        return
    if suffix != ".npy":
        io.check_cloud_output(path, cloud, codes)


def save_classes(path: Path, cloud: Cloud, codes: np.ndarray, *, overwrite: bool) -> None:
    """An NPY holds only the codes."""
    if path.suffix.lower() == ".npy":
        io.write_labels(path, codes, overwrite=overwrite)
    else:
        io.write_cloud(path, cloud, classification=codes, overwrite=overwrite)
