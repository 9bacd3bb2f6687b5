"""Generated sets to try tuning on. They are written as files, since that is what tuning takes."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from latticescope import io
from latticescope.filters import add_noise
from latticescope.io.samples import segmentation
from latticescope.tuning.tasks import INPUTS, OUTPUTS, TASKS, TRUTH

GARAGE, NOISY = "garage tiles, generated", "noisy photos, generated"
SAMPLES = {GARAGE: "crf", NOISY: "bilateral"}  # with their tasks
_TILE, _STRIDE = (120, 144), 8
_NOISE = 0.08


def sample_folders(name: str, home: Path) -> dict[str, Path]:
    """Each role's folder, made under `home` if it is not there."""
    root, roles = home / name.partition(",")[0].replace(" ", "-"), TASKS[SAMPLES[name]].roles
    if not root.is_dir():
        home.mkdir(parents=True, exist_ok=True)
        staged = Path(tempfile.mkdtemp(dir=home))
        for role in roles:
            (staged / role).mkdir()
        (_write_garage if name == GARAGE else _write_noisy)(staged)
        with suppress(OSError):  # another window was first
            staged.rename(root)
        shutil.rmtree(staged, ignore_errors=True)
    return {role: root / role for role in roles}


def _tiles(shape: tuple[int, ...]) -> Iterator[tuple[str, int, int]]:
    for row in range(shape[0] // _TILE[0]):
        for column in range(shape[1] // _TILE[1]):
            yield f"tile-{row + 1}{column + 1}", row * _TILE[0], column * _TILE[1]


def _write_garage(root: Path) -> None:
    """The Segment workspace's example, cut up."""
    photo, truth, logits = segmentation.garage(), segmentation.garage_truth(), segmentation.garage_logits()
    for name, top, left in _tiles(photo.shape):
        tile = np.s_[top : top + _TILE[0], left : left + _TILE[1]]
        cells = tuple(slice(each.start // _STRIDE, each.stop // _STRIDE) for each in tile)
        io.write_image(root / INPUTS / f"{name}.png", photo[tile])
        io.write_labels(root / TRUTH / f"{name}_truth.png", truth[tile])
        np.save(root / OUTPUTS / f"{name}_logits.npy", logits[cells])


def _write_noisy(root: Path) -> None:
    for seed, photo in enumerate(("astronaut", "coffee", "chelsea", "rocket")):
        image = io.PHOTOS[photo]()[::2, ::2]
        for half, part in zip(("left", "right"), np.array_split(image, 2, axis=1), strict=True):
            io.write_image(root / TRUTH / f"{photo}-{half}_clean.png", part)
            io.write_image(root / INPUTS / f"{photo}-{half}.png", add_noise(part, amount=_NOISE, seed=seed).clip(0, 1))
