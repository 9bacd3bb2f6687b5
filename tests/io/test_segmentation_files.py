import json

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw

from latticescope.io import write_labels
from latticescope.io.class_names import read_class_names
from latticescope.io.masks import read_mask
from latticescope.io.outputs import read_output, write_probabilities
from latticescope.io.pydensecrf import read_pydensecrf, write_pydensecrf

SHAPE = 60, 80
WRITERS = {
    "a.npy": np.save,
    "batch.npy": lambda path, values: np.save(path, values[None].astype(">f8")),
    "a.npz": lambda path, values: np.savez(path, values.astype(np.float16), size=SHAPE),
    "named.npz": lambda path, values: np.savez_compressed(path, image=np.ones(SHAPE), logits=values),
    "a.tif": lambda path, values: tifffile.imwrite(path, values, photometric="minisblack"),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("axes", ["first", "last"])
@pytest.mark.parametrize("kind", ["probabilities", "logits"])
@pytest.mark.parametrize("shape", [(*SHAPE, 3), (15, 20, 150), (33, 33, 21)])
def test_outputs_load_in_either_order_at_any_size(tmp_path, rng, name, axes, kind, shape):
    values = (
        rng.dirichlet(np.ones(shape[2]), shape[:2]) if kind == "probabilities" else rng.normal(size=shape)
    ).astype("f")
    WRITERS[name](tmp_path / name, np.moveaxis(values, 2, 0) if axes == "first" else values)
    reading = read_output(tmp_path / name).understood(SHAPE)
    assert (reading.kind, reading.axes, len(reading.numbers)) == (kind, axes, shape[2])
    assert_allclose(reading.values, values, atol=2e-3)


def test_tiffs_of_bands_or_of_separate_pages_load(tmp_path, rng):
    values = rng.dirichlet(np.ones(5), SHAPE).astype(np.float32)
    tifffile.imwrite(tmp_path / "bands.tif", values, photometric="minisblack", planarconfig="contig")
    for page in np.moveaxis(values, 2, 0):
        tifffile.imwrite(tmp_path / "pages.tif", page, append=True)
    for name in "bands.tif", "pages.tif":
        assert_array_equal(read_output(tmp_path / name).understood(SHAPE).values, values)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.tif"])
def test_probabilities_survive(tmp_path, rng, name):
    values = rng.dirichlet(np.ones(3), SHAPE).astype(np.float32)
    write_probabilities(tmp_path / name, values)
    assert_array_equal(read_output(tmp_path / name).understood(SHAPE).values, values)


def test_a_picture_is_labels_or_probabilities_by_what_it_holds(tmp_path, rng):
    def reading_of(samples, **choices):
        Image.fromarray(np.uint8(samples)).save(tmp_path / "a.png")
        return read_output(tmp_path / "a.png").understood(SHAPE, **choices)

    soft, labels = rng.integers(0, 256, SHAPE), rng.choice([0, 7, 15, 255], SHAPE)
    assert (reading_of(soft).kind, reading_of(soft).numbers.tolist()) == ("probabilities", [0, 1])
    assert reading_of((rng.dirichlet(np.ones(3), SHAPE) * 255).round()).values.shape == (*SHAPE, 3)
    reading = reading_of(labels)
    assert (reading.kind, reading.numbers.tolist()) == ("labels", [0, 7, 15])
    assert_array_equal(np.append(reading.numbers, 255)[reading.values], labels)
    assert reading_of(labels, ignored=0).numbers.tolist() == [7, 15, 255]
    assert reading_of((soft > 99) * 255).numbers.tolist() == [0, 255]


@pytest.mark.parametrize(
    ("values", "choices", "message"),
    [
        (np.full((20, 20, 20), 3.5), {}, "first or last"),
        (np.full((80, 60, 2), 0.5), {}, "on its side"),
        (np.full((*SHAPE, 2), np.nan), {}, r"a\.npy\[0, 0, 0\] is NaN"),
        (np.full((*SHAPE, 2), 3.5), {"kind": "probabilities"}, "Try logits"),
        (np.full((*SHAPE, 2), 0.5), {"kind": "labels"}, "not labels"),
        (np.zeros(SHAPE, int), {}, "holds 1 of the 2"),
        (np.zeros((4, 2, *SHAPE)), {}, "one image's"),
        (np.array([{}]), {}, "objects"),
    ],
)
def test_an_output_that_cannot_be_understood_says_why(tmp_path, values, choices, message):
    np.save(tmp_path / "a.npy", values)
    with pytest.raises((OSError, ValueError), match=message):
        read_output(tmp_path / "a.npy").understood(SHAPE, **choices)


@pytest.mark.parametrize("brightest", [0.3, 0.8, 1])
def test_a_grey_map_of_probabilities_need_not_reach_white(tmp_path, brightest):
    rows, columns = np.indices(SHAPE)
    bump = brightest * np.exp(-((rows - 30) ** 2 + (columns - 40) ** 2) / 300)
    Image.fromarray(np.uint8(255 * bump)).save(tmp_path / "a.png")
    assert read_output(tmp_path / "a.png").understood(SHAPE).kind == "probabilities"


@pytest.mark.parametrize("side", [1, 4])
def test_many_grey_labels_stay_labels(tmp_path, rng, side):
    Image.fromarray(rng.integers(0, 150, SHAPE, np.uint8).repeat(side, 0).repeat(side, 1)).save(tmp_path / "a.png")
    assert len(read_output(tmp_path / "a.png").understood(SHAPE).numbers) == 150


@pytest.mark.parametrize(("whole", "dtype", "axis"), [(100, np.float32, 2), (255, np.float16, 0), (255, np.int64, 2)])
def test_probabilities_in_per_cent_or_of_255_are_not_logits(tmp_path, rng, whole, dtype, axis):
    values = rng.dirichlet(np.ones(3), SHAPE)
    np.save(tmp_path / "a.npy", np.moveaxis(values * whole, 2, axis).round().astype(dtype))
    reading = read_output(tmp_path / "a.npy").understood(SHAPE)
    assert reading.kind == "probabilities"
    assert_allclose(reading.values, values, atol=0.006)


def test_a_black_and_white_truth_with_smoothed_edges_is_cut_at_half(tmp_path):
    large = Image.new("L", (640, 480))
    ImageDraw.Draw(large).ellipse((90, 70, 500, 400), 255)
    (small := large.reduce(8)).save(tmp_path / "a.png")
    labels, ignored = read_mask(tmp_path / "a.png").as_truth(SHAPE, [0, 1], 255)
    assert_array_equal(labels, np.asarray(small) > 127)
    assert ignored is None


def test_smoothed_strokes_are_refused_and_thin_ones_are_not(tmp_path):
    sheet = Image.new("RGB", (320, 240), "white")
    for place in range(12):
        ImageDraw.Draw(sheet).line((9, 15 * place, 300, 15 * place + 50), (20 * place, 0, 255))
    sheet.save(tmp_path / "thin.png")
    assert len(read_mask(tmp_path / "thin.png").numbers) == 13
    sheet = Image.new("RGB", (320, 240), "white")
    ImageDraw.Draw(sheet).line((9, 9, 300, 90), "red", 24)
    sheet.reduce(4).save(tmp_path / "soft.png")
    with pytest.raises(OSError, match="edges are smoothed"):
        read_mask(tmp_path / "soft.png")


def test_an_archive_of_several_arrays_names_them(tmp_path):
    np.savez(tmp_path / "a.npz", one=np.ones(SHAPE), other=np.ones(SHAPE))
    with pytest.raises(OSError, match="one, other"):
        read_output(tmp_path / "a.npz")


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_palette_survives(tmp_path, name):
    palette = {0: (9, 8, 7), 4: (200, 0, 100)}
    write_labels(tmp_path / name, [[0, 4]], palette=palette)
    mask = read_mask(tmp_path / name)
    assert (mask.labels.tolist(), {each: mask.palette[each] for each in palette}) == ([[0, 4]], palette)


def test_colour_coded_masks_get_their_numbers(tmp_path):
    def mask_of(*colours):
        Image.fromarray(np.uint8([colours])).save(tmp_path / "a.png")
        return read_mask(tmp_path / "a.png")

    assert mask_of((0, 0, 0), (192, 128, 128), (224, 224, 192)).labels.tolist() == [[0, 15, 255]]
    mask = mask_of((128, 64, 128), (70, 70, 70), (0, 0, 0))
    with pytest.raises(ValueError, match="names with their colours"):
        mask.as_truth((1, 3), [0, 1, 2], 255)
    assert mask.in_colours({0: (128, 64, 128), 2: (70, 70, 70)}, 19).labels.tolist() == [[0, 2, 19]]
    with pytest.raises(ValueError, match=r"\(70, 70, 70\), which no class has"):
        mask.in_colours({0: (128, 64, 128)})


def test_white_in_a_black_and_white_truth_is_the_object(tmp_path):
    Image.fromarray(np.uint8([[0, 255]])).save(tmp_path / "a.png")
    mask = read_mask(tmp_path / "a.png")
    assert mask.as_truth((1, 2), [0, 1], 255)[0].tolist() == [[0, 1]]
    assert mask.as_truth((1, 2), [0, 255], 255)[1] is None
    assert mask.as_truth((1, 2), range(21), 255)[1] == 255


def test_the_real_annotations_load_with_their_colours(data):
    path = data / "images/crf/densecrf_examples/anno2.png"
    with Image.open(path) as picture:
        colours, mask = np.asarray(picture.convert("RGB")), read_mask(path)
    assert_array_equal(np.array([mask.palette.get(each, (0, 0, 0)) for each in range(256)])[mask.labels], colours)


PLAIN = [(0, "sky", None), (1, "dining table", None)]
NUMBERED = [(3, "sky", None), (11, "dining table", None)]
COLOURED = [(0, "sky", (1, 2, 3)), (1, "dining table", (192, 128, 0))]
BOTH = [(3, *COLOURED[0][1:]), (11, *COLOURED[1][1:])]
CLASS_LISTS = [
    ("a.txt", "sky\ndining table\n", PLAIN),
    ("a.txt", "\ufeffsky \r\n\r\ndining table", PLAIN),
    ("a.txt", "__ignore__\nsky\ndining table\n", PLAIN),
    ("a.csv", 'name\n"sky"\n"dining table"\n', PLAIN),
    ("a.txt", "Zone 1\nZone 2\n", [(0, "Zone 1", None), (1, "Zone 2", None)]),
    ("a.txt", "wall\nbuilding, edifice\n", [(0, "wall", None), (1, "building, edifice", None)]),
    ("a.txt", "3 sky\n11 dining table\n", NUMBERED),
    ("a.txt", "3: sky\n11: dining table\n", NUMBERED),
    ("a.csv", "Class ID;Name;Pixels\n3;sky;70\n11;dining table;9\n", NUMBERED),
    ("a.txt", "1 2 3\tsky\n192 128 0\t\tdining table\n", COLOURED),
    ("a.csv", "name, r, g, b\nsky, 1, 2, 3\ndining table, 192, 128, 0\n", COLOURED),
    ("a.txt", "# label:color_rgb:parts:actions\nsky:1,2,3::\ndining table:192,128,0::\n", COLOURED),
    ("a.csv", "3,sky,#010203\n11,dining table,#C08000\n", BOTH),
    ("a.csv", "Survey of 2027\n\nid,name\n3,sky\n11,dining table\n", NUMBERED),
    ("a.csv", "My classes;\n3;sky\n11;dining table\n", NUMBERED),
    ("a.txt", "My classes\n\f\n3 sky\n11 dining table\n", NUMBERED),
    ("a.txt", "2\nsky\ndining table\n", PLAIN),
    ("a.txt", "sky\nRoute 66\nArea 51\n", [PLAIN[0], (1, "Route 66", None), (2, "Area 51", None)]),
    ("a.txt", "sky\nblue label\nred\n", [PLAIN[0], (1, "blue label", None), (2, "red", None)]),
    ("a.csv", "```csv\nid,name\n3.0e+00,sky\n1.1e+01,dining table\n```\n", NUMBERED),
    ("a.csv", "name,colour\nsky,1 2 3 255\ndining table,192 128 0 255\n", COLOURED),
    ("a.json", '// mine\n[" sky ", "dining table"]', PLAIN),
    ("a.json", json.dumps(["sky", "dining table"]), PLAIN),
    ("a.json", json.dumps({"id2label": {3: "sky", 11: "dining table"}, "depth": 4}), NUMBERED),
    ("a.json", json.dumps({"sky": [1, 2, 3], "dining table": [192, 128, 0]}), COLOURED),
    ("a.json", json.dumps([{"id": n, "name": name, "color": colour} for n, name, colour in BOTH]), BOTH),
    ("a.json", json.dumps([[3, "sky"], [11, "dining table"]]), NUMBERED),
    ("a.json", json.dumps({number: {"name": name, "color": colour} for number, name, colour in BOTH}), BOTH),
    ("a.json", json.dumps({"sky": {"id": 3}, "dining table": {"id": 11}}), NUMBERED),
    ("a.json", json.dumps({"labels": ["a"], "id2label": {3: "sky", 11: "dining table"}, "classes": 2}), NUMBERED),
    ("a.json", '["a,]", "b",]', [(0, "a,]", None), (1, "b", None)]),
]


@pytest.mark.parametrize(("name", "text", "expected"), CLASS_LISTS)
def test_class_names_load_as_data_sets_ship_them(tmp_path, name, text, expected):
    (tmp_path / name).write_bytes(text.encode())
    assert list(read_class_names(tmp_path / name)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\n", "no class"),
        ("1 sky\n1 road\n", "number 1"),
        ("sky,1,2\nroad,3,4\n", "class 1 is not"),
        ("id,name,r,g,b\n7,sky,,2,3\n", "class 1 is not"),
        ("id,name\n7,sky\nn/a,road\n", "'road' has no number"),
    ],
)
def test_unclear_class_names_are_refused(tmp_path, text, cause):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(OSError, match=cause):
        read_class_names(tmp_path / "a.txt")


