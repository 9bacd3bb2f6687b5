"""Ways of looking at an (H, W, C) map of many channels."""

from typing import NamedTuple

import numpy as np

_MOST_DENSE_CHANNELS = 32
_CLIPPED_PERCENT = 1  # at each end of a colour's range


class Colours(NamedTuple):
    picture: np.ndarray  # (H, W, 3) in 0..1
    explained: float  # the share of the variance that they show


def principal_colours(features: np.ndarray, every: int = 1) -> Colours:
    """The three directions of most variance, as red, green and blue.

    Features are scaled to length 1 first, or a few strong ones would take all the colours. The directions are
    fitted on one feature in `every` each way, so a map that only fills in between keeps another's colours.
    """
    channels, features = features.shape[2], features / _lengths(features)[..., None]
    sample = features[::every, ::every].reshape(-1, channels)
    mean = sample.mean(axis=0)
    centred = sample - mean
    scatter = (centred.T @ centred).astype(np.float64)
    variances, directions = _leading(scatter)
    axes = np.zeros((channels, 3), np.float32)
    axes[:, : len(variances)] = directions[:, ::-1]
    axes[:, : len(variances)] *= variances[::-1] > 1e-6 * variances[-1]  # the rest is rounding
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(3)])  # a direction's sign is otherwise arbitrary
    low, high = np.percentile(centred @ axes, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT], axis=0)
    picture = (features @ axes - mean @ axes - low) / np.where(high > low, high - low, np.inf)
    total = np.trace(scatter)
    return Colours(picture.clip(0, 1).astype(np.float32), float(variances.sum() / total) if total else 1.0)


def likeness(features: np.ndarray, place: tuple[int, int]) -> np.ndarray:
    """(H, W): the cosine between each feature and the one at (row, column). A feature of zeros is like none."""
    lengths = _lengths(features)
    return np.einsum("ijk,k->ij", features, features[place] / lengths[place]) / lengths


def most_alike(cosines: np.ndarray, place: tuple[int, int], count: int, apart: int) -> list[tuple[int, int]]:
    """Up to `count` peaks of `likeness`, best first, more than `apart` features from `place` and from each other."""
    from scipy.ndimage import maximum_filter

    peaks = np.argwhere((cosines == maximum_filter(cosines, 3)) & (cosines > 0))
    peaks, found = peaks[np.argsort(-cosines[tuple(peaks.T)], kind="stable")], [place]
    while len(found) <= count and len(peaks := peaks[np.abs(peaks - found[-1]).max(axis=1) > apart]):
        found.append((int(peaks[0, 0]), int(peaks[0, 1])))
    return found[1:]


def _leading(scatter: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Up to three of the largest eigenvalues, rising, and their vectors."""
    from scipy.sparse import csr_array  # here, as importing it would slow every start of the window
    from scipy.sparse.linalg import eigsh

    if len(scatter) <= _MOST_DENSE_CHANNELS or not scatter.any():
        variances, directions = np.linalg.eigh(scatter)
        return variances[-3:], directions[:, -3:]
    # As a sparse matrix it stays clear of BLAS's threads, which stall for seconds when the cores are busy.
    return eigsh(csr_array(scatter), 3, which="LA", v0=np.random.default_rng(0).random(len(scatter)))


def _lengths(features: np.ndarray) -> np.ndarray:
    """To divide by, and so never 0."""
    return np.maximum(np.sqrt(np.einsum("ijk,ijk->ij", features, features)), np.float32(1e-12))
