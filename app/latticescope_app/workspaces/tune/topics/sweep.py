"""The Sweep topic: a contact sheet, and the same cells as a map of scores."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from latticescope.tuning.sweep import Sweep
from latticescope_app.views.colours import by_value
from latticescope_app.views.figures import LINE, Align
from latticescope_app.views.lettering import ink_on
from latticescope_app.views.notes import Notes
from latticescope_app.workspaces.tune import settings
from latticescope_app.workspaces.tune.board import Pen, draw_picture
from latticescope_app.workspaces.tune.topics.topic import STRIP, Topic

_LEFT, _BOTTOM = 54, 34  # around the cells
_STALE = 0.35


class Grid(Topic):
    @property
    def heading(self) -> tuple[str, str, str]:
        preview = self.outcome.preview
        return "At the sliders", "", f"{preview.item.name}. ← and → show another." if preview else ""

    def draw(self, pen: Pen) -> None:
        if (swept := self.outcome.swept) is None:
            return pen.message(self.outcome.trouble or "Sweeping…")
        found, score, total = swept.sweep, self.problem.score, len(self.problem.searched_items)
        items = f"{swept.count} of the {total:,}" if swept.count < total else f"the {total:,}"
        area = pen.caption(
            " against ".join(self.problem.parameters[each].label for each in reversed(found.axes)),
            f"{score.label} on {items} searched items, where doing nothing gives {score.text(found.nothing)}. "
            "Click a cell to set the sliders. ★ is the best.",
        ).adjusted(0, 0, 0, -STRIP)
        values = settings.values_of(self.page)
        is_stale = any(values[name] != each for name, each in found.cells[0].items() if name not in found.axes)
        is_sheet = self.page.view["grid"] == "Contact sheet" and not self.problem.task.learns
        with pen.faded(_STALE if is_stale else 1):
            for place, cell in enumerate(self._draw_cells(pen, found, area, swept.pictures if is_sheet else None)):
                chosen = {name: found.cells[place][name] for name in found.axes}
                pen.target(place, cell, partial(self.adopt, chosen), self.worded(chosen))
        return None

    def _draw_cells(
        self, pen: Pen, found: Sweep, area: QRectF, pictures: list[np.ndarray | None] | None
    ) -> list[QRectF]:
        (rows, columns), values = found.shape, settings.values_of(self.page)
        width = (area.width() - _LEFT) / columns
        height = min((area.height() - _BOTTOM) / rows, 1.3 * width)
        top = area.center().y() - (rows * height + _BOTTOM) / 2
        cells = [
            QRectF(
                area.left() + _LEFT + place % columns * width, top + place // columns * height, width - 3, height - 3
            )
            for place in range(len(found.cells))
        ]
        for place, (cell, score, colour) in enumerate(zip(cells, found.scores, _colours(found), strict=True)):
            words = cell
            if pictures and (picture := pictures[place]) is not None:
                pen.box(cell, "plane")
                draw_picture(pen.painter, picture, cell.adjusted(0, 0, 0, -LINE))
                words = cell.adjusted(0, cell.height() - LINE, 0, 0)
            pen.box(words, colour)
            text = "failed" if score is None else f"{score:.{self.problem.score.decimals}f}"
            pen.write(words, "★ " * (place == found.best) + text, ink_on(colour), Align.AlignHCenter)
            if all(values[name] == found.cells[place][name] for name in found.axes):
                pen.box(cell.adjusted(-1, -1, 1, 1), None, "text", 2)
        self._draw_axes(pen, found, cells)
        return cells

    def _draw_axes(self, pen: Pen, found: Sweep, cells: list[QRectF]) -> None:
        (across, *down), columns, whole = found.axes, found.shape[1], cells[0].united(cells[-1])
        middles = np.array([each.center().x() for each in cells[:columns]])
        pen.row(middles, whole.bottom() + 11, [f"{each:g}" for each in found.axes[across]], "muted")
        pen.text(
            np.array([whole.center().x(), whole.bottom() + 27]),
            self.problem.parameters[across].label,
            self.hue_of(across),
        )
        for name in down:
            for cell, value in zip(cells[::columns], found.axes[name], strict=True):
                pen.write(
                    QRectF(whole.left() - 42, cell.top(), 37, cell.height()), f"{value:g}", "muted", Align.AlignRight
                )
            pen.turned(
                whole.left() - _LEFT + 6, whole.center().y(), self.problem.parameters[name].label, self.hue_of(name)
            )

    def explain(self, notes: Notes) -> None:
        self.explain_preview(notes)
        if swept := self.outcome.swept:
            notes.section("Score map", "the brighter the better")
            height = _BOTTOM + 26 * swept.sweep.shape[0]
            notes.add(
                height, lambda painter, area: self._draw_cells(Pen(self.board, painter, area), swept.sweep, area, None)
            )


def _colours(found: Sweep) -> list[QColor]:
    """The scale ends at the lowest quarter, so that a few ruinous cells do not flatten the rest."""
    low, high = np.percentile([each for each in found.scores if each is not None], [25, 100])
    shares = [0 if each is None else (each - low) / (high - low or 1) for each in found.scores]
    return [QColor.fromRgbF(*each) for each in by_value(shares).tolist()]
