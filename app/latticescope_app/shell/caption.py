"""The bar under the picture, with a step's words and the way to the next."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from latticescope_app.document.lessons import Lesson, Step
from latticescope_app.views.controls import button, column, holding, label, row
from latticescope_app.views.strips import icon_button
from latticescope_app.views.theme import PADDING

_TITLE_WIDTH = 256  # so that the text begins where the picture does
_WORDS_HEIGHTS = 56, 150  # the least and the most. Longer words scroll


class Trail(QWidget):
    """A dash for each step, lit as far as the one in front."""

    def __init__(self) -> None:
        super().__init__()
        self._index, self._count = 0, 1
        self.setFixedHeight(3)

    def show_place(self, index: int, count: int) -> None:
        self._index, self._count = index, count
        self.update()

    def paintEvent(self, event: object) -> None:
        gap = 2 if self._count < 100 else 0
        pitch, palette = (self.width() + gap) / self._count, self.palette()
        with QPainter(self) as painter:
            for place in range(self._count):
                painter.setOpacity(1 if place <= self._index else 0.2)
                painter.fillRect(QRectF(place * pitch, 0, pitch - gap, self.height()), palette.highlight())


class Caption(QWidget):
    stepped = Signal(int)

    def __init__(self, present: Callable[[], object], edit: Callable[[], object], leave: Callable[[], object]) -> None:
        super().__init__()
        self._lesson: Lesson | None = None
        self._index = 0
        self.course, self.title = label(role="note"), label(role="title", wraps=True)
        self.text, self.to_try = label(role="words", wraps=True), label(role="try", wraps=True)
        self.count, self._trail = label(role="muted"), Trail()
        self.back = icon_button("back", "Previous step (Page Up)", lambda: self.stepped.emit(-1))
        self.next = button("Next", lambda: self.stepped.emit(1), "primary")
        self.next.setToolTip("Next step (Page Down)")
        self.next.setMinimumWidth(72)
        self.present, self.edit = button("Present", present), button("Edit", edit)
        self.present.setToolTip("Full screen, in large type (F5)")
        self.edit.setToolTip("Change this lecture's steps and captions")
        self.leave = button("Close", leave)
        self.leave.setToolTip("Go back to your own work")
        self._heading = holding(column(self.course, self.title, None, spacing=2))
        self._heading.setFixedWidth(_TITLE_WIDTH)
        self._words = holding(column(self.text, self.to_try, None, spacing=4))
        for each in self.course, self.title, self.text, self.to_try:
            each.setMinimumWidth(1)  # or one long word would widen the bar
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(holding(row(self._heading, self._words, spacing=PADDING), "panel"))
        ways = column(row(None, self.count, self.back, self.next), row(None, self.edit, self.present, self.leave), None)
        self._ways = holding(ways)
        self._ways.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        inner = holding(row(self._scroll, self._ways, spacing=2 * PADDING), "panel")
        inner.setContentsMargins(PADDING, 9, PADDING, 9)
        self.setLayout(column(self._trail, inner, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hide()

    def show_step(self, lesson: Lesson, index: int, *, can_edit: bool, is_presenting: bool) -> None:
        self._lesson, self._index, count = lesson, index, len(lesson.steps)
        self.course.setText(lesson.title)
        self.count.setText(f"{index + 1} of {count}")
        self.count.setMinimumWidth(self.count.fontMetrics().horizontalAdvance(f"{count} of {count}") + PADDING)
        self._trail.show_place(index, count)
        self.back.setEnabled(index > 0)
        self.next.setEnabled(index < count - 1)
        self.edit.setVisible(can_edit and not is_presenting)
        self.present.setText("Stop presenting" if is_presenting else "Present")
        for each in self.text, self.to_try:
            if each.property("large") != is_presenting:
                each.setProperty("large", is_presenting)
                each.style().polish(each)
        self._fit()

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def _fit(self) -> None:
        """As high as the lesson's longest words, so that the picture keeps its size from step to step."""
        if self._lesson:
            width = self.width() - self._ways.sizeHint().width() - _TITLE_WIDTH - 5 * PADDING
            needed = max(self._height_of(each, max(width, 1)) for each in self._lesson.steps)
            self._scroll.setFixedHeight(min(max(needed, _WORDS_HEIGHTS[0]), _WORDS_HEIGHTS[1]))
            self._write(self._lesson.steps[self._index])

    def _height_of(self, step: Step, width: int) -> int:
        self._write(step)
        words = self.text.heightForWidth(width) + (4 + self.to_try.heightForWidth(width)) * bool(step.to_try)
        return max(words, self.course.sizeHint().height() + 2 + self.title.heightForWidth(_TITLE_WIDTH))

    def _write(self, step: Step) -> None:
        self.title.setText(step.title)
        self.text.setText(step.text.strip())
        self.to_try.setText(f"Try it  ›  {step.to_try.strip()}")
        self.to_try.setVisible(bool(step.to_try))
