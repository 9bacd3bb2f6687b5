"""Start Qt and the window."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from latticescope_app.shell.window import Window
from latticescope_app.views import opengl


def application() -> QApplication:
    """The one `QApplication`. Raises `OSError` if it has no OpenGL."""
    running = QApplication.instance() or QApplication(["latticescope"])
    assert isinstance(running, QApplication)
    running.setApplicationName("LatticeScope")
    running.setStyle("Fusion")
    opengl.make_current()
    # The interface thread may wait this long for Python each time that it returns from Qt.
    sys.setswitchinterval(0.0005)
    # Sweeping the libraries' many lasting objects would stall the window for a tenth of a second.
    gc.freeze()
    return running


def describe_graphics() -> str:
    return f"{application().platformName()}, {opengl.describe()}"


def run_window(files: Sequence[Path]) -> int:
    running = application()
    window = Window(QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "latticescope", "window"))
    window.start(files)
    window.show()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return running.exec()
