"""Controls that each stand for one parameter of the page."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy

from latticescope.operators import Parameter
from latticescope_app.views.controls import Dropdown, label
from latticescope_app.views.editing import set_parameters
from latticescope_app.views.panel import Editor
from latticescope_app.views.slider import ParameterSlider


def set_parameter(editor: Editor, parameter: Parameter, value: float, gesture: object = None) -> None:
    set_parameters(editor, f"Change {parameter.name.replace('_', ' ')}", [parameter], [value], gesture)


def title(text: str, least_width: int = 68) -> QLabel:
    """To the left of a control, and by default as wide as the others."""
    made = label(text)
    made.setMinimumWidth(least_width)
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return made


def offer(dropdown: Dropdown, entries: Sequence[str], chosen: str) -> None:
    if [dropdown.itemText(place) for place in range(dropdown.count())] != list(entries):
        dropdown.clear()
        dropdown.addItems(entries)
    dropdown.setCurrentText(chosen)


class Slider(ParameterSlider):
    def __init__(self, editor: Editor, parameter: Parameter, at_zero: str = "0") -> None:
        self._at_zero = at_zero
        super().__init__(parameter)
        self.changed.connect(lambda value, gesture: set_parameter(editor, parameter, value, gesture))
        self.refused.connect(editor.complain)

    def _text(self, value: float) -> str:
        return super()._text(value) if value else self._at_zero


class Switch(QPushButton):
    def __init__(self, editor: Editor, parameter: Parameter) -> None:
        super().__init__(parameter.label)
        self.is_locked = False  # on, where switching it off would leave nothing
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(parameter.help)
        self.clicked.connect(lambda is_on: set_parameter(editor, parameter, int(is_on)))

    def show_value(self, value: float) -> None:
        self.setChecked(bool(value) or self.is_locked)

    def nextCheckState(self) -> None:
        self.setChecked(self.is_locked or not self.isChecked())
