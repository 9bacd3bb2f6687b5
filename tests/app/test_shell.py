import shutil
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QLabel, QScrollArea

import latticescope as ls
from latticescope.filters import BILATERAL
from latticescope.operators import checkpoint, report
from latticescope_app.shell.lane import Lane
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.workspaces.filter import WORKSPACE
from tests.app import driver


@pytest.fixture
def photo(tmp_path, rng):
    ls.write_image(tmp_path / "a <b> & é.png", rng.integers(0, 256, (30, 40, 3), np.uint8))
    return tmp_path / "a <b> & é.png"


def test_a_drag_is_one_step_of_undo_on_a_stack_that_all_workspaces_share(window):
    slider, session = window.desk.sliders["sigma_space"], window.session
    driver.drag(slider.track, (40, 9), (60, 9), (80, 9))
    first = session.page.parameters["sigma_space"]
    driver.drag(slider.track, (200, 9), (220, 9))
    assert window.isWindowModified()
    driver.go_to(window, "cloud")
    driver.press(window, "Ctrl+Z")
    assert (session.workspace.name, session.page.parameters["sigma_space"]) == ("filter", first)
    driver.press(window, "Ctrl+Z")
    assert slider.field.text() == "16 px"
    assert session.shown.outcome.page.parameters["sigma_space"] == 16
    assert not window.isWindowModified()


def test_sliders_come_from_the_declarations(window):
    for parameter in BILATERAL.parameters:
        slider = window.desk.sliders[parameter.name]
        assert slider.toolTip() == parameter.help
        slider.track.setFocus()
        for key, value in ("Home", parameter.low), ("End", parameter.high):
            driver.press(window, key)
            assert window.session.page.parameters[parameter.name] == value
        driver.click(slider.reset)
        assert window.session.page.parameters[parameter.name] == parameter.default


@pytest.mark.parametrize("text", ["0", "-4", "nan", "wide"])
def test_a_bad_value_gets_a_message_and_changes_nothing(window, text):
    driver.type_into(window.desk.sliders["sigma_space"].field, text)
    assert driver.take_message(window).startswith("Space must be")
    assert window.desk.sliders["sigma_space"].field.text() == "16 px"
    assert not window.isWindowModified()


@pytest.mark.parametrize("name", ["a.png", "a.laz", "a.ply", "a.lscope", "a.docx"])
def test_missing_empty_and_broken_files_get_a_message_and_leave_the_work(window, tmp_path, name):
    before = window.session.document
    for content in None, b"", b"not what its name says":
        if content is not None:
            (tmp_path / name).write_bytes(content)
        driver.drop(window, tmp_path / name)
        assert name in driver.take_message(window)
        assert window.session.document == before


def test_a_broken_file_at_the_start_leaves_the_example(start, tmp_path):
    (tmp_path / "a.png").touch()
    window = start(files=[tmp_path / "a.png"])
    assert "a.png" in driver.take_message(window)
    assert window.session.shown.outcome.page.source.sample == "astronaut"


def test_opening_a_file_can_be_undone_and_is_remembered(start, answers, photo):
    window = start()
    answers.append(photo)
    driver.press(window, "Ctrl+O")
    assert window.desk.inputs.currentText() == photo.name
    driver.press(window, "Ctrl+Z")
    assert window.session.shown.outcome.image.shape == (512, 512, 3)
    window.hide()

    window = start()
    files = window.menus.actions()[0].menu()
    files.aboutToShow.emit()
    (entry,) = files.actions()[1].menu().actions()
    entry.trigger()
    settle(window)
    assert window.session.shown.outcome.image.shape == (30, 40, 3)


def test_a_saved_document_opens_whole_after_moving_with_its_inputs(start, answers, photo, tmp_path):
    (tmp_path / "work").mkdir()
    window = start(files=[shutil.move(photo, tmp_path / "work") and tmp_path / "work" / photo.name])
    driver.type_into(window.desk.sliders["sigma_color"].field, "0.3")
    driver.go_to(window, "cloud")
    driver.press(window, "2")
    driver.drag(window.desk.panel.canvas, (300, 300), (320, 330))
    driver.drag(window.desk.panel.canvas, (300, 300), (380, 330), button=driver.RIGHT)
    answers.append(tmp_path / "work" / "mine")
    driver.press(window, "Ctrl+S")
    assert not window.isWindowModified()
    saved, picture = window.session.document, pixels_of(window.desk.panel.canvas)
    window.hide()

    (tmp_path / "work").rename(tmp_path / "moved")
    window = start(files=[tmp_path / "moved" / "mine.lscope"])
    assert window.session.page == saved.pages["cloud"]
    assert_array_equal(pixels_of(window.desk.panel.canvas), picture)
    assert window.windowTitle().startswith("mine.lscope")
    driver.go_to(window, "filter")
    expected = ls.bilateral(ls.read_image(tmp_path / "moved" / photo.name), 16, 0.3)
    assert_array_equal(window.session.shown.outcome.image, expected)


