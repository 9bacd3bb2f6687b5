"""The first row of the controls, which reads “Label with: strokes” or “Smooth: colour”."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from latticescope_app.document.page import Page
from latticescope_app.views.controls import Dropdown, row
from latticescope_app.views.panel import Editor
from latticescope_app.workspaces.cloud.network.chooser import Chooser
from latticescope_app.workspaces.cloud.network.settings import NETWORK
from latticescope_app.workspaces.cloud.network.widgets import offer, set_parameter
from latticescope_app.workspaces.cloud.scan import Scan
from latticescope_app.workspaces.cloud.smoothing.outcome import what_of
from latticescope_app.workspaces.cloud.smoothing.settings import TASK, TITLES, smooths


class TaskRow(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._smoothable: list[str] = []
        self.tasks, self.chooser, self.subjects = Dropdown(TASK.label), Chooser(editor), Dropdown("What to smooth")
        self.tasks.addItems([NETWORK.label, "Smooth"])
        self.tasks.setToolTip(TASK.help)
        self.tasks.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.tasks.setFixedWidth(104)
        self.subjects.hide()
        self.tasks.activated.connect(lambda place: set_parameter(editor, TASK, place))
        self.subjects.activated.connect(self._choose_subject)
        self.setLayout(row(self.tasks, self.chooser, self.subjects, spacing=2))

    def show_page(self, page: Page, given: Scan) -> None:
        self._smoothable, what = given.smoothable, what_of(page, given)
        self.tasks.setCurrentIndex(smooths(page))
        self.chooser.show_page(page)
        self.chooser.setVisible(not smooths(page))
        self.subjects.setVisible(smooths(page))
        offer(self.subjects, [TITLES.get(each, each) for each in self._smoothable], TITLES.get(what, what))

    def _choose_subject(self, place: int) -> None:
        self._editor.edit("Change what is smoothed", view={**self._editor.page.view, "smooth": self._smoothable[place]})
