import json
import os
import subprocess
import sys
from dataclasses import replace

import laspy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import latticescope as ls
from latticescope.io import CLOUDS, PHOTOS, example_strokes, write_labels
from latticescope.metrics import psnr
from latticescope_app.cli import main
from latticescope_app.document.files import save_document
from latticescope_app.document.page import Document, Source
from latticescope_app.workspaces import workspaces

HEADLESS = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """A photo, and a corner of the town in an old point format, with strokes that are class codes."""
    monkeypatch.chdir(tmp_path)
    ls.write_image("photo.png", PHOTOS["chelsea"]()[:60, :80].astype(np.uint16) * 257)
    town = CLOUDS["town"]()
    chosen = np.argsort(np.abs(town.xyz[:, :2]).max(1))[:6000]
    scan = laspy.create(point_format=1, file_version="1.2")
    scan.xyz, scan.intensity = town.xyz[chosen], town.fields["intensity"][chosen]
    scan.write("scan.las")
    np.save("strokes.npy", np.where(np.arange(6000) % 40, 0, town.fields["classification"][chosen]))


def in_new_process(*arguments, environment=None):
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=300)


def test_filter_gives_the_engine_s_result_at_the_input_s_depth(capsys):
    assert main(["filter", "photo.png", "out.png", "--sigma-space", "3", "--sigma-color", "0,2"]) == 0
    assert_allclose(ls.read_image("out.png"), ls.bilateral(ls.read_image("photo.png"), 3, 0.2), atol=1e-5)
    assert capsys.readouterr() == ("", "")


def test_replacing_a_file_takes_overwrite(capsys, tmp_path):
    (tmp_path / "out.png").write_text("precious")
    assert main(["filter", "astronaut", "out.png"]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "out.png").read_text() == "precious"
    assert main(["filter", "astronaut", "out.png", "--overwrite"]) == 0
    assert ls.read_image("out.png").shape == (512, 512, 3)


@pytest.mark.parametrize("strokes", ["strokes.npy", "strokes.png"])
@pytest.mark.parametrize("output", ["out.laz", "out.ply", "out.pcd", "out.npy"])
def test_segment_writes_the_engine_s_labels(strokes, output):
    write_labels("strokes.png", np.load("strokes.npy").reshape(60, 100))
    assert main(["segment", "scan.las", output, "--strokes", strokes, "--iterations", "2"]) == 0
    written = np.load(output) if output == "out.npy" else ls.read_cloud(output).fields["classification"]
    assert_array_equal(written, ls.segment_cloud(ls.read_cloud("scan.las"), np.load("strokes.npy"), iterations=2))


def test_segment_takes_a_document_s_strokes_settings_and_codes(tmp_path):
    cloud = workspaces()["cloud"]
    page = cloud.new_page(cloud.load(Source(sample="town")), None)
    save_document(tmp_path / "town.lscope", Document("cloud", {"cloud": replace(page, parameters={"weight": 2})}))
    assert main(["segment", "town", "out.las", "--strokes", "town.lscope", "--codes", "4=64"]) == 0
    labels = ls.segment_cloud(CLOUDS["town"](), example_strokes("town")[0], weight=2)
    assert_array_equal(laspy.read("out.las").classification, np.array([0, 2, 5, 6, 64])[labels])


