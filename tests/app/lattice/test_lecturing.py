"""A lecturer's keys and typing."""

import pytest

from latticescope_app.shell.snapshot import settle
from tests.app import driver


@pytest.fixture
def window(start):
    return start("lattice")


def test_a_clicker_steps_on_after_a_slider_or_typing(window):
    driver.drag(window.desk.sliders["sigma_space"].track, (100, 9), (120, 9))
    parameters = window.session.page.parameters
    driver.press(window, "PgDown")
    assert (window.session.page.view["topic"], window.session.page.parameters) == ("Basis", parameters)
    driver.press(window, "PgUp")
    window.desk.panel.fields.point.setFocus()
    driver.type_into(window.desk.panel.fields.point, "1 2")
    driver.press(window, "Right")
    assert window.session.page.view["topic"] == "Basis"


def test_the_point_may_have_decimal_commas_and_escape_leaves_it(window):
    canvas = window.desk.panel.canvas
    first = canvas.topic.position.tolist()
    driver.press(window, "Esc")
    assert canvas.topic.position.tolist() == first
    for text, point in {"1,5 0,6": [1.5, 0.6], "-1,5; 2": [-1.5, 2], "1,5": [1, 5], "(0,25, 3)": [0.25, 3]}.items():
        driver.type_into(window.desk.panel.fields.point, text)
        settle(window)
        assert canvas.topic.position.tolist() == point
