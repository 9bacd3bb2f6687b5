import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import latticescope as ls
from latticescope.backend.devices import is_on_gpu, to_host
from latticescope.gauss import METHODS
from latticescope.gauss.points import Points
from latticescope.operators import Cancelled, Watcher, watched
from tests.reference import psnr

every_method = pytest.mark.parametrize("method", METHODS)
RIVALS = [name for name in METHODS if name != "lattice"]


def true_means(positions, values, count=300):
    weights = np.exp(-cdist(positions[:count], positions, "sqeuclidean") / 2)
    return weights @ values / weights.sum(1, keepdims=True)


def decibels(positions, values, **settings):
    result = ls.gauss_transform(positions, values, **settings)
    return psnr(result[:300] + 1e-12, true_means(positions, values))


def least(method):
    return 80 if method == "exact" else 30


@pytest.mark.parametrize("method", ["auto", *METHODS])
@pytest.mark.parametrize(("count", "side"), [(2000, 4), (2000, 12), (2000, 20), (20_000, 25)])
def test_each_method_reaches_its_accuracy_in_three_dimensions(rng, method, count, side):
    assert decibels(rng.random((count, 3)) * side, rng.random((count, 3)), method=method) >= least(method)


@pytest.mark.parametrize("method", RIVALS)
def test_the_rivals_reach_it_where_points_have_few_neighbours(rng, method):
    assert decibels(rng.random((2000, 3)) * 32, rng.random((2000, 3)), method=method) >= least(method)


@every_method
def test_the_known_answer_of_a_kernel_regression(known, method):
    case = known["nadaraya_watson"]
    positions = np.array([*case["input"]["x"], case["input"]["query"]])[:, None]
    # The second channel leaves the query itself out of the mass.
    total, mass = ls.gauss_transform(positions, np.c_[[*case["input"]["y"], 0], [1, 1, 1, 0]], method=method)[-1]
    assert total / mass == pytest.approx(case["expected"]["estimate"], abs=1e-5 if method == "exact" else 0.15)


@pytest.mark.parametrize("method", RIVALS)
def test_more_effort_is_more_accurate(rng, method):
    positions, values = rng.random((3000, 3)) * 9, rng.random((3000, 1))
    low, usual, high = (decibels(positions, values, method=method, effort=effort) for effort in (1, 3, 5))
    assert low + 3 < usual <= high + 0.5
    assert high > 50


@pytest.mark.parametrize("dimensions", [1, 2, 4, 6, 11, 20])
@every_method
def test_any_dimension_that_fits_works(rng, method, dimensions):
    if dimensions > 6 and method in ("grid", "fgt"):
        dimensions = 7
    positions = rng.normal(size=(500, dimensions)) * 1.5 / dimensions**0.5
    assert decibels(positions, rng.random((500, 2)), method=method) >= least(method)


def test_exact_feels_a_far_crowd_beside_a_lone_point(rng):
    positions = np.r_[[[0.0, 0]], rng.normal([5.2, 0], 0.01, (30_000, 2))]
    values = np.r_[0.0, np.ones(30_000)][:, None]
    expected = true_means(positions, values, 1)[0]
    assert expected > 0.03
    assert ls.gauss_transform(positions, values, method="exact")[0] == pytest.approx(expected, abs=1e-4)


@every_method
@pytest.mark.parametrize("channels", [1, 4, 31, 200])
def test_channels_do_not_affect_each_other(rng, method, channels):
    positions, values = rng.random((333, 2)) * 9, rng.random((333, channels))
    alone = ls.gauss_transform(positions, values[:, -1], method=method)
    assert alone.shape == (333,)
    assert alone.dtype == np.float32
    np.testing.assert_allclose(ls.gauss_transform(positions, values, method=method)[:, -1], alone, atol=2e-5)


@every_method
def test_the_weights_are_those_of_the_result(rng, method):
    positions, values = rng.random((200, 2)) * 9, rng.random(200)
    weights = METHODS[method](Points(positions)).weights()
    np.testing.assert_allclose(weights.sum(1), 1, atol=1e-5)
    np.testing.assert_allclose(weights @ values, ls.gauss_transform(positions, values, method=method), atol=1e-5)


@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_one_point_duplicates_and_constants(rng, method):
    assert ls.gauss_transform([[3, 4]], [7], method=method) == pytest.approx([7])
    values = rng.random(20_000)
    np.testing.assert_allclose(ls.gauss_transform(np.ones((20_000, 2)), values, method=method), values.mean(), 1e-4)
    np.testing.assert_allclose(ls.gauss_transform(rng.random((999, 3)) * 30, np.full(999, 5), method=method), 5, 1e-5)


