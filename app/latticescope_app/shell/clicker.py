"""The keys that a presenter's clicker sends."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

if TYPE_CHECKING:
    from latticescope_app.shell.window import Window

Key = Qt.Key
ARROWS: dict[int, int] = {Key.Key_Left: -1, Key.Key_Up: -1, Key.Key_Right: 1, Key.Key_Down: 1}
_PAGES: dict[int, int] = {Key.Key_PageUp: -1, Key.Key_PageDown: 1}
_SIDEWAYS = Key.Key_Left, Key.Key_Right
_BLANKS = Key.Key_B, Key.Key_Period
_WITH_COMMAND = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


class Clicker(QObject):
    """It filters the system's window, and so sees a key before any shortcut and whatever has the focus."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        if event.modifiers() & _WITH_COMMAND or (action := self._action_for(event)) is None:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            action()
        return True

    def _action_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        window, presenter, key = self._window, self._window.presenter, event.key()
        if presenter.blank.isVisible():
            return presenter.blank.hide
        magnifier = presenter.magnifier
        if QApplication.activePopupWidget() or (magnifier and magnifier.has_popup):
            return None
        if key in _PAGES and window.player.lesson:
            return partial(window.teaching.go, _PAGES[key])
        if key in ARROWS and self._has_arrows and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return partial(window.teaching.advance if key in _SIDEWAYS else window.teaching.go, ARROWS[key])
        return presenter.go_blank if key in _BLANKS and magnifier and not self._is_typing else None

    @property
    def _has_arrows(self) -> bool:
        """While presenting, even from a slider that has just been dragged."""
        window = self._window
        if window.teaching.caption.isHidden() or window.desk.pointer.isVisible() or self._is_typing:
            return False
        return window.presenter.is_presenting or window.focusWidget() is window.desk.panel.canvas

    @property
    def _is_typing(self) -> bool:
        focused = self._window.focusWidget()
        return bool(focused) and focused.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
