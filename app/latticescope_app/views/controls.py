"""Small widgets in the house style."""

from collections.abc import Callable, Mapping
from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

_WIDEST_LIST = 480


def label(text: str = "", role: str = "", *, wraps: bool = False) -> QLabel:
    """Always plain text, since names of files and classes may look like markup."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setWordWrap(wraps)
    return made


def in_menu(text: str) -> str:
    """A user's text for a menu or a button, where & would mark a key."""
    return text.replace("&", "&&")


def in_tip(text: str) -> str:
    """A user's text for a tooltip, which Qt reads as HTML if it looks like that."""
    return text and f"<span style='white-space: pre-wrap'>{escape(text)}</span>"


def button(text: str, action: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: action())
    return made


def row(*items: QWidget | QLayout | None, spacing: int = 6) -> QLayout:
    """Side by side. None is a stretch."""
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: QWidget | QLayout | None, spacing: int = 6) -> QLayout:
    return _filled(QVBoxLayout(), items, spacing)


def holding(layout: QLayout, name: str = "", margin: int = 0) -> QWidget:
    """A widget around `layout`. The style sheet knows it by `name`."""
    widget = QWidget()
    widget.setObjectName(name)
    layout.setContentsMargins(margin, margin, margin, margin)
    widget.setLayout(layout)
    return widget


def _filled(layout: QHBoxLayout | QVBoxLayout, items: tuple[QWidget | QLayout | None, ...], spacing: int) -> QLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(0, 0, 0, 0)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


class Dropdown(QComboBox):
    """As wide as its place, whatever its entries."""

    def __init__(self, name: str) -> None:
        super().__init__(maxVisibleItems=20)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def showPopup(self) -> None:
        """Its list is as wide as its entries."""
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, _WIDEST_LIST))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change what passes under the pointer


class Choice(QWidget):
    """One of a few options, all in view. `options` maps each to its tooltip."""

    def __init__(self, options: Mapping[str, str], chosen: Callable[[str], object]) -> None:
        super().__init__()
        self._chosen = chosen
        self.buttons = {name: button(name, partial(self._choose, name)) for name in options}
        for name, each in self.buttons.items():
            each.setCheckable(True)
            each.setToolTip(options[name])
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setLayout(row(*self.buttons.values(), spacing=2))

    def show_value(self, name: str) -> None:
        if name in self.buttons:
            for other, each in self.buttons.items():
                each.setChecked(other == name)

    def _choose(self, name: str) -> None:
        """They are no `QButtonGroup`, as Tab would then reach only one of them."""
        self.show_value(name)
        self._chosen(name)
