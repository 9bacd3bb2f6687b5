"""The window on its Coding tab, worked through its own buttons and fields."""

from PySide6.QtWidgets import QPushButton

from latticescope_app.shell.snapshot import settle
from tests.app import driver


class Desk:
    def __init__(self, window):
        self.window, self.session, self.panel = window, window.session, window.desks["coding"].panel
        self.canvas, self.sheet = self.panel.canvas, self.panel.sheet.widget()

    @property
    def view(self):
        return self.session.page.view

    @property
    def topic(self):
        return self.canvas.topic

    @property
    def findings(self):
        return self.topic.findings

    @property
    def spots(self):
        self.canvas.repaint()
        return self.canvas.spots

    def choose(self, *names):
        buttons = self.window.desk.findChildren
        for name in names:
            (button,) = [each for each in buttons(QPushButton) if each.isVisible() and each.text() == name]
            driver.click(button)

    def set(self, **values):
        for name, value in values.items():
            assert self.window.desk.sliders[name].isVisible()
            driver.type_into(self.window.desk.sliders[name].field, str(value))
            settle(self.window)

    def click(self, spot, across=0.5, down=0.5):
        driver.click(self.canvas, place_in(spot, across, down))


def place_in(spot, across, down):
    return round(spot.area.left() + across * spot.area.width()), round(spot.area.top() + down * spot.area.height())
