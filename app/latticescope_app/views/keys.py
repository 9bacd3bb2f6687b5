"""A workspace's own keys, which the shortcut sheet and the command search find by their descriptions."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget


def bind(owner: QWidget, keys: str, what: str, action: Callable[[], object], *, needs_focus: bool = False) -> QShortcut:
    """It works while `owner` is in view and enabled. Spaces part alternative `keys`."""
    made = QShortcut(owner)
    made.setKeys([QKeySequence(each) for each in keys.split()])
    made.setWhatsThis(what)
    if needs_focus:
        made.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    made.activated.connect(action)
    return made


def bind_button(button: QPushButton, key: str, what: str) -> None:
    bind(button, key, what, button.click)
