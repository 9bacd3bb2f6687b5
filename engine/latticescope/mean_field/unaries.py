"""Unaries: each label's cost at each point, the negative logarithm of its probability."""

import math

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.backend.devices import Device, device_of
from latticescope.mean_field.sweep import IMPOSSIBLE, subtract_least
from latticescope.metrics.confusion import as_labels
from latticescope.operators.arrays import as_numbers, as_unit_floats, read_only, require_finite

LEAST_PROBABILITY = 1e-5
_ROUNDING = 1e-3  # how far outside 0..1 a probability may lie
_PIECE_NUMBERS = 1 << 17  # which stay in the cache from one of NumPy's passes to the next


def unary_from_probabilities(probabilities: ArrayLike) -> np.ndarray:
    """(n, L) float32 from (n, L) probabilities. (n,) or (n, 1) is that of the second of two classes."""
    device = device_of(probabilities)
    given, xp = _as_rows(probabilities, "probabilities", device), device.xp
    rows = given.reshape(len(given), -1)
    if rows.shape[1] == 1:
        rows = as_unit_floats(rows)
        rows = xp.concatenate([1 - rows, rows], axis=1)
    device.require_memory(4.0 * rows.size, "The unary")
    costs = device.empty(rows.shape, np.float32)

    def convert(piece: slice) -> tuple[float, float]:
        with np.errstate(over="ignore", invalid="ignore"):
            own, out = as_unit_floats(rows[piece]), costs[piece]
            xp.log(own.clip(np.float32(LEAST_PROBABILITY), np.float32(1), out=out), out=out)
            out *= np.float32(-1)
            return float(own.min()), float(own.max())

    step = max(_PIECE_NUMBERS // rows.shape[1], 1) if device is cpu else len(rows)
    bounds = np.array(cpu.each(convert, [slice(first, first + step) for first in range(0, len(rows), step)]))
    if not -_ROUNDING <= bounds.min() <= bounds.max() <= 1 + _ROUNDING:
        require_finite(given, "probabilities")
        raise ValueError(
            f"probabilities run from {float(given.min()):g} to {float(given.max()):g}, but must lie in 0..1. "
            "If they are logits, say so."
        )
    if bounds.max() == 0:
        raise ValueError("probabilities are all 0, so they favour no class. Were they rounded to whole numbers?")
    return costs


def unary_from_logits(logits: ArrayLike) -> np.ndarray:
    """(n, L) float32 from (n, L) logits, of which −∞ rules a label out. One column is the second of two classes."""
    device = device_of(logits)
    given = _as_rows(logits, "logits", device)
    refuse_nan(given, "logits")
    wide = given if given.dtype == np.float64 else given.astype(np.float32, copy=False)
    costs = -wide.reshape(len(given), -1)
    if costs.shape[1] == 1:
        costs = device.xp.concatenate([device.zeros(costs.shape, costs.dtype), costs], axis=1)
    return checked_unary(costs, device)


def checked_unary(unary: ArrayLike, device: Device) -> np.ndarray:
    """Any (n, L) costs as finite float32 ones that give the same beliefs."""
    given = as_numbers(unary, "unary", device)
    if given.ndim != 2 or not given.size:
        raise ValueError(f"unary must be (n, L) and not empty, not {given.shape}.")
    device.require_memory(8.0 * given.size, "The unary")
    refuse_nan(given, "unary")
    wide = given if given.dtype == np.float64 else given.astype(np.float32, copy=False)
    finite = read_only(wide.clip(-float(IMPOSSIBLE), float(IMPOSSIBLE)), np.float32)
    costs = device.empty(given.shape, np.float32)
    device.launch(subtract_least, len(costs), finite, costs, grain=50_000 // given.shape[1] + 1)
    return costs


def _as_rows(values: ArrayLike, name: str, device: Device) -> np.ndarray:
    given = as_numbers(values, name, device)
    if given.ndim not in (1, 2) or not given.size:
        raise ValueError(f"{name} must be (n, L) or (n,) and not empty, not {given.shape}.")
    return given


def refuse_nan(values: np.ndarray, name: str) -> None:
    xp = device_of(values).xp
    if xp.isnan(values).any():
        require_finite(xp.where(xp.isinf(values), 0, values), name)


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
