"""Small folders with a known truth, for each kind of tuning."""

import numpy as np

import latticescope as ls
from latticescope.coding import textures
from latticescope.io import write_labels

_COLOURS = np.array([[0.15, 0.25, 0.8], [0.9, 0.9, 0.9], [0.8, 0.15, 0.15]])


def flags(root, count=8, *, is_perfect=False):
    """Photos of three bands, and all that any operator on photos takes. Perfect outputs come with misleading photos."""
    rng = np.random.default_rng(0)
    folders = {name: root / name for name in ("images", "logits", "truth", "strokes", "noisy", "coarse", "objects")}
    for folder in folders.values():
        folder.mkdir(parents=True)
    for number in range(count):
        truth = np.repeat([[0, 1, 2]], [14 + number, 12, 14 - number], axis=1).repeat(32, axis=0)
        photo = rng.random((32, 40, 3)) if is_perfect else _COLOURS[truth]
        logits = 1.5 * np.eye(3)[truth] + rng.normal(size=(32, 40, 3)) * (not is_perfect)
        strokes = np.zeros_like(truth)
        strokes[16, [2, 15 + number, 38]] = 3, 1, 2
        ls.write_image(folders["images"] / f"Flag{number}.png", photo)
        ls.write_image(folders["noisy"] / f"flag{number}.png", (photo + rng.normal(0, 0.05, photo.shape)).clip(0, 1))
        ls.write_image(folders["coarse"] / f"flag{number}.png", photo[2::4, 2::4])
        write_labels(folders["truth"] / f"flag{number}_gt.png", np.where(np.arange(32)[:, None] < 2, 255, truth))
        write_labels(folders["strokes"] / f"flag{number}.png", strokes)
        write_labels(folders["objects"] / f"flag{number}.png", 255 * (truth == 1))
        np.save(folders["logits"] / f"FLAG{number}_logits.npy", np.moveaxis(logits, 2, 0).astype(np.float32))
    return folders


def crf_folders(folders):
    return {"inputs": folders["images"], "outputs": folders["logits"], "truth": folders["truth"]}


def crf_words(folders):
    return [str(each) for each in ("--probabilities", folders["logits"], "--truth", folders["truth"])]


def scans(root, count=3):
    """A floor and a roof, with noisy colours."""
    rng, folders = np.random.default_rng(0), {name: root / name for name in ("scans", "clean", "marks")}
    for folder in folders.values():
        folder.mkdir(parents=True)
    for number in range(count):
        is_roof = np.arange(600) >= 300
        xyz, rgb = np.column_stack([rng.random((600, 2)) * 10, is_roof * 4]), _COLOURS[2 * is_roof]
        fields, strokes = {"classification": np.where(is_roof, 6, 2).astype(np.uint8)}, np.zeros(600, np.int32)
        strokes[[0, 1, 598, 599]] = 1, 1, 2, 2
        ls.write_cloud(folders["clean"] / f"{number}.ply", ls.Cloud(xyz, rgb, fields))
        ls.write_cloud(
            folders["scans"] / f"{number}.ply", ls.Cloud(xyz, (rgb + rng.normal(0, 0.04, rgb.shape)).clip(0, 1))
        )
        np.save(folders["marks"] / f"{number}.npy", strokes)
    return folders


def classes(root):
    examples = textures(6)
    for number, (image, label) in enumerate(zip(examples.images, examples.labels, strict=True)):
        if label in ("dots", "rings", "stripes"):
            (root / label).mkdir(parents=True, exist_ok=True)
            ls.write_image(root / label / f"{number}.png", image)
    return root
