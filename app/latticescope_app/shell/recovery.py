"""Keeps a copy of unsaved work as it changes, and offers back the copies that a crash has left."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from latticescope_app.document.files import SUFFIX, load_document, save_document
from latticescope_app.shell.filing import Filing
from latticescope_app.shell.lane import Lane
from latticescope_app.shell.locker import Locker
from latticescope_app.shell.questions import Button, ask
from latticescope_app.shell.session import Session

DELAY_MS = 250  # so a drag writes four times a second, and not for each step
_NAME = f"work{SUFFIX}"
_ANSWERS = {Button.Yes: "Restore", Button.Discard: "Discard", Button.Cancel: "Later"}


class Recovery(QObject):
    def __init__(self, window: QWidget, session: Session, filing: Filing, folder: Path) -> None:
        super().__init__(window)
        self._window, self._session, self._filing = window, session, filing
        self._locker = Locker.new(folder, _NAME)
        self.offer_more: Callable[[], bool] = lambda: False  # of another kind of work
        self._has_copy = self._has_complained = False
        self.lane = Lane("recovery", self)
        self._delay = QTimer(self, singleShot=True, interval=DELAY_MS)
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
        """Returns whether a crash had left anything."""
        found = offer_back(self._window, self._locker, _question, self._restore)
        return self.offer_more() or found

    def give_up(self) -> None:
        """The user has saved the work, or chosen to discard it, and the window is closing."""
        self.lane.close()
        self._locker.empty()

    def _restore(self, locker: Locker) -> bool:
        """The window takes the locker over, so that the work is on disk throughout."""
        if not self._filing.may_discard():
            return False

        def take_over() -> None:
            own, self._locker, self._has_copy = self._locker, locker, True
            self.lane.append(partial(give_back, own), self._note_success)

        def give_back(own: Locker) -> Iterator[None]:
            own.clear_out()
            yield

        def let_go() -> None:
            if locker is not self._locker:
                locker.release()

        self._filing.restore(locker.path, take_over)
        self._session.files.drained.connect(let_go, Qt.ConnectionType.SingleShotConnection)
        return True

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


def offer_back(
    window: QWidget, own: Locker, question: Callable[[Locker], str], restore: Callable[[Locker], bool]
) -> bool:
    """Ask about each copy that was left, newest first, until one is restored. Returns whether there was any."""
    found = False
    for locker in own.left_behind():
        found = True
        answer = ask(window, question(locker), Button.Yes | Button.Discard | Button.Cancel, Button.Yes, _ANSWERS)
        if answer == Button.Yes and restore(locker):
            break
        if answer == Button.Discard:
            locker.empty()
        locker.release()
    return found


def _question(locker: Locker) -> str:
    try:
        pages = load_document(locker.path).pages.values()
    except OSError as error:
        return f"Work was left unsaved on {locker.when}. {error}"
    inputs = dict.fromkeys(each.source.label for each in sorted(pages, key=lambda each: not each.source.path))
    return f"Restore the work that was unsaved on {locker.when}?\n\nInputs: {', '.join(inputs)}"
