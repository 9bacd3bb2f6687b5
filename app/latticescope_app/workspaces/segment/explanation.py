"""Why one pixel got its label. Every number is the engine's."""

from dataclasses import dataclass

import numpy as np

from latticescope.backend.devices import to_host
from latticescope.segment.classifier import softmax
from latticescope_app.views.glow import glow_levels
from latticescope_app.workspaces.segment.classes import Key
from latticescope_app.workspaces.segment.outcome import Segmented
from latticescope_app.workspaces.segment.settings import step_of

_SHOWN_WEIGHT = 0.97  # of the votes, within the circle
_BRIGHTEST_WEIGHT = 0.75  # of the votes, at full glow: the few nearest pixels would otherwise outshine the rest


@dataclass(frozen=True, eq=False)
class PixelExplanation:
    pixel: tuple[int, int]  # (x, y)
    radius: float
    corner: tuple[int, int]  # (x, y) where `glow` begins
    glow: np.ndarray  # (h, w) uint8
    voters: float  # as many equal votes would count as much
    key: Key
    labels: np.ndarray  # (L,) of each column
    votes: np.ndarray  # (L,) the share of the weight that lies on each class's pixels
    step: int
    unary: np.ndarray  # (L,) −U/T
    messages: np.ndarray  # (iterations + 1, kernels, L)
    beliefs: np.ndarray  # (iterations + 1, L)
    label: int
    true_label: int | None
    verdict: str


def explain_pixel(outcome: Segmented, index: int) -> PixelExplanation | None:
    if (solution := outcome.solution) is None or outcome.columns is None:
        return None
    refined, probe, (height, width) = solution.refined, solution.probe(index), solution.refined.shape
    inference, row, (y, x) = refined.inference, refined.row_of(index), divmod(index, width)
    rows, columns = np.divmod(probe.sources, width)
    distances = np.hypot(rows - y, columns - x).astype(int)
    reach = max(int(np.bincount(distances, probe.weights).cumsum().searchsorted(_SHOWN_WEIGHT)) + 1, 4)
    top, left, inside = max(y - reach, 0), max(x - reach, 0), distances < reach
    weights = np.zeros((min(y + reach + 1, height) - top, min(x + reach + 1, width) - left), np.float32)
    weights[rows[inside] - top, columns[inside] - left] = probe.weights[inside]
    descending = np.sort(probe.weights)[::-1]
    unary = -to_host(inference.costs[row]).astype(float) / inference.temperature
    messages = np.array([inference.messages_to(row, step) for step in range(inference.iterations + 1)])
    true_label, verdict = _verdict(outcome, y, x)
    return PixelExplanation(
        pixel=(x, y),
        radius=reach,
        corner=(left, top),
        glow=glow_levels(weights, descending[descending.cumsum().searchsorted(_BRIGHTEST_WEIGHT)]),
        voters=probe.effective_count,
        key=outcome.key,
        labels=solution.labels,
        votes=np.bincount(outcome.columns.ravel()[probe.sources], probe.weights, len(solution.labels)),
        step=step_of(outcome.page),
        unary=unary,
        messages=messages,
        beliefs=softmax((unary + messages.sum(axis=1)).T).T,
        label=int(solution.labels[outcome.columns[y, x]]),
        true_label=true_label,
        verdict=verdict,
    )


def _verdict(outcome: Segmented, y: int, x: int) -> tuple[int | None, str]:
    if (score := outcome.score) is None or outcome.truth is None:
        return None, ""
    if not score.is_scored[y, x]:
        return None, "not scored"
    words = ("wrong", "fixed"), ("broken", "right")
    return int(outcome.truth.labels[y, x]), words[int(score.was_right[y, x])][int(score.is_right[y, x])]
