import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.backend.devices import is_on_gpu, to_host
from latticescope.lattice.convolution import density_kernel, tap_count, tap_offsets, tap_steps
from tests import reference


def slow_convolution(positions, at, offsets, values, weights):
    lattice = reference.Lattice(np.vstack([positions, at]))
    grid = lattice.footprints(positions) @ values
    out = np.zeros((len(grid), weights.shape[1]))
    for vertex, row in lattice.numbers.items():
        for offset, matrix in zip(offsets, weights, strict=True):
            if (other := lattice.numbers.get(tuple(vertex + offset))) is not None:
                out[row] += matrix @ grid[other]
    return lattice.footprints(at).T @ out


def test_the_taps_are_the_known_ones(known):
    for (d, s), taps in zip(known["bcl_sizes"]["input"]["d_s"], known["bcl_sizes"]["expected"]["taps"], strict=True):
        assert tap_count(d, s) == len(np.unique(tap_offsets(d, s), axis=0)) == taps
    for d in 2, 3:
        expected = known[f"bcl_offsets_d{d}"]["expected"]
        assert_array_equal(tap_steps(d), expected["n"])
        assert_array_equal(tap_offsets(d), expected["offsets"])
        assert_allclose(density_kernel(d), expected["density_kernel"])


def test_the_layer_gives_the_known_answer(known):
    positions, values, weights = known["bcl_forward"]["input"].values()
    convolve, expected = ls.LatticeConvolution(positions), known["bcl_forward"]["expected"]
    assert_allclose(convolve(values, weights, normalize=False), expected["raw"], rtol=1e-5)
    assert_allclose(convolve.density, expected["density"], rtol=1e-5)
    assert_allclose(convolve(values, weights), expected["output"], rtol=1e-5)


@pytest.mark.parametrize(("d", "reach", "shift"), [(1, 3, 0), (2, 0, 0), (2, 2, 1e7), (3, 1, 0), (5, 1, 0)])
def test_matrices_of_weights_onto_other_points_match_the_reference(rng, d, reach, shift):
    positions, at = rng.normal(size=(60, d)) + shift, rng.normal(size=(25, d)) + shift
    values, weights = rng.normal(size=(60, 3)), rng.normal(size=(tap_count(d, reach), 5, 3))
    convolve = ls.LatticeConvolution(positions, at=at, reach=reach)
    expected = slow_convolution(positions, at, convolve.offsets, values, weights)
    assert_allclose(convolve(values, weights, bias=np.arange(5), normalize=False), expected + np.arange(5), atol=1e-4)


def test_the_density_kernel_of_reach_2_is_the_gaussian_filter_where_no_vertex_is_absent(rng):
    positions, values = rng.uniform(-9, 9, (40_000, 2)), rng.random((40_000, 9))
    inner = np.abs(positions).max(1) < 4
    found = ls.LatticeConvolution(positions, reach=2)(values, density_kernel(2, 2))
    assert_allclose(found[inner], ls.Lattice(positions).filter(values)[inner], atol=1e-5)


def test_a_point_out_of_reach_gets_the_bias():
    assert ls.LatticeConvolution([[0, 0]], at=[[0, 0], [50, 0]])([3], density_kernel(2), bias=1).tolist() == [4, 1]


@pytest.mark.parametrize(
    ("built", "called", "message"),
    [
        ({"reach": -1}, {}, "reach must"),
        ({"reach": 1.5}, {}, "reach must"),
        ({"at": [[0, 0, 0]]}, {}, r"at must be \(k, 2\)"),
        ({}, {"values": [1]}, "values must"),
        ({}, {"values": [1, np.nan]}, "NaN"),
        ({}, {"weights": np.ones(6)}, r"weights must be \(7,\)"),
        ({}, {"weights": np.ones((7, 2, 2))}, r"\(7, c_out, 1\)"),
        ({}, {"weights": np.full(7, np.inf)}, "infinite"),
        ({}, {"bias": [1, 2]}, "bias must"),
    ],
)
def test_bad_input_is_refused_with_the_cause(built, called, message):
    with pytest.raises(ValueError, match=message):
        ls.LatticeConvolution([[0, 0], [1, 1]], **built)(**{"values": [1, 2], "weights": np.ones(7)} | called)


@pytest.mark.parametrize(("reach", "spread"), [(0, 1), (1, 1), (1, 1e9), (2, 1)])
def test_taps_are_found_by_their_coordinates(rng, reach, spread):
    positions = rng.normal(size=(300, 3)) + rng.integers(0, 2, (300, 3)) * spread
    layer = ls.LatticeConvolution(positions, reach=reach)
    assert layer.grid.lattice.keys == ("hashed" if spread > 1 else "exact")
    assert (layer.taps[1:] == layer.grid.rows_of(layer.grid.vertices[:, None] + layer.offsets)).all()
    assert not layer.taps[0].any()


@pytest.mark.parametrize("shape", [(7,), (7, 3, 2)])
def test_cuda_convolves_as_the_cpu_does(gpu, rng, shape):
    positions, at, values, weights = (rng.normal(size=each) for each in [(30, 2), (5, 2), (30, 2), shape])
    found = ls.LatticeConvolution(gpu.put(positions), at=at)(values, weights, bias=0.5)
    assert is_on_gpu(found)
    expected = ls.LatticeConvolution(positions, at=at)(values, weights, bias=0.5)
    np.testing.assert_allclose(to_host(found), expected, atol=1e-4)
