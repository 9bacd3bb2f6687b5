"""One small cloud in every format that is read, made by the formats' own libraries or typed out."""

import numpy as np
import trimesh
from pye57 import libe57

from latticescope.io import CLOUD_WRITE_SUFFIXES, write_cloud
from latticescope.points.cloud import Cloud

_BALL = trimesh.creation.icosphere(1, radius=4)
XYZ = np.round(_BALL.vertices * 8) / 8  # exact in float32 and in three decimals
RGB = np.random.default_rng(0).integers(0, 256, XYZ.shape, np.uint8)
INTENSITY = np.arange(len(XYZ)) * 31


def write_e57(path, *scans):
    """Each scan is its columns, and numbers by their paths, such as `pose/translation/x`."""
    file = libe57.ImageFile(str(path), "w")
    file.extensionsAdd("", libe57.E57_V1_0_URI)
    file.extensionsAdd("nor", "http://www.libe57.org/E57_NOR_surface_normals.txt")
    file.root().set("data3D", listed := libe57.VectorNode(file, True))
    for columns, numbers in scans:
        scan, prototype, buffers = (
            libe57.StructureNode(file),
            libe57.StructureNode(file),
            libe57.VectorSourceDestBuffer(),
        )
        for name, value in numbers.items():
            *groups, leaf = name.split("/")
            node = scan
            for group in groups:
                if not node.isDefined(group):
                    node.set(group, libe57.StructureNode(file))
                node = node[group]
            node.set(leaf, libe57.FloatNode(file, float(value)))
        held = {name: np.array(values, float) for name, values in columns.items()}
        for name, values in held.items():
            is_whole = np.asarray(columns[name]).dtype.kind in "iu"
            node = libe57.IntegerNode(file, 0, 0, 255 if values.max() < 256 else 65535)
            prototype.set(name, node if is_whole else libe57.FloatNode(file, 0.0))
            buffers.append(libe57.SourceDestBuffer(file, name, values, len(values), True, True))
        scan.set("points", points := libe57.CompressedVectorNode(file, prototype, libe57.VectorNode(file, True)))
        listed.append(scan)
        writer = points.writer(buffers)
        writer.write(len(values))
        writer.close()
    file.close()
    return path


def cartesian(xyz):
    return dict(zip(("cartesianX", "cartesianY", "cartesianZ"), np.array(xyz, float).T, strict=True))


def colours(rgb):
    return dict(zip(("colorRed", "colorGreen", "colorBlue"), np.asarray(rgb).T, strict=True))


def write_specimen(path):
    suffix = path.suffix
    if suffix in CLOUD_WRITE_SUFFIXES:
        write_cloud(path, Cloud(XYZ, RGB, {"intensity": INTENSITY}))
    elif suffix == ".e57":
        write_e57(path, (cartesian(XYZ) | colours(RGB) | {"intensity": INTENSITY}, {}))
    elif suffix == ".pts":
        np.savetxt(path, np.column_stack([XYZ, INTENSITY, RGB]), "%g", header=str(len(XYZ)), comments="")
    elif suffix == ".bin":
        np.column_stack([XYZ, INTENSITY / 2048]).astype("<f4").tofile(path)
    else:
        trimesh.Trimesh(XYZ, _BALL.faces, vertex_colors=RGB, process=False).export(path)
    return path
