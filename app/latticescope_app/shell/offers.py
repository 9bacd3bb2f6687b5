"""All that can be done just now, read from the menus and from the workspace in front."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QMenuBar, QPushButton, QWidget

from latticescope_app.views.focus import FocusRing, in_reading_order
from latticescope_app.views.slider import ParameterSlider

_KEY_IN_NAME = re.compile(r"(.+) \((\S+)\)")  # such as "Back (←)"
_KEY_SIGNS = {"Left": "←", "Right": "→", "-": "−", "PgUp": "Page Up", "PgDown": "Page Down"}


class Offer(NamedTuple):
    place: str  # the menu or the workspace
    text: str
    keys: str = ""
    take: Callable[[], object] | None = None  # None for a gesture, and for what is disabled


def in_menus(menu: QMenuBar | QMenu, place: str = "", within: str = "") -> Iterator[Offer]:
    for action in menu.actions():
        text = within + _plain(action.text())
        if action.isSeparator() or not action.isVisible():
            continue
        if isinstance(inner := action.menu(), QMenu):
            inner.aboutToShow.emit()  # some are filled only then
            yield from in_menus(inner, place or text, f"{text} ▸ " * bool(place))
        else:
            yield Offer(place, text, _written(action.shortcuts()), action.trigger if action.isEnabled() else None)


def in_workspace(desk: QWidget, place: str) -> Iterator[Offer]:
    for widget in filter(QWidget.isEnabled, in_reading_order(desk)):
        yield from (Offer(place, text, how) for how, text in getattr(widget, "gestures", {}).items())
        bound = widget.findChildren(QShortcut, options=Qt.FindChildOption.FindDirectChildrenOnly)
        for each in bound:
            if each.whatsThis() and each.isEnabled():
                yield Offer(place, each.whatsThis(), _written(each.keys()), each.activated.emit)
        if not (bound and isinstance(widget, QPushButton)):
            yield from _in_control(widget, place)


def _in_control(widget: QWidget, place: str) -> Iterator[Offer]:
    name = widget.accessibleName()
    if isinstance(widget, QPushButton):
        name = name or _plain(widget.text())
        if menu := widget.menu():
            menu.aboutToShow.emit()
            yield from in_menus(menu, place, f"{name} ▸ ")
        else:
            text, key = found.groups() if (found := _KEY_IN_NAME.fullmatch(widget.accessibleName())) else (name, "")
            yield Offer(place, text, key, widget.click)
    elif isinstance(widget, QComboBox):
        for entry in range(widget.count()):
            yield Offer(place, f"{name} ▸ {widget.itemText(entry)}", take=partial(_choose, widget, entry))
    elif isinstance(widget, ParameterSlider):
        yield Offer(place, f"Set {widget.parameter.label.lower()}", take=partial(_edit, widget.field))
        yield Offer(place, widget.reset.accessibleName(), take=widget.reset.click)


def _choose(dropdown: QComboBox, entry: int) -> None:
    text = dropdown.itemText(entry)
    dropdown.setCurrentIndex(entry)
    dropdown.activated.emit(entry)
    dropdown.textActivated.emit(text)


def _edit(field: QLineEdit) -> None:
    field.setFocus(Qt.FocusReason.TabFocusReason)
    field.selectAll()
    FocusRing(field)


def _plain(text: str) -> str:
    return re.sub("&(.)", r"\1", text).partition("\t")[0].strip()


def _written(keys: Sequence[QKeySequence]) -> str:
    names = (each.toString(QKeySequence.SequenceFormat.NativeText) for each in keys if not each.isEmpty())
    return " or ".join(_KEY_SIGNS.get(each, each) for each in names)
