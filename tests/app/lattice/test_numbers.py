"""What the window writes, against the known answers."""

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import latticescope as ls
from latticescope.io import PHOTOS
from latticescope.io.profiles import encoded, in_linear_srgb
from latticescope.lattice.basis import lower
from latticescope_app.document.page import Source
from latticescope_app.workspaces.lattice.settings import taps_within
from latticescope_app.workspaces.lattice.signals import load_signals
from tests.app import driver
from tests.app.reading import lines_in, numbers_in, rows_under, texts_in

THREE_DECIMALS = {"atol": 5.1e-4, "rtol": 0}


def line_of(widget, name):
    (line,) = [line for line in lines_in(widget) if line[0] == name]
    return numbers_in(line[1:])


def test_every_step_of_one_point(lecture, known):
    lecture.choose("One point")
    for case in "splat_d2", "splat_d2_h0", "splat_d2_hneg", "splat_d2_rational":
        expected, sheet = known[case]["expected"], lecture.sheet
        lecture.type_point(known[case]["input"].get("position") or lower(expected["elevated"]))
        assert_allclose(line_of(sheet, "y"), expected["elevated"], **THREE_DECIMALS)
        assert rows_under(sheet, "3  Round", 1) == [expected["rounded"]]
        assert rows_under(sheet, "3  Round", 1, skip=-1)[0][-1] == expected["h"]
        assert rows_under(sheet, "4  Rank", 1, skip=1) == [expected["rank_before"]]
        assert rows_under(sheet, "5  Mend", 2) == [expected["rem0"], expected["rank"]]
        assert rows_under(sheet, "6  Vertices", 3) == [[k, *each] for k, each in enumerate(expected["vertices"])]
        bars = [row[-1] for row in rows_under(sheet, "7  Weights", 3, skip=1)]
        assert_allclose(bars, expected["weights"], **THREE_DECIMALS)
        areas = [numbers_in([text])[0] for text in texts_in(lecture.canvas) if text.startswith("0.")]
        assert_allclose(sorted(areas), sorted(expected["weights"]), **THREE_DECIMALS)
        assert sorted(numbers_in([text]) for text in texts_in(lecture.canvas) if text[0] == "(") == sorted(
            expected["vertices"]
        )


def test_the_arithmetic_that_is_written_out_comes_to_its_result(lecture, known):
    lecture.choose("One point")
    lecture.type_point([1, 0.6])
    feature, sigma, position, scaled = np.array(rows_under(lecture.sheet, "1  Scale", 4, skip=1))
    assert sigma.tolist() == [7, 0.125]
    assert_allclose(feature / sigma, position, atol=1e-3)
    assert_allclose(scaled, known["elevation_d2"]["expected"]["scale"] * position, **THREE_DECIMALS)
    for _, terms, weight in lines_in(lecture.sheet)[-4:-1]:
        assert sum(numbers_in([terms.replace("− ", "−")])) == pytest.approx(float(weight), abs=1.6e-3)
    lecture.choose("Rank")
    assert {"−0.67 left: rank 0", "−1.13 left: rank 1", "−1.20 left: rank 2"} <= set(texts_in(lecture.canvas))
    lecture.choose("Mend")
    assert [line[-1] for line in lines_in(lecture.canvas) if line[0][0] == "y"] == ["stays", "stays", "goes to −3"]


def test_the_embedding_in_two_and_three_dimensions(lecture, known):
    for d in 2, 3:
        lecture.choose(f"d = {d}")
        vertices = known[f"canonical_d{d}"]["expected"]["vertices"]
        weights = np.arange(1, d + 2) / np.arange(1, d + 2).sum()
        lecture.type_point(lower(weights @ vertices))
        expected = np.column_stack([range(d + 1), vertices, weights])
        assert_allclose(rows_under(lecture.sheet, "Its simplex", d + 1), expected, **THREE_DECIMALS)
        worked = np.reshape([row[1:] for row in rows_under(lecture.sheet, "Remainders", d + 1)], (d + 1, d + 1, 3))
        assert (worked[..., 0] * worked[..., 1] + worked[..., 2]).tolist() == vertices
        assert (range(d + 1) == worked[..., 2].T).all()
    lecture.choose("d = 1")
    lecture.type_point([1])
    along = known["constants"]["expected"]["scale"][0] / np.sqrt(2)
    assert_allclose(line_of(lecture.sheet, "y"), [along, -along], **THREE_DECIMALS)


def test_the_two_matrices(lecture, known):
    lecture.choose("Basis")
    case = known["basis_B2"]
    assert rows_under(lecture.sheet, "B makes the lattice,", 3, skip=1) == case["expected"]["B"]
    walk = zip(case["expected"]["remainders"], case["input"]["x"], case["expected"]["points"], strict=True)
    assert rows_under(lecture.sheet, "x", 3) == [[k, *x, *point, k, k, k] for k, x, point in walk]
    assert_allclose(rows_under(lecture.sheet, "E carries", 3), known["elevation_d2"]["expected"]["E"], **THREE_DECIMALS)
    assert {"(0, 0, 0)", "(2, −1, −1)", "(1, 1, −2)", "(1, 1, 0)"} <= set(texts_in(lecture.canvas))
    stretches = []
    for position in [1, 1], [1, -1]:
        lecture.type_point(position)
        stretches.append([line_of(lecture.sheet, name)[1] for name in ("αEp", "Bp")])
    scale = known["elevation_d2"]["expected"]["scale"]
    assert_allclose(stretches, [[scale, np.sqrt(3)], [scale, 3]], **THREE_DECIMALS)


