"""Presets, Gridding and Arithmetic in the real window."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import latticescope as ls
from latticescope.convolution.gridding import hdc_rule, suggest_rates
from latticescope.convolution.stacks import Layer, convolutions
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.workspaces.dilation.studies.gridding import RATES, WANTED_FIELD
from latticescope_app.workspaces.dilation.studies.layers import PRESETS
from tests.app import driver
from tests.app.dilation.bench import part_of
from tests.app.legibility import faults
from tests.app.reading import lines_in, numbers_in, texts_in, words_in


def numbers_of(bench, grid):
    words = [word for word in words_in(bench.canvas) if grid.area.contains(word.area)]
    words.sort(key=lambda word: grid.at(word.area.center()))
    return np.reshape(numbers_in(word.text for word in words), (grid.count, grid.count))


def test_presets_list_the_known_fields_and_open_in_the_builder(bench, known):
    bench.choose("Presets")
    table = {line[0]: line[1:] for line in lines_in(bench.sheet)}
    for name in list(PRESETS)[:-1]:
        expected = known["hdc_" + name.replace("-", "_")]["expected"]
        side, read = expected["side"], expected["covered_2d"]
        assert table[name] == [f"{each:,}" for each in (side, 1, read, side**2 - read)]
    assert table["4 poolings"] == ["16", "16", "256", "0"]
    bench.click(bench.topic.tiles(bench.canvas.area)["1-2-9"])
    bench.choose("Open as stack B")
    assert (bench.page.view["topic"], bench.stack("B")) == ("Stack", list(convolutions([1, 2, 9])))


def test_a_small_object_is_lost_to_pooling_and_kept_by_every_dilation(bench):
    bench.choose("Presets")
    ground, dilated, pooled = bench.topic.grounds(bench.canvas.area)
    before = part_of(bench, dilated), part_of(bench, pooled)
    x, y = ground.center().toPoint().toTuple()
    driver.drag(bench.canvas, (x, y), (x + 6, y), (x + 12, y + 9))
    bench.choose("Cross")
    assert [bench.page.parameters[name] for name in ("object_x", "object_y")] == [20, 19]
    assert bench.session.history.stack.count() == 1
    assert (part_of(bench, dilated) != before[0]).any() and (part_of(bench, pooled) == before[1]).all()
    for name in PRESETS:
        bench.look(preset=name)
        assert {"100% overlap, 0.0 px off", "22% overlap, 1.6 px off"} <= set(texts_in(bench.canvas))
    assert "The kernels are fixed" in " ".join(texts_in(bench.canvas))


def test_gridding_says_where_the_rule_and_the_exact_test_disagree(bench, known):
    bench.choose("Gridding")
    for case in (case for name, case in known.items() if name.startswith("hdc_")):
        bench.type(bench.own.rates, "-".join(map(str, case["input"]["rates"])))
        expected, (rule, exact) = case["expected"], (line[1] for line in lines_in(bench.sheet) if line[0] == "so")
        passes = expected["rule_passes"] and expected["gcd"] == 1
        assert rule.startswith(f"{'passes' if passes else 'rejects'}: M₂ = {expected['M2']} ")
        assert exact.startswith(f"{'no ' * expected['hole_free']}holes: reads {expected['covered_2d']:,} of")
        assert ("They disagree" in " ".join(texts_in(bench.canvas))) == (passes != expected["hole_free"])


def test_the_chart_colours_each_stack_by_both_tests_and_takes_clicks(bench):
    bench.choose("Gridding", "1-2-5")
    picture, cells, theme = pixels_of(bench.canvas), bench.topic.cells(bench.canvas.area), bench.canvas.theme
    colours = {(1, 1): "accent", (0, 0): "hover", (1, 0): "leak", (0, 1): "glow"}
    for (y, x), cell in cells.items():
        rates = [1, y + 1, x + 1]
        expected = theme[colours[hdc_rule(rates).passes, ls.receptive_field(rates).all()]]
        assert tuple(picture[int(cell.top()) + 4, int(cell.left()) + 4]) == expected.getRgb()[:3]
    bench.click(cells[2, 8])
    assert bench.own.rates.text() == "1, 3, 9"


def test_rates_are_suggested_or_the_depth_is_said_to_be_too_small(bench):
    bench.choose("Gridding")
    bench.set(wanted_field=65)
    assert "needs a depth of 4" in bench.own.suggestion.text() and not bench.own.suggest.isEnabled()
    bench.set(wanted_depth=4)
    bench.choose("Suggest rates")
    assert "A field of 65 × 65, with 0 holes." in texts_in(bench.sheet)
    assert bench.own.rates.text() == "1, 3, 9, 19"
    widest = int(WANTED_FIELD.high)
    tops = [max(suggest_rates(n, min(widest, k**n), k)) for n in range(1, 13) for k in range(2, 8)]
    assert max(tops) <= RATES[0].high


def test_bad_rates_get_a_message_and_change_nothing(bench):
    bench.choose("Gridding")
    for text, message in (
        ("1, 0", "A rate must be from 1 to 64, not 0."),
        ("1, -2", "not -2"),
        ("1 x", "not 'x'"),
        ("1 " * 13, "not 13"),
    ):
        bench.type(bench.own.rates, text)
        assert message in driver.take_message(bench.window)
        assert bench.own.rates.text() == "2, 3, 5"


def test_arithmetic_opens_on_the_known_example(bench, known):
    case, area = known["conv_4x4x2"], bench.canvas.area
    bench.choose("Arithmetic")
    for channel in 0, 1:
        image = np.array(case["input"]["image_hwc"])[..., channel]
        assert np.array_equal(numbers_of(bench, bench.topic.inputs(area, channel)), np.pad(image, 1))
    assert ["kernel", "(3, 3, 2, 5)", "(5, 2, 3, 3)"] in lines_in(bench.sheet)
    assert ["output", "(1, 4, 4, 5)", "(1, 5, 4, 4)"] in lines_in(bench.sheet)
    for rate, padding in (1, "VALID"), (1, "SAME"), (2, "SAME"):
        bench.set(sum_rate=rate)
        bench.choose(padding)
        assert (
            numbers_of(bench, bench.topic.outputs(area)).tolist() == case["expected"][f"rate{rate}_{padding.lower()}"]
        )
    bench.choose("Copy TensorFlow")
    assert 'Conv2D(5, 3, dilation_rate=2, padding="same")' in QGuiApplication.clipboard().text()
    bench.choose("VALID")
    assert "spans 5 pixels, and the input has only 4" in " ".join(texts_in(bench.canvas))
    bench.choose("Copy PyTorch")
    assert driver.take_message(bench.window).startswith("There is no code to copy.")
    bench.choose("Stack B", "Copy PyTorch")
    assert "nn.Conv2d(64, 64, 3, dilation=5, padding=5)" in QGuiApplication.clipboard().text()


def test_typed_values_and_weights_reach_the_sums(bench):
    bench.choose("Arithmetic")
    area, field = bench.canvas.area, bench.canvas.field
    for grid, cell, text in (bench.topic.inputs(area, 1), (2, 3), "10,5"), (bench.topic.weights(area, 1), (1, 2), "-2"):
        bench.click(grid.cell(*cell))
        bench.type(field, text)
    bench.click(bench.topic.outputs(area).cell(1, 0))
    driver.press(bench.window, "Right")
    assert ["sum", "18", "−6", "12"] in lines_in(bench.sheet)
    page = bench.page
    bench.click(bench.topic.weights(area, 0).cell(0, 0))
    QTest.keyClicks(field, "7")
    QTest.keyClick(field, Qt.Key.Key_Escape)
    bench.click(bench.topic.weights(area, 0).cell(0, 0))
    bench.type(field, "many")
    assert driver.take_message(bench.window) == "A weight must be a number, not 'many'."
    assert bench.page == page and not field.isVisible()
    bench.choose("From the probe")
    x, y = bench.topic.pixel
    assert bench.page.parameters["x111"] == round(99 * float(bench.topic.scene.colours[y, x, 1]))
    bench.choose("The example")
    assert ["sum", "18", "18", "36"] in lines_in(bench.sheet)


def test_nothing_is_cut_off_or_written_over(fonts, bench):
    found = []

    def check(*names, **values):
        bench.choose(*names)
        bench.set(**values)
        found.extend(f"{bench.page.view['topic']} {names} {values}: {fault}" for fault in faults(bench))

    check()
    check("Result")
    check("Grain")
    for depth in 5, 8, 12:
        bench.build(A=[Layer("convolution", 7, 64, 4)] * depth, B=convolutions([1, 2, 5] * 4)[:depth])
        check("Counts", channels=512)
    check("Presets")
    check("Gridding")
    for rates in "1 2 9", "1 5 2", "1", "1 2 5 " * 2 + "1 2", "64 " * 12:
        bench.type(bench.own.rates, rates)
        check(wanted_field=129)
    check("Arithmetic")
    check("From the probe", sum_rate=3)
    check(sum_stride=2)
    check("VALID")
    settle(bench.window)
    assert not found, "\n".join(found)
