"""The Winner map topic: dimension against filter size, and one race in full."""

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from latticescope.gauss.race import Finish
from latticescope_app.views.colours import rgb_of
from latticescope_app.views.figures import LINE, Align, shared_font
from latticescope_app.views.lettering import ink_on
from latticescope_app.views.notes import NAME_WIDTH, Notes
from latticescope_app.views.sketch import Sketch
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.methods.settings import LETTERS, NAMES
from latticescope_app.workspaces.methods.stage import Stage, duration, hue_of
from latticescope_app.workspaces.methods.winners import (
    CELLS,
    DECIBELS,
    DIMENSIONS,
    PATCH,
    PUBLISHED,
    SIDE,
    SIZES,
    Cell,
    WinnerMap,
)

_LEFT, _TOP, _BOTTOM = 40, 26, 122  # around the cells
_LEADS = 1, 2, 4, 8  # in the key. From the last on, a cell has its full colour
_PALEST = 0.3
_SHORTFALL = f"The lattice took less time, and fell short of {DECIBELS} dB"


@dataclass(frozen=True, eq=False)
class Chart:
    winners: WinnerMap
    cell: Cell

    @property
    def caption(self) -> str:
        done = len(self.winners.races)
        state = "Measured on" if self.winners.is_whole else f"{done} of {len(CELLS)} races run on"
        return (
            f"<b>The fastest method that comes within {DECIBELS} dB of the exact sum.</b> A stronger colour is a "
            f"longer lead. {state} {self.winners.hardware}."
        )

    @property
    def heading(self) -> tuple[str, str, str]:
        return "One race", f"d = {self.cell[0]}, σs = {self.cell[1]} px", "Click a square to see another."

    @staticmethod
    def square(area: QRectF, cell: Cell) -> QRectF:
        width, height = (area.width() - _LEFT) / len(DIMENSIONS), (area.height() - _TOP - _BOTTOM) / len(SIZES)
        left, rows_down = area.left() + _LEFT + (cell[0] - 1) * width, SIZES[::-1].index(cell[1])
        return QRectF(left, area.top() + _TOP + rows_down * height, width, height)

    def point_at(self, stage: Stage, place: QPointF, *, clicks: bool) -> None:
        for cell in CELLS if clicks else ():
            if self.square(stage.area, cell).contains(place):
                stage.looked.emit({"cell": list(cell)})

    # The canvas

    def draw(self, sketch: Sketch) -> None:
        for cell in CELLS:
            square, winner = self.square(sketch.area, cell).adjusted(1, 1, -1, -1), self.winners.winner(cell)
            colour = _shade(winner, self.winners.lead(cell), sketch.theme) if winner else sketch.theme["plane"]
            _swatch(sketch, square, colour, LETTERS[winner] if winner else "")
            if self.winners.shortfall(cell) is not None:
                _mark(sketch, np.array([square.center().x(), square.bottom() - 8]))
        sketch.painter.setPen(QPen(sketch.theme["text"], 2))
        sketch.painter.setBrush(Qt.BrushStyle.NoBrush)
        sketch.painter.drawRoundedRect(self.square(sketch.area, self.cell), 4, 4)
        self._draw_axes(sketch)
        self._draw_key(sketch)

    def _draw_axes(self, sketch: Sketch) -> None:
        area = sketch.area
        squares = [self.square(area, (dimensions, SIZES[0])) for dimensions in DIMENSIONS]
        middles, bottom = np.array([each.center().x() for each in squares]), squares[0].bottom()
        sketch.row(middles, bottom + 11, list(map(str, DIMENSIONS)), "muted", squares[0].width() - 2)
        sketch.text(np.array([middles.mean(), bottom + 29]), "Dimension d")
        for size in SIZES:
            sketch.text(np.array([area.left() + 28, self.square(area, (1, size)).center().y()]), str(size), "muted")
        sketch.painter.save()
        sketch.painter.translate(area.left() + 5, (area.top() + _TOP + bottom) / 2)
        sketch.painter.rotate(-90)
        sketch.text(np.zeros(2), "Filter size σs, in pixels")
        sketch.painter.restore()
        left, right, y = squares[PUBLISHED[0] - 1].left() + 1, squares[PUBLISHED[-1] - 1].right() - 1, area.top() + 17
        corners = np.array([(left, y + 5), (left, y), (right, y), (right, y + 5)])
        sketch.lines(np.stack([corners[:-1], corners[1:]], axis=1), hue_of("lattice", sketch.theme), 1.5)
        sketch.text(np.array([(left + right) / 2, y - 10]), "Where the lattice was published to lead", "muted")

    def _draw_key(self, sketch: Sketch) -> None:
        area = sketch.area.adjusted(_LEFT, 0, 0, 0)
        pitch, top = area.width() / len(NAMES), area.bottom() - 74
        for place, (method, name) in enumerate(NAMES.items()):
            square = QRectF(area.left() + place * pitch, top, 20, 20)
            _swatch(sketch, square, hue_of(method, sketch.theme), LETTERS[method], name)
        for place, lead in enumerate(_LEADS):
            square, name = QRectF(area.left() + place * pitch, top + 26, 20, 20), f"{lead}× lead" if place else "A tie"
            _swatch(sketch, square, _shade("lattice", lead, sketch.theme), "", name + " or more" * (lead == _LEADS[-1]))

        _mark(sketch, np.array([area.left() + 10, top + 62]))
        _swatch(sketch, QRectF(area.left(), top + 52, 20, 20), QColor(0, 0, 0, 0), "", _SHORTFALL)

    # The sheet

    def explain(self, notes: Notes) -> None:
        winners, finishes = self.winners, self.winners.races.get(self.cell, [])
        lead = (
            f"{NAMES[winner]} leads by {winners.lead(self.cell):.1f}×" if (winner := winners.winner(self.cell)) else ""
        )
        notes.section("Time, on a log scale", lead)
        for finish in finishes:
            notes.add(LINE + 2, lambda _, area, finish=finish: _draw_finish(notes, area, finish, finishes))  # type: ignore[misc]
        if finishes:
            notes.text(
                f"Each runs at the least effort that reaches {DECIBELS} dB. One far behind second place is stopped."
            )
        else:
            notes.text("This race has not been run. Press Measure.")
        if winners.races:
            notes.section("Races won", f"of {len(winners.races)}")
            notes.drawing(LINE + 2, self._draw_wins)
        notes.section("Against the published finding")
        notes.text("Adams, Baek and Davis (2010) found the lattice fastest from about 5 to 20 dimensions.")
        notes.text(verdict(winners), "text")
        notes.section("What is filtered")
        notes.text(
            f"The colours of the astronaut photo at {SIDE} × {SIDE}. At d = 1 it is one long line, and at d = 2 a "
            f"plain blur. Each further dimension is a principal component of a pixel's {PATCH} × {PATCH} patch."
        )

    def _draw_wins(self, sketch: Sketch, area: QRectF) -> None:
        left = area.left()
        for method in NAMES:
            won, run = self.winners.wins(method)
            part = QRectF(left, area.top(), area.width() * won / run, area.height())
            if won:
                text = f"{LETTERS[method]} {won}" if part.width() > 32 else LETTERS[method] * (part.width() > 10)
                _swatch(sketch, part.adjusted(0, 0, -1, 0), hue_of(method, sketch.theme), text)
            left = part.right()


