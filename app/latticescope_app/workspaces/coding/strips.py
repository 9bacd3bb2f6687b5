"""The buttons on the canvas: the topics above, and below them a topic's steps and choices."""

from functools import partial

from latticescope_app.document.page import Page
from latticescope_app.views.controls import Choice, holding, row
from latticescope_app.views.panel import Editor
from latticescope_app.views.strips import Player, icon_button, lay_strips
from latticescope_app.workspaces.coding.settings import CHOICES
from latticescope_app.workspaces.coding.stage import Stage


class Strips:
    def __init__(self, editor: Editor, canvas: Stage) -> None:
        self._editor, self._canvas = editor, canvas
        self.choices = {
            key: Choice(CHOICES[key], partial(self._choose, key)) for key in ("topic", "panel", "report", "subject")
        }
        self.back = icon_button("back", "Back (←)", partial(self.step, -1))
        self.player = Player(canvas, 600, self._play_next)
        self.next = icon_button("next", "Forward (→)", partial(self.step, 1))
        self._stepper = holding(row(self.back, self.player.button, self.next, spacing=2))
        topics, *others = self.choices.values()
        lay_strips(canvas, row(topics), row(self._stepper, *others, spacing=14))
        canvas.stepped.connect(self.step)
        canvas.play_pressed.connect(self.player.toggle)

    def show_page(self, page: Page) -> None:
        """The choices follow the page, so that they are there while a topic is still being computed."""
        view, steps = page.view, self._canvas.topic and self._canvas.topic.steps
        is_classifier = view["topic"] == "Classifier"
        in_use = {
            "panel": view["topic"] == "Plane",
            "report": is_classifier,
            "subject": is_classifier and view["report"] == "Decision",
        }
        for key, choice in self.choices.items():
            choice.setVisible(in_use.get(key, True))
            choice.show_value(view[key])
        self._stepper.setVisible(bool(steps))
        if steps and steps.interval_ms != self.player.timer.interval():
            self.player.timer.setInterval(steps.interval_ms)

    def step(self, by: int) -> None:
        self.player.pause()
        if (topic := self._canvas.topic) and (steps := topic.steps):
            self._editor.look(**{steps.key: min(max(steps.now + by, 0), steps.count - 1)})

    def _choose(self, key: str, name: str) -> None:
        if key != "panel":
            self.player.pause()
        self._editor.look(**{key: name})

    def _play_next(self) -> bool:
        """It stops at the last step, and from there starts again."""
        if not ((topic := self._canvas.topic) and (steps := topic.steps)):
            return False
        self._editor.look(**{steps.key: (step := (steps.now + 1) % steps.count)})
        return step < steps.count - 1
