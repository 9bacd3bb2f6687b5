"""The bar in which a teacher captures steps, captions them and puts them in order."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QSizePolicy, QWidget

from latticescope_app.document.lectures import MOST_CHARACTERS, files_of
from latticescope_app.document.lessons import Step
from latticescope_app.shell.lectern import Lectern
from latticescope_app.views.controls import Dropdown, button, column, holding, in_tip, label, row
from latticescope_app.views.theme import PADDING

_HEIGHT, _LIST_WIDTH = 136, 256
_NO_RING = "Ring no control"


class LectureEditor(QWidget):
    chosen = Signal(int)  # a step to show

    def __init__(self, lectern: Lectern, play: Callable[[], object], close: Callable[[], object]) -> None:
        super().__init__()
        self._lectern = lectern
        self._weighed: object = None
        self.list = QListWidget()
        self.list.setObjectName("steps")
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setAccessibleName("Steps")
        self.list.setFixedWidth(_LIST_WIDTH)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.title, self.to_try = self._field("title", "Title"), self._field("to_try", "Something to try")
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setObjectName("words")
        self.text.setAccessibleName("Caption")
        self.highlight, self.holds = Dropdown("Control to ring"), label(role="note")
        self.holds.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        actions: dict[str, tuple[Callable[[], object], str]] = {
            "Capture": (lectern.capture, "Add what is on screen as a step after this one (Ctrl+M)"),
            "Update": (partial(lectern.capture, updates=True), "Make this step show what is on screen"),
            "Delete": (lectern.delete, "Take this step out"),
            "Earlier": (partial(self._move, -1), "Move this step up the list. Dragging it does the same"),
            "Later": (partial(self._move, 1), "Move this step down the list"),
            "Undo": (lectern.undo, "Take back the last change to the lecture"),
            "Play": (play, "See it as students will"),
            "Save": (lectern.save, "Write one file with the steps and their data"),
            "Close": (close, "Go back to your own work. The lecture stays in the Teach menu"),
        }
        self.buttons, grid = {}, QGridLayout()
        grid.setSpacing(4)
        for place, (text, (action, tip)) in enumerate(actions.items()):
            made = self.buttons[text] = button(text, action, "primary" * (place == 0))
            made.setToolTip(tip)
            made.setFixedWidth(76)
            grid.addWidget(made, *divmod(place, 3))
        trying = row(self.to_try, self.highlight, spacing=4)
        trying.setStretchFactor(self.to_try, 2)  # type: ignore[attr-defined]
        trying.setStretchFactor(self.highlight, 1)  # type: ignore[attr-defined]
        self._words = holding(column(self.title, self.text, trying, spacing=4))
        self._words.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        inner = holding(row(self.list, self._words, column(grid, None, self.holds), spacing=PADDING), "editor")
        inner.setContentsMargins(PADDING, 9, PADDING, 8)
        self.setLayout(column(inner))
        self.setFixedHeight(_HEIGHT)
        self.hide()
        self.list.currentRowChanged.connect(self.chosen)
        for again in self.list.itemClicked, self.list.itemActivated:
            again.connect(self._choose_again)
        self.list.model().rowsMoved.connect(self._dragged)
        self.text.textChanged.connect(lambda: lectern.caption("text", self.text.toPlainText()))
        self.highlight.activated.connect(lambda: lectern.caption("highlight", self.highlight.currentData()))
        lectern.changed.connect(self.show_steps)
        self.show_steps()

    def _field(self, name: str, title: str) -> QLineEdit:
        field = QLineEdit(placeholderText=title, maxLength=MOST_CHARACTERS)
        field.setAccessibleName(title)
        field.textEdited.connect(partial(self._lectern.caption, name))
        return field

    def _choose_again(self, item: QListWidgetItem) -> None:
        """The chosen step may not be the one in front."""
        if self.list.row(item) == self._lectern.index:
            self.chosen.emit(self._lectern.index)

    def _move(self, by: int) -> None:
        self._lectern.move(self._lectern.index, self._lectern.index + by)

    def _dragged(self, _from: QModelIndex, first: int, _last: int, _to: QModelIndex, before: int) -> None:
        self._lectern.move(first, before - (before > first))

    def show_steps(self) -> None:
        steps, index = self._lectern.steps, self._lectern.index
        step = steps[index] if steps else Step(workspace="")
        with QSignalBlocker(self.list), QSignalBlocker(self.text):
            if self.list.count() != len(steps):
                self.list.clear()
                self.list.addItems([""] * len(steps))
            for place, each in enumerate(steps):
                self.list.item(place).setText(f"{place + 1}   {' '.join(each.title.split())}")
            self.list.setCurrentRow(index)
            if self.text.toPlainText() != step.text:
                self.text.setPlainText(step.text)
        for field, text in (self.title, step.title), (self.to_try, step.to_try):
            if field.text() != text:
                field.setText(text)
        self.text.setPlaceholderText("Caption" if steps else "Set up any workspace as you want it, and press Capture.")
        self._words.setEnabled(bool(steps))
        can = {"Earlier": index > 0, "Later": index < len(steps) - 1, "Undo": self._lectern.can_undo}
        for text, made in self.buttons.items():
            made.setEnabled(can.get(text, bool(steps) or text in ("Capture", "Close")))
        self._show_ring(step.highlight)
        self._show_files(step)

    def offer_controls(self, names: Iterable[str]) -> None:
        self.highlight.clear()
        self.highlight.addItem(_NO_RING, "")
        for name in names:
            self.highlight.addItem(f"Ring {name}", name)
        self.show_steps()

    def _show_ring(self, name: str) -> None:
        if self.highlight.findData(name) < 0:
            self.highlight.addItem(f"Ring {name}" if name else _NO_RING, name)
        self.highlight.setCurrentIndex(self.highlight.findData(name))

    def _show_files(self, step: Step) -> None:
        """So that nothing goes to students unseen."""
        if step.page is not self._weighed:
            self._weighed, files = step.page, files_of([step])
            names = ", ".join(dict.fromkeys(Path(each).name for each in step.page.paths)) if step.page else ""
            size = sum(each.stat().st_size for each in files if each.exists())
            count = f"{len(files):,} file{'s' * (len(files) > 1)}"
            self.holds.setText(f"Holds {count}, {size / 2**20:,.1f} MB: {names}" if files else "")
            self.holds.setToolTip(in_tip(self.holds.text()))
