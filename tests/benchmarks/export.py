"""Figures and clips, through the command and from the window, of small inputs and large."""

import tempfile
import time
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np

import latticescope as ls
from latticescope.io import PHOTOS
from tests.benchmarks.commands import command_row
from tests.benchmarks.harness import Row

COMMANDS = (
    "lattice out.png",
    "lattice out.png --size 7680x4320",
    "lattice out.svg",
    "lattice out.pdf",
    "lattice out.gif",
    "lattice out.mp4",
    "cloud out.pdf",
    "filter out.mp4 --sweep sigma_color",
)


def command_rows(folder):
    for command in COMMANDS:
        what, name, *flags = command.split()
        row = command_row(f"render {command}", "render", what, folder / name, *flags)
        yield row._replace(measured=f"{row.measured}, {(folder / name).stat().st_size / 1e6:.2f} MB")


def window_row(window, what, path, width=None):
    """From choosing the file to its being written, with the longest time for which the window handled no event."""
    from PySide6.QtCore import QTimer

    from latticescope_app.shell.export.dialogs import ClipDialog, FigureDialog

    dialog = (ClipDialog if path.suffix in (".gif", ".mp4") else FigureDialog)(window)
    dialog.ask()
    dialog.kinds.buttons[path.suffix[1:].upper()].click()
    dialog.pixels.setText(str(width or dialog.pixels.text()))
    ticks, timer = [time.perf_counter()], QTimer(interval=1)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    with patch.object(window.filing.places, "choose_target", return_value=path):
        dialog.start.click()
    ticks.append(time.perf_counter())
    timer.stop()
    assert not dialog.isVisible(), dialog.message.text()
    stall = max(after - before for before, after in pairwise(ticks))
    return Row(f"window: {what}", f"{ticks[-1] - ticks[0]:.2f} s, longest stall {stall * 1e3:.0f} ms")


def window_rows(folder):
    from latticescope_app.shell.application import application
    from tests.app import driver

    application()
    window = driver.open_window(folder, "lattice")
    for suffix in "png", "svg", "pdf", "gif", "mp4":
        yield window_row(window, f"lattice as {suffix.upper()}", folder / f"out.{suffix}")
    yield window_row(window, "lattice as PNG, 8000 wide", folder / "out.png", 8000)
    driver.go_to(window, "cloud")
    yield window_row(window, "the town as PDF", folder / "out.pdf")
    window.session.switch_to("filter")
    ls.write_image(folder / "in.jpg", np.tile(PHOTOS["astronaut"](), (8, 12, 1)))
    driver.drop(window, folder / "in.jpg")
    for suffix in "png", "svg":
        yield window_row(window, f"25 megapixels as {suffix.upper()}", folder / f"out.{suffix}")
    window.session.close()
    window.hide()


def rows():
    with tempfile.TemporaryDirectory() as name:
        yield from command_rows(Path(name))
        yield from window_rows(Path(name))
