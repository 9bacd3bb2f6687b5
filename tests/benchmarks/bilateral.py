"""The colour bilateral filter against OpenCV and probreg, and its distance from the exact sum."""

import os
from functools import partial
from pathlib import Path

import numpy as np

import latticescope as ls
from latticescope.filters.bilateral import bilateral_space
from latticescope.gauss.exact import exact_means
from latticescope.io.samples import PHOTOS
from tests import peers, reference
from tests.benchmarks.harness import Row, best_seconds

SIGMA_COLOR = 0.125
CASES = [(name, sigma) for name in ("astronaut", "retina") for sigma in (4, 16, 64)]


def compare(probreg, image, sigma_space, method="lattice"):
    """Our seconds and probreg's. Its positions and values are prepared outside its time."""
    positions = reference.bilateral_positions(image, sigma_space, SIGMA_COLOR).astype(np.float32)
    values = np.column_stack([image.reshape(-1, 3) / 255, np.ones(len(positions))]).astype(np.float32)
    ours, theirs = [], []
    for _ in range(3):  # in turns, so that a busy moment of the machine hits both
        ours.append(best_seconds(lambda: ls.bilateral(image, sigma_space, SIGMA_COLOR, method=method), 3))
        theirs.append(best_seconds(lambda: probreg.Permutohedral(positions).filter(values), 1))
    return min(ours), min(theirs)


def lattice_rows(method="lattice"):
    probreg, ratios = peers.load("probreg.gaussian_filtering"), []
    for name, sigma_space in CASES:
        image, what = PHOTOS[name](), f"{method}, {name}, σs {sigma_space}"
        pixels = np.random.default_rng(0).integers(image.shape[0] * image.shape[1], size=1000)
        exact = reference.bilateral_at(image, sigma_space, SIGMA_COLOR, pixels)
        quality = reference.psnr(
            ls.bilateral(image, sigma_space, SIGMA_COLOR, method=method).reshape(-1, 3)[pixels], exact
        )
        yield Row(f"{what}, from exact", f"{quality:.1f} dB", "45 dB", quality >= 45)
        if probreg is None:
            yield Row(what, "skipped: probreg is not installed")
            continue
        ours, theirs = compare(probreg, image, sigma_space, method)
        ratios.append(theirs / ours)
        yield Row(
            what,
            f"{ratios[-1]:.1f}× ({ours * 1e3:.1f} ms, probreg {theirs * 1e3:.0f})",
            "4×",
            ratios[-1] >= 4,
        )
    if ratios:
        mean = np.exp(np.mean(np.log(ratios)))
        yield Row(f"{method}, geometric mean", f"{mean:.1f}×", "10×", mean >= 10)


def in_turns(*jobs):
    return np.min([[best_seconds(job, 3) for job in jobs] for _ in range(3)], 0)


def default_row(name, sigma, cv2, probreg):
    """OpenCV's time grows with σs², so from 8 on probreg is the faster."""
    image = PHOTOS[name]()
    if sigma < 8:
        peer, side = "OpenCV", 2 * round(3 * sigma) + 1
        ours, theirs = in_turns(
            lambda: ls.bilateral(image, sigma, SIGMA_COLOR),
            lambda: cv2.bilateralFilter(image, side, SIGMA_COLOR * 255, sigma),
        )
    if sigma >= 4:
        times = compare(probreg, image, sigma, "auto")
        if sigma >= 8 or times[1] < theirs:
            peer, (ours, theirs) = "probreg", times
    measured = f"{theirs / ours:.1f}× ({ours * 1e3:.1f} ms, {peer} {theirs * 1e3:.1f})"
    return Row(f"auto, {name}, σs {sigma}", measured, "2×", theirs / ours >= 2)


def default_rows():
    cv2, probreg = peers.load("cv2"), peers.load("probreg.gaussian_filtering")
    if cv2 is None or probreg is None:
        yield Row("auto against its peers", "skipped: OpenCV or probreg is not installed")
        return
    for name, sigmas in ("coffee", (1, 1.15, 1.5, 2, 3, 4, 6, 8, 64)), ("retina", (1, 1.15, 1.5, 2, 3)):
        yield from (default_row(name, sigma, cv2, probreg) for sigma in sigmas)


def choice_rows():
    for kind, channels in ("colour", slice(3)), ("grey", slice(1)):
        ratios = []
        for name in "coffee", "rocket":
            image = PHOTOS[name]()[..., channels].copy()
            for sigma in 2, 3, 4, 5, 5.5, 6, 7, 8:
                ways = ("auto", "window", "lattice")
                times = in_turns(*(partial(ls.bilateral, image, sigma, SIGMA_COLOR, method=each) for each in ways))
                ratios.append(times[0] / times[1:].min())
        yield Row(f"auto over the faster method, {kind}, at worst", f"{max(ratios):.2f}×", "1.3×", max(ratios) <= 1.3)


def accuracy_rows():
    if not (data := os.environ.get("LATTICESCOPE_DATA")):
        yield Row("auto from exact, on real photos", "skipped: LATTICESCOPE_DATA is not set")
        return
    folders = "saliency/images/*", "crf/*/images/*", "crf/*/im?.png", "denoise/*/*"
    files = sorted(each for folder in folders for each in Path(data, "images").glob(folder))
    photos = [np.atleast_3d(ls.read_image(each)) for each in files]
    for sigma in 1, 4, 5.5, 16, 64:
        found = []
        for image in photos:
            pixels = np.random.default_rng(0).integers(image[..., 0].size, size=1000)
            exact = exact_means(bilateral_space(image, sigma, SIGMA_COLOR), image, pixels)
            found.append(
                reference.psnr(ls.bilateral(image, sigma, SIGMA_COLOR).reshape(-1, image.shape[2])[pixels], exact)
            )
        measured = f"least {min(found):.1f} dB, median {np.median(found):.1f}, {np.sum(np.less(found, 45))} under"
        yield Row(f"auto from exact, {len(photos)} photos, σs {sigma}", measured, "45 dB", min(found) >= 45)


def rows():
    for group in default_rows, choice_rows, accuracy_rows, lattice_rows, partial(lattice_rows, "auto"):
        yield from group()
