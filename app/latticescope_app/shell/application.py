"""Start Qt and the window."""

import gc
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from latticescope_app.shell.lane import apology_for
from latticescope_app.shell.window import Window
from latticescope_app.views import opengl
from latticescope_app.views.theme import icon
from latticescope_app.workspaces import workspace_for

_USUAL_WORKSPACE = "filter"


def application() -> QApplication:
    """The one `QApplication`. Raises `OSError` if it has no OpenGL."""
    running = _started()
    opengl.make_current()
    return running


def _started() -> QApplication:
    running = QApplication.instance() or QApplication(["latticescope"])
    assert isinstance(running, QApplication)
    running.setApplicationName("LatticeScope")
    running.setDesktopFileName("latticescope")
    running.setWindowIcon(icon("app"))
    running.setStyle("Fusion")
    # The interface thread may wait this long for Python each time that it returns from Qt.
    sys.setswitchinterval(0.0005)
    # Sweeping the libraries' many lasting objects would stall the window for a tenth of a second.
    gc.freeze()
    return running


def describe_graphics() -> str:
    return f"{application().platformName()}, {opengl.describe()}"


def run_window(files: Sequence[Path]) -> int:
    """Without OpenGL it still opens, says so, and can save and export."""
    running = _started()
    with suppress(OSError):
        opengl.make_current()
    settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "latticescope", "window")
    window = Window(settings, first_workspace(files))
    sys.excepthook = partial(_own_up, window)
    window.start(files)
    window.show()
    window.session.compilation.work_ahead()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    QTimer.singleShot(0, window.recovery.offer)
    return running.exec()


def first_workspace(files: Sequence[Path]) -> str:
    """The tab to wait in while they are read."""
    for path in files:
        with suppress(OSError, ValueError):  # opening it will name the cause
            return workspace_for(path, _USUAL_WORKSPACE).name
    return _USUAL_WORKSPACE


def _own_up(window: Window, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Qt goes on after an exception in a handler, which would otherwise show only in a terminal."""
    sys.__excepthook__(kind, error, trace)
    window.session.complain(str(error) if isinstance(error, opengl.NoOpenGL) else apology_for(error))
