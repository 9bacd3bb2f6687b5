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
        if event.modifiers() & _WITH_COMMAND or (action := self._action_for(event.key())) is None:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            action()
        return True

    def _action_for(self, key: int) -> Callable[[], object] | None:
        window, presenter = self._window, self._window.presenter
        if presenter.blank.isVisible():
            return presenter.blank.hide
        magnifier = presenter.magnifier
        if QApplication.activePopupWidget() or (magnifier and magnifier.has_popup):
            return None
        if key in _PAGES and window.player.lesson:
            return partial(window.teaching.go, _PAGES[key])
        if key in _BLANKS and magnifier:
            focused = window.focusWidget()
            is_typing = focused and focused.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
            return None if is_typing else presenter.go_blank
        return None
