"""The controls under the sliders. Each topic names those that it uses."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from latticescope.lattice.basis import lower
from latticescope.lattice.convolution import density_kernel, tap_offsets
from latticescope.operators import Parameter
from latticescope_app.views.controls import button, column, holding, label, row
from latticescope_app.views.editing import set_parameters, set_typed, show_text
from latticescope_app.views.lettering import vector
from latticescope_app.views.panel import Editor
from latticescope_app.workspaces.lattice.settings import COORDINATES, MOST_REACH, TAPS, taps_within
from latticescope_app.workspaces.lattice.strips import chooser
from latticescope_app.workspaces.lattice.topics.topic import Topic

_HEADINGS = {"space": "Dimensions", "camera": "Camera", "cells": "Cells", "onto": "Slice onto"}
_TAP_SIZE = np.array([46, 20])
_TAP_PITCH = np.array([58, -22])  # pixels to a σ, across and down


def preset_weights(name: str, reach: int) -> np.ndarray:
    """Blur and sharpen have the density kernel's sum, and so keep a constant. Edge sums to 0."""
    blur = density_kernel(2, reach)
    if name == "Sharpen":
        return 1.25 * blur.sum() * (np.arange(len(blur)) == 0) - 0.25 * blur
    return blur * lower(tap_offsets(2, reach))[:, 0] if name == "Edge" else blur


class TapEditor(QWidget):
    """A field for each tap's weight, where the tap lies."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.setObjectName("taps")
        self.fields = {tap.name: QLineEdit(self, alignment=Qt.AlignmentFlag.AlignCenter) for tap in TAPS}
        self._places = lower(tap_offsets(2, MOST_REACH)) * _TAP_PITCH
        for tap, field, offset in zip(TAPS, self.fields.values(), tap_offsets(2, MOST_REACH), strict=True):
            field.setAccessibleName(f"Weight of the tap at {vector(offset)}")
            field.editingFinished.connect(partial(self._typed, tap, field))

    def show_topic(self, topic: Topic) -> None:
        parameters = topic.page.parameters
        self.setFixedHeight(int((2 * parameters["reach"] + 1) * abs(_TAP_PITCH[1])))
        corners = self._places + (np.array([256, self.height()]) - _TAP_SIZE) / 2
        shown = {tap.name for tap in taps_within(parameters["reach"])}
        for (name, field), corner in zip(self.fields.items(), corners.round().astype(int).tolist(), strict=True):
            field.setVisible(name in shown)
            field.setGeometry(*corner, *_TAP_SIZE.tolist())
            show_text(field, f"{parameters[name]:zg}")

    def _typed(self, tap: Parameter, field: QLineEdit) -> None:
        if field.isModified():
            text = field.text()
            field.setText(f"{self._editor.page.parameters[tap.name]:zg}")
            set_typed(self._editor, "Change a weight", tap, text)


class Controls(QWidget):
    def __init__(self, editor: Editor, place_point: Callable[[np.ndarray], None]) -> None:
        super().__init__()
        self._editor, self._place_point, self._position = editor, place_point, np.zeros(2)
        self.choices = {key: chooser(editor, key) for key in _HEADINGS}
        self.point, self.taps, self._hint = QLineEdit(), TapEditor(editor), label(role="note", wraps=True)
        self.point.setAccessibleName("The point's coordinates")
        self.point.editingFinished.connect(self._typed_point)
        self.presets = {name: button(name, partial(self._use_preset, name)) for name in ("Blur", "Sharpen", "Edge")}
        self._groups = {
            "point": holding(column(row(label("Point", "heading"), None, label("in σ", "note")), self.point)),
            "taps": holding(column(label("Weights", "heading"), row(*self.presets.values(), spacing=2), self.taps)),
            **{key: holding(column(label(_HEADINGS[key], "heading"), each)) for key, each in self.choices.items()},
        }
        self.setLayout(column(*self._groups.values(), self._hint, None, spacing=12))

    def show_topic(self, topic: Topic) -> None:
        for key, group in self._groups.items():
            group.setVisible(key in topic.controls)
        for key, choice in self.choices.items():
            choice.show_value(topic.view[key])
        self._position = topic.position
        self._show_point()
        self._hint.setText(topic.hint)
        if "taps" in topic.controls:
            self.taps.show_topic(topic)

    def _show_point(self) -> None:
        show_text(self.point, ", ".join(f"{round(each, 3):z.12g}" for each in self._position.tolist()))

    def _typed_point(self) -> None:
        if not self.point.isModified():
            return
        words, count = _words(self.point.text(), len(self._position)), len(self._position)
        self.point.setModified(False)
        self._show_point()
        try:
            if len(words) != count:
                raise ValueError(f"The point needs {count} coordinate{'s' * (count > 1)}, not {len(words)}.")
            self._place_point(np.array([COORDINATES[0].parse(word) for word in words]))
        except ValueError as error:
            self._editor.complain(str(error).replace(COORDINATES[0].name, COORDINATES[0].label, 1))

    def _use_preset(self, name: str) -> None:
        reach = int(self._editor.page.parameters["reach"])
        weights = dict(zip(taps_within(reach), preset_weights(name, reach).round(3).tolist(), strict=True))
        outer = {tap: tap.default * (name == "Blur") for tap in TAPS}
        set_parameters(self._editor, f"Use {name.lower()} weights", TAPS, (outer | weights).values())


def _words(text: str, count: int) -> list[str]:
    """Commas part the coordinates, unless that gives too many: then those between digits are decimal commas."""
    plain = text.replace("−", "-")
    words = re.findall(r"[^\s,;()]+", plain)
    return words if len(words) <= count else re.findall(r"(?:[^\s,;()]|(?<=\d),(?=\d))+", plain)
