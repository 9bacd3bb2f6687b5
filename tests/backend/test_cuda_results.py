"""The GPU's path gives the CPU's results and the known answers: in the simulator, and on a card where there is one."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.backend import devices, threads
from latticescope.backend.devices import is_on_gpu, to_host
from latticescope.io import CLOUDS, PHOTOS
from latticescope.lattice import gaussian_gain, gpu_part, keys, pixels, structure
from latticescope.lattice.footprints import place
from latticescope.mean_field import Pairwise, mean_field, unary_from_probabilities
from latticescope.operators import Stages
from latticescope.segment import SEGMENT_CLOUD
from tests import reference
from tests.conftest import has_gpu
from tests.routing import route_through


def back(array):
    assert is_on_gpu(array)
    return to_host(array)


def scatter(rng, count, d, spread=1.0):
    return (rng.normal(size=(count, d)) * spread).astype(np.float32)


@pytest.fixture(scope="module")
def photo():
    return PHOTOS["astronaut"]()[100:114, 200:217]


@pytest.mark.parametrize("name", ["splat_d2", "splat_d2_hneg", "splat_d5"])
def test_cuda_locate_gives_the_known_answers(gpu, known, name):
    found, expected = ls.locate(gpu.put([known[name]["input"]["position"]])), known[name]["expected"]
    for field in found._fields:
        assert_allclose(back(getattr(found, field))[0], expected[field], atol=1e-9)


@pytest.mark.parametrize("kind", ["auto", "hashed"])
@pytest.mark.parametrize("name", ["filter_d2", "filter_d5"])
def test_cuda_lattice_gives_the_known_answers(gpu, known, name, kind):
    given, expected = known[name]["input"], known[name]["expected"]
    lattice = ls.Lattice(gpu.put(given["positions"]), keys=kind)
    matrix = np.multiply(expected["K"], gaussian_gain(lattice.dimensions))
    assert lattice.vertex_count == expected["vertex_count"]
    assert_allclose(back(lattice.filter(np.eye(4), False)), matrix, atol=1e-5)
    assert_allclose(back(lattice.filter(np.eye(4), False, transpose=True)), matrix.T, atol=1e-5)
    assert_allclose(back(lattice.filter(given["values"])), expected["normalised"], atol=1e-5)


@pytest.mark.parametrize(("d", "offset"), [(1, 0), (3, 1e7), (8, 0), (20, 0)])
def test_cuda_lattice_matches_the_cpu(gpu, rng, d, offset):
    count = 70 if d < 9 else 6
    positions, values = scatter(rng, count, d, 2 / d) + np.float64(offset), rng.random((count, 2))
    others = np.vstack([positions[:5] + 0.1, positions[:2] + 1e6])
    on_gpu, on_cpu = ls.Lattice(gpu.put(positions)), ls.Lattice(positions)
    assert sorted(back(on_gpu.vertices).tolist()) == sorted(on_cpu.vertices.tolist())
    assert_allclose(back(on_gpu.filter(values, at=others)), on_cpu.filter(values, at=others), atol=1e-5)
    assert_allclose(back(on_gpu.filter(values, transpose=True)), on_cpu.filter(values, transpose=True), atol=1e-5)
    assert_allclose(back(on_gpu.weights_of(3)), on_cpu.weights_of(3), atol=1e-6)


@pytest.mark.parametrize("most_probes", [128, 1])
def test_cuda_table_grows_when_it_fills(simulated, rng, monkeypatch, most_probes):
    monkeypatch.setattr(gpu_part, "_LEAST_CAPACITY", 2)
    monkeypatch.setattr(gpu_part, "_MOST_PROBES", most_probes)
    positions, values = scatter(rng, 150 if most_probes > 1 else 12, 2, 6), rng.random((150, 1))
    lattice, slow = ls.Lattice(simulated.put(positions)), reference.Lattice(positions)
    assert [kernel for _, kernel, _ in simulated._launcher.launches].count(place) >= 3
    assert lattice.vertex_count == len(slow.numbers)
    assert_allclose(back(lattice.filter(values[: len(positions)])), slow.filter(values[: len(positions)]), atol=1e-5)


def test_cuda_colliding_hashes_never_merge_vertices(gpu, rng, monkeypatch):
    poor, good = keys._balanced([1, 2]), keys.hashed_multipliers(2, 1)
    monkeypatch.setattr(structure, "hashed_multipliers", lambda dimensions, attempt: good if attempt else poor)
    positions, values = scatter(rng, 40, 2, 2), rng.random((40, 1))
    result = ls.Lattice(gpu.put(positions), keys="hashed").filter(values)
    assert_allclose(back(result), reference.Lattice(positions).filter(values), atol=1e-5)


@pytest.mark.parametrize("cells", [1024, 1])
def test_cuda_splats_are_combined_within_a_block(simulated, rng, monkeypatch, cells):
    from numba.cuda.simulator.kernelapi import FakeCUDAAtomic

    lattice, values = ls.Lattice(simulated.put(scatter(rng, 1100, 1, 0.3))), rng.random(1100)
    sizes, add = [], FakeCUDAAtomic.add
    monkeypatch.setattr(threads, "_CELLS", cells)
    monkeypatch.setattr(
        FakeCUDAAtomic, "add", lambda self, array, *rest: sizes.append(len(array)) or add(self, array, *rest)
    )
    result = back(lattice.filter(values))
    assert_allclose(result, ls.Lattice(back(lattice._structure.parts[0].positions.features)).filter(values), atol=1e-5)
    to_global_memory = sum(size != cells for size in sizes)
    assert to_global_memory <= 2 * 2 * lattice.vertex_count if cells > 1 else to_global_memory > 100


@pytest.mark.parametrize(
    "prepare",
    [
        lambda image: image,
        lambda image: image[..., 0] / 255,
        lambda image: np.dstack([image, image[..., 0]]).astype(np.uint16) * 257,
    ],
    ids=["bytes", "grey", "alpha"],
)
def test_cuda_bilateral_matches_the_cpu(gpu, photo, prepare):
    assert_allclose(
        back(ls.bilateral(gpu.put(prepare(photo)), 5, 0.2)), ls.bilateral(prepare(photo), 5, 0.2), atol=1e-5
    )


def test_cuda_bilateral_in_bands_with_a_guide(gpu, photo, monkeypatch):
    monkeypatch.setattr(pixels, "_GPU_BAND_PIXELS", 1)
    monkeypatch.setattr(pixels, "_BAND_MARGINS", 1)
    values, guide = photo[:, :5, :2] / 255, photo[:, :5, 0]
    assert_allclose(
        back(ls.bilateral(values, 1.2, 0.5, guide=gpu.put(guide))),
        ls.bilateral(values, 1.2, 0.5, guide=guide),
        atol=1e-5,
    )


def test_cuda_work_stays_on_the_device(simulated, photo):
    image, cupy = simulated.put(photo), simulated.xp
    cupy.uploaded.clear()
    assert is_on_gpu(ls.bilateral(image, 9, 0.3))
    assert (cupy.downloaded, max(cupy.uploaded)) == ([], 6)


@pytest.mark.skipif(not has_gpu(), reason="it needs a card")
def test_cuda_work_follows_the_current_stream():
    gpu, image = devices.gpu(), np.tile(PHOTOS["astronaut"](), (4, 4, 1))
    expected = ls.bilateral(image, 16)
    with gpu.xp.cuda.Stream(non_blocking=True):
        for _ in range(3):
            assert_allclose(back(ls.bilateral(gpu.put(image), 16)), expected, atol=1e-4)


def test_cuda_takes_other_libraries_arrays_through_dlpack(simulated):
    class Tensor:
        memory = np.array([[1, 0.6]])

        def __dlpack_device__(self):
            return 2, 0

    assert back(ls.locate(Tensor()).vertices)[0, 0].tolist() == [3, 0, -3]
    assert not simulated.xp.downloaded[:-1] or max(simulated.xp.downloaded[:-1]) <= 2


def test_cuda_mean_field_gives_the_known_answer(gpu, known):
    given, expected = known["crf_d2"]["input"], known["crf_d2"]["expected"]
    terms = [(Pairwise(gpu.put(given["features"])), given["weight"])]
    beliefs = mean_field(unary_from_probabilities(gpu.put(given["probabilities"])), terms, 5)
    assert_allclose(back(beliefs), expected["Q5_lattice"], atol=1e-5)


def test_cuda_mean_field_matches_the_cpu(gpu, rng):
    positions, unary = scatter(rng, 50, 3), rng.random((50, 5)) * 3
    unary[3], unary[4, 1] = np.inf, np.inf
    expected = mean_field(unary, [(Pairwise(positions), 4)], 2)
    assert_allclose(back(mean_field(unary, [(Pairwise(gpu.put(positions)), 4)], 2)), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("count", "d", "k", "dtype"),
    [(1, 3, 1, "f4"), (17, 1, 17, "f4"), (83, 3, 6, "f4"), (40, 2, 33, "f4"), (150, 2, 3, "f8"), (40, 70, 2, "f4")],
)
def test_cuda_knn_matches_the_cpu(gpu, rng, count, d, k, dtype):
    points = rng.normal(size=(count, d)).astype(dtype)
    points[0] *= 1e6
    for queries in None, points[:9] + points.dtype.type(0.25):
        (indices, distances), expected = ls.knn(gpu.put(points), k, queries=queries), ls.knn(points, k, queries=queries)
        assert_allclose(back(distances), expected[1], rtol=1e-5)
        assert_array_equal(back(indices)[1:], expected[0][1:])


def test_cuda_knn_puts_a_point_before_its_duplicates(gpu):
    indices, distances = map(back, ls.knn(gpu.put(np.ones((40, 3), np.float32)), 3))
    assert_array_equal(indices[:, 0], range(40))
    assert all(len(set(row)) == 3 for row in indices.tolist())
    assert not distances.any()


def test_cuda_segments_as_the_cpu_does_and_keeps_its_lattice(gpu):
    town = CLOUDS["town"]()
    cloud, strokes = ls.Cloud(town.xyz[::1200]), np.zeros(len(town), int)[::1200]
    strokes[[0, 40, 80]] = 2, 5, 6
    assert_array_equal(
        back(ls.segment_cloud(cloud, gpu.put(strokes), iterations=1)), ls.segment_cloud(cloud, strokes, iterations=1)
    )
    probes = [SEGMENT_CLOUD.probe(cloud, strokes, 7, stages=Stages(), device=name) for name in ("cpu", "cuda")]
    assert_allclose(probes[0].weights, probes[1].weights, atol=1e-5)
    assert ls.segment_image(np.array([[0, 9, 250, 255]], np.uint8), [[3, 0, 0, 7]], device="cuda").tolist() == [
        [3, 3, 7, 7]
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda put: ls.Lattice(put([[0, np.nan]])), r"positions\[0, 1\] is NaN"),
        (lambda put: ls.bilateral(put([[0, np.inf]])), r"image\[0, 1, 0\] is infinite"),
        (lambda put: ls.knn(put([[np.nan]]), 1), r"points\[0, 0\] is NaN"),
        (lambda put: ls.Lattice(put([[0]])).filter(put([np.nan])), r"values\[0, 0\] is NaN"),
        (lambda put: ls.Lattice([[0]]).filter(put([1])), "on the GPU and the lattice is not"),
        (lambda put: mean_field(put([[0, 1]]), [(Pairwise([[0]]), 1)]), "kernel is on the CPU"),
    ],
)
def test_cuda_names_bad_input(gpu, call, message):
    with pytest.raises(ValueError, match=message):
        call(gpu.put)


def test_cuda_routing_serves_tests_that_are_written_for_numpy(simulated, monkeypatch):
    route_through(simulated, monkeypatch, sys.modules[__name__])
    assert ls.Lattice([[0.0], [0.1], [9.0]]).filter([1, 3, 7]).round().tolist() == [2, 2, 7]
    assert ls.knn(np.array([[0, 0], [3, 4]]), 2)[1].tolist() == [[0, 5], [0, 5]]
    assert mean_field([[0, 3], [1, 0]], [(Pairwise([[0.0], [0.1]]), 4)], 2).argmax(1).tolist() == [0, 0]
    assert len(simulated._launcher.launches) > 20


@pytest.mark.parametrize("cupy", [None, type("cupy", (), {"is_available": staticmethod(lambda: False)})])
def test_cuda_without_a_gpu_is_one_clear_error(monkeypatch, cupy):
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    with pytest.raises(devices.NoGpu, match=r"NVIDIA GPU.*Use the CPU\.$"):
        devices.gpu.__wrapped__()
