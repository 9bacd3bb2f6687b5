"""The Methods workspace in the window."""

from functools import partial

from PySide6.QtCore import QTimer

from latticescope_app.document.page import Page
from latticescope_app.views.controls import Choice, button, column, holding, label, row
from latticescope_app.views.figures import Heading, Sheet
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.strips import lay_strips
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.methods.chart import Chart
from latticescope_app.workspaces.methods.measuring import MAPS
from latticescope_app.workspaces.methods.panes import Panes
from latticescope_app.workspaces.methods.scatter import Scatter
from latticescope_app.workspaces.methods.settings import CHOICES
from latticescope_app.workspaces.methods.stage import Stage, Topic
from latticescope_app.workspaces.methods.winners import CELLS
from latticescope_app.workspaces.methods.workspace import Compared, Explanation, shows_map

_POLL_MS = 150
_ADVICE = (
    "Races all six methods on this computer, in a few minutes. Close other programs first. "
    "Leaving the map stops it, and the races that have been run are kept."
)


class MethodsPanel:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._given: Scatter
        self._outcome: Compared | None = None
        self._explanation: Explanation | None = None
        self._drawn: object = None
        self.canvas, self.notes = Stage(), Notes()
        self.sheet = Sheet(Heading(""), [self.notes])
        self.choices = {key: Choice(options, partial(self._choose, key)) for key, options in CHOICES.items()}
        self.measure, self.clear = button("Measure", self._start_or_stop), button("Clear", self._clear)
        self._colouring = holding(column(label("Colour", "heading"), self.choices["colour"]))
        self._measuring = holding(
            column(label("Your map", "heading"), row(self.measure, self.clear), label(_ADVICE, "note", wraps=True))
        )
        self._measuring.hide()
        self.controls = holding(column(self._colouring, self._measuring, None))
        lay_strips(self.canvas, row(self.choices["topic"]), row(self.choices["method"], self.choices["map"]))
        self.choices["map"].hide()
        self.canvas.stepped.connect(self._step)
        self._poll = QTimer(self.canvas, interval=_POLL_MS)
        self._poll.timeout.connect(self._follow_races)

    def show_input(self, given: Scatter) -> None:
        self._given, self._outcome, self._explanation, self._drawn = given, None, None, None
        self.canvas.show_topic(None)

    def show_page(self, page: Page) -> None:
        for key, choice in self.choices.items():
            choice.show_value(page.view[key])
        for widget in self._colouring, self.choices["method"]:
            widget.setVisible(not shows_map(page))
        for widget in self._measuring, self.choices["map"]:
            widget.setVisible(shows_map(page))
        self._show()

    def show_outcome(self, outcome: Compared) -> None:
        self._outcome = outcome
        self._show()

    def show_explanation(self, explanation: Explanation | None) -> None:
        self._explanation = explanation
        if self._outcome and self.canvas.isEnabled():
            self._show()

    def show_theme(self, theme: Theme) -> None:
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)

    def _show(self) -> None:
        """A new structure waits for its weights, so that the two never disagree."""
        page, probe = self._editor.page, self._explanation
        comparison = probe.comparison if probe else self._outcome and self._outcome.comparison
        winners = MAPS.named(page.view["map"])
        if (drawn := (page.view, page.probe is None, probe, comparison, winners, MAPS.own)) == self._drawn:
            return
        self._drawn = drawn
        if shows_map(page):
            self._show_topic(Chart(winners, CELLS[CELLS.index(tuple(page.view["cell"]))]))
            self._show_buttons()
        elif comparison:
            self._show_topic(Panes(page.view, self._given, comparison, probe, page.probe is not None))

    def _show_topic(self, topic: Topic) -> None:
        self.canvas.show_topic(topic)
        self.notes.rewrite(topic.explain)
        self.sheet.show_heading(*topic.heading)

    def _choose(self, key: str, option: str) -> None:
        self._editor.look(**{key: option})

    def _step(self, by: int) -> None:
        """Through the methods, or along the map's dimensions."""
        view, options = self._editor.page.view, list(CHOICES["method"])
        if isinstance(chart := self.canvas.topic, Chart):
            if (cell := (chart.cell[0] + by, chart.cell[1])) in CELLS:
                self._editor.look(cell=list(cell))
        else:
            self._choose("method", options[(options.index(view["method"]) + by) % len(options)])

    def is_at_end(self, by: int) -> bool:
        last = list(CHOICES["method"])[-1 if by > 0 else 0]
        return not isinstance(self.canvas.topic, Chart) and self._editor.page.view["method"] == last

    # Measuring

    def _start_or_stop(self) -> None:
        """Either way the new `run` replaces the worker's job."""
        MAPS.is_asked = not (MAPS.is_asked or MAPS.is_running)
        self._editor.look(map="Yours", run=self._editor.page.view["run"] + 1)
        self._poll.start()

    def _follow_races(self) -> None:
        is_in_view = self.canvas.isVisible() and self.canvas.isEnabled() and shows_map(self._editor.page)
        MAPS.is_asked &= is_in_view
        if not (MAPS.is_asked or MAPS.is_running):
            self._poll.stop()
        self._show_buttons()
        if is_in_view:
            self._show()

    def _clear(self) -> None:
        MAPS.clear()
        self._choose("map", "Yours")
        self._show()

    def _show_buttons(self) -> None:
        own, is_busy = MAPS.own, MAPS.is_asked or MAPS.is_running
        self.measure.setText("Stop" if is_busy else "Go on" if own.races and not own.is_whole else "Measure")
        self.measure.setEnabled(not own.is_whole)
        self.clear.setEnabled(bool(own.races) and not is_busy)
