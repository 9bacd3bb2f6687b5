"""The window on its Lattice tab, worked through its own buttons and fields."""

import numpy as np

from latticescope_app.document.page import Source
from latticescope_app.shell.snapshot import settle
from latticescope_app.workspaces.lattice.settings import CHOICES
from tests.app import driver


class Lecture:
    def __init__(self, window):
        self.window, self.session, self.panel = window, window.session, window.desks["lattice"].panel
        self.canvas, self.sheet = self.panel.canvas, self.panel.sheet.widget()
        self.canvas.glide.setDuration(1)  # or the tests would spend most of their time watching it

    @property
    def view(self):
        return self.session.page.view

    @property
    def position(self):
        return self.canvas.topic.position

    def choose(self, *names):
        """Click each of these buttons."""
        strips = self.panel.strips
        for name in names:
            choices = strips.topics, *strips.stages.values(), *self.panel.fields.choices.values()
            buttons = [each.buttons.get(name) for each in choices] + [self.panel.fields.presets.get(name)]
            (button,) = [each for each in buttons if each and each.isVisible()]
            driver.click(button)

    def look(self, **view):
        assert all(view[key] in CHOICES[key] for key in view.keys() & CHOICES.keys())
        self.session.look(**view)
        settle(self.window)

    def type_point(self, position):
        driver.type_into(self.panel.fields.point, ", ".join(map(repr, np.asarray(position, float).tolist())))
        settle(self.window)

    def set(self, **values):
        for name, value in values.items():
            slider = self.window.desk.sliders[name]
            assert slider.isVisible()
            driver.type_into(slider.field, str(value))
            settle(self.window)

    def open_sample(self, name):
        self.window.filing.open_input(self.session.workspace, Source(sample=name))
        settle(self.window)

    def pixel_of(self, position):
        return tuple(self.canvas.lens.place(np.asarray(position, float)).round().astype(int).tolist())
