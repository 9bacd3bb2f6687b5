import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.lattice import basis, response
from latticescope.lattice.stages import trace_filter
from latticescope.lattice.steps import steps_of
from tests import reference


@pytest.mark.parametrize("case", ["splat_d2", "splat_d2_h0", "splat_d2_hneg", "splat_d5"])
def test_every_step_is_the_known_one(known, case):
    steps, expected = steps_of(known[case]["input"]["position"]), known[case]["expected"]
    found = steps._asdict() | {"h": steps.excess, "rank_before": steps.first_rank, "rem0": steps.vertices[0]}
    for name, value in expected.items():
        assert_allclose(found[name], value, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("d", [1, 2, 7, 20])
def test_the_gaps_give_the_weights_and_the_walk_the_vertices(rng, d):
    steps = steps_of(rng.normal(size=d) * 1e4)
    assert_allclose(-np.diff(steps.gaps)[::-1], steps.weights[1:], atol=1e-9)
    assert_array_equal(steps.vertices - basis.basis(d)[steps.walk], np.roll(steps.vertices, -1, axis=0))
    assert steps.rounded.sum() == steps.excess * (d + 1)


def test_the_matrices_and_neighbours_are_the_known_ones(known):
    expected = known["basis_B2"]["expected"]
    points = np.array(known["basis_B2"]["input"]["x"]) @ basis.basis(2)
    assert_array_equal(basis.basis(2), expected["B"])
    assert_array_equal(points, expected["points"])
    assert_array_equal(basis.remainder_of(points), expected["remainders"])
    assert_allclose(basis.embedding(2), known["elevation_d2"]["expected"]["E"], atol=1e-9)
    expected = known["neighbours_d2"]["expected"]
    assert_array_equal(basis.blur_neighbours(np.zeros(3, int)), [expected["plus"], expected["minus"]])


def test_the_variances_are_the_known_ones_and_add_up_to_the_scale_squared(known):
    expected = known["constants"]["expected"]
    for place, d in enumerate(known["constants"]["input"]["d"]):
        variances = response.mean_variances(d)
        assert basis.lattice_scale(d) == pytest.approx(expected["scale"][place])
        assert variances.splat * d == pytest.approx(expected["splat_variance"][place])
        assert variances.blur * d == pytest.approx(expected["blur_variance"][place])
        assert sum(variances) == pytest.approx(expected["scale"][place] ** 2)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_what_is_around_a_place_agrees_with_locate(rng, d):
    position = rng.normal(size=d) * 1000
    located = ls.locate(position + rng.uniform(-5, 5, (40_000, d)))
    touched = np.unique(located.vertices.reshape(-1, d + 1), axis=0)
    near = touched[np.linalg.norm(basis.lower(touched) - position, axis=1) <= 3]
    assert_array_equal(np.unique(basis.vertices_near(position, 3), axis=0), near)
    simplices = basis.simplices_around(near[0])
    found = ls.locate(basis.lower(simplices.mean(1))).vertices
    assert_array_equal(np.take_along_axis(found, basis.remainder_of(simplices)[..., None], 1), simplices)
    edges = basis.permutohedron(near[0])
    assert len(edges) == math.factorial(d + 1) * d // 2
    assert_allclose(np.sort(edges - near[0]), np.broadcast_to(np.arange(d + 1) - d / 2, edges.shape), atol=1e-9)


@pytest.mark.parametrize("d", [1, 2, 5, 20])
def test_each_stage_matches_the_reference_and_no_mass_goes_unaccounted(rng, d):
    positions, values = rng.normal(size=(200, d)) * 3 / d, rng.random((200, 2))
    trace, slow = trace_filter(positions, values), reference.Lattice(positions)
    rows, sums = trace.grid.rows_of(np.array(list(slow.numbers))), slow.splat @ np.c_[values, np.ones(200)]
    assert_allclose(trace.sums[0, rows], sums, atol=1e-4)
    for blur, found, leak in zip(slow.blurs, trace.sums[1:], trace.leaks, strict=True):
        before, sums = sums[:, -1].sum(), blur @ sums
        assert_allclose(found[rows], sums, atol=1e-4)
        assert leak.mass.sum() == pytest.approx(before - sums[:, -1].sum(), rel=1e-4)
        assert not trace.grid.rows_of(leak.vertices).any()
    assert_allclose(trace.result, ls.Lattice(positions).filter(values), atol=1e-6)


def test_the_trace_and_the_exact_sum_end_on_the_known_answers(known):
    positions, values = map(np.array, known["filter_d2"]["input"].values())
    expected = known["filter_d2"]["expected"]
    assert_allclose(trace_filter(positions, values).sliced[:, 0], np.array(expected["K"]) @ values, atol=1e-5)
    assert_allclose(response.gaussian_means(positions, values, positions), expected["exact_gaussian_normalised"])


@pytest.mark.parametrize("position", [[0.0, 0.0], [0.0, 0.5], [1.0, 0.6], [3e7, -5e7]])
def test_the_kernel_has_the_gaussian_s_mass_and_the_variance_of_its_three_parts(position):
    offsets = np.mgrid[-5:5:201j, -5:5:201j].reshape(2, -1).T
    kernel = response.impulse_response(np.array(position), position + offsets)
    assert kernel.sum() * 0.05**2 == pytest.approx(2 * np.pi, rel=1e-3)
    variance = kernel @ np.square(offsets).mean(1) / kernel.sum() * basis.lattice_scale(2) ** 2
    assert variance == pytest.approx(sum(response.variances_at(steps_of(position))), rel=1e-3)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_the_nearest_vertex_of_the_simplex_is_the_nearest_of_all(rng, d):
    for position in rng.normal(size=(200, d)) * 5:
        around = basis.vertices_near(position, 2)
        nearest = around[np.linalg.norm(basis.lower(around) - position, axis=1).argmin()]
        assert_array_equal(steps_of(position).nearest, nearest)


def test_the_faces_of_the_permutohedron_run_along_each_of_its_edges_twice():
    faces = basis.permutohedron_faces()
    sides = np.vstack([face + np.roll(face, 1, axis=0) for face in faces])
    middles, counts = np.unique(sides, axis=0, return_counts=True)
    assert sorted(map(len, faces)) == [4] * 6 + [6] * 8
    assert_array_equal(middles, np.unique(basis.permutohedron(np.zeros(4, int)).sum(1), axis=0))
    assert (counts == 2).all()
