"""A set's score, from tallies that add up over its items, and how sure that score is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from latticescope.metrics import Confusion, confusion, psnr, ssim

# For labels, the count of each (true, found) pair. For images, the sum of the scores and their count.
Tally = dict[Any, float]

CONFIDENCE = 0.95
_BEST_DECIBELS = 100  # stands in for the infinite PSNR of a perfect result


class Estimate(NamedTuple):
    value: float
    margin: float | None  # either side, at 95%. One item gives none

    @property
    def is_positive(self) -> bool:
        return self.margin is not None and self.value > self.margin


@dataclass(frozen=True)
class Score:
    """Higher is better."""

    name: str
    label: str
    decimals: int = 3
    unit: str = ""

    def tally(self, truth: np.ndarray, result: np.ndarray, ignored: int | None = None) -> Tally:
        """Of one item. A true image's values that are not finite are left out."""
        if self.name in LABEL_SCORES:
            matrix = confusion(truth, result, ignore=ignored)
            cells = np.argwhere(matrix.counts)
            pairs = map(tuple, matrix.labels[cells].tolist())
            return dict(zip(pairs, matrix.counts[tuple(cells.T)].tolist(), strict=True))
        known = np.isfinite(truth)
        if self.name == "ssim":
            return {"sum": ssim(np.where(known, truth, result), result), "count": 1}
        pair = (truth, result) if known.all() else (truth[known], result[known])
        return {"sum": min(psnr(*pair), _BEST_DECIBELS), "count": 1}

    def of(self, tallies: Iterable[Tally]) -> float:
        """mIoU and accuracy from one confusion matrix, and PSNR and SSIM as means."""
        total = _added(tallies)
        if self.name not in LABEL_SCORES:
            return total["sum"] / total["count"]
        cells = {pair: count for pair, count in total.items() if count}
        labels, places = np.unique(list(cells), return_inverse=True)
        counts = np.zeros((len(labels), len(labels)))
        counts[tuple(places.reshape(-1, 2).T)] = list(cells.values())
        return float(getattr(Confusion(labels, counts), self.name))

    def estimate(self, tallies: Sequence[Tally], beside: Sequence[Tally] | None = None) -> Estimate:
        """The score, or its gain over the same items' `beside`, with Student's interval on the jackknife's error."""
        from scipy.special import stdtrit

        count, value = len(tallies), self.of(tallies) - (self.of(beside) if beside else 0)
        if count < 2:
            return Estimate(value, None)
        others = self._without_each(tallies) - (self._without_each(beside) if beside else 0)
        return Estimate(value, float(stdtrit(count - 1, (1 + CONFIDENCE) / 2) * np.sqrt((count - 1) * others.var())))

    def _without_each(self, tallies: Sequence[Tally]) -> np.ndarray:
        total = _added(tallies)
        return np.array([self.of([total, {key: -count for key, count in each.items()}]) for each in tallies])

    def text(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}z.{self.decimals}f}".replace("-", "−") + f" {self.unit}".rstrip()

    def interval_text(self, estimate: Estimate, sign: str = "") -> str:
        if estimate.margin is None:
            return self.text(estimate.value, sign)
        return f"{self.text(estimate.value, sign).removesuffix(self.unit).rstrip()} ± {self.text(estimate.margin)}"


def _added(tallies: Iterable[Tally]) -> Tally:
    total: Tally = defaultdict(float)
    for tally in tallies:
        for key, count in tally.items():
            total[key] += count
    return total


LABEL_SCORES, IMAGE_SCORES = ("miou", "accuracy"), ("psnr", "ssim")
SCORES = {
    each.name: each
    for each in (
        Score("miou", "mIoU"),
        Score("accuracy", "Accuracy"),
        Score("psnr", "PSNR", 2, "dB"),
        Score("ssim", "SSIM"),
    )
}
