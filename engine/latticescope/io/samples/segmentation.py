"""Samples for segmenting photos: one with true labels and a stand-in for a network's output, and example strokes."""

import numpy as np

from latticescope.io.masks import VOID
from latticescope.io.samples.motorcycle import motorcycle

GARAGE_CLASSES = ("Wall", "Motorcycle", "Shelves", "Floor", "Bench")
_STRIDE = 8  # pixels to a cell of the output
_BLUR_CELLS, _NOISE_CELLS, _NOISE_LOGITS = 2.0, 1.5, 0.8

Line = list[tuple[int, int]]
# Placed by a model that looked at the photos. For each class, lines through (x, y).
STROKES: dict[str, dict[str, list[Line]]] = {
    "garage": {
        "Wall": [[(25, 40), (120, 70), (300, 60)], [(20, 100), (20, 200)]],
        "Motorcycle": [
            [(120, 215), (260, 215), (420, 200), (530, 150)], [(170, 330), (380, 320), (420, 260)],
            [(540, 235), (610, 350), (660, 410)],
        ],
        "Shelves": [[(370, 70), (440, 60)], [(560, 60), (670, 90), (660, 250)]],
        "Floor": [[(40, 350), (150, 450), (480, 460), (510, 360)], [(700, 330), (715, 470)]],
        "Bench": [[(55, 180), (58, 120), (270, 118)]],
    },
    "coffee": {
        "Table": [[(30, 160), (40, 340)], [(120, 30), (40, 70)], [(470, 30), (560, 200), (490, 370)]],
        "Saucer": [[(130, 130), (110, 230), (200, 350), (330, 360)], [(430, 150), (455, 240)]],
        "Cup": [
            [(290, 200), (210, 165), (183, 100), (230, 40), (330, 32), (395, 95), (375, 165), (290, 200)],
            [(205, 190), (290, 228), (350, 215)], [(235, 250), (220, 285)],
        ],
        "Coffee": [[(240, 150), (290, 125), (335, 150), (290, 175)]],
        "Spoon": [[(412, 80), (412, 100)], [(375, 240), (365, 300)]],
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
