"""The ring around the control that a step points at."""

from collections.abc import Iterator

from PySide6.QtCore import QMargins, QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QScrollArea, QWidget

from latticescope_app.shell.desk import Desk
from latticescope_app.views.slider import ParameterSlider

_MARGINS = QMargins(8, 5, 8, 4)
_CLEARANCE = 24  # above and below a control that is scrolled into view
_FOLLOW_MS = 100  # controls come, go and move with every result, and tell nobody


def find_control(desk: Desk, name: str) -> QWidget | None:
    """A parameter's slider, or else what has this accessible name, or else this label. It must be showing."""
    if not name:
        return None
    showing = _showing(desk)
    found = [
        *(each for each in showing if isinstance(each, ParameterSlider) and name in _names_of(each)),
        *(each for each in showing if each.accessibleName() == name),
        *(each for each in showing if isinstance(each, QAbstractButton) and each.text() == name),
        *(each for each in showing if isinstance(each, QLabel) and each.text() == name),
    ]
    return next(iter(found), None)


def control_names(desk: Desk) -> list[str]:
    """Those that a teacher may choose to ring."""
    return sorted({name for each in _showing(desk) if (name := next(_names_of(each), ""))})


def _showing(desk: Desk) -> list[QWidget]:
    return [each for each in desk.findChildren(QWidget) if each.isVisibleTo(desk)]


def _names_of(control: QWidget) -> Iterator[str]:
    if isinstance(control, ParameterSlider):
        yield from (control.parameter.label, control.parameter.name)
    elif isinstance(control, QComboBox):
        yield control.accessibleName()
    elif isinstance(control, QAbstractButton):
        yield control.text()


class Ring(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._desk: Desk | None = None
        self._name = ""
        self.target: QWidget | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, interval=_FOLLOW_MS)
        self._timer.timeout.connect(self.follow)
        self.hide()

    def point_at(self, desk: Desk | None, name: str = "") -> None:
        if (desk, name) == (self._desk, self._name):
            return
        self._desk, self._name, self.target = desk if name else None, name, None
        self._timer.start() if self._desk else self._timer.stop()
        self.hide()
        if self._desk and self.parent() is not self._desk:
            self.setParent(self._desk)

    def follow(self) -> None:
        if (desk := self._desk) is None or not desk.isVisible():
            return
        before, self.target = self.target, find_control(desk, self._name)
        if self.target and self.target is not before:
            _scroll_to(self.target)
        area = _visible_part(self.target, desk) if self.target else QRect()
        self.setGeometry(area.marginsAdded(_MARGINS) & desk.rect())
        if self.isHidden():
            self.raise_()
        self.setVisible(not area.isEmpty())

    def paintEvent(self, event: object) -> None:
        assert self._desk is not None
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for opacity, width in (0.25, 6), (1, 2):
                painter.setOpacity(opacity)
                painter.setPen(QPen(self._desk.panel.canvas.theme["weight"], width))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(3, 3, -3, -3), 7, 7)


def _ancestors(widget: QWidget) -> Iterator[QWidget]:
    while parent := widget.parentWidget():
        yield (widget := parent)


def _scroll_to(control: QWidget) -> None:
    for each in _ancestors(control):
        if isinstance(each, QScrollArea):
            each.ensureWidgetVisible(control, 0, _CLEARANCE)


def _visible_part(control: QWidget, desk: Desk) -> QRect:
    area = desk.rect()
    for each in control, *_ancestors(control):
        if each is desk:
            break
        area &= QRect(each.mapTo(desk, QPoint()), each.size())
    return area
