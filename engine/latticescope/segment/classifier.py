"""Multinomial logistic regression. Examples are columns, so that NumPy's inner loops are long."""

import numpy as np

PENALTY = 0.04  # on squared coefficients, for features of unit variance: a few dabs are easily overfitted
_STEPS = 20
_NEGLIGIBLE = -40  # in log-odds; far smaller odds are subnormal numbers, which are slow


def softmax(logits: np.ndarray) -> np.ndarray:
    """(L, n) probabilities."""
    odds = logits - logits.max(axis=0)
    np.exp(np.maximum(odds, _NEGLIGIBLE, out=odds), out=odds)
    odds /= odds.sum(axis=0)
    return odds


def fit(
    features: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    start: np.ndarray,
    *,
    penalty: float = PENALTY,
    steps: int = _STEPS,
) -> np.ndarray:
    """(L, f) coefficients that improve on `start`, from (f, n) `features` and (n,) classes and weights.

    One estimate of the curvature serves every step (after Böhning 1992), and momentum makes up for it.
    """
    weighted = features * (weights / weights.sum()).astype(np.float32)
    curvature = weighted @ features.T / 4 + penalty * np.eye(len(features))
    inverse = np.linalg.inv(curvature).astype(np.float32)
    wanted = (classes == np.arange(len(start))[:, None]).astype(np.float32)
    coefficients = ahead = start
    for step in range(steps):
        gradient = (softmax(ahead @ features) - wanted) @ weighted.T + penalty * ahead
        earlier, coefficients = coefficients, ahead - gradient @ inverse
        ahead = coefficients + step / (step + 3) * (coefficients - earlier)
    return coefficients
