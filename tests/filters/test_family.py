"""What every filter must do, and the simpler ones' own formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter
from skimage.color import rgb2lab
from skimage.metrics import structural_similarity

from latticescope import filters
from latticescope.metrics import ssim
from latticescope.operators import OPERATORS
from tests import reference

KEEPING = {
    "gaussian": lambda image: filters.gaussian(image, 2),
    "window": lambda image: filters.bilateral(image, 2, 0.1),
    "lab": lambda image: filters.bilateral(image, 9, 0.1, colors="lab"),
    "brightness": lambda image: filters.bilateral(image, 2, 0.1, colors="brightness"),
    "custom": lambda image: filters.custom_filter(image, {"x": 2, "blue": 0.1, "a": 0.1, "edges": 0.2}),
    "nl_means": filters.nl_means,
    "nl_means, given": lambda image: filters.nl_means(image, 0.1),
    "details": lambda image: filters.enhance_details(image, 2),
}
OTHERS = {"tone_map": filters.tone_map, "noise": filters.add_noise, "saliency": filters.saliency}
EVERY = pytest.mark.parametrize("run", [*KEEPING.values(), *OTHERS.values()], ids=[*KEEPING, *OTHERS])


@EVERY
@pytest.mark.parametrize("shape", [(1, 1), (1, 40, 3), (40, 1), (4, 8, 2), (20, 17, 4)])
def test_any_shape_gives_a_finite_image_with_its_alpha(on, rng, run, shape):
    image = rng.integers(0, 65536, shape, np.uint16)
    result = on(run, image)
    assert (result.shape, result.dtype) == (shape[:2] if run is filters.saliency else shape, np.float32)
    assert -1e-6 <= result.min() <= result.max() <= 1 + 1e-6
    if shape[2:] in ((2,), (4,)):
        without = on(run, image[..., :-1])
        assert_allclose(result if run is filters.saliency else result[..., :-1], without, atol=1e-4)
        assert run is filters.saliency or (result[..., -1] == image[..., -1] / np.float32(65535)).all()


@EVERY
def test_depth_and_layout_do_not_matter_and_the_input_is_left_alone(on, face, run):
    face = face[:40, :45]
    for given in face, np.asfortranarray(face / np.float32(255)), face.astype(">u2") * np.uint16(257):
        before = given.copy()
        assert_allclose(on(run, given), on(run, face / 255), atol=2e-4)
        assert_array_equal(given, before)


@pytest.mark.parametrize("level", [0, 0.3, 1, 5000])
@pytest.mark.parametrize("shape", [(20, 30), (20, 30, 3)])
def test_a_constant_image_stays_and_has_nothing_salient(on, level, shape):
    image = np.full(shape, level, np.float32)
    for run in KEEPING.values():
        assert_allclose(on(run, image), image, rtol=1e-5)
    assert not on(filters.saliency, image).any()
    assert_allclose(on(filters.tone_map, image), 0.455 * bool(level), atol=0.001)


@EVERY
def test_a_value_that_is_not_a_number_is_named(on, run):
    with pytest.raises(ValueError, match=r"image\[0, 1, 0\] is NaN"):
        on(run, np.array([[0, np.nan]]))


@pytest.mark.parametrize("name", ["gaussian", "custom_filter", "nl_means"])
@pytest.mark.parametrize("index", [0, 4000, 97 * 83 - 1])
def test_the_probe_s_weights_make_the_pixel(face, name, index):
    operator, noisy = OPERATORS[name], filters.add_noise(face)
    settings = {each.name: each.default for each in operator.parameters}
    probe = operator.probe(noisy, index, **settings)
    made = probe.weights @ noisy.reshape(-1, 3)[probe.sources]
    assert_allclose(made, operator.run(noisy, **settings).image.reshape(-1, 3)[index], atol=1e-4)
    assert len(probe.axes) == len(probe.position) == {"gaussian": 2, "custom_filter": 5, "nl_means": 8}[name]


@pytest.mark.parametrize("name", ["enhance_details", "tone_map"])
def test_the_probe_s_weights_make_the_base(face, name):
    operator = OPERATORS[name]
    settings = {each.name: each.default for each in operator.parameters}
    layers, probe = operator.run(face, **settings), operator.probe(face, 4000, **settings)
    values = (layers.base + layers.detail).reshape(97 * 83, -1)
    assert_allclose(probe.weights @ values[probe.sources], layers.base.reshape(97 * 83, -1)[4000], atol=2e-4)


@pytest.mark.parametrize(
    ("sigma", "method", "least_db"), [(1, "auto", 48), (5, "auto", 45), (20, "auto", 45), (3, "exact", 90)]
)
def test_gaussian_is_scipy_s_with_the_edges_left_out(on, face, sigma, method, least_db):
    def blur(image):
        return gaussian_filter(image, (sigma, sigma, 0), mode="constant", truncate=6)

    expected = blur(face / 255) / blur(np.ones(face.shape))
    assert reference.psnr(on(filters.gaussian, face, sigma, method=method), expected) > least_db


def test_a_custom_filter_has_the_chosen_positions_each_with_its_own_sigma(on, face):
    image = face[:20, :30]
    level = np.pad(image / 255 @ [0.2126, 0.7152, 0.0722], 1, "edge")
    slope = np.hypot(level[2:, 1:-1] - level[:-2, 1:-1], level[1:-1, 2:] - level[1:-1, :-2])
    features = np.indices((20, 30))[0] / 3, image[..., 1] / 255 / 0.2, rgb2lab(image)[..., 2] / 100 / 0.05, slope / 0.1
    expected = reference.gaussian_means(np.dstack(features).reshape(600, -1), image.reshape(-1, 3) / 255)
    result = on(filters.custom_filter, image, {"edges": 0.1, "y": 3, "green": 0.2, "b": 0.05}, method="exact")
    assert_allclose(result.reshape(-1, 3), expected, atol=1e-4)
    assert_allclose(on(filters.custom_filter, image, {}) - image.mean((0, 1)) / 255, 0, atol=1e-5)
    with pytest.raises(ValueError, match=r"one of x, y, red.*not 'hue'"):
        filters.custom_filter(image, {"hue": 1})


def test_details_are_what_the_bilateral_filter_removes(on, face):
    base = filters.bilateral(face, 4, 0.1)
    assert_allclose(on(filters.enhance_details, face, 4, 0.1, 1), face / 255, atol=1e-6)
    assert_allclose(
        on(filters.enhance_details, face, 4, 0.1, 3), (base + 3 * (face / 255 - base)).clip(0, 1), atol=1e-5
    )


@pytest.mark.parametrize("exposure", [1e-4, 1, 1e6])
def test_tone_mapping_compresses_the_base_and_keeps_texture_and_hue(on, exposure):
    texture = 2.0 ** (0.2 * (np.indices((40, 200)).sum(0) % 2))
    light = (texture * np.where(np.arange(200) < 100, 1, 2.0**14))[..., None] * [1.2, 1, 0.5] * exposure
    stops = 2.2 * np.log2(on(filters.tone_map, light, contrast=4, linear=True))
    assert stops[20, 150, 2] - stops[20, 50, 2] == pytest.approx(4, abs=0.02)
    assert stops[20, 51, 2] - stops[20, 50, 2] == pytest.approx(0.2, abs=0.01)
    assert stops[20, 151, 2] - stops[20, 150, 2] == pytest.approx(0.2, abs=0.01)
    assert stops[20, 50, 1] - stops[20, 50, 2] == pytest.approx(1, abs=0.01)


def test_each_kind_of_noise_has_its_strength():
    levels = np.repeat([[0.125], [0.5]], 20_000, 1)
    assert_allclose(filters.add_noise(levels, "gaussian", 0.04).std(1), 0.04, rtol=0.03)
    assert_allclose(filters.add_noise(levels, "shot", 0.04).std(1), [0.02, 0.04], rtol=0.03)
    hit = filters.add_noise(levels, "impulse", 0.2)
    assert_allclose([np.mean(hit == 0), np.mean(hit == 1), np.mean(hit == levels)], [0.1, 0.1, 0.8], atol=0.01)
    for kind in "gaussian", "shot", "impulse":
        assert_array_equal(filters.add_noise(levels, kind, 0), levels)
    assert (filters.add_noise(levels, seed=1) != filters.add_noise(levels)).any()


@pytest.mark.parametrize("part", [np.s_[:], np.s_[:11, :12, 0], np.s_[:, :32]])
def test_ssim_is_scikit_image_s(face, part):
    clean, noisy = np.atleast_3d(face[part]), np.atleast_3d(filters.add_noise(face)[part])
    settings = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 1, "channel_axis": 2}
    assert ssim(clean, noisy) == pytest.approx(structural_similarity(clean / 255, noisy, **settings), abs=1e-4)
    assert ssim(clean[:1], clean[:1]) == 1 > ssim(clean[:1], noisy[:1])
    with pytest.raises(ValueError, match="must match"):
        ssim(clean, noisy[1:])


@pytest.mark.parametrize(("black", "white"), [(0, 255), (-1, 1), (2000, 2100), (0, 4095 / 65535)])
def test_saliency_and_an_upsampling_guide_work_in_any_unit(on, face, rng, black, white):
    unit = np.float32(face - face.min()) / np.ptp(face)
    other, coarse = black + unit * np.float32(white - black), rng.random((12, 10))
    assert np.abs(on(filters.saliency, other) - filters.saliency(unit)).mean() < 0.01
    assert_allclose(on(filters.joint_upsample, coarse, other), filters.joint_upsample(coarse, unit), atol=2e-3)


@pytest.mark.parametrize("kind", ["gaussian", "shot"])
def test_noise_follows_a_given_scale_and_spares_what_is_beyond_it(kind):
    levels = np.repeat([[0.005], [0.3]], 20_000, 1)
    noisy = filters.add_noise(levels, kind, 0.1, (0, 0.01))
    assert noisy[0].std() == pytest.approx(0.001, rel=0.03)
    assert noisy[1].mean() == pytest.approx(0.3, abs=0.005)
    with pytest.raises(ValueError, match="from black up to white"):
        filters.add_noise(levels, kind, 0.1, (1, 0))


def test_tone_mapping_leaves_an_ordinary_photo_s_black_dark(on):
    photo = np.full((64, 64, 3), 160, np.uint8)
    photo[:, :32] = 2, 0, 1  # as JPEG leaves black
    assert on(filters.tone_map, photo)[:, :30].max() < 0.1
