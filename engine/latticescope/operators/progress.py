"""Progress and cancelling, for whoever is watching the current thread's work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Event


class Cancelled(Exception):
    """Raised inside work whose `Watcher` has been cancelled."""


@dataclass
class Watcher:
    """Hears a step's name and the fraction of it that is done, and can stop the work from any thread."""

    on_progress: Callable[[str, float], None] = lambda step, fraction: None
    cancelled: Event = field(default_factory=Event)


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """Let `watcher` follow the work that this thread does inside the block."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def hushed() -> Iterator[None]:
    """For a part of a longer step. It can still be cancelled, and its own reports go unheard."""
    watcher = _watcher.get()
    with watched(Watcher() if watcher is None else Watcher(cancelled=watcher.cancelled)):
        yield


def checkpoint() -> None:
    """Stop here if the work is no longer wanted. Called between kernel launches."""
    watcher = _watcher.get()
    if watcher is not None and watcher.cancelled.is_set():
        raise Cancelled


def report(step: str, fraction: float) -> None:
    """Say that `fraction` of `step`, such as "Filtering", is done. Also a checkpoint."""
    checkpoint()
    watcher = _watcher.get()
    if watcher is not None:
        watcher.on_progress(step, fraction)


def pause(seconds: float) -> None:
    """Wait before work that is worth doing only if nothing cancels it first."""
    watcher = _watcher.get()
    if watcher is not None and watcher.cancelled.wait(seconds):
        raise Cancelled
