"""PCD, the Point Cloud Library's format, through pypcd4: text, binary or compressed."""

import math
import struct
from collections.abc import Callable
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from pypcd4 import MetaData, PointCloud

from latticescope.io import records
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


def read(path: Path) -> Cloud:
    with path.open("rb") as file:
        fields, count, encoding = _read_header(file)
        table = _decoded(file, fields, count, encoding)
    parts = (table[name] for name in table.dtype.names or ())  # one for each value of each field
    columns: Columns = {}
    for name, dtype, width in fields:
        own = [next(parts) for _ in range(width)]
        # pypcd4 cuts a compressed field into consecutive runs, but it is stored point by point.
        values = np.concatenate(own) if encoding == "binary_compressed" else np.column_stack(own)
        values = values.reshape((count, width) if width > 1 else count)
        if name != "_":  # padding
            columns[name] = records.as_declared(name, values, dtype) if encoding == "ascii" else values
    return cloud_from(_unpacked(columns))


def _read_header(file: BinaryIO) -> tuple[_Fields, int, str]:
    """pypcd4 takes no header without COUNT or POINTS, and no name with a bracket or a slash."""
    header = {keyword: values for keyword, *values in records.header_lines(file, "DATA")}
    names, encoding = header["FIELDS"], header["DATA"][0].lower()
    if encoding not in ("ascii", "binary", "binary_compressed"):
        raise ValueError(f"unknown encoding {encoding!r}")
    if any(names.count(name) > 1 for name in set(names) - {"_"}):
        raise ValueError("two fields have the same name")
    types = [np.dtype(kind.lower() + size) for kind, size in zip(header["TYPE"], header["SIZE"], strict=True)]
    fields = list(zip(names, types, map(int, header.get("COUNT", ["1"] * len(names))), strict=True))
    require_few_columns(sum(width for *_, width in fields))
    sides = header.get("POINTS") or [*header["WIDTH"], *header.get("HEIGHT", [])]
    return fields, math.prod(map(int, sides)), encoding


def _decoded(file: BinaryIO, fields: _Fields, count: int, encoding: str) -> np.ndarray:
    stand_ins = [
        (f"f{place}", np.dtype(float) if encoding == "ascii" and dtype.itemsize < 8 else dtype, width)
        for place, (_, dtype, width) in enumerate(fields)
    ]
    header = _metadata(stand_ins, count, data=encoding).compose_header().encode()
    content = BytesIO(header + _whole_body(file, stand_ins, count, encoding))
    return PointCloud.from_fileobj(BufferedReader(content)).pc_data.reshape(-1)


def _whole_body(file: BinaryIO, fields: _Fields, count: int, encoding: str) -> bytes:
    record_bytes = sum(dtype.itemsize * width for _, dtype, width in fields)
    if encoding != "binary_compressed":
        records.require_bytes(file, count * record_bytes if encoding == "binary" else count)
    require_room_for_points(count, record_bytes)
    if encoding == "ascii":
        rows = b"\n".join(records.text_rows(file, count, sum(width for *_, width in fields)))
        if b"#" in rows:  # pypcd4 would drop the rest of that row
            raise ValueError("a point holds a #")
        return rows
    if encoding == "binary":
        return file.read(count * record_bytes)
    records.require_bytes(file, 8)
    packed_size, size = struct.unpack("<II", sizes := file.read(8))
    records.require_bytes(file, packed_size)
    if size != count * record_bytes:
        raise Unreadable("its header and its points disagree in size. Export it again.")
    return sizes + file.read(packed_size)


def _metadata(fields: _Fields, count: int, **others: Any) -> MetaData:
    names, types, widths = zip(*fields, strict=True)
    kinds, sizes = zip(*((dtype.kind.upper(), dtype.itemsize) for dtype in types), strict=True)
    return MetaData(fields=names, type=kinds, size=sizes, count=widths, width=count, points=count, **others)


def _unpacked(columns: Columns) -> Columns:
    """A colour is three bytes of one 32-bit word, even where the header calls that word a float."""
    for name in ("rgb", "rgba"):
        if name in columns and columns[name].ndim == 1:
            stored = columns.pop(name)
            words = stored if stored.itemsize == 4 else stored.astype(np.int64).astype(np.uint32)
            columns |= dict(zip(CHANNELS, PointCloud.decode_rgb(words).T, strict=True))
            if name == "rgba":
                columns["alpha"] = (words.view(np.uint32) >> 24).astype(np.uint8)
    return columns


def writer(cloud: Cloud, fields: Columns) -> Callable[[Path], None]:
    for name in fields.keys() & {"rgb", "rgba", "_"}:
        raise ValueError(f"PCD reserves the name {name!r}. Rename that field.")
    colours = {} if cloud.rgb is None else {"rgb": PointCloud.encode_rgb(quantised(cloud.rgb, np.uint8))}
    columns = joined(coordinate_columns(cloud.xyz), colours, fields)
    metadata = _metadata([(name, each.dtype, each[0].size) for name, each in columns.items()], len(cloud))
    record = metadata.build_dtype()
    parts = [part for name, values in columns.items() for part in flattened(name, values).values()]
    return lambda path: PointCloud(metadata, np.rec.fromarrays(parts, dtype=record)).save(path)
