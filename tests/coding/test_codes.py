from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info

import latticescope as ls
from latticescope.coding import lattice_code, learn_codebook
from latticescope.coding.codebooks import LEARNERS, codebook_steps
from latticescope.coding.codes import METHODS
from tests import peers
from tests.coding.samples import unit_rows


def dense(*arguments, **keywords):
    return ls.encode(*arguments, **keywords).toarray()


def test_known_llc_answers(known):
    given, expected = known["llc"]["input"], known["llc"]["expected"]
    for name, method, settings in (
        ("vq", "vq", {}),
        ("knn", "llc", {"neighbours": given["k"]}),
        ("knn_limit_beta_0", "llc", {"neighbours": given["k"], "ridge": 0}),
        ("exact", "llc-exact", {"penalty": given["lam"], "sigma": given["sigma"]}),
    ):
        assert_allclose(dense([given["x"]], given["atoms"], method, **settings)[0], expected[name], atol=1e-9, rtol=0)


def test_known_sparse_code(known):
    case = known["sparse_code"]
    assert_allclose(dense([case["input"]["x"]], np.eye(3), "sparse")[0], case["expected"]["code"], atol=1e-9, rtol=0)


@pytest.mark.parametrize(("atoms", "dim", "count"), [(1, 1, 1), (7, 2, 3), (70, 37, 5), (300, 128, 20)])
def test_llc_solves_its_system_on_the_nearest_atoms(rng, atoms, dim, count):
    descriptors, codebook = (rng.normal(size=(each, dim)).astype(np.float32) for each in (450, atoms))
    codes, nearest = (
        ls.encode(descriptors, codebook, neighbours=count),
        cdist(descriptors, codebook).argsort()[:, :count],
    )
    assert isinstance(codes, csr_array)
    assert (codes.shape, codes.dtype) == ((450, atoms), np.float32)
    offsets = codebook[nearest].astype(float) - descriptors[:, None]
    system = offsets @ offsets.mT
    system += 1e-4 * np.trace(system, axis1=1, axis2=2)[:, None, None] * np.eye(count)
    weights = np.linalg.solve(system, np.ones(count))
    expected = weights / weights.sum(axis=1, keepdims=True)
    assert_allclose(np.take_along_axis(codes.toarray(), nearest, 1), expected, atol=1e-4)
    assert_array_equal(dense(descriptors, codebook, "vq"), np.eye(atoms)[nearest[:, 0]])


