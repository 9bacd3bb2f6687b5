"""One workspace's tab: the controls that every workspace gets, around its own panel."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QScrollArea, QSizePolicy, QStackedWidget, QWidget

from latticescope.operators import Parameter
from latticescope_app.document.page import Source
from latticescope_app.document.workspace import Workspace
from latticescope_app.shell.attachments import AttachmentRow
from latticescope_app.shell.filing import Filing
from latticescope_app.shell.session import Session
from latticescope_app.views.controls import Dropdown, button, column, holding, label, row
from latticescope_app.views.figures import SHEET_WIDTH
from latticescope_app.views.key_pointer import KeyPointer
from latticescope_app.views.panel import Panel
from latticescope_app.views.slider import ParameterSlider
from latticescope_app.views.theme import PADDING, Theme

_CONTROLS_WIDTH = 280
_CANVAS, _ABSENCE, _WAIT = range(3)


class Desk(QWidget):
    def __init__(self, workspace: Workspace, session: Session, filing: Filing) -> None:
        super().__init__()
        self._workspace, self._session, self._filing = workspace, session, filing
        self._has_begun = False
        self.panel: Panel = workspace.panel_type()(session)
        self.inputs, self._summary = Dropdown("Input"), label(role="note")
        self.inputs.addItems(workspace.samples)
        self.inputs.setPlaceholderText("None yet")
        self.sliders = {each.name: self._slider(each) for each in workspace.sliders}
        self.export = button("Export…", filing.export, "primary")
        self.attachments = {name: AttachmentRow(name, role, filing) for name, role in workspace.roles.items()}
        leading = *getattr(self.panel, "leading", ()), *self.attachments.values(), *getattr(self.panel, "middle", ())
        sliders = column(*leading, *self.sliders.values(), spacing=4)
        self._tuning = holding(column(sliders, self.panel.controls, self.export, spacing=PADDING))
        opener = button("Open…", filing.choose_file)
        opener.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        source = column(row(label("Input", "heading"), None, self._summary), row(self.inputs, opener))
        keeps_room = self._tuning.sizePolicy()
        keeps_room.setRetainSizeWhenHidden(True)
        self._tuning.setSizePolicy(keeps_room)
        self._controls = QScrollArea(widgetResizable=True)
        self._controls.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._controls.setWidget(holding(column(source, self._tuning, spacing=PADDING), "panel", PADDING))
        self._controls.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # The focus would slide a tight column sideways, with no bar to bring it back.
        across = self._controls.horizontalScrollBar()
        across.rangeChanged.connect(lambda: across.setMaximum(0))
        self._controls.setFixedWidth(_CONTROLS_WIDTH)
        self.absence, self.retry = label(wraps=True), button("Try again", session.retry)
        self.finder = button("Find…", filing.find_input, "primary")
        self.absence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._centre = QStackedWidget()
        self._centre.addWidget(self.panel.canvas)
        cures = row(None, self.finder, self.retry, None)
        self._centre.addWidget(holding(column(None, self.absence, cures, None), margin=PADDING))
        self._centre.addWidget(self._waiting())
        self._centre.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setLayout(row(self._controls, self._centre, self.panel.sheet, spacing=0))
        self.inputs.activated.connect(self._choose_sample)
        canvas = self.panel.canvas
        canvas.setAccessibleName(f"{workspace.title} picture")
        canvas.setAccessibleDescription("K gives a pointer that the arrow keys move. F1 lists the keys.")
        self.panel.sheet.setAccessibleName("Explanation")
        self.panel.sheet.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that the keys can scroll it
        self.pointer = KeyPointer(self, canvas, self.panel.sheet)
        canvas.hovered.connect(session.hover)
        canvas.clicked.connect(session.pin)
        canvas.looked.connect(lambda view: session.look(**view))
        canvas.failed.connect(session.complain, Qt.ConnectionType.QueuedConnection)

    def _waiting(self) -> QWidget:
        """Stands in until there is a first page, without which the controls would be blank."""
        self.wait, self._bar = label("Starting", "muted", wraps=True), QProgressBar(textVisible=False, maximum=100)
        self.wait.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar.setFixedWidth(_CONTROLS_WIDTH)
        self._bar.setAccessibleName("Progress")
        for lane in self._session.results, self._session.files:
            lane.progressed.connect(self._show_progress)
        return holding(column(None, self.wait, row(None, self._bar, None), None, spacing=PADDING), margin=PADDING)

    def _show_progress(self, step: str, fraction: float) -> None:
        if self._bar.isVisible():
            self.wait.setText(step)
            self._bar.setValue(round(100 * fraction))

    def show_input(self) -> None:
        given = self._session.shown.given
        assert given is not None
        self.inputs.removeItem(len(self._workspace.samples))
        if given.source.path:
            self.inputs.addItem(given.source.label)
        self.panel.show_input(given)
        self.panel.show_explanation(None)

    def show_page(self) -> None:
        for part in self._tuning, self.panel.canvas:
            part.setEnabled(self._session.is_ready)
        self._has_begun |= self._session.is_ready
        self._tuning.setVisible(self._has_begun)
        self._centre.setCurrentIndex(_ABSENCE if self._session.is_stranded else _CANVAS if self._has_begun else _WAIT)
        if not self._has_begun:
            self.inputs.setCurrentIndex(-1)
        self.show_panels(not self._controls.isHidden())
        if self._session.is_stranded:
            self._show_absence()
        if self._session.is_ready:
            page = self._session.page
            self._show_source()
            in_use = self._workspace.sliders_in_use(page, self._session.shown.given)
            declared = {each.name: each for each in self._workspace.sliders}
            for name, slider in self.sliders.items():
                slider.setVisible(name in in_use)
                slider.parameter = self._workspace.slider_for(declared[name], self._session.shown.given)
                slider.show_value(page.parameters[name])
            for name, each in self.attachments.items():
                each.setVisible(name in self._workspace.roles_in_use(page))
                each.show_source(page.attachments.get(name))
            self.panel.show_page(page)

    def _show_absence(self) -> None:
        page = self._session.document.pages.get(self._workspace.name)
        cure = " Its settings and strokes are kept. If it has moved, find it in its new place."
        self.finder.setVisible(bool(page and page.source.path))
        self.absence.setText(f"{page.source.label} is not loaded.{cure}" if page else "Nothing is loaded yet.")
        self._summary.clear()
        self.inputs.setCurrentIndex(-1)
        self.panel.show_explanation(None)

    def show_panels(self, visible: bool) -> None:
        self._controls.setVisible(visible)
        has_room = self.width() - _CONTROLS_WIDTH - SHEET_WIDTH >= self.panel.canvas.least_width
        self.panel.sheet.setVisible(visible and has_room and self._has_begun)

    def resizeEvent(self, event: object) -> None:
        self.show_panels(not self._controls.isHidden())

    def show_theme(self, theme: Theme) -> None:
        for place, slider in enumerate(self.sliders.values()):
            slider.show_hue(theme.nth("parameters", place))
        self.panel.show_theme(theme)

    def _slider(self, parameter: Parameter) -> ParameterSlider:
        slider = ParameterSlider(parameter)
        slider.hide()  # until there is a page that uses it
        slider.changed.connect(partial(self._set_parameter, parameter))
        slider.track.sliderReleased.connect(self.panel.canvas.setFocus)  # or a clicker's keys would move the slider
        slider.refused.connect(self._session.complain)
        return slider

    def _set_parameter(self, parameter: Parameter, value: float, gesture: object) -> None:
        parameters = {**self._session.page.parameters, parameter.name: value}
        self._session.edit(f"Change {parameter.label.lower()}", gesture=gesture, parameters=parameters)

    def _choose_sample(self, place: int) -> None:
        if place < len(self._workspace.samples):
            self._filing.open_input(self._workspace, Source(sample=self._workspace.samples[place]))
            self._show_source()  # until the new one has been read
        self.panel.canvas.setFocus()

    def _show_source(self) -> None:
        if given := self._session.shown.given:
            self._summary.setText(given.summary)
            samples, sample = self._workspace.samples, given.source.sample
            self.inputs.setCurrentIndex(samples.index(sample) if sample else len(samples))
