import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from latticescope.neighbours import components


def test_names_each_part_after_its_first_point(rng):
    neighbours, linked = rng.integers(0, 3000, (3000, 3)), rng.random((3000, 3)) < 0.2
    graph = coo_array((np.ones(linked.sum()), (linked.nonzero()[0], neighbours[linked])), (3000, 3000))
    parts = connected_components(graph, directed=False)[1]
    np.testing.assert_array_equal(components(neighbours, linked), np.unique(parts, return_index=True)[1][parts])
