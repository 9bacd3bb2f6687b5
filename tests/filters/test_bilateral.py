import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage.color import rgb2lab

import latticescope as ls
from latticescope.backend import cpu
from latticescope.filters import BILATERAL, add_noise, window
from latticescope.filters.bilateral import bilateral_space
from latticescope.gauss.exact import exact_means
from latticescope.io import PHOTOS
from latticescope.lattice import parts, pixels
from latticescope.operators import Cancelled, Watcher, watched
from tests import reference

pytestmark = pytest.mark.usefixtures("device")


@pytest.fixture(scope="module")
def photo():
    return PHOTOS["astronaut"]()[60:157, 170:253]


@pytest.mark.parametrize("shape", [(4, 8, 3), (1, 1, 3), (1, 40, 3), (40, 1, 3), (23, 5, 1), (21, 19, 5)])
def test_is_the_lattice_on_place_and_colour(rng, shape):
    image = rng.integers(60, 120, shape, np.uint8)
    # σ is irrational so that no pixel lies on the very edge of a simplex.
    slow = reference.Lattice(reference.bilateral_positions(image, np.pi, 0.1))
    assert_allclose(
        ls.bilateral(image, np.pi, 0.1, method="lattice"),
        slow.filter(image.reshape(-1, shape[2]) / 255).reshape(shape),
        atol=1e-5,
    )


@pytest.mark.parametrize("sigma_space", [1, 4, 16])
def test_is_45_db_from_the_exact_sum(rng, sigma_space):
    image, chosen = PHOTOS["astronaut"](), rng.integers(512 * 512, size=1000)
    result = ls.bilateral(image, sigma_space, 0.125, method="lattice").reshape(-1, 3)[chosen]
    assert reference.psnr(result, reference.bilateral_at(image, sigma_space, 0.125, chosen)) >= 45


@pytest.mark.parametrize("sigma_space", [5.5, 16, 64])
@pytest.mark.parametrize("kind", ["clean", "noisy", "grey"])
def test_auto_is_46_db_from_the_exact_sum(rng, sigma_space, kind):
    image, chosen = PHOTOS["coffee"]()[100:300, 150:450], rng.integers(200 * 300, size=400)
    image = {"clean": image, "noisy": add_noise(image), "grey": image[..., 1:2].copy()}[kind]
    exact = exact_means(bilateral_space(image, sigma_space, 0.1), image, chosen)
    assert reference.psnr(ls.bilateral(image, sigma_space, 0.1).reshape(200 * 300, -1)[chosen], exact) >= 46


def test_denoises_a_real_photo(data):
    clean, noisy = (ls.read_image(data / "images/denoise" / kind / "0006.png") for kind in ("clean", "noisy25"))
    assert reference.psnr(ls.bilateral(noisy, 2, 0.25), clean) > reference.psnr(noisy, clean) + 6


def frozen(image):
    copy = image.copy()
    copy.flags.writeable = False
    return copy


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image,
        lambda image: image / 255,
        lambda image: image.astype(np.uint16) * 257,
        lambda image: (image.astype(np.uint16) * 257).astype(">u2"),
        np.asfortranarray,
        lambda image: image.repeat(2, 1)[:, ::2],
        frozen,
    ],
)
@pytest.mark.parametrize("sigma_space", [2, 9])
def test_dtype_and_layout_do_not_matter(photo, assert_same, change, sigma_space):
    given = change(photo)
    before = given.copy()
    result = ls.bilateral(given, sigma_space, 0.1)
    assert result.dtype == np.float32
    assert_same(result, ls.bilateral(photo / np.float32(255), sigma_space, 0.1))
    assert_array_equal(given, before)


def test_grey_keeps_its_shape(photo, assert_same):
    assert_same(ls.bilateral(photo[..., 0], 5, 0.1), ls.bilateral(photo[..., :1], 5, 0.1)[..., 0])


@pytest.mark.parametrize("colours", [1, 3])
def test_alpha_is_no_position_and_passes_through(photo, rng, assert_same, colours):
    alpha = rng.integers(0, 256, photo.shape[:2], np.uint8)
    result = ls.bilateral(np.dstack([photo[..., :colours], alpha]), 5, 0.1)
    assert_same(result[..., :colours], ls.bilateral(photo[..., :colours], 5, 0.1))
    assert_array_equal(result[..., colours], alpha / np.float32(255))


