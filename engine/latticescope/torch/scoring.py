"""The loss and the scores, where a label may be a set of classes."""

import numpy as np
import torch
from torch import Tensor

from latticescope.metrics.confusion import Confusion, confusion

_BALANCE = 0.3  # 0 weighs every point alike, and 1 every class
_SPARE_POINTS = 5  # counted as right, so that a class that a batch lacks costs nothing


def class_sets(allowed: np.ndarray, classes: int) -> np.ndarray:
    """(n, classes) bool, from bits."""
    return (allowed[:, None] >> np.arange(classes) & 1).astype(bool)


def class_weights(allowed: np.ndarray, classes: int) -> np.ndarray:
    """(classes,) larger for those that are rare in `allowed`."""
    counts = np.array([np.count_nonzero(allowed == 1 << bit) for bit in range(classes)])
    return ((counts / max(counts.max(), 1)).clip(0.002) ** -_BALANCE).astype(np.float32)


def loss_of(logits: Tensor, allowed: np.ndarray, weights: np.ndarray) -> Tensor:
    """−log of the probability given to each point's set, in a mean that is weighted by its commonest class."""
    labelled = np.flatnonzero(allowed)
    sets = class_sets(allowed[labelled], len(weights))
    shares = np.where(sets, weights, np.inf).min(axis=1).astype(np.float32)
    rows, barred, shares = (torch.as_tensor(each, device=logits.device) for each in (labelled, ~sets, shares))
    own = logits.index_select(0, rows).T.contiguous()
    return (own.logsumexp(0) - own.masked_fill(barred.T, -1e4).logsumexp(0)) @ shares / shares.sum().clamp(min=1)


def overlap_loss(logits: Tensor, allowed: np.ndarray) -> Tensor:
    """1 − mIoU, with probabilities in place of labels, over the points that have one class."""
    sets = class_sets(allowed, logits.shape[1])
    single = sets.sum(axis=1) == 1
    rows, truth = (torch.as_tensor(each, device=logits.device) for each in (np.flatnonzero(single), sets[single]))
    beliefs = logits.index_select(0, rows).softmax(dim=1)
    shared = (beliefs * truth).sum(dim=0)
    return 1 - ((shared + _SPARE_POINTS) / (beliefs.sum(dim=0) + truth.sum(dim=0) - shared + _SPARE_POINTS)).mean()


def scores_of(predicted: np.ndarray, allowed: np.ndarray, classes: int) -> Confusion:
    """By class index. A point with several classes counts only if it is given none of them, against the first."""
    sets = class_sets(allowed, classes)
    right = sets[np.arange(len(sets)), predicted]
    counted = (sets.sum(axis=1) == 1) | (sets.any(axis=1) & ~right)
    return confusion(sets.argmax(axis=1)[counted], predicted[counted])
