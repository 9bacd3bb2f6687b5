"""Reading, against the format's own library, and at ten times the usual size.

The library is timed twice: decoding alone, and then also made to give the same arrays as `read_image` or `read_cloud`.
"""

import struct
import tempfile
import tracemalloc
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import imagecodecs
import laspy
import numpy as np
import OpenEXR
import pye57
import pypcd4
import tifffile
import trimesh
from PIL import Image

import latticescope as ls
from latticescope.io import CLOUDS, PHOTOS
from tests.benchmarks.harness import Row, best_seconds


def mosaic(pixels):
    """Of a noisy astronaut, which is as busy at every size."""
    tile = (PHOTOS["astronaut"]() + np.random.default_rng(0).normal(0, 4, (512, 512, 3))).clip(0, 255).astype(np.uint8)
    side = round(pixels**0.5)
    return np.tile(tile, (side // 512 + 1, side // 512 + 1, 1))[:side, :side].copy()


@cache
def town():
    return CLOUDS["town"]()


def towns(count):
    rows = np.arange(count) % len(town())
    xyz = town().xyz[rows] + [770_000, 6_277_000, 0] + np.outer(np.arange(count) // len(town()), [200, 0, 0])
    fields = {name: town().fields[name][rows] for name in ("intensity", "classification")}
    return ls.Cloud(xyz.round(3), town().rgb[rows], fields)


def pillow(path):
    with Image.open(path) as picture:
        return np.asarray(picture)


def heif(path):
    import pillow_heif

    return np.asarray(pillow_heif.open_heif(path))


def floats(samples):
    return samples if samples.dtype == np.float32 else np.divide(samples, 255, dtype=np.float32)


def arrays(columns, xyz="xyz", rgb=("red", "green", "blue"), others=("intensity", "classification")):
    return (
        np.stack([columns[name] for name in xyz], axis=1, dtype=float),
        np.stack([columns[name] for name in rgb], axis=1, dtype=np.float32) / 255 if rgb else None,
        [np.array(columns[name]) for name in others],
    )


def las_arrays(las):
    stacked = ("X", "Y", "Z", "red", "green", "blue")
    return arrays(las, others=[name for name in las.point_format.dimension_names if name not in stacked])


def pcd_arrays(cloud):
    return arrays(cloud.pc_data, rgb=()), floats(cloud.decode_rgb(np.array(cloud.pc_data["rgb"])))


def ply(path):
    with path.open("rb") as file:
        return trimesh.exchange.ply.load_ply(file)["metadata"]["_ply_raw"]["vertex"]["data"]


def e57(path):
    with pye57.E57(str(path)) as file:
        return file.read_scan(0, intensity=True, colors=True, ignore_missing_fields=True)


E57_XYZ, E57_RGB = ("cartesianX", "cartesianY", "cartesianZ"), ("colorRed", "colorGreen", "colorBlue")

# By suffix: the library's name, its decoding, and what makes that into our arrays.
IMAGES = {
    ".jpg": ("Pillow", pillow, floats),
    ".png": ("imagecodecs", lambda path: imagecodecs.png_decode(path.read_bytes()), floats),
    ".tif": ("tifffile", tifffile.imread, floats),
    ".webp": ("imagecodecs", lambda path: imagecodecs.webp_decode(path.read_bytes()), floats),
    ".avif": ("Pillow", pillow, floats),
    ".heic": ("pillow-heif", heif, floats),
    ".exr": ("OpenEXR", lambda path: OpenEXR.File(str(path)).channels()["RGB"].pixels, floats),
}
CLOUD_FORMATS = {
    ".laz": ("laspy", laspy.read, las_arrays),
    ".las": ("laspy", laspy.read, las_arrays),
    ".ply": ("trimesh", ply, arrays),
    ".pcd": ("pypcd4", pypcd4.PointCloud.from_path, pcd_arrays),
    ".e57": ("pye57", e57, lambda columns: arrays(columns, E57_XYZ, E57_RGB, ())),
    ".csv": (
        "NumPy",
        lambda path: np.loadtxt(path, delimiter=",", skiprows=1).T,
        lambda table: arrays(table, range(3), range(3, 6), (6, 7)),
    ),
    ".npz": ("NumPy", lambda path: dict(np.load(path)), lambda same: same),
}


def make(folder, suffix, size):
    path = folder / f"{size}{suffix}"
    if path.exists():
        return path
    if suffix in IMAGES:
        ls.write_image(path, mosaic(size))
    elif suffix == ".e57":
        cloud = towns(size)
        columns = [
            *(cloud.xyz - cloud.xyz[0]).T,
            *(cloud.rgb.T * 255).astype(np.uint8),
            cloud.fields["intensity"] / 1.0,
        ]
        with pye57.E57(str(path), "w") as file:
            file.write_scan_raw(dict(zip((*E57_XYZ, *E57_RGB, "intensity"), columns, strict=True)))
    else:
        ls.write_cloud(path, towns(size))
    return path


def peak_bytes(function):
    """Of Python's and NumPy's memory."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def against_library(folder, suffix, size):
    path, read = make(folder, suffix, size), ls.read_image if suffix in IMAGES else ls.read_cloud
    name, decode, convert = (IMAGES | CLOUD_FORMATS)[suffix]
    jobs = lambda: read(path), lambda: convert(decode(path)), lambda: decode(path)
    ours, same, bare = np.min([[best_seconds(job, 1) for job in jobs] for _ in range(3)], axis=0)
    measured = f"{ours / same:.2f}× ({ours * 1e3:.0f} ms); {ours / bare:.2f}× decoding alone"
    return Row(f"Reading {size // 10**6} million in {suffix}, against {name}", measured, "1.2×", ours < 1.2 * same)


def growth(what, jobs):
    small, large = np.array([(best_seconds(job, 2), peak_bytes(job)) for job in jobs])
    time, memory = large / small
    measured = f"time {time:.1f}× ({large[0]:.2f} s), memory {memory:.1f}× ({large[1] / 1e9:.2f} GB)"
    return Row(what, measured, "about 10×", max(time, memory) < 13)


def tenfold(folder, suffix, size):
    read = ls.read_image if suffix in IMAGES else ls.read_cloud
    jobs = [partial(read, make(folder, suffix, each)) for each in (size, 10 * size)]
    return growth(f"Reading ten times as much {suffix}", jobs)


def tenfold_writing(folder, suffix, size):
    write, content = (ls.write_image, mosaic) if suffix in IMAGES else (ls.write_cloud, towns)
    jobs = [partial(write, folder / f"out{suffix}", content(each), overwrite=True) for each in (size, 10 * size)]
    return growth(f"Writing ten times as much {suffix}", jobs)


def refused(read, path):
    with suppress(OSError):
        read(path)
        raise AssertionError(f"{path} was read")


def refusals(folder):
    """Of small files whose headers claim a million million pixels or points."""
    ls.write_image(folder / "a.bmp", mosaic(49))
    ls.write_cloud(folder / "a.laz", towns(42))
    ls.write_cloud(folder / "a.ply", towns(42))
    claims = {
        "a.bmp": (ls.read_image, struct.pack("<2i", 7, 7), struct.pack("<2i", 10**6, 10**6)),
        "a.laz": (ls.read_cloud, struct.pack("<Q", 42), struct.pack("<Q", 10**12)),
        "a.ply": (ls.read_cloud, b"vertex 42", b"vertex 1000000000000"),
    }
    times = []
    for name, (read, true, claimed) in claims.items():
        (folder / name).write_bytes((folder / name).read_bytes().replace(true, claimed, 1))
        times.append(best_seconds(partial(refused, read, folder / name)))
    return Row("Refusing a header that claims too much, slowest", f"{max(times) * 1e3:.1f} ms", "1 s", max(times) < 1)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield refusals(Path(folder))
        for suffix, size in (".png", 2_000_000), (".laz", 1_000_000):
            yield tenfold_writing(Path(folder), suffix, size)
    for suffix in (each for each in (*IMAGES, *CLOUD_FORMATS) if each != ".heic" or find_spec("pillow_heif")):
        with tempfile.TemporaryDirectory() as folder:
            size = 2_000_000 if suffix in IMAGES else 1_000_000
            yield against_library(Path(folder), suffix, size)
            yield tenfold(Path(folder), suffix, size)
