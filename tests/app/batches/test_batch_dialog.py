import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal
from PySide6.QtGui import QGuiApplication

import latticescope as ls
from latticescope.operators import Stages
from latticescope.segment.model import StrokeModel
from latticescope_app.cli import main
from latticescope_app.document.page import Source
from latticescope_app.document.recipe import recipe_of
from latticescope_app.shell.batch_dialog import BatchDialog
from latticescope_app.workspaces import workspaces
from latticescope_app.workspaces.filter.studies import STUDIES
from tests.app import driver


def dialog_of(window):
    driver.press(window, "Ctrl+B")
    return window.findChild(BatchDialog)


def finish(qtbot, dialog):
    dialog.start.click()
    qtbot.waitUntil(lambda: not dialog.is_busy, timeout=120_000)
    return dialog.state.text()


def test_the_window_starts_a_batch_that_the_command_can_go_on_with(qtbot, window, run):
    Path("in/<b>bad.png").write_text("no")
    window.session.edit("Change", parameters={**window.session.page.parameters, "sigma_space": 3})
    dialog = dialog_of(window)
    assert "Choose a folder" in finish(qtbot, dialog)
    dialog.inputs.setText("in")
    dialog.start.click()
    dialog.stop.click()
    assert "Stopped" in dialog.state.text()
    assert finish(qtbot, dialog) == "3 written, 0 up to date, 1 failed."
    assert "<b>bad.png: Cannot read" in dialog.log.toPlainText()
    dialog.copy.click()
    for words in shlex.split(QGuiApplication.clipboard().text())[1:], ["filter", "in", "in-results", "--sigma-space=3"]:
        assert run("", *words)[1] == "0 written, 3 up to date, 1 failed."
    window.session.switch_to("lattice")
    driver.settle(window)
    assert (dialog.summary.text()[:30], dialog.start.isEnabled()) == ("Go to Filter, Segment or Cloud", False)


def test_strokes_on_one_cloud_label_a_folder_of_others(qtbot, cloud_window, tiles):
    dialog = dialog_of(cloud_window)
    dialog.inputs.setText("tiles")
    assert finish(qtbot, dialog) == "2 written, 0 up to date, 0 failed."
    model = StrokeModel.load("tiles-results/.latticescope-batch/strokes.lsmodel")
    expected = model.predict(ls.read_cloud("tiles/west.ply"))
    assert_array_equal(ls.read_cloud("tiles-results/west.ply").fields["classification"], expected)


@pytest.mark.parametrize(
    ("name", "source", "view", "parameters"),
    [
        *(("filter", "in/a.png", {"filter": each.name}, {"sigma_x": 3}) for each in STUDIES.values() if not each.role),
        ("filter", "in/a.png", {"filter": "Detail enhancement", "part": "Base", "colors": "Lab"}, {}),
        ("segment", "in/a.png", {"export": "overlay"}, {"weight": 1 / 3}),
        ("cloud", "tiles/west.ply", {"smooth": "xyz"}, {"task": 1, "smooth_value": 0.4}),
        ("cloud", "tiles/west.ply", {}, {"network": 3}),
    ],
)
def test_a_page_s_command_writes_what_its_export_does(tiles, name, source, view, parameters):
    workspace, stages, source = workspaces()[name], Stages(), Path(source)
    page = workspace.new_page(given := workspace.load(Source.of_file(source)), None)
    page = replace(page, view={**page.view, **view}, parameters={**page.parameters, **parameters})
    if name == "segment":
        page = workspace.attach(page, given, "output", Source.of_file("net/A_probs.npy"), stages)
    workspace.export(page, given, stages, own := Path(source.name), overwrite=False)
    recipe = recipe_of(workspace, page, given)
    partner = {recipe.partner[0]: "net"} if recipe.partner else {}
    assert main([recipe.command, str(source.parent), "out", *recipe.words(**partner)]) == 0
    batched, exported = (path.read_bytes().split(b"end_header")[-1] for path in ("out" / own, own))
    assert batched == exported
