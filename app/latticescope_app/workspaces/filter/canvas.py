"""One part of a filter's outcome, or all of them side by side with one camera and one probe."""

import math
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent

from latticescope_app.views.image_view import ImageView
from latticescope_app.views.picture import Picture
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.filter.explanation import PixelExplanation
from latticescope_app.workspaces.filter.studies.study import Part
from latticescope_app.workspaces.filter.workspace import FilteredPhoto

Align = Qt.AlignmentFlag

_TAG_ROW, _TAG_GAP = 24, 16


class PartView(ImageView):
    def __init__(self) -> None:
        super().__init__("Filtered")
        self.part: Part | None = None
        self._before: tuple[str, Picture | None] = "Original", None
        self._explanation: PixelExplanation | None = None

    def show_part(self, before: Part, before_picture: Picture, part: Part, picture: Picture) -> None:
        if self._before[1] is not before_picture:
            self.show_original(before.image, before_picture, "")
        self.part, self._before = part, (before.name, before_picture)
        self.show_result(part.image, picture)
        self.show_explanation(self._explanation)

    def show_explanation(self, explanation: PixelExplanation | None) -> None:
        self._explanation = explanation
        if explanation is None or self.part is None:
            return self.show_probe(None)
        own = explanation.by_part.get(self.part.name, explanation)
        if own.lit_parts is not None and self.part.name not in own.lit_parts:
            return self.show_probe(own.pixel)
        return self.show_probe(own.pixel, own.radius, Picture([own.glow[..., None]], 1), own.corner)

    def names(self) -> tuple[str, str]:
        return self._before[0], self.part.name if self.part else ""

    @property
    def notes(self) -> list[str]:
        if self.part is None:
            return []
        black, white = self.part.shown_range
        legend = "" if (black, white) == (0, 1) else f"Black is {black:.4g} and white is {white:.4g}".replace("-", "−")
        return [each for each in (legend, self.part.note) if each]

    def annotate(self, painter: QPainter) -> None:
        super().annotate(painter)
        # Just under the picture where there is room, so that no note seems to be the next tile's.
        area, notes = QRectF(self.rect()), self.notes
        area.setBottom(min(area.bottom(), self.image_area.bottom() + _TAG_ROW * len(notes) + _TAG_GAP))
        for place, note in enumerate(notes):
            self.tag(painter, note, Align.AlignBottom | Align.AlignLeft, area.translated(0, -_TAG_ROW * place))


class FilterCanvas(PartView):
    """It shows one part itself. For several, tiles cover it."""

    def __init__(self) -> None:
        super().__init__()
        self.tiles: list[PartView] = []
        self._tiled, self._shape = 0, (1, 1)
        self._page_view: Mapping[str, Any] = {}

    def show_alone(self, part: Part, picture: Picture) -> None:
        self._tiled = 0
        for view in self, *self.tiles:  # a hidden tile would keep the last photo's pictures alive
            view.show_part(part, picture, part, picture)
        self._arrange()

    def show_outcome(self, outcome: FilteredPhoto, chosen: str) -> None:
        finding = outcome.finding
        parts = [each for each in finding.parts if each.name == chosen] or finding.parts
        self._tiled, self._shape = len(parts) * (len(parts) > 1), finding.before.image.shape[:2]
        while len(self.tiles) < self._tiled:
            self.tiles.append(self._new_tile())
        for view, part in zip(self.tiles if self._tiled else [self], parts, strict=False):
            before = part.against or finding.before
            view.show_part(before, outcome.pictures[before], part, outcome.pictures[part])
        self._arrange()

    def show_view(self, view: Mapping[str, Any]) -> None:
        self._page_view = view
        super().show_view(view)
        for tile in self.tiles:
            tile.show_view(view)

    def show_explanation(self, explanation: PixelExplanation | None) -> None:
        super().show_explanation(explanation)
        for tile in self.tiles:
            tile.show_explanation(explanation)

    def show_theme(self, theme: Theme) -> None:
        super().show_theme(theme)
        for tile in self.tiles:
            tile.show_theme(theme)

    def resizeEvent(self, event: object) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._tiled:
            return super().paintEvent(event)
        with QPainter(self) as painter:
            return painter.fillRect(self.rect(), self.theme["canvas"])

    def pixel_at(self, place: Any) -> int | None:
        return None if self._tiled else super().pixel_at(place)

    def event(self, event: QEvent) -> bool:
        """The keys come here, so holding Space flips every tile."""
        if event.type() == QEvent.Type.FocusOut or (isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space):
            for tile in self.tiles:
                tile.event(event)
        return super().event(event)

    def _new_tile(self) -> PartView:
        tile = PartView()
        tile.setParent(self)
        tile.setMinimumSize(0, 0)
        tile.setFocusProxy(self)
        for name in "hovered", "clicked", "looked", "failed", "painted":
            getattr(tile, name).connect(getattr(self, name))
        tile.show_theme(self.theme)
        tile.show_view(self._page_view)
        tile.show_explanation(self._explanation)
        return tile

    def _arrange(self) -> None:
        """In as many columns as make the pictures largest."""
        count, (height, width) = max(self._tiled, 1), self._shape
        grids = [(columns, count // columns) for columns in range(1, count + 1) if not count % columns]
        grids = [each for each in grids if max(each) <= 3] or grids  # or there is no room for the captions
        columns, rows = max(
            grids, key=lambda each: min(self.width() / each[0] / width, self.height() / each[1] / height)
        )
        across, down = math.ceil(self.width() / columns), math.ceil(self.height() / rows)
        for place, tile in enumerate(self.tiles):
            tile.setGeometry(QRect(place % columns * across, place // columns * down, across - 2, down - 2))
            tile.setVisible(place < self._tiled)
