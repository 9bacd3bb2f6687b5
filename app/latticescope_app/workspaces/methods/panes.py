"""The Structures topic: a pane for each method, with the probe's weights on the same points."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath, QPen

from latticescope.gauss import METHODS
from latticescope_app.views.colours import by_sign, by_value, image_of
from latticescope_app.views.figures import LINE, Align, shared_font, signed
from latticescope_app.views.notes import Notes
from latticescope_app.views.sketch import Sketch
from latticescope_app.workspaces.methods.comparison import Comparison
from latticescope_app.workspaces.methods.scatter import SIZE, Scatter
from latticescope_app.workspaces.methods.settings import HOW, NAMES, method_in
from latticescope_app.workspaces.methods.stage import Stage, duration, hue_of
from latticescope_app.workspaces.methods.workspace import Explanation

_GAP, _TITLE = 6, 20
_FAINTEST = 0.01  # of the largest weight. A point with less stays dim
_REACH_SIGMAS = 4
_STEPS = 32  # of a colour scale. Points of one colour are drawn together
_CAPTIONS = {
    "Weights": "Coloured points make the probe's result, and its own cell is outlined.",
    "Error": "Each weight is set against the true Gaussian's.",
    "Result": "Each point has its filtered value.",
}


@dataclass(frozen=True, eq=False)
class Panes:
    view: Mapping[str, Any]
    given: Scatter
    comparison: Comparison
    probe: Explanation | None
    is_pinned: bool

    @property
    def caption(self) -> str:
        if method := method_in(self.view):
            return f"<b>{METHODS[method].title}.</b> {HOW[method]} {_CAPTIONS[self.view['colour']]}"
        return f"<b>One sum, six structures.</b> {_CAPTIONS[self.view['colour']]} {self.given.origin}."

    @property
    def heading(self) -> tuple[str, str, str]:
        if self.probe is None:
            return "Six ways to one sum", "d = 2", "Point at a pane to see a point's weights."
        hint = "Click to move it, or Esc to release it." if self.is_pinned else "Click to pin it."
        return "Six ways to one sum", "d = 2", f"Point {self.probe.index}. {hint}"

    def frames(self, area: QRectF) -> dict[str, QRectF]:
        """In as many columns as makes the points largest."""
        methods = [method] if (method := method_in(self.view)) else list(METHODS)

        def first(columns: int) -> QRectF:
            rows = -(-len(methods) // columns)
            return QRectF(0, 0, (area.width() + _GAP) / columns - _GAP, (area.height() + _GAP) / rows - _GAP)

        columns = max((1, 2, 3), key=lambda columns: _scale(first(columns)))
        frame = first(columns).translated(area.topLeft())
        return {
            method: frame.translated(
                place % columns * (frame.width() + _GAP), place // columns * (frame.height() + _GAP)
            )
            for place, method in enumerate(methods)
        }

    def on_screen(self, frame: QRectF, positions: np.ndarray) -> np.ndarray:
        centre = frame.center().x(), frame.center().y() + _TITLE / 2
        return centre + (positions * self.comparison.sigma - SIZE / 2) * [1, -1] * _scale(frame)

    def point_at(self, stage: Stage, place: QPointF, *, clicks: bool) -> None:
        for frame in self.frames(stage.area).values():
            if frame.contains(place):
                gaps = np.linalg.norm(self.on_screen(frame, self.comparison.positions) - place.toTuple(), axis=1)
                return (stage.clicked if clicks else stage.hovered).emit(int(gaps.argmin()))
        return stage.hovered.emit(None)

    # The canvas

    def draw(self, sketch: Sketch) -> None:
        for method, frame in self.frames(sketch.area).items():
            sketch.painter.setPen(Qt.PenStyle.NoPen)
            sketch.painter.setBrush(sketch.theme["plane"])
            sketch.painter.drawRoundedRect(frame, 6, 6)
            self._draw_title(sketch, method, frame)
            sketch.painter.setClipRect(frame.adjusted(1, _TITLE, -1, -1))
            self._draw_structure(sketch, method, frame)
            self._draw_points(sketch, method, frame)
            sketch.painter.setClipping(False)

    def _draw_title(self, sketch: Sketch, method: str, frame: QRectF) -> None:
        painter, line = sketch.painter, QRectF(frame.left() + 20, frame.top() + 1, frame.width() - 28, _TITLE)
        sketch.circle(np.array([frame.left() + 11, line.center().y()]), 4, hue_of(method, sketch.theme))
        for text, side, colour in (
            (NAMES[method], Align.AlignLeft, "text"),
            (self.comparison.entries[method].structure.summary, Align.AlignRight, "muted"),
        ):
            painter.setFont(shared_font(small=True, bold=colour == "text"))
            painter.setPen(sketch.theme[colour])
            painter.drawText(line, side | Align.AlignVCenter, text)

    def _draw_structure(self, sketch: Sketch, method: str, frame: QRectF) -> None:
        structure, hue = self.comparison.entries[method].structure, hue_of(method, sketch.theme)
        hue = hue if sketch.theme.name == "dark" else hue.darker(135)
        cells = self.on_screen(frame, structure.cells)
        sketch.lines(self.on_screen(frame, structure.lines), sketch.colour(hue, 0.25))
        sketch.painter.strokePath(_outlines(cells), QPen(sketch.colour(hue, 0.45), 1))
        _dots(sketch, self.on_screen(frame, structure.nodes), hue, 0.8 * _dot_size(frame), Qt.PenCapStyle.SquareCap)

    def _draw_points(self, sketch: Sketch, method: str, frame: QRectF) -> None:
        places, size = self.on_screen(frame, self.comparison.positions), _dot_size(frame)
        levels, stands_out = self._levels(method)
        _dots(sketch, places[~stands_out], sketch.colour("muted", 0.5), 0.7 * size)
        steps, colours = (levels * (_STEPS - 1)).round().astype(int), self._scale_colours(sketch)
        for step in np.unique(steps[stands_out]):
            _dots(sketch, places[stands_out & (steps == step)], QColor.fromRgbF(*colours[step]), 1.25 * size)
        if self.probe:
            structure = self.comparison.entries[method].structure
            sketch.polygon(self.on_screen(frame, structure.cells[structure.homes[self.probe.index]]), None, "text", 1.6)
            sketch.circle(places[self.probe.index], _scale(frame) * self.comparison.sigma, None, "weight", 1)
            sketch.circle(places[self.probe.index], size + 1, "glow", QColor("black"), 1.2)

    def _levels(self, method: str) -> tuple[np.ndarray, np.ndarray]:
        """Each point's place on the colour scale, and whether it is coloured at all."""
        if self.view["colour"] == "Result" or self.probe is None:
            result = self.comparison.entries[method].result
            return result.clip(0, 1), np.full(len(result), self.view["colour"] == "Result")
        true, own = self.comparison.true_weights[self.probe.index], self.probe.weights[method]
        levels = own / true.max() if self.view["colour"] == "Weights" else (1 + (own - true) / self._worst_error) / 2
        return levels.clip(0, 1), np.maximum(own, true) > _FAINTEST * true.max()

    @property
    def _worst_error(self) -> float:
        """Of the methods in view."""
        assert self.probe is not None
        methods = [method] if (method := method_in(self.view)) else METHODS
        true = self.comparison.true_weights[self.probe.index]
        return max(*(np.abs(self.probe.weights[each] - true).max() for each in methods), 1e-6)

    def _scale_colours(self, sketch: Sketch) -> np.ndarray:
        is_signed = self.view["colour"] == "Error"
        return by_sign(np.linspace(-1, 1, _STEPS), sketch.theme) if is_signed else by_value(np.linspace(0, 1, _STEPS))

    # The sheet

    def explain(self, notes: Notes) -> None:
        comparison, probe = self.comparison, self.probe
        notes.section("The same sum", "Σ <i>wv</i> ÷ Σ <i>w</i>, with <i>w</i> = exp(−<i>r</i>²/2)")
        notes.header("time", "accuracy", "at the probe")
        for method, entry in comparison.entries.items():
            result = f"{entry.result[probe.index]:.4f}" if probe else ""
            notes.cells(NAMES[method], [duration(entry.seconds), f"{entry.decibels:.0f} dB", result])
        notes.cells("float64", ["", "", f"{comparison.true_result[probe.index]:.4f}" if probe else ""], boxed=False)
        notes.text("Times on so few points are mostly fixed costs. The winner map races 65,536.")
        if probe:
            notes.section("Weight against distance", f"<i>r</i> from 0 to {_REACH_SIGMAS}σ")
            notes.drawing(196, self._draw_profiles)
        if probe or self.view["colour"] == "Result":
            notes.section({"Weights": "Weight", "Error": "Weight − true weight"}.get(self.view["colour"], "Result"))
            notes.drawing(28, self._draw_scale)
        notes.text("Small squares are where a method keeps its sums. The ring's radius is σ. Grey curves are exact.")

    def _draw_profiles(self, sketch: Sketch, area: QRectF) -> None:
        assert self.probe is not None
        positions, peak = self.comparison.positions, self.comparison.true_weights[self.probe.index].max()
        distances = np.linalg.norm(positions - positions[self.probe.index], axis=1)
        near, radii = distances < _REACH_SIGMAS, np.linspace(0, _REACH_SIGMAS, 40)
        frames = self.frames(area) if method_in(self.view) else _in_threes(area)
        top = max(1.15, *(self.probe.weights[method].max() / peak for method in frames))
        for method, frame in frames.items():
            sketch.painter.fillRect(frame, sketch.theme["raised"])
            corner = np.array([frame.left() + 5, frame.bottom() - 5])
            scale = (frame.width() - 10) / _REACH_SIGMAS, (10 - frame.height()) / top
            curve = corner + np.column_stack([radii, np.exp(-(radii**2) / 2)]) * scale
            sketch.painter.strokePath(pg.arrayToQPath(*curve.T), QPen(sketch.theme["muted"], 1))
            dots = corner + np.column_stack([distances, self.probe.weights[method] / peak])[near] * scale
            _dots(sketch, dots, hue_of(method, sketch.theme).darker(100 if sketch.theme.name == "dark" else 125), 2.6)
            sketch.text(np.array([frame.right() - 27, frame.top() + 11]), NAMES[method])

    def _draw_scale(self, sketch: Sketch, area: QRectF) -> None:
        ends = 0.0, 1.0
        if self.probe and self.view["colour"] != "Result":
            peak = self.comparison.true_weights[self.probe.index].max()
            ends = (0, peak) if self.view["colour"] == "Weights" else (-self._worst_error, self._worst_error)
        strip = image_of(self._scale_colours(sketch)[None])
        sketch.painter.drawImage(QRectF(area.left(), area.top(), area.width(), 10), strip)
        sketch.painter.setFont(shared_font(small=True))
        sketch.painter.setPen(sketch.theme["muted"])
        for end, side in zip(ends, (Align.AlignLeft, Align.AlignRight), strict=True):
            sketch.painter.drawText(QRectF(area.left(), area.top() + 12, area.width(), LINE), side, signed(end, ".2g"))


def _scale(frame: QRectF) -> float:
    return min(frame.width() / SIZE[0], (frame.height() - _TITLE) / SIZE[1])


def _dot_size(frame: QRectF) -> float:
    return 1.6 * _scale(frame) ** 0.6


def _in_threes(area: QRectF) -> dict[str, QRectF]:
    width, height = (area.width() + 4) / 3, (area.height() + 4) / 2
    return {
        method: QRectF(area.left() + place % 3 * width, area.top() + place // 3 * height, width - 4, height - 4)
        for place, method in enumerate(METHODS)
    }


def _outlines(cells: np.ndarray) -> QPainterPath:
    closed = np.concatenate([cells, cells[:, :1]], axis=1)
    joined = np.arange(closed.size // 2) % closed.shape[1] < cells.shape[1]
    return pg.arrayToQPath(*closed.reshape(-1, 2).T, connect=joined.astype(np.int32))


def _dots(
    sketch: Sketch, places: np.ndarray, colour: QColor, size: float, cap: Qt.PenCapStyle = Qt.PenCapStyle.RoundCap
) -> None:
    sketch.painter.setPen(QPen(colour, size, c=cap))
    sketch.painter.drawPointsNp(*np.ascontiguousarray(places.T))
