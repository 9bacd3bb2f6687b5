"""Whatever fails, there is a message, and the work can still be saved."""

import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QOpenGLContext

from latticescope_app.document.files import load_document
from latticescope_app.document.page import Document
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.workspaces import workspaces
from tests.app import driver

# The whole application, with a user who changes a slider, meets a fault, saves, exports and quits.
SESSION = """if True:
    import sys
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QFileDialog
    from latticescope_app.cli import main
    from latticescope_app.shell.snapshot import settle
    from latticescope_app.shell.window import Window
    def use(window):
        window.session.failed.connect(print)
        QTimer.singleShot(0, lambda: 1 / 0)
        settle(window)
        print(window.desk.panel.canvas.trouble)
        window.desk.sliders["sigma_space"].changed.emit(3, None)
        QFileDialog.getSaveFileName = lambda *given: (given[2], "")
        window.filing.save()
        window.filing.export()
        settle(window)
        window.close()
    def start(window, files, start=Window.start):
        start(window, files)
        QTimer.singleShot(0, lambda: use(window))
    Window.start = start
    sys.exit(main([]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Qt can be told to do without OpenGL only on X11")
def test_without_opengl_the_window_says_so_and_still_saves_and_exports(qapp, tmp_path):
    environment = os.environ | {"QT_XCB_GL_INTEGRATION": "none", "XDG_CONFIG_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", SESSION], env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    assert "Cannot draw: This display has no OpenGL" in done.stdout
    assert "ZeroDivisionError: division by zero). Your work is intact." in done.stdout
    assert load_document(tmp_path / "astronaut.lscope").pages["filter"].parameters["sigma_space"] == 3
    assert list(tmp_path.glob("astronaut-*.png"))


def test_a_lost_context_gives_one_message_in_each_workspace(window, monkeypatch, answers, tmp_path):
    driver.type_into(window.desk.sliders["sigma_space"].field, "3")
    monkeypatch.setattr(QOpenGLContext, "makeCurrent", lambda *_: False)
    for name in workspaces():
        driver.go_to(window, name)
        canvas = window.desk.panel.canvas
        window.resize(window.width() + 1, window.height())
        pixels_of(canvas)
        assert "Save your work" in driver.take_message(window)
        driver.drag(canvas, (200, 200), (230, 230))
        settle(window)
        assert not window.banner.isVisible()
    answers.append(tmp_path / "a.lscope")
    driver.press(window, "Ctrl+S")
    assert load_document(tmp_path / "a.lscope") == window.session.document


@pytest.mark.parametrize("name", ["lattice", "methods", "dilation", "coding"])
def test_a_tab_that_loses_its_page_and_cannot_load_another_says_so(start, monkeypatch, name):
    def fail(source):
        raise OSError("Cannot read it")

    window = start(name)
    monkeypatch.setattr(workspaces()[name], "load", fail)
    window.session.history.restart(Document(name))
    assert driver.take_message(window) == "Cannot read it"
    assert window.desk.absence.text() == "Nothing is loaded yet."
