"""Search in a process of its own, which a window can follow through the study file."""

import multiprocessing
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread

from latticescope.operators import Cancelled, Watcher, watched
from latticescope.tuning.collection import require_unchanged
from latticescope.tuning.evaluation import Bench
from latticescope.tuning.problem import Problem
from latticescope.tuning.search import search


class SearchProcess:
    """Starts at once, and stops when it is told to or its owner ends. Call `poll` now and then."""

    def __init__(self, problem: Problem, path: Path, trials: int, device: str = "cpu") -> None:
        self.problem, self.step, self.fraction, self.error = problem, "Starting", 0.0, ""
        context = multiprocessing.get_context("spawn")
        self._news, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(path, trials, device, theirs), daemon=True)
        self._process.start()
        theirs.close()
        # A large problem would fill the pipe, and hold its sender up until the process had started.
        self._sender = Thread(target=self._tell, args=(problem,), daemon=True)
        self._sender.start()

    def poll(self) -> bool:
        """Take in the news. Returns whether it is still running."""
        is_running = self._process.is_alive()
        with suppress(EOFError, OSError):
            while self._news.poll():
                self.step, self.fraction, self.error = self._news.recv()
        if not is_running and not self._news.closed:
            self._news.close()
            if self._process.exitcode and not self.error:
                self.error = f"The search ended unexpectedly, with status {self._process.exitcode}. Resume it."
        return is_running

    def stop(self) -> None:
        """It ends at its next checkpoint, with every finished trial saved."""
        self._sender.join()
        self._tell(None)

    def _tell(self, message: object) -> None:
        with suppress(OSError):
            self._news.send(message)


def _work(path: Path, trials: int, device: str, news: Connection) -> None:
    watcher = Watcher(lambda step, fraction: news.send((step, float(fraction), "")))

    def cancel_when_told() -> None:
        with suppress(OSError):
            news.poll(None)  # a message, or the end of the pipe
        watcher.cancelled.set()

    with suppress(Cancelled, EOFError, ConnectionError, KeyboardInterrupt):
        problem = news.recv()
        Thread(target=cancel_when_told, daemon=True).start()
        try:
            with watched(watcher):
                require_unchanged(problem.items)
                search(problem, path, trials, bench=Bench(device=device))
        except (ValueError, OSError, MemoryError) as error:
            news.send(("", 0.0, str(error) or "Out of memory."))
