"""Latency of the real window, from an input event to the frame that shows its result."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from tests.benchmarks.harness import Row

FAMILY = {
    "Joint upsampling": "sigma_guide",
    "Non-local means": "strength",
    "Denoisers side by side": "amount",
    "Tone mapping": "contrast",
    "Saliency": "sigma_alike",
}
START = """if True:
    import sys, time
    from PySide6.QtCore import QTimer
    from latticescope_app.shell import application
    from latticescope_app.shell.window import Window
    def start(window, files, start=Window.start):
        start(window, files)
        QTimer.singleShot(0, lambda: (window.repaint(), say("window")))
        window.session.outcome_changed.connect(lambda: shown(window))
    def say(what, said=set()):
        if what not in said:
            said.add(what)
            print(time.time(), flush=True)
    def shown(window):
        say(window.session.workspace.name)
        done = window.session.workspace.name == "cloud"
        QTimer.singleShot(0, window.close if done else lambda: window.session.switch_to("cloud"))
    Window.start = start
    application.run_window([])
"""


def start_seconds(folder):
    """To the window, to the filtered photo, and on to the labelled town."""
    environment = os.environ | {"LATTICESCOPE_CACHE": str(folder), "XDG_CONFIG_HOME": str(folder)}
    began = time.time()
    done = subprocess.run([sys.executable, "-c", START], env=environment, capture_output=True, text=True, check=True)
    return [float(line) - began for line in done.stdout.split()]


class Stopwatch:
    """Notes when each outcome reaches the screen, and the longest that the interface thread was away."""

    def __init__(self, window):
        from PySide6.QtCore import Qt, QTimer

        self.window, self.frames, self.ticks = window, [], []
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(lambda: self.ticks.append(time.perf_counter()))
        self.timer.start()
        for desk in window.desks.values():
            desk.panel.canvas.painted.connect(self.note_frame)

    def note_frame(self):
        from PySide6.QtCore import QTimer

        # Timed once Qt has also handed the frame to the display.
        outcome = self.window.session.shown.outcome
        QTimer.singleShot(0, lambda: self.frames.append((time.perf_counter(), outcome)))

    def wait(self, seconds):
        from PySide6.QtCore import QEventLoop, QTimer

        loop = QEventLoop()
        QTimer.singleShot(round(seconds * 1000), loop.quit)
        loop.exec()

    def rest(self):
        """Until nothing is being computed or drawn."""
        self.wait(0.2)
        while self.window.session.is_busy or not self.window.desk.panel.canvas.is_settled:
            self.wait(0.1)
        self.wait(0.05)

    def latency(self, act):
        """Seconds to the first frame that reflects `act`, and to the first that is no draft."""
        session, began = self.window.session, time.perf_counter()
        self.frames.clear()
        act()
        wanted, shown = session.workspace.wanted, []
        while not any(not outcome.is_draft for _, outcome in shown):
            self.wait(0.12)
            shown = [(at - began, each) for at, each in self.frames if wanted(each.page) == wanted(session.page)]
        return shown[0][0], next(at for at, outcome in shown if not outcome.is_draft)

    def stall_row(self, what):
        longest = max(after - before for before, after in pairwise(self.ticks)) * 1e3
        self.ticks.clear()
        return Row(f"longest stall, {what}", f"{longest:.0f} ms", "50 ms", longest <= 50)


def time_row(what, seconds, target_ms=None):
    median = statistics.median(seconds) * 1e3
    measured = f"{median:.0f} ms (median; worst {max(seconds) * 1e3:.0f})"
    return Row(what, measured, f"{target_ms} ms", median <= target_ms) if target_ms else Row(what, measured)


def slide(watch, name):
    """Latencies of steps along the whole of one slider."""
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest

    from tests.app import driver

    slider = watch.window.desk.sliders[name]
    before = watch.window.session.page.parameters[name]
    QTest.mousePress(slider.track, driver.LEFT, pos=QPoint(2, 9))
    watch.wait(0.4)
    found = [
        watch.latency(lambda x=x: driver.move(slider.track, QPoint(x, 9), driver.LEFT)) for x in range(36, 250, 26)
    ]
    QTest.mouseRelease(slider.track, driver.LEFT, pos=QPoint(244, 9))
    slider.changed.emit(before, None)
    watch.wait(0.4)
    return found


def choose_sample(watch, workspace, sample):
    from latticescope_app.document.page import Source
    from latticescope_app.workspaces import workspaces

    watch.window.session.history.stack.setIndex(0)  # or it would ask about the strokes
    watch.wait(0.2)
    watch.window.filing.open_input(workspaces()[workspace], Source(sample=sample))
    watch.rest()


def filter_rows(watch):
    for sample, targets in ("astronaut", (None, 33)), ("retina", (50, 150)):
        choose_sample(watch, "filter", sample)
        first, final = zip(*slide(watch, "sigma_space"), *slide(watch, "sigma_color"), strict=True)
        if targets[0]:
            yield time_row(f"slider to draft, {sample}", first, targets[0])
        yield time_row(f"slider to result, {sample}", final, targets[1])
        yield watch.stall_row(sample)


def family_rows(watch):
    """The step off the narrowest σs, where a lattice is slowest, and a slider of each other filter."""
    window, steps = watch.window, []
    space = window.desk.sliders["sigma_space"]
    for sigma in 1.1, 1.3, 1.6, 2:
        space.changed.emit(1, None)
        watch.rest()
        steps.append(watch.latency(lambda sigma=sigma: space.changed.emit(sigma, None)))
    yield time_row("slider off σs 1 to draft, retina", [first for first, _ in steps], 50)
    yield time_row("slider off σs 1 to result, retina", [final for _, final in steps], 150)
    choose_sample(watch, "filter", "astronaut")
    for name, slider in FAMILY.items():
        window.desk.panel.choosers.filters.textActivated.emit(name)
        watch.rest()
        yield time_row(f"slider to result, {name.lower()}", [final for _, final in slide(watch, slider)])


def cloud_rows(watch):
    from tests.app import driver

    canvas = watch.window.desks["cloud"].panel.canvas
    for sample, target in ("town", 100), ("motorcycle", None):
        choose_sample(watch, "cloud", sample)
        count = watch.window.session.shown.given.count
        watch.window.session.look(tool="Brush")
        dabs = [watch.latency(lambda x=x: driver.drag(canvas, (x, 330))) for x in range(180, 480, 30)]
        yield time_row(f"stroke to labels, {sample}, {count:,} points", [final for _, final in dabs], target)
        steps = [step for name in watch.window.desk.sliders for step in slide(watch, name)]
        yield time_row(f"slider to labels, {sample}", [final for _, final in steps])
        turns = []
        for _ in range(9):
            watch.rest()  # or the last turn's finished frame would count as this one's first
            turns.append(watch.latency(lambda: driver.drag(canvas, (300, 300), (310, 300), button=driver.RIGHT)))
        yield time_row(f"orbit to frame, {sample}", [first for first, _ in turns])
        yield watch.stall_row(sample)


def rows():
    from latticescope_app.shell.application import application

    with tempfile.TemporaryDirectory() as folder:
        window, photo, town = start_seconds(folder)
        measured = f"{town:.1f} s (window {window:.1f}, photo {photo:.1f})"
        yield Row("first start, compiling, to both examples", measured, "40 s", town <= 40)
        window, photo, town = start_seconds(folder)
        yield Row(
            "start to the filtered photo",
            f"{photo:.1f} s (window {window:.1f}, town {town:.1f})",
            "3 s",
            photo <= 3,
        )
        yield from interactive_rows(application(), Path(folder))


def interactive_rows(application, folder):
    from latticescope_app.shell.snapshot import settle
    from tests.app import driver

    window = driver.open_window(folder, "cloud")
    window.session.switch_to("filter")
    settle(window)
    watch = Stopwatch(window)
    yield from filter_rows(watch)
    yield from family_rows(watch)
    yield from cloud_rows(watch)
    watch.timer.stop()
    window.session.history.stack.setClean()
    window.close()
