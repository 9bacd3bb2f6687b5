"""A window that is never on screen, to take pictures of, and the wait until everything in a window is final."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication, QSettings, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from latticescope.io.notices import notify
from latticescope_app.shell.window import Window
from latticescope_app.views.canvas import Canvas

Tick = Callable[[], object]  # called all along a wait, which it may end by raising


@contextmanager
def unseen_window(workspace: str, theme: str) -> Iterator[Window]:
    """With settings and a document of its own, so that the user's are left alone. Start it, and show it."""
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder, "window.ini")), QSettings.Format.IniFormat)
        settings.setValue("theme", theme)
        window = Window(settings, workspace, QCoreApplication.processEvents)
        try:
            window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            window.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
            window.setFixedSize(window.size())
            window.filing.noticed.disconnect()  # a changed photo is still drawn
            window.filing.noticed.connect(notify)
            for desk in window.desks.values():
                desk.panel.canvas.hold(1)
            yield window
        finally:
            window.session.close()
            window.hide()
            window.deleteLater()
            settings.sync()


@contextmanager
def twin_of(original: Window) -> Iterator[Window]:
    """It shows what the original does, from the same input and the same cached stages."""
    source = original.session
    with unseen_window(source.workspace.name, original.theme.name) as window:
        session = window.session
        session.stages, session.device_choice = source.stages, source.device_choice
        session.assesses = False
        session.adopt(source.workspace.name, source.shown.given)
        session.history.restart(source.document)
        window.setFixedSize(original.size())
        window.show()
        yield window


def settle_or_raise(window: Window, tick: Tick = lambda: None) -> None:
    """A failure meanwhile is an `OSError`."""
    failures: list[str] = []

    def hear(message: str) -> None:
        failures.append(message)

    window.session.failed.connect(hear)
    try:
        settle(window, tick)
    finally:
        window.session.failed.disconnect(hear)
    if failures or (window.testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen) and window.banner.isVisible()):
        raise OSError(window.message.text())


def settle(window: Window, tick: Tick = lambda: None) -> None:
    """Run events until the workers are idle and the canvas has drawn every point."""
    QCoreApplication.processEvents()
    while window.session.is_busy or not (_is_drawn(window.desk.panel.canvas) or window.banner.isVisible()):
        if not window.session.is_busy:
            window.desk.panel.canvas.grab()  # a window that is not on screen draws only when asked
        tick()
        time.sleep(0.002)
        QCoreApplication.processEvents()
    QCoreApplication.processEvents()  # the last result's labels have only asked to be laid out


def finish_drawing(canvas: Canvas, tick: Tick) -> None:
    """Whatever the workers are doing."""
    while canvas.isVisible() and not _is_drawn(canvas):
        canvas.catch_up()
        tick()
        time.sleep(0.002)
        QCoreApplication.processEvents()


def _is_drawn(canvas: Canvas) -> bool:
    return canvas.is_settled or bool(canvas.trouble)


def pixels_of(widget: QWidget) -> np.ndarray:
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3]
