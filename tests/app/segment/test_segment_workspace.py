from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF

import latticescope as ls
from latticescope.io.masks import read_mask
from latticescope.metrics import miou
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.workspaces.segment.classes import Key
from tests.app import driver
from tests.app.segment.conftest import PALETTE


@pytest.fixture
def bare(start, flag):
    """The photo, and nothing else."""
    return start("segment", [Path("flag.png").absolute()])


@pytest.fixture
def tuning(bare):
    driver.drop(bare, *(Path(name).absolute() for name in ("logits.npy", "truth.png", "flag.png", "names.txt")))
    return bare


def place_of(window, x, y):
    canvas = window.desk.panel.canvas
    return (canvas.image_area.topLeft() + QPointF(x + 0.5, y + 0.5) * canvas.scale).toPoint().toTuple()


def colour_at(window, x, y):
    across, down = place_of(window, x, y)
    return pixels_of(window.desk.panel.canvas)[down, across].astype(int)


def choose(dropdown, text):
    dropdown.activated.emit(dropdown.findText(text))
    settle(dropdown.window())


def test_it_opens_on_a_finished_example_whose_views_all_differ(start):
    window = start("segment")
    shown, panel = window.session.shown, window.desk.panel
    assert shown.outcome.score.now.miou > shown.outcome.score.before.miou + 0.05
    assert shown.explanation.verdict == "fixed"
    assert "generated" in panel.canvas.hint
    assert window.desk.export.visibleRegion().boundingRect() == window.desk.export.rect()
    pictures = set()
    for button in panel.views.buttons.values():
        driver.click(button)
        pictures.add(shown.outcome.picture.levels[0].tobytes())
    assert len(pictures) == 7
    choose(window.desk.attachments["output"].list, "None: paint strokes")
    assert shown.outcome.score.now.accuracy > 0.8
    assert window.desk.export.visibleRegion().boundingRect() == window.desk.export.rect()
    driver.click(panel.controls.more)
    assert window.desk.sliders["texture"].isVisible()


def test_tuning_from_dropped_files_to_an_export(tuning, flag, answers, tmp_path):
    shown, panel, truth = tuning.session.shown, tuning.desk.panel, ls.read_labels("truth.png")
    assert [each.currentText() for each in panel.reading.lists.values()] == ["Logits?", "L×H×W?"]
    assert_array_equal(shown.outcome.columns, flag)
    for name, value in ("weight", "0.5"), ("weight_smooth", "0"):
        driver.type_into(tuning.desk.sliders[name].field, value)
    driver.click(panel.views.buttons["Changes"])
    outcome = shown.outcome
    first = outcome.solution.refined.labels(0)
    fixed = (truth == outcome.columns) & (truth != first)
    assert outcome.score.now.miou == miou(truth, outcome.columns, ignore=255) < 1
    assert outcome.changes[0] == fixed.sum() > 0
    y, x = (int(each) for each in np.argwhere(fixed[10:40])[0] + [10, 0])
    assert colour_at(tuning, x, y)[2] > 180

    driver.click(panel.canvas, place_of(tuning, x, y))
    explained = shown.explanation
    assert (explained.pixel, explained.verdict) == ((x, y), "fixed")
    for step in range(6):
        assert_allclose(explained.beliefs[step], outcome.solution.refined.probabilities(step)[y, x], atol=1e-5)
    assert explained.votes.sum() == pytest.approx(1)
    assert shown.outcome.energies.shape == (3, 6)

    answers.append(tmp_path / "out.png")
    driver.press(tuning, "Ctrl+E")
    written = read_mask("out.png")
    assert_array_equal(written.labels, outcome.columns)
    assert [written.palette[each] for each in PALETTE] == list(PALETTE.values())


def test_stepping_shows_each_iteration(tuning):
    shown, panel = tuning.session.shown, tuning.desk.panel
    refined = shown.outcome.solution.refined
    panel.canvas.setFocus()
    for step in 4, 3, 2, 1, 0, 0:
        driver.press(tuning, "Left")
        assert_array_equal(shown.outcome.columns, refined.labels(step))
    assert (shown.outcome.changes, shown.outcome.solution.refined) == ((0, 0), refined)
    driver.click(panel.next)
    assert panel.step.text() == "Iteration 1 of 5"


def test_a_cell_of_the_confusion_matrix_shows_its_pixels(tuning):
    driver.type_into(tuning.desk.sliders["iterations"].field, "0")
    settle(tuning)
    sheet, shown = tuning.desk.panel.sheet, tuning.session.shown
    cell = (sheet.score.pos() + sheet.score.cell_area(0, 2).center()).toPoint().toTuple()
    driver.click(sheet.viewport(), cell)
    lit = shown.outcome.picture.levels[0][..., 0] > 150
    assert_array_equal(lit, (ls.read_labels("truth.png") == 0) & (shown.outcome.columns == 2))
    assert lit.sum() == shown.outcome.score.now.counts[0, 2] > 0
    driver.click(sheet.viewport(), cell)
    assert shown.outcome.legend.title == "Labels"


