"""Time the methods against each other, at equal accuracy."""

import time
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from threading import Event
from typing import Literal, NamedTuple

import numpy as np

from latticescope.gauss.costs import METHODS, SAMPLED, Survey
from latticescope.gauss.crowding import Crowding
from latticescope.gauss.method import EFFORT, USUAL_EFFORT
from latticescope.gauss.pairs import Pairs, Trial
from latticescope.gauss.points import Points
from latticescope.gauss.transform import gauss_transform, summable_rows
from latticescope.metrics import psnr
from latticescope.operators import Cancelled, Watcher, checkpoint, watched

MOST_DECIBELS = 150.0  # float32 tells no more
_JUDGED_PACKS = 192
_LONGEST_SECONDS = 4.0
_PATIENCE = 1.5  # times the second best so far, since only the first two places decide the lead
_LEAST_PATIENCE_SECONDS = 0.1
_HOPELESS = 10  # times the limit. A method that is expected to take longer is not started
_TIMING_SECONDS, _MOST_RUNS = 0.03, 5


class Finish(NamedTuple):
    """A method's place in a race. If it was "stopped" or "skipped", `seconds` is the limit that it had."""

    method: str
    state: Literal["finished", "inaccurate", "stopped", "skipped"]
    seconds: float
    decibels: float | None = None
    effort: int | None = None


class _Deadline(Event):
    """For a watcher inside another, whose own cancelling must still be heard."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._end, self._outside = time.perf_counter() + seconds, copy_context()

    def is_set(self) -> bool:
        self._outside.copy().run(checkpoint)
        return time.perf_counter() > self._end


def timed(
    positions: np.ndarray,
    values: np.ndarray,
    method: str,
    effort: int = USUAL_EFFORT,
    limit: float = _LONGEST_SECONDS,
    enough: float = _TIMING_SECONDS,
) -> tuple[float, np.ndarray] | None:
    """The shortest of two runs, or more until they take `enough` seconds, and the result. None at the `limit`."""
    times: list[float] = []
    with suppress(Cancelled):
        while len(times) < 2 or (len(times) < _MOST_RUNS and sum(times) < enough):
            checkpoint()
            with watched(Watcher(cancelled=_Deadline(limit))):
                started = time.perf_counter()
                result = gauss_transform(positions, values, method=method, effort=effort)
                times.append(time.perf_counter() - started)
    checkpoint()
    return (min(times), result) if times else None


@cache
def warm_up() -> None:
    """Compile or load every kernel, in both precisions, so that none counts against a method's time."""
    rng = np.random.default_rng(0)
    for extent in 10, 1e4:
        for name in METHODS:
            checkpoint()
            gauss_transform(rng.random((9000, 1)) * extent, np.ones(9000), method=name, effort=1)
        gauss_transform(rng.random((900, 20)) * extent, np.ones(900), method="lattice")  # with hashed keys
        Crowding.of(Points(rng.random((9, 1)) * extent))


def race(positions: np.ndarray, values: np.ndarray, decibels: float) -> list[Finish]:
    """Each method at the least effort that brings (n, c) `values` this close to the exact sum. The fastest first."""
    warm_up()
    points = Points(positions)
    rows = summable_rows(values, points.count)
    truth, survey = Pairs(points, USUAL_EFFORT + 1).trial(rows, _JUDGED_PACKS), Survey(points, rows.shape[1])
    finishes: list[Finish] = []
    for name in sorted(METHODS, key=lambda name: survey.seconds(METHODS[name](points), SAMPLED)):
        times = sorted(each.seconds for each in finishes if each.state == "finished")
        limit = max(_PATIENCE * times[1], _LEAST_PATIENCE_SECONDS) if len(times) > 1 else _LONGEST_SECONDS
        finishes.append(_enter(name, survey, rows, truth, decibels, limit))
    return sorted(finishes, key=lambda each: (each.state != "finished", each.state == "skipped", each.seconds))


def _enter(name: str, survey: Survey, rows: np.ndarray, truth: Trial, decibels: float, limit: float) -> Finish:
    for effort in [USUAL_EFFORT] if name == "lattice" else range(int(EFFORT.low), int(EFFORT.high) + 1):
        if survey.seconds(METHODS[name](survey.points, effort), SAMPLED) > _HOPELESS * limit:
            return Finish(name, "skipped", limit)
        try:
            run = timed(survey.points.given, rows, name, effort, limit)
        except ValueError:  # for want of memory
            return Finish(name, "skipped", limit)
        if run is None:
            return Finish(name, "stopped", limit)
        finish = Finish(name, "finished", run[0], min(psnr(run[1][truth.points], truth.means), MOST_DECIBELS), effort)
        if (finish.decibels or 0) >= decibels:
            return finish
    return finish._replace(state="inaccurate")
