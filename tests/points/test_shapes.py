import numpy as np
import pytest

from latticescope.neighbours import knn
from latticescope.points.shapes import local_shapes


def test_matches_the_eigenvectors_of_the_covariance(rng):
    xyz = (rng.normal(size=(3001, 3)) * [3, 2, 0.2] + 500).astype(np.float32)
    neighbours = knn(xyz, 12)[0]
    around = xyz[neighbours].astype(np.float64)
    centred = around - around.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(centred.mT @ centred / 12)
    shapes = local_shapes(xyz, neighbours)
    np.testing.assert_allclose(shapes.deviations, np.sqrt(variances[:, ::-1]), rtol=1e-3)
    np.testing.assert_allclose(shapes.normals, axes[..., 0] * np.sign(axes[:, 2:, 0]), atol=1e-3)
    np.testing.assert_allclose(shapes.offsets, around.mean(axis=1) - xyz, atol=1e-5)


@pytest.mark.parametrize(
    ("sides", "expected"),
    [((9, 1, 1), (1, 0, 0)), ((3, 3, 1), (0, 1, 0)), ((3, 3, 3), (0, 0, 1)), ((1, 1, 1), (0, 0, 0))],
    ids=["line", "plane", "cube", "point"],
)
def test_pure_shapes(sides, expected):
    xyz = np.indices(sides).reshape(3, -1).T
    shapes = local_shapes(xyz, knn(xyz, len(xyz))[0])
    assert (shapes.linearity[0], shapes.planarity[0], shapes.scattering[0]) == pytest.approx(expected, abs=1e-3)
    np.testing.assert_allclose(np.linalg.norm(shapes.normals, axis=1), 1, atol=1e-6)


@pytest.mark.parametrize(("sides", "expected"), [((4, 4, 1), 0), ((4, 1, 4), 1)], ids=["floor", "wall"])
def test_verticality(sides, expected):
    xyz = np.indices(sides).reshape(3, -1).T
    np.testing.assert_allclose(local_shapes(xyz, knn(xyz, 9)[0]).verticality, expected, atol=1e-6)
