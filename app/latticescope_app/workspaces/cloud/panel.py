"""The Cloud workspace in the window."""

from functools import partial

import numpy as np
from PySide6.QtGui import QColor, QShortcut
from PySide6.QtWidgets import QSizePolicy

from latticescope.points.classes import PointClass
from latticescope.segment import SEGMENT_CLOUD
from latticescope_app.document.page import Page
from latticescope_app.views.cloud_tools import CloudTools
from latticescope_app.views.controls import Choice, Dropdown, column, holding, label, row
from latticescope_app.views.figures import Heading, Sheet, signed
from latticescope_app.views.legend import Legend
from latticescope_app.views.panel import Editor
from latticescope_app.views.simplex_figure import SimplexFigure
from latticescope_app.views.theme import Theme, as_bytes, class_colours, ramp
from latticescope_app.workspaces.cloud.class_list import ClassList, chosen_class
from latticescope_app.workspaces.cloud.explanation import PointExplanation
from latticescope_app.workspaces.cloud.fields import LABELS, LEVELS, class_levels
from latticescope_app.workspaces.cloud.figures import NeighboursFigure, OpinionsFigure
from latticescope_app.workspaces.cloud.workspace import Scan, SegmentedScan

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
        self.canvas = CloudTools()
        self.tools, self.classes = Choice(_TOOLS, lambda name: editor.look(tool=name)), ClassList(editor)
        self.fields = Dropdown("Colour by")
        title = label("Colour by")
        title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.controls = holding(column(row(title, self.fields, spacing=12), self.tools, self.classes, spacing=8))
        self.controls.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.neighbours, self.opinions, self.simplex = (
            NeighboursFigure(),
            OpinionsFigure(),
            SimplexFigure(SEGMENT_CLOUD, _DIVIDERS),
        )
        self.sheet = Sheet(Heading("Why this point"), [self.neighbours, self.opinions, self.simplex])
        self.fields.textActivated.connect(lambda name: editor.look(colour=name))
        self.canvas.brushed.connect(self._paint)
        keys = {name[0]: partial(editor.look, tool=name) for name in _TOOLS}
        keys |= {key: partial(self._resize, *change) for key, change in _SIZE_KEYS.items()}
        keys |= {str(place + 1): partial(self._choose, place) for place in range(9)}
        for key, action in keys.items():
            QShortcut(key, self.canvas).activated.connect(action)

    def show_input(self, given: Scan) -> None:
        self._page = self._outcome = None
        self.fields.clear()
        self.fields.addItems(given.field_names)
        self.classes.show_counts({})
        self.canvas.show_scene(given.scene, given.note)

    def show_page(self, page: Page) -> None:
        before, self._page = self._page, page
        self.tools.show_value(page.view["tool"])
        self.fields.setCurrentText(page.view["colour"])
        self.classes.show_page(page)
        self.canvas.show_view(page.view)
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

    def show_outcome(self, outcome: SegmentedScan) -> None:
        self._outcome, colouring = outcome, outcome.colouring
        self.classes.show_counts(outcome.counts)
        if colouring is None:
            self.canvas.show_field(None, None)
        elif colouring.ends:
            self.canvas.show_field(colouring.levels, Legend(colouring.title, ramp(LEVELS), ends=colouring.ends))
        else:
            classes = self._as_they_are_now(colouring.classes) if colouring.title == LABELS else colouring.classes
            colours, names = (
                as_bytes(class_colours(classes).values())[:LEVELS],
                tuple(each.name for each in classes),
            )
            self.canvas.show_field(colouring.levels, Legend(colouring.title, colours, names))

    def show_explanation(self, explanation: PointExplanation | None) -> None:
        if explanation is None:
            self.canvas.show_probe(None, 0, _NO_POINTS, _NO_POINTS)
            self.sheet.show_probe(None, pinned=False)
            return
        page = self._editor.page
        colours = class_colours(page.classes)
        if page.probe is None and page.view["tool"] != "Orbit":  # a preview would dim what is to be painted
            self.canvas.show_probe(None, 0, _NO_POINTS, _NO_POINTS)
        else:
            self.canvas.show_probe(explanation.local, explanation.radius, explanation.probe.sources, explanation.glow)
        self.neighbours.show_point(explanation, colours)
        self.opinions.show_point(explanation, {each.number: each.name for each in page.classes}, colours)
        self.simplex.show_location(explanation.probe, explanation.location)
        place = ", ".join(signed(each, ".2f") for each in explanation.xyz)
        self.sheet.show_probe(f"({place})", pinned=page.probe is not None)

    def show_theme(self, theme: Theme) -> None:
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)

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
