"""Train in a process of its own, so that a window can follow it and stay free of PyTorch."""

import multiprocessing
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Thread

from latticescope.operators import Cancelled, Watcher, watched
from latticescope.torch.job import Job, require_pytorch
from latticescope.torch.plan import Progress, checked_checkpoint

_GRACE_SECONDS = 3


class TrainingProcess:
    """Starts at once. Call `poll` now and then, and `stop` when it is no longer wanted."""

    def __init__(self, job: Job) -> None:
        checked_checkpoint(job.output, resume=job.resume, overwrite=job.overwrite)
        require_pytorch()
        self.job = job
        self.history: list[Progress] = []  # after resuming, with the earlier steps
        self.step, self.fraction = "Starting", 0.0
        self.task = ""  # a sentence, once the folder is read
        self.running, self.finished = True, False  # finished: the model is written
        self.error: str | None = None
        context = multiprocessing.get_context("spawn")
        self._news, theirs = context.Pipe(duplex=False)
        lifeline, self._lifeline = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(job, theirs, lifeline), daemon=True)
        self._process.start()
        theirs.close()
        lifeline.close()

    def poll(self, seconds: float = 0) -> bool:
        """Take in the news, waiting up to `seconds` for some. Returns whether there was any."""
        heard = False
        while self.running and self._news.poll(0 if heard else seconds):
            heard = True
            try:
                self._hear(*self._news.recv())
            except (EOFError, OSError):
                self.stop()
                if not self.finished and self.error is None:
                    self.error = f"Training ended unexpectedly, with status {self._process.exitcode}. Resume it."
        return heard

    def stop(self) -> None:
        """Its last checkpoint stays, to resume from."""
        self._lifeline.close()
        self._news.close()
        self._process.join(_GRACE_SECONDS)
        if self._process.is_alive():
            self._process.kill()
            self._process.join()
        self.running = False

    def _hear(self, kind: str, news: object) -> None:
        match kind, news:
            case "progress", Progress() as progress:
                self.history.append(progress)
                self.step, self.fraction = "Training", progress.step / progress.steps
            case "step", (str(step), float(fraction)):
                self.step, self.fraction = step, fraction
            case "task", str(task):
                self.task = task
            case "error", str(error):
                self.error = error
            case _:
                self.finished = True


def _work(job: Job, news: Connection, lifeline: Connection) -> None:
    watcher = Watcher(lambda step, fraction: news.send(("step", (step, float(fraction)))))

    def cancel_when_abandoned() -> None:
        with suppress(OSError):
            lifeline.poll(None)  # nothing is ever sent, so this waits until the other end closes
        watcher.cancelled.set()

    Thread(target=cancel_when_abandoned, daemon=True).start()
    with suppress(Cancelled, BrokenPipeError, KeyboardInterrupt), watched(watcher):
        try:
            job.run(lambda progress: news.send(("progress", progress)), lambda task: news.send(("task", task)))
            news.send(("finished", None))
        except (ValueError, OSError, MemoryError) as error:
            news.send(("error", str(error) or "Out of memory."))
