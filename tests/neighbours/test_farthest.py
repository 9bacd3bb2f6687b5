import numpy as np
import pytest
from numpy.testing import assert_array_equal

import latticescope as ls
from latticescope.backend.devices import is_on_gpu, to_host
from latticescope.operators import Cancelled, Watcher, watched


def by_brute_force(points, count, start):
    gaps, picks = np.full(len(points), np.inf), [start]
    while len(picks) < count:
        gaps = np.minimum(gaps, sum(np.square(column - column[picks[-1]]) for column in points.T))
        gaps[picks[-1]] = -1
        picks.append(gaps.argmax())
    return picks


def test_gives_the_known_answer(known):
    given = known["fps"]["input"]
    picks = ls.farthest_points(np.array(given["points_1d"])[:, None], given["count"])
    assert picks.tolist() == known["fps"]["expected"]["indices"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("count", "dimensions"), [(1, 3), (16, 1), (17, 2), (3000, 3), (500, 9)])
def test_is_exact(rng, count, dimensions, dtype):
    points, start = rng.normal(size=(count, dimensions)).astype(dtype), count // 3
    assert_array_equal(ls.farthest_points(points, count, start), by_brute_force(points, count, start))


def test_breaks_ties_by_index_and_picks_each_duplicate_once(rng):
    grid = rng.integers(0, 5, (900, 3))
    assert_array_equal(ls.farthest_points(grid, 900), by_brute_force(grid, 900, 0))
    assert_array_equal(ls.farthest_points(np.ones((40, 3)), 40, 7), [7, *range(7), *range(8, 40)])


def test_takes_any_layout_far_from_the_origin(rng):
    points = rng.random((400, 3)) + 6e6
    assert_array_equal(ls.farthest_points(np.asfortranarray(points), 99), by_brute_force(points, 99, 0))
    assert ls.farthest_points(points, 0).shape == (0,)


@pytest.mark.parametrize(
    ("points", "count", "start", "message"),
    [
        ([[0], [1]], 3, 0, "count must be a whole number from 0 to 2"),
        ([[0], [1]], 1.5, 0, "count must be"),
        ([[0], [1]], 1, 2, "start must be a whole number from 0 to 1"),
        ([[0], [np.nan]], 1, 0, r"points\[1, 0\] is NaN"),
        ([0, 1], 1, 0, r"must be \(n, d\)"),
    ],
)
def test_names_bad_input(points, count, start, message):
    with pytest.raises(ValueError, match=message):
        ls.farthest_points(points, count, start)


def test_can_be_cancelled_part_way(rng):
    watcher = Watcher(lambda step, fraction: fraction and watcher.cancelled.set())
    with watched(watcher), pytest.raises(Cancelled):
        ls.farthest_points(rng.random((140_000, 2), np.float32), 140_000)


def test_cuda_samples_are_answered_on_the_gpu(gpu, rng):
    points = rng.random((50, 3))
    for sample in lambda each: ls.farthest_points(each, 9), lambda each: ls.voxel_sample(each, 0.5):
        found = sample(gpu.put(points))
        assert is_on_gpu(found)
        assert_array_equal(to_host(found), sample(points))


def test_voxel_sample_takes_the_point_nearest_each_mean_in_any_order(rng):
    points = rng.random((2000, 3)) * 4 + 5e6
    cells = np.floor(points - points.min(axis=0)) @ [1, 4, 16]
    groups = [np.flatnonzero(cells == cell) for cell in np.unique(cells)]
    nearest = [rows[np.square(points[rows] - points[rows].mean(axis=0)).sum(axis=1).argmin()] for rows in groups]
    assert sorted(ls.voxel_sample(points, 1)) == sorted(nearest)
    tied = rng.integers(0, 9, (500, 3)) * 0.3
    shuffled = rng.permutation(tied)
    assert_array_equal(tied[ls.voxel_sample(tied, 0.7)], shuffled[ls.voxel_sample(shuffled, 0.7)])


@pytest.mark.parametrize(("size", "message"), [(0, "positive"), (np.nan, "positive"), (1e-9, "larger size")])
def test_voxel_sample_names_a_bad_size(size, message):
    with pytest.raises(ValueError, match=message):
        ls.voxel_sample([[0, 0, 0], [1, 1, 1]], size)
