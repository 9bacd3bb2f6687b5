"""What the topics share: what a click does, and the parts of the sheet that several show."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from html import escape

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from latticescope.tuning.collection import Item
from latticescope.tuning.problem import Problem
from latticescope.tuning.tasks import Settings
from latticescope.tuning.verdict import NOTHING, Verdict
from latticescope_app.document.page import Page
from latticescope_app.views.figures import LINE, Align
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.workspaces.tune import settings
from latticescope_app.workspaces.tune.board import Board, Pen, draw_picture
from latticescope_app.workspaces.tune.opening import opening
from latticescope_app.workspaces.tune.outcome import Tuned

STRIP = 34  # the height that the buttons at the bottom take
_PREVIEW_HEIGHT = 220


@dataclass(frozen=True, eq=False)
class Topic(ABC):
    editor: Editor
    board: Board
    page: Page
    outcome: Tuned

    @property
    def problem(self) -> Problem:
        assert self.outcome.problem is not None
        return self.outcome.problem

    @property
    @abstractmethod
    def heading(self) -> tuple[str, str, str]:
        """For the sheet."""

    @abstractmethod
    def draw(self, pen: Pen) -> None: ...

    @abstractmethod
    def explain(self, notes: Notes) -> None: ...

    def adopt(self, values: Settings) -> None:
        self.editor.edit("Set the sliders", parameters=settings.with_values(self.editor.page, values))

    def open(self, item: Item, values: Settings) -> None:
        self.editor.open_page(*opening(self.problem, item, values, self.page.attachments.get(settings.NAMES)))

    def hue_of(self, name: str) -> QColor:
        """That of the parameter's slider."""
        return self.board.theme.nth("parameters", list(self.problem.parameters).index(name))

    def worded(self, values: Settings) -> str:
        return ", ".join(f"{self.problem.parameters[name].label} {value:g}" for name, value in values.items())

    @property
    def shows_changes(self) -> bool:
        return "miou" in self.problem.task.scores and not self.problem.task.learns

    def explain_preview(self, notes: Notes) -> None:
        if (preview := self.outcome.preview) is None:
            return notes.text(escape(self.outcome.trouble), "leak")
        notes.add(_PREVIEW_HEIGHT, lambda painter, area: draw_picture(painter, preview.picture, area), 4)
        if self.shows_changes:
            notes.add(LINE, lambda painter, area: Pen(self.board, painter, area).changes_key(area))
        if preview.scores:
            before, after = map(self.problem.score.text, preview.scores)
            notes.section(f"This item's {self.problem.score.label}")
            fact(notes, f"{NOTHING}: {self.problem.task.nothing}", before)
            fact(notes, "At the sliders' settings", after)
        return None

    def explain_verdict(self, notes: Notes, verdict: Verdict) -> None:
        score = self.problem.score
        notes.section(verdict.headline, f"held-out {score.label}, 95% intervals")
        for name, each in verdict.scores.items():
            fact(notes, name, score.interval_text(each))
        for name, each in verdict.gains.items():
            fact(notes, f"Gain over {name.lower()}", score.interval_text(each, "+"), colour_of(each.value, each.margin))


def colour_of(gain: float, margin: float | None) -> str:
    """Neutral unless the interval leaves out 0."""
    return "text" if margin is None or abs(gain) <= margin else "negative" if gain > 0 else "leak"


def fact(notes: Notes, name: str, value: str, colour: str | QColor = "text") -> None:
    def row(_: object, area: QRectF) -> None:
        notes.write(area.adjusted(0, 0, -6.5 * len(value) - 8, 0), name, "muted")
        notes.write(area, value, colour, Align.AlignRight)

    notes.add(LINE - 1, row)
