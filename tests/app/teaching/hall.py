"""What the tests of teaching do to a window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from latticescope_app.shell.snapshot import settle

Key = Qt.Key


def key(window, *keys, modifier=Qt.KeyboardModifier.NoModifier):
    """To the system's window, as a keyboard or a clicker sends them."""
    for each in keys:
        QTest.keyClick(window.windowHandle(), each, modifier)
    settle(window)


def command(window, letter):
    key(window, letter, modifier=Qt.KeyboardModifier.ControlModifier)


def sigma(window):
    return window.session.page.parameters["sigma_space"]


def titles(window):
    return [each.title for each in window.lectern.steps]
