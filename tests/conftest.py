import json
import os
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

from latticescope.backend import cpu, devices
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


def pytest_addoption(parser):
    parser.addoption("--stand-in", action="store_true", help="also run the `device` tests on a stand-in for a GPU")


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        names = ["cpu", *["cuda"] * has_gpu(), *["cuda-stand-in"] * metafunc.config.getoption("stand_in")]
        metafunc.parametrize("device", names, indirect=True)


def imitated_gpu(monkeypatch, launcher):
    from tests.simulator import ImitatedCupy

    gpu = Gpu(ImitatedCupy(), launcher)
    monkeypatch.setattr(devices, "gpu", lambda: gpu)
    return gpu


@pytest.fixture
def simulated(monkeypatch):
    """The simulator, in the place of the GPU."""
    pytest.importorskip("numba_cuda")
    from tests.simulator import SimulatedLauncher

    return imitated_gpu(monkeypatch, SimulatedLauncher())


@pytest.fixture(scope="session")
def serial_launcher():
    pytest.importorskip("numba_cuda")
    from tests.simulator import SerialLauncher

    return SerialLauncher()


@pytest.fixture
def stand_in(monkeypatch, serial_launcher):
    """In the place of the GPU, for inputs that are too large for the simulator."""
    return imitated_gpu(monkeypatch, serial_launcher)


@cache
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


@pytest.fixture
def assert_same(device):
    """For two runs of one sum: equal on the CPU, and on a GPU but for the order in which its threads add."""
    return partial(np.testing.assert_allclose, rtol=0 if device is cpu else 2e-6, atol=0 if device is cpu else 1e-7)


@pytest.fixture
def device(request, monkeypatch):
    """Runs a test written with NumPy arrays on each device that this machine has."""
    if request.param == "cpu":
        return cpu
    gpu = devices.gpu() if request.param == "cuda" else request.getfixturevalue("stand_in")
    route_through(gpu, monkeypatch, request.module)
    return gpu
