"""For panels that edit parameters themselves."""

from collections.abc import Iterable

from PySide6.QtWidgets import QLineEdit

from latticescope.operators import Parameter
from latticescope_app.views.panel import Editor


def set_parameters(
    editor: Editor, name: str, parameters: Iterable[Parameter], values: Iterable[float], gesture: object = None
) -> None:
    changed = {each.name: each.check(value) for each, value in zip(parameters, values, strict=False)}
    editor.edit(name, gesture=gesture, parameters={**editor.page.parameters, **changed})


def set_typed(editor: Editor, name: str, parameter: Parameter, text: str) -> None:
    """What will not do gets a message, and changes nothing."""
    try:
        set_parameters(editor, name, [parameter], [parameter.parse(text.replace("−", "-"))])
    except ValueError as error:
        editor.complain(str(error).replace(parameter.name, parameter.label, 1))


def show_text(field: QLineEdit, text: str) -> None:
    """Unless the user is half way through typing there."""
    if not field.isModified() and field.text() != text:
        field.setText(text)
        field.setCursorPosition(0)
