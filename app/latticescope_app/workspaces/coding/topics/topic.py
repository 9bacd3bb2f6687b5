"""How one topic is shown. An instance lasts for one state of the page."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope_app.document.page import Page
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.coding.drawing import Drawing
from latticescope_app.workspaces.coding.studies.study import place_of


@dataclass(frozen=True)
class Steps:
    """What the arrows and the player run through: an entry of the view."""

    key: str
    count: int
    now: int
    interval_ms: int = 600


class Topic:
    title: ClassVar[str]  # of the sheet

    def __init__(self, editor: Editor, page: Page, photo: Photo, findings: Any, index: int | None) -> None:
        self.editor, self.page, self.photo, self.findings = editor, page, photo, findings
        self.place: np.ndarray = place_of(photo, index)

    @property
    def caption(self) -> str:
        """Above the picture, with markup."""
        raise NotImplementedError

    @property
    def subject(self) -> str:
        """Beside the sheet's title."""
        return ""

    @property
    def hint(self) -> str:
        return "Click to pin it." if self.page.probe is None else "Pinned. Click to move it, or Esc to release it."

    @property
    def steps(self) -> Steps | None:
        return None

    def draw(self, drawing: Drawing) -> None:
        raise NotImplementedError

    def explain(self, notes: Notes) -> None:
        raise NotImplementedError

    def zoom(self, place: QPointF, area: QRectF, factor: float) -> None:
        """The wheel."""

    def swing(self, by: QPointF, area: QRectF) -> None:
        """A drag with the right button."""
