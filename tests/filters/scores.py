"""How results on the real data are scored, by tests and benchmarks alike."""

import numpy as np
from skimage.data import stereo_motorcycle

import latticescope as ls


def motorcycle_error(upsample):
    """The mean absolute error of the disparity from every eighth sample, in pixels, where the truth is known."""
    photo, _, truth = (each[:496, :736] for each in stereo_motorcycle())
    return float(np.abs(upsample(truth[4::8, 4::8], photo) - truth)[np.isfinite(truth)].mean())


def saliency_scores(folder, saliency):
    """The mean absolute error, and the greatest F (β² = 0.3) of the mean precision and recall at 256 thresholds."""
    errors, curves = [], []
    for path in sorted(folder.glob("images/*")):
        found = saliency(ls.read_image(path))
        truth = np.atleast_3d(ls.read_image(folder / "truth" / f"{path.stem}.png"))[..., 0] > 0.5
        levels = np.round(found * 255).astype(int)
        hits, chosen = (np.bincount(each, minlength=256)[::-1].cumsum() for each in (levels[truth], levels.ravel()))
        errors.append(np.abs(found - truth).mean())
        curves.append([hits / np.maximum(chosen, 1), hits / truth.sum()])
    precision, recall = np.mean(curves, 0)
    return float(np.mean(errors)), float((1.3 * precision * recall / (0.3 * precision + recall + 1e-12)).max())