def verdict(winners: WinnerMap) -> str:
    """Where this map agrees with the paper, and where it does not."""
    won, run = winners.wins("lattice", PUBLISHED)
    if not run:
        return "No race in that range has been run yet."
    by_dimensions = {d: winners.wins("lattice", range(d, d + 1)) for d in DIMENSIONS}
    led = [d for d, (wins, races) in by_dimensions.items() if 2 * wins > races]
    others = {NAMES[method]: winners.wins(method, PUBLISHED)[0] for method in NAMES if method != "lattice"}
    rest = ", ".join(f"{name} {count}" for name, count in sorted(others.items(), key=lambda each: -each[1]) if count)
    short = [each for cell in winners.races if cell[0] in PUBLISHED and (each := winners.shortfall(cell)) is not None]
    sentences = [
        f"Here it wins {won} of the {run} races in that range{f' ({rest})' * bool(rest)}.",
        f"It takes most filter sizes at d = {_spans(led)}." if led else "At no d does it take most filter sizes.",
    ]
    if short:
        reached = f"{min(short):.1f} to {max(short):.1f} dB"
        sentences.append(f"In {len(short)} more it takes the least time, but reaches only {reached}.")
    return " ".join(sentences)


def _spans(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0])]
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _shade(method: str, lead: float, theme: Theme) -> QColor:
    strength = _PALEST + (1 - _PALEST) * min(math.log(lead, _LEADS[-1]), 1)
    return QColor.fromRgbF(*rgb_of(hue_of(method, theme)) * strength + rgb_of(theme["plane"]) * (1 - strength))


def _mark(sketch: Sketch, place: np.ndarray) -> None:
    sketch.circle(place, 3.5, hue_of("lattice", sketch.theme), "canvas", 1)


def _swatch(sketch: Sketch, square: QRectF, colour: QColor, letter: str, name: str = "") -> None:
    painter = sketch.painter
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(square, 3, 3)
    if letter:
        sketch.text(np.array(square.center().toTuple()), letter, ink_on(colour), bold=True)
    if name:
        painter.setFont(shared_font(small=True))
        painter.setPen(sketch.theme["text"])
        painter.drawText(square.adjusted(26, 0, 120, 0), Align.AlignVCenter | Qt.TextFlag.TextDontClip, name)


def _draw_finish(notes: Notes, area: QRectF, finish: Finish, finishes: list[Finish]) -> None:
    shortest, longest = min(each.seconds for each in finishes) / 2, max(each.seconds for each in finishes)
    length = (area.width() - NAME_WIDTH - 132) * math.log(finish.seconds / shortest, longest / shortest)
    notes.write(area, NAMES[finish.method], "muted")
    bar = QRectF(area.left() + NAME_WIDTH - 8, area.top() + 5, length, area.height() - 10)
    notes.fill(bar, hue_of(finish.method, notes.theme) if finish.state == "finished" else "hover", 2)
    effort = f", effort {finish.effort}" * (finish.method != "lattice")
    texts = {
        "finished": f"{duration(finish.seconds)}, {finish.decibels or 0:.0f} dB{effort}",
        "inaccurate": f"{duration(finish.seconds)}, only {math.floor(finish.decibels or 0)} dB",
        "stopped": f"stopped at {duration(finish.seconds)}",
        "skipped": "too large to start",
    }
    colour = "text" if finish.state == "finished" else "muted"
    notes.write(area.adjusted(area.width() - 136, 0, 0, 0), texts[finish.state], colour, Align.AlignRight)
