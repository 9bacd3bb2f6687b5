"""The canvas: it draws the topic in view under its caption, and hands it the pointer."""

from typing import ClassVar, Protocol

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from latticescope_app.views.notes import Notes
from latticescope_app.views.sketch import Sketch
from latticescope_app.views.stepped_canvas import SteppedCanvas
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.methods.settings import HUES


class Topic(Protocol):
    @property
    def caption(self) -> str: ...

    @property
    def heading(self) -> tuple[str, str, str]:
        """For the sheet."""

    def draw(self, sketch: Sketch) -> None: ...

    def explain(self, notes: Notes) -> None: ...

    def point_at(self, stage: "Stage", place: QPointF, *, clicks: bool) -> None: ...


class Stage(SteppedCanvas):
    least_width = 560
    header, footer, margin, smallest = 88, 44, 14, (320, 240)
    gestures: ClassVar = {"Click": "Pin the probe, or choose a square of the map", "← or →": "The last or next method"}

    def __init__(self) -> None:
        super().__init__("blank.frag")
        self.topic: Topic | None = None

    def show_topic(self, topic: Topic | None) -> None:
        self.topic = topic
        self.update()

    def prepare(self) -> bool:
        return True

    def annotate(self, painter: QPainter) -> None:
        if self.topic:
            self.write_caption(painter, self.topic.caption)
            self.topic.draw(Sketch(painter, self.theme, self.area))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.topic:
            self.topic.point_at(self, event.position(), clicks=bool(event.buttons() & Qt.MouseButton.LeftButton))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)


def hue_of(method: str, theme: Theme) -> QColor:
    return theme.nth("remainders", HUES[method])


def duration(seconds: float) -> str:
    return (
        f"{seconds:.1f} s"
        if seconds >= 1
        else f"{seconds * 1e3:.{2 if seconds < 1e-3 else 1 if seconds < 0.01 else 0}f} ms"
    )