@pytest.mark.parametrize(("atoms", "dim"), [(60, 16), (10, 40), (40, 2)])
def test_exact_llc_squares_its_distance_weights(rng, atoms, dim):
    descriptors, codebook = unit_rows(rng, 5, dim), unit_rows(rng, atoms, dim)
    for x, code in zip(descriptors, dense(descriptors, codebook, "llc-exact", sigma=0.3), strict=True):
        distances = np.linalg.norm(codebook - x, axis=1)
        system = (codebook - x) @ (codebook - x).T + 500 * np.diag(np.exp((distances - distances.max()) / 0.3) ** 2)
        weights = np.linalg.solve(system, np.ones(atoms))
        assert_allclose(code, weights / weights.sum(), atol=1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("penalty", [0.003, 0.15])
@pytest.mark.parametrize(("atoms", "dim", "offset"), [(200, 32, 0), (200, 32, 0.5), (50, 2, 0), (90, 3, 0), (9, 70, 0)])
def test_sparse_coding_and_lcc_meet_the_conditions_of_a_minimum(rng, atoms, dim, offset, penalty, dtype):
    """The pull on an atom in use equals its price, and on any other is no more. Some atoms come twice."""
    descriptors, codebook = (0.7 * unit_rows(rng, each, dim).astype(dtype) + offset / 3 for each in (250, atoms))
    codebook[1::7] = codebook[0]
    for method, ridge in ("sparse", 0), ("sparse", 0.05), ("lcc", 0):
        codes = dense(descriptors, codebook, method, penalty=penalty, ridge=ridge).astype(float)
        pulls = (descriptors - codes @ codebook) @ codebook.T - 2 * ridge * codes
        prices = np.full(codes.shape, penalty)
        if method == "lcc":
            prices *= cdist(descriptors, codebook, "sqeuclidean") / 2
            pulls -= np.take_along_axis(pulls - prices, codes.argmax(axis=1)[:, None], 1)  # the multiplier
            assert_allclose(codes.sum(axis=1), 1, atol=1e-5)
        slack = 3e-5 if dtype == np.float32 else 1e-10
        assert (np.abs(pulls) - prices).max() < slack
        assert np.abs(pulls - prices * np.sign(codes))[codes != 0].max() < slack


@pytest.mark.parametrize(("method", "penalty"), [("sparse", 0.15), ("lcc", 1e-6)])
def test_a_penalty_that_float32_cannot_see_is_still_heeded(rng, method, penalty):
    """As with SIFT in bytes, where nearly as many atoms are in use as there are dimensions."""
    descriptors, codebook = (rng.integers(0, 256, (each, 48), np.uint8) for each in (20, 400))
    codes = dense(descriptors, codebook, method, penalty=penalty)
    assert_allclose(codes, dense(descriptors.astype(float), codebook, method, penalty=penalty), atol=1e-6)
    assert_allclose(codes @ codebook, descriptors, atol=0.05)


def test_sparse_coding_reaches_the_objective_of_spams(rng):
    if not (spams := peers.load("spams")):
        pytest.skip("SPAMS is not installed")
    descriptors, codebook = (unit_rows(rng, each, 128).astype(np.float32) for each in (200, 1024))
    theirs = spams.lasso(np.asfortranarray(descriptors.T), np.asfortranarray(codebook.T), lambda1=0.15).T.toarray()
    assert_allclose(dense(descriptors, codebook, "sparse"), theirs, atol=1e-4)


@pytest.mark.parametrize("dim", [2, 3])
def test_the_splat_weights_are_the_most_local_exact_code(rng, dim):
    points = rng.random((200, dim))
    codes, atoms = lattice_code(points, 0.3)
    assert_allclose(codes @ atoms, points, atol=1e-12)
    for point, code in zip(points[:5], codes.toarray(), strict=False):
        costs, rows = np.square(atoms - point).sum(axis=1), np.vstack([atoms.T, np.ones(len(atoms))])
        best = linprog(np.tile(costs, 2), A_eq=np.hstack([rows, -rows]), b_eq=[*point, 1])
        assert code @ costs == pytest.approx(best.fun, abs=1e-9)
        assert_allclose(dense([point], atoms, "lcc", penalty=1e-7)[0], code, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_zero_descriptors_and_duplicate_atoms(rng, method):
    codebook = np.repeat(unit_rows(rng, 6, 8), 6, axis=0).astype(np.float32)
    descriptors = np.vstack([np.zeros(8), codebook[0], unit_rows(rng, 1, 8)]).astype(np.float32)
    codes = dense(descriptors, codebook, method)
    assert np.isfinite(codes).all()
    assert_allclose(codes[1] @ codebook, codebook[0] * (0.85 if method == "sparse" else 1), atol=1e-3)
    assert not codes[0].any() if method == "sparse" else np.allclose(codes.sum(axis=1), 1)
    assert dense(np.zeros((1, 3)), np.zeros((5, 3)), method).sum() == pytest.approx(int(method != "sparse"))
    assert ls.encode(np.empty((0, 8)), codebook, method).shape == (0, 36)


@pytest.mark.parametrize("method", ["vq", "lcc", "llc"])
def test_codes_that_sum_to_one_ignore_the_origin(rng, method):
    descriptors, codebook = unit_rows(rng, 40, 16), unit_rows(rng, 30, 16)
    assert_allclose(dense(descriptors + 1e7, codebook + 1e7, method), dense(descriptors, codebook, method), atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_layouts_types_and_threads_change_nothing(rng, method):
    descriptors, codebook = rng.integers(0, 256, (400, 20)).astype(np.float32), 255 * rng.random((24, 20), np.float32)
    settings = {"penalty": 3e3, "sigma": 100} if method in ("sparse", "llc-exact") else {}
    expected, kept = dense(descriptors, codebook, method, **settings), descriptors.copy()
    forms = [
        descriptors.astype(np.uint8),
        np.asfortranarray(descriptors),
        descriptors.repeat(2, 1)[:, ::2],
        kept.tolist(),
    ]
    with ThreadPoolExecutor(2) as threads:
        for codes in threads.map(lambda form: dense(form, codebook[::-1][::-1], method, **settings), forms):
            assert_allclose(codes, expected, atol=2e-3)
    assert_array_equal(descriptors, kept)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"neighbours": 5}, "5 neighbours from a codebook of 4"),
        ({"neighbours": 0}, "whole number from 1"),
        ({"method": "pca"}, "one of vq, sparse"),
        ({"penalty": 0}, "penalty must be"),
        ({"ridge": -1}, "ridge must be"),
        ({"descriptors": [1, 2, 3, 4]}, r"must be \(count, dim\)"),
        ({"descriptors": [[1, 2]]}, "2 numbers each and the codebook's atoms 4"),
        ({"descriptors": [[0, 0, np.nan, 0]]}, r"descriptors\[0, 2\] is NaN"),
        ({"codebook": np.eye(4) * 1e30}, "Scale it down"),
        ({"codebook": np.empty((0, 4))}, "no atom"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        ls.encode(**{"descriptors": np.eye(4), "codebook": np.eye(4), "neighbours": 2} | changes)


def test_the_blas_gets_its_threads_back_after_overlapping_calls(rng):
    before, rows = threadpool_info(), unit_rows(rng, 200, 32)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda count: ls.encode(rows[:count], rows, "llc-exact"), [60, 200, 120] * 2))
    assert threadpool_info() == before


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_lowers_its_own_loss(rng, learner):
    rows = np.abs(unit_rows(rng, 600, 12)).astype(np.float32)
    method, losses = dict(zip(LEARNERS, ("vq", "sparse", "llc"), strict=True))[learner], []
    for atoms in codebook_steps(rows, 16, learner, rounds=8):
        codes = dense(rows, atoms, method)
        losses.append(np.square(rows - codes @ atoms).sum() / 2 + 0.15 * np.abs(codes).sum() * (method == "sparse"))
        assert np.linalg.norm(atoms, axis=1).max() <= 1 + 1e-6
    assert len(losses) == 9
    assert losses[-1] < 0.95 * losses[0]
    assert learner == "incremental" or (np.diff(losses) < 1e-3).all()


@pytest.mark.parametrize("learner", LEARNERS)
def test_learning_survives_identical_descriptors_and_refuses_too_few(learner):
    assert not learn_codebook(np.zeros((9, 3)), 4, learner, rounds=1).any()
    with pytest.raises(ValueError, match="10 atoms need as many descriptors"):
        learn_codebook(np.eye(9), 10, learner)


def test_atoms_too_nearly_parallel_for_float64_are_refused():
    rows = np.random.default_rng(0).normal(size=(70, 8)).astype(np.float32) + 1e4
    with pytest.raises(ValueError, match="nearly parallel"):
        ls.encode(rows[20:], rows[:20], "sparse")
