"""The Cloud workspace in the window."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from PySide6.QtGui import QColor, QShortcut
from PySide6.QtWidgets import QSizePolicy

from latticescope.points.classes import PointClass
from latticescope.segment import SEGMENT_CLOUD
from latticescope_app.document.page import Page
from latticescope_app.views.cloud_tools import CloudTools
from latticescope_app.views.controls import Choice, Dropdown, column, holding, row
from latticescope_app.views.panel import Editor
from latticescope_app.views.simplex_figure import SimplexFigure
from latticescope_app.views.theme import Theme, as_bytes, class_colours
from latticescope_app.workspaces.cloud.class_list import ClassList, chosen_class
from latticescope_app.workspaces.cloud.explanation import PointExplanation
from latticescope_app.workspaces.cloud.fields import LABELS, LEVELS, class_levels
from latticescope_app.workspaces.cloud.figures import NeighboursFigure, OpinionsFigure
from latticescope_app.workspaces.cloud.network.chooser import Chooser
from latticescope_app.workspaces.cloud.network.explanations import Explained
from latticescope_app.workspaces.cloud.network.outcome import NetworkOutcome
from latticescope_app.workspaces.cloud.network.panel import NetworkPanel
from latticescope_app.workspaces.cloud.network.settings import labeller_of, uses_network
from latticescope_app.workspaces.cloud.network.widgets import title
from latticescope_app.workspaces.cloud.painting import show_colouring
from latticescope_app.workspaces.cloud.scan import Scan
from latticescope_app.workspaces.cloud.sheet import CloudSheet
from latticescope_app.workspaces.cloud.workspace import SegmentedScan

_TOOLS = {
    "Orbit": "Drag to orbit, Shift-drag to pan, and click a point to see why it has its label (O).",
    "Brush": "Paint the chosen class on visible points; the right button still orbits (B).",
    "Erase": "Take strokes away (E).",
}
_SIZE_KEYS = {
    "[": ("brush", 0.8),
    "]": ("brush", 1.25),
    "-": ("point_size", 0.8),
    "=": ("point_size", 1.25),
    "+": ("point_size", 1.25),
}
_SIZE_LIMITS = {"brush": (2, 60), "point_size": (0.25, 4)}
_DIVIDERS = dict.fromkeys("xyz", "sigma_space")
_NO_POINTS = np.zeros(0, np.int64)


class CloudPanel:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._page: Page | None = None
        self._outcome: SegmentedScan | None = None
        self._explanation: PointExplanation | Explained | None = None
        self._given: Scan
        self._is_waiting = True  # for the labeller's first outcome
        self.canvas, self.sheet, self.chooser = CloudTools(), CloudSheet(), Chooser(editor)
        self.leading = (self.chooser,)
        self.tools, self.classes = Choice(_TOOLS, lambda name: editor.look(tool=name)), ClassList(editor)
        self.fields = Dropdown("Colour by")
        self._for_strokes = holding(column(row(title("Colour by"), self.fields), self.tools, self.classes, spacing=8))
        self._column = column(self._for_strokes)
        self.controls = holding(self._column)
        self.controls.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.neighbours, self.opinions, self.simplex = (
            NeighboursFigure(),
            OpinionsFigure(),
            SimplexFigure(SEGMENT_CLOUD, _DIVIDERS),
        )
        self.fields.textActivated.connect(lambda name: editor.look(colour=name))
        self.canvas.brushed.connect(self._paint)
        keys = {name[0]: partial(editor.look, tool=name) for name in _TOOLS}
        keys |= {key: partial(self._resize, *change) for key, change in _SIZE_KEYS.items()}
        keys |= {str(place + 1): partial(self._choose, place) for place in range(9)}
        for key, action in keys.items():
            QShortcut(key, self.canvas).activated.connect(action)

    @cached_property
    def network(self) -> NetworkPanel:
        """Built when a network is first chosen, so that the window starts without it."""
        made = NetworkPanel(self._editor, self.canvas, self.sheet)
        made.show_theme(self.canvas.theme)
        self._column.addWidget(made.controls)
        return made

    @property
    def _has_network(self) -> bool:
        return self._page is not None and uses_network(self._page)

    def show_input(self, given: Scan) -> None:
        if self._has_network:
            self.network.show_outcome(None, given)
        self._given, self._page, self._outcome = given, None, None
        self.fields.clear()
        self.fields.addItems(given.field_names)
        self.classes.show_counts({})
        self.canvas.show_scene(given.scene, given.note)

    def show_page(self, page: Page) -> None:
        before, self._page = self._page, page
        self.chooser.show_page(page)
        self.canvas.show_view(page.view)
        if before is None or labeller_of(before) != labeller_of(page):
            self._change_labeller(page)
            before = None
        if uses_network(page):
            self.network.show_page(page)
        else:
            self._show_strokes(before, page)

    def _change_labeller(self, page: Page) -> None:
        """Take away all that the last one showed."""
        self._outcome, self._is_waiting = None, True
        if uses_network(page) or "network" in vars(self):
            self.network.show_outcome(None, self._given)
            self.network.controls.setVisible(uses_network(page))
        self._for_strokes.setVisible(not uses_network(page))
        if uses_network(page):
            self.canvas.hint = ""
            self.canvas.hold_brush(None)
            self.canvas.show_strokes(_NO_POINTS, _NO_POINTS, np.zeros((0, 3), np.uint8))

    def _show_strokes(self, before: Page | None, page: Page) -> None:
        self.tools.show_value(page.view["tool"])
        self.fields.setCurrentText(self._given.field_or_labels(page.view["colour"]))
        self.classes.show_page(page)
        colours, chosen = class_colours(page.classes), chosen_class(page)
        ink = {"Brush": colours[chosen.number] if chosen else None, "Erase": QColor("white")}.get(page.view["tool"])
        self.canvas.hold_brush(None if ink is None else (_limited("brush", page.view["brush"]), ink))
        if before is None or (before.strokes, before.classes) != (page.strokes, page.classes):
            self.canvas.hint = _hint(page)
            # Paler than their class, so that strokes stand out among the labels that they gave rise to.
            pale = (0.6 * as_bytes(colours.values())[:LEVELS] + 102).astype(np.uint8)
            self.canvas.show_strokes(page.strokes.indices, class_levels(page.strokes.numbers, page.classes), pale)
        if before is not None and before.classes != page.classes and self._outcome:
            self.show_outcome(self._outcome)

    def show_outcome(self, outcome: SegmentedScan | NetworkOutcome) -> None:
        if not self._is_current(outcome.page):
            return
        is_first, self._is_waiting = self._is_waiting, False
        if isinstance(outcome, NetworkOutcome):
            self.network.show_outcome(outcome, self._given)
        else:
            self._outcome, colouring = outcome, outcome.colouring
            self.classes.show_counts(outcome.counts)
            if colouring and colouring.title == LABELS:
                colouring = replace(colouring, classes=self._as_they_are_now(colouring.classes))
            show_colouring(self.canvas, colouring)
        if is_first:  # after a network that failed, the probe is the same as before, and is not explained again
            self.show_explanation(self._explanation)

    def _is_current(self, page: Page) -> bool:
        """Work for the last labeller may still come in."""
        return self._page is not None and labeller_of(page) == labeller_of(self._page)

    def show_explanation(self, explanation: PointExplanation | Explained | None) -> None:
        self._explanation = explanation
        if self._has_network:
            is_own = isinstance(explanation, Explained) and self._is_current(explanation.outcome.page)
            self.network.show_explanation(explanation if isinstance(explanation, Explained) and is_own else None)
        elif isinstance(explanation, PointExplanation):
            self._show_point(explanation)
        else:
            self.canvas.hide_probe()
            self.sheet.use([])
            self.sheet.show_point(None, pinned=False)

    def _show_point(self, explanation: PointExplanation) -> None:
        page = self._editor.page
        colours = class_colours(page.classes)
        if page.probe is None and page.view["tool"] != "Orbit":  # a preview would dim what is to be painted
            self.canvas.hide_probe()
        else:
            self.canvas.show_probe(explanation.local, explanation.radius, explanation.probe.sources, explanation.glow)
        self.neighbours.show_point(explanation, colours)
        self.opinions.show_point(explanation, {each.number: each.name for each in page.classes}, colours)
        self.simplex.show_location(explanation.probe, explanation.location)
        self.sheet.use([self.neighbours, self.opinions, self.simplex])
        click = "Click" if page.view["tool"] == "Orbit" else "Right-click"
        self.sheet.show_point(explanation.xyz, pinned=page.probe is not None, click=click)

    def show_theme(self, theme: Theme) -> None:
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)
        self.chooser.show_theme(theme)
        if "network" in vars(self):
            self.network.show_theme(theme)

    def _as_they_are_now(self, classes: tuple[PointClass, ...]) -> tuple[PointClass, ...]:
        """A new name or code needs no new labels."""
        now = {each.number: each for each in self._editor.page.classes}
        return tuple(now.get(each.number, each) for each in classes)

    def _paint(self, points: np.ndarray, stroke: object) -> None:
        page = self._editor.page
        chosen = None if page.view["tool"] == "Erase" else chosen_class(page)
        strokes = page.strokes.painted(points, chosen.number if chosen else 0)
        self._editor.edit("Paint" if chosen else "Erase", gesture=stroke, strokes=strokes)

    def _choose(self, place: int) -> None:
        if place < len(classes := self._editor.page.classes):
            self._editor.look(tool="Brush", chosen=classes[place].number)

    def _resize(self, name: str, factor: float) -> None:
        self._editor.look(**{name: _limited(name, self._editor.page.view[name] * factor)})


def _limited(name: str, size: float) -> float:
    least, most = _SIZE_LIMITS[name]
    return min(max(size, least), most)


def _hint(page: Page) -> str:
    hints = {0: "Choose a class and paint on it. The right button orbits.", 1: "Now paint a second class."}
    return hints.get(page.strokes.class_count, "")
