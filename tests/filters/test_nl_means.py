import numpy as np
import pytest
from numpy.testing import assert_allclose
from skimage.restoration import denoise_nl_means

import latticescope as ls
from latticescope.filters import add_noise, estimate_noise
from latticescope.io import PHOTOS
from latticescope.metrics import psnr


@pytest.fixture(scope="module")
def photo():
    return PHOTOS["astronaut"]()[30:180, 130:330]


def test_reaches_29_5_db_on_the_real_photos(data):
    folder = data / "images/denoise"
    pairs = [
        [ls.read_image(folder / kind / each.name) for kind in ("noisy25", "clean")] for each in folder.glob("clean/*")
    ]
    assert np.mean([psnr(ls.nl_means(noisy), clean) for noisy, clean in pairs]) >= 29.5


@pytest.mark.parametrize("channels", [0, slice(3)], ids=["grey", "colour"])
@pytest.mark.parametrize("noise", [0.03, 0.1])
def test_estimates_the_noise_and_beats_scikit_image(on, photo, channels, noise):
    clean = photo[..., channels]
    noisy = add_noise(clean, "gaussian", noise)
    assert estimate_noise(noisy) == pytest.approx(noise, abs=0.012)  # the photo has a grain of its own
    quality = psnr(on(ls.nl_means, noisy), clean)
    assert quality == pytest.approx(psnr(on(ls.nl_means, noisy, noise), clean), abs=0.5)
    peer = denoise_nl_means(noisy, 5, 6, 0.6 * noise, sigma=noise, channel_axis=2 if noisy.ndim == 3 else None)
    assert quality > psnr(peer, clean)


def test_grey_that_was_saved_as_colour_gives_the_grey_result(photo):
    noisy = add_noise(photo[..., 0])
    assert_allclose(ls.nl_means(np.dstack([noisy] * 3))[..., 1], ls.nl_means(noisy), atol=1e-5)


def test_works_in_any_unit(photo):
    noisy = add_noise(photo)
    assert_allclose((ls.nl_means(noisy * 900 + 300) - 300) / 900, ls.nl_means(noisy), atol=1e-3)


def test_leaves_an_image_with_no_noise_alone(photo):
    squares = np.kron(np.indices((4, 4)).sum(0) % 2, np.ones((10, 10)))
    assert_allclose(ls.nl_means(squares), squares, atol=1e-6)
    assert_allclose(ls.nl_means(photo, 0), photo / 255, atol=1e-6)


@pytest.mark.parametrize("bad", [-0.1, 25, np.nan, "0.1"])
def test_a_bad_noise_is_named(photo, bad):
    with pytest.raises(ValueError, match=r"noise must be.*25 levels of 255 are 0\.098"):
        ls.nl_means(photo, bad)
