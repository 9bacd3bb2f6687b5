"""The one answer to "which inputs made this output, with what weights?"."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Probe:
    """`out[index] = Σ weights · values[sources]`. Pixels are numbered row by row."""

    index: int
    sources: np.ndarray  # (s,) integers
    weights: np.ndarray  # (s,) float32, positive, summing to 1
    position: np.ndarray  # (d,) the output's own position, divided by σ
    axes: tuple[str, ...]  # (d,) what each coordinate of the position is, such as "x" or "R"

    @classmethod
    def from_response(cls, index: int, response: np.ndarray, position: np.ndarray, axes: tuple[str, ...]) -> "Probe":
        """From every input's unnormalised weight, of which most are 0."""
        sources = np.flatnonzero(response > 0)
        weights = response[sources]
        return cls(index, sources, weights / weights.sum(), position, axes)

    @property
    def effective_count(self) -> float:
        """How many equally weighted inputs would average noise away as well as these do."""
        return float(1 / np.square(self.weights, dtype=np.float64).sum())
