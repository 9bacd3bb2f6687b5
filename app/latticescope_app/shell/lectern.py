"""The lecture that is open: its data, its file, and the copy that outlasts a crash."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import QWidget

from latticescope.operators import report
from latticescope_app.document import lectures
from latticescope_app.document.gathering import check_unchanged, gathered
from latticescope_app.document.lessons import Lesson, Step
from latticescope_app.document.page import Page
from latticescope_app.document.script import Archive
from latticescope_app.shell.filing import Filing
from latticescope_app.shell.lane import Lane
from latticescope_app.shell.locker import Locker
from latticescope_app.shell.outline import Outline, Steps
from latticescope_app.shell.questions import Button, ask
from latticescope_app.shell.recovery import DELAY_MS, offer_back
from latticescope_app.shell.session import Session

_UNTITLED = "Untitled lecture"


class Lectern(Outline):
    replaced = Signal()  # by another lecture, or by none
    captured = Signal()  # just before `changed`

    def __init__(self, window: QWidget, session: Session, filing: Filing, folder: Path) -> None:
        super().__init__(window)
        self._window, self._session, self._filing, self._folder = window, session, filing, folder
        self._locker = self._new_locker()
        self.path: Path | None = None
        self._saved: Steps = ()
        self._stamp = _stamp_of(None)  # of its file, as this window last read or wrote it
        self.lane = Lane("recovery of the lecture", self)
        self.lane.failed.connect(self._complain)
        self._delay = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._delay.timeout.connect(self._write_draft)
        session.closed.connect(self._close)

    @property
    def lesson(self) -> Lesson:
        return Lesson(title=self.path.stem if self.path else _UNTITLED, steps=self.steps)

    @property
    def is_saved(self) -> bool:
        return self.steps is self._saved or not self.steps

    @property
    def is_current(self) -> bool:
        """Whether a crash now would lose nothing."""
        return not self._delay.isActive() and not self.lane.is_busy

    def archive_of(self, page: Page) -> Archive | None:
        """Where a script finds the page's files once the lecture has been closed, if any are the lecture's."""
        held = {each for each in page.paths if Path(each).is_relative_to(self._locker.folder)}
        if not held:
            return None
        if self.path is None or not held <= {path for each in self._saved if each.page for path in each.page.paths}:
            raise ValueError("Save the lecture first, since the script reads this step's data from its file.")
        return Archive(self.path, self._locker.folder)

    def capture(self, *, updates: bool = False) -> None:
        """What is in front becomes a step after the chosen one, or else `updates` that one."""
        session, locker = self._session, self._locker
        session.leaving.emit()  # a field hands in its text
        if not session.is_ready:
            return session.complain("There is nothing to capture yet. Wait for the picture, or open an input.")
        if len(self.steps) >= lectures.MOST_STEPS and not updates:
            return session.complain(f"A lecture holds {lectures.MOST_STEPS:,} steps at most. Start another.")
        workspace, page, index = session.workspace, session.page, self.index
        known = [(each.page.source, each.page.attachments) for each in self.steps if each.page]

        def work() -> Iterator[Step]:
            try:
                kept = gathered(workspace, page, locker.make() / lectures.DATA)
                if (kept.source, kept.attachments) not in known:
                    check_unchanged(workspace, kept)
            except (OSError, ValueError) as error:
                raise OSError(f"Cannot capture this step. {error}") from None
            yield Step(workspace=workspace.name, title=workspace.title, page=kept)

        def receive(step: Step) -> None:
            if locker is not self._locker:
                return
            steps, at = list(self.steps), min(self.index + 1, len(self.steps))
            if updates and index < len(steps):
                steps[at := index] = replace(steps[index], workspace=step.workspace, page=step.page)
            else:
                steps.insert(at, step)
            with QSignalBlocker(self):
                self._edit(tuple(steps), at)
            self.captured.emit()
            self.changed.emit()
            self._filing.said.emit(f"{'Updated' if updates else 'Captured'} step {at + 1}")

        return session.files.append(work, receive)

    def _show(self, steps: Steps, index: int) -> None:
        if not self._delay.isActive():
            self._delay.start()
        super()._show(steps, index)

    # Opening and saving

    def start_afresh(self) -> None:
        if self.may_discard():
            self._take(self._new_locker(), ())

    def open(self, path: Path) -> None:
        """Nothing changes until it has been unpacked whole."""
        if not self.may_discard():
            return
        locker, before = self._new_locker(), self.steps

        def work() -> Iterator[Steps]:
            report(f"Reading {path.name}", 0)
            try:
                yield lectures.open_lecture(path, locker.make()).steps
            except Exception:
                locker.clear_out()
                raise

        def receive(steps: Steps) -> None:
            if self.steps is before or self.may_discard():
                self._take(locker, steps, path.absolute())
            else:
                locker.clear_out()

        self._session.files.append(work, receive)

    def may_discard(self) -> bool:
        if self.is_saved:
            return True
        question = f"Save {self.path.name if self.path else 'your lecture'} first?"
        answer = ask(self._window, question, Button.Save | Button.Discard | Button.Cancel, Button.Save)
        return answer == Button.Discard or (answer == Button.Save and self._save_now())

    def save(self, *, renames: bool = False) -> None:
        if path := self._target(renames):
            work, receive = self._saving(path)
            self._session.files.append(work, receive)

    def _save_now(self) -> bool:
        """As the lecture is about to go."""
        if (path := self._target(renames=False)) is None:
            return False
        work, receive = self._saving(path)
        try:
            receive(next(work()))
        except (OSError, ValueError) as error:
            self._session.complain(str(error))
        return self.is_saved

    def _target(self, renames: bool) -> Path | None:
        if not self.steps:
            self._session.complain("The lecture has no steps to save. Capture one first.")
            return None
        title, suggestion = "Save the lecture", self.path or self._filing.places.folder / f"lecture{lectures.SUFFIX}"
        if _stamp_of(self.path) not in (self._stamp, None):
            title = f"Save as, since {suggestion.name} has been changed elsewhere"
        elif self.path and not renames:
            return self.path
        return self._filing.places.choose_target(title, suggestion, {"LatticeScope lectures": [lectures.SUFFIX]})

    def _saving(self, path: Path) -> tuple[Callable[[], Iterator[None]], Callable[[None], None]]:
        steps, locker = self.steps, self._locker

        def work() -> Iterator[None]:
            lectures.save_lecture(path, steps, locker.folder, overwrite=True)
            yield

        def receive(_: None) -> None:
            if locker is self._locker:
                self._name(path.absolute(), steps)
                self._write_draft()
                self.changed.emit()
            self._filing.said.emit(f"Saved {path.name}")

        return work, receive

    def _name(self, path: Path | None, saved: Steps) -> None:
        self.path, self._saved, self._stamp = path, saved, _stamp_of(path)
        if path:
            self._filing.places.remember(path)

    def _take(self, locker: Locker, steps: Steps, path: Path | None = None) -> None:
        """The old lecture's data go after any saving that has been asked for."""
        old, self._locker = self._locker, locker
        self._restart(steps)
        self._name(path, steps if path else ())
        self.replaced.emit()
        self.changed.emit()

        def clear_out() -> Iterator[None]:
            old.clear_out()
            yield

        self._session.files.append(lambda: [None], lambda _: self.lane.append(clear_out, lambda _: None))

    def _new_locker(self) -> Locker:
        return Locker.new(self._folder, lectures.INDEX)

    # Crashes

    def offer(self) -> bool:
        return offer_back(self._window, self._locker, _question, self._restore)

    def _restore(self, locker: Locker) -> bool:
        try:
            steps = lectures.load_draft(locker.folder)
        except OSError as error:
            self._session.complain(str(error))
            return False
        if may_restore := self.may_discard():
            self._take(locker, steps)
        return may_restore

    def _write_draft(self) -> None:
        locker, steps, is_saved = self._locker, self.steps, self.is_saved

        def work() -> Iterator[None]:
            if is_saved:
                locker.path.unlink(missing_ok=True)
            else:
                lectures.save_draft(steps, locker.make())
            yield

        self.lane.append(work, lambda _: None)

    def _complain(self, cause: str) -> None:
        self._session.complain(f"The lecture would not outlast a crash, so save it soon. {cause}")

    def give_up(self) -> None:
        """The user has saved the lecture, or chosen to discard it, and the window is closing."""
        self._saved = self.steps

    def _close(self) -> None:
        self._delay.stop()
        self.lane.close()
        if self.is_saved:
            self._locker.empty()
        self._locker.release()


def _stamp_of(path: Path | None) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path and path.is_file() else None


def _question(locker: Locker) -> str:
    try:
        titles = [each.title for each in lectures.load_draft(locker.folder)]
    except OSError as error:
        return f"A lecture was left unsaved on {locker.when}. {error}"
    return f"Restore the lecture that was unsaved on {locker.when}?\n\nSteps: {', '.join(titles)[:300]}"
