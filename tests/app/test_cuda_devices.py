"""The choice of device, in the window and the commands: on a card where there is one, and otherwise on the stand-in."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.backend import cpu, devices
from latticescope.backend.devices import is_on_gpu, to_host
from latticescope.backend.gpu import Gpu
from latticescope_app.cli import main
from latticescope_app.document import speeds
from latticescope_app.document.placement import Placement, device_for, placing
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.views.picture import Picture
from tests.app import driver
from tests.conftest import has_gpu


@pytest.fixture(autouse=True)
def unmeasured(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(speeds, "_store", lambda: tmp_path / "speeds.json")


@pytest.fixture
def gpu(request):
    return devices.gpu() if has_gpu() else request.getfixturevalue("stand_in")


@pytest.fixture
def absent(monkeypatch):
    def missing():
        raise devices.NoGpu("CUDA finds no NVIDIA GPU.")

    monkeypatch.setattr(devices, "gpu", missing)


@pytest.fixture
def full(gpu, monkeypatch):
    def allocate(self, shape, dtype):
        raise MemoryError("Out of memory allocating 1,234 bytes.")

    monkeypatch.setattr(Gpu, "empty", allocate)


def measured(**seconds):
    """By default, a GPU that pays from 100,000 items, or 10 million with its start."""
    usual = speeds.Speeds(gpu_start=0.1, gpu_fixed=1e-3, gpu_item=0, cpu_fixed=0, cpu_item=1e-8)
    speeds._store().write_text(json.dumps(usual._replace(**seconds)))


def choose(window, text):
    menu = window.menus.actions()[2].menu().actions()[-1].menu()
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if text in each.text()).trigger()
    settle(window)


def test_cuda_auto_takes_the_faster_device_for_the_size(gpu):
    def taken(items, **how):
        with placing(Placement("auto", **how)):
            return device_for(items)

    assert taken(10**7) is cpu
    measured()
    assert [taken(90_000), taken(110_000)] == [cpu, gpu]
    assert [taken(9 * 10**6, is_one_off=True), taken(11 * 10**6, is_one_off=True)] == [cpu, gpu]


def test_cuda_auto_is_silent_when_a_measured_gpu_has_gone(absent, capsys):
    measured(gpu_start=0)
    assert main(["filter", "astronaut", "out.png"]) == 0
    assert capsys.readouterr() == ("", "")


def test_cuda_doctor_measures_the_gpu_and_distrusts_one_that_is_wrong(gpu, monkeypatch, capsys):
    monkeypatch.setattr(speeds, "_SIDES", (16, 128))
    assert main(["doctor"]) == 0
    assert f"{gpu.describe()}: agrees with the CPU" in capsys.readouterr().out
    assert speeds.stored_speeds().gpu_fixed > 0
    monkeypatch.setattr(speeds, "_spread", lambda device, side: np.full(3, float(device is cpu)))
    assert main(["doctor"]) == 1
    assert "The GPU's result is 1 from the CPU's" in capsys.readouterr().out
    assert speeds.stored_speeds() is None


@pytest.mark.parametrize(
    "command", ["filter astronaut a.png", "segment town a.las --strokes a", "render cloud a.png", "doctor", ""]
)
def test_cuda_with_no_gpu_gets_one_line_from_every_command(absent, capsys, command):
    assert main([*command.split(), "--device", "cuda"]) == 1
    assert capsys.readouterr() == ("", "latticescope: CUDA finds no NVIDIA GPU.\n")


def test_cuda_commands_write_what_the_cpu_does(gpu):
    np.save("strokes.npy", ls.io.example_strokes("town")[0])
    for device in "cpu", "cuda":
        assert main(["filter", "chelsea", f"{device}.tif", "--device", device]) == 0
        assert main(["segment", "town", f"{device}.npy", "--strokes", "strokes.npy", "--device", device]) == 0
    assert_allclose(ls.read_image("cuda.tif"), ls.read_image("cpu.tif"), atol=1e-4)
    assert np.mean(np.load("cuda.npy") != np.load("cpu.npy")) < 1e-4


def test_cuda_out_of_memory_finishes_on_the_cpu_only_under_auto(full, capsys, tmp_path):
    measured(gpu_start=0)
    assert main(["filter", "astronaut", "out.tif", "--device", "cuda"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "1,234 bytes" in line
    assert not (tmp_path / "out.tif").exists()
    assert main(["filter", "astronaut", "out.tif"]) == 0
    assert "finished on the CPU" in capsys.readouterr().err
    assert_array_equal(ls.read_image("out.tif"), ls.bilateral(ls.io.PHOTOS["astronaut"]()))


def test_cuda_in_the_window_draws_the_cpu_s_picture_and_names_the_device(window, gpu):
    canvas = window.desk.panel.canvas
    before = pixels_of(canvas).astype(int)
    choose(window, "GPU")
    assert gpu.describe() in window.status.facts.text()
    assert window.session.page.resolved["device"] == "cuda"
    assert is_on_gpu(window.session.shown.outcome.image)
    assert np.abs(pixels_of(canvas) - before).max() <= 1
    driver.scroll(canvas, (500, 300), 30)
    assert pixels_of(canvas).std() > 0  # with each pixel's values written in it
    driver.go_to(window, "cloud")
    assert gpu.describe() in window.status.facts.text()
    assert window.session.shown.explanation.probe.weights.sum() == pytest.approx(1, abs=1e-4)


def test_cuda_slider_uploads_nothing_and_brings_back_only_the_screen(window, stand_in, rng, tmp_path):
    ls.write_image("large.png", rng.integers(100, 120, (1500, 2000, 3), np.uint8))
    choose(window, "GPU")
    driver.drop(window, tmp_path / "large.png")
    pixels_of(window)
    stand_in.xp.uploaded.clear()
    stand_in.xp.downloaded.clear()
    driver.type_into(window.desk.sliders["sigma_space"].field, "20")
    settle(window)
    pixels_of(window)
    assert sum(stand_in.xp.uploaded) < 1000
    assert 0 < sum(stand_in.xp.downloaded) < 4 * 1000 * 750 + 2000


def test_cuda_out_of_memory_in_the_window_loses_nothing(cloud_window, full):
    window, page = cloud_window, cloud_window.session.page
    choose(window, "GPU")
    assert "1,234 bytes" in driver.take_message(window)
    measured(gpu_fixed=0)
    choose(window, "faster")
    assert "finished on the CPU" in window.status.facts.text()
    assert window.session.page == page


def test_cuda_cannot_be_chosen_in_the_window_with_no_gpu(window, absent):
    choice = window.session.device_choice
    choose(window, "GPU")
    assert driver.take_message(window) == "CUDA finds no NVIDIA GPU."
    assert window.session.device_choice == choice


def test_cuda_pyramid_holds_the_means_of_squares(gpu, rng):
    image = rng.random((5, 1027, 4), np.float32)
    for device in cpu, gpu:
        levels = [to_host(each) for each in Picture.of(device.put(image), (0, 1)).levels]
        assert [each.shape[:2] for each in levels] == [(5, 1027), (3, 514), (2, 257)]
        squares = np.pad(levels[0], [(0, 1), (0, 1), (0, 0)], "edge").reshape(3, 2, 514, 2, 4)
        assert_array_equal(levels[1], np.floor(squares.mean((1, 3)) + 0.5))


def test_cuda_draws_the_cpu_s_result_of_a_stack(start, gpu):
    window = start("dilation")
    window.session.edit("Pool", parameters={**window.session.page.parameters, "a2_kind": 1, "b3_stride": 2})
    window.session.look(show="Result")
    settle(window)
    before = pixels_of(window.desk.panel.canvas).astype(int)
    choose(window, "GPU")
    assert is_on_gpu(window.session.shown.outcome.findings[0].result.levels[0])
    assert np.abs(pixels_of(window.desk.panel.canvas) - before).max() <= 1
