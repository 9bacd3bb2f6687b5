"""The buttons that lie on the canvas, and so stay when the panels are hidden: the topics, and the stages."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from latticescope_app.views.controls import Choice, button, column, holding, row
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import icon
from latticescope_app.workspaces.lattice.gestures import LatticeCanvas
from latticescope_app.workspaces.lattice.settings import CHOICES, place_of
from latticescope_app.workspaces.lattice.topics import TOPICS
from latticescope_app.workspaces.lattice.topics.topic import Topic

_PLAY_MS = 1400  # for each stage


def chooser(editor: Editor, key: str) -> Choice:
    return Choice(CHOICES[key], lambda name: editor.look(**{key: name}))


class Strips:
    def __init__(self, editor: Editor, canvas: LatticeCanvas) -> None:
        self._editor, self._key = editor, ""
        self.topics = chooser(editor, "topic")
        self.stages = {each.stepper: chooser(editor, each.stepper) for each in TOPICS.values() if each.stepper}
        self.back = _icon_button("back", "Back (←)", partial(self.step, -1))
        self.play = _icon_button("play", "Play or pause (Space)", self.toggle_playing)
        self.next = _icon_button("next", "Forward (→)", partial(self.step, 1))
        self._stepper = holding(row(self.back, self.play, self.next, *self.stages.values(), spacing=2), "strip")
        layout = column(_centred(holding(row(self.topics), "strip")), None, _centred(self._stepper))
        layout.setContentsMargins(0, 11, 0, 11)
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        canvas.setLayout(layout)
        self.timer = QTimer(canvas, interval=_PLAY_MS)
        self.timer.timeout.connect(partial(self._play_on, canvas))
        canvas.stepped.connect(self.step)
        canvas.play_pressed.connect(self.toggle_playing)
        for choice in self.topics, *self.stages.values():
            for each in choice.buttons.values():
                each.clicked.connect(self.pause)

    def show_topic(self, topic: Topic) -> None:
        self._key = topic.stepper
        self.topics.show_value(topic.view["topic"])
        self._stepper.setVisible(bool(self._key))
        for key, choice in self.stages.items():
            choice.setVisible(key == self._key)
            choice.show_value(topic.view[key])

    def step(self, by: int) -> None:
        self.pause()
        if self._key:
            self._go_to(self._place + by)

    def toggle_playing(self) -> None:
        if self.timer.isActive():
            self.pause()
        elif self._key:
            self.timer.start()
            self.play.setIcon(icon("pause"))
            self._go_to((self._place + 1) % len(CHOICES[self._key]))

    def pause(self) -> None:
        self.timer.stop()
        self.play.setIcon(icon("play"))

    @property
    def _place(self) -> int:
        return place_of(self._editor.page.view, self._key)

    def _go_to(self, place: int) -> None:
        names = list(CHOICES[self._key])
        if place >= len(names) - 1:
            self.pause()
        if 0 <= place < len(names):
            self._editor.look(**{self._key: names[place]})

    def _play_on(self, canvas: QWidget) -> None:
        """Another tab's page is not ours to step."""
        if self._key and canvas.isVisible() and canvas.isEnabled():
            self._go_to(self._place + 1)
        else:
            self.pause()


def _icon_button(name: str, tip: str, action: Callable[[], object]) -> QPushButton:
    made = button("", action)
    made.setIcon(icon(name))
    made.setToolTip(tip)
    made.setAccessibleName(tip)
    made.setFixedWidth(28)
    return made


def _centred(widget: QWidget) -> QLayout:
    return row(None, widget, None)
