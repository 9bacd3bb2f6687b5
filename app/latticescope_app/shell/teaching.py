"""Ties the player, the lecture and presenting to their bars and their buttons."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QPushButton

from latticescope_app.document import lectures
from latticescope_app.document.lessons import Lesson, lessons, load_lesson
from latticescope_app.shell.caption import Caption
from latticescope_app.shell.chooser import Chooser
from latticescope_app.shell.highlight import Ring, control_names
from latticescope_app.shell.lecture_editor import LectureEditor
from latticescope_app.shell.stages import stage_key
from latticescope_app.views.controls import button

if TYPE_CHECKING:
    from latticescope_app.shell.window import Window


class Teaching(QObject):
    changed = Signal()

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._player, self._lectern = window, window.player, window.lectern
        self._presenter, self._filing = window.presenter, window.filing
        self._is_editing = self._has_arrived = False
        self.button = button("Lessons", self.choose, "lessons")
        self.button.setToolTip("Guided tours of the methods, and your own lectures (Ctrl+L)")
        self.caption = Caption(self._toggle_presenting, self.edit, self.leave)
        self.editor = LectureEditor(self._lectern, self._preview, self.leave)
        self.ring = Ring(window)
        self.caption.stepped.connect(self.go)
        self.editor.chosen.connect(self._choose_step)
        self._player.moved.connect(self._show)
        self._player.arrived.connect(self._arrive)
        self._presenter.changed.connect(self._show)
        self._lectern.changed.connect(self._follow_lecture)
        self._lectern.replaced.connect(self._take_up_lecture)
        self._lectern.captured.connect(self._caption_step)
        window.session.outcome_changed.connect(self._offer_controls)
        window.session.leaving.connect(self._pause)
        self._filing.teaching_chosen.connect(self._open)
        self._filing.save_lecture_instead = self._save_if_in_front
        window.recovery.offer_more = self._lectern.offer

    @property
    def plays_lecture(self) -> bool:
        return self._player.step is not None and self._player.step.page is not None

    # Playing

    def choose(self) -> None:
        ways = {"Open a lecture…": self.choose_lecture, "Make your own lecture": self.edit}
        if self._lectern.steps:
            ways = {
                "Open a lecture…": self.choose_lecture,
                "Play your lecture": self.play_lecture,
                "Edit it": self.edit,
            }
        Chooser(self._window, lessons().values(), self.play, ways).open()

    def play(self, lesson: Lesson, index: int = 0) -> None:
        if self._may_move():
            self._is_editing &= lesson.steps is self._lectern.steps
            self._has_arrived = False
            self._player.play(lesson, index)
            if self.plays_lecture:
                self._lectern.select(index)

    def play_lecture(self, index: int = 0) -> None:
        self.play(self._lectern.lesson, index)

    def go(self, steps: int) -> None:
        if (lesson := self._player.lesson) and 0 <= (index := self._player.index + steps) < len(lesson.steps):
            self.play(lesson, index)

    def advance(self, by: int) -> None:
        """Through the picture's stages, and past their end to another step."""
        session, panel = self._window.session, self._window.desk.panel
        if self._has_arrived and session.is_ready and (press := stage_key(panel.canvas, by)):
            before = session.page.view
            if not (hasattr(panel, "is_at_end") and panel.is_at_end(by)):
                press()
            if session.page.view != before:
                return
        self.go(by)

    def leave(self) -> None:
        if self._may_move():
            self._is_editing = False
            self._presenter.stop()
            self._player.leave()

    def present(self, *, from_start: bool = True) -> None:
        """A lecture that is being edited is played. A clicker may send this again, which changes nothing."""
        if not self._presenter.is_presenting:
            if self._is_editing and self._lectern.steps:
                self.play_lecture(0 if from_start else self._lectern.index)
            self._presenter.start()

    def _toggle_presenting(self) -> None:
        self._presenter.stop() if self._presenter.is_presenting else self.present()

    def _may_move(self) -> bool:
        return self._filing.may_leave_step(is_work=self.editor.isVisible())

    def _open(self, path: Path) -> None:
        if path.suffix.lower() == lectures.SUFFIX:
            if self._may_move():
                self._lectern.open(path)
            return
        try:
            self.play(load_lesson(path))
        except OSError as error:
            self._window.session.complain(str(error))

    def _pause(self) -> None:
        """Stages that are playing must not go on into the next step, or into the user's own work."""
        for each in self._window.desk.findChildren(QPushButton):
            if each.property("is_playing"):
                each.click()

    def _arrive(self) -> None:
        self._has_arrived = True
        self._show()
        if not self.editor.isVisible():
            self._window.desk.panel.canvas.setFocus()
        self._offer_controls()

    def _show(self) -> None:
        lesson, step, is_presenting = self._player.lesson, self._player.step, self._presenter.is_presenting
        self.editor.setVisible(self._is_editing and not is_presenting)
        if lesson and self.editor.isHidden():
            self.caption.show_step(lesson, self._player.index, can_edit=self.plays_lecture, is_presenting=is_presenting)
        self.caption.setVisible(lesson is not None and self.editor.isHidden())
        if not step and self._lectern.steps and not self.editor.isHidden():
            step = self._lectern.steps[self._lectern.index]
        elif not self._has_arrived:
            step = None
        self.ring.point_at(self._window.desks.get(step.workspace) if step else None, step.highlight if step else "")
        self.changed.emit()

    # Making a lecture

    def choose_lecture(self) -> None:
        if path := self._filing.places.choose_file("Open a lecture", "LatticeScope lectures", [lectures.SUFFIX]):
            self._filing.open(path, may_attach=False)

    def edit(self) -> None:
        self._is_editing = True
        self._presenter.stop()
        self._show()
        self._offer_controls()

    def start_lecture(self) -> None:
        if self._may_move():
            self._lectern.start_afresh()

    def capture(self) -> None:
        if not self._presenter.is_presenting:
            self.edit()
        self._lectern.capture()

    def _preview(self) -> None:
        if self._may_move():
            self._is_editing = False
            self.play_lecture(self._lectern.index)

    def _choose_step(self, index: int) -> None:
        if index >= 0:
            self.play_lecture(index)
        self.editor.show_steps()  # in case that was refused

    def _caption_step(self) -> None:
        """The picture already shows it, so the player need not."""
        self._filing.note_step_kept()
        if self.plays_lecture:
            self._player.revise(self._lectern.lesson, self._lectern.index)
        if self.editor.isVisible():
            self._offer_controls()
            self.editor.title.setFocus()
            self.editor.title.selectAll()

    def _offer_controls(self) -> None:
        if self.editor.isVisible() and not self.editor.highlight.view().isVisible():
            self.editor.offer_controls(control_names(self._window.desk))

    def _follow_lecture(self) -> None:
        """When a step is deleted, or its capture undone, the picture goes to the one that is chosen now."""
        lectern, shown = self._lectern, self._player.step
        if shown and self.plays_lecture:
            if not lectern.steps:
                self._player.leave()
            elif lectern.steps[lectern.index].page is shown.page:
                self._player.revise(lectern.lesson, lectern.index)
            else:
                self._player.play(lectern.lesson, lectern.index)
        self._show()

    def _take_up_lecture(self) -> None:
        """One from a file is played, and a new or a restored one is edited."""
        if self.plays_lecture:
            self._player.leave()
        if self._lectern.path:
            self._is_editing = False
            self.play_lecture()
        else:
            self.edit()

    def _save_if_in_front(self) -> bool:
        focused = self._window.focusWidget()
        if is_in_front := self.plays_lecture or bool(
            focused and self.editor.isVisible() and self.editor.isAncestorOf(focused)
        ):
            self._lectern.save()
        return is_in_front
