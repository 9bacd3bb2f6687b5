"""The Verdict topic: the best trial's gain on held-out items, and those that it served worst."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from latticescope.tuning.verdict import NOTHING, Verdict
from latticescope_app.views.figures import LINE, Align
from latticescope_app.views.notes import Notes
from latticescope_app.workspaces.tune.board import Pen, draw_picture
from latticescope_app.workspaces.tune.opening import home_of
from latticescope_app.workspaces.tune.topics.topic import Topic, colour_of, fact

_GAIN_HEIGHT, _COLUMNS, _GAP = 30, 3, 10
_MOST_LISTED = 8


class Judgement(Topic):
    @property
    def heading(self) -> tuple[str, str, str]:
        return "Verdict", "", "Only from items that the search never saw."

    def draw(self, pen: Pen) -> None:
        found = self.outcome.findings
        if (verdict := found.verdict) is None:
            if not self.problem.held_out:
                return pen.message("No item is held out, so there can be no verdict. Hold some out under Pairs.")
            return pen.message("Judging the best trial…" if found.best else "A verdict follows a search.")
        area = pen.caption(verdict.headline, verdict.reason)
        plate = QRectF(area.left(), area.top(), area.width(), _GAIN_HEIGHT * len(verdict.gains) + LINE + 16)
        self._draw_gains(pen, verdict, plate)
        return self._draw_worst(pen, verdict, area.adjusted(0, plate.height() + _GAP, 0, 0))

    def _draw_gains(self, pen: Pen, verdict: Verdict, plate: QRectF) -> None:
        pen.box(plate, "plane", "line")
        score, frame = self.problem.score, plate.adjusted(150, 8, -140, -LINE - 8)
        reach = max(abs(each.value) + (each.margin or 0) for each in verdict.gains.values()) or 1
        zero = frame.center().x()
        pen.lines(np.array([(zero, frame.top()), (zero, frame.bottom())]), "muted")
        pen.row(
            np.array([frame.left() + 20, zero, frame.right() - 20]),
            frame.bottom() + 11,
            ["worse", "0", "better"],
            "muted",
        )
        for place, (name, gain) in enumerate(verdict.gains.items()):
            line = QRectF(plate.left() + 12, frame.top() + place * _GAIN_HEIGHT, plate.width() - 24, _GAIN_HEIGHT)
            along = zero + (gain.value + np.array([-1, 0, 1]) * (gain.margin or 0)) / reach * frame.width() / 2
            points, colour = np.column_stack([along, [line.center().y()] * 3]), colour_of(*gain)
            pen.write(line, f"Gain over {name.lower()}")
            pen.write(line, score.interval_text(gain, "+"), colour, Align.AlignRight)
            pen.lines(points[::2], pen.colour(colour, 0.55), 4)
            pen.circle(points[1], 5, colour, "plane")

    def _draw_worst(self, pen: Pen, verdict: Verdict, area: QRectF) -> None:
        problem, line = self.problem, QRectF(area.left(), area.top(), area.width(), LINE + 4)
        title = "Worst first" if len(verdict.regressions) < len(self.outcome.worst) else "Worst regressions"
        pen.write(line, f"{title}. Click one to open it in {home_of(problem.task).title()}.", bold=True)
        if self.shows_changes:
            pen.changes_key(line.adjusted(line.width() - 216, 0, 0, 0))
        width, height = (area.width() + _GAP) / _COLUMNS, (area.height() - line.height()) / 2
        items = {each.name: each for each in problem.held_out}
        for place, change in enumerate(each for each in verdict.changes if each.name in self.outcome.worst):
            corner = area.left() + place % _COLUMNS * width, line.bottom() + 4 + place // _COLUMNS * height
            card = QRectF(*corner, width - _GAP, height - _GAP)
            words = QRectF(card.left() + 8, card.bottom() - 2 * LINE - 2, card.width() - 16, LINE)
            pen.box(card, "plane", "line")
            draw_picture(pen.painter, self.outcome.worst[change.name], card.adjusted(4, 4, -4, -2 * LINE - 6))
            pen.write(words, change.name)
            gain, words = change.after - change.before, words.translated(0, LINE - 2)
            pen.write(words, " → ".join(f"{each:.{problem.score.decimals}f}" for each in change[1:]), "muted")
            pen.write(words, problem.score.text(gain, "+"), colour_of(gain, 0), Align.AlignRight)
            pen.target(change.name, card, partial(self.open, items[change.name], verdict.settings))

    def explain(self, notes: Notes) -> None:
        if verdict := self.outcome.findings.verdict:
            self.explain_verdict(notes, verdict)
            notes.text(f"{NOTHING} is {self.problem.task.nothing}.")
            notes.section("Items made worse", f"{len(verdict.regressions):,} of {len(verdict.changes):,}")
            for name, before, after in verdict.regressions[:_MOST_LISTED]:
                fact(notes, name, self.problem.score.text(after - before, "+"), "leak")
        notes.section("The intervals")
        notes.text(
            "Each comes from leaving out one item at a time, and says how much the figure hangs on which items were "
            "held out. A gain compares the same items, so it can be surer than either score."
        )
