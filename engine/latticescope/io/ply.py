"""PLY: the vertices of a cloud or a mesh, with all their properties."""

import os
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np

from latticescope.io import records
from latticescope.io.columns import CHANNELS, Columns, cloud_from, coordinate_columns, flattened, joined
from latticescope.io.errors import CUT_SHORT, Unreadable
from latticescope.io.values import exactly_as, quantised
from latticescope.points.cloud import Cloud

# Types may also be written under NumPy's names, such as `float32`.
_TYPES = {
    "char": "int8", "uchar": "uint8", "short": "int16", "ushort": "uint16",
    "int": "int32", "uint": "uint32", "float": "float32", "double": "float64",
}  # fmt: skip
_TYPE_NAMES = {dtype: name for name, dtype in _TYPES.items()}
_BYTE_ORDERS: dict[str, Literal["=", "<", ">"]] = {
    "ascii": "=",
    "binary_little_endian": "<",
    "binary_big_endian": ">",
}


@dataclass
class _Element:
    count: int
    types: dict[str, np.dtype] = field(default_factory=dict)  # by property
    length_types: dict[str, np.dtype] = field(default_factory=dict)  # of the properties that are lists


def read(path: Path) -> Cloud:
    with path.open("rb") as file:
        is_text, elements = _read_header(file)
        vertices = _vertices(elements)
        for element in elements.values():
            if element is vertices:
                read_body = records.read_text if is_text else records.read_binary
                columns = read_body(file, np.dtype(list(element.types.items())), element.count)
            elif is_text:
                deque(records.text_rows(file, element.count), maxlen=0)
            else:
                _skip_binary(file, element)
    return cloud_from(columns)


def _read_header(file: BinaryIO) -> tuple[bool, dict[str, _Element]]:
    lines = records.header_lines(file, "end_header")
    if next(lines)[0].lower() != "ply":
        raise Unreadable("it is not a PLY file. Give it its true suffix, or export it again.")
    elements: dict[str, _Element] = {}
    encoding, element = "ascii", _Element(0)
    for words in lines:
        match words:
            case ["format", name, *_]:
                encoding = name
            case ["element", name, count] if count.isdigit():
                element = elements[name] = _Element(int(count))
            case ["property", "list", length_type, item_type, name]:
                element.length_types[name] = _dtype(length_type, encoding)
                element.types[name] = _dtype(item_type, encoding)
            case ["property", item_type, *name] if name and " ".join(name) not in element.types:
                element.types[" ".join(name)] = _dtype(item_type, encoding)
            case ["element" | "property", *_]:
                raise ValueError(f"bad header line {' '.join(words)!r}")
    return encoding == "ascii", elements


def _dtype(name: str, encoding: str) -> np.dtype:
    return np.dtype(_TYPES.get(name, name)).newbyteorder(_BYTE_ORDERS[encoding])


def _vertices(elements: dict[str, _Element]) -> _Element:
    """The element called `vertex`, or else the first that has coordinates."""
    candidates = [each for name, each in elements.items() if name == "vertex" or "x" in each.types]
    if not candidates:
        raise Unreadable("it has no vertices. Export it again with its points.")
    vertices = elements.get("vertex", candidates[0])
    if vertices.length_types:
        raise Unreadable(
            f"its vertices hold lists ({', '.join(vertices.length_types)}). Export it without them."
        )
    return vertices


def _skip_binary(file: BinaryIO, element: _Element) -> None:
    """Step over faces and the like, which must be whole too."""
    start = file.tell()
    if element.count == 0 or _skip_if_uniform(file, element):
        return
    file.seek(start)
    for _ in range(element.count):
        _skip_record(file, element)
    records.require_bytes(file, 0)


def _skip_if_uniform(file: BinaryIO, element: _Element) -> bool:
    """The quick way, for when every list is as long as in the first record: all triangles, say."""
    start = file.tell()
    length_places = _skip_record(file, element)
    size = file.tell() - start
    if not length_places:
        file.seek(start + element.count * size)
        records.require_bytes(file, 0)
        return True
    if start + element.count * size > os.fstat(file.fileno()).st_size:
        return False
    file.seek(start)
    rows = np.frombuffer(file.read(element.count * size), np.uint8).reshape(element.count, size)
    lengths = rows[:, [place - start for place in length_places]]
    return bool((lengths == lengths[0]).all())


def _skip_record(file: BinaryIO, element: _Element) -> list[int]:
    """Returns where in the file the bytes of its lists' lengths are."""
    length_places: list[int] = []
    for name, item_type in element.types.items():
        length = 1
        if name in element.length_types:
            length_type = element.length_types[name]
            length_places += range(file.tell(), file.tell() + length_type.itemsize)
            stored = file.read(length_type.itemsize)
            if len(stored) < length_type.itemsize:
                raise Unreadable(CUT_SHORT)
            length = int.from_bytes(stored, "big" if length_type.str[0] == ">" else "little")
        file.seek(length * item_type.itemsize, os.SEEK_CUR)
    return length_places


def writer(cloud: Cloud, fields: Columns) -> Callable[[Path], None]:
    colours = {} if cloud.rgb is None else dict(zip(CHANNELS, quantised(cloud.rgb, np.uint8).T, strict=True))
    properties = (flattened(name, _in_ply_type(name, values)) for name, values in fields.items())
    columns = joined(coordinate_columns(cloud.xyz), colours, *properties)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(cloud)}"]
    header += [f"property {_TYPE_NAMES[values.dtype.name]} {name}" for name, values in columns.items()]
    return partial(records.write_binary, [*header, "end_header"], columns)


def _in_ply_type(name: str, values: np.ndarray) -> np.ndarray:
    """PLY has no 64-bit integers."""
    if values.dtype.name in _TYPE_NAMES:
        return values
    if (narrow := exactly_as(values, np.int32)) is not None:
        return narrow
    if max(int(values.max()), -int(values.min())) > 2**53:
        raise ValueError(f"PLY cannot hold the 64-bit integers of the field {name!r}. Save it as PCD or LAS.")
    return values.astype(np.float64)