def test_the_reading_and_the_ignored_label_are_settings_with_undo(tuning):
    reading, shown = tuning.desk.panel.reading, tuning.session.shown
    driver.type_into(reading.ignored, "0")
    settle(tuning)
    assert shown.outcome.score.now.counts.sum() == np.count_nonzero(ls.read_labels("truth.png"))
    assert "no class 255" in shown.outcome.advice
    choose(reading.lists["kind"], "Probabilities")
    assert "Try logits" in driver.take_message(tuning)
    assert shown.outcome.columns is None
    driver.press(tuning, "Ctrl+Z")
    assert shown.outcome.solution.reading.kind == "logits"
    driver.type_into(tuning.desk.sliders["sigma_color"].field, "13")
    assert "divide it by 255" in driver.take_message(tuning)


def test_settings_come_in_from_pydensecrf(tuning, answers, tmp_path):
    Path("crf.py").write_text("d.addPairwiseBilateral(sxy=80, srgb=13, rgbim=image, compat=10)")
    answers.append(tmp_path / "crf.py")
    driver.click(tuning.desk.panel.controls.importer)
    assert [tuning.session.page.parameters[name] for name in ("sigma_space", "weight", "weight_smooth")] == [80, 10, 0]
    assert tuning.desk.panel.controls.terms.text().endswith(" 13")


def test_a_document_brings_its_attachments_back_and_opens_without_one(tuning, start, answers, tmp_path):
    answers.append(tmp_path / "work.lscope")
    driver.press(tuning, "Ctrl+S")
    tuning.hide()
    Path("truth.png").rename("moved.png")
    window = start(files=[tmp_path / "work.lscope"])
    assert "truth.png: there is no such file" in driver.take_message(window)
    assert_array_equal(window.session.shown.outcome.columns, tuning.session.shown.outcome.columns)
    answers.append(tmp_path / "moved.png")
    choose(window.desk.attachments["truth"].list, "Open…")
    assert window.session.shown.outcome.score.now.miou == 1


def test_a_dropped_grey_picture_is_the_truth_only_if_it_is_flat(bare, flag, rng):
    for name, samples in ("mask.png", flag), ("noise.png", rng.integers(0, 256, flag.shape)):
        ls.write_image(name, samples.astype(np.uint8))
    driver.drop(bare, Path("mask.png").absolute())
    assert (bare.session.page.source.label, bare.session.page.attachments["truth"].label) == ("flag.png", "mask.png")
    driver.drop(bare, Path("noise.png").absolute())
    assert (bare.session.page.source.label, bare.session.page.attachments) == ("noise.png", {})


def test_a_truth_of_another_size_changes_nothing(tuning):
    before = tuning.session.page
    ls.write_labels("small.png", [[0, 1]])
    driver.drop(tuning, Path("small.png").absolute())
    assert "small.png is 2 × 1" in driver.take_message(tuning)
    assert tuning.session.page == before


def test_painting_erasing_and_undoing(bare, flag, answers, tmp_path):
    panel, shown, session = bare.desk.panel, bare.session.shown, bare.session

    def stroke(x):
        driver.drag(panel.canvas, place_of(bare, x, 10), place_of(bare, x, 50))
        settle(bare)

    assert "Paint at least two" in panel.canvas.hint
    stroke(20)
    answers.append(tmp_path / "one.png")
    driver.press(bare, "Ctrl+E")
    assert "Only one class" in driver.take_message(bare)
    tree = panel.painting.tree
    driver.click(tree.viewport(), tree.visualItemRect(tree.topLevelItem(1)).center().toTuple())
    stroke(60)
    driver.click(panel.painting.add)
    stroke(80)
    assert_array_equal(shown.outcome.columns, flag)
    assert_array_equal(session.page.strokes.dense(5400).reshape(60, 90)[10:51, 80], 3)

    driver.click(panel.painting.tools.buttons["Eraser"])
    panel.painting.size_slider.setValue(20)
    stroke(80)
    assert shown.outcome.solution.labels.tolist() == [0, 1]
    driver.press(bare, "Ctrl+Z")
    driver.click(panel.canvas, place_of(bare, 70, 30), driver.RIGHT)
    assert shown.explanation.label == 2

    tree.topLevelItem(2).setText(1, "1")
    assert "Another class has the label 1" in driver.take_message(bare)
    tree.topLevelItem(2).setText(1, "77")
    answers.append(tmp_path / "out.png")
    driver.press(bare, "Ctrl+E")
    assert_array_equal(ls.read_labels("out.png"), np.array([0, 1, 77])[flag])


def test_a_palette_s_black_is_drawn_so_that_it_shows_on_the_dark_theme():
    key = Key({}, {0: (0, 0, 0), 1: (128, 0, 0)})
    assert min(key.colour_of(0)) > 80
    assert (key.colour_of(1), key.palette[0]) == ((128, 0, 0), (0, 0, 0))
