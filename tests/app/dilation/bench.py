"""The window on its Dilation tab, worked through its own buttons and fields."""

from PySide6.QtWidgets import QPushButton

from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.views.slider import ParameterSlider
from latticescope_app.workspaces.dilation.studies.layers import stack_of
from latticescope_app.workspaces.dilation.topics.handing_on import set_stack
from tests.app import driver


class Bench:
    def __init__(self, window):
        self.window, self.session, self.panel = window, window.session, window.desks["dilation"].panel
        self.canvas, self.sheet = self.panel.canvas, self.panel.sheet.widget()

    @property
    def page(self):
        return self.session.page

    @property
    def topic(self):
        return self.canvas.topic

    @property
    def own(self):
        """The controls of the topic in view."""
        return self.panel.groups[self.page.view["topic"]].own

    def stack(self, name="A"):
        return list(stack_of(self.page.parameters, name))

    def choose(self, *names):
        """Click each of these buttons."""
        for name in names:
            (button,) = [each for each in self._visible(QPushButton) if each.text() == name]
            driver.click(button)

    def slider(self, name):
        (slider,) = [each for each in self._visible(ParameterSlider) if each.parameter.name == name]
        return slider

    def set(self, **values):
        for name, value in values.items():
            self.type(self.slider(name).field, value)

    def type(self, field, text):
        driver.type_into(field, str(text))
        settle(self.window)

    def look(self, **view):
        self.session.look(**view)
        settle(self.window)

    def build(self, **stacks):
        for name, layers in stacks.items():
            set_stack(self.session, "Build", name, layers)
        settle(self.window)

    def click(self, area):
        """In the middle of a rectangle of the canvas."""
        driver.click(self.canvas, area.center().toPoint().toTuple())

    def _visible(self, kind):
        return [each for each in self.window.desk.findChildren(kind) if each.isVisible()]


def part_of(bench, area):
    left, top, width, height = area.toRect().getRect()
    return pixels_of(bench.canvas)[top : top + height, left : left + width]
