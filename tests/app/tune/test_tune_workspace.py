import csv
import time

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from latticescope.tuning.collection import collect
from latticescope.tuning.problem import Problem
from latticescope.tuning.search import search
from latticescope.tuning.settings_file import read_settings
from latticescope.tuning.study import read_study
from latticescope.tuning.verdict import judge
from latticescope_app.document.page import Source
from latticescope_app.shell.snapshot import settle
from latticescope_app.workspaces.tune.settings import values_of
from tests.app.driver import click, drop, go_to, press, take_message, type_into
from tests.tuning.sets import classes, crf_folders, flags, scans


@pytest.fixture
def window(start, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    return start("tune")


def show(window, topic):
    click(window.desk.panel.choices["topic"].buttons[topic])
    return window.session.shown.outcome


def hit(window, key):
    canvas = window.desk.panel.canvas
    canvas.grab()
    click(canvas, canvas.targets[key].area.center().toPoint().toTuple())


def choose(window, key, text):
    options = window.desk.panel.lists[key].list
    options.activated.emit(options.findText(text))
    settle(window)


def test_it_opens_on_a_finished_study_whose_numbers_are_true(window):
    outcome = window.session.shown.outcome
    found = outcome.findings
    assert len(found.trials) == 100
    assert values_of(window.session.page) == found.best.settings
    for name, each in judge(outcome.problem, found.best.settings).scores.items():
        assert list(each) == pytest.approx(list(found.verdict.scores[name]), abs=2e-3)
    hit(window, ("history", 0))
    assert values_of(window.session.page) == found.trials[0].settings


def test_every_topic_fits_the_window(window, fonts):
    for topic in "Pairs", "Sweep", "Search", "Verdict":
        show(window, topic)
        canvas = window.desk.panel.canvas
        canvas.grab()
        assert all(canvas.rect().contains(each.area.toRect()) for each in canvas.targets.values())
        assert canvas.targets
        assert not window.desk.panel.sheet.verticalScrollBar().maximum()
        assert window.desk.export.visibleRegion().boundingRect() == window.desk.export.rect()


def test_tuning_a_crf_from_start_to_finish(window, tmp_path, qtbot, answers):
    folders, panel, session = flags(tmp_path), window.desk.panel, window.session
    (folders["truth"] / "flag7_gt.png").unlink()
    drop(window, folders["truth"], folders["logits"], folders["images"])
    outcome = session.shown.outcome
    assert session.page.view["topic"] == "Pairs"
    assert (len(outcome.problem.items), [each.name for each in outcome.collection.left_over]) == (7, ["Flag7.png"])
    choose(window, "kind", "probabilities")
    assert "Try logits" in session.shown.outcome.trouble
    press(window, "Ctrl+Z")

    swept = show(window, "Sweep").swept.sweep
    hit(window, 7)
    assert values_of(session.page) == swept.cells[7] != swept.cells[8]

    show(window, "Search")
    click(panel.sliders.ticks["iterations"])
    type_into(panel.fields["trials"].field, "5000")
    click(panel.searcher.button)
    qtbot.waitUntil(lambda: len(session.shown.outcome.findings.trials) >= 4, timeout=120_000)
    click(panel.searcher.button)
    qtbot.waitUntil(lambda: panel.searcher.button.text() == "Resume", timeout=60_000)
    settle(window)
    done = session.shown.outcome.findings.trials
    type_into(panel.fields["trials"].field, str(len(done) + 2))
    click(panel.searcher.button)
    qtbot.waitUntil(lambda: panel.searcher.button.text() == "Finished", timeout=120_000)
    found = show(window, "Verdict").findings
    assert found.trials[:-2] == done
    assert {each.settings["iterations"] for each in found.trials} == {5}

    for name in "a.toml", "a.csv", "a.study", "a.png":
        answers.append(tmp_path / name)
        click(window.desk.export)
    assert float(read_settings(tmp_path / "a.toml")["weight"]) == found.best.settings["weight"]
    assert len(list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))) == len(found.trials) + 1
    assert read_study(tmp_path / "a.study")[1] == found

    worst = found.verdict.changes[0]
    hit(window, worst.name)
    assert (session.document.workspace, session.page.source.label) == ("segment", worst.name)
    score = session.shown.outcome.score
    assert (score.before.miou, score.now.miou) == pytest.approx(worst[1:])

    go_to(window, "tune")
    answers.append(tmp_path / "a.lscope")
    press(window, "Ctrl+S")
    drop(window, tmp_path / "a.lscope")
    assert session.shown.outcome.findings == found