@pytest.mark.parametrize("channels", [2, 4, 31, 200])
@pytest.mark.parametrize("sigma", [4, 9])
def test_a_guide_filters_every_channel(photo, rng, channels, sigma):
    values = rng.normal(size=(*photo.shape[:2], channels))
    result = ls.bilateral(values, sigma, 0.1, guide=photo)
    assert_allclose(result[..., -1], ls.bilateral(values[..., -1], sigma, 0.1, guide=photo), atol=1e-6)
    assert result.std() < values.std() / 2


@pytest.mark.parametrize("sigmas", [(1e-7, 1e-7), (1e-7, 0.1), (8, 1e-7), (1e-300, 1e-300)])
def test_a_tiny_sigma_gives_the_input_back(photo, sigmas):
    assert_allclose(ls.bilateral(photo, *sigmas), photo / 255, atol=1e-6)


def test_a_huge_sigma_gives_the_mean(photo):
    assert_allclose(ls.bilateral(photo, 1e300, 1e300) - photo.mean((0, 1)) / 255, 0, atol=1e-5)


def test_floats_far_from_zero_are_as_accurate_as_near_it(photo):
    heights = photo[..., 0].astype(np.float32)
    assert reference.psnr((ls.bilateral(heights + 2e5, 4, 25) - 2e5) / 255, ls.bilateral(heights, 4, 25) / 255) > 45


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize(("sigma_space", "method"), [(0.7, "lattice"), (2, "lattice"), (30, "lattice"), (6, "auto")])
def test_bands_chunks_and_threads_give_the_whole_image_result(monkeypatch, sigma_space, method, threads):
    image = PHOTOS["coffee"]()[:, 200:331]
    with monkeypatch.context() as whole:
        whole.setattr(pixels, "_BAND_MARGINS", 10_000)
        expected = ls.bilateral(image, sigma_space, 0.1, method=method)
    monkeypatch.setattr(cpu, "THREADS", threads)
    for name, value in {"_BAND_PIXELS": 1, "_BAND_MARGINS": 2, "_KEPT_PIXELS": 1}.items():
        monkeypatch.setattr(pixels, name, value)
    monkeypatch.setattr(parts, "_CHUNK_POINTS", 1024)
    monkeypatch.setattr(parts, "_FIRST_CAPACITY", 16)
    assert_allclose(ls.bilateral(image, sigma_space, 0.1, method=method), expected, atol=1e-6)


@pytest.mark.parametrize("index", [0, 82, 4000, 97 * 83 - 1])
@pytest.mark.parametrize("sigma_space", [1, 3, 6, 40])
@pytest.mark.parametrize("method", ["auto", "lattice"])
def test_the_probe_s_weights_make_the_pixel(photo, index, sigma_space, method):
    probe = BILATERAL.probe(photo, index, sigma_space=sigma_space, sigma_color=0.1, method=method)
    made = probe.weights @ photo.reshape(-1, 3)[probe.sources] / 255
    assert_allclose(made, ls.bilateral(photo, sigma_space, 0.1, method=method).reshape(-1, 3)[index], atol=1e-5)
    assert_allclose(probe.position, reference.bilateral_positions(photo, sigma_space, 0.1)[index])
    assert probe.axes == ("x", "y", "R", "G", "B")


@pytest.mark.parametrize("bad", [0, -1, np.nan, np.inf, "4", None])
def test_a_bad_sigma_is_named(photo, bad):
    with pytest.raises(ValueError, match="sigma_space must be"):
        ls.bilateral(photo, bad, 0.1)
    with pytest.raises(ValueError, match="sigma_color must be"):
        ls.bilateral(photo, 4, bad)


@pytest.mark.parametrize(
    ("image", "keywords", "message"),
    [
        (np.array([[0, 1], [np.nan, 1]]), {}, r"image\[1, 0, 0\] is NaN"),
        (np.array([[0, -3e38]]), {}, "no-data"),
        (np.zeros((0, 4)), {}, "not empty"),
        (np.zeros(5), {}, r"\(H, W\) or \(H, W, C\)"),
        (np.zeros((3, 30, 30)), {}, "channels last"),
        (np.zeros((4, 4)), {"guide": np.zeros((4, 5))}, r"\(4, 5\) and image is \(4, 4\)"),
        (np.zeros((4, 4)), {"colors": "hsv"}, "colors must be one of rgb, lab, brightness"),
        (np.zeros((4, 4, 5)), {"colors": "lab"}, "grey or RGB"),
        (np.array([[0, np.nan]]), {"colors": "lab"}, "NaN"),
        (np.zeros((4, 4)), {"method": "magic"}, "method must be"),
    ],
)
def test_bad_input_is_named(image, keywords, message):
    with pytest.raises(ValueError, match=message):
        ls.bilateral(image, 4, 0.1, **keywords)


