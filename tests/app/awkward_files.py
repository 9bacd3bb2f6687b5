"""Inputs for tests of the whole window."""

import numpy as np

import latticescope as ls
from tests.app.markup import NAME


def make_inputs(folder):
    """Small files of each kind, sound and not, whose names look like markup and formulas."""
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(48)[None] // 16, 40, 0).astype(np.uint8)
    photo = (labels[..., None] * [70, 20, 50] + rng.integers(0, 90, (40, 48, 3))).astype(np.uint8)
    images = {"photo.png": photo, "grey.tif": photo[..., 0] * np.float32(9), "dot.png": photo[:1, :1]}
    for name, image in {**images, "flat.png": np.zeros((9, 70, 4), np.uint8)}.items():
        ls.write_image(folder / f"{NAME} {name}", image)
    ls.io.write_labels(folder / f"{NAME} truth.png", labels)
    np.save(folder / f"{NAME} logits.npy", 2 * np.eye(3)[labels] + rng.normal(size=(40, 48, 3)))
    xyz = rng.random((1500, 3)) * [20, 20, 0.2]
    xyz[:500, 2] += 4 * (xyz[:500, 0] > 10)
    ls.write_cloud(folder / f"{NAME} scan.laz", ls.Cloud(xyz + 5e5), classification=np.where(xyz[:, 2] > 2, 6, 2))
    ls.write_cloud(folder / f"{NAME} few.ply", ls.Cloud(xyz[:3]))
    np.savetxt(folder / f"{NAME} table.csv", np.c_[xyz, xyz[:, 0]], "%.3f", ",", header=f"x,y,z,{NAME}", comments="")
    np.savetxt(folder / f"{NAME} bare.txt", np.c_[xyz, xyz[:, :2]], "%.3f")
    (folder / f"{NAME} classes.names").write_text(f"{NAME}\nsky\nroad\n")
    (folder / f"{NAME} broken.png").write_bytes(b"\x89PNG")
    for number, name in enumerate([NAME, "other"]):
        (folder / f"{NAME} set" / name).mkdir(parents=True)
        for index in range(6):
            ls.write_image(folder / f"{NAME} set" / name / f"{NAME}{index}.png", np.rot90(photo + index, number))
    return sorted(folder.iterdir())
