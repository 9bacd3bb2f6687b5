"""The strokes' part of the Cloud panel."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor

from latticescope.points.classes import PointClass
from latticescope.segment import SEGMENT_CLOUD
from latticescope.segment.doubts import PLACE_VOXELS
from latticescope_app.document.page import Page
from latticescope_app.views import cloud_tools
from latticescope_app.views.cloud_tools import CloudTools
from latticescope_app.views.controls import Dropdown, column, holding, row
from latticescope_app.views.keys import bind
from latticescope_app.views.panel import Editor
from latticescope_app.views.simplex_figure import SimplexFigure
from latticescope_app.views.theme import as_bytes, class_colours
from latticescope_app.workspaces.cloud import guards, start, strips
from latticescope_app.workspaces.cloud.class_list import ClassList, choose, chosen_class
from latticescope_app.workspaces.cloud.explanation import PointExplanation
from latticescope_app.workspaces.cloud.fields import LABELS, LEVELS, Colouring, class_levels
from latticescope_app.workspaces.cloud.figures import NeighboursFigure, OpinionsFigure
from latticescope_app.workspaces.cloud.labelling import SegmentedScan
from latticescope_app.workspaces.cloud.network.widgets import offer, title
from latticescope_app.workspaces.cloud.scan import Scan, section_of
from latticescope_app.workspaces.cloud.sheet import CloudSheet
from latticescope_app.workspaces.cloud.workspace import PRODUCTS

_OUTLINES = {strips.LASSO: cloud_tools.LASSO, strips.BOX: cloud_tools.BOX}
_DIVIDERS = dict.fromkeys("xyz", "sigma_space")
_CLOSE_UP = 14  # the camera's distance from a doubt, in widths of its place
_BRUSH_PX = 2, 60
_LONGEST_NAME = 24


class _Refusal(NamedTuple):
    stroke: object
    locks: str  # as the view held them
    numbers: set[int]  # of the locked classes that the stroke met


class StrokesPanel:
    def __init__(self, editor: Editor, canvas: CloudTools, sheet: CloudSheet) -> None:
        self._editor, self._canvas, self._sheet = editor, canvas, sheet
        self._given: Scan
        self.outcome: SegmentedScan | None = None
        self._visited: list[int] = []  # doubts
        self._doubt = -1  # the last
        self._refused = _Refusal(None, "", set())
        self.starts, self.fields, self.products = Dropdown("Start from"), Dropdown("Colour by"), Dropdown("Export")
        self.starts.setToolTip(
            "Classes for the strokes to correct. A stroke then changes only the patch that it is on."
        )
        self.products.setToolTip(
            "A model applies what the strokes taught to the next tile, also with `segment --model`."
        )
        self.products.addItems(PRODUCTS)
        self.classes = ClassList(editor, self._lock)
        self.leading = holding(row(title("Start from"), self.starts))
        self.controls = holding(
            column(row(title("Colour by"), self.fields), self.classes, row(title("Export"), self.products), spacing=6)
        )
        self.neighbours, self.opinions = NeighboursFigure(), OpinionsFigure()
        self.simplex = SimplexFigure(SEGMENT_CLOUD, _DIVIDERS)
        self.starts.textActivated.connect(self._start_from)
        self.fields.textActivated.connect(lambda name: editor.look(colour=name))
        self.products.textActivated.connect(lambda name: editor.look(product=name))
        canvas.brushed.connect(lambda points, stroke: self._paint(points, editor.page.view["tool"] == "Erase", stroke))
        canvas.outlined.connect(self._paint)
        self.keys = (
            bind(canvas, "[", "Smaller brush", partial(self._resize_brush, 0.8)),
            bind(canvas, "]", "Larger brush", partial(self._resize_brush, 1.25)),
            *(bind(canvas, str(place + 1), "", partial(self._choose, place)) for place in range(9)),
        )

    def show_input(self, given: Scan) -> None:
        self._given, self._visited, self._doubt = given, [], -1
        self.fields.clear()
        self.fields.addItems(given.field_names)
        self.classes.show_counts({})

    def show_page(self, before: Page | None, page: Page) -> None:
        starts = [text for name, text in start.TITLES.items() if name != start.FILE or self._given.codes_in_use]
        offer(self.starts, starts, start.TITLES[page.view["start"]])
        self.fields.setCurrentText(self._given.field_or_labels(page.view["colour"]))
        self.products.setCurrentText(page.view["product"])
        self.classes.show_page(page)
        colours, chosen, tool = class_colours(page.classes), chosen_class(page), page.view["tool"]
        ink = QColor("white") if tool == strips.ERASE or chosen is None else colours[chosen.number]
        has_brush = tool == strips.ERASE or (tool == strips.BRUSH and chosen is not None)
        self._canvas.hold_brush((float(np.clip(page.view["brush"], *_BRUSH_PX)), ink) if has_brush else None)
        if tool != strips.CUT:
            self._canvas.hold_outline((_OUTLINES[tool], ink) if tool in _OUTLINES else None)
        if before is None or (before.strokes, before.classes) != (page.strokes, page.classes):
            self.show_strokes(page)

    def show_strokes(self, page: Page) -> None:
        # Paler than their class, so that strokes stand out among the labels that they gave rise to.
        pale = (0.6 * as_bytes(class_colours(page.classes).values())[:LEVELS] + 102).astype(np.uint8)
        self._canvas.show_strokes(page.strokes.indices, class_levels(page.strokes.numbers, page.classes), pale)

    def hint(self, page: Page) -> str:
        refused = [each.name for each in page.classes if each.number in self._refused.numbers]
        if refused and self._refused.locks == page.view["locked"]:
            which = f"{refused[0][:_LONGEST_NAME]} is" if len(refused) == 1 else f"{len(refused)} classes here are"
            return f"{which} locked, so those points stay as they are."
        if page.view["start"] == start.OWN_MODEL and not page.attachments:
            return "Open the model on the left."
        if page.view["start"] != start.NOTHING:
            return "" if page.strokes else "Choose a class, and paint it where the label is wrong."
        first = "Choose a class and paint on it" + ", or start from the file's classes" * bool(self._given.codes_in_use)
        return {0: f"{first}. The right button orbits.", 1: "Now paint a second class."}.get(
            page.strokes.class_count, ""
        )

    def show_outcome(self, outcome: SegmentedScan) -> Colouring | None:
        """Returns its colouring. A class's new name or code needs no new labels, and is put in here."""
        if outcome is not self.outcome and (
            self.outcome is None or outcome.segmentation is not self.outcome.segmentation
        ):
            self._visited = []
        self.outcome, colouring = outcome, outcome.colouring
        self.classes.show_counts(outcome.counts)
        if colouring is None or colouring.title != LABELS:
            return colouring
        now = {each.number: each for each in self._editor.page.classes}
        return replace(colouring, classes=tuple(now.get(each.number, each) for each in colouring.classes))

    def unhidden(self, page: Page) -> np.ndarray | None:
        """For each shown point. None if no class is hidden."""
        if self.outcome is None or self.outcome.levels is None or not (hidden := guards.hidden_of(page)):
            return None
        is_seen = [True, *(each.number not in hidden for each in self.outcome.page.classes)]
        return np.array(is_seen)[self.outcome.levels]

    def show_point(self, explanation: PointExplanation) -> None:
        page = self._editor.page
        colours = class_colours(page.classes)
        if page.probe is None and page.view["tool"] != strips.ORBIT:  # a preview would dim what is to be painted
            self._canvas.hide_probe()
        else:
            glow = None if page.probe == self._doubt else explanation.glow  # whose labels are there to be judged
            self._canvas.show_probe(explanation.local, explanation.radius, explanation.probe.sources, glow)
        self.neighbours.show_point(explanation, colours)
        self.opinions.show_point(explanation, {each.number: each.name for each in page.classes}, colours)
        self.simplex.show_location(explanation.probe, explanation.location)
        self._sheet.use([self.neighbours, self.opinions, self.simplex])
        click = "Click" if page.view["tool"] == strips.ORBIT else "Right-click"
        self._sheet.show_point(explanation.xyz, pinned=page.probe is not None, click=click)

    def jump(self) -> None:
        """To the most uncertain place that is not hidden or locked, and has not been seen since the labels changed."""
        page, scene, outcome = self._editor.page, self._canvas.scene, self.outcome
        if outcome is None or outcome.segmentation is None or scene is None:
            return self._editor.complain("There are no labels to doubt yet. Paint two classes, or start from some.")
        guarded, labels = guards.hidden_of(page) | guards.locked_of(page), outcome.segmentation.labels
        if not (doubts := [each for each in outcome.doubts.tolist() if labels[each] not in guarded]):
            return self._editor.complain("No place is in doubt, outside the classes that are hidden or locked.")
        self._visited = self._visited if set(doubts) - set(self._visited) else []
        point = self._doubt = next(each for each in doubts if each not in self._visited)
        self._visited.append(point)
        place, section = scene.place(self._given.cloud.cartesian[point]), section_of(page)
        width = PLACE_VOXELS * outcome.segmentation.scene.nodes.voxel_size / scene.radius
        camera = self._canvas.camera._replace(distance=_CLOSE_UP * width).aimed_at(place).limited()
        section = section._replace(x=float(place[0]), y=float(place[1])) if section.is_cut else section
        self._editor.look(orbit=camera.orbit, section=list(section))
        return self._editor.pin(point)

    def _start_from(self, text: str) -> None:
        page, name = self._editor.page, next(name for name, each in start.TITLES.items() if each == text)
        if name != page.view["start"]:
            begun = start.starting_from(page, name, self._given)
            self._editor.edit("Change the start", classes=begun.classes, view=begun.view, attachments={})

    def _labels_at(self, points: np.ndarray | slice) -> np.ndarray:
        """Until there are labels, the strokes are all that is known."""
        if self.outcome is not None and self.outcome.segmentation is not None:
            return self.outcome.segmentation.labels[points]
        return self._editor.page.strokes.dense(self._given.count)[points]

    def _lock(self, locking: PointClass, is_locked: bool) -> None:
        page = self._editor.page
        points = self._labels_at(slice(None)) == locking.number if is_locked else None
        view = {**page.view, "locked": guards.with_lock(page, locking.number, points)}
        self._editor.edit(f"{'Lock' if is_locked else 'Unlock'} class", view=view)

    def _paint(self, points: np.ndarray, erases: bool, stroke: object = None) -> None:
        page = self._editor.page
        if (chosen := chosen_class(page)) is None:
            return
        if locked := guards.locked_of(page):
            labels = self._labels_at(points)
            points = points[~np.isin(labels, list(locked))]
            self._tell_of_locks(page, locked & set(np.unique(labels).tolist()), stroke)
        strokes = page.strokes.painted(points, 0 if erases else chosen.number)
        self._editor.edit("Erase" if erases else "Paint", gesture=stroke, strokes=strokes)

    def _tell_of_locks(self, page: Page, met: set[int], stroke: object) -> None:
        """The hint stays until the next stroke, or until the locks change."""
        if stroke is None or stroke is not self._refused.stroke:
            self._refused = _Refusal(stroke, page.view["locked"], set())
        self._refused.numbers.update(met)
        self._canvas.show_hint(self.hint(page))

    def _choose(self, place: int) -> None:
        if place < len(classes := self._editor.page.classes):
            choose(self._editor, classes[place])

    def _resize_brush(self, factor: float) -> None:
        self._editor.look(brush=float(np.clip(self._editor.page.view["brush"] * factor, *_BRUSH_PX)))
