import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

import latticescope as ls
from latticescope.filters import BILATERAL
from latticescope.io import PHOTOS
from latticescope_app.shell.snapshot import pixels_of, settle
from tests import reference
from tests.app import driver


@pytest.fixture
def photo(tmp_path):
    """Small enough to be drawn with crisp pixels."""
    image = PHOTOS["astronaut"]()[90:190, 170:280]
    ls.write_image(tmp_path / "face.png", image)
    return image


@pytest.fixture
def window(start, photo, tmp_path):
    return start(files=[tmp_path / "face.png"])


def place_of(window, x, y):
    canvas = window.desk.panel.canvas
    return (canvas.image_area.topLeft() + QPointF(x + 0.5, y + 0.5) * canvas.scale).toPoint().toTuple()


def seen(window, rows, columns):
    """The screen's colour at the middle of each of these pixels of the image."""
    settle(window)
    screen = pixels_of(window.desk.panel.canvas)
    return np.array([[screen[place_of(window, x, y)[::-1]] for x in columns] for y in rows], float)


def numbers(texts):
    return np.char.replace(texts, "−", "-").astype(float)


def test_opens_on_a_finished_example_with_the_probe_pinned(start):
    window = start()
    assert_array_equal(window.session.shown.outcome.image, ls.bilateral(PHOTOS["astronaut"](), 16, 0.125))
    assert window.session.shown.explanation.probe.index == window.session.page.probe
    for fact in "ms", "vertices", "dB from exact", "CPU":
        assert fact in window.status.facts.text()
    assert not window.isWindowModified()


def test_the_picture_is_the_original_and_the_engine_s_result_either_side_of_the_wipe(window, photo):
    driver.press(window, "Esc")
    driver.type_into(window.desk.sliders["sigma_space"].field, "5,5")
    track = window.desk.sliders["sigma_color"].track
    driver.drag(track, (100, 9), (150, 9), (190, 9))
    sigma_color = window.session.page.parameters["sigma_color"]
    assert 0.25 < sigma_color < 0.5
    expected = ls.bilateral(photo, 5.5, sigma_color) * 255
    assert_array_equal(seen(window, range(10, 100), range(46)), photo[10:, :46])
    assert_allclose(seen(window, range(10, 100), range(52, 110)), expected[10:, 52:], atol=0.51)

    canvas = window.desk.panel.canvas
    driver.drag(canvas, (canvas.wipe_x, 200), (300, 200), place_of(window, 90, 40))
    assert_array_equal(seen(window, range(10, 100), range(88)), photo[10:, :88])


def test_difference_and_holding_space(window, photo):
    driver.press(window, "Esc")
    driver.click(window.desk.panel.choosers.compare.buttons["Difference"])
    removed = photo - np.round(ls.bilateral(photo, 16, 0.125) * 255)
    assert_allclose(seen(window, range(10, 100), range(110)), (127.5 + 4 * removed[10:]).clip(0, 255), atol=1)
    QTest.keyPress(window.focusWidget(), Qt.Key.Key_Space)
    assert_array_equal(seen(window, range(10, 100), range(110)), photo[10:])
    QTest.keyRelease(window.focusWidget(), Qt.Key.Key_Space)
    assert (seen(window, range(10, 100), range(110)) != photo[10:]).any()


def test_the_probe_shows_the_coarser_lattice_that_auto_used(window, photo):
    driver.click(window.desk.panel.canvas, place_of(window, 71, 33))
    panel, positions = window.desk.panel, reference.bilateral_positions(photo, 16, 0.125)
    assert_allclose(numbers(panel.simplex.position), positions[33 * 110 + 71], atol=0.0051)
    coarser = positions * panel.simplex.fineness
    assert f"{ls.Lattice(coarser).vertex_count:,} vertices" in window.status.facts.text()
    assert_allclose(panel.simplex.weights, ls.locate(coarser[[33 * 110 + 71]]).weights[0], atol=1e-6)
    assert_allclose(panel.sum.explanation.after, ls.bilateral(photo, 16, 0.125)[33, 71], atol=1e-5)


def test_the_probe_s_numbers_are_the_engine_s(window, photo):
    driver.click(window.desk.panel.choosers.choices["method"].buttons["Lattice"])
    driver.click(window.desk.panel.canvas, place_of(window, 71, 33))
    index, positions = 33 * 110 + 71, reference.bilateral_positions(photo, 16, 0.125)
    assert window.session.page.probe == index
    panel, located = window.desk.panel, ls.locate(positions[[index]])
    assert_allclose(numbers(panel.simplex.position), positions[index], atol=0.0051)
    assert_allclose(numbers(panel.simplex.elevated), located.elevated[0], atol=0.0051)
    assert_array_equal(numbers(panel.simplex.vertices), located.vertices[0])
    assert_allclose(panel.simplex.weights, located.weights[0], atol=1e-6)
    assert_allclose(panel.sum.explanation.after, ls.bilateral(photo, 16, 0.125, method="lattice")[33, 71], atol=1e-5)
    weights = ls.Lattice(positions).weights_of(index).reshape(100, 110)
    offsets, profile = panel.profile.lattice.getData()
    assert_allclose(profile, weights.sum(0)[offsets + 71], atol=1e-4)


