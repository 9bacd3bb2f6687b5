"""The figures beside the canvas: one pixel's votes, each iteration's energies, and the score."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF

from latticescope_app.views.figures import LINE, Align, Figure, Heading, Sheet, signed
from latticescope_app.views.lettering import ink_on, translucent
from latticescope_app.views.notes import Notes
from latticescope_app.views.plot import Curve, Plot, ticks_over
from latticescope_app.workspaces.segment.classes import Key
from latticescope_app.workspaces.segment.explanation import PixelExplanation
from latticescope_app.workspaces.segment.outcome import Score, Segmented
from latticescope_app.workspaces.segment.settings import step_of

_TITLE = "Why this pixel"
_NAME_WIDTH = 88
_IOU_WIDTH = 84
_RIVALS = 3
_RULED_OUT = -1e6
_MOST_TICKS = 10


def _swatch(figure: Figure, line: QRectF, key: Key, label: int, *, bold: bool = False) -> None:
    """A class's colour and name, at the left of `line`."""
    figure.fill(QRectF(line.left(), line.center().y() - 4, 8, 8), QColor(*key.colour_of(label)), 2)
    figure.write(QRectF(line.left() + 12, line.top(), _NAME_WIDTH - 16, line.height()), key.name_of(label), bold=bold)


def _step_ticks(count: int) -> dict[float, str]:
    return {step: str(step) for step in range(0, count, 1 + (count - 2) // _MOST_TICKS or 1)}


class PixelNotes(Notes):
    """Who voted, the sum that their votes went into, and the belief that came of it at each iteration."""

    def show_pixel(self, shown: PixelExplanation | None) -> None:
        """Without one it keeps its room, so that the figures below stay put as the pointer comes and goes."""
        room = self._top
        self.rewrite(lambda _: self._write(shown) if shown else self.add(room, lambda *_: None, 0))

    def _write(self, shown: PixelExplanation) -> None:
        claims = shown.beliefs.max(axis=0) + 2 * (shown.labels == shown.true_label) + 2 * (shown.labels == shown.label)
        rivals = sorted(np.argsort(-claims)[:_RIVALS].tolist(), key=lambda column: -shown.beliefs[-1, column])
        truth = f", truly {shown.key.name_of(shown.true_label)}" if shown.true_label not in (None, shown.label) else ""
        label = ": ".join(filter(None, [shown.key.name_of(shown.label), shown.verdict])) + truth
        self.add(LINE, lambda _, area: self._line(area, label, f"about {shown.voters:,.0f} equal votes"))
        self.add(LINE, lambda _, area: self._votes(area, shown), 6)
        kernels = ["Appearance", "Smoothness"] if shown.messages.shape[1] == 2 else ["Messages"]
        self.add(LINE - 3, lambda _, area: self._row(area, ["−U / T", *kernels, "Belief"], "muted", shown.step))
        for column in rivals:
            self.add(LINE, lambda _, area, column=column: self._sum(area, shown, column))  # type: ignore[misc]
        if len(shown.beliefs) > 1:
            self.add(66, lambda painter, area: self._beliefs(painter, area, shown, rivals), 0)

    def _line(self, area: QRectF, text: str, remark: str) -> None:
        self.write(area.adjusted(0, 0, -130, 0), text, bold=True)
        self.write(area, remark, "muted", Align.AlignRight)

    def _votes(self, area: QRectF, shown: PixelExplanation) -> None:
        left = area.left()
        for column in np.argsort(-shown.votes)[: np.count_nonzero(shown.votes > 0.004)]:
            share, label = float(shown.votes[column]), int(shown.labels[column])
            part, colour = QRectF(left, area.top(), area.width() * share, LINE), QColor(*shown.key.colour_of(label))
            self.fill(part.adjusted(0, 0, -1, 0), colour, 2)
            if part.width() > 30:
                named = f"{shown.key.name_of(label)} {share:.0%}"
                text = named if part.width() > 7 * len(named) else f"{share:.0%}"
                self.write(part, text, ink_on(colour), Align.AlignHCenter)
            left = part.right()

    def _row(self, area: QRectF, texts: list[str], colour: str, step: int | None = None) -> None:
        if step is not None:
            self.write(area, f"Iteration {step}", "muted")
        self.spread(area.adjusted(_NAME_WIDTH, 0, 0, 0), texts, colour, boxed=step is None)

    def _sum(self, area: QRectF, shown: PixelExplanation, column: int) -> None:
        label, unary = int(shown.labels[column]), shown.unary[column]
        _swatch(self, area, shown.key, label, bold=label == shown.label)
        messages = [f"+ {each:.2f}" for each in shown.messages[shown.step, :, column]]
        own = signed(unary, ".2f") if unary > _RULED_OUT else "−∞"
        self._row(area, [own, *messages, f"→ {shown.beliefs[shown.step, column]:.3f}"], "text")

    def _beliefs(self, painter: QPainter, area: QRectF, shown: PixelExplanation, rivals: list[int]) -> None:
        frame, count = area.adjusted(_NAME_WIDTH + 6, 8, -8, -LINE), len(shown.beliefs)
        self.write(QRectF(0, frame.center().y() - LINE + 2, _NAME_WIDTH - 14, LINE), "Belief at each", "muted")
        self.write(QRectF(0, frame.center().y() - 2, _NAME_WIDTH - 14, LINE), "iteration", "muted")
        for level, text in (frame.top(), "1"), (frame.bottom(), "0"):
            painter.fillRect(QRectF(frame.left(), round(level), frame.width(), 1), self.theme["line"])
            self.write(QRectF(0, level - 8, frame.left() - 7, 16), text, "muted", Align.AlignRight)
        across = np.linspace(frame.left(), frame.right(), count)
        for step, text in _step_ticks(count).items():
            self.write(QRectF(across[int(step)] - 15, frame.bottom() + 4, 30, 14), text, "muted", Align.AlignHCenter)
        for column in rivals[::-1]:
            colour = QColor(*shown.key.colour_of(int(shown.labels[column])))
            down = frame.bottom() - frame.height() * shown.beliefs[:, column]
            line = [QPointF(x, y) for x, y in zip(across, down, strict=True)]
            painter.setPen(QPen(colour, 1.6))
            painter.drawPolyline(QPolygonF(line))
            painter.setPen(QPen(self.theme["panel"], 1.5))
            painter.setBrush(colour)
            painter.drawEllipse(line[shown.step], 4, 4)


class EnergyNotes(Notes):
    def show_outcome(self, outcome: Segmented) -> None:
        """The last curves stay until the new ones come."""
        if outcome.energies is not None or not (outcome.solution or outcome.is_draft):
            self.rewrite(lambda _: self._write(outcome.energies, step_of(outcome.page)))

    def _write(self, energies: np.ndarray | None, step: int) -> None:
        if energies is None:
            return
        steps = np.arange(energies.shape[1])
        names = {"Unary": "accent", "Pairwise": "positive", "Entropy": "text"}
        curves = [
            Curve(f"{name} {each[step]:.2f}", steps, each, colour, "dashed" if name == "Entropy" else "solid", step)
            for (name, colour), each in zip(names.items(), energies, strict=True)
        ]
        self.section("Energy for a pixel", "<i>Q</i> ← softmax(−<i>U</i>/<i>T</i> + Σ <i>w</i>·<i>K Q</i>)")
        Plot(curves, _step_ticks(len(steps)), ticks_over(0, max(energies.max(), 0.01))).add_to(self, 98)


class ScoreFigure(Figure):
    """The confusion matrix, with each row as shares of a true class, and that class's IoU."""

    def __init__(self) -> None:
        super().__init__()
        self.score: Score | None = None
        self._key, self._changes, self._cell = Key({}, {}), (0, 0), [0, 0, 0]
        self._advice = ""
        self._rows = np.zeros(0, int)  # of the matrix that the truth has

    def show_outcome(self, outcome: Segmented) -> None:
        self.score, self._key, self._changes = outcome.score, outcome.key, outcome.changes
        self._cell, self._advice = outcome.page.view["cell"], outcome.advice
        self._rows = np.flatnonzero(self.score.now.counts.any(axis=1)) if self.score else np.zeros(0, int)
        self.redraw(LINE * (3 + len(self._rows)) if self.score else 0)

    def cell_area(self, line: int, column: int) -> QRectF:
        assert self.score
        pitch = min((self.size().width() - _NAME_WIDTH - _IOU_WIDTH) / len(self.score.now.labels), 48)
        return QRectF(_NAME_WIDTH + column * pitch, (3 + line) * LINE, pitch, LINE)

    def cell_at(self, place: QPointF) -> tuple[int, int] | None:
        """Its true label and its predicted one."""
        if self.score is None:
            return None
        first, labels = self.cell_area(0, 0), self.score.now.labels
        line, column = int((place.y() - first.top()) // LINE), int((place.x() - first.left()) // first.width())
        is_inside = 0 <= line < len(self._rows) and 0 <= column < len(labels)
        return (int(labels[self._rows[line]]), int(labels[column])) if is_inside else None

    def draw(self, painter: QPainter, width: float) -> None:
        if self.score is None:
            return
        now, before, (fixed, broken) = self.score.now, self.score.before, self._changes
        self.caption(0, f"mIoU {now.miou:.3f}, from {before.miou:.3f}", f"{fixed:,} fixed, {broken:,} broken")
        hint = self._advice or "Per cent of each true class. Click a cell for its pixels."
        self.write(QRectF(0, LINE, width, LINE), hint, "positive" if self._advice else "muted")
        self.write(QRectF(0, 2 * LINE, width, LINE), "Labelled as", "muted")
        self.write(QRectF(0, 2 * LINE, width, LINE), "IoU, and gain", "muted", Align.AlignRight)
        for column, colour in enumerate(self._key.colours_of(now.labels).tolist()):
            area = self.cell_area(-1, column)
            side = min(8, area.width())
            self.fill(QRectF(area.center().x() - side / 2, area.center().y() - 4, side, 8), QColor(*colour), 2)
        earlier, ious = dict(zip(before.labels.tolist(), before.iou, strict=True)), now.iou
        for line, row in enumerate(self._rows):
            label, area = int(now.labels[row]), QRectF(0, (3 + line) * LINE, width, LINE)
            _swatch(self, area, self._key, label)
            self._draw_cells(painter, line, row)
            gain = ious[row] - earlier[label]
            self.write(area.adjusted(0, 0, -42, 0), f"{ious[row]:.3f}", align=Align.AlignRight)
            hue = "muted" if abs(gain) < 5e-4 else "negative" if gain > 0 else "positive"
            self.write(area, f"{gain:+z.3f}".replace("-", "−"), hue, Align.AlignRight)

    def _draw_cells(self, painter: QPainter, line: int, row: int) -> None:
        assert self.score
        now = self.score.now
        self.fill(
            self.cell_area(line, 0).united(self.cell_area(line, len(now.labels) - 1)).adjusted(0, 0, -1, -1),
            "raised",
            2,
        )
        for column in np.flatnonzero(now.counts[row]).tolist():
            share, area = now.counts[row, column] / now.counts[row].sum(), self.cell_area(line, column)
            area.adjust(0, 0, -min(1, area.width() / 4), -1)
            hue = self.theme["negative" if column == row else "positive"]
            self.fill(area, translucent(hue, 0.1 + 0.55 * share**0.5), 2)
            if area.width() >= 17:
                self.write(area, f"{100 * share:.0f}" if share >= 0.005 else "·", align=Align.AlignHCenter)
            if self._cell == [1, now.labels[row], now.labels[column]]:
                painter.setPen(QPen(self.theme["weight"], 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(area, 2, 2)


class SegmentSheet(Sheet):
    cell_clicked = Signal(int, int)

    def __init__(self) -> None:
        figures = PixelNotes(), EnergyNotes(), ScoreFigure()
        super().__init__(Heading(_TITLE), figures)
        self.pixel, self.energies, self.score = figures
        for each in figures:
            each.redraw(0)

    def show_pixel(self, explanation: PixelExplanation | None, *, pinned: bool, click: str) -> None:
        self.pixel.show_pixel(explanation)
        self._heading.show_probe(str(explanation.pixel) if explanation else None, pinned=pinned, click=click)
        hint = self._heading.hint if explanation or click == "Click" else f"{click} a pixel to see who voted for it."
        self.show_heading(_TITLE, self._heading.place, hint)

    def show_outcome(self, outcome: Segmented) -> None:
        self.energies.show_outcome(outcome)
        if not outcome.is_draft:
            self.score.show_outcome(outcome)
        self.show_heading(_TITLE, self._heading.place, self._heading.hint)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self.score.cell_at(event.position() - QPointF(self._view.pos()) - self.score.pos()):
            self.cell_clicked.emit(*cell)
