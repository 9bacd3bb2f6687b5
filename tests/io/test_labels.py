import json

import numpy as np
import pytest
from PIL import Image

from latticescope.io import read_labels, write_labels


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".NPY"])
@pytest.mark.parametrize("highest", [1, 255, 65535])
def test_labels_survive(tmp_path, rng, suffix, highest):
    labels = rng.integers(0, highest + 1, (5, 3))
    labels[0, 0] = highest
    write_labels(tmp_path / f"a{suffix}", labels)
    read = read_labels(tmp_path / f"a{suffix}")
    assert read.dtype.kind in "iu"
    np.testing.assert_array_equal(read, labels)


def test_a_label_png_shows_in_the_voc_palette(tmp_path):
    write_labels(tmp_path / "a.png", [[0, 1, 15, 255]])
    with Image.open(tmp_path / "a.png") as picture:
        colours = np.asarray(picture.convert("RGB"))[0]
    assert colours.tolist() == [[0, 0, 0], [128, 0, 0], [192, 128, 128], [224, 224, 192]]


def test_real_palette_masks_give_their_indices(data):
    folder = data / "images/formats"
    expected = json.loads((folder / "expected.json").read_text())
    for name in ("label_2011_000003.png", "label_2011_000006.png"):
        assert np.unique(read_labels(folder / name)).tolist() == expected[name]["label_values"]


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        (np.array([[False, True]]), [[0, 1]]),
        (np.uint8([[[2, 2, 2], [7, 7, 7]]]), [[2, 7]]),
        (np.uint8([[[2, 2, 2, 255], [255, 0, 9, 0]]]), [[2, 0]]),
    ],
)
def test_masks_and_grey_saved_as_colour_are_labels(tmp_path, suffix, samples, expected):
    Image.fromarray(samples).save(tmp_path / f"a{suffix}")
    assert read_labels(tmp_path / f"a{suffix}").tolist() == expected


def test_colour_coded_masks_are_refused(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "a.png")
    with pytest.raises(OSError, match=r"coded as colours.*palette"):
        read_labels(tmp_path / "a.png")


def test_whole_floats_are_labels(tmp_path):
    np.save(tmp_path / "a.npy", [0.0, 2.0])
    labels = read_labels(tmp_path / "a.npy")
    assert (labels.dtype.kind, labels.tolist()) == ("i", [0, 2])


@pytest.mark.parametrize(
    ("array", "cause"),
    [([0.5], "fractions"), ([np.nan], "fractions"), ([], "empty"), (["a"], "numbers"), ([{}], "objects")],
)
def test_arrays_that_are_not_labels_are_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(OSError, match=cause):
        read_labels(tmp_path / "a.npy")


def test_a_truncated_array_is_refused(tmp_path):
    write_labels(tmp_path / "a.npy", np.arange(100))
    (tmp_path / "a.npy").write_bytes((tmp_path / "a.npy").read_bytes()[:-8])
    with pytest.raises(OSError, match="cut short"):
        read_labels(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("labels", "cause"), [([1, 2], "NPY"), ([[-1]], "NPY"), ([[70_000]], "NPY"), ([[0.5]], "whole")]
)
def test_labels_that_a_picture_cannot_hold_are_refused(tmp_path, labels, cause):
    with pytest.raises(ValueError, match=cause):
        write_labels(tmp_path / "a.png", labels)
