"""The CPU's own kernels compile for an NVIDIA GPU. This needs no GPU, and says nothing of results on one."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

import latticescope as ls
from latticescope.lattice.blur import blur_along
from latticescope.lattice.footprints import empty_footprints, place
from latticescope.lattice.locate import describe_simplices
from latticescope.lattice.positions import point_positions
from latticescope.lattice.table import empty_table
from latticescope.lattice.transfer import Values, slice_, splat

pytest.importorskip("numba_cuda")

GRID, NAMES, FOOTPRINTS = np.zeros((4, 4), np.float32), np.zeros(4, np.uint32), empty_footprints(0, 4, 6)
POSITIONS = point_positions(np.zeros((4, 5)), np.float32)


@pytest.fixture
def compile_ptx(monkeypatch):
    from numba.cuda import dispatcher

    from latticescope.backend.cuda import compile_ptx

    monkeypatch.setattr(dispatcher, "get_current_device", lambda: SimpleNamespace(compute_capability=(9, 0)))
    return compile_ptx


@pytest.mark.parametrize(
    ("kernel", "arguments", "instruction"),
    [
        (place, ((6,), POSITIONS, np.zeros(6, np.uint64), empty_table(4), True, FOOTPRINTS), "cvt.rmi.f32"),
        (splat, ((6, 4), FOOTPRINTS, Values(GRID, 3), GRID), "add.f32"),
        (blur_along, ((4,), NAMES, NAMES, GRID, GRID), "st.global.f32"),
        (slice_, ((6, 4), FOOTPRINTS, GRID, True, Values(GRID, 3)), "div.rn.f32"),
    ],
    ids=["place", "splat", "blur", "slice"],
)
def test_compiles_for_sm_90_in_float32(compile_ptx, kernel, arguments, instruction):
    ptx = compile_ptx(kernel, *arguments)
    assert ".target sm_90" in ptx
    assert instruction in ptx
    assert not re.findall(r"\w\.f64", ptx)
    assert bool(re.search(r"(atom|red)\.\S*add\.f32", ptx)) == (kernel is splat)


def test_locate_compiles_for_sm_90(compile_ptx):
    ptx = compile_ptx(describe_simplices, point_positions(np.zeros((1, 2)), np.float64), ls.locate([[0, 0]]))
    assert "cvt.rmi.f64" in ptx
