"""The controls at the left: the folders and how they are read, and the operator's sliders."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QPushButton, QSizePolicy, QWidget

from latticescope.operators import Parameter
from latticescope_app.document.page import Page
from latticescope_app.views.controls import Dropdown, button, column, holding, label, row
from latticescope_app.views.editing import set_typed, show_text
from latticescope_app.views.panel import Editor
from latticescope_app.views.slider import ParameterSlider
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.tune import settings
from latticescope_app.workspaces.tune.dropping import with_folder

_LABEL_WIDTH, _FIELD_WIDTH = 56, 76


class Titled(QWidget):
    def __init__(self, title: str, control: QWidget, tip: str = "") -> None:
        super().__init__()
        name = label(title)
        name.setFixedWidth(max(_LABEL_WIDTH, name.sizeHint().width() + 8))
        self.setLayout(row(name, control))
        self.setToolTip(tip)


class Listed(Titled):
    """An entry of the view."""

    def __init__(self, editor: Editor, key: str, title: str, tip: str = "") -> None:
        self.list = Dropdown(title)
        super().__init__(title, self.list, tip)
        self._options: Mapping[str, str] = {}
        self.list.activated.connect(
            lambda place: editor.edit(
                f"Change {title.lower()}", view={**editor.page.view, key: list(self._options)[place]}
            )
        )

    def show_value(self, options: Mapping[str, str], chosen: str) -> None:
        """`options` maps each to its text."""
        if list(options.items()) != list(self._options.items()):
            self._options = options
            self.list.clear()
            self.list.addItems(list(options.values()))
        self.list.setCurrentIndex(list(options).index(chosen) if chosen in options else 0)


class Typed(Titled):
    def __init__(self, editor: Editor, parameter: Parameter) -> None:
        self._editor, self._parameter, self.field = editor, parameter, QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.field.setAccessibleName(parameter.label)
        self.field.setFixedWidth(84)
        super().__init__(parameter.label, holding(row(None, self.field)), parameter.help)
        self.field.editingFinished.connect(self._typed)

    def show_page(self, page: Page) -> None:
        show_text(self.field, f"{page.parameters[self._parameter.name]:.10g} {self._parameter.unit}".rstrip())

    def _typed(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            set_typed(self._editor, f"Change {self._parameter.label.lower()}", self._parameter, self.field.text())
            self.show_page(self._editor.page)


class FolderRow(Titled):
    def __init__(self, editor: Editor, role: str) -> None:
        self._editor, self._role, self._folder = editor, role, Path()
        self.button = button("", self._choose)
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        super().__init__(settings.FOLDERS[role].label, self.button, settings.FOLDERS[role].help)

    def show_folder(self, folder: Path | None) -> None:
        self._folder = folder or Path()
        self.button.setText(folder.name.replace("&", "&&") if folder else "Choose…")
        self.button.setAccessibleName(f"Choose the folder of {settings.FOLDERS[self._role].label.lower()}")

    def _choose(self) -> None:
        start = self._folder.parent if self._editor.page.source.sample == settings.OWN else Path()
        if chosen := QFileDialog.getExistingDirectory(self, f"The folder of {self._role}", str(start)):
            page = with_folder(self._editor.page, self._role, Path(chosen))
            changes = {name: getattr(page, name) for name in ("source", "attachments", "parameters", "view")}
            self._editor.edit(f"Open {Path(chosen).name}", **changes)


class Sliders(QWidget):
    """Those of the operator in use, each with a box that says whether it is searched."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._theme, self._column = editor, Theme("dark"), column(spacing=4)
        self.setLayout(self._column)
        self.sliders: dict[str, ParameterSlider] = {}
        self.ticks: dict[str, QPushButton] = {}
        self._rows: list[QWidget] = []

    def show_page(self, page: Page) -> None:
        declared = settings.declared(page)
        if [each.parameter for each in self.sliders.values()] != list(declared.values()):
            self._rebuild(declared)
        for name, value in settings.values_of(page).items():
            self.sliders[name].show_value(value)
            self.ticks[name].setText("" if settings.is_fixed(page, name) else "✓")
            self.ticks[name].setChecked(not settings.is_fixed(page, name))
            self.ticks[name].setVisible(page.view["topic"] == settings.SEARCH)
            self.sliders[name].reset.setVisible(page.view["topic"] != settings.SEARCH)  # there is room for one
            self.ticks[name].setEnabled(not page.source.path)

    def show_theme(self, theme: Theme) -> None:
        self._theme = theme
        for place, slider in enumerate(self.sliders.values()):
            slider.show_hue(theme.nth("parameters", place))

    def _rebuild(self, declared: Mapping[str, Parameter]) -> None:
        for each in self._rows:
            each.hide()
            each.deleteLater()
        self.sliders = {name: ParameterSlider(each) for name, each in declared.items()}
        self.ticks, self._rows = {name: button("", partial(self._tick, name)) for name in declared}, []
        for name, slider in self.sliders.items():
            tick = self.ticks[name]
            tick.setToolTip("Search this parameter. Without a tick, every trial takes it from the slider.")
            tick.setAccessibleName(f"Search {declared[name].label}")
            slider.field.setFixedWidth(_FIELD_WIDTH)
            tick.setCheckable(True)
            tick.setStyleSheet("padding: 0; min-height: 18px; max-height: 18px; min-width: 18px; max-width: 18px")
            slider.changed.connect(partial(self._slide, name))
            slider.refused.connect(self._editor.complain)
            self._rows.append(holding(row(tick, slider, spacing=6)))
            self._column.addWidget(self._rows[-1])
        self.show_theme(self._theme)

    def _slide(self, name: str, value: float, gesture: object) -> None:
        parameters = settings.with_values(self._editor.page, {name: value})
        self._editor.edit(
            f"Change {self.sliders[name].parameter.label.lower()}", gesture=gesture, parameters=parameters
        )

    def _tick(self, name: str) -> None:
        page = self._editor.page
        fixed = set(page.view["fixed"].split()) ^ {settings.key_of(settings.task_of(page), name)}
        self._editor.edit("Change what is searched", view={**page.view, "fixed": " ".join(sorted(fixed))})
