"""The vertices of OBJ, OFF, STL and GLB meshes.

trimesh reads the last two. From the first two it would drop, repeat and reorder vertices to suit the faces.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path

import numpy as np

from latticescope.io.arranged import MeshCloud, of_mesh
from latticescope.io.columns import AXES, CHANNELS, NORMALS, cloud_from
from latticescope.io.errors import CUT_SHORT, Unreadable, require_room
from latticescope.io.limits import require_room_for_points
from latticescope.io.text import open_text
from latticescope.points.cloud import Cloud

_MEMORY_PER_BYTE = 6  # of the file, while it is decoded
_STL_HEADER_BYTES, _STL_FACE_BYTES = 84, 50


def read(path: Path) -> Cloud:
    require_room(_MEMORY_PER_BYTE * path.stat().st_size, "This mesh")
    return {".obj": _obj, ".off": _off, ".stl": _stl, ".glb": _glb}[path.suffix.lower()](path)


def _cloud(lines: list[str], names: tuple[str, ...]) -> Cloud:
    require_room_for_points(len(lines), 8 * len(names))
    table = np.loadtxt(lines, comments=None, usecols=range(len(names)), ndmin=2)
    return cloud_from(dict(zip(names, table.T, strict=True)))


def _obj(path: Path) -> Cloud:
    with open_text(path) as file:
        text = "\n" + file.read()
    lines = re.findall(r"\n[ \t]*v[ \t]+([^\s#][^\n#]*)", text)
    if not lines:
        raise Unreadable("it has no vertices, so it is empty or misnamed. Export it again with its points.")
    has_colour = len(lines[0].split()) >= 6 and len(lines[-1].split()) >= 6
    if not has_colour and not text.endswith("\n") and len(lines[-1].split()) < len(lines[0].split()):
        raise Unreadable(CUT_SHORT)
    return of_mesh(_cloud(lines, (*AXES, *CHANNELS) if has_colour else AXES), bool(re.search(r"\n[ \t]*f\s", text)))


def _off(path: Path) -> Cloud:
    with open_text(path) as file:
        lines: Iterator[str] = filter(None, (line.partition("#")[0].strip() for line in file))
        start = re.fullmatch(r"(?:ST)?(C?)(N?)(C?)OFF\s*([\d\s]*)", next(lines, ""))  # ModelNet has `OFF490 518 0`
        if start is None:
            raise Unreadable("it is not an OFF file. Give it its true suffix, or export it again.")
        count, face_count = map(int, (start[4] or next(lines, "")).split()[:2])
        require_room_for_points(count, 24)
        vertices = list(islice(lines, count))
        if len(vertices) < count or sum(1 for _ in lines) < face_count:
            raise Unreadable(CUT_SHORT)
    names = AXES + NORMALS * bool(start[2]) + CHANNELS * bool(start[1] or start[3])
    return of_mesh(_cloud(vertices, names), face_count > 0)


def _stl(path: Path) -> Cloud:
    """STL repeats a vertex for each of its triangles. Each is kept once, in the order of first use."""
    from trimesh.exchange.stl import load_stl

    size = path.stat().st_size
    with path.open("rb") as file:
        face_count = int.from_bytes(file.read(_STL_HEADER_BYTES)[80:], "little")
        file.seek(max(size - 1024, 0))
        if size != _STL_HEADER_BYTES + face_count * _STL_FACE_BYTES and b"endsolid" not in file.read().lower():
            raise Unreadable("it is cut short or misnamed. Copy or export it again.")
        file.seek(0)
        loaded = load_stl(file)
    solids = [each["vertices"] for each in loaded.get("geometry", {"": loaded}).values()]
    require_room_for_points(sum(map(len, solids)), 24)
    with np.errstate(invalid="ignore"):  # a signalling NaN would warn
        corners = np.concatenate(solids) + 0  # so that −0 is 0
        firsts = np.unique(corners.view(f"V{corners[0].nbytes}"), return_index=True)[1]
        return MeshCloud(corners[np.sort(firsts)])


def _glb(path: Path) -> Cloud:
    """All the scene's meshes and points, each where its node puts it."""
    import trimesh

    with path.open("rb") as file:
        start = file.read(20)
        if not start.startswith(b"glTF"):
            raise Unreadable("it is not a GLB file. Give it its true suffix, or export it again.")
        if int.from_bytes(start[8:12], "little") > path.stat().st_size:
            raise Unreadable(CUT_SHORT)
        if re.search(rb"KHR_draco|_meshopt_", file.read(min(int.from_bytes(start[12:16], "little"), 1 << 26))):
            raise Unreadable("its meshes are compressed. Export it again without Draco or meshopt.")
    content = BytesIO(path.read_bytes())  # so that it follows no link to another file, and no length past the end
    with np.errstate(all="ignore"):
        parts = trimesh.load_scene(content, file_type="glb", process=False, skip_materials=True).dump()
    require_room_for_points(sum(len(each.vertices) for each in parts), 28)
    xyz = np.concatenate([each.vertices for each in parts])
    has_colour = all(
        getattr(each.visual, "kind", None) == "vertex" and len(each.visual.vertex_colors) for each in parts
    )
    rgb = np.concatenate([each.visual.vertex_colors[:, :3] for each in parts]) if has_colour else None
    return of_mesh(Cloud(xyz, rgb), any(hasattr(each, "faces") for each in parts))
