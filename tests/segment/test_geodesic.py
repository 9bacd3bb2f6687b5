import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from latticescope.neighbours import knn
from latticescope.segment.geodesic import geodesic_distances, two_way_graph


def test_matches_dijkstra_in_both_directions_up_to_the_limit(rng):
    neighbours, lengths = (each[:, 1:] for each in knn(rng.random((3000, 2)), 5))
    sources = [np.array([0]), np.array([5, 900, 2999])]
    matrix = csr_array((lengths.ravel(), neighbours.ravel(), np.arange(3001) * 4), (3000, 3000))
    expected = [dijkstra(matrix, directed=False, indices=each, min_only=True).clip(max=0.7) for each in sources]
    np.testing.assert_allclose(
        geodesic_distances(two_way_graph(neighbours, lengths), sources, 0.7), expected, atol=1e-3
    )
