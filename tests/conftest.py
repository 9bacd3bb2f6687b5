import json
import os
from pathlib import Path

import numpy as np
import pytest

from latticescope.backend import devices
from latticescope.backend.gpu import Gpu
from tests.routing import route_through


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def data():
    """The folder of real photos and scans, which is not part of the repository."""
    folder = os.environ.get("LATTICESCOPE_DATA")
    if not folder:
        pytest.skip("LATTICESCOPE_DATA is not set, so the real photos and scans are not available")
    return Path(folder)


@pytest.fixture(scope="session")
def known():
    """Exact cases by name, each with `input` and `expected`."""
    cases = json.loads(Path(__file__).with_name("known_answers.json").read_text(encoding="utf-8"))["cases"]
    return {case["id"]: case for case in cases}


@pytest.fixture
def simulated(monkeypatch):
    """The simulator, in the place of the GPU."""
    pytest.importorskip("numba_cuda")
    from tests.simulator import ImitatedCupy, SimulatedLauncher

    gpu = Gpu(ImitatedCupy(), SimulatedLauncher())
    monkeypatch.setattr(devices, "gpu", lambda: gpu)
    return gpu


def has_gpu():
    try:
        devices.gpu()
    except devices.NoGpu:
        return False
    return True


@pytest.fixture(params=["simulator", "card"] if has_gpu() else ["simulator"])
def gpu(request):
    """For small inputs: the simulator, and also the real GPU where there is one."""
    return request.getfixturevalue("simulated") if request.param == "simulator" else devices.gpu()


@pytest.fixture(params=["cpu", "cuda"] if has_gpu() else ["cpu"])
def device(request, monkeypatch):
    """Runs a test written with NumPy arrays on each device that this machine has."""
    if request.param == "cuda":
        route_through(devices.gpu(), monkeypatch, request.module)
    return devices.device_named(request.param)
