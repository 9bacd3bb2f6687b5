import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from latticescope.segment.classifier import PENALTY, fit


def test_reaches_the_minimum_of_the_penalised_loss(rng):
    classes, weights = rng.integers(0, 3, 400), rng.random(400)
    features = (rng.normal(size=(6, 400)) + rng.normal(size=(6, 3))[:, classes]).astype(np.float32)

    def loss(flat):
        surprise = -log_softmax(flat.reshape(3, 6) @ features, axis=0)[classes, np.arange(400)]
        return np.average(surprise, weights=weights) + PENALTY / 2 * flat @ flat

    coefficients = fit(features, classes, weights, np.zeros((3, 6), np.float32))
    np.testing.assert_allclose(coefficients.ravel(), minimize(loss, np.zeros(18)).x, atol=0.01)
