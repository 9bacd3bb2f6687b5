"""PLY: the vertices of a cloud or a mesh, decoded by trimesh and encoded by meshio.

trimesh is handed the vertices alone. It refuses a binary mesh that mixes triangles with other polygons,
and takes a text file that ends early for a whole one.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np

from latticescope.io import records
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
from latticescope.io.limits import require_few_columns, require_room_for_points
from latticescope.io.values import exactly_as, quantised
from latticescope.points.cloud import Cloud

# NumPy knows PLY's other type names, but takes these for 64 bits.
_TYPES = {"char": "int8", "uchar": "uint8", "int": "int32", "uint": "uint32", "float": "float32"}
_BYTE_ORDERS: dict[str, Literal["little", "big"]] = {
    "binary_little_endian": "little",
    "binary_big_endian": "big",
}
_BATCH_ROWS = 50_000  # trimesh makes an array of each row of text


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
                deque(records.text_rows(file, element.count), maxlen=0)
            else:
                _skip_binary(file, element, _BYTE_ORDERS[encoding])
    return cloud_from(columns)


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
    if not name[0].isalpha():  # NumPy would take `9float` for nine floats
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
    record_bytes = sum(dtype.itemsize for dtype in vertices.types.values())
    records.require_bytes(file, vertices.count * record_bytes)
    require_room_for_points(vertices.count, record_bytes)
    columns = _decoded(encoding, vertices, file.read(vertices.count * record_bytes))
    return {name: values.astype(vertices.types[name]) for name, values in columns.items()}


def _text(file: BinaryIO, vertices: _Element) -> Columns:
    doubles = dict.fromkeys(vertices.types, _dtype("double"))
    records.require_bytes(file, vertices.count)
    require_room_for_points(vertices.count, 8 * len(doubles))
    rows, batches = records.text_rows(file, vertices.count, len(doubles)), []
    while batch := list(islice(rows, _BATCH_ROWS)):
        batches.append(_decoded("ascii", _Element(len(batch), doubles), b"\n".join(batch)))
    return {
        name: records.as_declared(name, np.concatenate([each[name] for each in batches], dtype=float), dtype)
        for name, dtype in vertices.types.items()
    }


def _decoded(encoding: str, vertices: _Element, body: bytes) -> Columns:
    from trimesh.exchange.ply import load_ply

    # trimesh needs an x, y and z, and no name of two words, so it is told names that stand for places.
    aliases = dict(zip(vertices.types, [*AXES, *map(str, range(len(vertices.types)))], strict=False))
    properties = "".join(f"property {vertices.types[name]} {alias}\n" for name, alias in aliases.items())
    header = f"ply\nformat {encoding} 1.0\nelement vertex {vertices.count}\n{properties}end_header\n"
    with np.errstate(invalid="ignore"):  # it casts them to one type, and a signalling NaN would warn
        loaded = load_ply(BytesIO(header.encode() + body), skip_materials=True)
    table = loaded["metadata"]["_ply_raw"]["vertex"]["data"]
    return {name: table[alias].reshape(vertices.count) for name, alias in aliases.items()}


def _skip_binary(file: BinaryIO, element: _Element, order: Literal["little", "big"]) -> None:
    """Step over faces and the like, which must be whole too."""
    if element.count == 0:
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
