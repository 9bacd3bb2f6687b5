"""A user who classifies a survey."""

import numpy as np

from latticescope.points.classes import codes_of
from latticescope_app.shell.snapshot import settle
from tests.app import driver
from tests.app.networks.explorer import Explorer

EYE, LOCK = 3, 4


class Surveyor(Explorer):
    @property
    def page(self):
        return self.session.page

    @property
    def codes(self):
        settle(self.window)
        return codes_of(self.outcome.segmentation.labels, self.page.classes)

    @property
    def own(self):
        return self.cloud.fields["classification"]

    def start_from(self, text):
        self.pick(self.panel.strokes.starts, text)

    def click_class(self, code, column=0):
        tree, place = self.panel.strokes.classes.tree, [each.code for each in self.page.classes].index(code)
        tree.scrollTo(cell := tree.model().index(place, column))
        driver.click(tree.viewport(), tree.visualRect(cell).center().toTuple())

    def drag(self, *places):
        driver.drag(self.canvas, *places)
        settle(self.window)

    def seen(self):
        return self.canvas.scene.shown[np.unique(self.canvas.slots_in(self.canvas.rect().toRectF())[0])]

    def pixels(self, points):
        placed = self.canvas.scene.place(self.cloud.cartesian[points])
        return self.canvas.camera.project_all(placed, self.canvas.width(), self.canvas.height())[:, :2]

    def export(self, answers, path):
        answers.append(path)
        driver.click(self.window.desk.export)
        return path
