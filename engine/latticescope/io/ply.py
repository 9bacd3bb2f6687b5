"""PLY: the vertices of a cloud or a mesh, decoded by NumPy and encoded by meshio."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np

from latticescope.io import records
from latticescope.io.arranged import of_mesh
from latticescope.io.columns import (
    AXES,
    CHANNELS,
    NO_COORDINATES,
    Columns,
    cloud_from,
    coordinate_columns,
    flattened,
    joined,
)
from latticescope.io.errors import CUT_SHORT, Unreadable
from latticescope.io.limits import require_few_columns
from latticescope.io.values import exactly_as, quantised
from latticescope.points.cloud import Cloud

# NumPy knows PLY's other type names, but takes these for 64 bits.
_TYPES = {"char": "int8", "uchar": "uint8", "int": "int32", "uint": "uint32", "float": "float32"}
_BYTE_ORDERS: dict[str, Literal["little", "big"]] = {
    "binary_little_endian": "little",
    "binary_big_endian": "big",
}


@dataclass
class _Element:
    count: int
    types: dict[str, np.dtype] = field(default_factory=dict)  # by property
    length_types: dict[str, np.dtype] = field(default_factory=dict)  # of the properties that are lists


def read(path: Path) -> Cloud:
    with path.open("rb") as file:
        encoding, elements = _read_header(file)
        vertices = _vertices(elements)
        for element in elements.values():
            if element is vertices:
                columns = _text(file, element) if encoding == "ascii" else _binary(file, element, encoding)
            elif encoding == "ascii":
                deque(records.text_lines(file, element.count), maxlen=0)
            else:
                _skip_binary(file, element, _BYTE_ORDERS[encoding])
    return of_mesh(cloud_from(columns), any(each.count and each.length_types for each in elements.values()))


def _read_header(file: BinaryIO) -> tuple[str, dict[str, _Element]]:
    lines = records.header_lines(file, "end_header")
    if next(lines)[0].lower() != "ply":
        raise Unreadable("it is not a PLY file. Give it its true suffix, or export it again.")
    elements: dict[str, _Element] = {}
    encoding, element = "ascii", _Element(0)
    for words in lines:
        match words:
            case ["format", name, *_] if name == "ascii" or name in _BYTE_ORDERS:
                encoding = name
            case ["element", name, count] if count.isdigit():
                element = elements[name] = _Element(int(count))
            case ["property", "list", length_type, item_type, name]:
                element.length_types[name], element.types[name] = _dtype(length_type), _dtype(item_type)
            case ["property", item_type, *name] if name and " ".join(name) not in element.types:
                element.types[" ".join(name)] = _dtype(item_type)
            case ["format" | "element" | "property", *_]:
                raise ValueError(f"bad header line {' '.join(words)!r}")
    return encoding, elements


def _dtype(name: str) -> np.dtype:
    if not re.fullmatch(r"u?(char|short|int(8|16|32|64)?)|float(16|32|64)?|double", name):
        raise ValueError(f"unknown type {name!r}")
    return np.dtype(_TYPES.get(name, name))


def _vertices(elements: dict[str, _Element]) -> _Element:
    """The element called `vertex`, or else the first that has coordinates."""
    candidates = [each for name, each in elements.items() if name == "vertex" or "x" in each.types]
    if not candidates:
        raise Unreadable("it has no vertices. Export it again with its points.")
    vertices = elements.get("vertex", candidates[0])
    if vertices.length_types:
        raise Unreadable(f"its vertices hold lists ({', '.join(vertices.length_types)}). Export it without them.")
    require_few_columns(len(vertices.types))
    if len(vertices.types) < len(AXES):
        raise Unreadable(NO_COORDINATES)
    return vertices


def _binary(file: BinaryIO, vertices: _Element, encoding: str) -> Columns:
    order = _BYTE_ORDERS[encoding]
    record = np.dtype([(name, dtype.newbyteorder(order)) for name, dtype in vertices.types.items()])
    table = records.binary_records(file, vertices.count, record)
    return {name: table[name] for name in vertices.types}


def _text(file: BinaryIO, vertices: _Element) -> Columns:
    table = records.text_records(file, vertices.count, np.dtype([(name, float) for name in vertices.types]))
    return {name: records.as_declared(name, table[name], dtype) for name, dtype in vertices.types.items()}


def _skip_binary(file: BinaryIO, element: _Element, order: Literal["little", "big"]) -> None:
    """Step over faces and the like, which must be whole too."""
    if element.count == 0 or not element.types:
        return
    start, rest = file.tell(), file.read()

    def record_end(place: int, length_places: list[int]) -> int:
        for name, item_type in element.types.items():
            length = 1
            if name in element.length_types:
                first, place = place, place + element.length_types[name].itemsize
                length = int.from_bytes(rest[first:place], order)
                length_places += range(first, place)
            place += length * item_type.itemsize
        if place > len(rest):
            raise Unreadable(CUT_SHORT)
        return place

    length_places: list[int] = []
    size = record_end(0, length_places)
    end = size * element.count  # if every list is as long as in the first record: all triangles, say
    if end > len(rest) or any(len(set(rest[place:end:size])) > 1 for place in length_places):
        end = 0
        for _ in range(element.count):
            end = record_end(end, [])
    file.seek(start + end)


def writer(cloud: Cloud, fields: Columns) -> Callable[[Path], None]:
    import meshio

    colours = {} if cloud.rgb is None else dict(zip(CHANNELS, quantised(cloud.rgb, np.uint8).T, strict=True))
    properties = (flattened(name, _in_ply_type(name, values)) for name, values in fields.items())
    columns = joined(coordinate_columns(cloud.xyz), colours, *properties)
    xyz = np.column_stack([columns.pop(axis) for axis in AXES])
    return lambda path: meshio.ply.write(path, meshio.Mesh(xyz, [], point_data=columns))


def _in_ply_type(name: str, values: np.ndarray) -> np.ndarray:
    """PLY has no 64-bit integers."""
    if values.dtype.kind == "f" or values.itemsize < 8:
        return values
    if (narrow := exactly_as(values, np.int32)) is not None:
        return narrow
    if max(int(values.max()), -int(values.min())) > 2**53:
        raise ValueError(f"PLY cannot hold the 64-bit integers of the field {name!r}. Save it as PCD or LAS.")
    return values.astype(np.float64)
