"""A cloud under eye-dome lighting, coloured by a field, with strokes and the probe's weights on it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter

from latticescope_app.views.camera import Camera, focal_pixels
from latticescope_app.views.canvas import Canvas
from latticescope_app.views.legend import Legend
from latticescope_app.views.opengl import texture
from latticescope_app.views.overlay import Overlay
from latticescope_app.views.point_buffer import DEPTH_SPAN, PointBuffer
from latticescope_app.views.scale_bar import draw_scale_bar
from latticescope_app.views.scene import Scene

Align = Qt.AlignmentFlag

_TABLE_WIDTH = 2048
_FIELD, _STROKE, _GLOW, _DIMMED = range(4)  # the channels of the table of marks
_REFINE_AFTER_MS = 70
_DOME_STRENGTH = 110
_GRAIN = 1.0
_LEAST_PROBE_PX = 14
_TAG_PITCH = 26
STRIP_PX = 34  # the buttons along the top


class CloudView(Canvas):
    """Reads `orbit`, `flat` and `point_size` from the page's view. `CloudTools` gives it a pointer."""

    def __init__(self) -> None:
        super().__init__("cloud.frag")
        self.scene: Scene | None = None
        self.view: Mapping[str, Any] = {}
        self.legend: Legend | None = None
        self.overlay: Overlay | None = None
        self.note = self.hint = self.cursor_text = ""
        self.only: np.ndarray | None = None  # the slots of the points that are drawn, if not all are
        self.strip_count = 0
        self._tint: np.ndarray | None = None
        self._lit: np.ndarray | None = None
        self._points = PointBuffer()
        self._sketched: object = None
        self._probe_dims = True
        self._probe: tuple[np.ndarray, float] | None = None  # in the scene's units
        self._tables = {"colours": np.zeros((1, 4), np.uint8), "marks": np.zeros((1, 4), np.uint8)}
        self._marked: set[int] = set()  # the channels that are not all 0
        self._palette = np.zeros((2, 256, 3), np.uint8)
        self._textures = {name: texture() for name in ("colours", "marks", "palette")}
        self._stale = set(self._textures)
        self._refining = QTimer(self, singleShot=True)
        self._refining.timeout.connect(self._refine)

    @property
    def camera(self) -> Camera:
        return Camera(*self.view["orbit"])._replace(is_flat=bool(self.view.get("flat"))).limited()

    @property
    def is_settled(self) -> bool:
        return self.scene is None or (self._sketched == self._framing and self._points.is_complete)

    @property
    def points_drawn(self) -> int:
        return self._points.drawn

    def show_scene(self, scene: Scene, note: str) -> None:
        self.scene, self.note, self.legend, self._sketched, self._probe = scene, note, None, None, None
        self._points.load(scene)
        # Texel 0 is the background's.
        texels = math.ceil((len(scene.shown) + 1) / _TABLE_WIDTH) * _TABLE_WIDTH
        self._tables = {name: np.zeros((texels, 4), np.uint8) for name in self._tables}
        self.overlay = self._lit = self.only = None
        self._marked.clear()
        self._fill_colours(scene, None)
        self._changed("marks")

    def _fill_colours(self, scene: Scene, tint: np.ndarray | None) -> None:
        self._tint, colours = tint, scene.colours if tint is None else tint
        table = self._tables["colours"][1 : len(scene.shown) + 1]
        for channel in range(3):  # several times faster than copying such short rows
            table[:, channel] = 128 if colours is None else colours[:, channel]
        self._changed("colours")

    def show_only(self, wanted: np.ndarray | None) -> None:
        """Leave out the shown points for which this is false, so that what lies behind them can be seen and painted."""
        only = None if wanted is None else np.flatnonzero(wanted)
        if only is not self.only and (only is None or self.only is None or not np.array_equal(only, self.only)):
            self.only, self._sketched = only, None
            self._points.draw_only(only)
            self.redraw()

    def show_hint(self, text: str) -> None:
        if text != self.hint:
            self.hint = text
            self.update()

    def show_cursor(self, text: str) -> None:
        """Where the pointer is."""
        if text != self.cursor_text:
            self.cursor_text = text
            self.update()

    def show_view(self, view: Mapping[str, Any]) -> None:
        if view != self.view:
            if view["orbit"] != self.view.get("orbit"):  # another point is under the cursor now
                self.cursor_text = ""
            self.view = view
            self.redraw()

    def show_field(self, levels: np.ndarray | None, legend: Legend | None, tint: np.ndarray | None = None) -> None:
        """For each shown point, 1 plus its colour's place in the legend, or 0 for the point's own colour.

        tint: (shown points, 3) uint8, in place of their own colours.
        """
        self.legend = legend
        if self.scene is not None and tint is not self._tint:
            self._fill_colours(self.scene, tint)
        self._mark(
            _FIELD,
            slice(0, 0 if levels is None else len(levels)),
            levels,
            None if legend is None else legend.colours,
        )

    def show_strokes(self, points: np.ndarray, levels: np.ndarray, colours: np.ndarray) -> None:
        self._mark_points(_STROKE, points, levels, colours)

    def show_probe(self, xyz: np.ndarray, radius: float, points: np.ndarray, glow: np.ndarray | None) -> None:
        """`xyz` and `radius` are in the cloud's units. With no `glow` it is only a ring, and dims nothing."""
        self._probe_dims = glow is not None
        self._probe = None if self.scene is None else (self.scene.place(xyz), radius / self.scene.radius)
        self._mark_points(_GLOW, points, np.zeros(len(points), np.uint8) if glow is None else glow, None)

    def hide_probe(self) -> None:
        if self._probe is not None:
            self._probe = None
            self._mark(_GLOW, slice(0), None, None)

    def show_lit(self, lit: np.ndarray | None) -> None:
        """Dim the shown points for which this is false."""
        if lit is not self._lit:
            self._lit = lit
            self._mark(_DIMMED, slice(0, 0 if lit is None else len(lit)), None if lit is None else ~lit, None)

    def show_overlay(self, overlay: Overlay | None) -> None:
        """The points are not shaded again for it."""
        if overlay is not self.overlay:
            self.overlay = overlay
            self.update()

    def _mark_points(self, channel: int, points: np.ndarray, levels: np.ndarray, colours: np.ndarray | None) -> None:
        if self.scene is not None:
            slots = self.scene.slots[points]
            self._mark(channel, slots[slots >= 0], levels[slots >= 0], colours)

    def _mark(
        self, channel: int, slots: np.ndarray | slice, levels: np.ndarray | None, colours: np.ndarray | None
    ) -> None:
        marks = self._tables["marks"][1:, channel]
        if channel in self._marked:
            marks[:] = 0
            self._marked.remove(channel)
            self._stale.add("marks")
        if levels is not None and len(levels):
            marks[slots] = levels
            self._marked.add(channel)
            self._stale.add("marks")
        if colours is not None:
            self._palette[channel, 1 : len(colours) + 1] = colours
        self._changed("palette")

    def _changed(self, *names: str) -> None:
        self._stale.update(names)
        self.redraw()

    def slots_in(self, area: QRectF) -> tuple[np.ndarray, np.ndarray]:
        """For each pixel of `area` that shows a point: the point's place in the scene, and the pixel's (x, y)."""
        if self._sketched is None:
            return np.zeros(0, np.int32), np.zeros((0, 2))
        ratio = self.devicePixelRatioF()
        edges = area.left(), area.top(), area.right(), area.bottom()
        left, top, right, bottom = (max(round(each * ratio), 0) for each in edges)
        slots = self._points.slots()[top : bottom + 1, left : right + 1]
        rows, columns = np.nonzero(slots >= 0)
        return slots[rows, columns], np.column_stack([columns + left, rows + top]) / ratio

    @property
    def _framing(self) -> object:
        return self.camera, self.device_size, self.view["point_size"]

    def prepare(self) -> bool:
        if self.scene is None or not self.view:
            return False
        if self._sketched != self._framing:
            self._sketched = self._framing
            self._points.sketch(
                self.camera,
                self.device_size,
                min(max(self.view["point_size"], 0.1), 10),
                self.devicePixelRatioF(),
            )
            self._refining.start(_REFINE_AFTER_MS)
        while self._stale:
            name = self._stale.pop()
            texels = self._palette if name == "palette" else self._tables[name].reshape(-1, _TABLE_WIDTH, 4)
            self._textures[name].set_data(texels)
            self.screen_pass[f"u_{name}"] = self._textures[name]
        self.screen_pass["u_table_size"] = _TABLE_WIDTH, len(self._tables["marks"]) // _TABLE_WIDTH
        self.screen_pass["u_numbers"], self.screen_pass["u_depth"] = (
            self._points.front.colour,
            self._points.front.depth,
        )
        self.screen_pass["u_grain"] = _GRAIN if self.legend and self.legend.names else 0  # a scale must stay true
        self.screen_pass["u_dome_step"] = 1.4 / self.width(), 1.4 / self.height()
        self.screen_pass["u_dome_strength"] = _DOME_STRENGTH * DEPTH_SPAN
        return True

    def draw_passes(self) -> None:
        if not self._probe_dims:
            self.screen_pass["u_probe"] = 0, 0, 0
        super().draw_passes()

    def _refine(self) -> None:
        if self._sketched == self._framing and not self._points.is_complete:
            self._points.refine()
            if self._points.is_complete:
                self.redraw()
            else:
                self._refining.start(0)

    def probe_circle(self) -> tuple[QPointF, float] | None:
        if self._probe is None:
            return None
        x, y, scale = self.camera.project(self._probe[0], self.width(), self.height())
        return (QPointF(x, y), max(self._probe[1] * scale, _LEAST_PROBE_PX)) if scale else None

    def annotate(self, painter: QPainter) -> None:
        self.mark_probe(painter)
        above_note = QRectF(self.rect()).adjusted(0, 0, 0, -_TAG_PITCH * bool(self.note))
        if self.scene and not (self.overlay and self.overlay.near):  # whose loupe is in that corner
            pixels = focal_pixels(self.width(), self.height()) / self.camera.distance / self.scene.radius
            draw_scale_bar(painter, above_note, pixels, self.scene.unit, is_exact=self.camera.is_flat)
            if self.cursor_text:
                corner = Align.AlignBottom | Align.AlignLeft
                self.tag(painter, self.cursor_text, corner, above_note.adjusted(0, 0, 0, -_TAG_PITCH))
        if self.overlay and self.scene:
            self.overlay.draw(painter, self.scene, self.camera, QRectF(self.rect()))
        if self.legend:
            self.legend.draw(painter, QRectF(self.rect()))
        if self.note:
            self.tag(painter, self.note, Align.AlignBottom | Align.AlignLeft)
        if self.hint:
            under_strips = QRectF(self.rect()).adjusted(0, STRIP_PX * self.strip_count, 0, 0)
            self.tag(painter, self.hint, Align.AlignTop | Align.AlignHCenter, under_strips)