def test_a_study_from_the_command_opens(window, tmp_path):
    problem = Problem("crf", collect("crf", crf_folders(flags(tmp_path))).split().items, ranges={"weight": (1, 2)})
    found = search(problem, tmp_path / "a.study", 3)
    drop(window, tmp_path / "a.study")
    assert window.session.shown.outcome.findings == found
    assert show(window, "Sweep").swept.sweep.axes["weight"][::4] == [1, 2]


@pytest.mark.parametrize(
    ("dropped", "task", "home"),
    [
        ("noisy images", "bilateral", "filter"),
        ("images strokes truth", "strokes", "segment"),
        ("scans marks clean", "cloud-strokes", "cloud"),
        ("classes", "coding", "coding"),
    ],
)
def test_the_folders_choose_the_operator_and_an_item_opens_in_its_workspace(window, tmp_path, dropped, task, home):
    folders = flags(tmp_path, 3) | scans(tmp_path) | {"classes": classes(tmp_path / "classes")}
    if task == "bilateral":
        folders["images"] = folders["images"].rename(tmp_path / "clean images")
    if task == "cloud-strokes":
        folders["marks"] = folders["marks"].rename(tmp_path / "scribbles")
    drop(window, *map(folders.get, dropped.split()))
    window.session.edit("Shrink", parameters={**window.session.page.parameters, "classify_images_atoms": 16})
    settle(window)
    outcome, values = window.session.shown.outcome, values_of(window.session.page)
    assert outcome.problem.task_name == task
    click(window.desk.panel.opener)
    assert window.session.document.workspace == home
    assert window.session.page.source.path == outcome.preview.item.paths[0]
    assert values.items() <= window.session.page.parameters.items()
    assert np.any(window.session.page.strokes.numbers) == ("strokes" in task)


def test_a_data_set_in_vocs_layout_is_dropped_whole(window, tmp_path):
    folders, root = flags(tmp_path, 3), tmp_path / "VOC2012"
    for name in "Annotations/a.xml", "ImageSets/val.txt":
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text("2007_000033")
    for own, name in ("images", "JPEGImages"), ("truth", "SegmentationClass"), ("logits", "logits"):
        folders[own].rename(root / name)
    drop(window, root)
    problem = window.session.shown.outcome.problem
    assert (problem.task_name, len(problem.items)) == ("crf", 3)


def test_a_document_finds_the_folders_that_moved_with_it(window, tmp_path, answers):
    drop(window, *crf_folders(flags(tmp_path / "old", 3)).values())
    assert window.filing.places.folder == tmp_path / "old"  # where the dialogs open
    answers.append(tmp_path / "old" / "a.lscope")
    press(window, "Ctrl+S")
    drop(window, (tmp_path / "old").rename(tmp_path / "new") / "a.lscope")
    assert window.session.shown.outcome.problem.items[0].paths[0] == str(tmp_path / "new" / "images" / "Flag0.png")


def test_a_folder_is_chosen_by_its_button_and_an_empty_one_is_named(window, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    drop(window, tmp_path / "empty")
    assert "is empty" in take_message(window)
    show(window, "Pairs")
    for role, folder in crf_folders(flags(tmp_path)).items():
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, folder=folder: str(folder))
        click(window.desk.panel.folders[role].button)
        assert ("truth" in window.session.shown.outcome.trouble) == (role != "truth")
    assert len(window.session.shown.outcome.problem.items) == 8


def test_dropped_folders_keep_their_order_through_an_edit(window, tmp_path):
    go_to(window, "tune")
    folders = flags(tmp_path, 3)
    first, second = folders["noisy"].rename(tmp_path / "a"), folders["images"].rename(tmp_path / "b")
    for each in first, second:
        window.filing.attach(window.session.workspace.role_of(each), Source.of_file(each))
    time.sleep(0.2)  # the first is then read, and has not yet been received
    window.session.edit("Shrink", parameters={**window.session.page.parameters, "classify_images_atoms": 16})
    settle(window)
    assert [each.label for each in window.session.page.attachments.values()] == ["a", "b"]
