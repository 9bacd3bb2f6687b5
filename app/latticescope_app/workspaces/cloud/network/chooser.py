"""“Label with”: strokes, a shipped network, a model file, or a new training."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from latticescope.networks.weights import SUFFIX
from latticescope_app.document.page import Page
from latticescope_app.views.controls import Dropdown, row
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.cloud.network.settings import NETWORK, OWN_FILE, TITLES, unperturbed
from latticescope_app.workspaces.cloud.network.widgets import offer, set_parameter
from latticescope_app.workspaces.cloud.training.dialog import TrainingDialog

OPEN, TRAIN = "Open a model…", "Train a model…"
_OWN = NETWORK.names.index(OWN_FILE)


class Chooser(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._theme = editor, Theme("dark")
        self.training: TrainingDialog | None = None
        self.dropdown = Dropdown(NETWORK.label)
        self.dropdown.setToolTip(NETWORK.help)
        self.dropdown.activated.connect(self._choose)
        self.setLayout(row(self.dropdown))

    def show_theme(self, theme: Theme) -> None:
        self._theme = theme
        if self.training is not None:
            self.training.curves.show_theme(theme)

    def show_page(self, page: Page) -> None:
        entries, name = dict(TITLES), NETWORK.of(page)
        if page.view["weights"]:
            entries[OWN_FILE] = Path(page.view["weights"]).name
        elif name != OWN_FILE:
            del entries[OWN_FILE]
        offer(self.dropdown, [*entries.values(), OPEN, TRAIN], "")
        self.dropdown.setCurrentIndex(list(entries).index(name))

    def _choose(self, place: int) -> None:
        last = self.dropdown.count() - 1
        if place < last - 1:
            return set_parameter(self._editor, NETWORK, place)
        self.show_page(self._editor.page)
        if place == last:
            self._show_training()
        elif path := QFileDialog.getOpenFileName(self, "Open a model", "", f"Models (*{SUFFIX});;All files (*)")[0]:
            self._use(path)
        return None

    def _show_training(self) -> None:
        if self.training is None:
            self.training = TrainingDialog(self.window())
            self.training.used.connect(self._use)
            self.show_theme(self._theme)
        self.training.show()
        self.training.raise_()

    def _use(self, path: str) -> None:
        # The dialog stays open over the other tabs, whose pages are not ours.
        if not (self.isVisible() and self.isEnabled()):
            return self._editor.complain(f"Go to the Cloud tab, and choose “{OPEN}” under “{NETWORK.label}”.")
        self._editor.look(opened=self._editor.page.view["opened"] + 1)  # only ever rises, so undo must not follow it
        page = self._editor.page
        parameters = {**unperturbed(page.parameters), NETWORK.name: _OWN}
        return self._editor.edit("Open a model", parameters=parameters, view={**page.view, "weights": path})
