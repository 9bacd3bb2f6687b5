import numpy as np
import pytest

from latticescope.points.cloud import Cloud


def test_arrays_take_their_working_types():
    cloud = Cloud([[0, 1, 2], [3, 4, 5]], np.uint8([[0, 51, 255]] * 2), {"intensity": np.uint16([7, 9])})
    assert (len(cloud), cloud.xyz.dtype, cloud.rgb.dtype) == (2, np.float64, np.float32)
    np.testing.assert_allclose(cloud.rgb[0], [0, 0.2, 1])
    assert cloud.fields["intensity"].dtype == np.uint16
    assert cloud.nbytes == 48 + 24 + 4
    assert cloud.header is None


def test_layout_and_byte_order_do_not_matter(rng):
    xyz = rng.random((6, 3))
    awkward = np.asfortranarray(np.repeat(xyz, 2, axis=0).astype(">f8"))[::2]
    awkward.flags.writeable = False
    cloud = Cloud(awkward, np.full((6, 3), 65535, np.uint16))
    assert cloud.xyz.flags.c_contiguous
    np.testing.assert_array_equal(cloud.xyz, xyz)
    np.testing.assert_array_equal(cloud.rgb, 1)


def test_points_that_are_not_finite_keep_their_place():
    xyz = [[0, 0, 0], [np.nan, 1, np.inf], [2, 2, 2]]
    np.testing.assert_array_equal(Cloud(xyz).xyz, xyz)


def test_adding_a_field_leaves_the_callers_dict_alone():
    fields = {"intensity": [1]}
    Cloud([[0, 0, 0]], fields=fields).fields["height"] = np.zeros(1)
    assert fields == {"intensity": [1]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"xyz": np.zeros((2, 2))}, r"\(n, 3\)"),
        ({"xyz": [["a", "b", "c"]]}, "real numbers"),
        ({"rgb": np.zeros((3, 3))}, r"\(2, 3\)"),
        ({"rgb": np.full((2, 3), 200)}, "as uint8"),
        ({"rgb": np.full((2, 3), np.nan)}, "NaN"),
        ({"fields": {"intensity": [1, 2, 3]}}, "intensity"),
        ({"fields": {3: [1, 2]}}, "must be text"),
    ],
)
def test_bad_arrays_are_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Cloud(**{"xyz": np.zeros((2, 3))} | arguments)
