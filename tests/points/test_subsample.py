import numpy as np
import pytest

from latticescope.points.cloud import Cloud
from latticescope.points.subsample import subsample


def test_a_node_is_the_mean_of_points_within_a_voxel(rng):
    xyz, rgb = rng.random((200_000, 3)) * [90, 60, 0.1] + [770_500, 6_277_550, 40], rng.random((200_000, 3))
    nodes = subsample(Cloud(xyz, rgb))
    assert 35_000 < len(nodes) <= 45_000
    assert np.ptp(xyz - nodes.xyz[nodes.owners] * nodes.voxel_size, axis=0).max() < 2 * nodes.voxel_size
    np.testing.assert_allclose(nodes.rgb[:, 1], np.bincount(nodes.owners, rgb[:, 1]) / nodes.sizes, rtol=1e-6)


def test_strays_do_not_coarsen_the_grid_and_lost_points_have_no_node(rng):
    xyz = rng.random((3000, 3)) * [9, 9, 0]
    nodes = subsample(Cloud(np.vstack([xyz, [[1e300, 0, 0], [0, np.nan, 0], [np.inf, 0, 0]]])))
    assert nodes.voxel_size == pytest.approx(subsample(Cloud(xyz)).voxel_size, rel=0.01)
    assert nodes.to_points(nodes.sizes, -1)[-3:].tolist() == [1, -1, -1]


@pytest.mark.parametrize("xyz", [np.zeros((0, 3)), np.full((2, 3), np.nan)])
def test_refuses_a_cloud_with_no_point(xyz):
    with pytest.raises(ValueError, match="no point with finite"):
        subsample(Cloud(xyz))