def test_segment_labels_an_image_from_a_label_png():
    image, strokes = np.zeros((40, 60, 3), np.uint8), np.zeros((40, 60), np.uint8)
    image[:, 15:], strokes[20, 5], strokes[20, 55] = (200, 40, 40), 3, 8
    ls.write_image("flag.png", image)
    write_labels("marks.png", strokes)
    assert main(["segment", "flag.png", "out.png", "--strokes", "marks.png"]) == 0
    assert_array_equal(ls.read_labels("out.png"), np.where(image[..., 0], 8, 3))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("filter missing.png out.png", "missing.png"),
        ("filter empty.png out.png", "empty"),
        ("filter cut.png out.png", "cut.png"),
        ("filter scan.las out.png", "Cannot write out.png"),
        ("filter photo.png out.xyz", "out.xyz"),
        ("filter photo.png nowhere/out.png", "no folder"),
        ("filter photo.png out.png --sigma-space 0", "--sigma-space must be"),
        ("filter photo.png out.png --sigma-color nan", "--sigma-color must be"),
        ("filter photo.png", "OUT"),
        ("segment cut.las out.las --strokes strokes.npy", "cut.las"),
        ("segment scan.las out.las", "--strokes"),
        ("segment scan.las out.las --strokes short.npy", "must match"),
        ("segment scan.las out.las --strokes blank.npy", "stroke"),
        ("segment scan.las out.las --strokes empty.lscope", "empty.lscope"),
        ("segment scan.las out.las --strokes strokes.npy --codes 2=64", "cannot hold the class code 64"),
        ("segment scan.las out.las --strokes strokes.npy --codes 99=1", "99"),
        ("segment scan.las out.las --strokes strokes.npy --codes two", "pairs"),
        ("segment scan.las out.las --strokes strokes.npy --codes 2=99999999999999999999", "whole number from 0 to"),
        ("segment scan.las out.las --strokes single.npy", "Only one class"),
        ("segment astronaut out.png --strokes short.npy", "one label or one RGB colour for each pixel"),
        ("segment astronaut out.png --strokes small.npy", "(512, 512)"),
        ("filter photo.png out.png --device tpu", "--device"),
        ("render nothing out.png", "no such workspace"),
        ("render filter out.bmp", ".png, .svg"),
        ("render filter out.png --size 3x3", "--size"),
        ("render cut.png out.png", "cut.png"),
        ("fliter", "no such command"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, capfd, qapp, command, cause):
    for name in "empty.png", "empty.lscope":
        (tmp_path / name).touch()
    for name, whole in ("cut.png", "photo.png"), ("cut.las", "scan.las"):
        (tmp_path / name).write_bytes((tmp_path / whole).read_bytes()[:3000])
    np.save("short.npy", [1, 2])
    np.save("small.npy", [[1, 2], [0, 0]])
    np.save("blank.npy", np.zeros(6000, int))
    np.save("single.npy", np.arange(6000) == 7)
    before = set(tmp_path.iterdir())
    assert main(command.split()) != 0
    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line
    assert set(tmp_path.iterdir()) == before


def test_commands_that_draw_nothing_do_not_import_qt():
    script = """if True:
        import sys
        from latticescope_app.cli import main
        assert main("filter photo.png out.png".split()) == 0
        assert main("segment scan.las out.las --strokes strokes.npy".split()) == 0
        print({"PySide6", "vispy", "pyqtgraph"} & set(sys.modules))
    """
    assert in_new_process("-c", script).stdout.strip() == "set()"


@linux_only
def test_with_no_display_it_says_how_to_render_and_that_works():
    done = in_new_process("-m", "latticescope_app", environment=HEADLESS)
    assert done.returncode == 1
    advice = done.stderr.rpartition(": latticescope ")[2].split()
    assert in_new_process("-m", "latticescope_app", *advice, "--theme", "light", environment=HEADLESS).returncode == 0
    picture = ls.read_image(advice[-1])
    assert picture.shape == (720, 1280, 3)
    original = np.asarray(Image.fromarray(PHOTOS["astronaut"]()).resize((628, 628), Image.Resampling.BILINEAR))
    top = int(np.argmax(np.abs(picture[:, 400] - picture[40, 400]).max(1)[40:] > 0.05)) + 40
    assert psnr(picture[top + 60 : top + 600, 292:540], original[60:600, :248]) > 40


def test_doctor_tries_the_kernels_and_the_graphics(capsys):
    assert main(["doctor"]) == 0
    report = capsys.readouterr().out
    assert all(word in report for word in ("CPU", "working", "OpenGL"))


@linux_only
def test_a_terminal_gets_a_progress_bar():
    script = """if True:
        import os, pty, sys, termios, time
        from latticescope.operators import report
        from latticescope_app.cli.progress import progress_bar
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 80))
        os.dup2(terminal, 2)
        with progress_bar("Reading"):
            report("Filtering", 0.5)
            print(os.read(screen, 200).decode())
    """
    assert "Filtering  50%" in in_new_process("-c", script).stdout


def test_the_real_photo_and_the_real_town(data):
    noisy, name = data / "images/denoise/noisy25/0006.png", "ign_lidarhd/town_77050_627755.laz"
    assert main(["filter", str(noisy), "out.png", "--sigma-space", "2", "--sigma-color", "0.25"]) == 0
    assert psnr(ls.read_image("out.png"), ls.read_image(data / "images/denoise/clean/0006.png")) > 27

    town, scene = data / "clouds/labelled" / name, json.loads((data / "clouds/strokes.json").read_text())[name]
    truth = np.array(laspy.read(town).classification)
    strokes = np.zeros(len(truth), int)
    for number, points in scene["strokes"].items():
        strokes[points] = int(number)
    np.save("town.npy", strokes)
    assert main(["segment", str(town), "out.laz", "--strokes", "town.npy", "--codes", "1=2,2=5,3=6,4=1"]) == 0
    assert np.mean(laspy.read("out.laz").classification == truth) > 0.85
