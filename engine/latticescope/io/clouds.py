"""Read and write point clouds.

Each format is a module with `read(path)`. One that is written also has `writer(cloud, fields)`, which refuses what the
format cannot hold and otherwise returns a function that writes to a path.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from latticescope.io.arranged import MeshCloud, SensorCloud
from latticescope.io.atomic import check_writable, replacing
from latticescope.io.columns import storable
from latticescope.io.errors import AnyPath, Unreadable, output_suffix, reading
from latticescope.io.notices import notify
from latticescope.io.roles import column_names
from latticescope.io.values import whole_numbers
from latticescope.operators.arrays import as_numbers
from latticescope.points.cloud import Cloud

_FORMATS = {
    **dict.fromkeys((".las", ".laz"), "las"),
    ".ply": "ply",
    ".pcd": "pcd",
    ".e57": "e57",
    **dict.fromkeys((".csv", ".tsv", ".txt", ".xyz", ".pts", ".asc"), "tables"),
    **dict.fromkeys((".npy", ".npz"), "npy"),
    ".bin": "kitti",
    **dict.fromkeys((".obj", ".off", ".stl", ".glb"), "meshes"),
}
CLOUD_SUFFIXES = tuple(_FORMATS)
TABLE_SUFFIXES = tuple(suffix for suffix, kind in _FORMATS.items() if kind in ("tables", "npy"))
CLOUD_WRITE_SUFFIXES = (".las", ".laz", ".ply", ".pcd", ".csv", ".tsv", ".txt", ".xyz", ".asc", ".npz", ".npy")


def read_cloud(path: AnyPath, *, columns: str | Sequence[str] = ()) -> Cloud:
    """Every point of a file, in the file's order, with all its fields.

    columns: for a table or an array, the name of each column in turn, such as `"id,x,y,z"`. They replace its header.
    """
    path, suffix = Path(path), Path(path).suffix.lower()
    names = column_names(columns) if isinstance(columns, str) else tuple(columns)
    with reading(path, CLOUD_SUFFIXES):
        if names and suffix not in TABLE_SUFFIXES:
            raise Unreadable("it is not a table, so its columns cannot be named. Leave the names out.")
        return _format(suffix).read(path, names) if names else _format(suffix).read(path)


def write_cloud(
    path: AnyPath, cloud: Cloud, *, classification: ArrayLike | None = None, overwrite: bool = False
) -> None:
    """Save `cloud` as LAS, LAZ, PLY, PCD, a table, NPZ or NPY, with the (n,) codes `classification` as its classes.

    From LAS or LAZ to either, all that was not changed stays as it was.
    """
    check_writable(path, overwrite)
    write = _writer(path, cloud, classification)
    with replacing(path, overwrite=overwrite) as temporary:
        write(temporary)
    _tell_what_is_left_out(Path(path), cloud)


def _tell_what_is_left_out(path: Path, cloud: Cloud) -> None:
    kind = _FORMATS[path.suffix.lower()]
    if kind == "las" and (path.name.lower().endswith(".copc.laz") or (cloud.source and cloud.source.is_copc)):
        notify(f"{path.name} is plain {path.suffix[1:].upper()}, without the index of a COPC file.")
    if kind != "tables" and (texts := getattr(cloud, "texts", None)):
        notify(f"{path.name} lacks the columns of text ({', '.join(texts)}). A CSV would keep them.")
    if isinstance(cloud, MeshCloud):
        notify(f"{path.name} has the mesh's vertices, in their order, and none of its faces.")
    if kind != "pcd" and isinstance(cloud, SensorCloud) and cloud.rows > 1:
        notify(f"{path.name} lacks the points' grid of {len(cloud) // cloud.rows} × {cloud.rows}. A PCD would keep it.")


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
    suffix = output_suffix(path, CLOUD_WRITE_SUFFIXES)
    if len(cloud) == 0:
        raise ValueError(f"Cannot write {path}: the cloud has no points.")
    fields = dict(cloud.fields)
    if classification is not None:
        if np.shape(classification) != (len(cloud),):
            raise ValueError(f"classification must have shape ({len(cloud)},), not {np.shape(classification)}.")
        fields["classification"] = _checked_codes(path, cloud, classification)
    try:
        checked = copy(cloud)
        Cloud.__init__(checked, cloud.xyz, cloud.rgb, fields, source=cloud.source)  # it may have been edited since
        return _format(suffix).writer(checked, storable(checked.fields))
    except ValueError as error:
        raise ValueError(f"Cannot write {path}: {error}") from None


def _checked_codes(path: AnyPath, cloud: Cloud, classification: ArrayLike) -> np.ndarray:
    codes = whole_numbers(as_numbers(classification, "classification"))
    if codes is None:
        raise ValueError("classification must hold whole numbers.")
    holder, highest = "the file", 255
    if cloud.header is not None and _FORMATS[output_suffix(path, CLOUD_WRITE_SUFFIXES)] == "las":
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
