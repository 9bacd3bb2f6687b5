"""In every workspace and topic, at 1280×720: Tab reaches all, all has a name, and no label is cut."""

from itertools import takewhile

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QScrollArea,
    QSlider,
    QTabBar,
    QWidget,
)

from latticescope_app.shell.batch_dialog import BatchDialog
from latticescope_app.views.canvas import Canvas
from latticescope_app.views.focus import FocusRing, in_reading_order, is_tab_stop
from latticescope_app.workspaces import workspaces
from latticescope_app.workspaces.cloud.training.dialog import TrainingDialog
from tests.app.finish.scenes import scenes

CONTROLS = QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider, QTabBar


def controls_of(window):
    found = [each for each in window.findChildren(QWidget) if isinstance(each, CONTROLS)]
    found = [each for each in found if each.isVisible() and each.isEnabled() and not isinstance(each, QHeaderView)]
    return [*found, *(each for each in window.findChildren(Canvas) if each.isVisible() and not each.focusProxy())]


def name_of(widget):
    """A combo box's interface gives its value as its name, on Linux."""
    if isinstance(widget, QComboBox):
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def tab_round(window):
    stops = [next(filter(is_tab_stop, in_reading_order(window)))]
    stops[0].setFocus()
    while len(stops) < 200:
        QTest.keyClick(stops[-1], Qt.Key.Key_Tab)
        if (focused := window.focusWidget()) in stops:
            return stops
        stops.append(focused)
    raise AssertionError("Tab never comes round")


def faults_of_keys(window):
    stops = tab_round(window)
    for each in dict.fromkeys([*controls_of(window), *stops]):
        if not any(map(str.isalnum, name_of(each))):
            yield f"a {type(each).__name__} in {type(each.parent()).__name__} has no name"
        if each not in stops:
            yield f"Tab misses {name_of(each)!r}"
    before_the_canvas = takewhile(lambda each: not isinstance(each, Canvas), stops)
    tops = [each.mapTo(window, each.rect().center()).y() for each in before_the_canvas]
    for place in range(1, len(tops)):
        if tops[place] < tops[place - 1] - 14:  # half a row
            yield f"Tab goes up to {name_of(stops[place])!r}"


def faults_of_size(window):
    for each in window.findChildren(QWidget):
        if not (each.isVisible() and isinstance(each, QLabel | QAbstractButton | QComboBox | QLineEdit)):
            continue
        text = each.currentText() if isinstance(each, QComboBox) else each.text().replace("&&", "&")
        if isinstance(each, QLabel) and each.wordWrap():
            is_cut = each.heightForWidth(each.width()) > each.height()
        else:
            frame = 0 if isinstance(each, QLabel) else 30 if isinstance(each, QComboBox) else 4
            is_cut = each.fontMetrics().horizontalAdvance(text) + frame > each.width()
        if text and (is_cut or not is_whole(each)):
            yield f"{text!r} is cut"


def is_whole(widget):
    """Within all that holds it, but for what scrolls into view."""
    outer = widget.parentWidget()
    while outer:
        area = QRect(widget.mapTo(outer, QPoint()), widget.size())
        if isinstance(outer.parentWidget(), QScrollArea):
            return area.right() < outer.width()
        if not outer.rect().contains(area):
            return False
        outer = outer.parentWidget()
    return True


@pytest.mark.parametrize("name", workspaces())
def test_every_scene_has_names_a_tab_order_and_room(start, scan, name):
    window = start(name, files=[scan] * (name == "cloud"))
    assert window.size().toTuple() == (1280, 720)
    faults = [
        f"{scene}: {each}" for scene in scenes(window) for each in (*faults_of_size(window), *faults_of_keys(window))
    ]
    assert not faults, "\n".join(faults)


def test_so_have_the_dialogs(window):
    for dialog in BatchDialog(window, window.session), TrainingDialog(window):
        dialog.show()
        dialog.activateWindow()
        assert QTest.qWaitForWindowActive(dialog)
        assert not [*faults_of_size(dialog), *faults_of_keys(dialog)]
        dialog.close()


def test_a_ring_follows_the_keys_and_not_the_mouse(window):
    def ringed():
        QApplication.processEvents()
        return [each.parent() for each in window.findChildren(FocusRing) if each.isVisible()]

    assert not ringed()
    stops = tab_round(window)
    ringed()
    for stop in stops[1:]:
        before = stop.grab().toImage()
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        assert ringed() == [stop]
        assert stop.grab().toImage() != before
    QTest.mouseClick(window.desk.panel.canvas, Qt.MouseButton.LeftButton)
    assert not ringed()
