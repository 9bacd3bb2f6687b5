"""What a topic tells the canvas, the sheet and the controls. One is made for each state, and never changes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QWidget

from latticescope.operators import Parameter
from latticescope_app.document.page import Page
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.dilation.drawing import Drawing
from latticescope_app.workspaces.dilation.panes import Pane
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.study import Found

Drag = Callable[[QPointF], object]  # is given each new place of the pointer


class Controls(QWidget):
    """A topic's own, under its sliders."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor

    def show_page(self, page: Page, scene: Scene) -> None:
        """For those that show any of it."""

    def show_theme(self, theme: Theme) -> None:
        """For what the style sheet does not colour."""


class Topic:
    title: ClassVar[str]  # of the sheet
    hint: ClassVar[str] = ""  # under the controls
    controls: ClassVar[type[Controls] | None] = None
    strip: ClassVar[tuple[str, ...]] = ()  # the choices that lie at the foot of the canvas
    headings: ClassVar[Mapping[str, str]] = {}  # those that lie among the controls, with a heading for each

    def __init__(self, page: Page, scene: Scene, found: Found, index: int | None, details: Any) -> None:
        """`found` may be of an earlier page than `page`, while a slider moves."""
        self.page, self.view, self.scene, self.found = page, page.view, scene, found
        self.findings: Any = found.findings
        self.index, self.details = index, details  # of the probe; None while there is none

    @classmethod
    def suited_to(cls, findings: Any) -> "type[Topic]":
        """Another topic may stand in, to say why there is nothing to show."""
        return cls

    @property
    def pixel(self) -> tuple[int, int]:
        """(x, y) of the probe, or else of the middle of the view."""
        if self.index is not None:
            return self.scene.pixel(self.index)
        (across, down), width, height = self.view["centre"], self.scene.width, self.scene.height
        return min(max(int(across * width), 0), width - 1), min(max(int(down * height), 0), height - 1)

    @property
    def caption(self) -> str:
        """Two or three lines over the canvas, with HTML's <b>, <i> and <sub>."""
        raise NotImplementedError

    @property
    def remark(self) -> str:
        """To the right of the sheet's title."""
        return "({}, {})".format(*self.pixel)

    @property
    def subject(self) -> str:
        """Under it."""
        if self.page.probe is not None:
            return "Pinned. Click to move it, or Esc to release it."
        return "Point at the picture, and click to pin the probe."

    # Steps, for the arrow keys and the play button

    @property
    def steps(self) -> Sequence[Mapping[str, Any]]:
        """Each as entries of the view."""
        return ()

    @property
    def step(self) -> int:
        return 0

    # What is drawn, from the bottom up. `area` is what the caption and the buttons leave free.

    def panes(self, area: QRectF) -> list[Pane]:
        return []

    def draw(self, drawing: Drawing) -> None:
        raise NotImplementedError

    def point_at(self, drawing: Drawing, place: QPointF) -> None:
        """Label what is under the pointer."""

    def explain(self, notes: Notes) -> None:
        raise NotImplementedError

    # The pointer

    def pixel_at(self, place: QPointF, area: QRectF) -> int | None:
        """The photo's pixel there, for the probe."""
        return None

    def field_at(self, place: QPointF, area: QRectF) -> tuple[QRectF, Parameter] | None:
        """A number that a click lets the user type over."""
        return None

    def click(self, editor: Editor, place: QPointF, area: QRectF) -> None:
        if (index := self.pixel_at(place, area)) is not None:
            editor.pin(index)

    def drag(self, editor: Editor, start: QPointF, area: QRectF) -> Drag | None:
        return None

    def scroll(self, editor: Editor, place: QPointF, area: QRectF, factor: float) -> None:
        """`factor` is above 1 to zoom in."""
