from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage.color import rgb2lab

import latticescope as ls
from latticescope.filters import JOINT_UPSAMPLE
from latticescope.filters.upsampling import sample_places
from tests.filters.scores import motorcycle_error


def test_has_half_of_bicubic_s_error_on_the_motorcycle(on):
    assert motorcycle_error(partial(on, ls.joint_upsample)) <= 1.028 / 2


@pytest.mark.parametrize(
    ("cells", "pixels", "places"), [(2, 16, [4, 12]), (2, 6, [1, 4]), (2, 5, [1, 4]), (3, 3, [0, 1, 2]), (1, 2, [1])]
)
def test_a_sample_sits_at_its_cell_s_centre_rounded_up(cells, pixels, places):
    assert sample_places(cells, pixels).tolist() == places


def test_is_the_gaussian_sum_over_the_samples_that_are_there(on, face, rng):
    guide, coarse = face[:24, :36] // 3, rng.normal(100, 1, (6, 9, 5))
    coarse[2, 3, 1], coarse[0, 0] = np.nan, np.inf
    positions = np.dstack([*np.indices((24, 36)) / 4, rgb2lab(guide) / [20, 10, 10]])
    known = np.isfinite(coarse).all(2)
    weights = np.exp(-np.square(positions[:, :, None] - positions[2::4, 2::4][known]).sum(3) / 2)
    result = on(ls.joint_upsample, coarse, guide, sigma_cells=1, sigma_guide=0.2)
    assert_allclose(result, weights @ coarse[known] / weights.sum(2, keepdims=True), atol=2e-3)


@pytest.mark.parametrize(
    "sigmas", [{"sigma_cells": 0.42, "sigma_guide": 0.09}, {"sigma_cells": 0.1, "sigma_guide": 1e-9}]
)
def test_a_wide_hole_takes_the_nearest_sample_and_the_probe_agrees(on, face, rng, sigmas):
    coarse = rng.random((19, 16)) + 5
    coarse[3:, 2:] = np.nan
    result = on(ls.joint_upsample, coarse, face, **sigmas)
    assert 5 <= result.min() <= result.max() <= 6
    assert result[-1, 40] == pytest.approx(coarse[-1, 1])
    for index in range(0, result.size, 37):
        probe = JOINT_UPSAMPLE.probe(coarse, face, index, **sigmas)
        assert probe.weights @ coarse.ravel()[probe.sources] == pytest.approx(result.flat[index], abs=1e-4)


@pytest.mark.parametrize(
    ("coarse", "guide"),
    [((1, 1), (1, 1)), ((5, 1), (40, 1)), ((1, 5, 2), (1, 40, 4)), ((3, 4, 4), (20, 33, 2)), ((4, 4), (4, 4, 7))],
)
def test_odd_shapes_keep_a_constant_on_its_scale(on, rng, coarse, guide):
    result = on(ls.joint_upsample, np.full(coarse, 51, np.uint8), rng.integers(0, 65536, guide, np.uint16))
    assert (result.shape, result.dtype) == (guide[:2] + coarse[2:], np.float32)
    assert_allclose(result, 0.2, atol=1e-6)


def test_the_guide_s_depth_does_not_matter(face, rng):
    coarse = rng.random((12, 10))
    assert_array_equal(ls.joint_upsample(coarse, face), ls.joint_upsample(coarse, face.astype(np.uint16) * 257))


@pytest.mark.parametrize("guide", [(5, 7), (80, 60), (60, 160)])
def test_a_guide_of_the_wrong_size_gets_both_sizes(guide):
    with pytest.raises(ValueError, match=rf"guide is \({guide[0]}, {guide[1]}\) and coarse is \(6, 8\)"):
        ls.joint_upsample(np.ones((6, 8)), np.ones(guide))


def test_nothing_to_upsample_and_a_bad_guide_are_named():
    with pytest.raises(ValueError, match="Every sample"):
        ls.joint_upsample(np.full((2, 2), np.nan), np.ones((4, 4)))
    with pytest.raises(ValueError, match=r"guide\[0, 0, 0\] is NaN"):
        ls.joint_upsample(np.ones((2, 2)), np.full((4, 4), np.nan))
