"""Whether a file is an image or a cloud, where its suffix alone does not say."""

from collections.abc import Iterable
from pathlib import Path

from latticescope.io.clouds import CLOUD_SUFFIXES
from latticescope.io.errors import AnyPath, reading
from latticescope.io.images import IMAGE_SUFFIXES

_GENERAL = (".npy", ".npz", ".bin", ".txt", ".csv", ".tsv")  # these hold notes, labels and weights too


def is_cloud(path: AnyPath) -> bool:
    """By its suffix. An NPY is one if it holds records, or 3 to 16 columns that are not bytes or uint16."""
    path = Path(path)
    if path.suffix.lower() != ".npy":
        return path.suffix.lower() in CLOUD_SUFFIXES
    from latticescope.io.npy import holds_points

    try:
        with reading(path, CLOUD_SUFFIXES):
            return holds_points(path)
    except OSError:  # reading it as an image will name the cause
        return False


def is_image(path: AnyPath) -> bool:
    return Path(path).suffix.lower() in IMAGE_SUFFIXES and not is_cloud(path)


def clouds_among(paths: Iterable[Path]) -> list[Path]:
    """Tables and arrays count only where there is no file of a format that is made for clouds."""
    return _surest([path for path in paths if is_cloud(path)])


def images_among(paths: Iterable[Path]) -> list[Path]:
    """Arrays count only where there is no file of a format that is made for images."""
    return _surest([path for path in paths if is_image(path)])


def _surest(paths: list[Path]) -> list[Path]:
    return [path for path in paths if path.suffix.lower() not in _GENERAL] or paths
