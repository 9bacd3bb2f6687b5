"""The Lattice workspace in the real window: frames a second while dragging, and what a change of d costs."""

import math
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.benchmarks.harness import Row
from tests.benchmarks.window import Stopwatch, choose_sample, time_row

FRAMES = 60
VERTEX_AREA = 1.5 / math.sqrt(3)  # in σ², for d = 2


def frame_seconds(window, start, button):
    """Of one drag around a small circle. Each move waits until its result has reached the display."""
    from PySide6.QtCore import QCoreApplication, QEventLoop, QPointF
    from PySide6.QtTest import QTest

    from tests.app import driver

    session, canvas, seconds = window.session, window.desk.panel.canvas, []
    wanted, painted = session.workspace.wanted, []

    def note():
        painted.append(wanted(canvas.topic.study.page) == wanted(session.page))

    canvas.painted.connect(note)
    QTest.mousePress(canvas, button, pos=start.toPoint())
    for frame in range(1, FRAMES + 1):
        painted.clear()
        began = time.perf_counter()
        driver.move(canvas, start + QPointF(1 - math.cos(frame / 6), math.sin(frame / 6)) * 50, button)
        while not any(painted):
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        seconds.append(time.perf_counter() - began)
    QTest.mouseRelease(canvas, button, pos=start.toPoint())
    canvas.painted.disconnect(note)
    return seconds


def drag_row(window, what, *, grip=False, button=None):
    from PySide6.QtCore import QPointF

    from tests.app import driver

    canvas = window.desk.panel.canvas
    start = QPointF(*canvas.lens.place(canvas.topic.position)) if grip else QPointF(100, 300)
    seconds = frame_seconds(window, start, button or driver.LEFT)
    rate = 1 / statistics.mean(seconds)
    return Row(what, f"{rate:.0f} frames/s (slowest {max(seconds) * 1e3:.0f} ms)", "30 frames/s", rate >= 30)


def show(window, **view):
    from latticescope_app.shell.snapshot import settle

    window.session.look(**{**window.session.workspace.default_view, **view})
    settle(window)


def tiling_rows(window):
    from tests.app import driver

    for has_panels in False, True:
        window.toggle_panels()
        show(window, camera="Flat", zoom=0.044)
        lens = window.desk.panel.canvas.lens
        count = lens.area.width() * lens.area.height() / lens.scale**2 / VERTEX_AREA
        what = f"{round(count, -2):,.0f} vertices{', panels hidden' * (not has_panels)}"
        yield drag_row(window, f"drag the point, {what}", grip=True)
        yield drag_row(window, f"pan, {what}", button=driver.RIGHT)
    show(window, zoom=0.044)
    yield drag_row(window, "orbit, at the same zoom")
    show(window, zoom=0.33)
    yield drag_row(window, "orbit, at the smallest zoom that has digits")
    for topic, view in (
        ("d = 2", {}),
        ("d = 3", {"space": "d = 3"}),
        ("step by step", {"topic": "One point", "step": "Rank"}),
        ("the kernel", {"topic": "Kernel"}),
    ):
        show(window, **view)
        yield drag_row(window, f"drag the point, {topic}", grip=True)


def signal_rows(watch):
    window = watch.window
    choose_sample(watch, "lattice", "town")
    window.desk.sliders["sigma_space"].changed.emit(0.5, None)
    show(window, topic="Signal", stage="Blur 2")
    count = len(window.desk.panel.canvas.topic.findings.trace.grid.vertices)
    yield drag_row(window, f"pan a signal, {count:,} occupied vertices and their leaks")


def dimension_rows(watch):
    from numba.core.event import install_recorder

    window = watch.window
    sliders, spaces = window.desk.sliders, window.desk.panel.fields.choices["space"].buttons
    sliders["sigma_space"].reset.click()
    watch.timer.start()
    with install_recorder("numba:compile") as compilations:
        for sample in "town", "astronaut":
            choose_sample(watch, "lattice", sample)
            show(window, topic="Any d")
            watch.ticks.clear()
            seconds = [watch.latency(partial(sliders["dimensions"].track.setValue, step))[1] for step in range(20)]
            what = f"d from 1 to 20, {window.session.shown.given.count:,} samples"
            yield time_row(f"slider to frame, {what}", seconds)
            yield watch.stall_row(what)
        show(window)
        watch.ticks.clear()
        seconds = [watch.latency(spaces[f"d = {d}"].click)[1] for d in (1, 3, 2) * 3]
        yield time_row("button to frame, the embedding's d", seconds)
        yield watch.stall_row("the embedding's d")
    yield Row("compilations meanwhile", str(len(compilations.buffer) // 2), "0", not compilations.buffer)


def rows():
    from latticescope_app.shell.application import application
    from tests.app import driver

    application()
    with tempfile.TemporaryDirectory() as folder:
        window = driver.open_window(Path(folder), "lattice")
        watch = Stopwatch(window)
        watch.timer.stop()
        yield from tiling_rows(window)
        yield from signal_rows(watch)
        yield from dimension_rows(watch)
        watch.timer.stop()
        window.session.history.stack.setClean()
        window.close()
