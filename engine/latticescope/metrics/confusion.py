"""The confusion matrix, and the scores that follow from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.memory import require_memory
from latticescope.operators.arrays import as_numbers, require_finite

_TALLIED = 256


@dataclass(frozen=True, eq=False)
class Confusion:
    """Means run over the classes that the truth holds, and leave out labels that are only predicted."""

    labels: np.ndarray  # (L,) ascending: those of the truth and of the prediction
    counts: np.ndarray  # (L, L); rows are the truth, and columns the prediction

    @property
    def iou(self) -> np.ndarray:
        """(L,) intersection over union."""
        agreed = self.counts.diagonal()
        return agreed / (self.counts.sum(axis=0) + self.counts.sum(axis=1) - agreed)

    @property
    def miou(self) -> float:
        return float(self.iou[self.counts.any(axis=1)].mean())

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    @property
    def mean_recall(self) -> float:
        sizes = self.counts.sum(axis=1)
        return float((self.counts.diagonal()[sizes > 0] / sizes[sizes > 0]).mean())


def confusion(truth: ArrayLike, prediction: ArrayLike, *, ignore: int | None = None) -> Confusion:
    """Compare two arrays of whole numbers, leaving out the places where the truth is `ignore`."""
    true, predicted = as_labels(truth, "truth"), as_labels(prediction, "prediction")
    if true.shape != predicted.shape:
        raise ValueError(f"truth is {true.shape} and prediction is {predicted.shape}; they must match.")
    if true.size and 0 <= min(true.min(), predicted.min()) <= max(true.max(), predicted.max()) < _TALLIED:
        return _tallied(true, predicted, ignore)
    if ignore is not None:
        true, predicted = true[true != ignore], predicted[true != ignore]
    if not true.size:
        raise ValueError("truth holds no label to score.")
    labels = np.union1d(np.unique(true), np.unique(predicted))
    require_memory(8.0 * len(labels) ** 2, f"A confusion matrix of {len(labels):,} labels")
    cells = labels.searchsorted(true.ravel()) * len(labels) + labels.searchsorted(predicted.ravel())
    return Confusion(labels, np.bincount(cells, minlength=len(labels) ** 2).reshape(len(labels), -1))


def _tallied(true: np.ndarray, predicted: np.ndarray, ignore: int | None) -> Confusion:
    """Small labels index the matrix themselves, with no sorting."""
    cells = true.astype(np.intp).ravel()
    cells *= _TALLIED
    cells += predicted.astype(np.intp, copy=False).ravel()
    counts = np.bincount(cells, minlength=_TALLIED**2).reshape(_TALLIED, _TALLIED)
    if ignore is not None and 0 <= ignore < _TALLIED:
        counts[ignore] = 0
    labels = np.flatnonzero(counts.any(axis=0) | counts.any(axis=1))
    if not labels.size:
        raise ValueError("truth holds no label to score.")
    return Confusion(labels, counts[np.ix_(labels, labels)])


def miou(truth: ArrayLike, prediction: ArrayLike, *, ignore: int | None = None) -> float:
    """The mean, over the classes of `truth`, of intersection over union.

    >>> miou([0, 0, 1, 1, 2, 2], [0, 1, 1, 1, 2, 0])
    0.5
    """
    return confusion(truth, prediction, ignore=ignore).miou


def as_labels(labels: ArrayLike, name: str) -> np.ndarray:
    """`labels` as an array of integers, with no copy where it is one."""
    given = as_numbers(labels, name)
    if given.dtype.kind in "iu":
        return given
    require_finite(given, name)
    with np.errstate(invalid="ignore"):
        whole = given.astype(np.int64)
    if (others := given[whole != given]).size:
        raise ValueError(f"{name} must hold whole numbers, not {others[0]:g}.")
    return whole
