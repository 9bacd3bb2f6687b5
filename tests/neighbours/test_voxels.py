import numpy as np

from latticescope.neighbours import voxels_of


def test_groups_and_averages_like_a_dictionary(rng):
    xyz = rng.normal(scale=3, size=(5000, 3)).astype(np.float32)
    members = {}
    for index, cube in enumerate(np.floor(xyz.astype(np.float64) / 2 + 0.5).tolist()):
        members.setdefault(tuple(cube), []).append(index)
    voxels = voxels_of(xyz, 2)
    assert [np.flatnonzero(voxels.owners == each).tolist() for each in range(voxels.count)] == [*members.values()]
    np.testing.assert_allclose(voxels.means(xyz), [xyz[each].mean(axis=0) for each in members.values()], atol=1e-5)


def test_a_distant_point_does_not_wrap_around_into_a_near_voxel():
    xyz = np.array([[0, 0, 0], [0, 0, 2**21], [0, 1, 0], [0, 0, -1e30]])
    assert voxels_of(xyz, 1).owners.tolist() == [0, 1, 2, 3]
