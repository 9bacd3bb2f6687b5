"""The list of lessons."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QGridLayout, QPushButton, QScrollArea, QSizePolicy, QWidget

from latticescope_app.document.lessons import Lesson
from latticescope_app.views.controls import button, column, holding, label, row
from latticescope_app.views.theme import PADDING
from latticescope_app.workspaces import workspaces

_COLUMNS = 3
_CARD_SIZE = 340, 116


class Chooser(QDialog):
    """ways: the buttons under the lessons, by their text."""

    def __init__(
        self,
        parent: QWidget,
        lessons: Iterable[Lesson],
        play: Callable[[Lesson], object],
        ways: Mapping[str, Callable[[], object]],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lessons")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.cards = [self._card(number, each, partial(play, each)) for number, each in enumerate(lessons, 1)]
        grid = QGridLayout()
        grid.setSpacing(8)
        for place, card in enumerate(self.cards):
            grid.addWidget(card, *divmod(place, _COLUMNS))
        for key, by in (Qt.Key.Key_Up, -_COLUMNS), (Qt.Key.Key_Down, _COLUMNS):  # Qt would go along the row
            QShortcut(QKeySequence(key), self).activated.connect(partial(self._go, by))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(cards := holding(column(grid, None), "panel"))
        self.ways = {text: button(text, partial(self._take, action)) for text, action in ways.items()}
        advice = label("The controls stay live, and your own work waits until you close the lesson.", "muted")
        heading = row(label("Lessons", "title"), advice, None, spacing=PADDING)
        footer = row(*self.ways.values(), None, button("Close", self.reject))
        self.setLayout(column(heading, scroll, footer, spacing=PADDING))
        self.layout().setContentsMargins(*[16] * 4)  # type: ignore[union-attr]
        self.resize(cards.sizeHint().width() + 32, cards.sizeHint().height() + 110)

    def _card(self, number: int, lesson: Lesson, play: Callable[[], object]) -> QPushButton:
        tabs = dict.fromkeys(workspaces()[each.workspace].title for each in lesson.steps)
        facts = label(f"{len(lesson.steps)} steps  ·  {', '.join(tabs)}", "note")
        title, summary = label(lesson.title, "heading", wraps=True), label(lesson.summary, "muted", wraps=True)
        figure = label(str(number), "figure")
        figure.setFixedWidth(26)
        inside = row(column(figure, None), column(title, summary, None, facts, spacing=2))
        inside.setContentsMargins(PADDING, 9, PADDING, 9)
        card = button("", partial(self._take, play), "card")
        card.setLayout(inside)
        card.setAccessibleName(lesson.title)
        card.setAccessibleDescription(lesson.summary)
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        card.ensurePolished()
        card.setMinimumSize(_CARD_SIZE[0], max(_CARD_SIZE[1], inside.heightForWidth(_CARD_SIZE[0])))
        return card

    def _go(self, by: int) -> None:
        for place, card in enumerate(self.cards):
            if card.hasFocus() and place + by >= 0:
                self.cards[min(place + by, len(self.cards) - 1)].setFocus(Qt.FocusReason.TabFocusReason)
                break

    def _take(self, action: Callable[[], object]) -> None:
        self.accept()
        action()
