"""The controls of the stack builder: a list of layers, and the sliders of the one that is selected."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QListWidget, QSizePolicy

from latticescope.convolution.stacks import KINDS, Layer
from latticescope_app.document.page import Page
from latticescope_app.views.controls import Choice, Dropdown, button, column, row
from latticescope_app.views.panel import Editor
from latticescope_app.views.slider import ParameterSlider
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies import gridding, layers
from latticescope_app.workspaces.dilation.studies.layers import MOST_LAYERS, POOLING, PRESETS
from latticescope_app.workspaces.dilation.studies.stack import StackStudy
from latticescope_app.workspaces.dilation.studies.study import entry
from latticescope_app.workspaces.dilation.topics.handing_on import CopyCode, network_of, set_stack
from latticescope_app.workspaces.dilation.topics.topic import Controls
from latticescope_app.workspaces.dilation.workspace import SLIDERS

_KINDS = {"Convolve": "A weighted sum of the taps.", "Max pool": "The largest tap.", "Average": "The mean of the taps."}
_SIZES = {"kernel_size": layers.KERNEL, "rate": layers.RATE, "stride": layers.STRIDE}


class LayerList(QListWidget):
    moved = Signal(int, object)  # the selected layer's new place, and a token that is the same throughout one drag
    deleted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("layers")
        self.setAccessibleName("Layers")
        self.setToolTip("Drag a layer to move it.")
        self._drag = object()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(60)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_names(self, names: Sequence[str], selected: int) -> None:
        self.blockSignals(True)
        while self.count() > len(names):
            self.takeItem(self.count() - 1)
        self.addItems([""] * (len(names) - self.count()))
        for place, name in enumerate(names):
            self.item(place).setText(name)
        self.setCurrentRow(selected)
        self.blockSignals(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag = object()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = self.indexAt(event.position().toPoint()).row()
        if event.buttons() == Qt.MouseButton.LeftButton and place not in (-1, self.currentRow()):
            self.moved.emit(place, self._drag)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.deleted.emit()
        else:
            super().keyPressEvent(event)


class StackEditor(Controls):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.which = Choice(StackStudy.choices["stack"], lambda name: editor.look(stack=name))
        self.presets, self.list = Dropdown("Preset"), LayerList()
        self.presets.setPlaceholderText("Choose a preset")
        self.presets.addItems(list(PRESETS))
        self.kind = Choice(_KINDS, lambda name: self._change("kind", "kind", KINDS[list(_KINDS).index(name)]))
        self.sliders = {field: ParameterSlider(each) for field, each in _SIZES.items()}
        actions: dict[str, tuple[str, Callable[[], None]]] = {
            "+ Conv": ("Add a convolution after this layer", partial(self._add, Layer())),
            "+ Pool": ("Add a pooling after this layer", partial(self._add, POOLING)),
            "↑": ("Move it towards the input", lambda: self._move(self._selected - 1)),
            "↓": ("Move it towards the output", lambda: self._move(self._selected + 1)),
            "−": ("Remove it (Delete)", self._remove),
        }
        self.buttons = {text: button(text, action) for text, (_, action) in actions.items()}
        for text, (tip, _) in actions.items():
            self.buttons[text].setToolTip(tip)
            self.buttons[text].setAccessibleName(tip)
        for each in *self.which.buttons.values(), *list(self.buttons.values())[2:]:
            each.setFixedWidth(36)
        self.which.setFixedWidth(74)
        self._scene: Scene
        self.copy = CopyCode(editor, lambda: network_of(editor.page, self._scene, editor.page.view["stack"]))
        sliders = column(*self.sliders.values(), spacing=2)
        layout = column(
            row(self.which, self.presets),
            self.list,
            row(*self.buttons.values(), spacing=2),
            self.kind,
            sliders,
            self.copy,
        )
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        layout.setStretch(1, 1)  # type: ignore[attr-defined]
        self.presets.textActivated.connect(lambda name: self._set(f"Use {name.lower()}", PRESETS[name], MOST_LAYERS))
        self.list.currentRowChanged.connect(lambda place: editor.look(layer=place))
        self.list.moved.connect(self._move)
        self.list.deleted.connect(self._remove)
        for field, slider in self.sliders.items():
            slider.changed.connect(partial(self._change, slider.parameter.name, field))
            slider.refused.connect(editor.complain)

    def show_page(self, page: Page, scene: Scene) -> None:
        stack, selected = layers.stack_of(page.parameters, page.view["stack"]), self._selected
        self._scene = scene
        self.which.show_value(page.view["stack"])
        self.presets.setCurrentIndex(self.presets.findText(layers.stack_name(stack)))
        self.list.show_names(
            [f"{number:\u2007>2}   {layers.layer_name(each)}" for number, each in enumerate(stack, 1)], selected
        )
        self.kind.show_value(list(_KINDS)[KINDS.index(stack[selected].kind)])
        for field, slider in self.sliders.items():
            slider.show_value(getattr(stack[selected], field))
        self.sliders["rate"].setEnabled(not stack[selected].is_pooling)
        usable = [len(stack) < MOST_LAYERS] * 2 + [selected > 0, selected < len(stack) - 1, len(stack) > 1]
        for each, is_usable in zip(self.buttons.values(), usable, strict=True):
            each.setEnabled(is_usable)

    def show_theme(self, theme: Theme) -> None:
        # Kernel, rate and stride have the same hues in Gridding and Arithmetic.
        for place, slider in enumerate(self.sliders.values(), SLIDERS.index(gridding.KERNEL)):
            slider.show_hue(theme.nth("parameters", place))

    @property
    def _stack(self) -> list[Layer]:
        return layers.stored_stack(self.editor.page.parameters, self.editor.page.view["stack"])

    @property
    def _selected(self) -> int:
        return entry(self.editor.page, "layer", len(self._stack))

    def _set(self, step: str, stack: Sequence[Layer], selected: int, gesture: object = None) -> None:
        set_stack(self.editor, step, self.editor.page.view["stack"], stack, gesture)
        if (selected := min(selected, len(stack) - 1)) != self._selected:
            self.editor.look(layer=selected)

    def _change(self, name: str, field: str, value: object, gesture: object = None) -> None:
        stack, selected = self._stack, self._selected
        stack[selected] = stack[selected]._replace(**{field: value})  # type: ignore[arg-type]
        self._set(f"Change {name}", stack, selected, gesture)

    def _add(self, layer: Layer) -> None:
        stack, place = self._stack, self._selected + 1
        self._set("Add a layer", [*stack[:place], layer, *stack[place:]], place)

    def _remove(self) -> None:
        stack, selected = self._stack, self._selected
        if len(stack) > 1:
            self._set("Remove a layer", stack[:selected] + stack[selected + 1 :], selected)

    def _move(self, place: int, gesture: object = None) -> None:
        stack = self._stack
        stack.insert(place, stack.pop(self._selected))
        self._set("Move a layer", stack, place, gesture)
