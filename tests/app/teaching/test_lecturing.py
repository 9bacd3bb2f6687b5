"""A teacher makes a lecture in the window, and a student opens it."""

import shutil

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import latticescope as ls
from latticescope_app.document.files import load_document
from latticescope_app.document.strokes import Strokes
from latticescope_app.shell.scripting import copy_as_python
from latticescope_app.shell.snapshot import pixels_of, settle
from tests.app import driver, markup
from tests.app.teaching import fuzz
from tests.app.teaching.hall import Key, command, key, sigma, titles


def capture(window, title, width):
    driver.type_into(window.desk.sliders["sigma_space"].field, str(width))
    command(window, Key.Key_M)
    window.session.retry()  # a result that comes meanwhile leaves the title its focus
    QTest.keyClicks(window.focusWidget(), title)


def test_one_file_opens_where_the_originals_are_not(window, inputs, answers, tmp_path):
    editor, lectern = window.teaching.editor, window.lectern
    driver.drop(window, inputs / "photo.png")
    for title, width in ("One", 2), (markup.NAME, 3), ("Three", 5):
        capture(window, title, width)
    QTest.keyClicks(editor.text, "A <i>wide</i> one.")
    editor.highlight.activated.emit(editor.highlight.setCurrentText("Ring Space") or 0)
    own = window.session.document
    assert titles(window) == ["One", markup.NAME, "Three"] and "1 file" in editor.holds.text()
    assert window.size().toTuple() == (1280, 720)
    shutil.rmtree(inputs)

    editor.list.model().moveRow(QModelIndex(), 2, QModelIndex(), 0)  # as a drag does
    driver.click(editor.buttons["Later"])
    assert titles(window) == ["One", "Three", markup.NAME]
    assert [editor.list.item(place).text() for place in range(2)] == ["1   One", "2   Three"]
    driver.click(editor.list.viewport(), (50, 10))
    assert sigma(window) == 2
    driver.click(editor.buttons["Delete"])
    assert (titles(window), sigma(window)) == (["Three", markup.NAME], 5)
    driver.click(editor.buttons["Undo"])
    assert (len(titles(window)), sigma(window)) == (3, 2)
    driver.type_into(window.desk.sliders["sigma_space"].field, "7")
    driver.click(editor.buttons["Update"])
    driver.click(editor.buttons["Play"])
    picture = pixels_of(window.desk.panel.canvas)
    answers.append(tmp_path / "talk")
    command(window, Key.Key_S)
    assert lectern.is_saved and window.session.history.own_document == own
    answers.append("Discard")  # the document, and nothing is asked about the lecture
    assert window.close() and not list(tmp_path.glob("lectures/*"))

    (home := tmp_path / "student").mkdir()
    student = driver.open_window(
        home, files=[shutil.move(tmp_path / "talk.lslecture", home) and home / "talk.lslecture"]
    )
    try:
        assert (student.teaching.caption.title.text(), sigma(student)) == ("One", 7)
        assert np.array_equal(pixels_of(student.desk.panel.canvas), picture)
        key(student, Key.Key_PageDown)
        assert (student.teaching.caption.text.text(), student.player.step.highlight) == ("A <i>wide</i> one.", "Space")
        key(student, Key.Key_PageDown)
        assert sigma(student) == 3 and not markup.misread_names(student)
        answers.append(home / "mine.lscope")
        student.filing.save_as()
        assert not student.isWindowModified() and student.banner.isHidden()
    finally:
        assert student.close()
        student.deleteLater()
    assert not load_document(home / "mine.lscope").pages["filter"].source.is_missing


def test_a_steps_script_outlasts_the_window_and_the_originals(start, inputs, answers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    window, wanted = start(files=[inputs / "photo.png"]), ls.bilateral(ls.read_image(inputs / "photo.png"), 3)
    capture(window, "One", 3)
    driver.click(window.teaching.editor.buttons["Play"])
    copy_as_python(window)
    assert "Save the lecture first" in driver.take_message(window)
    answers += [tmp_path / "talk", "Discard"]
    command(window, Key.Key_S)
    copy_as_python(window)
    settle(window)
    assert window.close()
    shutil.rmtree(inputs)
    exec(QApplication.clipboard().text(), names := {})
    QApplication.clipboard().clear()
    names["unpacked"].cleanup()
    assert np.array_equal(names["result"], wanted)


def test_tab_goes_from_the_title_to_the_caption(window):
    capture(window, "One", 3)
    key(window, Key.Key_Tab)
    assert window.focusWidget() is window.teaching.editor.text


def test_an_unsaved_lecture_is_asked_about_and_outlasts_a_crash(start, inputs, answers, tmp_path, qtbot):
    window = start(files=[inputs / "photo.png"])
    capture(window, "Kept", 3)
    ls.write_image(inputs / "photo.png", np.zeros((8, 8, 3), np.uint8), overwrite=True)
    command(window, Key.Key_M)
    assert "photo.png has changed since it was opened" in driver.take_message(window)
    answers += ["Discard", "Cancel", "Cancel", "Discard"]
    assert not window.close()
    driver.drop(window, fuzz.ORIGINAL)
    (broken := tmp_path / "broken.lslecture").write_bytes(fuzz.ORIGINAL.read_bytes()[:-99])
    driver.drop(window, broken)
    assert "it is damaged" in driver.take_message(window) and titles(window) == ["Kept"]
    window.session.history.own_stack.setClean()
    qtbot.waitUntil(lambda: window.lectern.is_current and window.recovery.is_current)
    window.session.close()  # a crash, as far as the disk can tell
    window.hide()

    window = start()
    answers.append("Yes")
    assert window.recovery.offer() and titles(window) == ["Kept"] and window.teaching.editor.isVisible()
    key(window, Key.Key_F5)
    assert (sigma(window), window.session.page.source.label) == (3, "photo.png") and window.teaching.editor.isHidden()
    key(window, Key.Key_Escape)
    answers.append(path := tmp_path / "talk.lslecture")
    window.lectern.save()
    settle(window)
    shutil.copy(fuzz.ORIGINAL, path)
    window.lectern.caption("text", "More")
    answers += ["Save", tmp_path / "other.lslecture"]
    assert window.close() and (tmp_path / "other.lslecture").exists()
    assert path.read_bytes() == fuzz.ORIGINAL.read_bytes() and not list(tmp_path.glob("lectures/*"))


def test_strokes_on_ones_own_file_do_not_go_with_a_step_unasked(start, tour, inputs, answers):
    tour.write_text(tour.read_text().replace('"lattice"', '"segment"'))
    window = start(files=[tour])
    key(window, Key.Key_PageDown, Key.Key_PageDown)
    key(window, Key.Key_F5, Key.Key_Left)  # which is a shortcut of the canvas, magnified or not
    assert (window.player.index, window.session.page.view["step"]) == (2, 4)
    window.filing.open(inputs / "photo.png", may_attach=False)
    settle(window)
    number = window.session.page.classes[0].number
    window.session.edit("Paint", strokes=Strokes.from_classes({number: np.array([1, 2, 3])}))
    answers += ["Cancel", "Discard"]
    key(window, Key.Key_PageUp)
    assert window.player.index == 2 and window.session.page.strokes
    key(window, Key.Key_PageUp)
    assert window.player.index == 1
