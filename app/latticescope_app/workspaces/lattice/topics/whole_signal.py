"""What the topics that show a whole signal share: its framing, its probed sample, and its profile."""

from functools import cached_property
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from latticescope_app.views.plot import Curve, Plot, ticks_over
from latticescope_app.workspaces.lattice.lens import Lens, Pose
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import Tiling
from latticescope_app.workspaces.lattice.signals import WIDTH
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.studies import nearest_to
from latticescope_app.workspaces.lattice.topics.topic import Topic

_MARGIN_SIGMAS = 1.3  # around the samples, for their vertices
_PHOTO_PX, _KEY_PX = 64, 68  # the heights kept free above the lattice and below it
_PICK_PX = 40


class WholeSignal(Topic):
    controls: ClassVar[tuple[str, ...]] = ()
    camera, moves_point = "signal_", False

    @property
    def plane(self) -> np.ndarray:
        """(n, 2) the samples' positions."""
        return self.study.positions[:, :2]

    @cached_property
    def sample(self) -> int:
        """The one that is pinned or pointed at, or else the nearest to the point."""
        if self.page.probe is None and self.probe is not None:
            return self.probe.index
        return (self.page.probe or 0) if self.is_sample else nearest_to(self.point, self.plane)

    @property
    def position(self) -> np.ndarray:
        return self.plane[self.sample]

    @property
    def subject(self) -> str:
        if self.page.probe is None:
            return f"Sample {self.sample}. Click to pin it."
        return f"Sample {self.sample}{'' if self.is_sample else ', nearest to the point'}. Click to pin another."

    @property
    def footnotes(self) -> list[str]:
        axes = (
            f"Across: place ÷ σs. Up: ({self.given.quantity} − ½) ÷ σr" if self.study.signal.is_line else "Place ÷ σs"
        )
        return [axes, *self.given.notes]

    def sample_at(self, place: QPointF, lens: Lens) -> int | None:
        places, pointer = lens.place(self.plane), np.array(place.toTuple())
        nearest = nearest_to(pointer, places)
        return nearest if np.linalg.norm(places[nearest] - pointer) <= _PICK_PX else None

    @cached_property
    def bounds(self) -> np.ndarray:
        return np.array([self.plane.min(0) - _MARGIN_SIGMAS, self.plane.max(0) + _MARGIN_SIGMAS])

    def fitting_scale(self, area: QRectF) -> float:
        room = area.width(), max(area.height() - self._photo_px - _KEY_PX, 60)
        return float(min(room / np.ptp(self.bounds, axis=0)))

    def pose(self, area: QRectF) -> Pose:
        """The view's centre counts from the signal's own."""
        pose, (x, y) = super().pose(area), self.bounds.mean(0)
        return pose._replace(x=pose.x + x, y=pose.y + y, drop=(self._photo_px - _KEY_PX) / 2)

    @property
    def _photo_px(self) -> int:
        return _PHOTO_PX * (self.given.picture is not None)

    def tiling(self, lens: Lens) -> Tiling:
        return Tiling(tint=0, edges=0.09, vertices=min(0.2 + lens.scale / 100, 0.5), largest_vertex_px=2)

    def draw_source(self, sketch: Sketch) -> None:
        """The image around its scan line, with each column above its own sample."""
        lens, picture = sketch.lens, self.given.picture
        if picture is not None:
            half_width = WIDTH / 2 / self.study.page.parameters["sigma_space"]
            left, right = lens.place(np.array([[-half_width, 0], [half_width, 0]]))[:, 0]
            pixel, middle = (right - left) / picture.shape[1], lens.area.top() - 12 + _PHOTO_PX / 2
            top = middle - (self.given.row_at(self.study.page.parameters["row"]) + 0.5) * pixel
            height, width, _ = picture.shape
            image = QImage(picture.data, width, height, 3 * width, QImage.Format.Format_RGB888)
            sketch.painter.save()
            sketch.painter.setClipRect(QRectF(0, middle - _PHOTO_PX / 2, lens.area.width(), _PHOTO_PX))
            sketch.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, bool(pixel < 3))
            sketch.painter.drawImage(QRectF(left, top, right - left, pixel * len(picture)), image)
            sketch.painter.restore()
            sketch.lines(np.array([[max(left, 0), middle], [min(right, lens.area.width()), middle]]), "glow")
            sketch.point(np.array([lens.place(self.position)[0], middle]), 3.5)

    @cached_property
    def profile(self) -> np.ndarray:
        """The samples along a line through the probed one, from left to right."""
        places = self.study.signal.places
        # A strip that is just narrower than the samples' mean spacing holds one row of a grid.
        off_line = np.abs(places[:, 1:] - places[self.sample, 1:]).sum(1)
        near = np.flatnonzero(off_line < 0.5 * WIDTH / np.sqrt(len(places)))
        return near[np.argsort(places[near, 0], kind="stable")]

    def curve(self, name: str, values: np.ndarray, colour: str) -> Curve:
        """Of one number for each sample, along the profile."""
        marked = int(np.flatnonzero(self.profile == self.sample)[0])
        return Curve(name, self.plane[self.profile, 0], values[self.profile], colour, marked=marked)

    def plot_profile(self, notes: Notes, *curves: Curve) -> None:
        notes.section("The signal" if self.study.signal.is_line else "A strip through the sample", self.given.quantity)
        given = self.curve("input", self.study.signal.values, "muted")
        every = np.concatenate([[0, 1], *(each.y for each in curves)])
        Plot([given, *curves], {}, ticks_over(every.min(), every.max())).add_to(notes, 180)