@every_method
def test_far_from_the_origin_is_as_accurate(rng, method):
    assert decibels(rng.random((900, 2)) * 12 + 1e8, rng.random((900, 1)), method=method) >= least(method) + 8


@pytest.mark.parametrize("method", ["auto", "exact", "fgt", "ifgt", "kdtree", "lattice"])
def test_widely_spread_is_as_accurate(rng, method):
    positions = rng.random((900, 3)) * 4 + (rng.random((3, 3)) * 1e8)[rng.integers(3, size=900)]
    assert decibels(positions, rng.random((900, 1)), method=method) >= least(method) + 8


@pytest.mark.parametrize("method", ["auto", "exact", "fgt", "ifgt", "kdtree", "lattice"])
def test_a_tiny_sigma_gives_the_input_back(rng, method):
    values = rng.random((900, 2))
    result = ls.gauss_transform(rng.random((900, 3)) / 1e-7, values, method=method)
    np.testing.assert_allclose(result, values, atol=1e-6)


@every_method
def test_layout_and_dtype_change_nothing_and_are_left_alone(rng, method):
    positions, values = rng.integers(0, 9, (400, 3)), rng.integers(0, 256, (400, 2))
    clean = ls.gauss_transform(positions.astype(np.float32), values.astype(np.float32), method=method)
    odd = np.asfortranarray(positions, np.uint16), np.repeat(values, 2, axis=1).astype(">f8")[:, ::2]
    for each in odd:
        each.flags.writeable = False
    np.testing.assert_array_equal(ls.gauss_transform(*odd, method=method), clean)


@every_method
def test_calls_from_several_threads_agree_to_the_bit(rng, method):
    positions, values = rng.random((12_000, 2)) * 60, rng.random((12_000, 3))
    with ThreadPoolExecutor(3) as threads:
        first, *others = threads.map(lambda _: ls.gauss_transform(positions, values, method=method), range(3))
    assert all((each == first).all() for each in others)


@pytest.mark.parametrize(("method", "dimensions", "side"), [("grid", 20, 9), ("grid", 2, 1e8), ("fgt", 20, 9)])
def test_what_cannot_fit_is_refused_before_allocating(rng, method, dimensions, side):
    positions, values = rng.random((500, dimensions)) * side, rng.random(500)
    ls.gauss_transform(positions[:, :1] / side, values, method=method)
    tracemalloc.start()
    with pytest.raises(ValueError, match=r"needs .{1,9} GB of memory.*Use another method"):
        ls.gauss_transform(positions, values, method=method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@every_method
def test_it_can_be_cancelled(rng, method):
    watcher = Watcher()
    watcher.cancelled.set()
    with watched(watcher), pytest.raises(Cancelled):
        ls.gauss_transform(rng.random((500, 2)), rng.random(500), method=method)


@pytest.mark.parametrize(
    ("positions", "values", "settings", "message"),
    [
        ([[0, np.nan]], [1], {}, r"positions\[0, 1\] is NaN"),
        ([[0], [1]], [1, np.inf], {}, r"values\[1\] is infinite"),
        ([[0], [1]], [1, 1e300], {}, "too large to sum"),
        ([[0], [1]], [1], {}, r"values must be \(2, c\)"),
        ([0, 1], [1, 2], {}, r"positions must be \(n, d\)"),
        ([[0]], [1], {"method": "fast"}, "'auto' or one of 'exact', .*not 'fast'"),
        ([[0]], [1], {"effort": 9}, "effort must be from 1 to 5"),
    ],
)
def test_bad_input_is_named(positions, values, settings, message):
    with pytest.raises(ValueError, match=message):
        ls.gauss_transform(positions, values, **settings)


@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_each_device_answers_on_itself(device, rng, method):
    positions, values = rng.random((3000, 3), np.float32) * 10, rng.random((3000, 2), np.float32)
    result = ls.gauss_transform(device.put(positions), device.put(values), method=method)
    assert is_on_gpu(result) == (device.NAME == "cuda")
    assert psnr(to_host(result)[:300], true_means(positions, values)) >= least(method)


@pytest.mark.parametrize("method", ["auto", "exact", "grid"])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_cuda_arrays_give_the_cpus_result(gpu, rng, method, offset):
    positions, values = rng.random((40, 2)) * 9 + offset, rng.random(40)
    result = ls.gauss_transform(gpu.put(positions), values, method=method)
    assert is_on_gpu(result)
    expected = ls.gauss_transform(positions, values, method=method)
    np.testing.assert_allclose(to_host(result), expected, atol=0.1 if method == "auto" else 1e-4)
