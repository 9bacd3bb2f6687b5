from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

import latticescope as ls
from latticescope.backend.devices import to_host
from latticescope.lattice import gaussian_gain, keys, parts, structure
from tests import peers, reference

pytestmark = pytest.mark.usefixtures("device")
KEYS = pytest.mark.parametrize("kind", ["auto", "hashed"])


def scatter(rng, count, d, spread=1.0):
    return (rng.normal(size=(count, d)) * spread).astype(np.float32)


@KEYS
@pytest.mark.parametrize("name", ["filter_d2", "filter_d5"])
def test_known_answers(known, name, kind):
    given, expected = known[name]["input"], known[name]["expected"]
    lattice = ls.Lattice(given["positions"], keys=kind)
    assert lattice.vertex_count == expected["vertex_count"]
    matrix = np.multiply(expected["K"], gaussian_gain(lattice.dimensions))
    assert_allclose(lattice.filter(np.eye(4), normalize=False), matrix, atol=1e-5)
    assert_allclose(lattice.filter(np.eye(4), normalize=False, transpose=True), matrix.T, atol=1e-5)
    assert_allclose(lattice.filter(given["values"]), expected["normalised"], atol=1e-5)


def test_blur_neighbours_are_the_known_ones(known, rng):
    lattice = ls.Lattice(scatter(rng, 500, 2))
    centre = 1 + lattice.vertices.tolist().index(known["neighbours_d2"]["input"]["v"])
    ahead, behind = lattice.vertices[to_host(lattice._structure.neighbours)[:, :, centre] - 1].tolist()
    assert {"plus": ahead, "minus": behind} == known["neighbours_d2"]["expected"]


@KEYS
@pytest.mark.parametrize("d", range(1, 21))
def test_every_dimension_matches_the_reference(rng, d, kind):
    positions, values = scatter(rng, 131, d, 2 / d), rng.random((131, 3))
    lattice, slow = ls.Lattice(positions, keys=kind), reference.Lattice(positions)
    assert set(map(tuple, lattice.vertices.tolist())) == set(slow.numbers)
    assert_allclose(lattice.filter(values), slow.filter(values), atol=1e-5)
    assert_allclose(lattice.filter(values, False), gaussian_gain(d) * slow.apply(values), rtol=1e-4)


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5, 7, 8, 31, 200])
@pytest.mark.parametrize("d", [3, 4, 5])
def test_any_number_of_channels(rng, d, channels):
    positions, values = scatter(rng, 90, d), rng.normal(size=(90, channels))
    lattice, slow = ls.Lattice(positions), reference.Lattice(positions)
    assert lattice.filter(values).dtype == np.float32
    assert_allclose(lattice.filter(values), slow.filter(values), atol=1e-5)
    assert_allclose(lattice.filter(values, False), gaussian_gain(d) * slow.apply(values), atol=1e-4)


def test_the_key_follows_the_range(rng):
    assert ls.Lattice(scatter(rng, 50, 5, 100)).keys == "exact"
    assert ls.Lattice(scatter(rng, 50, 5, 1e6)).keys == "hashed"


@pytest.mark.parametrize("distance", [1e4, 1e6, 1e8])
@pytest.mark.parametrize("d", [1, 3, 5])
@pytest.mark.parametrize("clusters", [1, 4])
def test_far_and_widely_spread_positions_lose_no_accuracy(rng, distance, d, clusters):
    centres = rng.uniform(-1, 1, (clusters, d)) * distance
    positions, values = (
        centres.repeat(60, 0) + rng.normal(size=(60 * clusters, d)),
        rng.random((60 * clusters, 2)),
    )
    assert_allclose(ls.Lattice(positions).filter(values), reference.Lattice(positions).filter(values), atol=1e-5)


@KEYS
def test_tables_that_grow_and_merge_give_the_reference(rng, monkeypatch, kind):
    monkeypatch.setattr(parts, "_FIRST_CAPACITY", 2)
    monkeypatch.setattr(parts, "_CHUNK_POINTS", 64)
    monkeypatch.setattr(
        structure.cpu,
        "split",
        lambda count, *_, **__: [range(at, min(at + 160, count)) for at in range(0, count, 160)],
    )
    positions, values = scatter(rng, 777, 3, 3), rng.random((777, 2))
    lattice, slow = ls.Lattice(positions, keys=kind), reference.Lattice(positions)
    assert lattice.vertex_count == len(slow.numbers)
    for _ in range(2):
        assert_allclose(lattice.filter(values), slow.filter(values), atol=1e-5)


def test_colliding_hashes_never_merge_vertices(rng, monkeypatch):
    attempts = []

    def poor_at_first(dimensions, attempt):
        attempts.append(attempt)
        return keys.hashed_multipliers(dimensions, attempt) if attempt else keys._balanced([1, 2, 3])

    monkeypatch.setattr(structure, "hashed_multipliers", poor_at_first)
    positions, values = scatter(rng, 200, 3, 2), rng.random((200, 1))
    assert_allclose(
        ls.Lattice(positions, keys="hashed").filter(values),
        reference.Lattice(positions).filter(values),
        atol=1e-5,
    )
    assert attempts == [0, 1]


