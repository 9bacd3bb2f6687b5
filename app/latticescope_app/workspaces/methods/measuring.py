"""This computer's own winner map. A worker fills it in while the window reads it, and it is kept between starts."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from latticescope.backend import cpu
from latticescope.backend.cache import cache_folder
from latticescope_app.workspaces.methods.winners import SHIPPED, WinnerMap


class Maps:
    def __init__(self) -> None:
        self.is_asked = self.is_running = False

    @cached_property
    def shipped(self) -> WinnerMap:
        return WinnerMap.read(SHIPPED)

    @cached_property
    def own(self) -> WinnerMap:
        with suppress(OSError, ValueError):
            if (stored := WinnerMap.read(self.path)).hardware == _blank().hardware:
                return stored
        return _blank()

    @property
    def path(self) -> Path:
        """Beside the kernels, so that a map of other kernels is never shown."""
        return cache_folder() / SHIPPED.name

    def named(self, name: str) -> WinnerMap:
        return self.shipped if name == "Shipped" else self.own

    def measure_if_asked(self) -> None:
        """On a worker. It goes on from where it was stopped, and starts a whole map afresh."""
        if not self.is_asked:
            return
        self.is_running, self.is_asked = True, False
        try:
            self.own = _blank() if self.own.is_whole else self.own
            for self.own in self.own.filled():  # noqa: B020
                with suppress(OSError):  # it can still be seen and exported
                    self.own.write(self.path)
        finally:
            self.is_running = False


def _blank() -> WinnerMap:
    return WinnerMap(f"this computer ({cpu.describe()})")


MAPS = Maps()
