"""The canvas: it draws the topic in view, and hands it the pointer."""

from typing import ClassVar

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QLineEdit

from latticescope.operators import Parameter
from latticescope_app.views.canvas import CLICK_SLACK_PX
from latticescope_app.views.editing import set_typed
from latticescope_app.views.panel import Editor
from latticescope_app.views.stepped_canvas import SteppedCanvas
from latticescope_app.workspaces.dilation.drawing import Drawing
from latticescope_app.workspaces.dilation.panes import PanePass
from latticescope_app.workspaces.dilation.paths import has_cells, trace_cells
from latticescope_app.workspaces.dilation.topics.topic import Drag, Topic

_FIELD_PX = 52


class Stage(SteppedCanvas):
    least_width = 600
    header, footer, smallest = 100, 46, (360, 320)
    gestures: ClassVar = {
        "Click": "Pin the probe, choose, or type over a number",
        "Drag": "Pan or move",
        "Scroll": "Zoom",
    }

    def __init__(self, editor: Editor) -> None:
        super().__init__("usage.frag")
        self.topic: Topic | None = None
        self.field = QLineEdit(self, alignment=Qt.AlignmentFlag.AlignCenter)
        self.field.hide()
        self.field.editingFinished.connect(self._typed)
        self.field.installEventFilter(self)
        self._editor, self._panes = editor, PanePass(self.screen_pass)
        self._typed_over: Parameter | None = None
        self._pressed_at: QPointF | None = None  # until the press turns out to be a drag
        self._drag: Drag | None = None

    def show_topic(self, topic: Topic | None) -> None:
        if type(topic) is not type(self.topic):
            self._close_field()
            self._drag = None
        self.topic = topic
        self.redraw()

    def prepare(self) -> bool:
        return self.topic is not None

    def draw_passes(self) -> None:
        assert self.topic is not None
        self._panes.draw(self.topic.panes(self.area), self.theme, self.devicePixelRatioF())

    def trace(self, painter: QPainter) -> None:
        assert self.topic is not None
        for pane in self.topic.panes(self.area):
            if has_cells(pane):
                trace_cells(Drawing(painter, self.theme, pane.area), pane)
            else:
                self.embed(painter, pane.area)

    def annotate(self, painter: QPainter) -> None:
        assert self.topic is not None
        drawing = Drawing(painter, self.theme, self.area)
        self.write_caption(painter, self.topic.caption)
        self.topic.draw(drawing)
        if self.pointer is not None:
            self.topic.point_at(drawing, self.pointer)
        drawing.labels.write(painter, self.theme["canvas"])

    # The pointer and the keys

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer, self._pressed_at, self._drag = None, event.position(), None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self.topic is None:
            return
        if not event.buttons():
            self.pointer = place
            is_field = self.topic.field_at(place, self.area)
            self.setCursor(Qt.CursorShape.IBeamCursor if is_field else Qt.CursorShape.ArrowCursor)
            self.hovered.emit(self.topic.pixel_at(place, self.area))
            self.update()
        elif self._pressed_at is not None and (place - self._pressed_at).manhattanLength() > CLICK_SLACK_PX:
            self._drag, self._pressed_at = self.topic.drag(self._editor, self._pressed_at, self.area), None
        if event.buttons() and self._drag:
            self._drag(place)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._pressed_at is not None and event.button() == Qt.MouseButton.LeftButton
        self._pressed_at = self._drag = None
        if self.topic and is_click:
            if field := self.topic.field_at(event.position(), self.area):
                self._open_field(*field)
            else:
                self.topic.click(self._editor, event.position(), self.area)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.topic:
            self.topic.scroll(self._editor, event.position(), self.area, 2 ** (event.angleDelta().y() / 360))

    # Typing over a number

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Esc abandons what was typed, before the window can take it for its own."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self._close_field()
            return True
        return False

    def _open_field(self, cell: QRectF, parameter: Parameter) -> None:
        wider = max(_FIELD_PX - cell.width(), 0) / 2
        self._typed_over = parameter
        self.field.setAccessibleName(parameter.label)
        self.field.setGeometry(cell.adjusted(-wider, 0, wider, 0).toRect())
        self.field.setText(f"{self._editor.page.parameters[parameter.name]:zg}")
        self.field.show()
        self.field.selectAll()
        self.field.setFocus()

    def _close_field(self) -> None:
        self._typed_over = None
        if self.field.hasFocus():
            self.setFocus()
        self.field.hide()

    def _typed(self) -> None:
        parameter = self._typed_over
        self._close_field()
        if parameter and self.field.isModified() and self.isVisible():
            set_typed(self._editor, f"Change {parameter.label.lower()}", parameter, self.field.text())
