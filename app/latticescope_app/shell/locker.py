"""Folders for unsaved work, which tell a running window's from those that a crash has left."""

import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QLockFile


class Locker:
    """A folder for one window's copy. Its lock lasts as long as that window's process, however that ends."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.path = folder, folder / name
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # age alone does not make it stale

    @classmethod
    def new(cls, parent: Path, name: str) -> "Locker":
        return cls(parent / secrets.token_hex(8), name)

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def make(self) -> Path:
        self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.claim()  # first, or another window could take the folder for a crash's
        self.folder.mkdir(exist_ok=True)
        return self.folder

    def fill(self, write: Callable[[Path], None]) -> None:
        self.make()
        write(self.path)

    def empty(self) -> None:
        self.path.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def release(self) -> None:
        self._lock.unlock()

    def clear_out(self) -> None:
        self.empty()
        self.release()

    @property
    def written_at(self) -> float:
        try:
            return self.path.stat().st_mtime
        except OSError:
            return 0

    @property
    def when(self) -> str:
        return time.strftime("%d %B at %H:%M", time.localtime(self.written_at)).lstrip("0")

    def left_behind(self) -> Iterator["Locker"]:
        """Its neighbours that hold a copy and belong to no window, claimed, and the newest first."""
        others = [Locker(each, self.path.name) for each in self.folder.parent.glob("*/") if each != self.folder]
        for locker in sorted(others, key=lambda each: each.written_at, reverse=True):
            if locker.claim() and locker.path.exists():
                yield locker
            elif locker.claim():  # nothing was unsaved, or the crash came during the first write
                locker.clear_out()
