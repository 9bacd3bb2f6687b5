"""The Dilation workspace in the window."""

import weakref
from functools import cached_property

from PySide6.QtWidgets import QWidget

from latticescope_app.document.page import Page
from latticescope_app.views.controls import Choice, column, holding, label
from latticescope_app.views.figures import Heading, Sheet
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import PADDING, Theme
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.stage import Stage
from latticescope_app.workspaces.dilation.strips import Strips, chooser
from latticescope_app.workspaces.dilation.studies.study import Explanation, Found
from latticescope_app.workspaces.dilation.topics import TOPICS
from latticescope_app.workspaces.dilation.topics.topic import Topic
from latticescope_app.workspaces.dilation.workspace import study_of


class Group(QWidget):
    """One topic's part of the controls."""

    def __init__(self, editor: Editor, topic: type[Topic]) -> None:
        super().__init__()
        self.choices: dict[str, Choice] = {key: chooser(editor, key) for key in topic.headings}
        self.own = topic.controls(editor) if topic.controls else None
        headed = [column(label(topic.headings[key], "heading"), each) for key, each in self.choices.items()]
        own, hint = [self.own] if self.own else [], [label(topic.hint, "note", wraps=True), None] if topic.hint else []
        self.setLayout(column(*headed, *own, *hint, spacing=PADDING))

    def show_page(self, page: Page, scene: Scene) -> None:
        for key, choice in self.choices.items():
            choice.show_value(page.view[key])
        if self.own:
            self.own.show_page(page, weakref.proxy(scene))  # or, once hidden, it would keep an old photo alive


class DilationPanel:
    """A topic's buttons and fields are built when it is first shown, so that the window starts without them."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._scene: Scene
        self._found: Found | None = None
        self._explanation: Explanation | None = None
        self._drawn: object = None
        self._noted: object = None
        self.groups: dict[str, Group] = {}
        self.canvas, self.notes, self._column = Stage(editor), Notes(), column()
        self.controls, self.sheet = holding(self._column), Sheet(Heading(""), [self.notes])

    @cached_property
    def strips(self) -> Strips:
        return Strips(self._editor, self.canvas)

    def show_input(self, given: Scene) -> None:
        self._scene, self._found, self._explanation, self._drawn = given, None, None, None
        self.canvas.show_topic(None)

    def show_page(self, page: Page) -> None:
        if (name := page.view["topic"]) not in self.groups:
            self.groups[name] = Group(self._editor, TOPICS[name])
            self._column.addWidget(self.groups[name])
            self.show_theme(self.canvas.theme)
        for each, group in self.groups.items():
            group.setVisible(each == name)
        self.groups[name].show_page(page, self._scene)
        self._show()

    def show_outcome(self, outcome: Found) -> None:
        self._found = outcome
        self._show()

    def show_explanation(self, explanation: Explanation | None) -> None:
        self._explanation = explanation
        if explanation or self.canvas.isEnabled():
            self._show()

    def show_theme(self, theme: Theme) -> None:
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)
        for group in self.groups.values():
            if group.own:
                group.own.show_theme(theme)

    def _show(self) -> None:
        """Until the workers have caught up with a new topic, the old one stays."""
        if (found := self._found) is None:
            return
        page, explanation, details = self._editor.page, self._explanation, None
        study, index = study_of(page), explanation.index if explanation and page.probe is None else page.probe
        if study.explains and index is not None:
            if explanation is None:
                return
            found, index, details = explanation.found, explanation.index, explanation.details
        if found.page.view["topic"] != page.view["topic"]:
            return
        # A frame with a slider's new value and its old findings would only hold up the next.
        is_current = study.wanted(found.page) == study.wanted(page)
        parameters = page.parameters if is_current or not self.canvas.topic else self.canvas.topic.page.parameters
        shown = found, index, explanation if study.explains else None, page.probe, parameters
        if (drawn := (*shown, page.view)) != self._drawn:
            self._drawn, topic = (
                drawn,
                TOPICS[study.name].suited_to(found.findings)(page, self._scene, found, index, details),
            )
            self.canvas.show_topic(topic)
            self.strips.show_topic(topic)
            # Moving the camera changes nothing else.
            if (
                noted := (*shown, topic.pixel, [page.view[key] for key in (*study.choices, *study.view)])
            ) != self._noted:
                self._noted = noted
                self.notes.rewrite(topic.explain)
                self.sheet.show_heading(topic.title, topic.remark, topic.subject)
