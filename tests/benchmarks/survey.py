"""A survey-size LAZ in the real window: the first picture, orbiting, a stroke, saving and memory."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import laspy
import numpy as np

from tests.benchmarks.harness import Row

TILE = "clouds/labelled/ign_lidarhd/suburb_rgb.laz"  # 530,536 points of 53 bytes, with colour and extra fields
_ACROSS = 5


def write_tiled(source, path, copies):
    tile = laspy.read(source)
    width, depth = int(np.ptp(tile.X)), int(np.ptp(tile.Y))
    with laspy.open(path, "w", header=tile.header) as output:
        for copy in range(copies):
            points = tile.points.copy()
            points.X, points.Y = points.X + copy % _ACROSS * width, points.Y + copy // _ACROSS * depth
            output.write_points(points)


def until_painted(watch, is_done):
    """Seconds to the first frame after which `is_done`."""
    began, canvas, times = time.perf_counter(), watch.window.desk.panel.canvas, []

    def note():
        if is_done():
            times.append(time.perf_counter() - began)

    canvas.painted.connect(note)
    while not times:
        watch.wait(0.02)
    canvas.painted.disconnect(note)
    return times[0]


def orbit(watch):
    """Frames a second in a steady drag, and the fewest points in one."""
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from tests.app import driver

    canvas, drawn = watch.window.desk.panel.canvas, []
    QTest.mousePress(canvas, driver.RIGHT, pos=QPoint(300, 300))
    began = time.perf_counter()
    for step in range(30):
        driver.move(canvas, QPoint(310 + 4 * step, 300), driver.RIGHT)
        QApplication.processEvents()
        drawn.append(canvas.points_drawn)
    rate = len(drawn) / (time.perf_counter() - began)
    QTest.mouseRelease(canvas, driver.RIGHT, pos=QPoint(430, 300))
    return rate, min(drawn)


def strokes(watch):
    """Seconds from each of some dabs to its labels, once four classes have been painted where the file has them."""
    from tests.app import driver

    session, canvas = watch.window.session, watch.window.desk.panel.canvas
    slots, pixels = canvas.slots_in(canvas.rect().toRectF())
    codes, random, seconds = session.shown.given.codes[canvas.scene.shown[slots]], np.random.default_rng(0), []
    session.look(brush=3)
    for each in 3 * session.page.classes:
        session.look(chosen=each.number)
        place = tuple(random.choice(pixels[codes == each.code]).astype(int).tolist())
        seconds.append(watch.latency(lambda place=place: driver.drag(canvas, place))[1])
        watch.rest()
    return statistics.median(seconds[len(session.page.classes) :])


def measure(path):
    """In a process of its own, so that the memory is the window's alone."""
    import resource

    from latticescope_app.shell.application import application
    from tests.app import driver
    from tests.benchmarks.window import Stopwatch

    application()
    window = driver.open_window(path.parent, "cloud")
    watch, found = Stopwatch(window), {}
    window.filing.open(path)
    found["picture"] = until_painted(watch, lambda: window.session.page.source.path)
    watch.rest()
    found["rate"], found["drawn"] = orbit(watch)
    watch.rest()
    found["stroke"], found["count"] = strokes(watch), window.session.shown.given.count
    began, session = time.perf_counter(), window.session
    session.workspace.export(session.page, session.shown.given, session.stages, path.with_stem("out"), overwrite=True)
    found["save"] = time.perf_counter() - began
    found["bytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    session.close()
    return found


def measured(source, copies):
    with tempfile.TemporaryDirectory() as folder:
        write_tiled(source, path := Path(folder, "survey.laz"), copies)
        done = subprocess.run([sys.executable, "-m", __name__, path], capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def rows():
    if not (folder := os.environ.get("LATTICESCOPE_DATA")):
        yield Row("A survey in the window", "skipped: LATTICESCOPE_DATA is not set")
        return
    small = measured(Path(folder, TILE), 2)
    seconds = small["stroke"]
    yield Row(
        f"stroke to labels on screen, {small['count']:,} points", f"{seconds * 1e3:.0f} ms", "300 ms", seconds <= 0.3
    )
    large = measured(Path(folder, TILE), 19)
    seconds, rate, gigabytes = large["picture"], large["rate"], large["bytes"] / 1e9
    yield Row(f"LAZ of {large['count']:,} points: first picture", f"{seconds:.1f} s", "5 s", seconds <= 5)
    orbiting = f"{rate:.1f} frames a second, {large['drawn']:,} points"
    yield Row("  orbiting", orbiting, "15, with 200,000", rate >= 15 and large["drawn"] >= 200_000)
    yield Row("  stroke to labels on screen", f"{large['stroke'] * 1e3:.0f} ms")
    yield Row("  saving as LAZ", f"{large['save']:.1f} s")
    yield Row("  most memory, through all of that", f"{gigabytes:.2f} GB", "4 GB", gigabytes < 4)


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1]))))
