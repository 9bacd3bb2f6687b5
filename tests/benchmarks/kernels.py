"""The Kernels workspace in the real window: from a click, a slider or a drag to the frame that shows it."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import Row
from tests.benchmarks.window import time_row

TARGET_MS = 33


def seconds_to_frame(window, act, *, weighs=True):
    """Until Qt has handed the display a frame with the new weights, or else just a new frame."""
    from PySide6.QtCore import QEventLoop, QTimer

    from latticescope_app.shell.snapshot import settle

    canvas, loop = window.desk.panel.canvas, QEventLoop()
    before = canvas.comparison

    def note_frame():
        if not weighs or canvas.comparison is not before:
            QTimer.singleShot(0, loop.quit)

    canvas.painted.connect(note_frame)
    began = time.perf_counter()
    QTimer.singleShot(0, act)
    loop.exec()
    seconds = time.perf_counter() - began
    canvas.painted.disconnect(note_frame)
    settle(window)
    return seconds


def rows():
    from numba.core.event import install_recorder
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest

    from latticescope_app.shell.application import application
    from latticescope_app.shell.snapshot import settle
    from tests.app import driver

    application()
    with tempfile.TemporaryDirectory() as folder:
        window = driver.open_window(Path(folder), "kernels")
        panel, session, timed = window.desk.panel, window.session, partial(seconds_to_frame, window)
        with install_recorder("numba:compile") as compilations:
            areas = [each.area.toRect() for each in panel.canvas.lenses] * 4
            places = [each.center() + QPoint(9 * step - 70, 50 - 7 * step) for step, each in enumerate(areas)]
            seconds = [timed(partial(QTest.mouseClick, panel.canvas, driver.LEFT, pos=each)) for each in places]
            yield time_row("click to four kernels", seconds, TARGET_MS)
            for name, slider in panel.sliders.items():
                each = slider.parameter
                values = np.linspace(each.low, each.high, 6).round(0 if each.scale == "integer" else 2).tolist()
                seconds = [timed(partial(slider.changed.emit, value, None)) for value in values[::-1]]
                slider.changed.emit(each.default, None)
                settle(window)
                yield time_row(f"slider to picture, {name}", seconds, TARGET_MS)
            for span in 24, 130:
                looks = [partial(session.look, span=span, centre=[0.4 + step / 50, 0.5]) for step in range(10)]
                yield time_row(f"pan to picture, {span} m", [timed(each, weighs=False) for each in looks], TARGET_MS)
        yield Row("compilations meanwhile", str(len(compilations.buffer) // 2), "0", not compilations.buffer)
        session.history.stack.setClean()
        window.close()
