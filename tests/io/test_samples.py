import zlib
from pathlib import Path

import numpy as np
import pytest
import skimage.data
from scipy.spatial import KDTree

from latticescope.io.samples import CLOUDS, PHOTOS, example_strokes
from latticescope.points.classes import codes_of


@pytest.fixture(scope="module")
def town():
    return CLOUDS["town"]()


@pytest.mark.parametrize("name", PHOTOS)
def test_photos_are_colour_bytes_from_the_wheel(name):
    assert list(Path(skimage.data.__file__).parent.glob(f"{name}.*"))
    photo = PHOTOS[name]()
    assert (photo.dtype, photo.ndim, photo.shape[2]) == (np.uint8, 3, 3)


def test_the_town_never_changes_because_documents_hold_indices_into_it(town):
    assert len(town) == 101_942
    assert zlib.crc32(np.rint(town.xyz * 1000).astype("<i4")) == 2514304284
    assert zlib.crc32(town.fields["classification"]) == 50958350


def test_the_town_has_a_scanners_fields(town):
    codes, number, returns = (town.fields[n] for n in ("classification", "return_number", "number_of_returns"))
    assert np.unique(codes).tolist() == [1, 2, 5, 6]
    assert ((number >= 1) & (number <= returns)).all()
    assert (returns[codes == 5] > 1).mean() > 3 * (returns[codes == 6] > 1).mean()


def test_no_ground_lies_under_the_church(town):
    x, y, _ = town.xyz.T
    assert set(town.fields["classification"][(abs(x + 21) < 11) & (abs(y - 19) < 4)]) == {6}


def test_colour_alone_does_not_give_the_towns_classes(town):
    codes = town.fields["classification"]
    _, nearest = KDTree(town.rgb[::10]).query(town.rgb[5::10])
    assert (codes[::10][nearest] == codes[5::10]).mean() < 0.85


def test_the_motorcycle_stands_on_a_level_floor():
    cloud = CLOUDS["motorcycle"]()
    assert len(cloud) == 343_274
    assert cloud.xyz[:, 1].min() > 1.9
    assert cloud.xyz[:, 2].min() > -0.02
    assert (abs(cloud.xyz[:, 2]) < 0.02).mean() > 0.25


@pytest.mark.parametrize("name", CLOUDS)
def test_example_strokes_give_each_class_a_few_hundred_points(name):
    strokes, classes = example_strokes(name)
    assert strokes.shape == (len(CLOUDS[name]()),)
    assert np.unique(strokes).tolist() == [0, *(each.number for each in classes)]
    assert all(200 < count < 800 for count in np.bincount(strokes)[1:])


def test_the_towns_strokes_agree_with_its_truth(town):
    strokes, classes = example_strokes("town")
    painted = strokes > 0
    np.testing.assert_array_equal(codes_of(strokes, classes)[painted], town.fields["classification"][painted])


def test_an_unknown_sample_is_answered_with_the_known_ones():
    with pytest.raises(ValueError, match="town, motorcycle"):
        example_strokes("city")
