"""A picture of the window, once everything in it is final."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication, QSettings, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from latticescope.io.notices import notify
from latticescope.operators import report
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Input, Workspace
from latticescope_app.shell.window import Window
from latticescope_app.views.canvas import Canvas
from latticescope_app.workspaces import workspaces

Change = Callable[[Workspace, Page, Input], Page]


def snapshot(
    what: str, width: int, height: int, theme: str, *, source: str | None = None, change: Change | None = None
) -> np.ndarray:
    """(height, width, 3) uint8 of a workspace's example or of a file. The user's own settings are left alone.

    source: a sample or a file for the workspace in front to show instead.
    change: makes the page to show from that workspace's own.
    """
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder, "window.ini")), QSettings.Format.IniFormat)
        settings.setValue("theme", theme)
        window = Window(settings, what if what in workspaces() else "filter")
        session = window.session
        try:
            window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            window.setFixedSize(width, height)
            for lane in session.lanes:
                lane.progressed.connect(report, Qt.ConnectionType.QueuedConnection)
            window.filing.noticed.disconnect()  # a changed photo is still drawn
            window.filing.noticed.connect(notify)
            window.start([] if what in workspaces() else [Path(what)])
            window.show()
            _settle_or_raise(window)
            if source:
                window.filing.open_input(session.workspace, session.workspace.source_named(source))
                _settle_or_raise(window)
            if change and session.shown.given:
                page = change(session.workspace, session.page, session.shown.given)
                session.history.set(session.document.with_page(session.workspace.name, page))
                _settle_or_raise(window)
            return pixels_of(window)
        finally:
            session.close()
            settings.sync()


def _settle_or_raise(window: Window) -> None:
    settle(window)
    if window.banner.isVisible():
        raise OSError(window.message.text())


def settle(window: Window) -> None:
    """Run events until the workers are idle and the canvas has drawn every point."""
    QCoreApplication.processEvents()
    while window.session.is_busy or not (_is_drawn(window.desk.panel.canvas) or window.banner.isVisible()):
        if not window.session.is_busy:
            window.desk.panel.canvas.grab()  # a window that is not on screen draws only when asked
        time.sleep(0.002)
        QCoreApplication.processEvents()
    QCoreApplication.processEvents()  # the last result's labels have only asked to be laid out


def _is_drawn(canvas: Canvas) -> bool:
    return canvas.is_settled or bool(canvas.trouble)


def pixels_of(widget: QWidget) -> np.ndarray:
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3]
