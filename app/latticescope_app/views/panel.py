"""A workspace's part of the window, and how it changes the document."""

from collections.abc import Callable
from typing import Any, Protocol

from PySide6.QtWidgets import QWidget

from latticescope_app.document.page import Page, Source
from latticescope_app.views.canvas import Canvas
from latticescope_app.views.figures import Sheet
from latticescope_app.views.theme import Theme


class Editor(Protocol):
    """The page in front."""

    @property
    def page(self) -> Page: ...

    def edit(self, name: str, *, gesture: object = None, **changes: Any) -> None:
        """Change fields of the page, as a step of undo called `name`. Edits with one `gesture` are one step."""

    def look(self, **view: Any) -> None:
        """Change entries of the page's view."""

    def hover(self, index: int | None) -> None:
        """Preview the probe, unless it is pinned."""

    def pin(self, index: int | None) -> None: ...

    def complain(self, message: str) -> None: ...

    def open_page(self, workspace: str, source: Source, change: Callable[[Page], Page]) -> None:
        """Go to another workspace and open `source` there, as a step of undo. `change` runs on a worker."""


class Panel(Protocol):
    """Built from an `Editor`. It keeps no state that matters: it shows what it is given, in this order.

    It may also have `leading`, widgets that go above the sliders. If → or ← would go round or leave the topic,
    `is_at_end(1 or -1)` says so, and a lesson then changes its step.
    """

    canvas: Canvas
    controls: QWidget  # goes under the sliders
    sheet: Sheet  # the mechanism, beside the canvas

    def show_input(self, given: Any) -> None: ...

    def show_page(self, page: Page) -> None: ...

    def show_outcome(self, outcome: Any) -> None: ...

    def show_explanation(self, explanation: Any | None) -> None: ...

    def show_theme(self, theme: Theme) -> None: ...
