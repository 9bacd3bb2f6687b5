"""Each filter of the list, as a user reaches it."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QLabel

import latticescope as ls
from latticescope import filters
from latticescope.io import PHOTOS
from latticescope.metrics import psnr, ssim
from latticescope_app.shell import session
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.views.controls import column, holding
from latticescope_app.workspaces.filter.controls import Controls
from latticescope_app.workspaces.filter.studies import STUDIES
from tests.app import driver


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(session, "_QUIET_SECONDS", 0)


@pytest.fixture
def photo(tmp_path):
    (tmp_path / "work").mkdir()
    ls.write_image(tmp_path / "work/face.png", PHOTOS["astronaut"]()[100:164, 180:260])
    return ls.read_image(tmp_path / "work/face.png")


@pytest.fixture
def window(start, photo, tmp_path):
    window = start(files=[tmp_path / "work/face.png"])
    window.session.pin(32 * 80 + 48)  # a small photo opens with none
    settle(window)
    return window


def pick(dropdown, text):
    dropdown.showPopup()
    dropdown.view().setCurrentIndex(dropdown.model().index(dropdown.findText(text), 0))
    QTest.keyClick(dropdown.view(), Qt.Key.Key_Return)
    settle(dropdown.window())


def choose(window, name):
    pick(window.desk.panel.choosers.filters, name)
    return window.desk.panel.choosers


def set_to(window, **values):
    for name, value in values.items():
        assert window.desk.sliders[name].isVisible()
        driver.type_into(window.desk.sliders[name].field, str(value))
    settle(window)


def result(window):
    return window.session.shown.outcome.image


def sliders(window):
    return {name for name, each in window.desk.sliders.items() if each.isVisible()}


def tiles(window):
    return {each.part.name: each for each in window.desk.panel.canvas.tiles if each.isVisible()}


def place_of(view, x, y):
    return (view.image_area.topLeft() + QPointF(x + 0.5, y + 0.5) * view.scale).toPoint().toTuple()


def seen(view):
    """The screen's colours at the middles of some pixels that no caption covers."""
    screen = pixels_of(view)
    return np.array([[screen[place_of(view, x, y)[::-1]] for x in range(80)] for y in range(14, 50)], float)


def test_every_filter_fits_and_shows_its_position(window, fonts):
    axes = {"Gaussian": 2, "Non-local means": 8, "Denoisers side by side": 8, "Tone mapping": 3}
    for name in STUDIES:
        choose(window, name)
        shown = window.session.shown
        assert shown.outcome.page.view["filter"] == name
        assert len(shown.explanation.probe.position) == axes.get(name, 5)
        assert shown.explanation.probe.weights.sum() == pytest.approx(1, abs=1e-4)
        for area in window.desk.findChildren(QAbstractScrollArea):
            assert not area.isVisible() or not area.verticalScrollBar().maximum(), name
        for each in window.desk.findChildren(QLabel):
            assert not each.isVisible() or each.wordWrap() or each.width() >= each.sizeHint().width(), each.text()
        for each in window.desk.findChildren(QAbstractButton):
            assert not each.isVisible() or each.width() >= each.fontMetrics().horizontalAdvance(each.text())


def test_colours_and_method_change_the_sum_and_can_be_undone(window, photo):
    choosers = window.desk.panel.choosers
    set_to(window, sigma_space=2)
    assert window.session.page.resolved["method"] == "window"
    assert window.session.shown.explanation.location is None
    driver.click(choosers.choices["colors"].buttons["Lab"])
    driver.click(choosers.choices["method"].buttons["Lattice"])
    assert_array_equal(result(window), ls.bilateral(photo, 2, 0.125, colors="lab", method="lattice"))
    assert tuple(window.desk.panel.simplex.axes) == tuple("xyLab")
    choose(window, "Gaussian")
    assert sliders(window) == {"sigma_space"}
    window.desk.panel.canvas.setFocus()
    for _ in range(3):
        driver.press(window, "Ctrl+Z")
    assert_array_equal(result(window), ls.bilateral(photo, 2, 0.125))


