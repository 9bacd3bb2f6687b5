"""`python -m tests.app.kills COUNT`: kill the real window while it writes, start it again, and see what it has.

The window paints and saves without pause. Stroke n paints point n, so a page shows how far it had come.
"""

import multiprocessing
import random
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox

from latticescope_app.document.files import load_document
from latticescope_app.shell.application import application
from latticescope_app.shell.window import Window

BULK = np.arange(30_000, 120_000)  # painted from the start, so that a write takes a while


def progress_of(page):
    painted = page.strokes.of(1)
    assert np.array_equal(page.strokes.of(2), BULK)
    assert np.array_equal(painted, np.arange(len(painted)))
    return len(painted)


def work(folder, pipe, saves):
    """In the process that is killed. It tells of each thing that the user would count on."""
    running, path = application(), folder / "work.lscope"
    window = Window(QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat), "segment")
    session = window.session

    def wait(until):
        while running.processEvents() or not until():
            time.sleep(0.002)

    def paint(strokes):
        session.edit("Paint", strokes=strokes)
        session.results.cancel()

    window.start([path] * path.exists())
    window.show()
    with patch.object(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Yes.value):
        window.recovery.offer()
    wait(lambda: session.is_ready and not session.files.is_busy)
    if not path.exists():
        paint(type(session.page.strokes)().painted(BULK, 2))
        with patch.object(QFileDialog, "getSaveFileName", lambda *_: (str(path), "")):
            window.filing.save()
    pipe.send(("opened", progress_of(session.page)))
    for point in count(progress_of(session.page)):
        paint(session.page.strokes.painted(np.array([point]), 1))
        wait(lambda: window.recovery.is_current)
        pipe.send(("kept", point + 1))
        if saves:
            with patch.object(QFileDialog, "getSaveFileName", lambda *_: (str(path), "")):
                assert window.filing.save()
            pipe.send(("saved", point + 1))


def kill_repeatedly(folder, kills, seed=0):
    """Returns how many of the kills cut a write short."""
    chance, known, cut_short = random.Random(seed), {"kept": 0, "saved": 0}, 0
    context = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
    context.set_forkserver_preload([__spec__.name, "latticescope_app.workspaces.cloud"])
    for turn in range(kills + 1):
        saves = turn % 2
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=work, args=(folder, theirs, saves))
        process.start()
        theirs.close()
        try:
            assert ours.poll(300)
            assert ours.recv()[1] >= known["kept"], "Strokes were lost"
            if turn == kills:
                break
            known |= [ours.recv() for _ in range(1 + saves)]
            pattern = ".partial-*" if saves else "unsaved/*/.partial-*"
            earlier = set(folder.glob(pattern))
            while not set(folder.glob(pattern)) - earlier:
                assert process.is_alive()
            time.sleep(chance.choice([0, 0.004 * chance.random()]))
        finally:
            process.kill()
            process.join()
        cut_short += bool(set(folder.glob(pattern)) - earlier)
        with ours, suppress(EOFError):
            while True:
                known |= [ours.recv()]
        assert progress_of(load_document(folder / "work.lscope").pages["segment"]) >= known["saved"]
    return cut_short


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(f"Nothing lost. {kill_repeatedly(Path(scratch), int(sys.argv[1]))} kills left a write unfinished.")