def test_a_name_that_the_dialog_did_not_confirm_is_asked_about(window, answers, tmp_path):
    (tmp_path / "out.png").write_text("precious")
    answers += [tmp_path / "out", "No"]
    driver.press(window, "Ctrl+E")
    assert (tmp_path / "out.png").read_text() == "precious"
    answers += [tmp_path / "out", "Yes"]
    driver.press(window, "Ctrl+E")
    assert ls.read_image(tmp_path / "out.png").shape == (512, 512, 3)


def test_closing_with_unsaved_work_asks_and_a_failed_save_keeps_the_window(window, answers, tmp_path):
    driver.type_into(window.desk.sliders["sigma_space"].field, "3")
    settle(window)
    answers.append("Cancel")
    assert not window.close()
    answers += ["Save", tmp_path / "absent" / "a.lscope"]
    assert not window.close()
    assert "no folder" in driver.take_message(window)
    answers += ["Save", tmp_path / "a.lscope"]
    assert window.close()
    assert (tmp_path / "a.lscope").exists()


@pytest.mark.parametrize("workspace", ["filter", "cloud"])
def test_fits_1280_by_720_in_both_themes_and_panels_hide(start, workspace):
    window = start(workspace)
    assert window.size().toTuple() == (1280, 720)
    for area in window.desk.findChildren(QAbstractScrollArea):
        assert not area.isVisible() or not area.verticalScrollBar().maximum()
    for label in window.desk.findChildren(QLabel):
        assert label.wordWrap() or label.width() >= label.sizeHint().width(), label.text()
    parts = window.desk.panel.canvas, window.desk.panel.sheet, window.status
    assert all(pixels_of(part)[3, 3].max() < 40 for part in parts)
    driver.press(window, "Ctrl+T")
    assert all(pixels_of(part)[3, 3].min() > 220 for part in parts)
    driver.press(window, "H")
    assert window.desk.panel.canvas.width() == 1280


def test_long_work_shows_progress_and_can_be_cancelled(window, monkeypatch, qtbot):
    def endless(*_):
        while True:
            report("Pondering", 0.5)
            time.sleep(0.01)

    before = window.session.shown.outcome
    monkeypatch.setattr(type(WORKSPACE), "compute", endless)
    driver.type_into(window.desk.sliders["sigma_space"].field, "3")
    qtbot.waitUntil(window.status.progress.isVisible)
    assert (window.status.step.text(), window.status.bar.value()) == ("Pondering", 50)
    driver.click(window.status.cancel)
    assert not window.status.progress.isVisible()
    assert window.session.shown.outcome is before


def test_a_failing_worker_gives_a_message_and_the_next_change_works(window, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(type(WORKSPACE), "compute", lambda *_: 1 / 0)
        driver.type_into(window.desk.sliders["sigma_space"].field, "3")
        assert "ZeroDivisionError" in driver.take_message(window)
    driver.type_into(window.desk.sliders["sigma_space"].field, "4")
    settle(window)
    assert window.session.shown.outcome.page.parameters["sigma_space"] == 4


def test_the_newest_request_wins(qtbot, qapp):
    lane, received = Lane("test", qapp), []

    def endless():
        while True:
            checkpoint()
            time.sleep(0.001)

    lane.replace(endless, received.append)
    for request in range(5):
        lane.replace(lambda request=request: [request], received.append)
    qtbot.waitUntil(lambda: not lane.is_busy)
    lane.close()
    assert received == [4]


@pytest.mark.parametrize("workspace", ["lattice", "dilation"])
def test_in_a_narrow_window_the_sheet_gives_way_to_the_canvas(start, qtbot, workspace):
    window = start(workspace)
    panel = window.desk.panel
    window.resize(1024, 768)
    qtbot.waitUntil(panel.sheet.isHidden)
    qtbot.waitUntil(lambda: panel.canvas.width() == 744)
    window.resize(1280, 720)
    qtbot.waitUntil(panel.sheet.isVisible)


def test_a_drag_that_outlasts_its_tab_changes_no_other_page(window):
    track = window.desk.sliders["sigma_space"].track
    driver.go_to(window, "lattice")
    before = window.session.document
    driver.drag(track, (40, 9), (90, 9))
    assert window.session.document == before


def test_the_focus_does_not_slide_the_controls_sideways(start):
    window = start("segment")
    window.resize(1280, 500)
    QApplication.processEvents()
    slider = window.desk.sliders["iterations"]
    before = slider.mapTo(window, QPoint()).x()
    (area,) = [each for each in window.desk.findChildren(QScrollArea) if each.isAncestorOf(slider)]
    area.widget().setMinimumWidth(area.width() + 10)
    area.ensureWidgetVisible(slider.field, 300)
    assert slider.mapTo(window, QPoint()).x() == before
