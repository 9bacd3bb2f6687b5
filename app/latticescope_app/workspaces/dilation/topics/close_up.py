"""Topics that look closely at the photo around the probe, with a thumbnail to move by."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope_app.views.panel import Editor
from latticescope_app.workspaces.dilation.drawing import Drawing
from latticescope_app.workspaces.dilation.panes import Pane
from latticescope_app.workspaces.dilation.topics.topic import Drag, Topic

_THUMBNAIL_PX = 88
_BESIDE_STRIP_PX = 35  # how far the thumbnail reaches below the area
_FIRST_SPAN, _SPAN_STEP = 23, 1.4  # pixels across a pane: few enough for a count to fit in each
_FEWEST_PIXELS = 6  # across a pane


class CloseUp(Topic):
    @property
    def field(self) -> int:
        """The side in pixels that should be in view."""
        raise NotImplementedError

    def frames(self, area: QRectF) -> list[QRectF]:
        """Where the close views lie. All have one size and one camera."""
        raise NotImplementedError

    @property
    def _size(self) -> np.ndarray:
        return np.array([self.scene.width, self.scene.height])

    @property
    def _fitting_span(self) -> float:
        """It goes up in steps, so that a slider is seen to widen the field."""
        wanted = max(1.08 * min(self.field, self._size.max()), _FIRST_SPAN)
        return _FIRST_SPAN * _SPAN_STEP ** math.ceil(math.log(wanted / _FIRST_SPAN, _SPAN_STEP))

    def _limited(self, zoom: float) -> float:
        span = self._fitting_span
        return float(min(max(zoom, min(span / (1.2 * self._size.max()), 1)), span / _FEWEST_PIXELS))

    @property
    def centre(self) -> np.ndarray:
        """(2,) in pixels from the photo's corner."""
        if self.view["follow"] and self.page.probe is not None:
            is_whole = self.view["zoom"] == 1 and self.field >= self._size.max()
            return self._size / 2 if is_whole else np.add(self.scene.pixel(self.page.probe), 0.5)
        return np.clip(self.view["centre"], 0, 1) * self._size

    def close_pane(self, frame: QRectF) -> Pane:
        scale = min(frame.width(), frame.height()) / self._fitting_span * self._limited(self.view["zoom"])
        scale = math.floor(scale) if scale > 4 else scale  # cells of whole pixels have even gaps
        origin = np.array(frame.center().toTuple()) - self.centre * scale
        return Pane(frame, self.scene.picture, QPointF(*origin.round()), scale)

    def thumbnail(self, area: QRectF) -> Pane:
        top = area.bottom() + _BESIDE_STRIP_PX - _THUMBNAIL_PX
        return Pane.fitting(QRectF(area.left(), top, _THUMBNAIL_PX, _THUMBNAIL_PX), self.scene.picture)

    def mark_thumbnail(self, drawing: Drawing) -> None:
        small, close = self.thumbnail(drawing.area), self.close_pane(self.frames(drawing.area)[0])
        seen = QRectF(QPointF(), close.area.size() * (small.scale / close.scale)).adjusted(0, 0, 2, 2)
        seen.moveCenter(small.origin + QPointF(*self.centre) * small.scale)
        drawing.marker(seen & small.area)

    def draw_foot(self, drawing: Drawing, note: str) -> None:
        """The thumbnail's mark, and a note beside it."""
        self.mark_thumbnail(drawing)
        left = drawing.area.left() + _THUMBNAIL_PX + 12
        drawing.paragraph(QPointF(left, drawing.area.bottom() - 42), drawing.area.right() - left, note)

    def pane_at(self, place: QPointF, area: QRectF) -> Pane | None:
        return next((self.close_pane(frame) for frame in self.frames(area) if frame.contains(place)), None)

    def pixel_at(self, place: QPointF, area: QRectF) -> int | None:
        pane = self.pane_at(place, area)
        return self.scene.index(*pane.inside(place)) if pane else None

    def click(self, editor: Editor, place: QPointF, area: QRectF) -> None:
        if self.thumbnail(area).area.contains(place):
            self._jump(editor, place, area)
        elif (index := self.pixel_at(place, area)) is not None:
            self._look_at(editor, self.centre)  # or the picture would slide from under the pointer
            editor.pin(index)

    def drag(self, editor: Editor, start: QPointF, area: QRectF) -> Drag | None:
        if self.thumbnail(area).area.contains(start):
            return lambda place: self._jump(editor, place, area)
        if pane := self.pane_at(start, area):
            return lambda place: self._look_at(editor, self.centre - np.array((place - start).toTuple()) / pane.scale)
        return None

    def scroll(self, editor: Editor, place: QPointF, area: QRectF, factor: float) -> None:
        """About the middle of the pane, where the probe usually is."""
        editor.look(zoom=self._limited(self._limited(self.view["zoom"]) * factor))

    def _jump(self, editor: Editor, place: QPointF, area: QRectF) -> None:
        pixel = np.clip(self.thumbnail(area).inside(place), 0, self._size - 1).astype(int)
        editor.pin(self.scene.index(*pixel.tolist()))
        self._look_at(editor, pixel + 0.5, follow=1)

    def _look_at(self, editor: Editor, centre: np.ndarray, follow: int = 0) -> None:
        editor.look(centre=(centre / self._size).clip(0, 1).tolist(), follow=follow)
