"""PCD, the Point Cloud Library's format: text, binary or compressed."""

import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from latticescope.io import records
from latticescope.io.columns import (
    CHANNELS,
    Columns,
    cloud_from,
    coordinate_columns,
    joined,
    require_room_for_points,
)
from latticescope.io.errors import Unreadable
from latticescope.io.values import quantised
from latticescope.points.cloud import Cloud

_PADDING = " "  # starts the names that we give to padding, as no field's name can
_SHIFTS = dict(zip(CHANNELS, (16, 8, 0), strict=True))  # within a packed colour


def read(path: Path) -> Cloud:
    with path.open("rb") as file:
        header = {keyword: values for keyword, *values in records.header_lines(file, "DATA")}
        read_body = {
            "ascii": records.read_text,
            "binary": records.read_binary,
            "binary_compressed": _read_compressed,
        }
        columns = read_body[header["DATA"][0].lower()](file, _record(header), _count(header))
    return cloud_from(_unpacked({name: values for name, values in columns.items() if name[0] != _PADDING}))


def _record(header: dict[str, list[str]]) -> np.dtype:
    names = [f"{_PADDING}{place}" if name == "_" else name for place, name in enumerate(header["FIELDS"])]
    types = [f"<{kind.lower()}{size}" for kind, size in zip(header["TYPE"], header["SIZE"], strict=True)]
    shapes = [() if count == "1" else (int(count),) for count in header.get("COUNT", ["1"] * len(names))]
    return np.dtype(list(zip(names, types, shapes, strict=True)))


def _count(header: dict[str, list[str]]) -> int:
    if "POINTS" in header:
        return int(header["POINTS"][0])
    return int(header["WIDTH"][0]) * int(header.get("HEIGHT", ["1"])[0])


def _read_compressed(file: BinaryIO, record: np.dtype, count: int) -> Columns:
    """One LZF block, which holds all of the first field, then all of the second, and so on."""
    from imagecodecs import lzf_decode

    require_room_for_points(count, record.itemsize)
    records.require_bytes(file, 8)
    packed_size, size = struct.unpack("<II", file.read(8))
    records.require_bytes(file, packed_size)
    if size != count * record.itemsize:
        raise Unreadable("its header and its points disagree in size. Export it again.")
    block = lzf_decode(file.read(packed_size), out=size)
    layout = dict(record.fields or {})
    return {
        name: np.frombuffer(block, kind, count, count * start).copy()
        for name, (kind, start, *_) in layout.items()
    }


def _unpacked(columns: Columns) -> Columns:
    """A colour is three bytes of one 32-bit word, even where the header calls that word a float."""
    for name in ("rgb", "rgba"):
        if name in columns and columns[name].ndim == 1:
            stored = columns.pop(name)
            words = stored.view(np.uint32) if stored.itemsize == 4 else stored.astype(np.int64)
            shifts = _SHIFTS | ({"alpha": 24} if name == "rgba" else {})
            columns |= {channel: (words >> shift).astype(np.uint8) for channel, shift in shifts.items()}
    return columns


def writer(cloud: Cloud, fields: Columns) -> Callable[[Path], None]:
    for name in fields.keys() & {"rgb", "rgba", "_"}:
        raise ValueError(f"PCD reserves the name {name!r}. Rename that field.")
    columns = joined(
        coordinate_columns(cloud.xyz), {} if cloud.rgb is None else {"rgb": _packed(cloud.rgb)}, fields
    )
    header = {
        "VERSION": ["0.7"],
        "FIELDS": list(columns),
        "SIZE": [str(values.itemsize) for values in columns.values()],
        "TYPE": [values.dtype.kind.upper() for values in columns.values()],
        "COUNT": [str(values[0].size) for values in columns.values()],
        "WIDTH": [str(len(cloud))],
        "HEIGHT": ["1"],
        "VIEWPOINT": ["0 0 0 1 0 0 0"],
        "POINTS": [str(len(cloud))],
        "DATA": ["binary"],
    }
    lines = [" ".join([keyword, *values]) for keyword, values in header.items()]
    return partial(records.write_binary, lines, columns)


def _packed(rgb: np.ndarray) -> np.ndarray:
    shifted = quantised(rgb, np.uint8) << np.array(list(_SHIFTS.values()), np.uint32)
    return shifted.sum(axis=1, dtype=np.uint32).view(np.float32)
