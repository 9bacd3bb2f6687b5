import numpy as np

from latticescope.points.edges import Edges, neighbour_means
from latticescope.points.geometry import local_geometry


def test_measures_match_their_definitions(rng):
    geometry = local_geometry(rng.normal(scale=4, size=(500, 3)).astype(np.float32))
    edges, normals = Edges(geometry), geometry.scales[0].normals.astype(np.float64)
    along, near, far = geometry.xyz[edges.ends] - geometry.xyz[:, None], normals[:, None], normals[edges.ends]
    np.testing.assert_allclose(edges.squared_change(geometry.xyz), np.vecdot(along, along), rtol=1e-5)
    np.testing.assert_allclose(edges.bends(0), np.square(np.cross(near, far)).sum(axis=2), atol=1e-5)
    np.testing.assert_allclose(
        edges.steps(), np.abs([np.vecdot(along, near), np.vecdot(along, far)]).max(axis=0), atol=1e-5
    )


def test_neighbour_means(rng):
    values, neighbours = rng.random((300, 5)), rng.integers(0, 300, (300, 7))
    expected = values[neighbours].mean(axis=1)[neighbours].mean(axis=1)
    np.testing.assert_allclose(neighbour_means(values, neighbours, times=2), expected, rtol=1e-5)
