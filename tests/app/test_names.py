"""Names of files, classes and fields stay text, wherever they are shown or written."""

import csv
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QLabel

from latticescope_app.document.page import Source
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.workspaces import workspaces
from tests.app import driver, markup
from tests.app.awkward_files import make_inputs
from tests.app.markup import NAME


@pytest.fixture
def named(tmp_path):
    make_inputs(tmp_path)
    return lambda name: tmp_path / f"{NAME} {name}"


@pytest.fixture
def look(window):
    """Changes the view and draws it. The test fails if a name was ever taken for markup."""
    found = []

    def look(**view):
        window.session.look(**view)
        settle(window)
        pixels_of(window)
        found.extend(markup.misread_names(window))

    with markup.watching_rich_text(found.append):
        yield look
    assert not found


def exported_cells(window, answers, path):
    answers.append(path)
    driver.press(window, "Ctrl+E")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {cell for row in csv.reader(file) for cell in row if "R&D" in cell}


def test_in_a_cloud(window, look, named, answers, tmp_path):
    driver.go_to(window, "cloud")
    driver.drop(window, named("table.csv"))
    first, second, *_ = (page := window.session.page).classes
    strokes = page.strokes.painted([0, 1], first.number).painted([900, 901], second.number)
    window.session.edit("Paint", classes=(replace(first, name=NAME), second), strokes=strokes, probe=0)
    look()
    look(colour=NAME)
    assert exported_cells(window, answers, tmp_path / "out.csv") == {f"'{NAME}"}


def test_in_a_photo_s_segments(window, look, named):
    driver.go_to(window, "segment")
    window.filing.open(named("photo.png"), may_attach=False)
    settle(window)
    for role, name in ("output", "logits.npy"), ("truth", "truth.png"), ("names", "classes.names"):
        window.filing.attach(role, Source.of_file(named(name)))
        settle(window)
    window.session.pin(0)
    for view in "Labels", "Truth":
        look(show=view)
    assert NAME in [each.name for each in window.session.page.classes]


def test_in_a_classifier(window, look, named, answers, tmp_path):
    driver.go_to(window, "coding")
    window.session.edit("Make it quick", parameters={**window.session.page.parameters, "atoms": 8})
    look(topic="Classifier", folder=str(named("set")))
    cells = exported_cells(window, answers, tmp_path / "out.csv")
    assert cells
    assert not [each for each in cells if each.startswith("=")]
    for report in workspaces()["coding"].choices["report"]:
        look(report=report)


def test_in_a_folder_s_tooltip(window, look, named):
    driver.go_to(window, "dilation")
    look(topic="Network", net_folder=str(named("set")))
    assert any("&lt;s&gt;R&amp;D set" in each.toolTip() for each in window.desk.findChildren(QLabel))
