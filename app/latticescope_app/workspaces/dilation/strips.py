"""The buttons on the canvas: the topics above, and below them a topic's steps and choices."""

from functools import partial

from latticescope_app.views.controls import Choice, holding, row
from latticescope_app.views.panel import Editor
from latticescope_app.views.strips import Player, icon_button, lay_strips
from latticescope_app.workspaces.dilation.stage import Stage
from latticescope_app.workspaces.dilation.topics import TOPICS
from latticescope_app.workspaces.dilation.topics.topic import Topic
from latticescope_app.workspaces.dilation.workspace import CHOICES

_PLAY_MS = 700  # for each step


def chooser(editor: Editor, key: str) -> Choice:
    """The probe may have moved in another topic, so a new one starts from it."""
    return Choice(CHOICES[key], lambda name: editor.look(**{key: name}, **{"follow": 1} if key == "topic" else {}))


class Strips:
    def __init__(self, editor: Editor, canvas: Stage) -> None:
        self._editor, self._canvas, self.topics = editor, canvas, chooser(editor, "topic")
        self.choices = {key: chooser(editor, key) for topic in TOPICS.values() for key in topic.strip}
        self.back = icon_button("back", "Back (←)", partial(self.step, -1))
        self.player = Player(canvas, _PLAY_MS, self._play_next)
        self.next = icon_button("next", "Forward (→)", partial(self.step, 1))
        self._stepper = holding(row(self.back, self.player.button, self.next, spacing=2))
        lay_strips(canvas, row(self.topics), row(self._stepper, *self.choices.values(), spacing=14))
        canvas.stepped.connect(self.step)
        canvas.play_pressed.connect(self.player.toggle)
        for each in self.topics.buttons.values():
            each.clicked.connect(self.player.pause)

    def show_topic(self, topic: Topic) -> None:
        self.topics.show_value(topic.view["topic"])
        self._stepper.setVisible(bool(topic.steps))
        for key, choice in self.choices.items():
            choice.setVisible(key in topic.strip)
            choice.show_value(topic.view[key])

    def step(self, by: int) -> None:
        self.player.pause()
        if (topic := self._canvas.topic) and 0 <= topic.step + by < len(topic.steps):
            self._editor.look(**topic.steps[topic.step + by])

    def _play_next(self) -> bool:
        """It stops at the last step, and from there starts again."""
        if not ((topic := self._canvas.topic) and topic.steps):
            return False
        step = (topic.step + 1) % len(topic.steps)
        self._editor.look(**topic.steps[step])
        return step < len(topic.steps) - 1
