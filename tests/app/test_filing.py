"""No way of opening, replacing or saving loses strokes or typed values."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import latticescope as ls
from latticescope.operators import Cancelled
from latticescope_app.document.files import load_document
from latticescope_app.shell.compiling import Compilation
from tests.app import driver


@pytest.fixture
def scans(tmp_path, rng):
    paths = tmp_path / "first.ply", tmp_path / "second.ply"
    for path in paths:
        ls.write_cloud(path, ls.Cloud(rng.random((4000, 3)) * [10, 10, 0.1]))
    return paths


@pytest.fixture
def painted(start, scans):
    window = start(files=scans[:1])
    driver.drag(window.desk.panel.canvas, (300, 300), (330, 330))
    assert window.session.page.strokes
    return window


def save_as(window, answers, path):
    answers.append(path)
    driver.press(window, "Ctrl+S")
    return window.session.page


def test_replacing_a_scan_asks_about_its_unsaved_strokes(painted, answers, scans):
    before = painted.session.page
    answers.append("Cancel")
    driver.drop(painted, scans[1])
    assert painted.session.page == before
    answers.append("Discard")
    driver.drop(painted, scans[1])
    assert painted.session.page.source.label == "second.ply"
    driver.press(painted, "Ctrl+Z")
    assert painted.session.page.strokes == before.strokes


def test_saving_after_replacing_a_scan_leaves_the_first_one_s_document(painted, answers, scans, tmp_path):
    first = save_as(painted, answers, tmp_path / "first.lscope")
    driver.drop(painted, scans[1])
    save_as(painted, answers, tmp_path / "second.lscope")
    assert load_document(tmp_path / "first.lscope").pages["cloud"].strokes == first.strokes
    assert load_document(tmp_path / "second.lscope").pages["cloud"].source.label == "second.ply"


def test_coming_back_to_a_saved_scan_brings_its_strokes_back(painted, answers, scans, tmp_path):
    first = save_as(painted, answers, tmp_path / "first.lscope")
    driver.drop(painted, scans[1])
    driver.drop(painted, scans[0])
    driver.press(painted, "Ctrl+S")
    assert load_document(tmp_path / "first.lscope").pages["cloud"].strokes == first.strokes


def test_a_document_opens_without_its_input_and_takes_it_from_its_new_place(painted, start, answers, scans, tmp_path):
    saved = save_as(painted, answers, tmp_path / "work.lscope")
    painted.hide()
    scans[0].rename(tmp_path / "renamed.ply")
    window = start(files=[tmp_path / "work.lscope"])
    assert "first.ply: there is no such file" in driver.take_message(window)
    assert window.desk.absence.isVisible()
    driver.go_to(window, "filter")
    assert window.session.shown.outcome
    driver.press(window, "Ctrl+S")
    assert load_document(tmp_path / "work.lscope").pages["cloud"] == saved
    driver.drop(window, tmp_path / "renamed.ply")
    assert (window.session.page.strokes, window.desk.inputs.currentText()) == (saved.strokes, "renamed.ply")
    assert window.desk.panel.canvas.isVisible()


def test_undoing_to_a_vanished_input_does_not_show_the_other_one(start, scans, tmp_path):
    window = start(files=scans)
    scans[0].rename(tmp_path / "away")
    driver.press(window, "Ctrl+Z")
    assert "first.ply" in driver.take_message(window)
    assert not window.desk.panel.canvas.isVisible()
    (tmp_path / "away").rename(scans[0])
    driver.click(window.desk.retry)
    assert window.desk.panel.canvas.isVisible()
    assert window.desk.inputs.currentText() == "first.ply"


def test_a_cancelled_first_start_can_be_tried_again(start, monkeypatch):
    def cancelled(*_):
        raise Cancelled

    with monkeypatch.context() as impatient:
        impatient.setattr(Compilation, "wait_for", cancelled)
        window = start()
    assert window.desk.retry.isVisible()
    driver.click(window.desk.retry)
    assert window.session.shown.outcome


def test_saving_takes_a_value_that_is_still_being_typed(window, answers, tmp_path):
    field = window.desk.sliders["sigma_space"].field
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "5")
    save_as(window, answers, tmp_path / "work.lscope")
    assert load_document(tmp_path / "work.lscope").pages["filter"].parameters["sigma_space"] == 5
    assert not window.isWindowModified()


def test_a_half_typed_value_never_reaches_another_workspace(window):
    session, field = window.session, window.desk.sliders["sigma_space"].field
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "5")
    driver.go_to(window, "cloud")
    assert session.document.pages["filter"].parameters["sigma_space"] == 5
    (field := window.desk.sliders["sigma_space"].field).setFocus()
    QTest.keyClicks(field, "x")
    session.history.stack.undo()
    assert session.page.parameters["sigma_space"] == 16
    assert not window.banner.isVisible()


def test_keys_work_after_typing_a_value(window):
    field, canvas = window.desk.sliders["sigma_space"].field, window.desk.panel.canvas
    field.setFocus()
    driver.type_into(field, "5")
    driver.press(window, "Ctrl+Z")
    assert window.session.page.parameters["sigma_space"] == 16
    QTest.keyPress(window.focusWidget(), Qt.Key.Key_Space)
    assert canvas.wipe_x == canvas.width()
    QTest.keyRelease(window.focusWidget(), Qt.Key.Key_Space)
    assert canvas.wipe_x < canvas.width()


def test_a_message_goes_with_the_next_good_value(window):
    driver.type_into(window.desk.sliders["sigma_space"].field, "wide")
    assert window.banner.isVisible()
    driver.type_into(window.desk.sliders["sigma_space"].field, "5")
    assert not window.banner.isVisible()


def test_scrolling_over_the_input_list_changes_nothing(window):
    driver.scroll(window.desk.inputs, (9, 9), -1)
    assert not window.session.is_busy
    assert window.desk.inputs.currentText() == "astronaut"


def test_an_export_that_would_be_wrong_is_refused(painted, answers, tmp_path):
    answers.append(tmp_path / "out.laz")
    driver.press(painted, "Ctrl+E")
    assert "Only one class" in driver.take_message(painted)
    ls.write_image(tmp_path / "heights.tif", np.arange(12, dtype=np.float32).reshape(3, 4))
    driver.drop(painted, tmp_path / "heights.tif")
    for name, cause in ("out.png", "from 0 to 11"), ("out.gif", "End its name in"):
        answers.append(tmp_path / name)
        driver.press(painted, "Ctrl+E")
        assert cause in driver.take_message(painted)
    assert not list(tmp_path.glob("out*"))
