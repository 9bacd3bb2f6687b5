"""The colour bilateral filter against probreg's lattice, and its distance from the exact sum."""

import numpy as np

import latticescope as ls
from latticescope.io.samples import PHOTOS
from tests import peers, reference
from tests.benchmarks.harness import Row, best_seconds

SIGMA_COLOR = 0.125
CASES = [(name, sigma) for name in ("astronaut", "retina") for sigma in (4, 16, 64)]


def compare(probreg, image, sigma_space):
    """Our seconds and probreg's. Its positions and values are prepared outside its time."""
    positions = reference.bilateral_positions(image, sigma_space, SIGMA_COLOR).astype(np.float32)
    values = np.column_stack([image.reshape(-1, 3) / 255, np.ones(len(positions))]).astype(np.float32)
    ours, theirs = [], []
    for _ in range(3):  # in turns, so that a busy moment of the machine hits both
        ours.append(best_seconds(lambda: ls.bilateral(image, sigma_space, SIGMA_COLOR, method="lattice"), 3))
        theirs.append(best_seconds(lambda: probreg.Permutohedral(positions).filter(values), 1))
    return min(ours), min(theirs)


def rows():
    probreg, ratios = peers.load("probreg.gaussian_filtering"), []
    for name, sigma_space in CASES:
        image, what = PHOTOS[name](), f"bilateral, {name}, σs {sigma_space}"
        pixels = np.random.default_rng(0).integers(image.shape[0] * image.shape[1], size=1000)
        exact = reference.bilateral_at(image, sigma_space, SIGMA_COLOR, pixels)
        quality = reference.psnr(ls.bilateral(image, sigma_space, SIGMA_COLOR).reshape(-1, 3)[pixels], exact)
        yield Row(f"{what}, from exact", f"{quality:.1f} dB", "45 dB", quality >= 45)
        if probreg is None:
            yield Row(what, "skipped: probreg is not installed")
            continue
        ours, theirs = compare(probreg, image, sigma_space)
        ratios.append(theirs / ours)
        yield Row(
            what,
            f"{ratios[-1]:.1f}× ({ours * 1e3:.1f} ms, probreg {theirs * 1e3:.0f})",
            "4×",
            ratios[-1] >= 4,
        )
    if ratios:
        mean = np.exp(np.mean(np.log(ratios)))
        yield Row("bilateral, geometric mean", f"{mean:.1f}×", "10×", mean >= 10)
