"""A user of the Cloud workspace's networks."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

import latticescope as ls
from latticescope.metrics import confusion
from latticescope.networks import Inspection, Perturbation
from latticescope_app.shell.snapshot import pixels_of, settle
from tests.app import driver
from tests.app.test_cloud_workspace import visible_points


class Explorer:
    def __init__(self, window):
        self.window, self.session, self.panel = window, window.session, window.desk.panel
        self.canvas, self.sheet = self.panel.canvas, self.panel.sheet

    @property
    def cloud(self):
        return self.session.shown.given.cloud

    @property
    def outcome(self):
        return self.session.shown.outcome

    @property
    def controls(self):
        return self.panel.network.controls

    def pick(self, dropdown, text):
        dropdown.showPopup()
        view = dropdown.view()
        view.setCurrentIndex(view.model().index(dropdown.findText(text), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.window.activateWindow()
        settle(self.window)

    def label_with(self, text):
        self.pick(self.panel.chooser.dropdown, text)

    def push(self, text):
        buttons = self.window.desk.findChildren(QPushButton)
        (button,) = [each for each in buttons if each.isVisible() and each.text() == text]
        driver.click(button)

    def type(self, parameter, text):
        driver.type_into(self.controls.sliders[parameter].field, text)
        settle(self.window)

    def look(self, **view):
        self.session.look(**view)
        settle(self.window)

    def press(self, keys):
        self.canvas.setFocus()
        driver.press(self.window, keys)

    def click_a_point(self, place=(330, 330)):
        points, x, y = visible_points(self.window, 3)
        nearest = np.hypot(x - place[0], y - place[1]).argmin()
        driver.click(self.canvas, (int(x[nearest]), int(y[nearest])))
        assert self.session.page.probe == points[nearest]
        return self.session.page.probe

    def in_sheet(self, figure, place):
        """A place in a figure, as one in the sheet."""
        return (figure.pos() + QPointF(place)).toPoint().toTuple()

    def engine(self, name="point-transformer", **changes):
        return Inspection(ls.load_model(name).run(self.cloud, perturbation=Perturbation(**changes), keep=True))

    def miou(self, labels):
        own = np.where(self.cloud.fields["classification"] == 4, 5, self.cloud.fields["classification"])
        scored = (own != 9) & (self.cloud.fields["withheld"] == 0)
        return confusion(own[scored], labels[scored]).miou

    def colours_seen(self):
        """Points in the clear part of the canvas, and the colour of each on screen."""
        points, x, y = visible_points(self.window, 5)
        return points[y > 140], pixels_of(self.canvas)[y, x][y > 140].astype(float)


def nearest_hue(seen, palette):
    """Lighting scales a colour and leaves its direction."""
    palette = np.asarray(palette, float)
    return (seen @ (palette / np.linalg.norm(palette, axis=1, keepdims=True)).T).argmax(1)
