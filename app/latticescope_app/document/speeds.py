"""How fast this computer's CPU and GPU are, measured once, so that `auto` need not guess."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from latticescope import bilateral, io
from latticescope.backend import cpu, devices
from latticescope.backend.cache import cache_folder
from latticescope.backend.devices import Device, to_host
from latticescope.mean_field import Pairwise, mean_field
from latticescope.operators import report

_SIDES = 64, 2048  # of the photos that are timed
_WORTH_MEASURING = 50_000_000  # items; for fewer, a command would finish on the CPU before the GPU's kernels compiled
_TOLERANCE = 1e-4


class Speeds(NamedTuple):
    """In seconds. A job takes its device's fixed time, and then so much for each pixel or point."""

    gpu_start: float
    gpu_fixed: float
    gpu_item: float
    cpu_fixed: float
    cpu_item: float


def may_have_gpu() -> bool:
    """Without the cost of importing CuPy."""
    return find_spec("cupy") is not None


def gpu_is_faster(items: int, *, is_one_off: bool) -> bool:
    """No, until the GPU has been measured. The window has that done beside it, and a long command does it itself."""
    speeds = stored_speeds()
    if speeds is None and is_one_off and items >= _WORTH_MEASURING and may_have_gpu():
        report("Measuring the GPU, on its first use only", 0)
        with suppress(Exception):  # whatever is wrong with it, the CPU does the job and `doctor` tells why
            speeds = measure_speeds()
    if speeds is None:
        return False
    on_gpu = speeds.gpu_start * is_one_off + speeds.gpu_fixed + speeds.gpu_item * items
    return on_gpu < speeds.cpu_fixed + speeds.cpu_item * items


def stored_speeds() -> Speeds | None:
    try:
        return Speeds(*map(float, json.loads(_store().read_bytes())))
    except (OSError, ValueError, TypeError):
        return None


def measure_speeds() -> Speeds:
    """Check the GPU's results against the CPU's, time both, and keep the times. The first use of the GPU, at best."""
    with suppress(OSError):
        _store().unlink()
    started = time.perf_counter()
    gpu = devices.gpu()
    to_host(gpu.put([0]))
    start = time.perf_counter() - started
    for job in _filter, _spread:
        if not (gap := np.abs(to_host(job(gpu, _SIDES[0])) - job(cpu, _SIDES[0])).max()) <= _TOLERANCE:
            raise ValueError(f"The GPU's result is {gap:.2g} from the CPU's. Use the CPU.")
    speeds = Speeds(start, *_fixed_and_per_item(gpu), *_fixed_and_per_item(cpu))
    with suppress(OSError), io.replacing(_store(), overwrite=True) as temporary:
        temporary.write_text(json.dumps(speeds))
    return speeds


def _fixed_and_per_item(device: Device) -> tuple[float, float]:
    small, large = (_best_seconds(bilateral, device.put(_photo(side))) for side in _SIDES)
    return small, max(large - small, 0) / _SIDES[1] ** 2


def _best_seconds(job: Callable[[np.ndarray], np.ndarray], photo: np.ndarray) -> float:
    def seconds() -> float:
        started = time.perf_counter()
        float(job(photo)[0, 0, 0])  # waits for the GPU
        return time.perf_counter() - started

    return min(seconds() for _ in range(3))


def _photo(side: int) -> np.ndarray:
    sample = io.PHOTOS["astronaut"]()
    return np.pad(sample, [(0, side), (0, side), (0, 0)], "symmetric")[:side, :side] / np.float32(255)


def _filter(device: Device, side: int) -> np.ndarray:
    return bilateral(device.put(_photo(side)))


def _spread(device: Device, side: int) -> np.ndarray:
    colours = device.put(_photo(side).reshape(-1, 3))
    return mean_field(colours, [(Pairwise(colours * 8), 1)], 2)


def _store() -> Path:
    return cache_folder() / f"speeds-{cpu.THREADS}-threads.json"
