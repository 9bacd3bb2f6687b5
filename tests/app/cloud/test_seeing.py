"""Views, outlines, cross-sections and hidden classes."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import latticescope as ls
from latticescope_app.shell.snapshot import settle
from latticescope_app.views import scene
from latticescope_app.views.scale_bar import round_length
from tests.app import driver
from tests.app.cloud.surveyor import EYE, Surveyor
from tests.app.legibility import faults
from tests.app.reading import words_in
from tests.segment.test_survey import FOOT, as_las


@pytest.fixture
def floors(start, tmp_path):
    """One floor that hides another."""
    grid = np.indices((100, 100)).reshape(2, -1).T / 10
    ls.write_cloud(tmp_path / "floors.ply", ls.Cloud(np.vstack([np.c_[grid, np.full(10_000, z)] for z in (2, 0)])))
    surveyor = Surveyor(start(files=[tmp_path / "floors.ply"]))
    surveyor.push("Top")
    return surveyor


def test_lasso_and_box_take_what_is_visible_inside_them_and_ctrl_erases(floors):
    x, y = floors.pixels(np.arange(20_000)).T
    floors.press("L")
    floors.drag((250, 250), (400, 250), (250, 400))
    depth = np.minimum(np.minimum(x, y) - 250, (650 - x - y) / 2**0.5)
    painted = floors.page.strokes.dense(20_000) > 0
    assert painted[:10_000][depth[:10_000] > 3].all()
    assert not painted[depth < -5].any()
    assert not painted[10_000:].any()

    floors.press("2")
    floors.press("X")
    floors.drag((420, 420), (340, 380))
    assert_allclose(
        np.quantile(floors.pixels(floors.page.strokes.of(5)), [0, 1], axis=0), [[340, 380], [420, 420]], atol=5
    )
    QTest.mousePress(floors.canvas, driver.LEFT, pos=QPoint(330, 370))
    driver.move(floors.canvas, QPoint(430, 430), driver.LEFT)
    QTest.mouseRelease(floors.canvas, driver.LEFT, Qt.KeyboardModifier.ControlModifier, QPoint(430, 430))
    assert_array_equal(floors.page.strokes.indices, np.flatnonzero(painted))
    floors.press("Ctrl+Z")
    assert floors.page.strokes.class_count == 2


@pytest.mark.parametrize(("view", "across", "up"), [("Top", 0, 1), ("Front", 0, 2), ("Side", 1, 2)])
def test_flat_views_are_true_to_the_scale_bar_in_the_file_s_unit(start, scan, tmp_path, view, across, up):
    as_las(tmp_path / "feet.las", ls.read_cloud(scan), "EPSG:2222+5703", [FOOT, FOOT, 1])
    surveyor = Surveyor(start(files=[tmp_path / "feet.las"]))
    surveyor.push(view)
    slots, pixels = surveyor.canvas.slots_in(surveyor.canvas.rect().toRectF())
    feet = surveyor.cloud.xyz[surveyor.canvas.scene.shown[slots]] * [1, 1, 1 / FOOT]
    fits = [np.polyfit(feet[:, axis], pixels[:, place], 1) for place, axis in enumerate((across, up))]
    assert fits[1][0] == pytest.approx(-fits[0][0], rel=0.03)
    assert np.abs(np.polyval(fits[0], feet[:, across]) - pixels[:, 0]).max() < 5
    assert f"{round_length(fits[0][0]):g} ft" in [word.text for word in words_in(surveyor.canvas)]
    surveyor.push("3D")
    assert not surveyor.canvas.camera.is_flat


def test_the_cursor_shows_the_file_s_own_coordinates(start, scan, tmp_path):
    ls.write_cloud(tmp_path / "far.las", ls.Cloud(ls.read_cloud(scan).xyz + np.array([770_500, 6_277_550, 40])))
    surveyor = Surveyor(start(files=[tmp_path / "far.las"]))
    point = surveyor.seen()[0]
    driver.move(surveyor.canvas, place := QPoint(*surveyor.pixels([point])[0].round()))
    shown = [float(each) for each in surveyor.canvas.cursor_text.split()[1::2]]
    assert_allclose(shown, surveyor.cloud.xyz[surveyor.canvas.point_at(place.toPointF())], rtol=0, atol=1e-6)


def test_the_probe_tells_places_apart_in_degrees(start, scan, tmp_path):
    degrees = ls.read_cloud(scan).xyz * [1e-5, 1e-5, 1] + [4.9, 52.4, 0]
    ls.write_cloud(tmp_path / "degrees.npz", ls.Cloud(degrees))
    surveyor = Surveyor(start(files=[tmp_path / "degrees.npz"]))
    surveyor.session.pin(0)
    settle(surveyor.window)
    assert any(word.text.startswith("({:.6f}, {:.6f},".format(*degrees[0])) for word in words_in(surveyor.sheet))


@pytest.mark.parametrize("most_shown", [2_000_000, 4000], ids=["small", "too large to show whole"])
def test_a_cross_section_shows_its_whole_slab_and_an_outline_reaches_through_it(start, scan, monkeypatch, most_shown):
    monkeypatch.setattr(scene, "MOST_SHOWN", most_shown)
    surveyor = Surveyor(start(files=[scan]))
    surveyor.press("X")
    surveyor.press("C")
    from_above = surveyor.pixels(np.arange(len(surveyor.cloud)))
    surveyor.drag((220, 250), (420, 400))
    beside = (from_above - [220, 250]) @ [0.6, -0.8]  # pixels to the left of the line
    assert surveyor.canvas.camera[:2] == pytest.approx((323.13, 0), abs=0.01)

    def drawn():
        return np.sort(surveyor.canvas.scene.shown[surveyor.canvas.only])

    assert_array_equal(drawn(), np.flatnonzero(np.abs(beside) <= 5))
    surveyor.press("PgUp")
    surveyor.push("Thicker")
    assert_array_equal(drawn(), np.flatnonzero(np.abs(beside - 10) <= 7.5))
    assert np.isin(surveyor.seen(), drawn()).all()
    surveyor.drag((200, 90), (450, 600))
    across = surveyor.pixels(drawn())[:, 0]
    assert_array_equal(surveyor.page.strokes.indices, drawn()[(across >= 200) & (across < 450)])
    surveyor.push("Show all")
    assert surveyor.canvas.only is None
    assert len(surveyor.canvas.scene.shown) == min(most_shown, len(surveyor.cloud))


def test_a_hidden_class_is_neither_drawn_nor_painted(begun):
    before = begun.seen()
    begun.click_class(6, EYE)
    assert 6 not in begun.own[begun.seen()]
    assert len(np.setdiff1d(begun.seen(), before)) > 200  # which the houses hid
    begun.press("X")
    begun.drag((100, 100), (600, 600))
    assert len(begun.page.strokes) > 5000
    assert (begun.codes[begun.own == 6] == 6).all()
    for each in begun.page.classes:
        if each.code != 6:
            begun.click_class(each.code, EYE)
    assert len(begun.seen()) == 0


def test_a_network_s_labels_can_be_cut_and_hidden(begun):
    def drawn():
        settle(begun.window)
        return np.sort(begun.canvas.scene.shown[begun.canvas.only])

    begun.click_class(2, EYE)
    begun.label_with("Point Transformer")
    assert begun.canvas.only is None
    assert not begun.panel.network.strips.channels.isVisible()  # it would be empty, with no probe
    tree, labels = begun.controls.scores.tree, begun.outcome.labelling.labels
    eye = tree.visualRect(tree.model().index([each.code for each in begun.outcome.classes].index(6), EYE))
    driver.click(tree.viewport(), eye.center().toTuple())
    assert_array_equal(drawn(), np.flatnonzero(labels != 6))
    begun.press("C")
    beside = (begun.pixels(np.arange(len(labels))) - [220, 250]) @ [0.6, -0.8]
    begun.drag((220, 250), (420, 400))
    assert_array_equal(drawn(), np.flatnonzero((np.abs(beside) <= 5) & (labels != 6)))
    begun.label_with("Strokes")
    assert_array_equal(drawn(), np.flatnonzero((np.abs(beside) <= 5) & (begun.own != 2)))


@pytest.mark.usefixtures("fonts")
def test_everything_fits_at_1280_by_720(surveyor):
    def found():
        settle(surveyor.window)
        return list(faults(SimpleNamespace(canvas=surveyor.canvas, sheet=surveyor.sheet, window=surveyor.window)))

    surveyor.session.pin(100)
    surveyor.look(section=[0, 0, 30, 0.1], tool="Lasso")
    assert found() == []
    surveyor.start_from("A saved model")
    assert found() == []
    surveyor.label_with("Point Transformer")
    assert found() == []
    surveyor.pick(surveyor.panel.task.tasks, "Smooth")
    assert found() == []