def test_the_probe_lights_what_made_the_pixel_and_dims_the_rest(window, photo):
    driver.type_into(window.desk.sliders["sigma_space"].field, "8")
    driver.click(window.desk.panel.choosers.compare.buttons["Result"])
    driver.click(window.desk.panel.canvas, place_of(window, 35, 45))
    probe = BILATERAL.probe(photo, 45 * 110 + 35, sigma_space=8, sigma_color=0.125)
    weights = np.bincount(probe.sources, probe.weights, 100 * 110).reshape(100, 110)
    screen, result = seen(window, range(100), range(110)), ls.bilateral(photo, 8, 0.125) * 255
    distance = np.hypot(*(np.indices((100, 110)).T - [45, 35]).T)
    inside = (distance > 2) & (distance < 23)
    unused, strong = inside & (weights == 0), inside & (weights > 0.8 * weights.max())
    assert unused.any()
    assert strong.any()
    assert_allclose(screen[unused], 0.15 * result[unused], atol=1)
    assert_allclose(screen[strong], 0.25 * result[strong] + 0.75 * np.array([255, 217, 102]), atol=12)
    assert_allclose(screen[80:], result[80:], atol=0.51)


def test_hover_previews_click_pins_and_escape_releases(window):
    canvas, session = window.desk.panel.canvas, window.session

    def probed_after_hovering(x, y):
        driver.move(canvas, QPointF(*place_of(window, x, y)))
        settle(window)
        return session.shown.explanation.pixel

    driver.click(canvas, place_of(window, 10, 20))
    assert probed_after_hovering(80, 70) == (10, 20)
    driver.press(window, "Esc")
    assert probed_after_hovering(81, 70) == (81, 70)


def test_zoom_keeps_what_is_under_the_pointer_and_nothing_resets_it(window, photo):
    canvas, place = window.desk.panel.canvas, place_of(window, 20, 60)
    driver.press(window, "Esc")
    driver.scroll(canvas, place, 6)
    assert canvas.pixel_at(QPointF(*place)) == 60 * 110 + 20
    assert_array_equal(seen(window, range(57, 64), range(17, 24)), photo[57:64, 17:24])
    driver.type_into(window.desk.sliders["sigma_space"].field, "3")
    canvas.setFocus()
    driver.press(window, "Ctrl+Z")
    assert window.session.page.view["zoom"] == 4
    driver.press(window, "F")
    assert window.session.page.view["zoom"] == 1


def test_a_large_photo_gets_a_marked_draft_and_then_what_export_gives(window, answers, tmp_path):
    retina, shown = PHOTOS["retina"](), []
    ls.write_image(tmp_path / "retina.png", retina)
    window.session.outcome_changed.connect(
        lambda: shown.append((window.session.shown.outcome, window.status.facts.text()))
    )
    driver.drop(window, tmp_path / "retina.png")
    assert [(outcome.is_draft, "draft" in facts) for outcome, facts in shown] == [(True, True), (False, False)]
    assert reference.psnr(shown[0][0].image, shown[1][0].image[::3, ::3]) > 40
    answers.append(tmp_path / "out.png")
    driver.click(window.desk.export)
    assert_allclose(ls.read_image(tmp_path / "out.png"), shown[1][0].image, atol=0.51 / 255)


@pytest.mark.parametrize("shape", [(1, 1), (4, 8, 2), (700, 3, 4), (2, 20_000, 3)])
def test_odd_images_are_shown_and_probed(window, tmp_path, rng, shape):
    ls.write_image(tmp_path / "odd.png", rng.integers(0, 65536, shape, np.uint16))
    driver.drop(window, tmp_path / "odd.png")
    window.session.pin(window.session.shown.given.count // 2)
    settle(window)
    shown = window.session.shown
    assert_allclose(
        shown.explanation.after,
        shown.outcome.image[shown.explanation.pixel[::-1]][: 3 if shape[-1] > 2 else 1],
        atol=1e-5,
    )


def test_floats_beyond_one_are_drawn_over_their_range(window, tmp_path):
    heights = np.linspace(200, 300, 40, dtype=np.float32) * np.ones((30, 1), np.float32)
    ls.write_image(tmp_path / "heights.tif", heights)
    driver.drop(window, tmp_path / "heights.tif")
    driver.press(window, "Esc")
    assert_allclose(seen(window, [10], range(15))[0, :, 0], (heights[10, :15] - 200) * 2.55, atol=0.6)


def test_filters_the_real_noisy_photo(window, data):
    path = data / "images/denoise/noisy25/0006.png"
    driver.drop(window, path)
    assert_array_equal(window.session.shown.outcome.image, ls.bilateral(ls.read_image(path), 16, 0.125))
