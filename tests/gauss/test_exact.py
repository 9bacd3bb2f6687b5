import numpy as np
from numpy.testing import assert_allclose

from latticescope.filters.bilateral import bilateral_space
from latticescope.gauss.exact import exact_means, exact_weights
from tests import reference


def test_means_and_weights_are_the_gaussian_sum(rng):
    image = rng.integers(0, 256, (15, 12, 3), np.uint8)
    space, everywhere = bilateral_space(image, 4, 0.3), np.arange(180)
    expected = reference.gaussian_means(reference.bilateral_positions(image, 4, 0.3), image.reshape(-1, 3) / 255)
    assert_allclose(exact_means(space, image, everywhere), expected, atol=1e-6)
    weights = exact_weights(space, divmod(77, 12), slice(0, 15), slice(0, 12)).ravel()
    assert_allclose(weights @ image.reshape(-1, 3) / 255 / weights.sum(), expected[77], atol=1e-6)
