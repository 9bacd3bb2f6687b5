"""The classes: choose the one to paint, and add, remove, rename or recode them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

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
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import ROW, class_colours
from latticescope_app.workspaces.cloud.fields import LEVELS

_NAME, _CODE, _POINTS = range(3)
_FIRST_CUSTOM_CODE, _LARGEST_CODE = 64, 255


class ClassList(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._classes: tuple[PointClass, ...] = ()
        self.tree = class_table({"Code": 40, "Points": 72})
        self.tree.setFocusPolicy(Qt.FocusPolicy.TabFocus)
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
        self.tree.itemClicked.connect(self._choose)
        self.tree.itemActivated.connect(self._choose)
        self.tree.itemDoubleClicked.connect(
            lambda item, place: self.tree.editItem(item, _CODE if place == _CODE else _NAME)
        )
        self.tree.itemChanged.connect(self._typed)

    def show_page(self, page: Page) -> None:
        self.tree.blockSignals(True)
        if page.classes != self._classes:
            self._fill(page.classes)
        if (chosen := chosen_class(page)) is not None:
            self.tree.setCurrentItem(self._items[page.classes.index(chosen)])
        self.tree.blockSignals(False)
        self.remove.setEnabled(bool(page.classes))
        self.add.setEnabled(len(page.classes) < LEVELS)

    def show_counts(self, counts: Mapping[int, int]) -> None:
        self.tree.blockSignals(True)
        for item, each in zip(self._items, self._classes, strict=True):
            item.setText(_POINTS, f"{counts[each.number]:,}" if each.number in counts else "")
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

    def _choose(self, item: QTreeWidgetItem) -> None:
        self._editor.look(tool="Brush", chosen=self._classes[self.tree.indexOfTopLevelItem(item)].number)

    def _typed(self, item: QTreeWidgetItem, place: int) -> None:
        old, text = self._classes[self.tree.indexOfTopLevelItem(item)], item.text(place).strip()
        new = old
        if place == _NAME:
            new = replace(old, name=text or old.name)
        elif text.isdecimal() and int(text) <= _LARGEST_CODE:
            new = replace(old, code=int(text))
        else:
            self._editor.complain(f"A class's code must be a whole number from 0 to {_LARGEST_CODE}, not {text!r}.")
        classes = tuple(new if each is old else each for each in self._classes)
        self._classes = ()  # so that the row is written afresh, also where nothing changed
        self._editor.edit("Change class", classes=classes)
        self.show_page(self._editor.page)

    def _offer_classes(self) -> None:
        self.menu.clear()
        taken = {each.code for each in self._classes}
        custom = next((code for code in range(_FIRST_CUSTOM_CODE, _LARGEST_CODE) if code not in taken), _LARGEST_CODE)
        self.menu.addAction(f"A class of your own\t{custom}", partial(self._add, f"Class {custom}", custom))
        self.menu.addSeparator()
        for code, name in ASPRS_NAMES.items():
            if code and code not in taken:
                self.menu.addAction(f"{name}\t{code}", partial(self._add, name, code))

    def _add(self, name: str, code: int) -> None:
        added = PointClass(max((each.number for each in self._classes), default=0) + 1, name, code)
        self._editor.edit("Add class", classes=(*self._classes, added))
        self._editor.look(tool="Brush", chosen=added.number)

    def _remove(self) -> None:
        page = self._editor.page
        if chosen := chosen_class(page):
            classes = tuple(each for each in page.classes if each is not chosen)
            self._editor.edit(
                "Remove class",
                classes=classes,
                strokes=page.strokes.painted(page.strokes.of(chosen.number), 0),
            )


def chosen_class(page: Page) -> PointClass | None:
    """The class that the brush paints."""
    return next((each for each in page.classes if each.number == page.view["chosen"]), next(iter(page.classes), None))


def class_table(widths: Mapping[str, int]) -> QTreeWidget:
    """A column of names, and two of numbers with these headings and widths."""
    tree = QTreeWidget()
    tree.setRootIsDecorated(False)
    tree.setObjectName("classes")
    tree.setHeaderLabels(["Name", *widths])
    tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
    header = tree.header()
    header.setStretchLastSection(False)
    header.setSectionsMovable(False)
    header.setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
    for place, width in enumerate(widths.values(), 1):
        header.resizeSection(place, width)
    align_numbers(tree.headerItem())
    return tree


def align_numbers(item: QTreeWidgetItem) -> None:
    for place in _CODE, _POINTS:
        item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


def swatch(colour: QColor) -> QIcon:
    pixmap = QPixmap(12, 12)
    pixmap.fill(colour)
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint it
    return made
