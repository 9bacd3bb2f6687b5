import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from latticescope_app.shell.snapshot import settle
from latticescope_app.workspaces.cloud import guards
from latticescope_app.workspaces.segment.settings import LAST_STEP
from tests.app.cloud.surveyor import Surveyor
from tests.app.driver import press

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def drag(window, held, arrows):
    """QTest would let the modifiers go after each arrow."""
    canvas = window.focusWidget()
    for arrow in arrows.split():
        QTest.sendKeyEvent(QTest.KeyAction.Press, canvas, Qt.Key[f"Key_{arrow}"], "", held)
    QTest.keyRelease(canvas, Qt.Key.Key_Shift)
    settle(window)


def test_the_probe_the_zoom_and_the_pan_of_a_photo(window):
    session, canvas = window.session, window.desk.panel.canvas
    x, y = session.shown.explanation.pixel
    press(window, "K, Right, Down, Return")
    assert np.allclose(session.shown.explanation.pixel, np.add((x, y), 12 / canvas.scale), atol=1)
    press(window, "+, +, +")
    assert np.isclose(session.page.view["zoom"], 2)
    left = canvas.image_area.left()
    drag(window, SHIFT, "Right Right")
    assert abs(canvas.image_area.left() - left - 24) <= 1
    press(window, "Esc")
    assert session.page.probe is not None and window.desk.pointer.isHidden()
    press(window, "Esc, K")
    assert session.page.probe is None and session.shown.explanation is not None  # a preview


def test_painting_a_photo(start):
    window = start("segment")
    window.filing.open_input(window.session.workspace, window.session.workspace.source_named("astronaut"))
    settle(window)
    press(window, "K")
    drag(window, SHIFT, "Right Right Down")
    assert (
        window.session.page.strokes.class_count == 1 and window.session.page.view["step"] == LAST_STEP
    )  # the arrows were its
    press(window, "Ctrl+Z")
    assert not window.session.page.strokes


def test_orbiting_painting_and_locking_a_cloud(start, scan):
    user = Surveyor(window := start("cloud", files=[scan]))
    user.start_from("The file's classes")
    azimuth, _, distance, *target = user.page.view["orbit"]
    press(window, "K")
    drag(window, CONTROL, "Left Left")
    assert user.page.view["orbit"][0] > azimuth and user.page.view["orbit"][3:] == target
    drag(window, CONTROL | SHIFT, "Up")
    assert user.page.view["orbit"][3:] != target
    press(window, "+")
    assert user.page.view["orbit"][2] < distance and user.page.view["point_size"] == 1
    press(window, "1, L")
    drag(window, SHIFT, "Right " * 5 + "Down " * 5 + "Left " * 5)
    assert len(user.page.strokes.indices) > 5
    press(window, "Ctrl+Z")
    assert not user.page.strokes

    ground = user.page.classes[place := [each.code for each in user.page.classes].index(2)]
    press(window, f"{place + 1}, V")
    assert guards.hidden_of(user.page) == {ground.number}
    press(window, "V, Shift+L, B")
    assert guards.locked_of(user.page) == {ground.number}
    drag(window, SHIFT, "Left " * 12)
    assert user.canvas.hint.startswith(f"{ground.name} is locked")
    press(window, "Shift+L")
    assert "locked" not in user.canvas.hint
    press(window, "F2")
    QTest.keyClicks(window.focusWidget(), "Bare soil")
    press(window, "Return")
    assert user.page.classes[place].name == "Bare soil"
