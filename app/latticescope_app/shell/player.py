"""Plays a lesson or a lecture, while the user's own work waits aside."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, Qt, Signal

from latticescope_app.document.lessons import Lesson, Step
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Input
from latticescope_app.shell.session import Session
from latticescope_app.workspaces import workspaces


class Player(QObject):
    moved = Signal()  # to another step, or to none. Its page follows when its input has been read
    arrived = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.lesson: Lesson | None = None
        self.index = 0
        self.shown: Step | None = None  # the last to arrive, whose page stays while the next is read
        self._request = object()  # the newest. A clicker may be faster than the inputs are read

    @property
    def step(self) -> Step | None:
        return self.lesson.steps[self.index] if self.lesson else None

    def play(self, lesson: Lesson, index: int = 0) -> None:
        session, step = self._session, lesson.steps[index]
        self.lesson, self.index = lesson, index
        request = self._request = object()

        def work() -> Iterator[tuple[Page, Input]]:
            if request is self._request:
                try:
                    yield self._read(step)
                except (OSError, ValueError) as error:
                    raise OSError(f"Cannot show step {index + 1} of {lesson.title}. {error}") from None

        def receive(found: tuple[Page, Input]) -> None:
            if request is self._request:
                self.shown = step
                session.lend(step.workspace, *found)
                self.arrived.emit()

        session.files.append(work, receive)
        self.moved.emit()

    def _read(self, step: Step) -> tuple[Page, Input]:
        """On a worker."""
        if (workspace := workspaces().get(step.workspace)) is None:
            raise ValueError(f"There is no workspace {step.workspace!r}. Choose from {', '.join(workspaces())}.")
        source, given = step.source_in(workspace), self._session.given_to(workspace.name)
        if given is None or (given.source.sample != source.sample if source.sample else given.source != source):
            given = self._session.read(workspace, source)
        return step.page_in(workspace, given), given

    def revise(self, lesson: Lesson, index: int) -> None:
        """The step in front now stands here, perhaps with other words."""
        if self.shown is self.step:
            self.shown = lesson.steps[index]
        self.lesson, self.index = lesson, index
        self.moved.emit()

    def leave(self, *, at_once: bool = False) -> None:
        """A file that was opened during a step must not land in the user's own document, so it is waited for."""
        self.lesson, self._request = None, object()
        self.moved.emit()
        return self._session.take_back() if at_once else self._take_back()

    def _take_back(self) -> None:
        if self._session.files.is_busy:
            self._session.files.drained.connect(self._take_back, Qt.ConnectionType.SingleShotConnection)
        elif self.lesson is None:
            self._session.take_back()
