"""Samples for segmenting photos: one with true labels and a stand-in for a network's output, and example strokes."""

import numpy as np

from latticescope.io.masks import VOID
from latticescope.io.samples.motorcycle import motorcycle

GARAGE_CLASSES = ("Wall", "Motorcycle", "Floor", "Bench", "Shelves")
_STRIDE = 8  # pixels to a cell of the output
_BLUR_CELLS, _NOISE_CELLS, _NOISE_LOGITS = 2.5, 2.5, 0.9

Line = list[tuple[int, int]]
# Placed by a model that looked at the photos. For each class, lines through (x, y).
STROKES: dict[str, dict[str, list[Line]]] = {
    "garage": {
        "Background": [[(30, 60), (250, 60), (420, 70)], [(600, 70), (670, 220)], [(70, 150), (260, 140)]],
        "Motorcycle": [[(120, 215), (260, 215), (420, 200), (530, 150)], [(170, 330), (380, 320), (420, 260)], [(550, 250), (610, 350), (660, 410)]],
        "Floor": [[(40, 350), (150, 450), (480, 460), (510, 360)], [(700, 330), (715, 470)]],
    },
    "coffee": {
        "Table": [[(30, 60), (40, 340)], [(120, 30), (60, 110)], [(470, 30), (560, 200), (490, 370)]],
        "Saucer": [[(130, 130), (110, 230), (200, 350), (330, 360)], [(430, 150), (455, 240)]],
        "Cup": [[(200, 110), (230, 45), (330, 35), (385, 90)], [(205, 185), (290, 225), (360, 205)], [(235, 250), (220, 285)]],
        "Coffee": [[(240, 150), (290, 125), (335, 150), (290, 175)]],
        "Spoon": [[(410, 85), (403, 130)], [(375, 240), (365, 300)]],
    },
}  # fmt: skip


def garage() -> np.ndarray:
    """(500, 741, 3) uint8: the left photo of the motorcycle's stereo pair."""
    from skimage.data import stereo_motorcycle

    return stereo_motorcycle()[0]


def garage_truth() -> np.ndarray:
    """(500, 741) uint8, from boxes around the things in the measured depth. 255 where none was measured."""
    from skimage.data import stereo_motorcycle

    is_measured, (x, y, z) = np.isfinite(stereo_motorcycle()[2]), motorcycle().xyz.T
    boxes = {
        "Floor": z < 0.025,
        "Motorcycle": y < 2.85,
        "Bench": (x < -0.08) & (y < 4.2),
        "Shelves": (x > 0.1) & (y < 4.2),
    }
    labels = np.full(is_measured.shape, VOID, np.uint8)
    labels[is_measured] = np.select(list(boxes.values()), [GARAGE_CLASSES.index(name) for name in boxes])
    return labels


def garage_logits() -> np.ndarray:
    """(h, w, 5), generated and from no network: the truth at an eighth of its size, blurred, with seeded noise."""
    from scipy.ndimage import gaussian_filter

    cells = garage_truth()[_STRIDE // 2 :: _STRIDE, _STRIDE // 2 :: _STRIDE, None] == np.arange(len(GARAGE_CLASSES))
    noise = gaussian_filter(np.random.default_rng(0).normal(size=cells.shape), _NOISE_CELLS, axes=(0, 1))
    shares = gaussian_filter(cells.astype(float), _BLUR_CELLS, axes=(0, 1))
    return (np.log(shares + 0.06) + noise * (_NOISE_LOGITS / noise.std())).astype(np.float32)
