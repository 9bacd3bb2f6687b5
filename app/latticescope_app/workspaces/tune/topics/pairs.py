"""The Pairs topic: which files belong together, and what was left over."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtCore import QRectF

from latticescope_app.views.figures import Align
from latticescope_app.views.notes import Notes
from latticescope_app.views.theme import ROW
from latticescope_app.workspaces.tune.board import Pen
from latticescope_app.workspaces.tune.settings import FOLDERS
from latticescope_app.workspaces.tune.topics.topic import STRIP, Topic, fact

_MOST_NOTED = 3


class Pairs(Topic):
    @property
    def heading(self) -> tuple[str, str, str]:
        preview = self.outcome.preview
        return "One item", "", preview.item.name if preview else ""

    def draw(self, pen: Pen) -> None:
        problem, left_over = self.outcome.problem, self.outcome.collection.left_over
        items = problem.items if problem else ()
        title = f"{len(items):,} item{'s' * (len(items) != 1)}, and {len(left_over) or 'none'} left over"
        if not problem:
            return self._draw_left_over(pen, pen.caption(title, self.outcome.trouble))
        split = (
            f"{len(problem.searched_items):,} are searched on, and {len(problem.held_out):,} held out for the verdict."
        )
        area = pen.caption(title, f"Files are paired by name, whatever their case, suffix and type. {split}")
        if self.page.view["list"] == "Left over":
            return self._draw_left_over(pen, area)
        headings = [FOLDERS[role].label for role in problem.task.roles] + ["Class"] * problem.task.learns
        shares = [1.0] * len(headings) + [0.45]
        for place, line in _rows(pen, area, [*headings, "Use"], shares, len(items)):
            item = items[place]
            if self.outcome.preview and item == self.outcome.preview.item:
                pen.box(line, pen.colour("accent", 0.22))
            names = [item.name, *(Path(each).name for each in item.paths[1:]), *[item.label] * problem.task.learns]
            use = ("Held out", "weight") if item.is_held_out else ("Search", "muted")
            _write_cells(pen, line, [*((each, "text") for each in names), use], shares)
            pen.target(item.name, line, partial(self.editor.look, item=item.name), item.remark)
        return None

    def _draw_left_over(self, pen: Pen, area: QRectF) -> None:
        left_over, shares = self.outcome.collection.left_over, (1, 0.4, 2.6)
        for place, line in _rows(pen, area, ["File", "Among", "Why"], shares, len(left_over)):
            role, name, reason = left_over[place]
            _write_cells(pen, line, [(name, "text"), (role, "muted"), (reason, "leak")], shares)
            pen.target(("left over", place), line, lambda: None, f"{name}: {reason}")

    def explain(self, notes: Notes) -> None:
        if self.outcome.problem:
            self.explain_preview(notes)
            remarks = Counter(each.remark for each in self.problem.items if each.remark)
            if remarks:
                notes.section("Classes" if self.problem.task.learns else "Read as", "items")
            for remark, count in remarks.most_common(_MOST_NOTED):
                for place, part in enumerate(remark.split("; ")):
                    fact(notes, part, "" if place else f"{count:,}")
        if left_over := self.outcome.collection.left_over:
            notes.section("Left over", f"{len(left_over):,}")
            for each in left_over[:_MOST_NOTED]:
                notes.text(f"<b>{escape(each.name)}</b> {escape(each.reason)}", "leak")


def _rows(
    pen: Pen, area: QRectF, headings: list[str], shares: Sequence[float], count: int
) -> Iterator[tuple[int, QRectF]]:
    """Those that the wheel has brought into view, under their headings."""
    line, room = QRectF(area.left(), area.top(), area.width() - 8, ROW), int((area.height() - STRIP) / ROW) - 1
    _write_cells(pen, line, [(each, "muted") for each in headings], shares)
    pen.board.scrolled = min(max(pen.board.scrolled, 0), max(count - room, 0))
    first = int(pen.board.scrolled)
    if count > room:
        length = max(room * ROW * room / count, 16)
        pen.box(
            QRectF(area.right() - 4, line.bottom() + (room * ROW - length) * first / (count - room), 4, length), "muted"
        )
    for place in range(first, min(first + room, count)):
        line = line.translated(0, ROW)
        if place % 2 == 0:
            pen.box(line, "plane")
        yield place, line


def _write_cells(pen: Pen, line: QRectF, cells: list[tuple[str, str]], shares: Sequence[float]) -> None:
    left = line.left() + 8
    for (text, colour), share in zip(cells, shares, strict=True):
        width = (line.width() - 8) * share / sum(shares)
        pen.write(QRectF(left, line.top(), width - 8, line.height()), text, colour, Align.AlignLeft)
        left += width
