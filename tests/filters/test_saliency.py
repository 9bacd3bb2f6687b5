import numpy as np
import pytest
from numpy.testing import assert_allclose
from skimage.color import rgb2lab

import latticescope as ls
from latticescope.filters.salience import measure, superpixels_of
from tests.filters.scores import saliency_scores


def test_reaches_its_scores_on_the_real_photos(data):
    error, measure = saliency_scores(data / "images/saliency", ls.saliency)
    assert error <= 0.22
    assert measure >= 0.68


def test_the_paper_s_settings_score_about_as_the_authors_code_does(data):
    scores = saliency_scores(data / "images/saliency", lambda image: ls.saliency(image, preset="paper"))
    assert_allclose(scores, (0.241, 0.638), atol=0.05)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("scale", [1, 9])
def test_finds_a_red_disc_off_the_centre_of_a_striped_lawn(on, rng, preset, scale):
    rows, columns = np.indices((60 * scale, 90 * scale)) / scale
    disc = np.hypot(rows - 24, columns - 55) < 14
    image = np.where(disc[..., None], [0.8, 0.1, 0.1], (0.4 + 0.2 * (columns // 9 % 2))[..., None] * [0.5, 1, 0.4])
    found = on(ls.saliency, image + rng.normal(0, 0.01, image.shape), preset=preset)
    assert found[disc].mean() > 0.6
    assert found[~disc].mean() < 0.03


def test_superpixels_hold_their_means_and_follow_colour(face):
    found = superpixels_of(face, 60)
    members = found.labels.ravel() == np.arange(len(found.places))[:, None]
    pixels = np.dstack([*np.indices(face.shape[:2])[::-1], rgb2lab(face)]).reshape(-1, 5)
    assert len(members) == pytest.approx(60, abs=8)
    assert_allclose(np.hstack([found.places, found.colours]), members @ pixels / members.sum(1)[:, None], atol=0.02)
    halves = np.float32(np.arange(83) > 36) * np.ones((97, 1), np.float32)
    assert set(superpixels_of(halves[..., None], 60).colours[:, 0].round()) == {0, 100}


def test_the_measures_are_the_paper_s_double_sums(face):
    def means(positions, sigma):
        weights = np.exp(-squares(positions, positions) / 2 / sigma**2)
        return weights / weights.sum(1, keepdims=True)

    def squares(first, second):
        return np.square(first[:, None] - second).sum(2)

    def rescaled(values):
        return (values - values.min()) / np.ptp(values)

    found = superpixels_of(face, 100)
    places, colours, elements = found.places / 97, found.colours, measure(found, 0.25, 20, 6, 0)
    uniqueness = rescaled((means(places, 0.25) * squares(colours, colours)).sum(1))
    distribution = rescaled((means(colours, 20) * squares(means(colours, 20) @ places, places)).sum(1))
    assert_allclose(elements.uniqueness, uniqueness, atol=2e-3)
    assert_allclose(elements.distribution, distribution, atol=2e-3)
    assert_allclose(elements.saliency, rescaled(uniqueness * np.exp(-6 * distribution)), atol=5e-3)


def test_bad_settings_are_named(face):
    with pytest.raises(ValueError, match="preset must be one of default, paper"):
        ls.saliency(face, preset="best")
    with pytest.raises(ValueError, match="no parameter 'k'"):
        ls.saliency(face, k=3)