def test_the_tables_of_any_d(lecture, known):
    lecture.choose("Any d")
    expected = known["splat_d5"]["expected"]
    lecture.type_point(known["splat_d5"]["input"]["position"])
    assert_allclose(line_of(lecture.canvas, "y"), expected["elevated"], atol=5.1e-3)
    table = np.column_stack([range(6), expected["vertices"], expected["weights"]])
    assert_allclose(rows_under(lecture.canvas, "y", 6), table, **THREE_DECIMALS)
    assert {"grid: 32", "lattice: 6"} <= set(texts_in(lecture.sheet))
    assert "A projection from 5 dimensions" in texts_in(lecture.canvas)
    lecture.set(dimensions=2)
    lecture.type_point([0.1, 0])
    for stage, side in ("Neighbours ahead", "plus"), ("Neighbours behind", "minus"):
        lecture.choose(stage)
        assert rows_under(lecture.canvas, "from", 3) == known["neighbours_d2"]["expected"][side]
    lecture.set(dimensions=20)
    used = ls.Lattice(lecture.canvas.topic.study.positions).vertex_count
    assert {"grid: 1,048,576", "lattice: 21", f"used: {used:,}"} <= set(texts_in(lecture.sheet))


def test_the_variances_of_the_kernel(lecture, known):
    lecture.choose("Kernel")
    constants = {name: values[1] for name, values in known["constants"]["expected"].items()}
    splat, blur = constants["splat_variance"] / 2, constants["blur_variance"] / 2
    assert_allclose(line_of(lecture.sheet, "average"), [splat, blur, splat, constants["scale"] ** 2])
    lecture.type_point([0, 0])
    assert line_of(lecture.sheet, "here") == [0, blur, splat, blur + splat]
    assert any(text.startswith(f"The picture itself measures {blur + splat}") for text in texts_in(lecture.sheet))


def open_points(lecture, folder, case):
    """A cloud whose signal has the case's positions, and a quarter of its values. Two far points set its extent."""
    xyz = np.vstack([np.column_stack([case["positions"], case["values"]]), [-50, -50, 0], [50, 50, 4]])
    ls.write_cloud(folder / "points.ply", ls.Cloud(xyz))
    driver.drop(lecture.window, folder / "points.ply")
    lecture.set(sigma_space=1)
    lecture.look(signal_zoom=16)


def test_the_filter_of_a_whole_signal(lecture, known, tmp_path):
    case, expected = known["filter_d2"]["input"], known["filter_d2"]["expected"]
    lecture.choose("Signal", "Divide")
    open_points(lecture, tmp_path, case)
    assert f"6 samples, {expected['vertex_count'] + 2 * 3} vertices" in texts_in(lecture.sheet)
    values = np.divide(case["values"], 4)
    for position, row, mean, value in zip(
        case["positions"], expected["K"], expected["normalised"], values, strict=True
    ):
        driver.click(lecture.canvas, lecture.pixel_of(position))
        (shown,) = rows_under(lecture.sheet, "Divide", 1, skip=1)
        assert_allclose(shown, [row @ values, sum(row), mean / 4, value], **THREE_DECIMALS)


def test_each_blur_is_a_quarter_a_half_and_a_quarter_and_the_mass_adds_up(lecture):
    lecture.choose("Signal")
    for direction in range(3):
        lecture.choose(f"Blur {direction}")
        for name in "value", "mass":
            (line,) = [line for line in lines_in(lecture.sheet) if line[0] == name]
            *read, new = numbers_in([text.replace("absent", "0") for text in line])
            assert np.dot(read, [0.25, 0.5, 0.25]) == pytest.approx(new, abs=1.1e-3)
        (shares,) = rows_under(lecture.sheet, "Where the mass is", 1)
        assert len(shares) == direction + 2
        assert sum(shares) == pytest.approx(100, abs=2)


def test_the_convolution(lecture, known, tmp_path):
    case, expected = known["bcl_forward"]["input"], known["bcl_forward"]["expected"]
    lecture.choose("Convolution")
    open_points(lecture, tmp_path, case)
    taps = np.array([row[:4] for row in rows_under(lecture.sheet, "weight", 7)])
    assert taps[:, :3].tolist() == known["bcl_offsets_d2"]["expected"]["offsets"]
    assert_allclose(taps[:, 3], known["bcl_offsets_d2"]["expected"]["density_kernel"])
    for tap, weight in zip(taps_within(1), case["tap_weights"], strict=True):
        driver.type_into(lecture.panel.fields.taps.fields[tap.name], str(weight))
    for place, position in enumerate(case["positions"]):
        driver.click(lecture.canvas, lecture.pixel_of(position))
        wanted = expected["raw"][place] / 4, expected["density"][place], expected["output"][place] / 4
        assert_allclose(rows_under(lecture.sheet, "sliced", 1)[0], wanted, **THREE_DECIMALS)
    lecture.set(reach=2)
    count = known["bcl_sizes"]["expected"]["taps"][1]
    assert f"3³ − 2³ = {count}" in texts_in(lecture.sheet)
    assert sum(field.isVisible() for field in lecture.panel.fields.taps.fields.values()) == count


def test_a_profile_changes_how_a_photo_is_shown_and_not_its_values(tmp_path):
    samples, profile = PHOTOS["coffee"]()[:9], imagecodecs.cms_profile("adobergb")
    Image.fromarray(samples).save(tmp_path / "tagged.png", icc_profile=profile)
    Image.fromarray(samples).save(tmp_path / "bare.png")
    tagged, bare = (load_signals(Source.of_file(tmp_path / each)) for each in ("tagged.png", "bare.png"))
    assert np.array_equal(bare.picture, samples)
    assert abs(tagged.picture - 255 * encoded(in_linear_srgb(samples / np.float32(255), profile))).max() <= 1
    assert abs(tagged.picture.astype(int) - samples).max() > 9
    assert tagged.source.digest == bare.source.digest
