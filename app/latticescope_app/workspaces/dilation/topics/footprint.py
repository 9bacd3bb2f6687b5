"""One output's footprint in a pane: the counts in its cells, their key, and the taps that lead there."""

from functools import cached_property, lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from latticescope.convolution.stacks import Layer, stack_windows
from latticescope.convolution.usage import Coverage, Level, coverage, trace
from latticescope_app.views.colours import by_value, rgb_of
from latticescope_app.views.figures import Align
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.dilation.drawing import Drawing, brief, counted
from latticescope_app.workspaces.dilation.panes import HOLE, Pane, sampled
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.layers import short_name

_GAP, _TITLE, _KEY, _FOOT = 16, 20, 24, 60
_TAPS_SHARE = 0.24  # of the area's height
_DOTS_FROM_PX = 6  # the side of a cell
_MOST_LINES = 160  # of one layer's taps. More would be a blot
_MOST_NUMBERS = 700
_NAMES_FROM_PX = 15  # between rows

_trace = lru_cache(16)(trace)  # a slider changes only one of the stacks, and the camera neither


class Footprints:
    """Where they lie side by side: each with a title, a frame, a key and its taps, above room for a thumbnail."""

    def __init__(self, area: QRectF, count: int) -> None:
        self._taps_height, width = round(_TAPS_SHARE * area.height()), (area.width() + _GAP) // count - _GAP
        height = area.height() - self._taps_height - _TITLE - _KEY - _FOOT
        lefts = area.left() + (width + _GAP) * np.arange(count)
        self.frames = [QRectF(left, area.top() + _TITLE, width, height) for left in lefts]

    def title(self, frame: QRectF) -> QRectF:
        return QRectF(frame.left(), frame.top() - _TITLE, frame.width(), _TITLE - 4)

    def key(self, frame: QRectF) -> QRectF:
        return QRectF(frame.left(), frame.bottom() + 2, frame.width(), _KEY - 4)

    def taps(self, frame: QRectF) -> QRectF:
        return QRectF(frame.left(), frame.bottom() + _KEY, frame.width(), self._taps_height)


