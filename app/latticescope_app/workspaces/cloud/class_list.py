"""The classes: choose the one to paint, and add, remove, rename, recode, hide or lock them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QPushButton,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from latticescope.points.classes import ASPRS_NAMES, PointClass
from latticescope_app.document.page import Page
from latticescope_app.views.controls import button, column, label, row
from latticescope_app.views.keys import bind
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import ROW, class_colours, icon
from latticescope_app.workspaces.cloud import guards, start
from latticescope_app.workspaces.cloud.fields import LEVELS
from latticescope_app.workspaces.cloud.scan import LARGEST_CODE

_NAME, _CODE, _POINTS, _EYE, _LOCK = range(5)
_FIRST_CUSTOM_CODE = 64
_TIPS = {
    _EYE: "Hide this class, to see and paint what is behind it.",
    _LOCK: "Lock this class: the points that have it now keep it, whatever is painted.",
}


class ClassList(QWidget):
    gestures: ClassVar = {"1 to 9": "Paint that class"}

    def __init__(self, editor: Editor, lock: Callable[[PointClass, bool], None]) -> None:
        super().__init__()
        self._editor, self._lock = editor, lock
        self._icons = {name: icon(name) for name in ("eye", "eye-shut", "lock", "lock-open")}
        self._guarded: object = None
        self._classes: tuple[PointClass, ...] = ()
        self.tree = class_table({"Code": 34, "Points": 44, "": 20, " ": 20})
        self.tree.setMinimumHeight(3 * ROW + 16)
        self.tree.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.tree.setToolTip("Click a class to paint it. Double-click its name or code to change that.")
        self.add, self.remove = (
            QPushButton("Add"),
            button("Remove", self._remove),
        )
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._offer_classes)
        self.add.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.add.setMenu(self.menu)
        self.setLayout(
            column(row(label("Classes", "heading"), None, self.add, self.remove, spacing=2), self.tree, spacing=4)
        )
        self.tree.itemClicked.connect(self._clicked)
        self.tree.itemActivated.connect(lambda item, place: None if place in _TIPS else self._clicked(item, place))
        self.tree.itemDoubleClicked.connect(self._double_clicked)
        self.tree.itemChanged.connect(self._typed)
        for key, what, action, place in (
            ("F2", "Rename the class", self._double_clicked, _NAME),
            ("Shift+F2", "Change the class's code", self._double_clicked, _CODE),
            ("V", "Hide or show the class", self._clicked, _EYE),
            ("Shift+L", "Lock or unlock the class", self._clicked, _LOCK),
        ):
            bind(self.tree, key, what, partial(on_current, self.tree, action, place))

    def show_page(self, page: Page) -> None:
        self.tree.blockSignals(True)
        if page.classes != self._classes:
            self._fill(page.classes)
        if (guarded := (page.classes, page.view["hidden"], page.view["locked"])) != self._guarded:
            self._guarded, hidden, locked = guarded, guards.hidden_of(page), guards.locked_of(page)
            for item, each in zip(self._items, page.classes, strict=True):
                item.setIcon(_EYE, self._icons["eye-shut" if each.number in hidden else "eye"])
                item.setIcon(_LOCK, self._icons["lock" if each.number in locked else "lock-open"])
        if (chosen := chosen_class(page)) is not None:
            self.tree.setCurrentItem(self._items[page.classes.index(chosen)])
        self.tree.blockSignals(False)
        self.remove.setEnabled(bool(page.classes))
        self.add.setEnabled(len(page.classes) < LEVELS)

    def show_counts(self, counts: Mapping[int, int]) -> None:
        self.tree.blockSignals(True)
        for item, each in zip(self._items, self._classes, strict=True):
            item.setText(_POINTS, _briefly(counts[each.number]) if each.number in counts else "")
            item.setToolTip(_POINTS, f"{counts.get(each.number, 0):,} points")
        self.tree.blockSignals(False)

    @property
    def _items(self) -> list[QTreeWidgetItem]:
        return self.tree.findItems("", Qt.MatchFlag.MatchContains)

    def _fill(self, classes: tuple[PointClass, ...]) -> None:
        self._classes, colours = classes, class_colours(classes)
        if len(classes) != self.tree.topLevelItemCount():
            self.tree.clear()
            self.tree.addTopLevelItems([QTreeWidgetItem() for _ in classes])
        for item, each in zip(self._items, classes, strict=True):
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(_NAME, each.name)
            item.setText(_CODE, str(each.code))
            item.setIcon(_NAME, swatch(colours[each.number]))
            align_numbers(item)
            for place, tip in _TIPS.items():
                item.setToolTip(place, tip)

    def _clicked(self, item: QTreeWidgetItem, place: int) -> None:
        page, clicked = self._editor.page, self._classes[self.tree.indexOfTopLevelItem(item)]
        if place == _EYE:
            is_hidden = clicked.number in guards.hidden_of(page)
            self._editor.look(hidden=guards.with_hidden(page, clicked.number, not is_hidden))
        elif place == _LOCK:
            self._lock(clicked, clicked.number not in guards.locked_of(page))
        else:
            choose(self._editor, clicked)

    def _double_clicked(self, item: QTreeWidgetItem, place: int) -> None:
        if place not in _TIPS:
            self.tree.editItem(item, _CODE if place == _CODE else _NAME)

    def _typed(self, item: QTreeWidgetItem, place: int) -> None:
        old, text = self._classes[self.tree.indexOfTopLevelItem(item)], item.text(place).strip()
        new = old
        if place == _NAME:
            new = replace(old, name=text or old.name)
        elif text.isdecimal() and int(text) <= LARGEST_CODE:
            new = replace(old, code=int(text))
        else:
            self._editor.complain(f"A class's code must be a whole number from 0 to {LARGEST_CODE}, not {text!r}.")
        classes = tuple(new if each is old else each for each in self._classes)
        self._classes = ()  # so that the row is written afresh, also where nothing changed
        self._editor.edit("Change class", classes=classes)
        self.show_page(self._editor.page)

    def _offer_classes(self) -> None:
        self.menu.clear()
        taken = {each.code for each in self._classes}
        custom = next((code for code in range(_FIRST_CUSTOM_CODE, LARGEST_CODE) if code not in taken), LARGEST_CODE)
        self.menu.addAction(f"A class of your own\t{custom}", partial(self._add, f"Class {custom}", custom))
        self.menu.addSeparator()
        for code, name in ASPRS_NAMES.items():
            if code and code not in taken:
                self.menu.addAction(f"{name}\t{code}", partial(self._add, name, code))

    def _add(self, name: str, code: int) -> None:
        added = PointClass(max((each.number for each in self._classes), default=0) + 1, name, code)
        self._editor.edit("Add class", classes=(*self._classes, added))
        choose(self._editor, added)

    def _remove(self) -> None:
        page = self._editor.page
        if chosen := chosen_class(page):
            classes = tuple(each for each in page.classes if each is not chosen)
            unguarded = {
                "hidden": guards.with_hidden(page, chosen.number, False),
                "locked": guards.with_lock(page, chosen.number, None),
            }
            self._editor.edit(
                "Remove class",
                view={**start.without_class(page, chosen.number).view, **unguarded},
                classes=classes,
                strokes=page.strokes.painted(page.strokes.of(chosen.number), 0),
            )


def choose(editor: Editor, chosen: PointClass) -> None:
    """To paint it: with the lasso or box if that is in hand, and otherwise with the brush."""
    tool = editor.page.view["tool"]
    editor.look(tool=tool if tool in ("Lasso", "Box") else "Brush", chosen=chosen.number)


def _briefly(count: int) -> str:
    return f"{count:,}" if count < 10_000 else f"{count / 1e3:.3g}k" if count < 999_500 else f"{count / 1e6:.3g}M"


def chosen_class(page: Page) -> PointClass | None:
    """The class that the brush paints."""
    return next((each for each in page.classes if each.number == page.view["chosen"]), next(iter(page.classes), None))


def class_table(widths: Mapping[str, int]) -> QTreeWidget:
    """A column of names, and others with these headings and widths, of which the first two hold numbers."""
    tree = QTreeWidget()
    tree.setRootIsDecorated(False)
    tree.setObjectName("classes")
    tree.setAccessibleName("Classes")
    tree.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    tree.setHeaderLabels(["Name", *widths])
    tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
    header = tree.header()
    header.setStretchLastSection(False)
    header.setSectionsMovable(False)
    header.setMinimumSectionSize(min(widths.values()))
    header.setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
    for place, width in enumerate(widths.values(), 1):
        header.resizeSection(place, width)
    align_numbers(tree.headerItem())
    return tree


def on_current(tree: QTreeWidget, action: Callable[[QTreeWidgetItem, int], object], place: int) -> None:
    """What the mouse does to a column of any row, a key does to that of the current one."""
    if item := tree.currentItem() or tree.topLevelItem(0):
        action(item, place)


def align_numbers(item: QTreeWidgetItem) -> None:
    for place in _CODE, _POINTS:
        item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


def swatch(colour: QColor) -> QIcon:
    pixmap = QPixmap(12, 12)
    pixmap.fill(colour)
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint it
    return made
