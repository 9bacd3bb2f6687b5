"""The CPU's own ways through a mean-field give what the plain ones do."""

import numpy as np
import pytest
from scipy.special import softmax

from latticescope.mean_field import Pairwise, mean_field, shares


@pytest.mark.parametrize("width", [16, 32, 48])
@pytest.mark.parametrize(("count", "dimensions", "spread"), [(1, 3, 1), (20_000, 2, 40), (8000, 5, 3), (200, 16, 9)])
def test_walking_the_lines_is_the_lattice_s_blur(rng, width, count, dimensions, spread):
    kernel = Pairwise(rng.normal(0, spread, (count, dimensions)))
    grid = rng.random((kernel.lattice.vertex_count + 1, width), np.float32)
    grid[0] = 0
    np.testing.assert_allclose(kernel.blur(grid.copy()), kernel.lattice._structure.blur(grid), rtol=1e-5)


@pytest.mark.parametrize("labels", [2, 21])
@pytest.mark.parametrize("is_ordered", [True, False])
def test_many_shares_of_the_points_add_up_to_the_whole(rng, monkeypatch, labels, is_ordered):
    positions, unary = rng.random((3000, 3)) * [60, 3, 3], rng.random((3000, labels)) * 3
    positions = positions[positions[:, 0].argsort()] if is_ordered else positions
    terms = [(Pairwise(positions), 3), (Pairwise(positions[:, :1]), 2)]
    expected = softmax(-unary, axis=1)
    for _ in range(3):
        scales = [each.lattice.filter(np.ones((3000, 1)), normalize=False) ** -0.5 for each, _ in terms]
        heard = [w * v * k.lattice.filter(v * expected, False) for (k, w), v in zip(terms, scales, strict=True)]
        expected = softmax(sum(heard) - unary, axis=1)
    monkeypatch.setattr(shares, "_split", lambda count, _: [range(count)[n : n + 512] for n in range(0, count, 512)])
    np.testing.assert_allclose(mean_field(unary, terms, 3), expected, atol=5e-5)
