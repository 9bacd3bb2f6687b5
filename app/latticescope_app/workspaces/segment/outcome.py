"""One iteration of a solved CRF, scored and ready to draw."""

from dataclasses import dataclass

import numpy as np

from latticescope.backend.devices import to_host
from latticescope.mean_field.iteration import Summary
from latticescope.metrics import Confusion, confusion
from latticescope.segment.crf import Refined
from latticescope_app.document.workspace import Outcome
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.segment.classes import Key
from latticescope_app.workspaces.segment.solving import Solution, Truth


@dataclass(frozen=True, eq=False)
class Stage:
    """The state after some iterations."""

    beliefs: np.ndarray  # (rows, L), on the CRF's device
    summary: Summary
    columns: np.ndarray  # (H, W) on the CPU

    @classmethod
    def of(cls, refined: Refined, step: int) -> "Stage":
        beliefs = refined.inference.beliefs(step)
        summary = refined.inference.summary(beliefs)
        return cls(beliefs, summary, to_host(refined.columns(beliefs, summary.best)))


@dataclass(frozen=True, eq=False)
class Score:
    """Against the truth, now and before any iteration."""

    now: Confusion
    before: Confusion
    is_right: np.ndarray  # (H, W)
    was_right: np.ndarray
    is_scored: np.ndarray

    @classmethod
    def of(cls, truth: Truth, labels: np.ndarray, first_labels: np.ndarray) -> "Score":
        now, before = (confusion(truth.labels, each, ignore=truth.ignored) for each in (labels, first_labels))
        is_scored = np.full(labels.shape, True) if truth.ignored is None else truth.labels != truth.ignored
        return cls(now, before, labels == truth.labels, first_labels == truth.labels, is_scored)

    @property
    def fixed(self) -> np.ndarray:
        return self.is_scored & self.is_right & ~self.was_right

    @property
    def broken(self) -> np.ndarray:
        return self.is_scored & ~self.is_right & self.was_right


@dataclass(frozen=True, eq=False)
class Colours:
    """What a `Legend` is made of."""

    title: str
    colours: np.ndarray
    names: tuple[str, ...] = ()
    ends: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Segmented(Outcome):
    picture: Picture
    key: Key
    legend: Colours | None = None
    trouble: str = ""  # why there is no result, or no score
    solution: Solution | None = None
    columns: np.ndarray | None = None  # (H, W)
    truth: Truth | None = None
    score: Score | None = None
    changes: tuple[int, int] = (0, 0)  # how many pixels are fixed, and broken
    energies: np.ndarray | None = None  # (3, iterations + 1) unary, pairwise and entropy, each as a mean for a pixel

    @property
    def advice(self) -> str:
        """A true label that the output cannot give is usually meant to be ignored."""
        if not (self.score and self.solution and self.solution.reading) or self.solution.reading.kind == "labels":
            return ""
        beyond = np.setdiff1d(self.score.now.labels, self.solution.labels)
        return f"The output has no class {beyond[-1]}. Is that the label to ignore?" if len(beyond) else ""


def energies_of(refined: Refined) -> np.ndarray:
    inference, found = refined.inference, []
    for step in range(inference.iterations + 1):
        summary = inference.summary(inference.beliefs(step))
        found.append([float(summary.cost.sum()), inference.pairwise_energy(step), float(summary.entropy.sum())])
    return np.transpose(found) / len(inference.costs)