SETTINGS = {
    "sigma_smooth": 1, "weight_smooth": 3, "sigma_space": 67, "sigma_color": 3 / 255, "weight": 4, "iterations": 10,
    "temperature": 1,
}  # fmt: skip
CALLS = "d.addPairwiseGaussian(sxy=(1, 1), compat=3)\nd.addPairwiseBilateral(67, 3, image, 4)\nq = d.inference(10)\n"


def test_pydensecrf_s_settings_survive(tmp_path):
    write_pydensecrf(tmp_path / "a.py", SETTINGS | {"temperature": 0.5})
    assert read_pydensecrf(tmp_path / "a.py") == pytest.approx(SETTINGS | {"temperature": 0.5})


def test_settings_come_from_a_script_that_is_not_run(tmp_path):
    script = """
    import sys; sys.exit()
    SRGB = 3
    class Crf:
        def __init__(self, steps=10):
            self.steps = steps
        def __call__(self, d, image):
            d.addPairwiseGaussian(sxy=1, compat=3, kernel=dcrf.DIAG_KERNEL, normalization=dcrf.NORMALIZE_SYMMETRIC)
            d.addPairwiseBilateral(sxy=(67, 67), srgb=SRGB, rgbim=image, compat=4)
            return d.inference(self.steps)
    """
    for text in script, CALLS:
        (tmp_path / "a.py").write_text(text)
        assert read_pydensecrf(tmp_path / "a.py") == SETTINGS
    (tmp_path / "a.py").write_text(CALLS.partition("\n")[2])
    assert read_pydensecrf(tmp_path / "a.py")["weight_smooth"] == 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(1, 1)", "(1, 2)", "not one number"),
        ("67", "width", "width on line 2"),
        ("compat=3", "compat=3, normalization=dcrf.NO_NORMALIZATION", "NO_NORMALIZATION"),
        ("q =", "d.addPairwiseGaussian(9, 9)\nq =", "more than once"),
        ("addPairwise", "add", "must set its kernels"),
        ("q =", "q q", "line 3 is not Python"),
    ],
)
def test_settings_that_have_no_equal_here_are_refused(tmp_path, old, new, cause):
    (tmp_path / "a.py").write_text(CALLS.replace(old, new))
    with pytest.raises(OSError, match=cause):
        read_pydensecrf(tmp_path / "a.py")


@pytest.mark.parametrize(
    "title", ["Streets:\n", "Streets:\nName\n", "# Mine\n", "VOC 2012:\n", "Streets\n2\n", "Streets\n=====\n"]
)
def test_a_title_above_bare_names_does_not_shift_their_numbers(tmp_path, title):
    (path := tmp_path / "names.txt").write_text(f"{title}sky\nroad\n")
    assert [each[:2] for each in read_class_names(path)] == [(0, "sky"), (1, "road")]


@pytest.mark.parametrize("text", ["names:\n  - sky\n  - road\n", "sky, road\n", "sky\n\nroad\n"])
def test_bare_names_may_be_bullets_or_share_a_line(tmp_path, text):
    (path := tmp_path / "names.txt").write_text(text)
    assert [each[:2] for each in read_class_names(path)] == [(0, "sky"), (1, "road")]


@pytest.mark.parametrize("title", ["voc classes\n", "Street scenes\n\n", "Street scenes\nName\n"])
def test_a_line_that_may_be_a_title_or_a_class_gets_a_message(tmp_path, title):
    (path := tmp_path / "names.txt").write_text(f"{title}sky\nroad\n")
    with pytest.raises(OSError, match="may be a title or a class"):
        read_class_names(path)
