"""Unaries: each label's cost at each point, the negative logarithm of its probability."""

import math

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of
from latticescope.metrics.confusion import as_labels
from latticescope.operators.arrays import as_numbers, as_unit_floats, require_finite

LEAST_PROBABILITY = 1e-5


def unary_from_probabilities(probabilities: ArrayLike) -> np.ndarray:
    """(n, L) float32 from (n, L) probabilities. (n,) or (n, 1) is that of the second of two classes."""
    device = device_of(probabilities)
    given = as_numbers(probabilities, "probabilities", device)
    if given.ndim not in (1, 2) or not given.size:
        raise ValueError(f"probabilities must be (n, L) or (n,) and not empty, not {given.shape}.")
    require_finite(given, "probabilities")
    rows = as_unit_floats(given).reshape(len(given), -1)
    least, most = float(rows.min()), float(rows.max())
    if least < -1e-3 or most > 1 + 1e-3:
        raise ValueError(
            f"probabilities run from {least:g} to {most:g}, but must lie in 0..1. "
            "If they are logits, their negatives are the unary."
        )
    if rows.shape[1] == 1:
        rows = device.xp.concatenate([1 - rows, rows], axis=1)
    return -device.xp.log(rows.clip(LEAST_PROBABILITY, 1))


def unary_from_labels(labels: ArrayLike, label_count: int, confidence: float = 0.7) -> np.ndarray:
    """(n, L) float64 from (n,) labels, counted from 1 and right with this `confidence`. 0 is unknown."""
    given = as_labels(labels, "labels")
    if label_count < 2 or not 0 < confidence < 1:
        raise ValueError(
            f"label_count must be at least 2 and confidence between 0 and 1, not {label_count} and {confidence}."
        )
    if given.ndim != 1 or not given.size or given.min() < 0 or given.max() > label_count:
        raise ValueError(f"labels must be (n,), with values from 0 to {label_count}.")
    by_label = np.full((label_count + 1, label_count), -math.log((1 - confidence) / (label_count - 1)))
    by_label[0] = math.log(label_count)
    np.fill_diagonal(by_label[1:], -math.log(confidence))
    return device_of(labels).put(by_label[given])
