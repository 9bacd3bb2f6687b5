"""The Kernels workspace in the window."""

from functools import partial

from latticescope.operators import Parameter
from latticescope_app.document.page import Page
from latticescope_app.views.controls import column, holding, label
from latticescope_app.views.editing import set_parameters
from latticescope_app.views.figures import Heading, Sheet
from latticescope_app.views.lettering import vector
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.slider import ParameterSlider
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.kernels.arithmetic import write_sums
from latticescope_app.workspaces.kernels.overview import Overview
from latticescope_app.workspaces.kernels.panes import hue_of
from latticescope_app.workspaces.kernels.settings import KERNELS, PARAMETERS
from latticescope_app.workspaces.kernels.site import Site
from latticescope_app.workspaces.kernels.stage import Stage
from latticescope_app.workspaces.kernels.weighing import Comparison


class KernelsPanel:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.canvas, self.notes = Stage(), Notes()
        self.overview = Overview(self.canvas)
        self.sheet = Sheet(Heading("Four sums"), [self.notes])
        self.sliders = {each.name: self._slider(each) for each in PARAMETERS}
        self._headings = {kernel: label(kernel.name, "heading") for kernel in KERNELS}
        groups = (
            column(heading, *(self.sliders[each.name] for each in kernel.sliders), spacing=2)
            for kernel, heading in self._headings.items()
        )
        self.controls = holding(column(*groups, self.overview, spacing=8))

    def show_input(self, given: Site) -> None:
        self.canvas.show_site(given)

    def show_page(self, page: Page) -> None:
        for name, slider in self.sliders.items():
            slider.show_value(page.parameters[name])
        self.canvas.show_page(page)

    def show_outcome(self, outcome: object) -> None:
        """All that is seen comes with the explanation."""

    def show_explanation(self, explanation: Comparison | None) -> None:
        self.canvas.show_comparison(explanation)
        if explanation:
            self.notes.rewrite(partial(write_sums, explanation.weighings))
        place = explanation and f"{vector(explanation.weighings[0].centre[:2])} m"
        self.sheet.show_probe(place or None, pinned=bool(explanation) and self._editor.page.probe is not None)

    def show_theme(self, theme: Theme) -> None:
        for kernel, heading in self._headings.items():
            heading.setStyleSheet(f"color: {hue_of(kernel, theme).name()}")
            for each in kernel.sliders:
                self.sliders[each.name].show_hue(hue_of(kernel, theme))
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)

    def _slider(self, parameter: Parameter) -> ParameterSlider:
        def change(value: float, gesture: object) -> None:
            set_parameters(self._editor, f"Change {parameter.label.lower()}", [parameter], [value], gesture)

        slider = ParameterSlider(parameter)
        slider.changed.connect(change)
        slider.refused.connect(self._editor.complain)
        slider.track.sliderReleased.connect(self.canvas.setFocus)
        return slider
