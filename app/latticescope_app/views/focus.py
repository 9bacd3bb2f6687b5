"""Tab goes through a window in reading order, and a ring shows where it has got to."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QWidget

_TAB_KEYS = Qt.Key.Key_Tab, Qt.Key.Key_Backtab
_ARROWS = Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down  # which move on from a button


def in_reading_order(widget: QWidget) -> Iterator[QWidget]:
    """It and all that is in view within it: row by row, and each row from the left."""
    yield widget
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [each for each in children if each.isVisible() and not (each.isWindow() or isinstance(each, Veil))]
    rows: list[list[QWidget]] = []
    for child in sorted(shown, key=QWidget.y):
        if not rows or any(child.y() > each.geometry().bottom() for each in rows[-1]):
            rows.append([])
        rows[-1].append(child)
    for row in rows:
        for child in sorted(row, key=QWidget.x):
            yield from in_reading_order(child)


def is_tab_stop(widget: QWidget) -> bool:
    takes_tab = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(takes_tab) and widget.isEnabled() and widget.focusProxy() is None


class TabOrder(QObject):
    """Qt's own order is that in which widgets were made, and panels make and hide theirs all the time."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._before: QWidget | None = None
        self._after_the_key = QTimer(self, singleShot=True, interval=0)
        self._after_the_key.timeout.connect(self._ring)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Every key is first offered as a shortcut, which comes up to the window."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            if event.key() in _TAB_KEYS:
                for first, second in pairwise(filter(is_tab_stop, in_reading_order(self._window))):
                    QWidget.setTabOrder(first, second)
            if event.key() in (*_TAB_KEYS, *_ARROWS):
                self._before = QApplication.focusWidget()
                self._after_the_key.start()
        return False

    def _ring(self) -> None:
        if (focused := QApplication.focusWidget()) and focused is not self._before:
            FocusRing(focused)


class Veil(QWidget):
    """Lies over a widget, and leaves it the mouse."""

    def __init__(self, covered: QWidget) -> None:
        super().__init__(covered)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(covered.rect())
        covered.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget) and watched is self.parent():
            self.setGeometry(watched.rect())
        return False


class FocusRing(Veil):
    """It lasts until the focus moves on. Its two tones show on any ground."""

    def __init__(self, focused: QWidget) -> None:
        super().__init__(focused)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.MouseButtonPress):
            self.hide()
            self.deleteLater()
        return super().eventFilter(watched, event)

    def paintEvent(self, event: object) -> None:
        palette = QApplication.palette()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for brush, width in (palette.window(), 3), (palette.windowText(), 2):
                painter.setPen(QPen(brush, width))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(*[width / 2] * 2, *[-width / 2] * 2), 4, 4)
