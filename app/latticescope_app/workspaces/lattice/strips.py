"""The buttons that lie on the canvas, and so stay when the panels are hidden: the topics, and the stages."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from latticescope_app.views.controls import Choice, button, row
from latticescope_app.views.panel import Editor
from latticescope_app.views.strips import Player, icon_button, lay_strips
from latticescope_app.workspaces.lattice.gestures import LatticeCanvas
from latticescope_app.workspaces.lattice.settings import CHOICES, STEPPERS, TOUR, place_in_tour, place_of

_PLAY_MS = 1400  # for each stage
_SCENES = "topic", "space"


def chooser(editor: Editor, key: str) -> Choice:
    """Another topic or space has another scale, so its camera starts from the point."""
    return Choice(CHOICES[key], lambda name: editor.look(**{key: name}, **{"follow": 1} if key in _SCENES else {}))


class Strips:
    def __init__(self, editor: Editor, canvas: LatticeCanvas) -> None:
        self._editor = editor
        self.topics = chooser(editor, "topic")
        self.stages = {key: chooser(editor, key) for key in STEPPERS.values()}
        self.back = icon_button("back", "Back (←)", partial(self.step, -1))
        self.player = Player(canvas, _PLAY_MS, self._play_next)
        self.next = icon_button("next", "Forward (→)", partial(self.step, 1))
        self.begin = button("Take the tour  →", partial(self.step, 1), "primary")
        stepper = row(self.back, self.player.button, self.next, self.begin, *self.stages.values(), spacing=2)
        lay_strips(canvas, row(self.topics), stepper)
        canvas.stepped.connect(self.step)
        canvas.play_pressed.connect(self.player.toggle)
        for choice in self.topics, *self.stages.values():
            for each in choice.buttons.values():
                each.clicked.connect(self.player.pause)

    def show_view(self, view: Mapping[str, Any]) -> None:
        stepper, place = STEPPERS.get(view["topic"]), place_in_tour(view)
        self.topics.show_value(view["topic"])
        for key, choice in self.stages.items():
            choice.setVisible(key == stepper)
            choice.show_value(view[key])
        self.player.button.setVisible(bool(stepper))
        self.back.setVisible(place > 0)
        self.next.setVisible(0 < place < len(TOUR) - 1)
        self.begin.setVisible(place == 0)

    def step(self, by: int) -> None:
        """Beyond a topic's last stage lies the next topic."""
        self.player.pause()
        view = self._editor.page.view
        if 0 <= (place := place_in_tour(view) + by) < len(TOUR):
            self._editor.look(**TOUR[place], **{} if TOUR[place]["topic"] == view["topic"] else {"follow": 1})

    def _play_next(self) -> bool:
        """It stops at the topic's last stage, and from there starts again."""
        view = self._editor.page.view
        if (key := STEPPERS.get(view["topic"])) is None:
            return False
        names = list(CHOICES[key])
        name = names[(place_of(view, key) + 1) % len(names)]
        self._editor.look(**{key: name})
        return name != names[-1]
