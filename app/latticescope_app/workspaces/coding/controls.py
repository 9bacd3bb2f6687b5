"""The controls above the sliders: each topic's choices, and the classifier's images."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLayout, QWidget

from latticescope_app.document.page import Page
from latticescope_app.views.controls import Choice, Dropdown, button, column, holding, label, row
from latticescope_app.views.panel import Editor
from latticescope_app.workspaces.coding.settings import CHOICES
from latticescope_app.workspaces.coding.studies import study_of

_TITLES = {"descriptor": "Patches", "coding": "Coding", "learner": "Atoms", "pooling": "Pooling", "kernel": "SVM"}
_TITLE_PX = 54
_GENERATED = "generated textures"


class Controls(QWidget):
    """Choices are steps of undo, as sliders are."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._folder = editor, ""
        self.choices = {
            key: Choice(CHOICES[key], partial(self._choose, key)) for key in ("shape", *_TITLES) if key != "learner"
        }
        self.learners, self.images = Dropdown("What learns the atoms"), Dropdown("Images to train on")
        self.learners.addItems(list(CHOICES["learner"]))
        self.learners.textActivated.connect(partial(self._choose, "learner"))
        self.images.addItem(_GENERATED)
        self.images.activated.connect(lambda place: self._choose("folder", self._folder if place else ""))
        self.opener, self.trainer = button("Folder…", self._choose_folder), button("Train", self._train)
        self.opener.setToolTip("Train on a folder that has a subfolder of images for each class")
        self.trainer.setToolTip("Read the folder again and train, as after Cancel")
        widgets: dict[str, QWidget] = {**self.choices, "learner": self.learners}
        self._rows = {
            "folder": holding(
                column(_titled("Images", self.images), _titled("", self.opener, self.trainer), spacing=4)
            ),
            "shape": self.choices["shape"],
        }
        self._rows |= {key: holding(_titled(title, widgets[key])) for key, title in _TITLES.items()}
        self.setLayout(column(*self._rows.values(), spacing=4))
        self.setContentsMargins(0, 0, 0, 6)

    def show_page(self, page: Page) -> None:
        in_use = (*study_of(page).choices, *["folder"] * (page.view["topic"] == "Classifier"))
        for key, each in self._rows.items():
            each.setVisible(key in in_use)
        for key, choice in self.choices.items():
            choice.show_value(page.view[key])
        self.learners.setCurrentText(page.view["learner"])
        self.learners.setToolTip(CHOICES["learner"][page.view["learner"]])
        if (folder := page.view["folder"]) and folder != self._folder:
            self._folder = folder
            self.images.removeItem(1)
            self.images.addItem(Path(folder).name)
        self.images.setCurrentIndex(bool(folder))

    def _choose(self, key: str, value: str, **more: object) -> None:
        self._editor.edit(f"Change the {key}", view={**self._editor.page.view, key: value, **more})

    def _choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "A folder with a subfolder for each class", self._folder):
            self._choose("folder", chosen, example=0, reading=self._editor.page.view["reading"] + 1)

    def _train(self) -> None:
        self._editor.look(reading=self._editor.page.view["reading"] + 1)


def _titled(title: str, *widgets: QWidget) -> QLayout:
    name = label(title, "muted")
    name.setFixedWidth(_TITLE_PX)
    return row(name, *widgets, spacing=2)
