import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from latticescope.backend.devices import to_host
from latticescope.gauss import METHODS, gauss_transform
from latticescope.gauss.costs import PRICES, Survey, cheapest
from latticescope.gauss.crowding import Crowding
from latticescope.gauss.points import Points
from latticescope.gauss.race import race, timed
from latticescope.operators import Cancelled, Watcher, watched
from tests.reference import psnr


@pytest.mark.parametrize(
    ("count", "dimensions", "side", "expected"),
    [(100_000, 2, 30, "grid"), (20_000, 8, 4, "lattice"), (3000, 20, 30, "exact"), (100, 3, 900, "exact")],
)
def test_auto_takes_the_clear_winner(rng, count, dimensions, side, expected):
    positions, values = rng.random((count, dimensions), np.float32) * side, rng.random((count, 3))
    assert cheapest(Points(positions), 3).name == expected
    assert (gauss_transform(positions, values) == gauss_transform(positions, values, method=expected)).all()


@pytest.mark.parametrize(
    ("count", "dimensions", "side"), [(30_000, 4, 25), (20_000, 6, 9), (30_000, 12, 3.5), (20_000, 20, 2)]
)
def test_auto_is_accurate_where_the_lattice_is_faster_and_is_not(device, rng, count, dimensions, side):
    positions, values = rng.random((count, dimensions), np.float32) * side, rng.random((count, 1), np.float32)
    weights = np.exp(-cdist(positions[:200], positions, "sqeuclidean") / 2)
    truth = weights @ values / weights.sum(1, keepdims=True)
    assert psnr(gauss_transform(positions, values, method="lattice")[:200], truth) < 28
    assert psnr(to_host(gauss_transform(device.put(positions), device.put(values)))[:200], truth) >= 30


@pytest.mark.parametrize("effort", range(1, 6))
def test_no_effort_sends_sparse_points_to_the_lattice_or_the_kd_tree(rng, effort):
    assert cheapest(Points(rng.random((60_000, 12)) * 3.5), 3, effort).name not in ("lattice", "kdtree")


def test_more_effort_rules_out_the_lattice(rng):
    assert cheapest(Points(rng.random((20_000, 8)) * 4), 3, effort=4).name != "lattice"


def test_every_count_of_work_has_a_price(rng):
    survey = Survey(Points(rng.random((900, 3))), 3)
    assert {name: len(survey.work(kind(survey.points))) for name, kind in METHODS.items()} == {
        name: len(prices) for name, prices in PRICES.items()
    }


def test_the_sample_tells_how_crowded_the_points_are(rng):
    positions = rng.random((30_000, 3)) * 20
    true = cKDTree(positions).query_ball_point(positions[:2000], 2, return_length=True).mean()
    assert Crowding.of(Points(positions)).within(2).mean() == pytest.approx(true, rel=0.25)


def test_a_race_holds_every_finisher_to_the_accuracy(rng):
    finishes = race(rng.random((1500, 2)) * 25, rng.random((1500, 1)), 56)
    by_name = {each.method: each for each in finishes}
    finished = [each for each in finishes if each.state == "finished"]
    assert by_name.keys() == METHODS.keys()
    assert by_name["lattice"].state == "inaccurate"
    assert finished == sorted(finished, key=lambda each: each.seconds) == finishes[: len(finished)]
    assert min(each.decibels for each in finished) >= 56
    assert finished[0].effort in range(1, 6)


def test_a_race_does_not_start_what_cannot_fit(rng):
    states = {each.method: each.state for each in race(rng.random((300, 20)) * 40, rng.random((300, 1)), 40)}
    assert (states["grid"], states["exact"]) == ("skipped", "finished")


def test_a_timing_stops_at_its_limit_and_hears_a_cancel(rng):
    positions, values, watcher = rng.random((500, 2)), np.ones(500), Watcher()
    assert timed(positions, values, "exact", limit=0) is None
    watcher.cancelled.set()
    with watched(watcher), pytest.raises(Cancelled):
        timed(positions, values, "exact")
