"""Draws the topic in view, and glides when its stage changes."""

import html
import textwrap

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import QPainter
from vispy import gloo

from latticescope import locate
from latticescope.lattice.basis import lower, remainder_of, vertices_near
from latticescope_app.views.figures import LINE
from latticescope_app.views.lettering import draw_digit, draw_typeset, typeset, vector
from latticescope_app.views.opengl import largest_point
from latticescope_app.views.stepped_canvas import SteppedCanvas
from latticescope_app.views.tracing import fade
from latticescope_app.workspaces.lattice.lens import Lens, Pose
from latticescope_app.workspaces.lattice.passes import DiscPass, Tiling, in_sight, inside_rim, rim_sigmas, set_tiling
from latticescope_app.workspaces.lattice.paths import trace_discs, trace_tiling
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.topics.topic import Topic

_GLIDE_MS = 480
_HEADER, _FOOTER, _MARGIN = 112, 46, 16
_DIGITS_FROM_PX = 44  # the length of an edge
_HOVER_PX = 14


class Stage(SteppedCanvas):
    least_width = 540

    def __init__(self) -> None:
        super().__init__("tiling.frag")
        self.topic: Topic | None = None
        self._discs: DiscPass | None = None
        self._glide_from: Pose | None = None
        self._held: float | None = None  # how far into the glide, where a clip keeps the time
        self.glide = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_GLIDE_MS)
        self.glide.setEasingCurve(QEasingCurve.Type.InOutSine)
        self.glide.valueChanged.connect(self.redraw)

    def show_topic(self, topic: Topic | None) -> None:
        if topic and self.topic and topic.stage_names != self.topic.stage_names:
            pose, target = self.lens.pose, topic.pose(self.area)
            self.glide.stop()
            self._glide_from = None
            if topic.dimensions == self.topic.dimensions:
                self._glide_from = pose if type(topic) is type(self.topic) else pose._replace(progress=target.progress)
                if self._held is None:
                    self.glide.start()
        self.topic = topic
        self.redraw()

    @property
    def is_settled(self) -> bool:
        return self.glide.state() != QVariantAnimation.State.Running

    def hold(self, share: float) -> bool:
        self._held = self.glide.easingCurve().valueForProgress(share)
        self.redraw()
        return self._glide_from is not None

    @property
    def _glided(self) -> float:
        if self._held is not None:
            return self._held
        return 1 if self.is_settled else float(self.glide.currentValue())

    @property
    def area(self) -> QRectF:
        """What the caption and the buttons leave free."""
        return QRectF(0, _HEADER, self.width(), max(self.height() - _HEADER - _FOOTER, 100))

    @property
    def lens(self) -> Lens:
        assert self.topic is not None
        pose = self.topic.pose(self.area)
        if self._glide_from and self._glided < 1:
            pose = self._glide_from.toward(pose, self._glided)
        return Lens(pose, self.area)

    def prepare(self) -> bool:
        if self.topic is None:
            return False
        self._lens = self.lens  # one for the whole of a frame
        self._tiling = self.topic.tiling(self._lens) if self.topic.dimensions == 2 else Tiling(opacity=0)
        self._seen = in_sight(self.topic.discs(self._lens, self.theme), (self.width(), self.height()))
        return True

    def draw_passes(self) -> None:
        assert self.topic is not None
        pixel = 1 / self.devicePixelRatioF()
        if self._tiling.opacity:
            set_tiling(self.screen_pass, self._tiling, self._lens, self.theme, pixel)
            super().draw_passes()
        else:
            gloo.clear((*self.theme.rgb("canvas"), 1))
        self._discs = self._discs or DiscPass()
        self._discs.draw(self._seen, (self.width(), self.height()), pixel)

    @property
    def outgrows_opengl(self) -> bool:
        widest = 2 * self._seen[:, 2].max(initial=0) * self.devicePixelRatioF() + 2
        return super().outgrows_opengl or widest > largest_point()

    def trace(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._tiling.opacity:
            trace_tiling(Sketch(painter, self.theme, self._lens), self._tiling, QRectF(self.rect()))
        trace_discs(painter, self._seen)

    def annotate(self, painter: QPainter) -> None:
        assert self.topic is not None
        lens, sketch = self._lens, Sketch(painter, self.theme, self._lens)
        if self._tiling.opacity and self._tiling.vertex_radius(lens) >= 7 and lens.scale >= _DIGITS_FROM_PX:
            self._write_digits(sketch)
        self.topic.draw(sketch)
        self._write_caption(painter, self.topic.caption)
        is_lost = self.topic.moves_point and self._glided == 1 and not lens.shows(lens.place(self.topic.position), 40)
        self._write_footnotes(sketch, self.topic.footnotes + ["The point is out of view. F finds it."] * is_lost)
        if self.pointer is not None:
            self._name_vertex(sketch, self.pointer)
        sketch.labels.write(painter, self.theme["canvas"])

    def _write_digits(self, sketch: Sketch) -> None:
        lens = self._lens
        radius = min(rim_sigmas(lens), float(np.hypot(self.width(), self.height())) / lens.scale)
        vertices = vertices_near(lens.centre[:2], radius)
        vertices = vertices[lens.shows(lens.at(vertices), _FOOTER)]
        places, opacities = lens.at(vertices), self._tiling.opacity * inside_rim(lens, lower(vertices))
        sketch.labels.avoid(places[opacities > 0.5], 7)
        for place, remainder, opacity in zip(places.tolist(), remainder_of(vertices).tolist(), opacities, strict=True):
            if opacity:
                sketch.painter.setOpacity(opacity)
                draw_digit(sketch.painter, QPointF(*place), remainder)
        sketch.painter.setOpacity(1)

    def _write_footnotes(self, sketch: Sketch, lines: list[str]) -> None:
        for place, line in enumerate(reversed(lines), 1):
            typed, corner = typeset(html.escape(line)), QPointF(_MARGIN, self.area.bottom() - place * LINE)
            plate = QRectF(corner, typed[0].size()).adjusted(-5, -2, 5, 2)
            sketch.labels.avoid_area(plate)
            sketch.painter.fillRect(plate, sketch.colour("canvas", 0.85))
            draw_typeset(sketch.painter, corner, typed, self.theme["muted"])

    def _write_caption(self, painter: QPainter, caption: str) -> None:
        typed = typeset(caption, self.width() - 2 * _MARGIN, small=False)
        bottom = 48 + typed[0].size().height()
        for solid, clear, edge in (bottom, bottom + 22, 0), (self.height() - 30, self.area.bottom(), self.height()):
            fade(painter, self.width(), (clear, solid, edge), self.theme["canvas"])
        draw_typeset(painter, QPointF(_MARGIN, 46), typed, self.theme["text"])

    def _name_vertex(self, sketch: Sketch, pointer: QPointF) -> None:
        lens, candidates = self._lens, sketch.vertices
        if self._tiling.opacity > 0.2:
            around = locate(lens.position_at(pointer, lens.centre[:2])[None]).vertices[0]
            around = around[inside_rim(lens, lower(around)) > 0]
            candidates = [*candidates, *zip(lens.at(around), around, strict=True)]
        distances = [np.linalg.norm(place - pointer.toTuple()) for place, _ in candidates]
        if min(distances, default=np.inf) <= _HOVER_PX:
            place, vertex = candidates[int(np.argmin(distances))]
            sketch.circle(place, 14, None, "text")
            text = textwrap.fill(f"{vector(vertex)}, remainder {remainder_of(vertex)}", 64)
            sketch.label(place, text, away=[0, -1], gap=17)
