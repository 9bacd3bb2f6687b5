"""Latency of a network in the real window, from an input event to the frame that shows its result."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import latticescope as ls
from latticescope.io import CLOUDS
from tests.benchmarks.harness import Row
from tests.benchmarks.window import Stopwatch, time_row

REAL_SCAN = "clouds/labelled/ign_lidarhd/town_77050_627755.laz"


def rest(watch):
    watch.wait(0.05)
    while watch.window.session.is_busy or not watch.window.desk.panel.canvas.is_settled:
        watch.wait(0.05)


def change(watch, **parameters):
    session = watch.window.session
    session.edit("Change", parameters={**session.page.parameters, **parameters})


def click_seconds(watch, place):
    """To the frame with the clicked point's explanation, in which Qt paints both the canvas and the sheet."""
    from PySide6.QtCore import QPoint, QTimer
    from PySide6.QtTest import QTest

    from tests.app import driver

    session, canvas, frames = watch.window.session, watch.window.desk.panel.canvas, []

    def note():
        if (shown := session.shown.explanation) is not None and shown.index == session.page.probe:
            QTimer.singleShot(0, lambda: frames.append(time.perf_counter()))

    canvas.painted.connect(note)
    began = time.perf_counter()
    QTest.mouseClick(canvas, driver.LEFT, pos=QPoint(*place))
    while not frames:
        watch.wait(0.1)
    canvas.painted.disconnect(note)
    return frames[0] - began


def clicks(watch, count=15):
    from PySide6.QtCore import QPointF

    rest(watch)
    canvas, places = watch.window.desk.panel.canvas, np.random.default_rng(0).integers(200, 480, (200, 2)).tolist()
    return [click_seconds(watch, each) for each in [each for each in places if canvas.point_at(QPointF(*each))][:count]]


def scan_rows(watch, name):
    from latticescope_app.workspaces.cloud.network.settings import NETWORK

    look, transformer = watch.window.session.look, NETWORK.parse("point-transformer")
    seconds = watch.latency(lambda: change(watch, network=transformer))[0]
    yield Row(f"choosing the Point Transformer, {name}", f"{seconds:.2f} s, with its scalar twin")
    found = []
    for stage in range(1, 6):
        look(topic="Attention", stage=stage)
        found += clicks(watch, 8)
    yield time_row(f"click to attention picture, {name}", found, 50)
    yield time_row(f"k to labels, {name}", [watch.latency(lambda k=k: change(watch, k=k))[0] for k in (4, 8, 12, 16)])
    change(watch, k=0, nadaraya_watson=1)
    rest(watch)
    widths = [watch.latency(lambda h=h: change(watch, bandwidth=h))[0] for h in (0.3, 0.6, 2, 4)]
    yield time_row(f"bandwidth to labels, {name}", widths)
    change(watch, nadaraya_watson=0)
    look(topic="Receptive field", stage=4)
    yield time_row(f"click to receptive field, {name}", clicks(watch, 8))
    change(watch, network=NETWORK.parse("splatnet"))
    look(topic="Lattice", stage=2)
    yield time_row(f"click to SPLATNet's simplex, {name}", clicks(watch, 8))
    change(watch, network=NETWORK.default)
    rest(watch)
    yield watch.stall_row(name)


def label_survey(path):
    """In a process of its own. Prints seconds to labels and to two kinds of click, the worst stall and peak bytes."""
    from latticescope_app.shell.application import application
    from tests.app import driver

    application()
    window = driver.open_window(Path(path).parent, "cloud")
    window.session.look(topic="Attention")
    watch = Stopwatch(window)
    change(watch, network=1)
    rest(watch)
    began = time.perf_counter()
    window.filing.open(Path(path))
    while window.session.shown.given.source.sample:
        watch.wait(0.05)
    rest(watch)
    seconds, click = time.perf_counter() - began, np.median(clicks(watch, 5))
    nearby = np.median([click_seconds(watch, (x, 330)) for x in range(300, 315, 3)][1:])
    change(watch, k=6)
    rest(watch)
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    print(seconds, click, nearby, np.diff(watch.ticks).max(), peak)
    window.session.close()


def survey_rows(folder):
    town, side = CLOUDS["town"](), 10
    shifts = np.indices((side, side, 1)).reshape(3, -1).T * np.ptp(town.xyz, axis=0)
    fields = {name: np.tile(each, side**2) for name, each in town.fields.items()}
    ls.write_cloud(folder / "survey.las", ls.Cloud((shifts[:, None] + town.xyz).reshape(-1, 3), fields=fields))
    script = f"from {__name__} import label_survey; label_survey({str(folder / 'survey.las')!r})"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    seconds, click, nearby, stall, peak = map(float, printed.split())
    name = "ten million points"
    yield Row(f"opening to labels, {name}", f"{seconds:.0f} s")
    yield Row(f"peak memory, with a perturbation, {name}", f"{peak / 1e9:.1f} GB", "4 GB", peak < 4e9)
    yield Row(f"click in the same tile, {name}", f"{nearby * 1e3:.0f} ms", "50 ms", nearby <= 0.05)
    yield Row(f"click in another tile, {name}", f"{click * 1e3:.0f} ms", "50 ms", click <= 0.05)
    yield Row(f"longest stall, {name}", f"{stall * 1e3:.0f} ms", "50 ms", stall <= 0.05)


def rows():
    from latticescope_app.shell.application import application
    from tests.app import driver

    application()
    with tempfile.TemporaryDirectory() as folder:
        window = driver.open_window(Path(folder), "cloud")
        watch = Stopwatch(window)
        yield from scan_rows(watch, "town")
        if data := os.environ.get("LATTICESCOPE_DATA"):
            window.filing.open(Path(data, REAL_SCAN))
            rest(watch)
            watch.ticks.clear()
            yield from scan_rows(watch, "IGN tile")
        watch.timer.stop()
        window.session.history.stack.setClean()
        window.close()
        if sys.platform == "linux":
            yield from survey_rows(Path(folder))
