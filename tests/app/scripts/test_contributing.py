"""The example of docs/contributing.md, dropped in as a workspace."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtWidgets import QApplication

import latticescope as ls
import latticescope_app.workspaces as registry
from latticescope.filters import gaussian
from latticescope.operators import Stages
from latticescope_app.cli import main
from latticescope_app.shell import compiling
from latticescope_app.shell.snapshot import settle
from tests.app.driver import click, drop, press, take_message, type_into
from tests.app.scripts.copying import run
from tests.docs.pages import EXAMPLES, ROOT

CODE = [each.code for each in EXAMPLES if each.page == "contributing.md"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The registry looks here too, as if it were among its own."""
    (folder := tmp_path / "more" / "rolling").mkdir(parents=True)
    (folder / "__init__.py").write_text(CODE[0], encoding="utf-8")
    monkeypatch.setattr(registry, "__path__", [*registry.__path__, str(folder.parent)])
    monkeypatch.setattr(compiling, "_receipt", lambda name: folder)  # the process that compiles would not find it
    registry.workspaces.cache_clear()
    yield folder
    registry.workspaces.cache_clear()
    for name in [each for each in sys.modules if each.startswith(f"{registry.__name__}.rolling")]:
        del sys.modules[name]


def rolled(image, sigma_space, rounds):
    guide = gaussian(image, sigma_space)
    for _ in range(rounds):
        guide = ls.bilateral(image, sigma_space, 0.125, guide=guide)
    return guide


def test_it_is_under_100_lines_as_the_project_formats_them():
    assert len("".join(CODE).splitlines()) < 100
    for code in CODE:
        for words in ["format", "--check"], ["check"]:
            command = [sys.executable, "-m", "ruff", *words, "--no-cache", "--stdin-filename", "app/example.py"]
            done = subprocess.run(command, input=code, cwd=ROOT, capture_output=True, encoding="utf-8")
            assert not done.returncode, done.stdout


def test_it_removes_the_texture_that_the_bilateral_filter_keeps(folder):
    stripes, step = np.indices((40, 80))[1] // 2 % 2 * 0.5, np.repeat([0, 0.5], 40)
    image = np.float32(stripes + step)[..., None]
    operator = registry.workspaces()["rolling"].operator
    result = operator.run(image, stages=Stages(), sigma_space=4, sigma_color=0.1, rounds=5)[20, :, 0]
    assert np.ptp(result[8:30]) < 0.03 < 0.4 < np.ptp(ls.bilateral(image, 4, 0.1)[20, 8:30])
    assert result[43] - result[37] > 0.4


def test_in_the_window(folder, start, files, answers, tmp_path):
    window, image = start("rolling", [files["grey"]]), ls.read_image(files["colour"])
    session = window.session
    session.workspace.rehearse()
    drop(window, files["colour"])
    for name, text in ("sigma_space", "3"), ("rounds", "2"):
        type_into(window.desk.sliders[name].field, text)
    settle(window)
    assert_array_equal(session.shown.outcome.image, rolled(image, 3, 2))
    press(window, "Ctrl+Z")
    assert_array_equal(session.shown.outcome.image, expected := rolled(image, 3, 4))

    canvas, before = window.desk.panel.canvas, session.page.probe
    click(canvas, (canvas.width() // 3, canvas.height() // 2))
    probed = session.shown.explanation
    assert probed.probe.index == session.page.probe != before
    assert_allclose(probed.probe.weights @ image.reshape(-1, 3)[probed.probe.sources], probed.after, atol=1e-4)
    assert "round 3" in probed.remarks["The guide"]
    click(window.desk.panel.compare.buttons["Difference"])

    answers += [tmp_path / "out.png", tmp_path / "work.lscope"]
    press(window, "Ctrl+E")
    assert_allclose(ls.read_image(tmp_path / "out.png"), expected, atol=0.003)
    press(window, "Ctrl+S")
    assert start("filter", [tmp_path / "work.lscope"]).session.page == session.page


def test_copy_as_python_with_and_without_its_script(folder, start, files):
    window = start("rolling", [files["grey"]])
    QApplication.clipboard().setText("mine")
    press(window, "Ctrl+Shift+C")
    assert take_message(window).startswith("The Rolling workspace has no Python script.")
    assert QApplication.clipboard().text() == "mine"

    (folder / "script.py").write_text(CODE[1], encoding="utf-8")
    sys.path_importer_cache[str(folder)].invalidate_caches()
    (field := window.desk.sliders["rounds"].field).setFocus()
    field.selectAll()
    press(window, "2")  # with no Enter
    press(window, "Ctrl+Shift+C")
    assert window.session.page.parameters["rounds"] == 2
    assert_array_equal(run(QApplication.clipboard().text()).result, window.session.shown.outcome.image)


def test_render(folder, qapp, files):
    for name, sigma in ("fine", 1), ("coarse", 30):
        words = [f"--input={files['colour']}", f"--set=sigma_space={sigma}", "--set=compare=Result"]
        assert main(["render", "rolling", f"{name}.png", *words]) == 0
    fine, coarse = (ls.read_image(f"{name}.png")[250:450, 350:550] for name in ("fine", "coarse"))
    assert fine.std(axis=(0, 1)).min() > 2 * coarse.std(axis=(0, 1)).max() > 0
