"""The Search topic: the trials' history, each parameter's importance, and quality against time."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from latticescope.tuning.findings import Trial
from latticescope_app.views.figures import LINE, Align
from latticescope_app.views.notes import Notes
from latticescope_app.views.plot import ticks_over
from latticescope_app.workspaces.tune import settings
from latticescope_app.workspaces.tune.board import Pen
from latticescope_app.workspaces.tune.topics.topic import Topic, fact

_GAP, _REACH = 10, 7
_HISTORY_SHARE, _IMPORTANCE_SHARE = 0.5, 0.44
_LOWEST_PERCENTILE = 15  # the few ruinous trials would flatten the rest

Placing = Callable[[float, float], np.ndarray]


class Search(Topic):
    @property
    def heading(self) -> tuple[str, str, str]:
        best = self.outcome.findings.best
        return "Best trial", f"{best.number + 1}" if best else "", "Click any trial to set the sliders." * bool(best)

    def draw(self, pen: Pen) -> None:
        found, problem = self.outcome.findings, self.problem
        if not found.best:
            failure = found.trials[0].trouble if found.trials else ""
            return pen.message(
                self.outcome.trouble or failure or "No trial yet. Tick what to search, and press Search."
            )
        failed = len(found.trials) - len(found.scored)
        area = pen.caption(
            f"{problem.task.title}, after {len(found.trials):,} trials"
            + f", of which {failed:,} failed" * bool(failed),
            f"Each dot is a trial's {problem.score.label} on the {len(problem.searched_items):,} searched items. "
            "A hollow one lies below the plot.",
        )
        history = QRectF(area.left(), area.top(), area.width(), area.height() * _HISTORY_SHARE)
        lower = area.adjusted(0, history.height() + _GAP, 0, 0)
        importance = QRectF(lower.left(), lower.top(), lower.width() * _IMPORTANCE_SHARE, lower.height())
        self._draw_history(pen, history)
        self._draw_importance(pen, importance)
        return self._draw_times(pen, lower.adjusted(importance.width() + _GAP, 0, 0, 0))

    def _draw_history(self, pen: Pen, area: QRectF) -> None:
        found = self.outcome.findings
        last, first = max(len(found.trials), 4), found.scored[0]
        ticks = {each: text for each, text in ticks_over(0, last).items() if each <= last and each == int(each)}
        place = self._draw_frame(pen, area, "History", "by trial; dashed, the first", (0, last), ticks)
        ends = np.array([place(0, first.score or 0), place(last, first.score or 0)])
        pen.lines(ends, "muted", dashed=True)
        bests = np.maximum.accumulate([each.score or 0 for each in found.scored])
        _draw_steps(pen, [place(each.number + 1, best) for each, best in zip(found.scored, bests, strict=True)])
        self._draw_trials(pen, "history", place, lambda each: each.number + 1)

    def _draw_times(self, pen: Pen, area: QRectF) -> None:
        def across(trial: Trial) -> float:
            return math.log10(max(trial.seconds, 1e-5))

        found = self.outcome.findings
        low, high = min(map(across, found.scored)) - 0.05, max(map(across, found.scored)) + 0.05
        steps = (
            (1,)
            if high - low > 2
            else (1, 3)
            if high - low > 1.2
            else (1, 2, 5)
            if high - low > 0.5
            else (1, 1.5, 2, 3, 4, 5, 7)
        )
        seconds = [step * 10.0**power for power in range(-5, 6) for step in steps]
        ticks = {math.log10(each): duration(each) for each in seconds if low <= math.log10(each) <= high}
        place = self._draw_frame(pen, area, "Quality against time", "for one item", (low, high), ticks)
        _draw_steps(
            pen,
            [*(place(across(each), each.score or 0) for each in found.front), place(high, found.front[-1].score or 0)],
        )
        self._draw_trials(pen, "time", place, across)

    @property
    def _score_ticks(self) -> dict[float, str]:
        scores = [each.score or 0 for each in self.outcome.findings.scored]
        low = min(float(np.percentile(scores, _LOWEST_PERCENTILE)), scores[0])
        margin = max(max(scores) - low, 10.0**-self.problem.score.decimals * 10) * 0.05
        return ticks_over(low - margin, max(scores) + margin)

    def _draw_frame(
        self, pen: Pen, area: QRectF, title: str, remark: str, span: tuple[float, float], ticks: Mapping[float, str]
    ) -> Placing:
        frame, levels = _plate(pen, area, title, remark).adjusted(38, 6, -8, -LINE), self._score_ticks

        def place(x: float, y: float) -> np.ndarray:
            across = np.interp(x, span, (frame.left(), frame.right()))
            return np.array([across, np.interp(y, (min(levels), max(levels)), (frame.bottom(), frame.top()))])

        for level, text in levels.items():
            pen.lines(np.array([place(end, level) for end in span]), "line")
            pen.write(QRectF(frame.left() - 46, place(0, level)[1] - 8, 40, 16), text, "muted", Align.AlignRight)
        pen.row(np.array([place(each, 0)[0] for each in ticks]), frame.bottom() + 13, list(ticks.values()), "muted")
        return place

    def _draw_trials(self, pen: Pen, plot: str, place: Placing, across: Callable[[Trial], float]) -> None:
        found, floor, values = self.outcome.findings, min(self._score_ticks), settings.values_of(self.page)
        best = found.best
        assert best is not None
        for trial in [*(each for each in found.scored if each is not best), best]:
            score = trial.score or 0
            at = place(across(trial), score)
            if trial is best:
                pen.point(at, 4.5)
            else:
                pen.circle(at, 2.8, *((None, "muted", 1) if score < floor else (pen.colour("accent", 0.75),)))
            if trial.settings == values:
                pen.circle(at, _REACH, None, "text")
            tip = f"Trial {trial.number + 1}: {self.problem.score.text(score)}. {self.worded(trial.settings)}"
            area = QRectF(at[0] - _REACH, at[1] - _REACH, 2 * _REACH, 2 * _REACH)
            pen.target((plot, trial.number), area, partial(self.adopt, trial.settings), tip)

    def _draw_importance(self, pen: Pen, area: QRectF) -> None:
        shares, inner = self.outcome.findings.importance, _plate(pen, area, "Importance", "PED-ANOVA")
        if not shares:
            pen.write(inner, "It needs more trials.", "muted", Align.AlignHCenter)
        pitch = min(inner.height() / max(len(shares), 1), 36)
        for place, (name, share) in enumerate(shares.items()):
            line = QRectF(inner.left(), inner.top() + place * pitch, inner.width(), LINE - 2)
            pen.write(line, self.problem.parameters[name].label)
            pen.write(line, f"{share:.0%}", "muted", Align.AlignRight)
            track = QRectF(line.left(), line.bottom() + 1, line.width(), min(6, max(pitch - LINE - 2, 1)))
            pen.box(track, "raised")
            pen.box(track.adjusted(0, 0, -track.width() * (1 - share / max(shares.values())), 0), self.hue_of(name))

    def explain(self, notes: Notes) -> None:
        found, problem = self.outcome.findings, self.problem
        if best := found.best:
            fact(notes, f"{problem.score.label} on the searched items", problem.score.text(best.score or 0))
            fact(notes, "Time for one item", duration(float(f"{best.seconds:.2g}")))
            notes.section("Its settings")
            for name, each in problem.parameters.items():
                fact(notes, each.label, f"{best.settings[name]:g} {each.unit}".rstrip(), self.hue_of(name))
        if found.verdict:
            self.explain_verdict(notes, found.verdict)
            notes.text(found.verdict.reason)
        notes.section("How it searches")
        notes.text(
            "The first trial has the defaults, and the next few are random. Optuna then draws each from where the good "
            "ones lie. Every trial is saved as it ends, so a search can stop and go on, even after a crash."
        )


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def _plate(pen: Pen, area: QRectF, title: str, remark: str) -> QRectF:
    """Returns the room under its title."""
    pen.box(area, "plane", "line")
    line = QRectF(area.left() + 12, area.top() + 8, area.width() - 24, LINE)
    pen.write(line, title, bold=True)
    pen.write(line, remark, "muted", Align.AlignRight)
    return area.adjusted(12, LINE + 14, -12, -8)


def _draw_steps(pen: Pen, places: list[np.ndarray]) -> None:
    """The best so far, from left to right."""
    if len(points := np.array(places)) > 1:
        corners = np.column_stack([points[1:, 0], points[:-1, 1]])
        pen.lines(np.stack([points[:-1], corners, corners, points[1:]], axis=1), "weight", 1.5)
