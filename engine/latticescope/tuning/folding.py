"""The dense CRF's labels, for many trials on one photo, which shows only a few of a network's classes.

Classes that lie at the least probability everywhere keep one belief, so a single column carries their sum. And a class
that the neighbours have outvoted everywhere is left out of the iterations that remain.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from latticescope.backend import cpu
from latticescope.mean_field import Inference
from latticescope.mean_field.iteration import Terms
from latticescope.mean_field.sweep import padded_width
from latticescope.operators import Stages
from latticescope.segment import crf
from latticescope.tuning.cases import Case

# A class's belief, summed over the photo, is below both when it is outvoted.
_OUTVOTED_PIXELS, _OUTVOTED_SHARE = 10, 5e-5
_FOLDED = -1


class Unary(NamedTuple):
    costs: np.ndarray  # (n, columns)
    classes: np.ndarray  # of each column. The last may be _FOLDED, and has the cost of each class in it
    folded: int  # how many those are


class _Stepper(Inference):
    """A mean-field that advances when told to, and can begin from the votes of another."""

    def __init__(self, unary: Unary, terms: Terms, temperature: float, heard: list[np.ndarray] | None = None) -> None:
        super().__init__(unary.costs, terms, 0, temperature=temperature, keep=False)
        self.unary, self.iterations, self._heard = unary, int(heard is not None), {1: heard or []}

    def advance(self) -> "_Stepper":
        """Itself after one more iteration, or one with fewer columns if that takes fewer of the processor's vectors."""
        votes, (count, columns) = self._splat(self.iterations), self.costs.shape
        masses = np.einsum("ij->j", votes[-1])[:columns] if self._width > cpu.CHANNEL_LANES else np.ones(columns)
        heard = [self._answer(place, each) for place, each in enumerate(votes)]
        if self.unary.classes[-1] == _FOLDED:
            for each in heard:  # each class in that column hears only its own votes
                each[:, columns - 1] *= np.float32(1 / self.unary.folded)
        alive = np.flatnonzero(masses >= min(_OUTVOTED_PIXELS / count, _OUTVOTED_SHARE) * masses.sum())
        if (width := padded_width(len(alive), cpu)) == self._width:
            self.iterations, self._heard = 1, {1: heard}
            return self
        alive = np.sort(np.argsort(-masses)[:width])  # room that is paid for
        unary = Unary(self.costs.take(alive, axis=1), self.unary.classes[alive], self.unary.folded)
        return _Stepper(unary, self.terms, self.temperature, [each.take(alive, axis=1) for each in heard])

    def labels(self) -> np.ndarray:
        beliefs = self.beliefs()
        if self.unary.classes[-1] == _FOLDED:
            beliefs[:, -1] = 0  # none of them is ever likelier than another class
        return self.unary.classes.take(self.summary(beliefs).best)


def refined_labels(case: Case, settings: Any, stages: Stages, device: str) -> np.ndarray:
    """(H, W) each pixel's likeliest column of the network's output, on the device."""
    (output, pixels), shape = case.inputs, case.truth.shape
    if device != cpu.NAME:
        solved = crf.solve_crf(output, pixels, stages=stages, device=device, keep=False, **case.keywords, **settings)
        return solved.labels()
    unary = stages.run(folded_unary, output, shape, tuple(case.keywords.items()))
    temperature = max(settings["temperature"], crf.COLDEST)
    if unary.folded:
        costs = cpu.empty(unary.costs.shape, np.float32)
        np.copyto(costs, unary.costs)
        costs[:, -1] = unary.costs[0, -1] - temperature * math.log(unary.folded)
        unary = unary._replace(costs=costs)
    terms = [
        (stages.run(crf.appearance_of, pixels, settings["sigma_space"], settings["sigma_color"]), settings["weight"]),
        (stages.run(crf.smoothness_of, shape, settings["sigma_smooth"], device), settings["weight_smooth"]),
    ]
    stepper = _Stepper(unary, terms, temperature)
    for _ in range(int(settings["iterations"]) if any(weight for _, weight in terms) else 0):
        stepper = stepper.advance()
    return stepper.labels().reshape(shape)


def folded_unary(output: np.ndarray, shape: tuple[int, int], keywords: tuple[Any, ...]) -> Unary:
    costs = crf.unary_of(output, shape, **dict(keywords), device=cpu.NAME)
    is_out = costs.min(axis=0) == costs.max()
    kept, out = np.flatnonzero(~is_out), np.flatnonzero(is_out)
    if not kept.size or padded_width(len(kept) + 1, cpu) >= padded_width(len(is_out), cpu):
        return Unary(costs, np.arange(len(is_out)), 0)
    return Unary(costs.take([*kept, out[0]], axis=1), np.append(kept, _FOLDED), len(out))
