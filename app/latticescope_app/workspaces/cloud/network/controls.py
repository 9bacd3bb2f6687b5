"""The controls of a network, in the left panel."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from latticescope.networks.settings import TransformerSettings
from latticescope_app.document.page import Page
from latticescope_app.views.controls import Dropdown, button, column, holding, label, row
from latticescope_app.views.editing import set_parameters
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.outcome import FEATURES, NetworkOutcome
from latticescope_app.workspaces.cloud.network.sandbox import Sandbox
from latticescope_app.workspaces.cloud.network.scores import Scores
from latticescope_app.workspaces.cloud.network.widgets import Slider, Switch, offer, set_parameter, title

_NOT_RETRAINED = "The weights stay as they were trained, so this shows what they rely on, and not what a model needs."


class NetworkControls(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        widths, features = settings.LATTICE_FEATURES.values(), settings.LATTICE_FEATURES
        toggled = settings.IN_ATTENTION, settings.IN_VALUES, settings.NADARAYA_WATSON, settings.SHUFFLE
        self.switches = {each: Switch(editor, each) for each in (*toggled, *features, settings.ONTO_OTHERS)}
        self.sliders = {each: Slider(editor, each, "as trained") for each in (settings.K, settings.BANDWIDTH, *widths)}
        self.fields, self.layers, self.inputs = Dropdown("Colour by"), Dropdown("Layer"), Dropdown("Input features")
        self.scores, self.followed = Scores(editor), label(role="note")
        self.reset = button("Reset", self._unperturb)
        self.fields.textActivated.connect(lambda name: editor.look(colour=name))
        self.layers.textActivated.connect(lambda name: editor.look(layer=name))
        self.inputs.textActivated.connect(
            lambda name: set_parameter(editor, settings.INPUT, settings.INPUT.parse(name.lower()))
        )
        self._layer = holding(row(title("Layer"), self.layers))
        self._labels = holding(column(row(title("Colour by"), self.fields), self._layer, self.scores, spacing=8))
        self._perturbations, self._sandbox = self._lay_out_perturbations(), self._lay_out_sandbox()
        self._shuffle = holding(column(self.switches[settings.SHUFFLE], self.followed, spacing=4))
        parts = self._labels, self._perturbations, self._shuffle, self._sandbox
        for part in parts:
            part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setLayout(column(*parts, None, spacing=8))

    def _lay_out_perturbations(self) -> QWidget:
        heading = label("Perturb the trained model", "heading")
        heading.setToolTip(_NOT_RETRAINED)
        branches = row(self.switches[settings.IN_ATTENTION], self.switches[settings.IN_VALUES], spacing=2)
        return holding(
            column(
                row(heading, None, self.reset),
                self.sliders[settings.K],
                row(title("Position δ"), branches),
                row(title("Swap in"), self.switches[settings.NADARAYA_WATSON]),
                self.sliders[settings.BANDWIDTH],
            )
        )

    def _lay_out_sandbox(self) -> QWidget:
        return holding(
            column(
                label("Lattice features", "heading"),
                row(*(self.switches[each] for each in settings.LATTICE_FEATURES), spacing=2),
                *(self.sliders[each] for each in settings.LATTICE_FEATURES.values()),
                label("Input features", "heading"),
                self.inputs,
                self.switches[settings.ONTO_OTHERS],
                spacing=8,
            )
        )

    def show_page(self, page: Page) -> None:
        values = page.parameters
        self.scores.show_page(page)
        for controls in self.switches, self.sliders:
            for parameter, control in controls.items():
                control.show_value(values[parameter.name])
        self.sliders[settings.BANDWIDTH].setVisible(bool(values[settings.NADARAYA_WATSON.name]))
        self.reset.setEnabled(any(values[each.name] != each.default for each in settings.PERTURBATIONS))

    def show_outcome(self, outcome: NetworkOutcome | None, has_colour: bool) -> None:
        sandbox = outcome.whole if outcome and isinstance(outcome.whole, Sandbox) else None
        self.scores.show_outcome(outcome)
        for part in self._labels, self._shuffle:
            part.setVisible(outcome is not None and sandbox is None)
        self._sandbox.setVisible(sandbox is not None)
        self._perturbations.setVisible(
            outcome is not None and isinstance(outcome.model.description.settings, TransformerSettings)
        )
        if outcome is None:
            return
        offer(self.fields, outcome.field_names, outcome.field)
        offer(self.layers, list(outcome.layers), outcome.layer)
        self._layer.setVisible(outcome.field == FEATURES)
        self.followed.setVisible(outcome.followed is not None)
        self.followed.setText(f"{outcome.followed or 0:,} of {len(outcome.labelling.labels):,} kept their label")
        if sandbox is not None:
            self._show_sandbox(sandbox, has_colour)

    def _show_sandbox(self, sandbox: Sandbox, has_colour: bool) -> None:
        offer(
            self.inputs,
            [each.title() for each in settings.INPUT.names if has_colour or each != "colour"],
            sandbox.input,
        )
        for switch, width in settings.LATTICE_FEATURES.items():
            is_on = switch.label in sandbox.features
            self.sliders[width].setVisible(is_on)
            self.switches[switch].is_locked = sandbox.features == (switch.label,)
            self.switches[switch].show_value(is_on)
            self.switches[switch].setVisible(has_colour or switch.label != "Colour")

    def show_theme(self, theme: Theme) -> None:
        for place, slider in enumerate(self.sliders.values()):
            slider.show_hue(theme.nth("parameters", place % 4))

    def _unperturb(self) -> None:
        defaults = [each.default for each in settings.PERTURBATIONS]
        set_parameters(self._editor, "Reset the perturbations", settings.PERTURBATIONS, defaults)
