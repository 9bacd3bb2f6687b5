import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.lattice import gaussian_gain
from tests import reference

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("name", ["splat_d2", "splat_d2_h0", "splat_d2_hneg", "splat_d5", "splat_d2_rational"])
def test_known_answers(known, name):
    given, expected = known[name]["input"], known[name]["expected"]
    position = given.get("position") or np.linalg.pinv(reference.elevation(2)) @ given["elevated"]
    found = ls.locate([position])
    assert_allclose(found.elevated[0], expected["elevated"], atol=1e-9)
    assert_allclose(found.weights[0], expected["weights"], atol=1e-9)
    assert found.rank[0].tolist() == expected["rank"]
    assert found.vertices[0].tolist() == expected["vertices"]


def test_elevation_is_the_scaled_orthonormal_basis(known):
    expected = known["elevation_d2"]["expected"]
    assert_allclose(ls.locate(np.eye(2)).elevated.T, np.multiply(expected["E"], expected["scale"]), atol=1e-9)


@pytest.mark.parametrize("name", ["canonical_d2", "canonical_d3"])
def test_the_origin_lies_in_the_canonical_simplex(known, name):
    found = ls.locate(np.zeros((1, known[name]["input"]["d"])))
    assert found.vertices[0].tolist() == known[name]["expected"]["vertices"]
    assert found.weights[0, 0] == 1


def test_basis_points_are_vertices_of_their_remainder(known):
    expected = known["basis_B2"]["expected"]
    found = ls.locate(np.array(expected["points"]) @ np.linalg.pinv(reference.elevation(2)).T)
    assert found.weights.argmax(1).tolist() == expected["remainders"]
    assert found.vertices[range(3), expected["remainders"]].tolist() == expected["points"]


def test_constants(known):
    for d, scale, gain in zip(
        known["constants"]["input"]["d"],
        *map(known["constants"]["expected"].get, ["scale", "C_d"]),
        strict=True,
    ):
        assert np.linalg.norm(ls.locate(np.eye(d)).elevated, axis=1) == pytest.approx(scale, abs=1e-9)
        assert gaussian_gain(d) == pytest.approx(gain, abs=1e-9)


@pytest.mark.parametrize("d", range(1, 21))
@pytest.mark.parametrize("spread", [1, 1e4, 1e8])
def test_invariants_and_reference(rng, d, spread):
    positions = rng.normal(size=(101, d)) * spread
    found, (elevated, rank, vertices, weights) = ls.locate(positions), reference.locate(positions)
    tolerance = 1e-12 * spread
    assert_allclose(found.elevated, elevated, rtol=0, atol=tolerance)
    assert_allclose(found.weights, weights, rtol=0, atol=tolerance)
    assert_array_equal(found.rank, rank)
    assert_array_equal(found.vertices, vertices)
    assert (found.weights >= 0).all()
    assert_allclose(found.weights.sum(1), 1)
    assert_allclose(np.einsum("nk,nkj->nj", found.weights, found.vertices), elevated, rtol=0, atol=tolerance)
    assert not found.vertices.sum(2).any()
    assert (found.vertices % (d + 1) == np.arange(d + 1)[:, None]).all()


@pytest.mark.parametrize("d", [1, 2, 3, 5])
def test_points_on_vertices_and_edges(rng, d):
    corners = reference.locate(rng.normal(size=(200, d)) * 5)[2]
    elevated = np.vstack([corners[:, 1], (corners[:, 0] + corners[:, 1]) / 2])
    found = ls.locate(elevated @ np.linalg.pinv(reference.elevation(d)).T)
    assert (found.weights >= 0).all()
    assert_allclose(np.einsum("nk,nkj->nj", found.weights, found.vertices), elevated, atol=1e-9)


@pytest.mark.parametrize("build", [ls.locate, ls.Lattice])
@pytest.mark.parametrize(
    ("positions", "message"),
    [
        ([[0, 1], [2, np.nan]], r"positions\[1, 1\] is NaN"),
        (np.r_[np.zeros(70), np.inf, np.zeros(70)][:, None], r"positions\[70, 0\] is infinite"),
        (np.zeros((3, 21)), "d from 1 to 20"),
        (np.zeros((0, 2)), "at least 1"),
        ([1, 2, 3], r"must be \(n, d\)"),
        ([["a"]], "real numbers"),
        ([[1e300]], "Subtract their mean"),
    ],
)
def test_bad_positions_are_named(build, positions, message):
    with pytest.raises(ValueError, match=message):
        build(positions)
