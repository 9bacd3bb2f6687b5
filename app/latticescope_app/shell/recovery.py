"""Keeps a copy of unsaved work as it changes, and offers back the copies that a crash has left."""

import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from latticescope_app.document.files import SUFFIX, load_document, save_document
from latticescope_app.shell.filing import Filing
from latticescope_app.shell.lane import Lane
from latticescope_app.shell.questions import Button, ask
from latticescope_app.shell.session import Session

_DELAY_MS = 250  # so a drag writes four times a second, and not for each step
_NAME = f"work{SUFFIX}"
_ANSWERS = {Button.Yes: "Restore", Button.Discard: "Discard", Button.Cancel: "Later"}


class Locker:
    """A folder for one window's copy. Its lock lasts as long as that window's process, however that ends."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / _NAME
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # age alone does not make it stale

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def fill(self, write: Callable[[Path], None]) -> None:
        self.path.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.claim()  # first, or another window could take the folder for a crash's
        self.path.parent.mkdir(exist_ok=True)
        write(self.path)

    def empty(self) -> None:
        self.path.unlink(missing_ok=True)
        shutil.rmtree(self.path.parent, ignore_errors=True)

    def release(self) -> None:
        self._lock.unlock()


class Recovery(QObject):
    def __init__(self, window: QWidget, session: Session, filing: Filing, folder: Path) -> None:
        super().__init__(window)
        self._window, self._session, self._filing, self._folder = window, session, filing, folder
        self._locker = Locker(folder / secrets.token_hex(8))
        self._has_copy = self._has_complained = False
        self.lane = Lane("recovery", self)
        self._delay = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._delay.timeout.connect(self._write_if_free)
        self.lane.failed.connect(self._complain)
        session.history.changed.connect(self._note_change)
        session.history.own_stack.cleanChanged.connect(self._note_state)
        session.closed.connect(self._close)

    @property
    def is_current(self) -> bool:
        """Whether a crash now would lose nothing."""
        return not self._delay.isActive() and not self.lane.is_busy

    def offer(self) -> bool:
        """Ask about each copy that was left, newest first, until one is restored. Returns whether there was any."""
        found = False
        for locker in self._left_behind():
            found = True
            buttons = Button.Yes | Button.Discard | Button.Cancel
            answer = ask(self._window, _question(locker.path), buttons, Button.Yes, _ANSWERS)
            if answer == Button.Yes and self._filing.may_discard():
                self._restore(locker)
                break
            if answer == Button.Discard:
                locker.empty()
            locker.release()
        return found

    def give_up(self) -> None:
        """The user has saved the work, or chosen to discard it, and the window is closing."""
        self.lane.close()
        self._locker.empty()

    def _left_behind(self) -> Iterator[Locker]:
        lockers = [Locker(each) for each in self._folder.glob("*/") if each != self._locker.path.parent]
        for locker in sorted(lockers, key=lambda each: _written_at(each.path), reverse=True):
            if locker.claim() and locker.path.exists():
                yield locker
            elif locker.claim():  # the crash came during its first write
                locker.empty()
                locker.release()

    def _restore(self, locker: Locker) -> None:
        """The window takes the locker over, so that the work is on disk throughout."""

        def take_over() -> None:
            own, self._locker, self._has_copy = self._locker, locker, True
            self.lane.append(partial(give_back, own), self._note_success)

        def give_back(own: Locker) -> Iterator[None]:
            own.empty()
            own.release()
            yield

        def let_go() -> None:
            if locker is not self._locker:
                locker.release()

        self._filing.restore(locker.path, take_over)
        self._session.files.drained.connect(let_go, Qt.ConnectionType.SingleShotConnection)

    def _note_change(self) -> None:
        if not self._delay.isActive() and (self._has_copy or not self._session.history.own_stack.isClean()):
            self._delay.start()

    def _note_state(self, is_saved: bool) -> None:
        """At once after a save, or a crash would offer older work than the file has."""
        return self._write() if is_saved and self._has_copy else self._note_change()

    def _write_if_free(self) -> None:
        return self._delay.start() if self.lane.is_busy else self._write()

    def _write(self) -> None:
        locker, document, origin = self._locker, self._session.history.own_document, self._filing.origin
        is_unsaved = self._has_copy = not self._session.history.own_stack.isClean()

        def work() -> Iterator[None]:
            if is_unsaved:
                locker.fill(lambda path: save_document(path, document, origin=origin, overwrite=True))
            else:
                locker.empty()
            yield

        self.lane.append(work, self._note_success)

    def _note_success(self, _: None) -> None:
        self._has_complained = False

    def _complain(self, cause: str) -> None:
        if not self._has_complained:
            self._has_complained = True
            self._session.complain(f"Unsaved work would not outlast a crash, so save it soon. {cause}")

    def _close(self) -> None:
        self._session.history.own_stack.blockSignals(True)  # it calls itself clean as it is destroyed
        self._delay.stop()
        self.lane.close()
        self._locker.release()


def _written_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _question(path: Path) -> str:
    when = time.strftime("%d %B at %H:%M", time.localtime(_written_at(path))).lstrip("0")
    try:
        pages = load_document(path).pages.values()
    except OSError as error:
        return f"Work was left unsaved on {when}. {error}"
    inputs = dict.fromkeys(each.source.label for each in sorted(pages, key=lambda each: not each.source.path))
    return f"Restore the work that was unsaved on {when}?\n\nInputs: {', '.join(inputs)}"
