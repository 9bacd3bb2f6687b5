"""E57, through libE57Format: all of a file's scans as one cloud, each moved by its pose.

pye57's own `read_scan` takes only some fields, and no colour of more than 8 bits.
"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from pye57 import libe57

from latticescope.io.columns import NORMALS, Columns, renamed
from latticescope.io.errors import CUT_SHORT, Unreadable
from latticescope.io.limits import require_few_columns, require_room_for_points
from latticescope.operators.progress import report
from latticescope.points.cloud import Cloud

_CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
_SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
_COLOURS = ("colorRed", "colorGreen", "colorBlue")
_NORMALS = ("nor:normalX", "nor:normalY", "nor:normalZ")
_NUMBERS = (libe57.FloatNode, libe57.IntegerNode, libe57.ScaledIntegerNode)
_NAMES = {"rowIndex": "row", "columnIndex": "column", "timeStamp": "time", "returnCount": "number_of_returns"}
_BATCH_POINTS = 1 << 15


def read(path: Path) -> Cloud:
    _check_start(path)
    with closing(libe57.ImageFile(str(path), "r")) as file:
        scans = [scan for scan in file.root()["data3D"] if scan["points"].childCount()]
        count, widest = sum(each["points"].childCount() for each in scans), max(map(len, map(_nodes, scans)), default=0)
        require_few_columns(widest)
        require_room_for_points(count, 4 * widest)
        xyz, rgb, fields, done = np.empty((count, 3)), None, dict[str, np.ndarray](), 0
        for number, scan in enumerate(scans, 1):
            for places, colours, columns in _batches(file, scan):
                report("Reading", done / count)
                rows = slice(done, done + len(places))
                xyz[rows], done = places, rows.stop
                if colours is not None:
                    rgb = np.zeros((count, 3), np.float32) if rgb is None else rgb
                    rgb[rows] = colours
                for name, values in (columns | ({"scan": np.int32(number)} if len(scans) > 1 else {})).items():
                    # A scan that lacks a field has 0 there.
                    field = fields[name] if name in fields else np.zeros(count, values.dtype)
                    fields[name] = field.astype(np.promote_types(field.dtype, values.dtype), copy=False)
                    fields[name][rows] = values
    require_room_for_points(done, 0)
    kept = {name: values[:done] for name, values in renamed(fields).items()}
    return Cloud(xyz[:done], None if rgb is None else rgb[:done], kept)


def _check_start(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(24)
    if not start.startswith(b"ASTM-E57"):
        raise Unreadable("it is not an E57 file. Give it its true suffix, or export it again.")
    if len(start) < 24 or int.from_bytes(start[16:], "little") > path.stat().st_size:
        raise Unreadable(CUT_SHORT)


def _nodes(scan: Any) -> dict[str, Any]:
    """The description of each field that holds numbers."""
    prototype = libe57.StructureNode(scan["points"].prototype())
    nodes = (prototype[place] for place in range(prototype.childCount()))
    return {node.elementName(): node for node in nodes if isinstance(node, _NUMBERS)}


def _batches(file: Any, scan: Any) -> Iterator[tuple[np.ndarray, np.ndarray | None, Columns]]:
    """xyz, rgb and the other fields of the records that hold a point."""
    nodes, (rotation, translation) = _nodes(scan), _pose(scan)
    axes = next((each for each in (_CARTESIAN, _SPHERICAL) if nodes.keys() >= set(each)), None)
    if axes is None:
        raise Unreadable("one of its scans has no coordinates. Export it again.")
    ends = np.array([_colour_ends(scan, nodes[name]) for name in _COLOURS if name in nodes])
    for columns in _records(file, scan, list(nodes)):
        states = {kind: columns.pop(f"{kind}InvalidState", None) for kind in ("cartesian", "spherical")}
        if (state := states["cartesian" if axes is _CARTESIAN else "spherical"]) is not None and state.any():
            columns = {name: values[state == 0] for name, values in columns.items()}
        places = np.stack([columns.pop(name) for name in axes])
        places = (places if axes is _CARTESIAN else _from_spherical(*places)).T
        if rotation is not None:
            places = places @ rotation.T
        colours = None
        if len(ends) == 3:
            stored = np.stack([columns.pop(name) for name in _COLOURS]) - ends[:, :1]
            colours = np.nan_to_num((stored / np.diff(ends)).clip(0, 1).T, copy=False)
        fields = {}
        if columns.keys() >= set(_NORMALS):
            normals = np.stack([columns.pop(name) for name in _NORMALS])
            turned = normals if rotation is None else rotation @ normals
            fields = dict(zip(NORMALS, turned.astype(np.float32), strict=True))
        if "returnIndex" in columns:  # E57 counts from 0
            fields["return_number"] = (columns.pop("returnIndex") + 1).astype(np.int32)
        for name, values in columns.items():
            fields[_NAMES.get(name, name.rpartition(":")[2])] = values.astype(_dtype(nodes[name]))
        yield places + translation if translation.any() else places, colours, fields


def _records(file: Any, scan: Any, names: list[str]) -> Iterator[Columns]:
    """Each batch is overwritten by the next."""
    table, buffers = np.empty((len(names), _BATCH_POINTS)), libe57.VectorSourceDestBuffer()
    for name, values in zip(names, table, strict=True):
        buffers.append(libe57.SourceDestBuffer(file, name, values, _BATCH_POINTS, True, True))
    remaining = scan["points"].childCount()
    with closing(scan["points"].reader(buffers)) as reader:
        while remaining > 0:
            if not (count := min(reader.read(), remaining)):
                raise Unreadable(CUT_SHORT)
            remaining -= count
            yield dict(zip(names, table[:, :count], strict=True))


def _from_spherical(distance: np.ndarray, azimuth: np.ndarray, elevation: np.ndarray) -> np.ndarray:
    level = distance * np.cos(elevation)
    return np.stack([level * np.cos(azimuth), level * np.sin(azimuth), distance * np.sin(elevation)])


def _value(node: Any) -> float:
    return node.scaledValue() if isinstance(node, libe57.ScaledIntegerNode) else node.value()


def _pose(scan: Any) -> tuple[np.ndarray | None, np.ndarray]:
    """The rotation matrix, if there is one, and the translation. A part that is left out is 0."""

    def parts(name: str, axes: str) -> np.ndarray:
        paths = (f"pose/{name}/{axis}" for axis in axes)
        return np.array([_value(scan[each]) if scan.isDefined(each) else 0 for each in paths], float)

    quaternion = parts("rotation", "wxyz")
    if not quaternion[1:].any():
        return None, parts("translation", "xyz")
    from scipy.spatial.transform import Rotation

    return Rotation.from_quat(quaternion, scalar_first=True).as_matrix(), parts("translation", "xyz")


def _colour_ends(scan: Any, node: Any) -> tuple[float, float]:
    """The values of black and white: the scan's own limits, or else those of the field's type."""
    limits = [f"colorLimits/{node.elementName()}{end}" for end in ("Minimum", "Maximum")]
    if all(map(scan.isDefined, limits)):
        low, high = (_value(scan[each]) for each in limits)
    elif isinstance(node, libe57.ScaledIntegerNode):
        low, high = node.scaledMinimum(), node.scaledMaximum()
    else:
        low, high = node.minimum(), node.maximum()
    return (low, high) if 0 < high - low < 2**32 else (0, 1 if isinstance(node, libe57.FloatNode) else 255)


def _dtype(node: Any) -> type:
    if isinstance(node, libe57.IntegerNode):
        return np.int32 if node.minimum() >= -(2**31) and node.maximum() < 2**31 else np.int64
    return np.float32 if isinstance(node, libe57.FloatNode) and node.precision() == libe57.E57_SINGLE else np.float64
