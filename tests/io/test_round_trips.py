"""Seeded random images and clouds come back as they were written."""

import numpy as np
import pytest

from latticescope.io import CLOUD_WRITE_SUFFIXES, read_cloud, read_image, write_cloud, write_image
from latticescope.points.cloud import Cloud

TYPES = ("u1", "i1", "u2", "i2", "u4", "i4", "i8", "f4", "f8", "?")
NAMES = ("height", "Höhe", "tree_id", "=sum", "a,b", 'say"so', "file", "高さ", "n", "e", "7")


def random_cloud(rng):
    count = int(rng.choice([1, 2, 3, 17, 400]))
    xyz = np.round(rng.uniform(-1, 1, (count, 3)) * 10.0 ** rng.integers(0, 5) + rng.choice([0, 6e6], 3), 3)
    xyz[1:][rng.random(count - 1) < rng.choice([0, 0.3])] = np.nan
    fields = {"classification": rng.integers(0, 256, count, np.uint8)}
    for name in rng.choice(NAMES, rng.integers(0, 5), replace=False):
        dtype = np.dtype(rng.choice(TYPES))
        whole = rng.integers(-(2**40), 2**40, count)
        fields[str(name)] = (rng.normal(0, 1e3, count) if dtype.kind == "f" else whole).astype(dtype)
    rgb = rng.integers(3, 256, (count, 3), np.uint8) if rng.random() < 0.5 else None
    return Cloud(xyz, rgb, fields)


@pytest.mark.parametrize("suffix", CLOUD_WRITE_SUFFIXES)
def test_clouds(tmp_path, suffix):
    for seed in range(30):
        rng = np.random.default_rng([seed, CLOUD_WRITE_SUFFIXES.index(suffix)])
        read = cloud = random_cloud(rng)
        for path in tmp_path / f"first{suffix}", tmp_path / f"second{rng.choice(CLOUD_WRITE_SUFFIXES)}":
            write_cloud(path, read, overwrite=True)
            read, case = read_cloud(path), f"seed {seed}, {path.name}"
            np.testing.assert_allclose(read.xyz, cloud.xyz, rtol=0, atol=1e-8, err_msg=case)
            np.testing.assert_array_equal(read.rgb, cloud.rgb, err_msg=case)
            for name, values in cloud.fields.items():
                np.testing.assert_array_equal(read.fields[name].astype(values.dtype), values, err_msg=f"{case}, {name}")


@pytest.mark.parametrize(
    ("suffix", "types", "channels"),
    [
        (".png", "u1 u2", (1, 2, 3, 4)),
        (".tif", "u1 u2 f4", (1, 2, 3, 4)),
        (".npy", "u1 u2 f4", (1, 2, 3, 4)),
        (".exr", "u1 u2 f4", (1, 2, 3, 4)),
        (".webp", "u1", (3, 4)),
        (".bmp", "u1", (1, 3)),
    ],
)
def test_images(tmp_path, suffix, types, channels):
    first, second = tmp_path / f"first{suffix}", tmp_path / f"second{suffix}"
    for seed in range(25):
        rng = np.random.default_rng(seed)
        dtype, shape = np.dtype(rng.choice(types.split())), (*rng.integers(1, 40, 2), rng.choice(channels))
        top = 1 if dtype.kind == "f" else np.iinfo(dtype).max
        samples = (rng.normal(0, 1e3, shape) if dtype.kind == "f" else rng.integers(0, top, shape)).astype(dtype)
        write_image(first, samples, overwrite=True)
        write_image(second, read_image(first), like=first, overwrite=True)
        np.testing.assert_array_equal(np.atleast_3d(read_image(second)), samples / np.float32(top), err_msg=f"{seed}")
