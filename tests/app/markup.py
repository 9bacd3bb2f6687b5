"""Find places where Qt would take a user's name for markup."""

from contextlib import contextmanager
from unittest.mock import patch

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QLabel, QToolTip, QTreeWidget, QWidget

from latticescope_app.views import lettering

TAG = "<s>"
NAME = f"={TAG}R&D"  # a formula to a spreadsheet; to Qt, struck-out text or the key Alt+D


def misread_names(window):
    """The texts of labels, tooltips, buttons and menus in which `NAME` would not appear as it is."""
    widgets = window.findChildren(QWidget)
    tips = [each.toolTip() for each in widgets]
    for tree in window.findChildren(QTreeWidget):
        items = map(tree.topLevelItem, range(tree.topLevelItemCount()))
        tips += [item.toolTip(column) for item in items for column in range(tree.columnCount())]
    labels = [each for each in widgets if isinstance(each, QLabel) and each.textFormat() != Qt.TextFormat.PlainText]
    keyed = [*window.findChildren(QAbstractButton), *window.findChildren(QAction)]
    rich = [text for text in (*tips, *(each.text() for each in labels)) if TAG in text]
    return rich + [each.text() for each in keyed if "R&D" in each.text()]


@contextmanager
def watching_rich_text(report):
    """Reports a name that is typeset, or shown in a passing tooltip, without being escaped."""

    def checked(make, place):
        def check(*given):
            if TAG in given[place]:
                report(f"Shown as markup: {given[place]}")
            return make(*given)

        return check

    with (
        patch.object(lettering, "QStaticText", checked(lettering.QStaticText, 0)),
        patch.object(QToolTip, "showText", checked(lambda *_: None, 1)),
    ):
        yield
