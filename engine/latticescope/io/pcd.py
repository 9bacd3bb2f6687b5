"""PCD, the Point Cloud Library's format, as text, binary or compressed. NumPy decodes it, and pypcd4 encodes it."""

import math
import struct
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from latticescope.io import records
from latticescope.io.arranged import SensorCloud
from latticescope.io.columns import (
    CHANNELS,
    Columns,
    cloud_from,
    coordinate_columns,
    flattened,
    joined,
)
from latticescope.io.errors import Unreadable
from latticescope.io.limits import require_few_columns, require_room_for_points
from latticescope.io.values import quantised
from latticescope.points.cloud import Cloud

_Fields = list[tuple[str, np.dtype, int]]  # each one's name, type and number of values
_UNMOVED: tuple[float, ...] = 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0  # a viewpoint: a place, and a quaternion


def read(path: Path) -> Cloud:
    with path.open("rb") as file:
        header = {keyword: values for keyword, *values in records.header_lines(file, "DATA")}
        fields, count, encoding = _layout_of(header)
        decoded = (
            _decompressed(file, fields, count)
            if encoding == "binary_compressed"
            else _plain(file, fields, count, encoding)
        )
    columns: Columns = {}
    for (name, dtype, width), stored in zip(fields, decoded, strict=True):
        values = stored if width > 1 else stored[:, 0]
        if name != "_":  # padding
            columns[name] = records.as_declared(name, values, dtype) if encoding == "ascii" else values
    return _as_sensed(cloud_from(_unpacked(columns)), header)


def _as_sensed(cloud: Cloud, header: Mapping[str, list[str]]) -> Cloud:
    """The points need neither their grid nor their viewpoint, so one that makes no sense is passed over."""
    rows, viewpoint = 1, _UNMOVED
    with suppress(KeyError, ValueError):
        width, height = map(int, header["WIDTH"] + header["HEIGHT"])
        rows = height if height > 0 and width * height == len(cloud) else rows
    with suppress(KeyError, ValueError):
        pose = tuple(map(float, header["VIEWPOINT"]))
        viewpoint = pose if len(pose) == len(_UNMOVED) else viewpoint
    return cloud if (rows, viewpoint) == (1, _UNMOVED) else SensorCloud(cloud, rows, viewpoint)


def _layout_of(header: Mapping[str, list[str]]) -> tuple[_Fields, int, str]:
    """pypcd4 takes no header without COUNT or POINTS, and no name with a bracket or a slash."""
    names, encoding = header["FIELDS"], header["DATA"][0].lower()
    if encoding not in ("ascii", "binary", "binary_compressed"):
        raise ValueError(f"unknown encoding {encoding!r}")
    if any(names.count(name) > 1 for name in set(names) - {"_"}):
        raise ValueError("two fields have the same name")
    if not set(header["TYPE"]) <= set("FIUfiu") or not set(header["SIZE"]) <= set("1248"):
        raise ValueError("a field has an unknown type")
    types = [np.dtype(kind.lower() + size) for kind, size in zip(header["TYPE"], header["SIZE"], strict=True)]
    fields = list(zip(names, types, map(int, header.get("COUNT", ["1"] * len(names))), strict=True))
    if any(width < 1 for *_, width in fields):
        raise ValueError("a field has no values")
    require_few_columns(sum(width for *_, width in fields))
    sides = header.get("POINTS") or [*header["WIDTH"], *header.get("HEIGHT", [])]
    return fields, math.prod(map(int, sides)), encoding


def _plain(file: BinaryIO, fields: _Fields, count: int, encoding: str) -> list[np.ndarray]:
    """(count, width) for each field. Text is decoded at full precision."""
    is_text = encoding == "ascii"
    record = np.dtype(
        [("", float if is_text and dtype.itemsize < 8 else dtype, (width,)) for _, dtype, width in fields]
    )
    table = (records.text_records if is_text else records.binary_records)(file, count, record)
    return [table[name] for name in record.names or ()]


def _decompressed(file: BinaryIO, fields: _Fields, count: int) -> list[np.ndarray]:
    """The fields lie one after another, each point by point."""
    import lzf

    ends = [0, *accumulate(count * dtype.itemsize * width for _, dtype, width in fields)]
    require_room_for_points(count, ends[-1] // max(count, 1))
    records.require_bytes(file, 8)
    packed_size, size = struct.unpack("<II", file.read(8))
    records.require_bytes(file, packed_size)
    content = lzf.decompress(file.read(packed_size), size) if size == ends[-1] else None
    if content is None or len(content) != size:
        raise Unreadable("its header and its points disagree in size, so it is damaged. Export it again.")
    return [
        np.frombuffer(content, dtype, count * width, start).reshape(count, width)
        for (_, dtype, width), start in zip(fields, ends, strict=False)
    ]


def _unpacked(columns: Columns) -> Columns:
    """A colour is three bytes of one 32-bit word, even where the header calls that word a float."""
    for name in ("rgb", "rgba"):
        if name in columns and columns[name].ndim == 1:
            stored = columns.pop(name)
            words = stored if stored.itemsize == 4 else stored.astype(np.int64).astype(np.uint32)
            columns |= dict(zip(CHANNELS, words[:, None].view(np.uint8).T[2::-1], strict=True))
            if name == "rgba":
                columns["alpha"] = words[:, None].view(np.uint8)[:, 3]
    return columns


def writer(cloud: Cloud, fields: Columns) -> Callable[[Path], None]:
    from pypcd4 import MetaData, PointCloud

    for name in fields.keys() & {"rgb", "rgba", "_"}:
        raise ValueError(f"PCD reserves the name {name!r}. Rename that field.")
    colours = {} if cloud.rgb is None else {"rgb": PointCloud.encode_rgb(quantised(cloud.rgb, np.uint8))}
    columns = joined(coordinate_columns(cloud.xyz), colours, fields)
    kinds, sizes, widths = zip(
        *((each.dtype.kind.upper(), each.itemsize, each[0].size) for each in columns.values()), strict=True
    )
    rows, viewpoint = (cloud.rows, cloud.viewpoint) if isinstance(cloud, SensorCloud) else (1, _UNMOVED)
    grid: dict[str, Any] = {"width": len(cloud) // rows, "height": rows, "points": len(cloud), "viewpoint": viewpoint}
    metadata = MetaData(fields=tuple(columns), type=kinds, size=sizes, count=widths, **grid)
    record = metadata.build_dtype()
    parts = [part for name, values in columns.items() for part in flattened(name, values).values()]
    return lambda path: PointCloud(metadata, np.rec.fromarrays(parts, dtype=record)).save(path)
