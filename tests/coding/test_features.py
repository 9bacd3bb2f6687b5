import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import random_array

from latticescope.coding import describe, pool
from latticescope.coding.descriptors import LAYOUTS
from latticescope.coding.pooling import pyramid_vector
from latticescope.coding.products import intersections


def slow_descriptor(grey, left, top, size, layout):
    down, across = np.gradient(grey)
    angles, width = np.arctan2(down, across) / layout.turn * layout.bins, size / layout.cells
    y, x = np.indices(grey.shape) + 0.5
    histogram = np.zeros((layout.cells, layout.cells, layout.bins))
    for row, column, direction in np.ndindex(histogram.shape):
        offsets = (y - top) / width - row - 0.5, (x - left) / width - column - 0.5
        turned = (angles - direction + layout.bins / 2) % layout.bins - layout.bins / 2
        tents = np.prod([np.maximum(1 - np.abs(each), 0) for each in (*offsets, turned)], axis=0)
        histogram[row, column, direction] = (tents * np.hypot(down, across)).sum()
    clipped = np.minimum(histogram.ravel() / np.linalg.norm(histogram), 0.2)
    return clipped / np.linalg.norm(clipped)


@pytest.mark.parametrize("kind", LAYOUTS)
@pytest.mark.parametrize("size", [16, 11])
def test_descriptors_are_linearly_binned_gradients(rng, kind, size):
    grey = rng.random((30, 41))
    patches = describe(grey, kind, patch_size=size, patch_step=7)
    assert patches.descriptors.shape == ((1 + (30 - size) // 7) * (1 + (41 - size) // 7), LAYOUTS[kind].length)
    for corner, descriptor in zip(patches.corners, patches.descriptors, strict=True):
        assert_allclose(descriptor, slow_descriptor(grey, *corner, size, LAYOUTS[kind]), atol=1e-5)


def test_depth_colour_opaque_alpha_and_exposure_do_not_matter(rng):
    grey = rng.integers(0, 256, (20, 26), np.uint8)
    expected, colour = describe(grey).descriptors, np.dstack([grey] * 3)
    alpha = np.full_like(grey, 255)
    for form in grey * np.uint16(16), colour, np.dstack([colour, alpha]), np.dstack([grey, alpha]), 1e3 + grey * 1.0:
        assert_allclose(describe(form).descriptors, expected, atol=1e-4)


@pytest.mark.parametrize("channels", [1, 3])
def test_transparent_images_are_described_as_they_look(rng, channels):
    grey, alpha = rng.integers(0, 256, (2, 20, 26), np.uint8)
    on_white = grey / 255 * alpha + 255 - alpha
    for ink, seen in (grey, on_white), (np.zeros_like(grey), 255 - alpha), (np.full_like(grey, 255), alpha):
        assert_allclose(
            describe(np.dstack([ink] * channels + [alpha])).descriptors, describe(seen).descriptors, atol=1e-4
        )


def test_large_images_shrink_and_blank_ones_give_zeros():
    patches = describe(np.full((450, 900), 0.3))
    assert patches.image_shape == (150, 300)
    assert not patches.descriptors.any()


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (np.eye(15), "15×15, which is smaller than a patch of 16×16"),
        (np.ones((20, 3000)), "300×2 once shrunk.* Raise the longest side"),
        (np.full((20, 20), np.nan), "is NaN"),
    ],
)
def test_unusable_images_are_named(image, message):
    with pytest.raises(ValueError, match=message):
        describe(image)


def test_known_pooling(known):
    codes, expected = known["pooling"]["input"]["codes"], known["pooling"]["expected"]
    for pooling, name in ("average", "mean"), ("signed-max", "max_signed"), ("max", "max_abs"):
        assert_allclose(pool(codes, np.zeros((2, 2)), pooling)[0], expected[name], atol=1e-9)
    in_three_cells = pyramid_vector(codes, np.zeros((2, 2)), "max", "linear")
    assert_allclose(in_three_cells[:3] * np.sqrt(3), expected["max_abs_l2"], atol=1e-9)


@pytest.mark.parametrize(
    ("pooling", "reduce"), [("average", np.mean), ("signed-max", np.max), ("max", lambda x, axis: np.abs(x).max(axis))]
)
def test_each_cell_pools_its_own_codes(rng, pooling, reduce):
    codes, places = random_array((25, 9), density=0.6, rng=rng, data_sampler=rng.normal), rng.random((25, 2))
    pooled = iter(pool(codes, places, pooling))
    for side in 1, 2, 4:
        for row, column in np.ndindex(side, side):
            inside = codes.toarray()[(np.floor(places * side) == [column, row]).all(axis=1)]
            assert_allclose(next(pooled), reduce(inside, axis=0) if len(inside) else 0, atol=1e-12)


def test_vq_histograms_carry_the_pyramid_match_weights(rng):
    cells = pyramid_vector(np.eye(5)[rng.integers(0, 5, 80)], rng.random((80, 2)), "average", "intersection")
    assert_allclose(np.add.reduceat(cells, [0, 5, 25]), [0.25, 0.25, 0.5])


def test_intersections(rng):
    first, second = rng.normal(size=(43, 53)), rng.normal(size=(9, 53))
    assert_allclose(intersections(first, second), np.minimum(first[:, None], second).sum(axis=2), atol=1e-4)