def test_ticks_choose_the_custom_filter_s_axes_and_sliders(window, photo):
    ticks = choose(window, "Custom").ticks
    for name in "y", "a", "b", "edges":
        driver.click(ticks[name])
    set_to(window, sigma_edges=0.3)
    assert sliders(window) == {"sigma_x", "sigma_lightness", "sigma_edges"}
    assert_array_equal(result(window), filters.custom_filter(photo, {"x": 8, "lightness": 0.1, "edges": 0.3}))
    assert window.session.shown.explanation.probe.axes == ("x", "y", "L", "∇")


def test_the_denoisers_stand_side_by_side_with_their_scores_and_what_they_removed(window, photo):
    choosers = choose(window, "Denoisers side by side")
    assert tiles(window)["Noisy"].notes == ["No noise added, so no scores"]
    driver.click(choosers.choices["noise_kind"].buttons["Shot"])
    set_to(window, amount=0.05)
    noisy = filters.add_noise(photo, "shot", 0.05)
    expected = {
        "Noisy": noisy,
        "Gaussian": filters.gaussian(noisy, 1),
        "Bilateral": ls.bilateral(noisy, 2, 3 * filters.estimate_noise(noisy)),
        "Non-local means": ls.nl_means(noisy),
    }
    driver.click(tiles(window)["Gaussian"], place_of(tiles(window)["Gaussian"], 30, 20))
    why = window.session.shown.explanation
    assert_allclose(why.after, expected["Non-local means"][20, 30], atol=1e-4)
    assert_allclose(why.by_part["Bilateral"].after, expected["Bilateral"][20, 30], atol=1e-4)
    driver.press(window, "Esc")
    window.session.hover(None)
    settle(window)
    for name, tile in tiles(window).items():
        assert tile.notes == [f"{psnr(expected[name], photo):.2f} dB, SSIM {ssim(expected[name], photo):.3f}"]
        assert_allclose(seen(tile), expected[name][14:50] * 255, atol=0.51)
    driver.click(choosers.compare.buttons["Difference"])
    removed = (127.5 + 4 * 255 * (noisy - expected["Gaussian"])).clip(0, 255)
    assert_allclose(seen(tiles(window)["Gaussian"]), removed[14:50], atol=5)
    QTest.keyPress(window.desk.panel.canvas, Qt.Key.Key_Space)
    assert_allclose(seen(tiles(window)["Bilateral"]), noisy[14:50] * 255, atol=0.51)
    QTest.keyRelease(window.desk.panel.canvas, Qt.Key.Key_Space)
    driver.scroll(tiles(window)["Noisy"], (100, 100), 3)
    assert {each.scale for each in tiles(window).values()} == {2 * (tiles(window)["Noisy"].width() - 24) / 80}


def test_a_guide_must_fit_and_moves_with_the_document(start, window, photo, answers, tmp_path, rng):
    choose(window, "Joint bilateral")
    guide = rng.integers(0, 256, photo.shape[:2], np.uint8)
    for name, image in ("small.png", guide[1:]), ("guide.png", guide):
        ls.write_image(tmp_path / "work" / name, image)
        answers.append(tmp_path / "work" / name)
    pick(window.desk.attachments["guide"].list, "Open…")
    assert "80 × 63 and the photo is 80 × 64" in driver.take_message(window)
    pick(window.desk.attachments["guide"].list, "Open…")
    answers.append(tmp_path / "work/mine.lscope")
    window.filing.save()
    window.hide()
    shutil.move(tmp_path / "work", tmp_path / "moved")
    assert_array_equal(result(start(files=[tmp_path / "moved/mine.lscope"])), ls.bilateral(photo, 16, guide=guide))


