"""The Lattice workspace in the window."""

from functools import cached_property

import numpy as np

from latticescope.operators import Probe
from latticescope_app.document.page import Page
from latticescope_app.views.controls import column, holding
from latticescope_app.views.editing import set_parameters
from latticescope_app.views.figures import Heading, Sheet
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.controls import Controls
from latticescope_app.workspaces.lattice.gestures import LatticeCanvas
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.settings import (
    COORDINATES,
    FREE,
    FURTHEST_SIGMAS,
    TOUR,
    place_in_tour,
    stages_to_play,
)
from latticescope_app.workspaces.lattice.signals import Signals
from latticescope_app.workspaces.lattice.strips import Strips
from latticescope_app.workspaces.lattice.studies import Study
from latticescope_app.workspaces.lattice.topics import topic_of
from latticescope_app.workspaces.lattice.topics.topic import Topic


class LatticePanel:
    """Its buttons and fields are built when it is first shown, so that the window starts without them."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._given: Signals
        self._study: Study | None = None
        self._probe: Probe | None = None
        self._noted: object = None
        self.canvas, self.notes, self._column = LatticeCanvas(), Notes(), column()
        self.controls, self.sheet = holding(self._column), Sheet(Heading(""), [self.notes])
        self.canvas.point_moved.connect(self._move_point)
        self.canvas.clicked.connect(self._follow_sample)

    @cached_property
    def strips(self) -> Strips:
        return Strips(self._editor, self.canvas)

    @cached_property
    def fields(self) -> Controls:
        made = Controls(self._editor, self._place_point)
        self._column.addWidget(made)
        return made

    def show_input(self, given: Signals) -> None:
        self._given, self._study, self._probe = given, None, None
        self.canvas.show_topic(None)

    def show_page(self, page: Page) -> None:
        self._show()

    def show_outcome(self, outcome: Study) -> None:
        self._study = outcome
        self._show()

    def show_explanation(self, explanation: Probe | None) -> None:
        self._probe = explanation
        if explanation or self.canvas.isEnabled():
            self._show()

    def show_theme(self, theme: Theme) -> None:
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)

    def stages(self) -> list[dict[str, str]]:
        return stages_to_play(self._editor.page.view)

    def is_at_end(self, by: int) -> bool:
        view = self._editor.page.view
        return not 0 <= (place := place_in_tour(view) + by) < len(TOUR) or TOUR[place]["topic"] != view["topic"]

    def _show(self) -> None:
        """Until the workers have caught up with a new topic, the old one stays."""
        if (study := self._study) is None or study.page.view["topic"] != (page := self._editor.page).view["topic"]:
            return
        topic = topic_of(page, self._given, study, self._probe)
        self.canvas.show_topic(topic)
        # Moving the camera changes nothing else.
        if (noted := (study, self._probe, page.parameters, page.probe, topic.stage_names)) != self._noted:
            self._noted = noted
            self._show_around_canvas(topic)

    def _show_around_canvas(self, topic: Topic) -> None:
        self.strips.show_view(topic.view)
        self.fields.show_topic(topic)
        self.notes.rewrite(topic.explain)
        self.sheet.show_heading(topic.title, f"d = {topic.dimensions}", topic.subject)

    def _move_point(self, position: np.ndarray, gesture: object = None) -> None:
        """The coordinates beyond the topic's d stay as they are."""
        assert self.canvas.topic is not None
        point = np.r_[position, self.canvas.topic.point[len(position) :]].clip(-FURTHEST_SIGMAS, FURTHEST_SIGMAS)
        set_parameters(self._editor, "Move the point", [FREE, *COORDINATES], [1, *point.tolist()], gesture)

    def _place_point(self, position: np.ndarray) -> None:
        self._move_point(position)
        self._editor.look(follow=1)

    def _follow_sample(self) -> None:
        set_parameters(self._editor, "Follow a sample", [FREE], [0])
        self._editor.look(follow=1)
