import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.filters import clouds
from latticescope.filters.clouds import BILATERAL_CLOUD, bilateral_cloud
from latticescope.metrics import psnr


def roof_height(xy):
    return -0.8 * np.abs(xy[:, 0] - 15) + 5 * (xy[:, 1] > 15)


@pytest.fixture
def clean(rng):
    xy = rng.random((12_000, 2)) * 30
    stripe = (xy[:, 0] // 5 % 2).astype(int)
    fields = {"intensity": (1000 + 2000 * stripe).astype(np.uint16), "classification": stripe}
    return ls.Cloud(np.c_[xy, roof_height(xy)], np.array([[0.2, 0.3, 0.8], [0.8, 0.6, 0.2]])[stripe], fields)


@pytest.fixture
def noisy(clean, rng):
    intensity = (clean.fields["intensity"] + rng.normal(0, 120, len(clean))).astype(np.uint16)
    rgb = (clean.rgb + rng.normal(0, 0.04, clean.rgb.shape)).clip(0, 1)
    return ls.Cloud(clean.xyz, rgb, clean.fields | {"intensity": intensity})


def test_colours_are_the_gaussian_mean_and_keep_their_edges(clean, noisy, device):
    result = BILATERAL_CLOUD.run(noisy, "rgb", device=device.NAME)
    positions = np.c_[noisy.xyz / (2 * result.spacing), noisy.rgb / 0.15]
    weights = np.exp(-np.square(positions[:300, None] - positions).sum(axis=2) / 2)
    assert psnr(result.cloud.rgb[:300], weights @ noisy.rgb / weights.sum(axis=1, keepdims=True)) > 45
    assert psnr(result.cloud.rgb, clean.rgb) > psnr(noisy.rgb, clean.rgb) + 12
    assert result.cloud.xyz is noisy.xyz


def test_a_field_keeps_its_type_and_the_input_is_left_alone(clean, noisy, device):
    before = noisy.fields["intensity"].copy()
    smooth = bilateral_cloud(noisy, "intensity", device=device.NAME).fields["intensity"]
    assert smooth.dtype == np.uint16
    assert np.std(smooth - clean.fields["intensity"].astype(float)) < 40
    assert_array_equal(noisy.fields["intensity"], before)


def test_positions_come_back_to_the_surface(clean, rng, device):
    origin = np.array([7e5, 6e6, 100])
    rough = clean.xyz + rng.normal(0, 0.04, clean.xyz.shape) * [0, 0, 1]
    smooth = bilateral_cloud(ls.Cloud(rough + origin), "xyz", device=device.NAME).xyz - origin
    errors = np.abs(smooth[:, 2] - roof_height(smooth))
    assert np.median(errors) < 0.008
    assert np.abs(smooth[:, 1] - rough[:, 1]).mean() < 0.002  # they do not slide along it


def test_a_clean_surface_keeps_its_ridge(clean):
    moved = np.linalg.norm(bilateral_cloud(clean, "xyz").xyz - clean.xyz, axis=1)
    assert np.median(moved[np.abs(clean.xyz[:, 0] - 15) < 0.4]) < 0.002


@pytest.mark.parametrize("what", ["rgb", "xyz"])
def test_tiles_give_the_result_of_the_whole(noisy, monkeypatch, what):
    whole = BILATERAL_CLOUD.run(noisy, what, sigma_space=1)
    monkeypatch.setattr(clouds, "_TILE_POINTS", 1000)
    tiled = BILATERAL_CLOUD.run(noisy, what, sigma_space=1)
    assert tiled.vertex_count > 1.1 * whole.vertex_count
    assert_allclose(getattr(tiled.cloud, what), getattr(whole.cloud, what), atol=1e-4)


def test_the_probe_s_weights_give_the_result(noisy, device):
    smooth = bilateral_cloud(noisy, device=device.NAME).rgb
    for index in 0, 5000:
        probe = BILATERAL_CLOUD.probe(noisy, "rgb", index, device=device.NAME)
        assert_allclose(probe.weights @ noisy.rgb[probe.sources], smooth[index], atol=1e-4)


def test_what_is_not_finite_or_marks_no_data_stays_and_affects_nothing(noisy):
    xyz, depth = noisy.xyz.copy(), noisy.fields["intensity"].astype(np.float32)
    xyz[0], depth[1:4] = np.nan, [np.nan, np.inf, -3e38]
    cloud = ls.Cloud(xyz, fields={"depth": depth})
    smooth = bilateral_cloud(cloud, "depth").fields["depth"]
    assert_array_equal(smooth[:4], depth[:4])
    assert_allclose(smooth[4:], bilateral_cloud(noisy, "intensity").fields["intensity"][4:], atol=80)
    assert BILATERAL_CLOUD.probe(cloud, "depth", 1).sources.tolist() == [1]


def test_a_vanishing_width_or_a_single_point_gives_the_input_back(noisy):
    assert_allclose(bilateral_cloud(noisy, "rgb", 1e-7).rgb, noisy.rgb, atol=1e-6)
    assert bilateral_cloud(ls.Cloud([[1, 2, 3]]), "xyz").xyz.tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["classification"], "holds codes"), (["depth"], "Choose one of rgb, xyz, intensity"), (["rgb", 0], "above 0")],
)
def test_refuses_what_has_no_mean(noisy, arguments, message):
    with pytest.raises(ValueError, match=message):
        bilateral_cloud(noisy, *arguments)


@pytest.mark.parametrize(("what", "cause"), [("rgb", "no colour"), ("normal", "several values"), ("flag", "codes")])
def test_names_the_true_cause(what, cause):
    with pytest.raises(ValueError, match=cause):
        bilateral_cloud(ls.Cloud(np.eye(3), fields={"normal": np.eye(3), "flag": np.ones(3, bool)}), what)
