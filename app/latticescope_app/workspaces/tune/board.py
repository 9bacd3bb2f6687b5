"""The canvas: it draws the topic in view, and remembers what in it can be clicked."""

from collections.abc import Callable, Hashable
from html import escape
from typing import ClassVar, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QWheelEvent

from latticescope.tuning.pictures import CHANGES
from latticescope_app.views.figures import Align, shared_font
from latticescope_app.views.sketch import Colour, Sketch
from latticescope_app.views.stepped_canvas import SteppedCanvas

_HEADER, _FOOTER, _MARGIN = 50, 14, 16
_SMALLEST = 320, 280
_NOTCH = 40  # of the wheel, for a row


class Target(NamedTuple):
    area: QRectF
    tip: str
    action: Callable[[], object]


class Board(SteppedCanvas):
    least_width = 520
    gestures: ClassVar = {
        "Click": "Choose an item, a cell or a trial",
        "Scroll": "Move through a list",
        "← or →": "The last or next item",
    }

    def __init__(self) -> None:
        super().__init__("blank.frag")
        self.draw_topic: Callable[[Pen], object] = lambda pen: None
        self.targets: dict[Hashable, Target] = {}
        self.scrolled = 0.0  # in rows

    def prepare(self) -> bool:
        return True

    def probe_circle(self) -> None:
        return None

    def annotate(self, painter: QPainter) -> None:
        self.targets = {}
        width, height = self.width() - 2 * _MARGIN, self.height() - _HEADER - _FOOTER
        self.draw_topic(
            Pen(self, painter, QRectF(_MARGIN, _HEADER, max(width, _SMALLEST[0]), max(height, _SMALLEST[1])))
        )

    def _target_at(self, place: QPointF) -> Target | None:
        """Of those that overlap, the nearest."""
        under = (each for each in self.targets.values() if each.area.contains(place))
        return min(under, key=lambda each: (each.area.center() - place).manhattanLength(), default=None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        target = self._target_at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if target else Qt.CursorShape.ArrowCursor)
        self.setToolTip(f"<p>{escape(target.tip)}</p>" if target and target.tip else "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (target := self._target_at(event.position())):
            target.action()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scrolled -= event.angleDelta().y() / _NOTCH
        self.update()


class Pen(Sketch):
    """Users' names are written as plain text."""

    def __init__(self, board: Board, painter: QPainter, area: QRectF) -> None:
        super().__init__(painter, board.theme, area)
        self.board = board

    def write(
        self, area: QRectF, text: str, colour: Colour = "text", align: Align = Align.AlignLeft, *, bold: bool = False
    ) -> None:
        self.painter.setFont(shared_font(small=True, bold=bold))
        self.painter.setPen(self.colour(colour))
        fitted = self.painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()))
        self.painter.drawText(area, align | Align.AlignVCenter, fitted)

    def turned(self, x: float, y: float, text: str, colour: Colour) -> None:
        """Running upwards, centred there."""
        self.painter.save()
        self.painter.translate(x, y)
        self.painter.rotate(-90)
        self.text(np.zeros(2), text, colour)
        self.painter.restore()

    def caption(self, title: str, text: str) -> QRectF:
        """At the top. Returns the room that is left."""
        self.painter.setFont(shared_font(bold=True))
        self.painter.setPen(self.theme["text"])
        self.painter.drawText(self.area, Align.AlignTop, title)
        self.painter.setFont(shared_font(small=True))
        self.painter.setPen(self.theme["muted"])
        below, flags = self.area.adjusted(0, 20, 0, 0), Align.AlignTop | Qt.TextFlag.TextWordWrap
        self.painter.drawText(below, flags, text)
        return below.adjusted(0, self.painter.boundingRect(below, flags, text).height() + 10, 0, 0)

    def message(self, text: str) -> None:
        self.painter.setFont(shared_font())
        self.painter.setPen(self.theme["text"])
        self.painter.drawText(self.area.adjusted(60, 0, -60, 0), Align.AlignCenter | Qt.TextFlag.TextWordWrap, text)

    def target(self, key: Hashable, area: QRectF, action: Callable[[], object], tip: str = "") -> None:
        self.board.targets[key] = Target(area, tip, action)

    def changes_key(self, line: QRectF) -> None:
        left = line.left()
        for name, colour in CHANGES.items():
            self.box(QRectF(left, line.center().y() - 5, 10, 10), QColor(*colour))
            self.write(QRectF(left + 14, line.top(), 80, line.height()), name, "muted")
            left += 26 + self.painter.fontMetrics().horizontalAdvance(name)


def draw_picture(painter: QPainter, picture: np.ndarray, area: QRectF) -> None:
    """(h, w, 3) bytes, whole, in the middle of `area`."""
    image = QImage(picture.data, picture.shape[1], len(picture), picture.strides[0], QImage.Format.Format_RGB888)
    placed = QRectF(QPointF(), QSizeF(image.size()).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    placed.moveCenter(area.center())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(placed, image)
