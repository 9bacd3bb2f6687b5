"""The Help menu's dialogs: the command search, the shortcut sheet and About."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.metadata import metadata
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QHeaderView,
    QLayout,
    QLineEdit,
    QTextBrowser,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from latticescope_app.shell.offers import Offer
from latticescope_app.views import key_pointer
from latticescope_app.views.controls import button, column, label, row
from latticescope_app.views.focus import TabOrder
from latticescope_app.views.theme import PADDING, icon
from latticescope_assets import FOLDER

_LIST_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown
_POINTER = [Offer("Pointing with the keys (K)", text, keys) for keys, text in key_pointer.KEYS.items()]


class _Dialog(QDialog):
    def __init__(self, window: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        TabOrder(self)
        self.resize(min(width, window.width()), min(height, window.height()))

    def _fill(self, *parts: QWidget | QLayout) -> None:
        layout = column(*parts, spacing=PADDING)
        layout.setContentsMargins(*[PADDING] * 4)
        self.setLayout(layout)

    def _fill_with_text(self, html: str, *above: QLayout) -> None:
        self.text = QTextBrowser()
        self.text.setAccessibleName(self.windowTitle())
        self.text.setHtml(html)
        self._fill(*above, self.text, row(None, button("Close", self.accept)))


class CommandSearch(_Dialog):
    def __init__(self, window: QWidget, offers: Iterable[Offer]) -> None:
        super().__init__(window, "Search for a command", 560, 400)
        self._offers = [each for each in offers if each.take]
        self.found: list[Offer] = []
        self.field = QLineEdit(placeholderText="Type part of a command, a topic or a slider's name")
        self.field.setAccessibleName("Command")
        self.list, self._count = QTreeWidget(), label(role="note")
        self.list.setObjectName("classes")
        self.list.setAccessibleName("Commands that match")
        self.list.setColumnCount(3)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._fill(self.field, self.list, self._count)
        self.field.textChanged.connect(self._search)
        self.field.returnPressed.connect(self._take)
        self.list.itemClicked.connect(self._take)
        self._search("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _search(self, typed: str) -> None:
        self.found = matching(self._offers, typed)
        self.list.clear()
        for each in self.found:
            item = QTreeWidgetItem(self.list, [each.text, f"{each.keys}   ", each.place])
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setForeground(2, self.palette().placeholderText())
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self._count.setText("↑ and ↓ choose, and Enter runs it." if self.found else "Nothing here matches that.")

    def _take(self) -> None:
        if self.found and (take := self.found[self.list.currentIndex().row()].take):
            self.accept()
            take()


def matching(offers: Iterable[Offer], typed: str) -> list[Offer]:
    """Those that hold every word: first the one of just that name, then those with a word that begins so."""
    words = typed.casefold().split()

    def rank(offer: Offer) -> tuple[bool, int]:
        own = offer.text.casefold().rstrip("…").split()
        return own != words, sum(not any(each.startswith(word) for each in own) for word in words)

    held = (each for each in offers if all(word in f"{each.place} {each.text}".casefold() for word in words))
    return sorted(held, key=rank)


class ShortcutSheet(_Dialog):
    def __init__(self, window: QWidget, of_menus: Iterable[Offer], of_workspace: Iterable[Offer]) -> None:
        super().__init__(window, "Keys and gestures", 1040, 680)
        menus = list(dict.fromkeys(each[:3] for each in of_menus if each.keys))
        own = list(dict.fromkeys(each[:3] for each in of_workspace if each.keys))
        pointer = [each[:3] for each in _POINTER]
        columns = "".join(f"<td width='33%'>{_table(each)}</td>" for each in (own, menus, pointer) if each)
        self._fill_with_text(f"<table width='100%' cellspacing='6'><tr>{columns}</tr></table>")


def _table(entries: Sequence[tuple[str, ...]]) -> str:
    rows = []
    for place, own in groupby(entries, key=lambda each: each[0]):
        rows.append(f"<tr><td colspan='2' style='padding-top: 6px'><b>{escape(place)}</b></td></tr>")
        for _, text, keys in own:
            rows.append(f"<tr><td style='white-space: pre'>{escape(keys)}   </td><td>{escape(text)}</td></tr>")
    return f"<table cellspacing='2'>{''.join(rows)}</table>"


class About(_Dialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window, "About LatticeScope", 760, 640)
        package, emblem = metadata("latticescope"), label()
        emblem.setPixmap(icon("app").pixmap(64))
        emblem.setFixedSize(64, 64)
        name = label(f"LatticeScope {package['Version']}", "heading")
        words = column(name, label(package["Summary"], wraps=True), label("MIT licence", "note"), spacing=2)
        self._fill_with_text((FOLDER / "credits.html").read_text(encoding="utf-8"), row(emblem, words, spacing=PADDING))
