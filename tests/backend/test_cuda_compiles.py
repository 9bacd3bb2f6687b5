"""Each kernel that a GPU is asked to run compiles for one, with the very arguments that the simulator was given.

A folder of tests adds to this with a `gpu_work.py`, which defines `ordinary_work(put, rng)` and `CPU_ONLY`.
"""

import re
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import latticescope as ls
from latticescope.backend import devices
from latticescope.backend.gpu import Gpu
from latticescope.backend.launcher import flatten
from latticescope.backend.linker import KERNELS
from latticescope.backend.threads import entry_name
from latticescope.mean_field import Pairwise, mean_field, unary_from_probabilities
from latticescope_app.views import picture
from tests.networks.untrained import SMALL, untrained

pytest.importorskip("numba_cuda")

PARTS = [
    import_module(f"tests.{path.parent.name}.gpu_work") for path in Path(__file__).parents[1].glob("*/gpu_work.py")
]
# Merging the CPU threads' own tables, the float64 yardstick, and serial steps that are done once for a scan or stroke.
CPU_ONLY = [
    "transfer.splat",  # which a GPU does in strands
    "convolution.panels",  # which a GPU leaves to its BLAS
    *("table._absorb", "blur._look_behind", "transfer.add_rows", "transfer.take_rows", "lattice.steps", "gauss.exact"),
    *("neighbours.tree", "neighbours.components", "neighbours.voxels", ".points.", "segment.geodesic"),
    *("neighbours.farthest", "products._multiply", "pixels._match_keys"),
    *(name for part in PARTS for name in part.CPU_ONLY),
]


def ordinary_work(put, rng):
    points = put(rng.random((20, 3), np.float32))
    for stride in 1, 2:
        ls.dilated_conv2d(put(rng.random((3, 4, 3))), np.ones((3, 3, 3, 2)), 2, stride=stride)
    ls.knn(points, 2)
    mean_field(unary_from_probabilities(points), [(Pairwise(points), 1)], 1)
    ls.Lattice(points, keys="hashed").filter(points, at=points)
    ls.bilateral(put(rng.integers(0, 256, (3, 4, 3), np.uint8)))
    ls.LatticeConvolution(points, reach=2)(points, np.ones((65, 1, 3)))
    for settings in SMALL["vector"], SMALL["2d3d"]:
        untrained(settings).predict(put(rng.random((4, 3))))
    picture.Picture.of(ls.bilateral(put(rng.random((3, 4, 3), np.float32))), (0, 1))
    for part in PARTS:
        part.ordinary_work(put, rng)


def float64_work(put, rng):
    points = put(rng.random((20, 3)) + 1e6)
    ls.locate(points)
    ls.knn(points, 2)
    ls.Lattice(points)


def launches_of(work):
    """By name, each kernel with each set of types that `work` gives it."""
    from numba.cuda.typing.typeof import typeof

    from tests.simulator import ImitatedCupy, SimulatedLauncher

    launcher = SimulatedLauncher()
    gpu = Gpu(ImitatedCupy(), launcher)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(devices, "gpu", lambda: gpu)
        patch.setattr(picture, "_SMALLEST_LEVEL", 2)
        work(gpu.put, np.random.default_rng(0))
    return {(kernel, typeof(arguments)): (entry, kernel, arguments) for entry, kernel, arguments in launcher.launches}


@pytest.fixture(scope="module")
def ordinary():
    return launches_of(ordinary_work)


@pytest.fixture(scope="module")
def wide(ordinary):
    return {key: launch for key, launch in launches_of(float64_work).items() if key not in ordinary}


@pytest.fixture
def cuda(monkeypatch):
    from numba.cuda import dispatcher

    from latticescope.backend import cuda

    monkeypatch.setattr(dispatcher, "get_current_device", lambda: SimpleNamespace(compute_capability=(9, 0)))
    return cuda


def compiled(cuda, launches, capability):
    """Each is also held to the words that the launcher passes it."""
    for entry, kernel, arguments in launches.values():
        ptx, words = cuda.compile_ptx(entry, kernel, arguments, capability), []
        assert f".target sm_{capability}" in ptx
        flatten(arguments, np.ndarray, words, [])
        declared = re.findall(rf"\.param \.\w(\d+) .*{entry_name(entry, kernel)}_param_\d+", ptx)
        assert list(map(int, declared)) == [64 if np.ndim(each) else 8 * np.asarray(each).itemsize for each in words]
        yield kernel.__name__, ptx


@pytest.mark.parametrize("capability", [75, 90])
def test_cuda_ordinary_kernels_compile_with_no_float64(cuda, ordinary, capability):
    found = list(compiled(cuda, ordinary, capability))
    assert {name: set(re.findall(r"\S+\.f64\S*", ptx)) for name, ptx in found if ".f64" in ptx} == {}
    by_name = dict(found)
    assert re.search(r"atom\S*\.cas\.b64", by_name["place_sized"])
    assert re.search(r"atom\.shared\S*\.add\.f32", by_name["splat_strands"])
    assert cuda.assemble(by_name["splat_strands"], capability).startswith(b"\x7fELF")


@pytest.mark.parametrize("capability", [75, 90])
def test_cuda_float64_kernels_compile(cuda, wide, capability):
    by_name = dict(compiled(cuda, wide, capability))
    assert all(".f64" in by_name[name] for name in ("describe_simplices", "place_sized", "_search"))


def test_cuda_no_kernel_is_left_out(ordinary, wide):
    shipped = {each for each in KERNELS if each.__module__.startswith("latticescope")}
    left_out = [f"{each.__module__}.{each.__name__}" for each in shipped - {key[0] for key in ordinary | wide}]
    assert [name for name in left_out if not any(part in name for part in CPU_ONLY)] == []
