"""The stack builder in the real window, and the frame that all topics share."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QGuiApplication

import latticescope as ls
from latticescope.convolution.listings import pytorch_code
from latticescope.convolution.stacks import Layer, apply_layer, convolutions
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.views.colours import by_value
from latticescope_app.workspaces import workspaces
from latticescope_app.workspaces.dilation.drawing import brief
from latticescope_app.workspaces.dilation.studies import STUDIES
from latticescope_app.workspaces.dilation.studies.layers import POOLING, PRESETS
from latticescope_app.workspaces.dilation.topics import TOPICS
from tests.app import driver
from tests.app.dilation.bench import Bench
from tests.app.reading import lines_in, numbers_in, texts_in, words_in

WORKSPACE = workspaces()["dilation"]


def pane_of(bench, place=0):
    return bench.topic.close_pane(bench.topic.frames(bench.canvas.area)[place])


def colours_around(bench, place, reach):
    """(2·reach + 1, 2·reach + 1, 3) in the middles of the cells around the probe, as the shader alone drew them."""
    bench.canvas.grab()
    x, y = (
        np.floor(
            pane_of(bench, place).place(*bench.topic.pixel)[:, None]
            + pane_of(bench, place).scale * np.arange(-reach, reach + 1)
        )
    ).astype(int)
    return bench.canvas._pixels[y[:, None], x, :3].astype(int)


def assert_shows(bench, place, counts):
    drawn = colours_around(bench, place, len(counts) // 2)
    assert np.abs(drawn - 255 * by_value(counts / counts.max()))[counts > 0].max() <= 6
    red, green, blue = drawn[counts == 0].T
    assert (red > 1.6 * np.maximum(green, blue)).all()


def test_topics_keep_to_their_own_names():
    names = [each.name for each in WORKSPACE.operator.parameters]
    names += [key for study in STUDIES.values() for key in {**study.choices, **study.view}]
    names += ["topic", "probe", *WORKSPACE.framing]
    assert len(names) == len(set(names))
    assert list(TOPICS) == list(STUDIES)


def test_it_opens_on_gridding_beside_its_cure(bench):
    assert bench.page.probe is not None
    assert {"2-2-2", "1-2-5", "120 holes", "0 holes", "field 13 × 13", "field 17 × 17"} <= set(texts_in(bench.canvas))
    assert ["Stack A", "reads 49 of 169 pixels"] in lines_in(bench.sheet)
    assert ["in all", "17", "512×512", "75,648", "19.8 G"] in lines_in(bench.sheet)
    frame = bench.topic.frames(bench.canvas.area)[0]
    written = numbers_in(word.text for word in words_in(bench.canvas) if frame.contains(word.area))
    counts = ls.receptive_field([2, 2, 2])
    assert sorted(written) == sorted(counts[counts > 0])


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_the_shader_draws_the_engines_counts_and_holes(bench, theme):
    bench.window.show_theme(theme)
    for first, second in ([2, 2, 2], [1, 2, 5]), ([2, 4, 6], [1, 2, 9]), ([1, 2, 5] * 4, [3, 27]):
        bench.build(A=convolutions(first), B=convolutions(second))
        if pane_of(bench).scale < 4:
            bench.look(zoom=4.1 / pane_of(bench).scale)
        assert_shows(bench, 0, ls.receptive_field(first))
        assert_shows(bench, 1, ls.receptive_field(second))


def test_holes_finer_than_the_screen_blend_evenly(bench):
    bench.build(A=convolutions([2, 6, 18, 54]))
    bench.look(zoom=0.5 / pane_of(bench).scale)
    drawn = colours_around(bench, 0, 70)
    assert np.ptp(drawn, axis=(0, 1)).max() < 40  # only the photo, which shows faintly through holes, varies


def test_the_taps_are_followed_back_layer_by_layer(bench):
    driver.press(bench.window, "Left")
    assert_shows(bench, 0, ls.receptive_field([2, 2]))
    assert_shows(bench, 1, ls.receptive_field([2, 5]))
    driver.press(bench.window, "Left")
    assert_shows(bench, 1, ls.receptive_field([5]))
    strips = bench.panel.strips
    strips.player.timer.setInterval(1)
    driver.press(bench.window, "Space")
    while strips.player.timer.isActive():
        settle(bench.window)
    assert bench.page.view["level"] == 0


def test_the_result_is_the_engines_and_says_that_its_kernels_are_fixed(bench):
    bench.build(B=[Layer(rate=3), POOLING, POOLING._replace(kind="average")])
    bench.choose("Result")
    x, y = bench.topic.pixel
    for place, (name, jump) in enumerate([("A", 1), ("B", 4)]):
        image = bench.session.shown.given.colours
        for layer in bench.stack(name):
            image = apply_layer(image, layer)
        around = np.arange(-20, 21)
        expected = image[(y + around[:, None]) // jump, (x + around) // jump]
        assert np.abs(colours_around(bench, place, 20) - 255 * expected).max() <= 1.5
    assert "128 × 128 outputs, by fixed layers" in texts_in(bench.canvas)


def test_the_grain_shows_the_grid_that_holes_leave(bench, tmp_path):
    """Taps at even rates all land on one colour of a chequerboard, which therefore passes unblurred."""
    ls.write_image(tmp_path / "board.tif", (0.5 + 0.01 * (-1) ** np.indices((99, 99)).sum(0)).astype(np.float32))
    driver.drop(bench.window, tmp_path / "board.tif")
    bench.choose("Grain")
    assert np.ptp(colours_around(bench, 0, 9)) == pytest.approx(255 * 32 * 0.02 * 8 / 9, abs=2)
    assert np.ptp(colours_around(bench, 1, 9)) <= 3


def test_kernel_rate_and_stride_keep_their_hues_across_topics(bench):
    for field, name in ("kernel_size", "grid_kernel"), ("rate", "sum_rate"), ("stride", "sum_stride"):
        assert bench.own.sliders[field].track.styleSheet() == bench.window.desk.sliders[name].track.styleSheet()


def test_layers_are_added_changed_moved_and_removed_with_undo(bench):
    first, rows = bench.stack(), bench.own.list
    bench.set(rate=7, kernel=5)
    bench.choose("+ Pool", "↑", "Average")
    pooling = POOLING._replace(kind="average")
    assert bench.stack() == [*first[:2], pooling, Layer(kernel_size=5, rate=7)]
    assert not bench.slider("rate").isEnabled()
    assert ["5×5 r7", "66", "256×256", "102 k", "6.71 G"] in lines_in(bench.sheet)
    steps = bench.session.history.stack.index()
    driver.drag(rows.viewport(), *(rows.visualItemRect(rows.item(row)).center().toTuple() for row in (3, 2, 1, 0)))
    assert bench.stack() == [Layer(kernel_size=5, rate=7), *first[:2], pooling]
    assert bench.session.history.stack.index() == steps + 1
    for _ in range(5):
        driver.press(bench.window, "Delete")
    assert bench.stack() == [pooling]
    bench.choose(*["+ Conv"] * 12)
    assert len(bench.stack()) == 12
    bench.session.history.stack.setIndex(0)
    settle(bench.window)
    assert (bench.stack(), bench.stack("B")) == (first, list(PRESETS["1-2-5"]))


def test_a_rate_of_0_is_refused_and_changes_nothing(bench):
    bench.set(rate=0)
    assert driver.take_message(bench.window) == "Rate must be from 1 to 64, not 0."
    assert bench.stack() == list(PRESETS["2-2-2"])


def test_a_preset_replaces_the_edited_stack_which_copies_as_code(bench):
    bench.choose("B")
    bench.own.presets.textActivated.emit("Four poolings")
    bench.choose("One", "Copy PyTorch")
    assert (bench.stack("B"), len(bench.topic.frames(bench.canvas.area))) == ([POOLING] * 4, 1)
    assert QGuiApplication.clipboard().text() == pytorch_code([POOLING] * 4, (512, 512, 3), 64)


def test_counts_beyond_64_bits_are_shown_in_full(bench):
    bench.build(A=convolutions([1] * 12, 7))
    driver.move(bench.canvas, QPointF(*pane_of(bench).place(*bench.topic.pixel)))
    assert f"read {ls.receptive_field([1] * 12, 7).max():,} times" in texts_in(bench.canvas)
    assert [brief(each) for each in (99_999, 999_999, 123_456_789, 7**24)] == ["99,999", "1 M", "123 M", "1.92e20"]


def test_the_probe_is_pinned_released_and_moved_by_the_thumbnail(bench):
    (x, y), pane = bench.topic.pixel, pane_of(bench)
    bench.click(pane.square(x + 3, y - 2))
    assert bench.topic.pixel == (x + 3, y - 2) and pane_of(bench).origin == pane.origin
    driver.press(bench.window, "Esc")
    driver.move(bench.canvas, pane.square(x - 5, y).center())
    settle(bench.window)
    assert bench.page.probe is None and f"({x - 5}, {y})" in texts_in(bench.sheet)
    small = bench.topic.thumbnail(bench.canvas.area).area
    driver.drag(bench.canvas, small.center().toPoint().toTuple(), (0, 0))
    settle(bench.window)
    assert bench.page.probe == 0
    assert ["Stack A", "reads 16 of 49 pixels"] in lines_in(bench.sheet)  # the rest is padding
    scale = pane_of(bench).scale
    driver.scroll(bench.canvas, (100, 200), 3)
    assert pane_of(bench).scale == 2 * scale
    driver.press(bench.window, "F")
    assert pane_of(bench).scale == scale


@pytest.mark.parametrize("shape", [(1, 1), (3, 700, 2), (40, 9, 4)])
def test_odd_pictures_open_in_every_topic(bench, tmp_path, rng, shape):
    ls.write_image(tmp_path / "odd.png", rng.random(shape))
    driver.drop(bench.window, tmp_path / "odd.png")
    bench.build(A=[Layer("convolution", 7, 64, 4)] * 12, B=[Layer("convolution", 2, 64, 1)])
    for name in "Result", *TOPICS:
        bench.choose(name)
        assert bench.topic.scene.colours.shape == (*shape[:2], 3)
        assert np.ptp(pixels_of(bench.canvas)) > 100


@pytest.mark.parametrize("show", ["Result", "Grain"])
@pytest.mark.parametrize("pixel", [(705, 640), (1400, 3)])
def test_a_large_photos_draft_draws_what_the_result_does(bench, show, pixel):
    bench.window.filing.open_input(WORKSPACE, WORKSPACE.source_named("retina"))
    settle(bench.window)
    bench.build(A=convolutions([1, 2, 5] * 2), B=[Layer(stride=2), Layer("max", 2, 1, 2), Layer(rate=2, stride=3)])
    bench.session.pin(pixel[1] * 1411 + pixel[0])
    bench.look(show=show)
    final, draft = pixels_of(bench.canvas), WORKSPACE.draft(bench.page, bench.session.shown.given)
    assert draft.findings[0].result.levels[0].size < bench.topic.findings[0].result.levels[0].size / 3
    bench.panel.show_outcome(draft)
    assert bench.topic.found is draft
    assert np.abs(pixels_of(bench.canvas).astype(int) - final).max() <= 2


def test_a_saved_page_opens_as_it_was(bench, start, answers, tmp_path):
    bench.choose("B", "+ Pool", "One")
    bench.set(kernel=3, channels=16)
    answers.append(tmp_path / "stacks.lscope")
    driver.press(bench.window, "Ctrl+S")
    again = Bench(start("filter", [tmp_path / "stacks.lscope"]))
    assert again.page == bench.page
    assert lines_in(again.sheet) == lines_in(bench.sheet)


def test_export_writes_the_result_or_the_table(bench, answers, tmp_path):
    answers += [tmp_path / "result.tif", tmp_path / "table.csv"]
    bench.choose("Export…", "Export…")
    expected = WORKSPACE.operator.run(bench.session.shown.given.colours, **bench.page.parameters)
    np.testing.assert_allclose(ls.read_image(tmp_path / "result.tif"), expected, atol=1e-5)
    rows = list(csv.DictReader(Path(tmp_path / "table.csv").read_text().splitlines()))
    assert [int(row["field"]) for row in rows] == [5, 9, 13, 3, 7, 17]
    assert int(rows[1]["operations"]) == 9 * 64 * 64 * 512 * 512


def test_the_operators_probe_weighs_pixels_as_its_result_does(rng):
    image, parameters = rng.random((30, 40)), {each.name: each.default for each in WORKSPACE.operator.parameters}
    probe = WORKSPACE.operator.probe(image, 15 * 40 + 22, **parameters)
    assert probe.weights @ image.ravel()[probe.sources] == pytest.approx(
        WORKSPACE.operator.run(image, **parameters)[15, 22]
    )
