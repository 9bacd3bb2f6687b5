"""A question that the user must answer before going on."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMessageBox, QWidget

Button = QMessageBox.StandardButton


def ask(
    parent: QWidget, question: str, buttons: Button, default: Button, titles: Mapping[Button, str] | None = None
) -> Button:
    """In plain text, as it may name a file."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "LatticeScope", question, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    for each in box.buttons():
        each.setIcon(QIcon())
    for button, title in (titles or {}).items():
        box.button(button).setText(title)
    answer = Button(box.exec())
    box.deleteLater()
    return answer