class Footprint:
    def __init__(self, layers: tuple[Layer, ...], scene: Scene, pixel: tuple[int, int], level: int = 0) -> None:
        """`level` 0 shows the input, and i the output of layer i."""
        self.layers, self.level = layers, min(level, len(layers))
        self.across, self.down = _trace(layers, scene.width, pixel[0]), _trace(layers, scene.height, pixel[1])

    @property
    def usage(self) -> tuple[Level, Level]:
        return self.across[self.level], self.down[self.level]

    def coverage_at(self, level: int) -> Coverage:
        return coverage(
            *(each.counts[each.inside.start : each.inside.stop] for each in (self.down[level], self.across[level]))
        )

    @cached_property
    def coverage(self) -> Coverage:
        return self.coverage_at(self.level)

    def result_pane(self, pane: Pane, result: Picture, corner: tuple[int, int] = (0, 0)) -> Pane:
        """The stack's output in place of the photo, with each value over the pixels at its centre."""
        origin = QPointF(pane.edge(0, self.across[-1], corner[0]), pane.edge(1, self.down[-1], corner[1]))
        return Pane(pane.area, result, origin, pane.scale * self.across[-1].jump)

    def count_at(self, pane: Pane, place: QPointF) -> int | None:
        """None outside the field."""
        across, down = self.usage
        x, y = int(np.floor(pane.cell(0, across, place.x()))), int(np.floor(pane.cell(1, down, place.y())))
        return int(across.counts[x]) * int(down.counts[y]) if x in across.inside and y in down.inside else None

    def outline(self, pane: Pane, level: int) -> QRectF:
        """Of a level's field, cut off a little outside the pane."""
        (left, right), (top, bottom) = (
            pane.edge(axis, each, np.array([each.field.start, each.field.stop], float))
            for axis, each in enumerate((self.across[level], self.down[level]))
        )
        return QRectF(left, top, right - left, bottom - top) & pane.area.adjusted(-9, -9, 9, 9)

    def draw(self, drawing: Drawing, pane: Pane, *, has_counts: bool = True) -> None:
        with drawing.clipped(pane.area):
            if has_counts:
                self._write_counts(drawing, pane)
            drawing.box(self.outline(pane, self.level).adjusted(-1, -1, 1, 1), None, QColor(255, 255, 255, 190), 1, 1)
            drawing.marker(self.outline(pane, -1).adjusted(-0.5, -0.5, 0.5, 0.5))

    def draw_key(self, drawing: Drawing, line: QRectF) -> None:
        found = self.coverage
        drawing.key(line, ("Read 0", counted(found.most, "time")), counted(found.holes, "hole"))

    def name_count(self, drawing: Drawing, pane: Pane, place: QPointF) -> None:
        if (count := self.count_at(pane, place)) is not None:
            text = f"read {count:,} time{'s' * (count > 1)}" if count else "a hole: never read"
            drawing.label(np.array(place.toTuple()), text, away=[0.4, -1])

    def _seen(self, pane: Pane, axis: int, level: Level) -> tuple[np.ndarray, np.ndarray]:
        """The cells of the field that lie wholly in the pane, and their middles."""
        low, high = (pane.area.top(), pane.area.bottom()) if axis else (pane.area.left(), pane.area.right())
        first, stop = np.ceil(pane.cell(axis, level, low)), np.floor(pane.cell(axis, level, high))
        cells = np.arange(max(int(first), level.inside.start), min(int(stop), level.inside.stop))
        return cells, pane.edge(axis, level, cells + 0.5)

    def _write_counts(self, drawing: Drawing, pane: Pane) -> None:
        (across, down), most = self.usage, self.coverage.most
        side = across.jump * pane.scale
        if side < max(5.5 * len(brief(most)) + 0.5, 12):
            return
        (columns, xs), (rows, ys) = self._seen(pane, 0, across), self._seen(pane, 1, down)
        counts = np.multiply.outer(down.counts[rows].astype(object), across.counts[columns].astype(object))
        if np.count_nonzero(counts) <= _MOST_NUMBERS:
            drawing.numbers(xs, ys, counts, most, side)

    # The taps, along the probe's row

    def row_heights(self, area: QRectF) -> np.ndarray:
        """Of each level, with the input on top."""
        return np.linspace(area.top() + 7, area.bottom() - 7, len(self.across))

    def draw_taps(self, drawing: Drawing, pane: Pane, area: QRectF, selected: int | None = None) -> None:
        """Under `pane`, and in line with its columns. The taps of the layer `selected` stand out."""
        heights = self.row_heights(area)
        with drawing.clipped(area):
            for number, along in enumerate(stack_windows(self.layers, len(self.across[0].counts))):
                below, above = self.across[number + 1], self.across[number]
                cells = np.flatnonzero(below.counts)
                if len(cells) * along.kernel_size <= _MOST_LINES and above.jump * pane.scale > 1.5:
                    taps, inside = along.taps()[cells], along.inside()[cells]
                    ends = np.empty((*taps.shape, 2, 2))
                    ends[..., 0, 0], ends[..., 0, 1] = pane.edge(0, below, cells + 0.5)[:, None], heights[number + 1]
                    ends[..., 1, 0], ends[..., 1, 1] = pane.edge(0, above, taps + 0.5), heights[number]
                    strength = 0.15 if number < self.level else 0.9 if number == selected else 0.5
                    drawing.lines(ends[inside], drawing.colour("accent" if number == selected else "muted", strength))
            for number, level in enumerate(self.across):
                with drawing.faded(0.25 if number < self.level else 1):
                    self._draw_row(drawing, pane, level, heights[number], min(heights[1] - heights[0], 12))
        if heights[1] - heights[0] >= _NAMES_FROM_PX:
            for number, layer in enumerate(self.layers):
                line = QRectF(area.left(), heights[number : number + 2].mean() - 7, area.width(), 14)
                drawing.plated(line, short_name(layer), "accent" if number == selected else "muted")
            drawing.write(QRectF(area.left(), heights[-1] - 7, area.width(), 14), "output", "muted", Align.AlignRight)

    def _draw_row(self, drawing: Drawing, pane: Pane, level: Level, y: float, room: float) -> None:
        if (side := level.jump * pane.scale) < _DOTS_FROM_PX:
            edges = pane.cell(0, level, pane.area.left() + np.arange(pane.area.width() + 1))
            share, read, inside = sampled(level, edges).T
            holes = 1 - read / np.maximum(inside, 1e-9)
            colours = by_value(share) + holes[:, None] * (0.6 * rgb_of(QColor(HOLE)) - by_value(share))
            drawing.image(QRectF(pane.area.left(), y - room / 4, len(share), room / 2), colours[None], inside[None])
            return
        (cells, xs), radius = self._seen(pane, 0, level), min(0.36 * side, 0.36 * room)
        counts = level.counts[cells].astype(float)
        shades = by_value(counts / max(float(level.counts.max()), 1))
        for x, shade in zip(xs[counts > 0].tolist(), shades[counts > 0].tolist(), strict=True):
            drawing.circle(np.array([x, y]), radius, QColor.fromRgbF(*shade), drawing.colour("text", 0.35), 1)
        drawing.cross(np.column_stack([xs, np.full_like(xs, y)])[counts == 0], 0.5 * radius)
