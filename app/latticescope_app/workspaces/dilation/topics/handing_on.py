"""Buttons that take a stack elsewhere: into the builder, or to the clipboard as code."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from latticescope.convolution.listings import pytorch_code, tensorflow_code
from latticescope.convolution.stacks import Layer
from latticescope_app.document.page import Page
from latticescope_app.views.controls import button, row
from latticescope_app.views.panel import Editor
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.layers import NAMES, as_parameters, stack_of

Network = tuple[Sequence[Layer], tuple[int, ...], int, str]  # layers, the input's shape, channels and padding

LISTINGS = {"PyTorch": pytorch_code, "TensorFlow": tensorflow_code}
_COPIED_MS = 1200


def set_stack(editor: Editor, step: str, name: str, stack: Sequence[Layer], gesture: object = None) -> None:
    editor.edit(step, gesture=gesture, parameters={**editor.page.parameters, **as_parameters(name, stack)})


def network_of(page: Page, scene: Scene, name: str) -> Network:
    return stack_of(page.parameters, name), scene.colours.shape, int(page.parameters["channels"]), "same"


class UseAs(QWidget):
    def __init__(self, editor: Editor, stack: Callable[[], Sequence[Layer]]) -> None:
        super().__init__()
        self._editor, self._stack = editor, stack
        self.buttons = {name: button(f"Open as stack {name}", partial(self._use, name)) for name in NAMES}
        self.setLayout(row(*self.buttons.values(), spacing=2))

    def _use(self, name: str) -> None:
        set_stack(self._editor, f"Replace stack {name}", name, self._stack())
        self._editor.look(topic="Stack", stack=name, level=0, follow=1)


class CopyCode(QWidget):
    def __init__(self, editor: Editor, network: Callable[[], Network]) -> None:
        super().__init__()
        self._editor, self._network = editor, network
        self.buttons = {name: button("", partial(self._copy, name)) for name in LISTINGS}
        self._timer = QTimer(self, singleShot=True, interval=_COPIED_MS)
        self._timer.timeout.connect(self._name_buttons)
        self._name_buttons()
        self.setLayout(row(*self.buttons.values(), spacing=2))

    def _name_buttons(self) -> None:
        for name, each in self.buttons.items():
            each.setText(f"Copy {name}")

    def _copy(self, name: str) -> None:
        try:
            QGuiApplication.clipboard().setText(LISTINGS[name](*self._network()))
        except ValueError as error:
            self._editor.complain(f"There is no code to copy. {error}")
            return
        self._name_buttons()
        self.buttons[name].setText("Copied")
        self._timer.start()
