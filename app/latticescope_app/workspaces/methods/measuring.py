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

    def clear(self) -> None:
        self.own = _blank()
        with suppress(OSError):
            self.path.unlink()

    def measure_if_asked(self) -> None:
        """On a worker. It goes on from where it was stopped."""
        if not self.is_asked:
            return
        self.is_running, self.is_asked = True, False
        try:
            for grown in self.own.filled():
                self.own = grown
                with suppress(OSError):  # it can still be seen and exported
                    grown.write(self.path)
        finally:
            self.is_running = False


def _blank() -> WinnerMap:
    return WinnerMap(f"this computer ({cpu.describe()})")


MAPS = Maps()
