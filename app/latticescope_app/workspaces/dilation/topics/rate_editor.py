"""The controls of Gridding: type rates, take a telling example, or have rates suggested."""

import re
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit

from latticescope.convolution.gridding import suggest_rates
from latticescope.convolution.stacks import convolutions, fields
from latticescope.operators import Parameter
from latticescope_app.document.page import Page
from latticescope_app.views.controls import button, column, label, row
from latticescope_app.views.editing import set_parameters, show_text
from latticescope_app.views.panel import Editor
from latticescope_app.views.slider import ParameterSlider
from latticescope_app.views.theme import PADDING
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.gridding import (
    DEPTH,
    KERNEL,
    RATES,
    WANTED_DEPTH,
    WANTED_FIELD,
    layers_of,
)
from latticescope_app.workspaces.dilation.studies.layers import rates_name
from latticescope_app.workspaces.dilation.topics.handing_on import UseAs
from latticescope_app.workspaces.dilation.topics.topic import Controls

_EXAMPLES = {
    (1, 2, 5): "The rule passes it, and it has no holes.",
    (1, 2, 9): "No common factor, and still holes.",
    (2, 3, 5): "The rule passes it, and it has holes.",
    (1, 5, 2): "The rule rejects it, and it has no holes.",
}
_EXAMPLE_KERNEL = 3


def set_rates(editor: Editor, step: str, rates: Sequence[float], kernel_size: float | None = None) -> None:
    size = editor.page.parameters[KERNEL.name] if kernel_size is None else kernel_size
    set_parameters(editor, step, [KERNEL, DEPTH, *RATES], [size, len(rates), *rates])


class RateEditor(Controls):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.rates, self.suggestion = QLineEdit(), label(role="note", wraps=True)
        self.rates.setAccessibleName("Rates")
        self.rates.editingFinished.connect(self._typed)
        self.examples = {}
        for rates, tip in _EXAMPLES.items():
            name = rates_name(rates)
            self.examples[name] = button(name, partial(set_rates, editor, f"Use {name}", rates, _EXAMPLE_KERNEL))
            self.examples[name].setToolTip(tip)
        self.sliders = {each.name: ParameterSlider(each) for each in (WANTED_DEPTH, WANTED_FIELD)}
        for slider in self.sliders.values():
            slider.changed.connect(partial(self._want, slider.parameter))
            slider.refused.connect(editor.complain)
        self.suggest = button("Suggest rates", self._use_suggestion)
        self.use = UseAs(editor, lambda: layers_of(editor.page.parameters))
        heading = row(label("Rates", "heading"), None, label("from the input on", "note"))
        typing = column(heading, self.rates, row(*self.examples.values(), spacing=2), self.use)
        wanting = column(
            label("A stack without holes", "heading"), *self.sliders.values(), self.suggest, self.suggestion
        )
        self.setLayout(column(typing, wanting, None, spacing=2 * PADDING))

    def show_page(self, page: Page, scene: Scene) -> None:
        self._show_rates()
        for name, slider in self.sliders.items():
            slider.show_value(page.parameters[name])
        try:
            rates = self._suggested()
        except ValueError as error:
            self.suggestion.setText(str(error))
            self.suggest.setEnabled(False)
        else:
            side = fields(convolutions(rates, int(page.parameters[KERNEL.name])))[-1][0]
            self.suggestion.setText(
                f"{', '.join(map(str, rates))}: a field of {side}, with the top rate as low as it can be."
            )
            self.suggest.setEnabled(True)

    def _show_rates(self) -> None:
        show_text(self.rates, ", ".join(str(each.rate) for each in layers_of(self.editor.page.parameters)))

    def _suggested(self) -> list[int]:
        return suggest_rates(
            *(int(self.editor.page.parameters[each.name]) for each in (WANTED_DEPTH, WANTED_FIELD, KERNEL))
        )

    def _use_suggestion(self) -> None:
        set_rates(self.editor, "Suggest rates", self._suggested())

    def _want(self, parameter: Parameter, value: float, gesture: object) -> None:
        set_parameters(self.editor, f"Change the wanted {parameter.label.lower()}", [parameter], [value], gesture)

    def _typed(self) -> None:
        if not self.rates.isModified():
            return
        # A hyphen between digits parts them, as in 1-2-5. Anywhere else it is a minus sign.
        words = re.findall(r"[^\s,;()\[\]]+", re.sub(r"(?<=\d)-(?=\d)", " ", self.rates.text()))
        self.rates.setModified(False)
        self._show_rates()
        try:
            if not 0 < len(words) <= len(RATES):
                raise ValueError(f"Give from 1 to {len(RATES)} rates, such as 1, 2, 5, not {len(words)}.")
            set_rates(self.editor, "Change the rates", [RATES[0].parse(word) for word in words])
        except ValueError as error:
            self.editor.complain(str(error).replace(RATES[0].name, RATES[0].label, 1))