def test_a_coarse_depth_with_holes_is_upsampled_and_exported_in_its_units(window, photo, answers, tmp_path, rng):
    depth = rng.random((8, 10), np.float32) + 40
    depth[3, 4] = np.nan
    np.save(tmp_path / "depth.npy", depth)
    choose(window, "Joint upsampling")
    assert tiles(window)["Upsampled"].notes[-1].startswith("Mean error")
    answers += [tmp_path / "depth.npy", tmp_path / "out.png", tmp_path / "out.tif"]
    pick(window.desk.attachments["coarse"].list, "Open…")
    why = window.session.shown.explanation
    assert why.after == pytest.approx(result(window)[why.pixel[::-1]])
    driver.click(window.desk.export)
    assert "holds only 0 to 1" in driver.take_message(window)
    driver.click(window.desk.export)
    assert_array_equal(ls.read_image(tmp_path / "out.tif"), ls.joint_upsample(depth, photo))


def test_each_stage_of_saliency_has_its_sliders_and_the_paper_is_a_preset(window, photo):
    choosers = choose(window, "Saliency")
    assert list(tiles(window)) == ["Original", "Superpixels", "Uniqueness", "Distribution", "Prior", "Saliency"]
    assert_array_equal(result(window)[..., 0], ls.saliency(photo))
    driver.click(choosers.presets["Paper"])
    assert_array_equal(result(window)[..., 0], ls.saliency(photo, preset="paper"))
    assert [each.isChecked() for each in choosers.presets.values()] == [False, True]
    pick(choosers.parts, "Uniqueness")
    assert (sliders(window), tiles(window)) == ({"superpixels", "sigma_surround"}, {})
    before = window.desk.panel.canvas.part.image
    set_to(window, sigma_surround=0.05)
    assert np.abs(window.desk.panel.canvas.part.image - before).max() > 0.1


@pytest.mark.parametrize("shape", [(1, 1), (30, 1, 2), (9, 14, 4)])
def test_every_filter_takes_odd_images(window, tmp_path, rng, shape):
    np.save(tmp_path / "odd.npy", rng.random(shape, np.float32) * 50)
    window.filing.open_input(window.session.workspace, window.session.workspace.source_named(str(tmp_path / "odd.npy")))
    settle(window)
    for name in STUDIES:
        choose(window, name)
        window.session.look(compare="Difference", zoom=100)
        pixels_of(window)
        assert not window.banner.isVisible(), (name, window.message.text())
        assert result(window).shape[:2] == shape[:2]
        assert np.isfinite(result(window)).all()


@pytest.mark.parametrize("white", [0.01, 200])
def test_an_image_on_another_scale_is_treated_as_it_is_drawn(window, photo, tmp_path, white):
    unit = (photo - photo.min()) / np.ptp(photo)
    np.save(tmp_path / "other.npy", unit * white)
    workspace, slider = window.session.workspace, window.desk.sliders["sigma_color"]
    window.filing.open_input(workspace, workspace.source_named(str(tmp_path / "other.npy")))
    settle(window)
    assert_allclose(result(window) / white, ls.bilateral(unit, 16), atol=2e-3)
    driver.drag(slider.track, (100, 9), (150, 9), (190, 9))
    assert 0.25 < window.session.page.parameters["sigma_color"] / white < 0.5
    choose(window, "Denoisers side by side")
    set_to(window, amount=0.1)
    assert window.session.shown.outcome.finding.scores["Noisy"][0] == pytest.approx(20.5, abs=0.7)
    choose(window, "Saliency")
    assert np.abs(result(window)[..., 0] - ls.saliency(unit)).mean() < 0.01
    window.filing.open_input(workspace, workspace.source_named(str(tmp_path / "work/face.png")))
    settle(window)
    assert window.session.page.parameters["sigma_color"] == 0.125


def test_before_a_photo_is_read_only_one_filter_s_choices_show(window):
    controls = Controls(window.session)
    assert controls.filters.currentText() == "Bilateral"
    panel = holding(column(*controls.middle))
    assert [each for each in controls.middle if each.isVisibleTo(panel)] == [controls.choices["colors"]]
