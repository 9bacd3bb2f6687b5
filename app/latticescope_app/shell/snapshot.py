"""A picture of the window, once everything in it is final."""

import json
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication, QSettings, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from latticescope.operators import report
from latticescope_app.shell.window import Window
from latticescope_app.workspaces import workspaces


def snapshot(what: str, width: int, height: int, theme: str, settings_given: Sequence[str] = ()) -> np.ndarray:
    """(height, width, 3) uint8 of a workspace's example or of a file. The user's own settings are left alone."""
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder, "window.ini")), QSettings.Format.IniFormat)
        settings.setValue("theme", theme)
        window = Window(settings, what if what in workspaces() else "filter")
        try:
            window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            window.setFixedSize(width, height)
            for lane in window.session.lanes:
                lane.progressed.connect(report, Qt.ConnectionType.QueuedConnection)
            window.start([] if what in workspaces() else [Path(what)])
            window.show()
            settle(window)
            for setting in settings_given if window.session.is_ready else ():
                apply_setting(window, setting)
            if window.banner.isVisible():
                raise OSError(window.message.text())
            return pixels_of(window)
        finally:
            window.session.close()
            settings.sync()


def apply_setting(window: Window, setting: str) -> None:
    """KEY=VALUE, for a parameter or an entry of the view. A value is JSON, or else a name."""
    session, (key, _, value) = window.session, setting.partition("=")
    page = session.page
    with suppress(ValueError):
        value = json.loads(value)
    if key in page.view:
        page = replace(page, view={**page.view, key: value})
    elif key in page.parameters:
        page = replace(page, parameters={**page.parameters, key: value})
    else:
        raise ValueError(f"There is no setting {key!r}. They are {', '.join([*page.view, *page.parameters])}.")
    assert session.shown.given is not None
    checked = session.workspace.reopened(page, session.shown.given)
    if checked.view != page.view:
        raise ValueError(f"{key} cannot be {value!r}.")
    session.history.set(session.document.with_page(session.workspace.name, checked))
    settle(window)


def settle(window: Window) -> None:
    """Run events until the workers are idle and the canvas has drawn every point."""
    QCoreApplication.processEvents()
    while window.session.is_busy or not (window.desk.panel.canvas.is_settled or window.banner.isVisible()):
        if not window.session.is_busy:
            window.desk.panel.canvas.grab()  # a window that is not on screen draws only when asked
        time.sleep(0.002)
        QCoreApplication.processEvents()


def pixels_of(widget: QWidget) -> np.ndarray:
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3]
