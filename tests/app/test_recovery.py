"""Unsaved work outlasts a crash, and two windows keep out of each other's way."""

import errno
import json

import pytest

from latticescope_app.document.files import load_document
from latticescope_app.shell import recovery
from latticescope_app.shell.snapshot import settle
from tests.app import driver, kills


@pytest.fixture
def change(qtbot):
    def change(window, sigma):
        driver.type_into(window.desk.sliders["sigma_space"].field, str(sigma))
        qtbot.waitUntil(lambda: window.recovery.is_current)

    return change


def crash(window):
    """As far as the disk can tell."""
    window.session.close()
    window.hide()


def offered(window):
    found = window.recovery.offer()
    settle(window)
    return found


def sigma_in(document):
    return document.pages["filter"].parameters["sigma_space"]


def test_a_kill_during_a_save_or_an_autosave_loses_nothing(qapp, tmp_path):
    kills.kill_repeatedly(tmp_path, 2)
    assert kills.progress_of(load_document(tmp_path / "work.lscope").pages["segment"]) >= 2


def test_work_comes_back_unsaved_under_its_name_and_outlasts_a_second_crash(start, change, answers, tmp_path):
    window = start()
    answers.append(tmp_path / "mine.lscope")
    driver.press(window, "Ctrl+S")
    change(window, 3)
    for _ in range(2):
        crash(window)
        window = start()
        answers.append("Yes")
        assert offered(window)
        assert sigma_in(window.session.document) == 3
    assert window.isWindowModified()
    assert sigma_in(load_document(tmp_path / "mine.lscope")) == 16
    driver.press(window, "Ctrl+S")
    assert sigma_in(load_document(tmp_path / "mine.lscope")) == 3
    assert not list(tmp_path.glob("unsaved/*/*"))


def test_later_keeps_the_work_and_discard_removes_it(start, change, answers, tmp_path):
    change(window := start(), 3)
    crash(window)
    window = start()
    answers += ["Cancel", "Discard"]
    assert [offered(window) for _ in range(3)] == [True, True, False]
    assert not list(tmp_path.glob("unsaved/*"))


def test_a_damaged_copy_is_reported_and_stays(start, answers, tmp_path):
    (tmp_path / "unsaved/a").mkdir(parents=True)
    (tmp_path / "unsaved/a/work.lscope").write_text("{")
    window = start()
    answers += ["Yes", "Cancel"]
    assert offered(window)
    assert "damaged" in driver.take_message(window)
    assert offered(window)


def test_two_windows_keep_their_own_copies(start, change, answers, tmp_path):
    change(first := start(), 3)
    second = start()
    assert not offered(second)
    change(second, 5)
    assert sorted(sigma_in(load_document(each)) for each in tmp_path.glob("unsaved/*/*")) == [3, 5]
    answers.append("Discard")
    assert second.close()
    assert [sigma_in(load_document(each)) for each in tmp_path.glob("unsaved/*/*")] == [3]
    answers.append("Discard")
    assert first.close()
    assert not list(tmp_path.glob("unsaved/*"))


def test_a_window_does_not_save_over_what_another_has_saved(start, change, answers, tmp_path):
    first = start()
    answers.append(tmp_path / "ours.lscope")
    first.filing.save()
    change(second := start(files=[tmp_path / "ours.lscope"]), 5)
    second.filing.save()
    change(first, 3)
    answers.append(tmp_path / "mine.lscope")
    first.filing.save()
    assert [sigma_in(load_document(tmp_path / name)) for name in ("ours.lscope", "mine.lscope")] == [5, 3]


def test_a_full_disk_is_reported_once(window, change, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(recovery, "save_document", full)
    change(window, 3)
    assert "save it soon" in driver.take_message(window)
    change(window, 4)
    assert not window.banner.isVisible()


def test_an_edit_made_while_a_document_is_read_is_asked_about(window, answers, tmp_path):
    answers += [tmp_path / "a.lscope", "Cancel"]
    window.filing.save()
    window.filing.open(tmp_path / "a.lscope")
    window.desk.sliders["sigma_space"].changed.emit(3, None)
    settle(window)
    assert sigma_in(window.session.document) == 3


def test_a_document_cannot_choose_where_save_writes(window, change, answers, tmp_path):
    answers.append(path := tmp_path / "a.lscope")
    window.filing.save()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"origin": {"path": str(tmp_path / "b"), "sha256": ""}}))
    driver.drop(window, path)
    change(window, 3)
    window.filing.save()
    assert sigma_in(load_document(path)) == 3
    assert not (tmp_path / "b").exists()