def test_refuses_an_image_too_large_for_memory(device):
    with pytest.raises({"cpu": ValueError, "cuda": MemoryError}[device.NAME], match=r"GB of (GPU )?memory"):
        ls.bilateral(np.broadcast_to(np.uint8(0), (1_000_000, 1_000_000, 3)), 4, 0.1)


@pytest.mark.parametrize("method", ["window", "lattice"])
def test_reports_progress_and_can_be_cancelled(method):
    heard = []
    watcher = Watcher(lambda step, fraction: (heard.append(step), watcher.cancelled.set()))
    with watched(watcher), pytest.raises(Cancelled):
        ls.bilateral(PHOTOS["retina"](), 4, 0.1, method=method)
    assert set(heard) == {"Filtering"}


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 40, 3), (40, 1, 3), (19, 35, 3), (23, 16, 1), (9, 19, 5), (6, 17, 7)])
def test_exact_is_the_sum_over_all_pairs(rng, shape):
    image = rng.integers(60, 120, shape, np.uint8)
    expected = reference.gaussian_means(reference.bilateral_positions(image, 2, 0.1), image.reshape(-1, shape[2]) / 255)
    assert_allclose(ls.bilateral(image, 2, 0.1, method="exact"), expected.reshape(shape), atol=2e-5)


@pytest.mark.parametrize("sigma_space", [1, 1.16, 1.5, 3, 5.5])
def test_the_window_is_55_db_from_the_exact_sum(rng, sigma_space):
    image, chosen = PHOTOS["astronaut"]()[:200], rng.integers(200 * 512, size=300)
    result = ls.bilateral(image, sigma_space, 0.125, method="window").reshape(-1, 3)[chosen]
    assert reference.psnr(result, reference.bilateral_at(image, sigma_space, 0.125, chosen)) >= 55


def test_the_window_s_bands_give_the_whole_image_result(monkeypatch, photo):
    expected = ls.bilateral(photo, 3, 0.1, method="window")
    for name in "_BAND_TERMS", "_GPU_BAND_PIXELS":
        monkeypatch.setattr(window, name, 500)
    assert_array_equal(ls.bilateral(photo, 3, 0.1, method="window"), expected)


@pytest.mark.parametrize("channels", [slice(1), slice(3)], ids=["grey", "colour"])
def test_auto_changes_method_once_and_with_no_visible_jump(channels):
    image, sigmas = PHOTOS["coffee"]()[..., channels], np.geomspace(1, 64, 400)
    methods = [BILATERAL.run(image[:2, :2], sigma_space=each, sigma_color=0.1).method for each in sigmas]
    change = methods.index("lattice")
    assert (set(methods[:change]), set(methods[change:])) == ({"window"}, {"lattice"})
    assert reference.psnr(*(ls.bilateral(image, each, 0.1) for each in sigmas[change - 1 : change + 1])) > 45


@pytest.mark.parametrize("method", ["grid", "fgt", "ifgt", "kdtree"])
def test_the_rival_methods_do_the_same_sum(photo, method):
    grey = np.dstack([photo[:30, :40, 0], photo[:30, :40, 1]])
    result, exact = (ls.bilateral(grey, 4, 0.2, method=each) for each in (method, "exact"))
    assert reference.psnr(result, exact) > 35 > reference.psnr(grey / 255, exact) - 3


def test_colours_can_be_compared_in_lab_or_by_brightness(photo):
    guides = {"lab": rgb2lab(photo) / 100, "brightness": photo / 255 @ [0.2126, 0.7152, 0.0722]}
    for colors, guide in guides.items():
        assert_allclose(ls.bilateral(photo, 3, 0.1, colors=colors), ls.bilateral(photo, 3, 0.1, guide=guide), atol=1e-4)
    assert BILATERAL.probe(photo, 0, sigma_space=3, sigma_color=0.1, colors="Lab").axes == tuple("xyLab")
