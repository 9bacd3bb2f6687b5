"""The controls for strokes: the tool, and the classes to paint, add, remove, rename or renumber."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QHeaderView, QSlider, QTreeWidget, QTreeWidgetItem, QWidget

from latticescope.points.classes import PointClass
from latticescope_app.document.page import Page
from latticescope_app.views.controls import Choice, button, column, label, row
from latticescope_app.views.keys import bind
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import ROW
from latticescope_app.workspaces.segment.classes import Key, chosen_class

BRUSH_RADII = range(1, 41)  # on the screen

_NAME, _LABEL = range(2)
_LARGEST_LABEL = 65_535
_TOOLS = {
    "Brush": "Paint the chosen class. The right button pans, or pins the probe.",
    "Eraser": "Take strokes away.",
    "Probe": "Point at a pixel to see who voted for it, and drag to pan.",
}


class Painting(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._shown: tuple[tuple[PointClass, ...], Key] | None = None
        self.tools = Choice(_TOOLS, lambda name: editor.look(tool=name))
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setRange(BRUSH_RADII[0], BRUSH_RADII[-1])
        self.size_slider.setAccessibleName("Brush size")
        self.size_slider.setToolTip("The size of the brush")
        self.size_slider.valueChanged.connect(lambda radius: editor.look(brush=radius))
        self.tree = QTreeWidget()
        self.tree.setObjectName("classes")
        self.tree.setAccessibleName("Classes")
        self.tree.setRootIsDecorated(False)
        self.tree.setHeaderHidden(True)
        self.tree.setColumnCount(2)
        self.tree.setEditTriggers(QTreeWidget.EditTrigger.DoubleClicked)
        self.tree.setToolTip("Click a class to paint it. Double-click its name, or the label that exports give it.")
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.tree.header().resizeSection(_LABEL, 52)
        self.tree.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tree.itemClicked.connect(self._choose)
        self.tree.itemActivated.connect(self._choose)
        self.tree.itemChanged.connect(self._typed)
        for key, what, place in ("F2", "Rename the class", _NAME), ("Shift+F2", "Change the class's label", _LABEL):
            bind(self.tree, key, what, partial(self._edit, place))
        self.add, self.remove = button("Add", self._add), button("Remove", self._remove)
        heading = row(label("Classes", "heading"), None, self.add, self.remove, spacing=2)
        self.setLayout(
            column(self.tools, row(label("Size"), self.size_slider, spacing=12), heading, self.tree, spacing=4)
        )

    def show_page(self, page: Page, key: Key) -> None:
        self.tools.show_value(page.view["tool"])
        for each in self.tree, self.size_slider:
            each.blockSignals(True)
        self.size_slider.setValue(int(page.view["brush"]))
        if self._shown != (page.classes, key):
            self._fill(page.classes, key)
        if chosen := chosen_class(page.classes, page.view["chosen"]):
            self.tree.setCurrentItem(self._items[page.classes.index(chosen)])
        for each in self.tree, self.size_slider:
            each.blockSignals(False)
        self.remove.setEnabled(bool(page.classes))

    @property
    def _items(self) -> list[QTreeWidgetItem]:
        return self.tree.findItems("", Qt.MatchFlag.MatchContains)

    def _fill(self, classes: tuple[PointClass, ...], key: Key) -> None:
        self._shown = classes, key
        if len(classes) != self.tree.topLevelItemCount():
            self.tree.clear()
            self.tree.addTopLevelItems([QTreeWidgetItem() for _ in classes])
        self.tree.setFixedHeight(min(max(len(classes), 2), 5) * ROW + 2)
        for item, each in zip(self._items, classes, strict=True):
            pixmap = QPixmap(12, 12)
            pixmap.fill(QColor(*key.colour_of(each.code)))
            swatch = QIcon(pixmap)
            swatch.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint it
            item.setIcon(_NAME, swatch)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(_NAME, each.name)
            item.setText(_LABEL, str(each.code))
            item.setTextAlignment(_LABEL, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _choose(self, item: QTreeWidgetItem) -> None:
        self._editor.look(tool="Brush", chosen=self._editor.page.classes[self.tree.indexOfTopLevelItem(item)].number)

    def _edit(self, place: int) -> None:
        if item := self.tree.currentItem():
            self.tree.editItem(item, place)

    def _typed(self, item: QTreeWidgetItem, place: int) -> None:
        assert self._shown
        (classes, key), text = self._shown, item.text(place).strip()
        new = old = classes[self.tree.indexOfTopLevelItem(item)]
        if place == _NAME:
            new = replace(old, name=text or old.name)
        elif not (text.isdecimal() and int(text) <= _LARGEST_LABEL):
            self._editor.complain(f"A class's label must be a whole number from 0 to {_LARGEST_LABEL}, not {text!r}.")
        elif int(text) in {each.code for each in classes if each is not old}:
            self._editor.complain(f"Another class has the label {text}. Change that one first.")
        else:
            new = replace(old, code=int(text))
        self._shown = None  # so that the row is written afresh, also where nothing changed
        self._editor.edit("Change class", classes=tuple(new if each is old else each for each in classes))
        self.show_page(self._editor.page, key)

    def _add(self) -> None:
        classes = self._editor.page.classes
        code = min(set(range(len(classes) + 1)) - {each.code for each in classes})
        added = PointClass(max((each.number for each in classes), default=0) + 1, f"Class {code}", code)
        self._editor.edit("Add class", classes=(*classes, added))
        self._editor.look(tool="Brush", chosen=added.number)

    def _remove(self) -> None:
        page = self._editor.page
        if chosen := chosen_class(page.classes, page.view["chosen"]):
            strokes = page.strokes.painted(page.strokes.of(chosen.number), 0)
            self._editor.edit(
                "Remove class", classes=tuple(c for c in page.classes if c is not chosen), strokes=strokes
            )
