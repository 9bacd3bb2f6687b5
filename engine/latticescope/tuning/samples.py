"""Generated sets to try tuning on. They are written as files, since that is what tuning takes."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from latticescope import io
from latticescope.filters import add_noise
from latticescope.io.samples.segmentation import garage
from latticescope.tuning.tasks import INPUTS, OUTPUTS, TASKS, TRUTH

COLLAGES, NOISY = "collages, generated", "noisy photos, generated"
SAMPLES = {COLLAGES: "crf", NOISY: "bilateral"}  # with their tasks
_PHOTOS = "astronaut", "coffee", "chelsea", "rocket"
_COLLAGES, _COLLAGE, _STRIDE = 24, (120, 160), 8
_NOISE = 0.08


def sample_folders(name: str, home: Path) -> dict[str, Path]:
    """Each role's folder, made under `home` if it is not there."""
    root, roles = home / name.partition(",")[0].replace(" ", "-"), TASKS[SAMPLES[name]].roles
    if not root.is_dir():
        home.mkdir(parents=True, exist_ok=True)
        staged = Path(tempfile.mkdtemp(dir=home))
        for role in roles:
            (staged / role).mkdir()
        (_write_collages if name == COLLAGES else _write_noisy)(staged)
        with suppress(OSError):  # another window was first
            staged.rename(root)
        shutil.rmtree(staged, ignore_errors=True)
    return {role: root / role for role in roles}


def _write_collages(root: Path) -> None:
    """Patches of four photos, each a class. The outputs come from no network: they are the truth, blurred and noisy."""
    from scipy.ndimage import gaussian_filter

    rng = np.random.default_rng(0)
    photos = np.array([each[:300, :450] for each in (garage()[100:], *(io.PHOTOS[name]() for name in _PHOTOS[1:]))])

    def noise(shape: tuple[int, ...], width: float) -> np.ndarray:
        field = gaussian_filter(rng.normal(size=(*shape[:2], len(photos))), width, axes=(0, 1), mode="wrap")
        return field / field.std()

    rows, columns = np.indices(_COLLAGE)
    for number in range(1, _COLLAGES + 1):
        truth = (noise(_COLLAGE, 16) + 0.15 * noise(_COLLAGE, 4)).argmax(axis=2)
        tops, lefts = rng.integers(np.subtract(photos.shape[1:3], _COLLAGE), size=(len(photos), 2)).T
        cells = np.eye(len(photos))[truth[_STRIDE // 2 :: _STRIDE, _STRIDE // 2 :: _STRIDE]]
        logits = np.log(gaussian_filter(cells, 1.5, axes=(0, 1)) + 0.06) + 0.6 * noise(cells.shape, 1)
        name = f"collage-{number:02}"
        io.write_image(root / INPUTS / f"{name}.png", photos[truth, rows + tops[truth], columns + lefts[truth]])
        io.write_labels(root / TRUTH / f"{name}_truth.png", truth)
        np.save(root / OUTPUTS / f"{name}_logits.npy", logits.astype(np.float32))


def _write_noisy(root: Path) -> None:
    for seed, photo in enumerate(_PHOTOS):
        image = io.PHOTOS[photo]()[::2, ::2]
        for half, part in zip(("left", "right"), np.array_split(image, 2, axis=1), strict=True):
            io.write_image(root / TRUTH / f"{photo}-{half}_clean.png", part)
            io.write_image(root / INPUTS / f"{photo}-{half}.png", add_noise(part, amount=_NOISE, seed=seed).clip(0, 1))
