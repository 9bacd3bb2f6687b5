"""Encoding runs on a thread of its own, while the interface thread draws or handles events."""

from concurrent.futures import Future, wait
from typing import TypeVar

from PySide6.QtCore import QCoreApplication

from latticescope_app.shell.snapshot import Tick

Result = TypeVar("Result")


def awaited(future: Future[Result], tick: Tick) -> Result:
    while not wait([future], 0.005).done:
        QCoreApplication.processEvents()
        tick()
    return future.result()
