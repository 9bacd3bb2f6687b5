"""Read and write point clouds.

Each format is a module with `read(path)`, and `writer(cloud, fields)`, which refuses what the format cannot
hold and otherwise returns a function that writes to a path.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from latticescope.io.atomic import check_writable, replacing
from latticescope.io.columns import storable
from latticescope.io.errors import AnyPath, output_suffix, reading
from latticescope.io.values import whole_numbers
from latticescope.operators.arrays import as_numbers
from latticescope.points.cloud import Cloud

_FORMATS = {".las": "las", ".laz": "las", ".ply": "ply", ".pcd": "pcd"}
CLOUD_SUFFIXES = tuple(_FORMATS)


def read_cloud(path: AnyPath) -> Cloud:
    """Every point of a LAS, LAZ, PLY or PCD file, in the file's order, with all its fields."""
    path = Path(path)
    with reading(path, CLOUD_SUFFIXES):
        return _format(path.suffix.lower()).read(path)


def write_cloud(
    path: AnyPath, cloud: Cloud, *, classification: ArrayLike | None = None, overwrite: bool = False
) -> None:
    """Save `cloud` as LAS, LAZ, PLY or PCD, with the (n,) class codes `classification` in place of its own.

    From LAS or LAZ to either, all that was not changed stays as it was.
    """
    check_writable(path, overwrite)
    write = _writer(path, cloud, classification)
    with replacing(path, overwrite=overwrite) as temporary:
        write(temporary)


def check_cloud_output(path: AnyPath, cloud: Cloud, codes: Iterable[int] = ()) -> None:
    """Raise what `write_cloud(..., overwrite=True)` would for a classification that uses `codes`."""
    check_writable(path, overwrite=True)
    used = codes if isinstance(codes, np.ndarray) else np.array(list(codes))
    if used.size:
        _checked_codes(path, cloud, used)
    _writer(path, cloud, np.zeros(len(cloud), np.uint8) if used.size else None)


def _format(suffix: str) -> ModuleType:
    return import_module(f"latticescope.io.{_FORMATS[suffix]}")


def _writer(path: AnyPath, cloud: Cloud, classification: ArrayLike | None) -> Callable[[Path], None]:
    suffix = output_suffix(path, CLOUD_SUFFIXES)
    if len(cloud) == 0:
        raise ValueError(f"Cannot write {path}: the cloud has no points.")
    fields = dict(cloud.fields)
    if classification is not None:
        if np.shape(classification) != (len(cloud),):
            raise ValueError(f"classification must have shape ({len(cloud)},), not {np.shape(classification)}.")
        fields["classification"] = _checked_codes(path, cloud, classification)
    try:
        checked = Cloud(cloud.xyz, cloud.rgb, fields, source=cloud.source)  # it may have been edited since
        return _format(suffix).writer(checked, storable(checked.fields))
    except ValueError as error:
        raise ValueError(f"Cannot write {path}: {error}") from None


def _checked_codes(path: AnyPath, cloud: Cloud, classification: ArrayLike) -> np.ndarray:
    codes = whole_numbers(as_numbers(classification, "classification"))
    if codes is None:
        raise ValueError("classification must hold whole numbers.")
    holder, highest = "the file", 255
    if cloud.header is not None and _FORMATS[output_suffix(path, CLOUD_SUFFIXES)] == "las":
        point_format = cloud.header.point_format
        holder, highest = (
            f"LAS point format {point_format.id}",
            point_format.dimension_by_name("classification").max,
        )
    for code in (codes.min(), codes.max()):
        if not 0 <= code <= highest:
            otherwise = ", or save as PLY or PCD" if 0 <= code <= 255 else ""
            raise ValueError(
                f"Cannot write {path}: {holder} cannot hold the class code {code}. "
                f"Give that class a code from 0 to {highest}{otherwise}."
            )
    return codes.astype(np.uint8)
