from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from latticescope.neighbours import knn

pytestmark = pytest.mark.usefixtures("device")


def assert_exact(points, k, queries=None):
    """Ties may fall either way, so the distances are compared, and the indices must lead to them."""
    indices, distances = knn(points, k, queries=queries)
    given = np.asarray(points, np.float64)
    asked = given if queries is None else np.asarray(queries, np.float64)
    tolerance = 1e-6 if distances.dtype == np.float32 else 1e-14
    np.testing.assert_allclose(distances, np.sort(cdist(asked, given))[:, :k], rtol=tolerance)
    np.testing.assert_allclose(distances, np.linalg.norm(given[indices] - asked[:, None], axis=2), rtol=tolerance)
    assert (np.diff(np.sort(indices)) > 0).all()
    if queries is None:
        assert indices[:, 0].tolist() == list(range(len(given)))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("dimensions", [1, 2, 3, 7, 20, 64])
def test_is_exact_in_any_dimension(rng, dimensions, dtype):
    assert_exact(rng.normal(size=(700, dimensions)).astype(dtype), 16)


def test_is_exact_for_every_small_size_and_for_all_points(rng):
    for count in [*range(1, 70), 129, 257, 600]:
        points = rng.random((count, 3))
        for k in {1, min(count, 5), count}:
            assert_exact(points, k)


AWKWARD = {
    "identical": lambda rng: np.ones((900, 3)),
    "duplicates": lambda rng: rng.integers(0, 4, (900, 3)),
    "collinear": lambda rng: rng.random((900, 1)) * [1, 2, 0],
    "grid": lambda rng: np.indices((30, 30, 1)).reshape(3, -1).T,
    "outliers": lambda rng: np.vstack([rng.random((900, 3)), [[1e12, 0, 0], [0, -3e30, 0]]]),
    "exponential": lambda rng: np.exp(rng.uniform(-15, 15, (900, 3))),
    "tiny": lambda rng: rng.random((900, 3)) * 1e-25,
    "adjacent floats": lambda rng: 1 + rng.integers(0, 3, (900, 3)) * 2.0**-23,
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", AWKWARD)
def test_is_exact_on_awkward_points(rng, name, dtype):
    assert_exact(AWKWARD[name](rng).astype(dtype), 20)


def test_is_exact_at_survey_coordinates_on_several_threads(rng):
    points = rng.random((60_000, 3)) * [300, 300, 0.01] + [770_500, 6_277_550, 40]
    indices, distances = knn(points, 8)
    expected_distances, expected_indices = cKDTree(points).query(points, 8)
    np.testing.assert_array_equal(indices, expected_indices)
    np.testing.assert_allclose(distances, expected_distances, rtol=1e-14)


def test_many_identical_points_come_first_in_their_own_rows():
    indices, distances = knn(np.zeros((200_000, 3), np.float32), 4)
    assert (indices[:, 0] == np.arange(200_000)).all()
    assert not distances.any()


@pytest.mark.parametrize("count", [1, 17, 1500])
def test_queries_other_positions(rng, count):
    assert_exact(rng.random((500, 3)).astype(np.float32), 6, queries=rng.normal(size=(count, 3)))


def test_layout_and_dtype_change_nothing_and_the_input_is_kept(rng):
    points = rng.integers(0, 60_000, (400, 3)).astype(np.float64)
    expected, before = knn(points, 5), points.copy()
    frozen = points.copy()
    frozen.flags.writeable = False
    for variant in points.astype(np.uint16), np.asfortranarray(points), points.repeat(2, 1)[:, ::2], frozen:
        np.testing.assert_array_equal(knn(variant, 5), expected)
    np.testing.assert_array_equal(points, before)


def test_calls_from_two_threads_do_not_affect_each_other(rng):
    clouds = list(rng.random((4, 20_000, 3)))
    expected = [knn(each, 8) for each in clouds]
    with ThreadPoolExecutor(2) as threads:
        np.testing.assert_array_equal(list(threads.map(lambda each: knn(each, 8), clouds)), expected)


@pytest.mark.parametrize("k", [0, -1, 6, 2.5, True])
def test_refuses_an_impossible_k(k):
    with pytest.raises(ValueError, match=f"from 1 to the number of points, 5, not {k}"):
        knn(np.zeros((5, 3)), k)


@pytest.mark.parametrize(
    ("points", "queries", "message"),
    [
        ([[0, 0], [1, np.nan]], None, r"points\[1, 1\] is NaN"),
        ([[0, 0], [-np.inf, 1]], None, r"points\[1, 0\] is infinite"),
        ([[0, 0]], [[np.nan, 0]], r"queries\[0, 0\] is NaN"),
        ([[0, 0]], [[0, 0, 0]], r"queries must be \(m, 2\)"),
        ([[0], [1e200]], None, "Scale them down"),
        ([1, 2, 3], None, r"must be \(n, d\)"),
        (np.zeros((0, 3)), None, r"must be \(n, d\)"),
    ],
)
def test_refuses_bad_points(points, queries, message):
    with pytest.raises(ValueError, match=message):
        knn(points, 1, queries=queries)


def test_refuses_a_result_too_large_for_memory(device):
    with pytest.raises({"cpu": ValueError, "cuda": MemoryError}[device.NAME], match=r"GB of (GPU )?memory"):
        knn(np.zeros((2_000_000, 1), np.float32), 2_000_000)
