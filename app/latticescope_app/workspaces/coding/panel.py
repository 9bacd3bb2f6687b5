"""The Coding workspace in the window."""

from functools import cached_property

from latticescope_app.document.page import Page
from latticescope_app.views.controls import column, holding
from latticescope_app.views.figures import Heading, Sheet
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.photo import Photo
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.coding.controls import Controls
from latticescope_app.workspaces.coding.stage import Stage
from latticescope_app.workspaces.coding.strips import Strips
from latticescope_app.workspaces.coding.studies.classifier import training_of
from latticescope_app.workspaces.coding.studies.study import Found
from latticescope_app.workspaces.coding.topics import TOPICS

_UNTRAINED = "Not trained yet. Training goes on while you look elsewhere; if it has stopped, press Train."


class CodingPanel:
    """Its buttons are built when it is first shown, so that the window starts without them."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._photo: Photo
        self._found: Found | None = None
        self._hovered: int | None = None
        self._drawn: object = None
        self.canvas, self.notes, self._column = Stage(), Notes(), column()
        self.leading, self.controls = [holding(self._column)], holding(column(None))
        self.sheet = Sheet(Heading(""), [self.notes])

    @cached_property
    def strips(self) -> Strips:
        return Strips(self._editor, self.canvas)

    @cached_property
    def choices(self) -> Controls:
        self._column.addWidget(controls := Controls(self._editor))
        return controls

    def show_input(self, given: Photo) -> None:
        self._photo, self._found, self._hovered = given, None, None

    def show_page(self, page: Page) -> None:
        self.choices.show_page(page)
        self._hovered = self._hovered if page.probe is None else page.probe
        self._show()

    def show_outcome(self, outcome: Found) -> None:
        self._found = outcome
        self._show()

    def show_explanation(self, explanation: int | None) -> None:
        """A released probe stays where it last was."""
        if explanation is not None and explanation != self._hovered:
            self._hovered = explanation
            self._show()

    def show_theme(self, theme: Theme) -> None:
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)

    def _show(self) -> None:
        page, found, notice = self._editor.page, self._found, ""
        if found and found.page.view["topic"] != page.view["topic"]:
            found = None
        if page.view["topic"] == "Classifier" and not (found and training_of(found.page) == training_of(page)):
            notice = _UNTRAINED
        # The descriptor's frame comes with its codes, and one before it would only hold that up.
        view = [value for key, value in page.view.items() if key != "point"]
        if (drawn := (found, notice, self._hovered, page.probe, view)) == self._drawn:
            return
        self._drawn = drawn
        topic = None
        if found:
            topic = TOPICS[type(found.findings)](self._editor, page, self._photo, found.findings, self._hovered)
        self.canvas.show_topic(topic, notice)
        self.strips.show_page(page)
        self.notes.rewrite(topic.explain if topic and not notice else lambda notes: None)
        self.sheet.show_heading(*((topic.title, topic.subject, topic.hint) if topic and not notice else [""] * 3))
