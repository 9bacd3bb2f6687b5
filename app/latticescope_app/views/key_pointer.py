"""A pointer that the keys work. It sends the mouse's own events, so every canvas can be used without a mouse."""

from contextlib import suppress

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from latticescope_app.views.canvas import INK, SHADE, Canvas
from latticescope_app.views.focus import Veil
from latticescope_app.views.theme import font

Button, Key, Modifier = Qt.MouseButton, Qt.Key, Qt.KeyboardModifier

KEYS = {
    "Arrows": "Move it; with Alt, by one pixel",
    "Enter": "Click",
    "Shift+Enter": "Right-click",
    "Shift+arrows": "Drag",
    "Ctrl+arrows": "Right-drag",
    "Ctrl+Shift+arrows": "Middle-drag",
    "+, −": "Scroll",
    "Esc": "Put it away",
}
_HINT = "Arrows move  ·  Enter clicks  ·  Shift drags  ·  Ctrl right-drags  ·  + − scroll  ·  Esc ends"
_ARROWS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1),
}  # fmt: skip
_NOTCHES: dict[int, int] = {Key.Key_Plus: 1, Key.Key_Equal: 1, Key.Key_Minus: -1}
_CLICKS = Key.Key_Return, Key.Key_Enter
_DRAGS = {
    Modifier.ShiftModifier: Button.LeftButton,
    Modifier.ControlModifier: Button.RightButton,
    Modifier.ControlModifier | Modifier.ShiftModifier: Button.MiddleButton,
}
_STEP_PX, _NOTCH = 12, 120
_HINT_GAP = 18


class KeyPointer(Veil):
    """It ranges over the canvas and the sheet, while the canvas has the focus."""

    def __init__(self, desk: QWidget, canvas: Canvas, sheet: QWidget) -> None:
        super().__init__(desk)
        self._desk, self._canvas, self._sheet = desk, canvas, sheet
        self.place = QPoint()  # in the desk
        self._held, self._target = Button.NoButton, desk
        self._is_fresh = True  # until the first key, for which time a hint shows
        self.hide()

    def toggle(self) -> None:
        if self.isVisible():
            self._put_away()
        elif self._canvas.isVisible() and self._canvas.isEnabled():
            self._canvas.setFocus()
            self._canvas.installEventFilter(self)
            self.place, self._is_fresh = self._first_place(), True
            self.show()
            self.raise_()
            self._move(QPoint())

    def _first_place(self) -> QPoint:
        with suppress(NotImplementedError):
            if (circle := self._canvas.probe_circle()) and self._canvas.rect().contains(circle[0].toPoint()):
                return self._canvas.mapTo(self._desk, circle[0].toPoint())
        return self._area_of(self._canvas).center()

    def _put_away(self) -> None:
        self._canvas.removeEventFilter(self)
        self.hide()
        self._hold(Button.NoButton)
        QApplication.sendEvent(self._canvas, QEvent(QEvent.Type.Leave))

    def _area_of(self, widget: QWidget) -> QRect:
        return QRect(widget.mapTo(self._desk, QPoint()), widget.size()) if widget.isVisible() else QRect()

    # The keys

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not self.parent():
            if event.type() == QEvent.Type.FocusOut or (
                event.type() == QEvent.Type.MouseButtonPress and event.spontaneous()
            ):
                self._put_away()
            elif isinstance(event, QKeyEvent):
                return self._take(event)
        return super().eventFilter(watched, event)

    def _take(self, event: QKeyEvent) -> bool:
        """Accepting a key as a shortcut keeps it from the window's and the workspace's own."""
        if event.type() == QEvent.Type.KeyRelease and event.key() in (Key.Key_Shift, Key.Key_Control):
            self._hold(Button.NoButton)
        if event.key() not in (*_ARROWS, *_NOTCHES, *_CLICKS, Key.Key_Escape):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self._press(event.key(), event.modifiers())
        return True

    def _press(self, key: int, modifiers: Qt.KeyboardModifier) -> None:
        self._is_fresh = False
        self.update()
        if key in _ARROWS:
            self._hold(_DRAGS.get(modifiers & (Modifier.ControlModifier | Modifier.ShiftModifier), Button.NoButton))
            self._move(QPoint(*_ARROWS[key]) * (1 if modifiers & Modifier.AltModifier else _STEP_PX))
        elif key in _CLICKS:
            self._hold(Button.RightButton if modifiers & Modifier.ShiftModifier else Button.LeftButton)
            self._hold(Button.NoButton)
        elif key in _NOTCHES:
            turn, phase = QPoint(0, _NOTCH * _NOTCHES[key]), Qt.ScrollPhase.NoScrollPhase
            places = self._aim()
            wheel = QWheelEvent(*places, QPoint(), turn, self._held, Modifier.NoModifier, phase, False)
            QApplication.sendEvent(self._target, wheel)
        else:
            self._put_away()

    # The mouse that they stand for

    def _move(self, by: QPoint) -> None:
        if (self._area_of(self._canvas) | self._area_of(self._sheet)).contains(self.place + by):
            self.place += by
        self._send(QEvent.Type.MouseMove, Button.NoButton, self._aim())

    def _hold(self, button: Qt.MouseButton) -> None:
        if button != self._held:
            if (released := self._held) != Button.NoButton:
                places, self._held = self._aim(), Button.NoButton
                self._send(QEvent.Type.MouseButtonRelease, released, places)
            if button != Button.NoButton:
                places, self._held = self._aim(), button
                self._send(QEvent.Type.MouseButtonPress, button, places)

    def _aim(self) -> tuple[QPointF, QPointF]:
        """The place in the widget under the pointer, or in the one where a drag began; and on the screen."""
        if self._held == Button.NoButton:
            self._target = self._desk.childAt(self.place) or self._desk
        return QPointF(self._target.mapFrom(self._desk, self.place)), QPointF(self._desk.mapToGlobal(self.place))

    def _send(self, kind: QEvent.Type, button: Qt.MouseButton, places: tuple[QPointF, QPointF]) -> None:
        QApplication.sendEvent(self._target, QMouseEvent(kind, *places, button, self._held, Modifier.NoModifier))

    def paintEvent(self, event: object) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(small=True))
            if self._is_fresh:
                area = QRectF(self._area_of(self._canvas))
                area.setTop(self.place.y() + (_HINT_GAP if self.place.y() < area.center().y() else -4 * _HINT_GAP))
                self._canvas.tag(painter, _HINT, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter, area)
            if not (brush := self._canvas.cursor().pixmap()).isNull():
                corner = QPointF(self.place) - QRectF(QPointF(), brush.deviceIndependentSize()).center()
                painter.drawPixmap(corner, brush)
            for pen in QPen(SHADE, 4), QPen(INK, 2):
                painter.setPen(pen)
                for way in (QPoint(*each) for each in _ARROWS.values()):
                    painter.drawLine(self.place + way * 6, self.place + way * 15)