def test_a_key_shared_with_an_absent_vertex_makes_no_neighbour_and_no_slice(monkeypatch):
    # Modulo 8, vertices 0 and 1 are distinct from 10 and 11, but 10 passes for 1's neighbour, and 8 for 0.
    monkeypatch.setattr(structure, "hashed_multipliers", lambda *_: keys._balanced([1 << 60]))
    spacing = np.sqrt(3) / 2
    lattice = ls.Lattice(np.array([[0.5], [10.5]]) * spacing, keys="hashed")
    assert_allclose(lattice.filter([1, 5]), [1, 5], atol=1e-6)
    assert lattice.filter([1, 5], at=[[8.5 * spacing]]).tolist() == [0]


def test_isolated_points_keep_their_values(rng):
    values = rng.random((40, 3))
    assert_allclose(ls.Lattice(scatter(rng, 40, 4, 500)).filter(values), values, atol=1e-6)


def test_a_million_points_on_one_vertex_sum_accurately(device):
    means = ls.Lattice(np.full((1_000_000, 2), 0.3)).filter(np.full(1_000_000, 0.7))
    assert_allclose(means, 0.7, atol={"cpu": 1e-6, "cuda": 1e-4}[device.NAME])  # a GPU sums in float32


@pytest.mark.parametrize("d", [1, 2, 3])
def test_unnormalised_is_the_gaussian_sum_on_dense_samples(rng, d):
    positions = rng.uniform(-6, 6, (60_000, d))
    inner = np.flatnonzero(np.abs(positions).max(1) < 2)[:200]
    exact = [np.exp(-np.square(positions - positions[each]).sum(1) / 2).sum() for each in inner]
    assert np.mean(ls.Lattice(positions).filter(np.ones(60_000), False)[inner] / exact) == pytest.approx(1, abs=0.01)


@KEYS
@pytest.mark.parametrize("d", [1, 2, 5])
def test_slicing_elsewhere(rng, d, kind):
    positions, values = scatter(rng, 300, d), rng.random((300, 2))
    others = np.vstack([scatter(rng, 70, d), scatter(rng, 500, d, 30), scatter(rng, 20, d, 1e9)])
    result = ls.Lattice(positions, keys=kind).filter(values, at=others)
    assert_allclose(result, reference.Lattice(positions).filter(values, at=others), atol=1e-4)
    assert not result[-20:].any()


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_transpose_is_the_adjoint(rng, normalize, elsewhere):
    lattice, at = ls.Lattice(scatter(rng, 40, 5, 0.7)), scatter(rng, 25, 5) if elsewhere else None
    forward = lattice.filter(np.eye(40), normalize, at=at)
    assert_allclose(lattice.filter(np.eye(len(forward)), normalize, transpose=True, at=at), forward.T, atol=1e-5)


def test_the_weights_of_an_output_make_it(rng):
    lattice, values = ls.Lattice(scatter(rng, 400, 4)), rng.random((400, 3))
    assert_allclose(lattice.weights_of(17) @ values, lattice.filter(values)[17], atol=1e-5)


def test_layout_and_dtype_do_not_matter_and_inputs_are_not_kept(rng, assert_same):
    positions, values = scatter(rng, 200, 3), rng.integers(0, 9, (200, 2)).astype(np.float32)
    expected = ls.Lattice(positions).filter(values)
    for change in np.asfortranarray, np.float64, lambda a: a.repeat(2, 0)[::2], lambda a: a.astype(">f4"):
        assert_same(ls.Lattice(change(positions)).filter(change(values)), expected)
    lattice = ls.Lattice(positions)
    positions[:] = 0
    assert_same(lattice.filter(values.astype(np.uint8)), expected)
    assert len(np.unique(lattice.vertices, axis=0)) == lattice.vertex_count


def test_calls_from_several_threads_do_not_affect_each_other(rng, assert_same):
    shared = ls.Lattice(scatter(rng, 30_000, 3, 4))
    jobs = [(scatter(rng, 30_000, 3, 4), rng.random((30_000, 3))) for _ in range(8)]

    def both(job):
        return np.hstack([shared.filter(job[1]), ls.Lattice(job[0]).filter(job[1])])

    with ThreadPoolExecutor(4) as pool:
        assert_same(list(pool.map(both, jobs)), [both(job) for job in jobs])


@pytest.mark.parametrize(
    ("values", "keywords", "message"),
    [
        (np.zeros(3), {}, r"values must be \(2, c\)"),
        ([[0], [np.nan]], {}, r"values\[1, 0\] is NaN"),
        ([0, 1], {"at": [[1, 2]]}, r"at must be \(k, 1\)"),
    ],
)
def test_bad_values_are_named(values, keywords, message):
    with pytest.raises(ValueError, match=message):
        ls.Lattice([[0], [1]]).filter(values, **keywords)


@pytest.mark.parametrize("d", [2, 5, 8])
def test_agrees_with_probreg(rng, d):
    probreg = peers.load("probreg.gaussian_filtering") or pytest.skip("probreg is not installed; ./run bench does that")
    positions, values = scatter(rng, 2000, d), np.c_[rng.random((2000, 3)), np.ones(2000)].astype(np.float32)
    theirs, ours = probreg.Permutohedral(positions), ls.Lattice(positions)
    sums = theirs.filter(values)
    assert ours.vertex_count == theirs.get_lattice_size()
    assert_allclose(ours.filter(values[:, :3]), sums[:, :3] / sums[:, 3:], atol=1e-4)
