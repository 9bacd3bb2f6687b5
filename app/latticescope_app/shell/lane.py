"""A worker thread that runs one job at a time, and hands each thing that it yields to the interface thread."""

import logging
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from latticescope.operators import Cancelled, Watcher, watched

# A job that has shown nothing yet may run this long before a newer one stops it. Without it, a steady drag
# would cancel every job and the picture would never move.
_GRACE_SECONDS = 0.2
_NICENESS = 5  # a third of the share of a core that the interface thread gets


def apology_for(error: BaseException) -> str:
    return f"Something went wrong ({type(error).__name__}: {error}). Your work is intact."


def _yield_to_drawing() -> None:
    """Software OpenGL needs the same cores. Only on Linux is this for one thread, and for those that it starts."""
    if sys.platform == "linux":
        os.nice(_NICENESS)


@dataclass(eq=False)
class _Job:
    work: Callable[[], Iterable[Any]]
    receive: Callable[[Any], object]
    watcher: Watcher = field(default_factory=Watcher)
    started: float = 0
    has_yielded: bool = False
    is_outdated: bool = False


class Lane(QObject):
    progressed = Signal(str, float)
    failed = Signal(str)
    drained = Signal()
    _call = Signal(object)

    def __init__(self, name: str, parent: QObject, *, gives_way: bool = False) -> None:
        """If it `gives_way`, the window catches up at each report of progress. File codecs hold the GIL in between."""
        super().__init__(parent)
        self._gives_way, self._is_closed = gives_way, False
        self._thread = ThreadPoolExecutor(1, name, _yield_to_drawing)
        self._running: _Job | None = None
        self._waiting: deque[_Job] = deque()
        self._call.connect(self._invoke, Qt.ConnectionType.QueuedConnection)
        self._grace = QTimer(self, singleShot=True)
        self._grace.timeout.connect(self._stop_outdated)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def append(self, work: Callable[[], Iterable[Any]], receive: Callable[[Any], object]) -> None:
        """Run `work` after all that is already asked for."""
        self._waiting.append(_Job(work, receive))
        self._start_next()

    def prepend(self, work: Callable[[], Iterable[Any]], receive: Callable[[Any], object]) -> None:
        """Run `work` next."""
        self._waiting.appendleft(_Job(work, receive))
        self._start_next()

    def replace(
        self, work: Callable[[], Iterable[Any]], receive: Callable[[Any], object], *, is_patient: bool = False
    ) -> None:
        """The newest request wins. If it `is_patient`, the running job may first reach a result."""
        self._waiting.clear()
        if running := self._running:
            running.is_outdated = True
            remaining = 0 if running.has_yielded else running.started + _GRACE_SECONDS - time.perf_counter()
            if running.has_yielded or not is_patient:
                self._grace.start(max(round(remaining * 1000), 0))
        self.append(work, receive)

    def cancel(self) -> None:
        self._waiting.clear()
        if self._running:
            self._running.watcher.cancelled.set()

    def close(self) -> None:
        self._is_closed = True  # a closing window still sends events
        self.cancel()
        self._thread.shutdown()

    def _stop_outdated(self) -> None:
        if self._running and self._running.is_outdated:
            self._running.watcher.cancelled.set()

    def _start_next(self) -> None:
        if self._running is None and self._waiting and not self._is_closed:
            job = self._running = self._waiting.popleft()
            job.started, job.watcher.on_progress = time.perf_counter(), self._report
            self._thread.submit(self._run, job)

    def _report(self, step: str, fraction: float) -> None:
        """On the worker."""
        self.progressed.emit(step, fraction)
        if self._gives_way:
            caught_up = Event()
            self._call.emit(lambda: QTimer.singleShot(0, caught_up.set))
            caught_up.wait(_GRACE_SECONDS)

    def _run(self, job: _Job) -> None:
        """On the worker."""
        try:
            with watched(job.watcher):
                for value in job.work():  # a generator that is left early is closed here, on its own thread
                    job.has_yielded = True
                    self._call.emit(lambda value=value: job.watcher.cancelled.is_set() or job.receive(value))
                    if job.is_outdated:
                        break
        except Cancelled:
            pass
        except (ValueError, OSError, MemoryError) as error:
            self.failed.emit(str(error) or "Out of memory.")
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            self.failed.emit(apology_for(error))
        finally:
            self._call.emit(self._finish)

    def _invoke(self, action: Callable[[], object]) -> None:
        action()

    def _finish(self) -> None:
        self._running = None
        self._start_next()
        if self._running is None:
            self.drained.emit()
