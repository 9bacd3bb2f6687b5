import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from latticescope.points.geometry import local_geometry


def hall(rng, slope):
    """Points on sloping ground and on a wide roof 12 above it, and their heights."""
    xy = rng.uniform(-60, 60, (14_000, 2))
    height = np.where(np.abs(xy).max(axis=1) < 18, 12.0, 0)
    return np.column_stack([xy, slope * xy[:, 0] + height]).astype(np.float32), height


@pytest.mark.parametrize(("slope", "tolerance"), [(0, 1e-4), (0.05, 1), (0.25, 5)])
def test_height_is_above_the_ground_on_a_hill_and_under_a_roof(rng, slope, tolerance):
    xyz, height = hall(rng, slope)
    errors = np.abs(local_geometry(xyz).height - height)
    assert errors.max() < tolerance
    assert np.median(errors) < tolerance / 10


def test_false_echoes_and_strays_do_not_move_the_ground(rng):
    xyz, height = hall(rng, 0)
    strays = np.float32([[40, 40, -30], [-35, 10, -8], [9e5, 9e5, 0]])
    np.testing.assert_allclose(local_geometry(np.vstack([xyz, strays])).height[:-3], height, atol=1e-4)


@pytest.mark.parametrize("degrees", [60, 130, -100])
def test_a_camera_s_frame_is_turned_upright(rng, degrees):
    xyz, height = hall(rng, 0)
    geometry = local_geometry(Rotation.from_euler("x", degrees, degrees=True).apply(xyz).astype(np.float32))
    np.testing.assert_allclose(geometry.height, height, atol=0.01)
    assert np.median(geometry.scales[0].verticality) < 1e-4


def test_wider_scales_see_wider_shapes(rng):
    pipe = np.column_stack([rng.uniform(0, 600, 20_000), 5 * np.exp(7j * rng.random((20_000, 1))).view(float)])
    scales = local_geometry(pipe.astype(np.float32)).scales
    assert np.median(scales[1].planarity) > 0.6 > np.median(scales[-1].planarity)
    assert np.median(scales[1].linearity) < 0.3 < 0.6 < np.median(scales[-1].linearity)
