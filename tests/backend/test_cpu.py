import gc
import subprocess
import sys

import numpy as np
import pytest

import latticescope as ls
from latticescope.backend import cpu, kernel, pool
from latticescope.backend.lanes import LANES, ragged
from latticescope.lattice.footprints import place


@kernel
def double(start, stop, source, target):
    for first in range(start, stop, LANES):
        target[ragged(first, stop), 0] = source[ragged(first, stop)] * 2


@pytest.mark.parametrize("count", [1, 15, 16, 17, 100])
def test_a_kernel_gives_the_same_compiled_and_as_plain_python(count):
    source, (compiled, plain) = np.arange(count, dtype=np.float32), np.full((2, count + 1, 2), -1, np.float32)
    cpu.launch(double, count, source, compiled, grain=16)
    double(0, count, source, plain)
    assert compiled.tolist() == plain.tolist() == [[2 * each, -1] for each in range(count)] + [[-1, -1]]


@pytest.mark.parametrize("count", [0, 1, 31, 32, 1000, 99_999])
def test_ranges_cover_every_item_once_and_begin_on_packs(count):
    ranges = cpu.split(count, 8, per_thread=4)
    assert [item for each in ranges for item in each] == list(range(count))
    assert not any(each.start % cpu.LANES for each in ranges)


def test_an_error_in_any_thread_reaches_the_caller():
    assert cpu.each(lambda item: 6 // item, [1, 2, 3]) == [6, 3, 2]
    with pytest.raises(ZeroDivisionError):
        cpu.each(lambda item: 6 // item, [1, 2, 0, 3])


def test_dimensions_and_channels_never_compile(rng):
    ls.Lattice(rng.random((9, 2))).filter(np.ones(9))
    signatures = list(cpu.compiled(place).signatures)
    for d in 1, 3, 5, 9:
        ls.Lattice(rng.random((9, d))).filter(np.ones((9, d)))
    assert cpu.compiled(place).signatures == signatures


def test_memory_is_used_again_only_after_its_last_view_goes(monkeypatch):
    gc.collect()
    monkeypatch.setattr(pool, "_idle", [])  # a block that another test left could fit better
    first = pool.zeros((123_457,), np.uint8)
    address, view = first.ctypes.data, first[5:]
    del first
    gc.collect()
    other = pool.empty((123_457,), np.uint8)
    other[:] = 1
    assert not view.any()
    del view
    assert pool.empty((123_457,), np.uint8).ctypes.data == address


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_process_can_filter():
    script = """if True:
        import multiprocessing, numpy as np, latticescope as ls
        def mean(level):
            return round(float(ls.bilateral(np.full((200, 200), level, np.uint8), 9, 0.1).mean()), 3)
        mean(0)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map(mean, [51]))
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=True)
    assert done.stdout.strip() == "[0.2]"
