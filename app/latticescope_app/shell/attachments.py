"""The control for one further input of a page."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from latticescope_app.document.page import Source
from latticescope_app.document.workspace import Role
from latticescope_app.shell.filing import Filing
from latticescope_app.views.controls import Dropdown, button, label, row

_LABEL_WIDTH = 56
_OPEN = "Open…"


class AttachmentRow(QWidget):
    """Lists nothing, the role's samples, the attached file and a way to open another."""

    def __init__(self, name: str, role: Role, filing: Filing) -> None:
        super().__init__()
        self._name, self._role, self._filing = name, role, filing
        self._source: Source | None = None
        self._listed: list[Source | None] = []
        self.list = Dropdown(role.label)
        title = label(role.label)
        title.setFixedWidth(max(_LABEL_WIDTH, title.sizeHint().width() + 8))
        self.finder = button("Find…", lambda: filing.choose_attachment(name), "primary")
        self.finder.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(row(title, self.list, self.finder))
        self.setToolTip(role.help)
        self.list.activated.connect(self._chosen)
        self.show_source(None)
        self.hide()  # until there is a page that uses it

    def show_source(self, source: Source | None) -> None:
        listed = [None, *(Source(sample=each) for each in self._role.samples)]
        listed += [source] * (source not in listed)
        if listed != self._listed:
            self.list.clear()
            self.list.addItems([*(each.label if each else self._role.absence for each in listed), _OPEN])
        self._source, self._listed = source, listed
        self.finder.setVisible(source is not None and source.is_missing)
        self.list.setCurrentIndex(listed.index(source))

    def _chosen(self, place: int) -> None:
        self.show_source(self._source)  # until the new one has been read
        if place == len(self._listed):
            self._filing.choose_attachment(self._name)
        elif self._listed[place] != self._source:
            self._filing.attach(self._name, self._listed[place])
