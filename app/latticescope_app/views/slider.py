"""The slider of a declared parameter."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QStyle, QToolButton, QWidget

from latticescope.operators import Parameter
from latticescope_app.views.controls import column, label, row
from latticescope_app.views.theme import icon

_STEPS = 1000
_HANDLE_PX = 14


class _Track(QSlider):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Bring the handle to the pointer, so that a click anywhere begins a drag."""
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            along, length = round(event.position().x() - _HANDLE_PX / 2), self.width() - _HANDLE_PX
            if abs(along - QStyle.sliderPositionFromValue(0, self.maximum(), self.value(), length)) > _HANDLE_PX / 2:
                self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), along, length))
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change what passes under the pointer


class ParameterSlider(QWidget):
    changed = Signal(object, object)  # the value, and a token that is the same throughout one drag
    refused = Signal(str)

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self.parameter, self._value, self._drag = parameter, parameter.default, object()
        self._steps = int(parameter.high - parameter.low) if parameter.scale == "integer" else _STEPS
        self._symbol = label(parameter.symbol)
        self.track = _Track(Qt.Orientation.Horizontal)
        self.track.setRange(0, self._steps)
        self.track.setSingleStep(max(1, self._steps // 50))
        self.track.setPageStep(max(1, self._steps // 10))
        self.track.setAccessibleName(parameter.label)
        self.field = QLineEdit()
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.field.setAccessibleName(f"{parameter.label}, as a number")
        self.track.setAccessibleDescription(parameter.help)
        self.field.setFixedWidth(84)
        self.reset = QToolButton()
        self.reset.setAccessibleName(f"Reset {parameter.label.lower()}")
        self.reset.setIcon(icon("reset"))
        self.reset.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(parameter.help)
        self.setLayout(
            column(row(label(parameter.label), self._symbol, None, self.field, self.reset), self.track, spacing=2)
        )
        self.track.sliderReleased.connect(self._end_drag)
        self.track.valueChanged.connect(self._moved)
        self.field.editingFinished.connect(self._typed)
        self.reset.clicked.connect(lambda: self.changed.emit(self.parameter.default, None))
        self.show_value(parameter.default)

    def show_value(self, value: float) -> None:
        self._value = value
        self.reset.setToolTip(f"Reset to {self._text(self.parameter.default)}")
        if self.field.text() != self._text(value):
            self.field.setText(self._text(value))
        if not self.track.isSliderDown():
            self.track.blockSignals(True)
            self.track.setValue(self._step_of(value))
            self.track.blockSignals(False)

    def show_hue(self, hue: QColor) -> None:
        """The colour that stands for this parameter everywhere."""
        self._symbol.setStyleSheet(f"color: {hue.name()}; font-weight: 600")
        self.track.setStyleSheet(f"QSlider::sub-page:horizontal {{ background: {hue.name()}; border-radius: 2px; }}")

    def _text(self, value: float) -> str:
        return f"{value:g} {self.parameter.unit}".rstrip()

    def _step_of(self, value: float) -> int:
        warp = math.log if self.parameter.scale == "log" else float
        low, high = warp(self.parameter.low), warp(self.parameter.high)
        return round((warp(value) - low) / (high - low) * self._steps)

    def _moved(self, step: int) -> None:
        low, high, along = self.parameter.low, self.parameter.high, step / self._steps
        value = low * (high / low) ** along if self.parameter.scale == "log" else low + (high - low) * along
        rounded = round(value) if self.parameter.scale == "integer" else float(f"{value:.3g}")
        self.changed.emit(self.parameter.check(rounded), self._drag if self.track.isSliderDown() else None)

    def _end_drag(self) -> None:
        self._drag = object()

    def _typed(self) -> None:
        if not self.field.isModified():
            return
        text = self.field.text()
        self.field.setText(self._text(self._value))
        try:
            self.changed.emit(self.parameter.parse(text), None)
        except ValueError as error:
            self.refused.emit(str(error).replace(self.parameter.name, self.parameter.label, 1))
