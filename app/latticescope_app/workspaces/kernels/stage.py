"""The canvas: four panes with one camera and one probe."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from latticescope.points.overhead import PIXEL
from latticescope_app.document.page import Page
from latticescope_app.views.canvas import CLICK_SLACK_PX, Canvas
from latticescope_app.views.sketch import Sketch
from latticescope_app.views.theme import PADDING
from latticescope_app.workspaces.kernels.captions import caption_heights, write_captions, write_heading
from latticescope_app.workspaces.kernels.ground import Ground, Lens
from latticescope_app.workspaces.kernels.panes import Pane
from latticescope_app.workspaces.kernels.settings import DEFAULT_VIEW, KERNELS
from latticescope_app.workspaces.kernels.site import Site
from latticescope_app.workspaces.kernels.weighing import Comparison

Key = Qt.Key

_SPANS = 4, 200  # metres
_STRIDE = 8  # pixels of a step with Shift
_STEPS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1),
}  # fmt: skip
_NOTCHES: dict[int, int] = {Key.Key_Plus: 1, Key.Key_Equal: 1, Key.Key_Minus: -1}
_LEAST_PANE_PX = 60


class Stage(Canvas):
    least_width = 600
    gestures: ClassVar[Mapping[str, str]] = {
        "Click": "Pin the probe",
        "Arrows": "Move the probe; with Shift, by 2 m",
        "Drag": "Pan",
        "Scroll, +, −": "Zoom",
    }

    def __init__(self) -> None:
        super().__init__("backdrop.frag")
        self.comparison: Comparison | None = None
        self.ground: Ground | None = None
        self._view: Mapping[str, Any] = DEFAULT_VIEW
        self._pinned: int | None = None
        self._pressed_at = self._last_at = QPointF()
        self._is_panning = False
        self.setAccessibleName("One place under four kernels")

    def show_site(self, site: Site) -> None:
        self.ground = Ground(site)
        self.show_comparison(None)

    def show_page(self, page: Page) -> None:
        self._pinned = page.probe
        if page.view != self._view:
            self._view = page.view
            self.update()

    def show_comparison(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        sums = [
            f"{each.kernel.name}: {len(each.weights):,} {each.kernel.inputs} within {each.reach:.1f} m."
            for each in (comparison.weighings if comparison else ())
        ]
        self.setAccessibleDescription(" ".join([*sums, "Arrow keys move the probe, and plus and minus zoom."]))
        self.update()

    # Geometry

    @property
    def site(self) -> Site:
        assert self.ground is not None
        return self.ground.site

    @property
    def lenses(self) -> list[Lens]:
        """For each kernel. They lie two by two or in a row, whichever shows more."""
        heading, above, below = caption_heights()

        def picture_size(columns: int) -> tuple[int, int]:
            width = (self.width() - PADDING) // columns - PADDING
            height = (self.height() - heading) // (len(KERNELS) // columns) - above - below
            return max(width, _LEAST_PANE_PX), max(height, _LEAST_PANE_PX)

        columns = max(2, 4, key=lambda each: min(picture_size(each)))
        width, height = picture_size(columns)
        scale = min(width, height) * PIXEL / np.clip(self._view["span"], *_SPANS)
        across, down = np.clip(self._view["centre"], 0, 1) * self.site.shape[::-1]
        corners = [
            (
                PADDING + place % columns * (width + PADDING),
                heading + above + place // columns * (above + height + below),
            )
            for place in range(len(KERNELS))
        ]
        return [Lens(QRectF(*each, width, height), (across, down), scale) for each in corners]

    def _lens_at(self, place: QPointF) -> Lens | None:
        return next((each for each in self.lenses if each.area.contains(place)), None) if self.ground else None

    def pixel_at(self, place: QPointF) -> int | None:
        if (lens := self._lens_at(place)) is None:
            return None
        on_image = lens.to_image(place)
        return (
            self.site.pixel_at(on_image) if (on_image >= 0).all() and (on_image < self.site.shape[::-1]).all() else None
        )

    # Drawing

    def prepare(self) -> bool:
        return True

    def annotate(self, painter: QPainter) -> None:
        if self.ground is None:
            return
        write_heading(Sketch(painter, self.theme, QRectF(self.rect())), self.site.note)
        probe = self.comparison.index if self.comparison else None
        weighings = self.comparison.weighings if self.comparison else [None] * len(KERNELS)
        for kernel, lens, weighing in zip(KERNELS, self.lenses, weighings, strict=True):
            pane = Pane(painter, self.theme, lens, self.ground, kernel)
            pane.draw(weighing, probe)
            write_captions(pane, weighing)

    # Pointer and keys

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._last_at = event.position()
        self._is_panning = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if not event.buttons():
            self.setCursor(Qt.CursorShape.CrossCursor if self._lens_at(place) else Qt.CursorShape.ArrowCursor)
            self.hovered.emit(self.pixel_at(place))
        elif self._is_panning or (place - self._pressed_at).manhattanLength() > CLICK_SLACK_PX:
            if lens := self._lens_at(self._pressed_at):
                self.look_at(lens.to_image(lens.area.center() + self._last_at - place))
            self._is_panning, self._last_at = True, place

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = event.button() == Qt.MouseButton.LeftButton and not self._is_panning
        if is_click and (pixel := self.pixel_at(event.position())) is not None:
            self.clicked.emit(pixel)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if lens := self._lens_at(event.position()):
            self._zoom(lens.to_image(event.position()), event.angleDelta().y() / 120)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.ground is None or event.key() not in (*_STEPS, *_NOTCHES):
            return super().keyPressEvent(event)
        lens = self.lenses[0]
        place = np.array(lens.centre) if self._pinned is None else self.site.places_of(self._pinned)
        if event.key() in _NOTCHES:
            return self._zoom(place, _NOTCHES[event.key()])
        stride = _STRIDE if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        pixel = self.site.pixel_at(place + stride * np.array(_STEPS[event.key()]))
        place, room = self.site.places_of(pixel), 0.35 * np.array(lens.area.size().toTuple()) / lens.scale
        if (np.abs(place - lens.centre) > room).any():
            self.look_at(np.clip(lens.centre, place - room, place + room))
        return self.clicked.emit(pixel)

    def _zoom(self, fixed: np.ndarray, notches: float) -> None:
        before = np.clip(self._view["span"], *_SPANS)
        span = float(np.clip(before / 2 ** (notches / 3), *_SPANS))
        self.look_at(fixed + (self.lenses[0].centre - fixed) * span / before, span=span)

    def look_at(self, place: np.ndarray, **more: float) -> None:
        self.looked.emit({"centre": (place / self.site.shape[::-1]).clip(0, 1).tolist(), **more})
