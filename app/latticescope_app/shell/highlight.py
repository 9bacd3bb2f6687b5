"""The ring around the control that a step points at."""

from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from latticescope_app.shell.desk import Desk


def find_control(desk: Desk, name: str) -> QWidget | None:
    """A parameter's slider, or else what has this accessible name, or else this label. It must be showing."""
    if not name:
        return None
    showing = [each for each in desk.findChildren(QWidget) if each.isVisibleTo(desk)]
    found = [
        *(each for each in showing if each is desk.sliders.get(name)),
        *(each for each in showing if each.accessibleName() == name),
        *(each for each in showing if isinstance(each, QAbstractButton) and each.text() == name),
        *(each for each in showing if isinstance(each, QLabel) and each.text() == name),
    ]
    return next(iter(found), None)
