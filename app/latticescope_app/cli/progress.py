"""A progress bar on the terminal, for work that takes long enough to need one."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

from tqdm import tqdm

from latticescope.operators import Watcher, watched

_TICK_SECONDS = 0.1


class _Bar:
    """Follows the engine's reports, and Numba's of compiling."""

    def __init__(self, step: str) -> None:
        self.step, self.fraction, self.compiling = step, 0.0, 0
        self.finished = Event()

    def hear(self, step: str, fraction: float) -> None:
        self.step, self.fraction = step, fraction

    def notify(self, event: Any) -> None:
        self.compiling += 1 if event.is_start else -1

    def draw(self) -> None:
        """On a thread of its own, so that the clock runs during a library's long call."""
        layout = "{desc} {percentage:3.0f}%|{bar:24}| {elapsed}"
        with tqdm(total=1, bar_format=layout, delay=0.5, miniters=0, leave=False, disable=None) as bar:
            while not self.finished.wait(_TICK_SECONDS):
                bar.set_description_str(
                    "Compiling, on the first run only" if self.compiling else self.step, refresh=False
                )
                bar.n = self.fraction
                bar.update(0)


@contextmanager
def progress_bar(first_step: str) -> Iterator[None]:
    """Draws on standard error, and only if that is a terminal."""
    from numba.core import event

    event.Listener.register(_Bar)
    bar = _Bar(first_step)
    drawing = Thread(target=bar.draw)
    drawing.start()
    try:
        with watched(Watcher(bar.hear)), event.install_listener("numba:compile", bar):
            yield
    finally:
        bar.finished.set()
        drawing.join()
