"""The stack builder: which pixels reach one output of each of two stacks."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope_app.views.figures import Align
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.plot import Curve, Plot, ticks_over
from latticescope_app.workspaces.dilation.drawing import Drawing, brief, counted
from latticescope_app.workspaces.dilation.panes import Pane
from latticescope_app.workspaces.dilation.studies.layers import short_name, stack_name
from latticescope_app.workspaces.dilation.studies.stack import GRAIN_GAIN, LEAST_RESULT_SPAN, Stack
from latticescope_app.workspaces.dilation.studies.study import entry
from latticescope_app.workspaces.dilation.topics.close_up import CloseUp
from latticescope_app.workspaces.dilation.topics.footprint import Footprint, Footprints
from latticescope_app.workspaces.dilation.topics.stack_editor import StackEditor

_PLOT_UP_TO, _FORMULAS_UP_TO = 10, 17  # layers in both tables, beyond which the sheet has no room
_COLOURS = {"A": "positive", "B": "accent"}


class StackTopic(CloseUp):
    title, controls, strip = "Receptive field", StackEditor, ("show", "panes")
    findings: list[Stack]

    @cached_property
    def stacks(self) -> list[Stack]:
        """Those in view."""
        return [each for each in self.findings if self.view["panes"] == "Both" or each.name == self.view["stack"]]

    @property
    def _depth(self) -> int:
        return max(len(each.layers) for each in self.stacks)

    @property
    def _shows_result(self) -> bool:
        return self.found.page.view["show"] != "Counts"

    @property
    def level(self) -> int:
        return 0 if self._shows_result else entry(self.page, "level", self._depth + 1)

    @cached_property
    def footprints(self) -> dict[str, Footprint]:
        return {each.name: Footprint(each.layers, self.scene, self.pixel, self.level) for each in self.findings}

    @property
    def field(self) -> int:
        """With room for a strided output to lie beside the probe."""
        widest = max(each.costs[-1].field + each.costs[-1].jump - 1 for each in self.stacks)
        return max(widest, LEAST_RESULT_SPAN * self._shows_result)

    @property
    def steps(self) -> Sequence[Mapping[str, Any]]:
        return [{"level": level, "show": "Counts"} for level in range(self._depth, -1, -1)]

    @property
    def step(self) -> int:
        return self._depth - self.level

    @property
    def caption(self) -> str:
        if self.found.page.view["show"] == "Grain":
            if any(stack.costs[-1].jump > 1 for stack in self.stacks):
                return (
                    "<b>After a stride, neighbouring outputs lie far apart, and differ with or without holes.</b> "
                    f"This is each output less the mean of the 3 × 3 around it, times {GRAIN_GAIN}; grey is 0."
                )
            return (
                "<b>Holes become a grid in the picture.</b> Neighbouring outputs then read different pixels, and so "
                f"disagree. This is each output less the mean of the 3 × 3 around it, times {GRAIN_GAIN}; grey is 0."
            )
        if self._shows_result:
            return (
                "<b>The photo after each stack.</b> Each convolution is a fixed, plain mean, with zeros beyond the "
                "border. The white square is one output's field. Grain shows what holes leave behind."
            )
        if self.level:
            return (
                f"<b>Following the taps back.</b> These are the outputs of layer {self.level} that the framed output "
                "depends on, each drawn over the pixels at its centre. Step on to reach the input."
            )
        return (
            "<b>Which pixels reach one output, and how often.</b> Dilation widens the field at no cost, but its taps "
            "can miss pixels altogether. Under each picture the taps lead back from the output, along its row."
        )

    def frames(self, area: QRectF) -> list[QRectF]:
        return Footprints(area, len(self.stacks)).frames

    def panes(self, area: QRectF) -> list[Pane]:
        panes = [self.thumbnail(area)]
        for stack, frame in zip(self.stacks, self.frames(area), strict=True):
            pane, footprint = self.close_pane(frame), self.footprints[stack.name]
            if stack.result is None:
                panes.append(pane._replace(usage=footprint.usage))
            else:
                panes.append(footprint.result_pane(pane, stack.result, stack.corner))
        return panes

    def draw(self, drawing: Drawing) -> None:
        layout = Footprints(drawing.area, len(self.stacks))
        for stack, frame in zip(self.stacks, layout.frames, strict=True):
            pane, footprint, last = self.close_pane(frame), self.footprints[stack.name], stack.costs[-1]
            is_edited, title, key = stack.name == self.view["stack"], layout.title(frame), layout.key(frame)
            width = drawing.write(title, stack.name, _COLOURS[stack.name], bold=True)
            drawing.write(title.adjusted(width + 8, 0, 0, 0), stack_name(stack.layers), bold=True)
            drawing.write(title, f"field {brief(last.field)} × {brief(last.field)}", "muted", Align.AlignRight)
            footprint.draw(drawing, pane, has_counts=not self._shows_result)
            if self._shows_result:
                drawing.write(key, f"{last.across.length} × {last.down.length} outputs, by fixed layers", "muted")
            else:
                footprint.draw_key(drawing, key)
            selected = entry(self.page, "layer", len(stack.layers)) if is_edited else None
            footprint.draw_taps(drawing, pane, layout.taps(frame), selected)
        self.draw_foot(
            drawing,
            "Click the small photo to go elsewhere. Drag to pan, scroll to zoom, and press F to return. "
            "Click among the taps to edit that layer.",
        )

    def point_at(self, drawing: Drawing, place: QPointF) -> None:
        for stack, frame in zip(self.stacks, self.frames(drawing.area), strict=True):
            if frame.contains(place) and self.page.probe is not None:
                self.footprints[stack.name].name_count(drawing, self.close_pane(frame), place)

    def click(self, editor: Editor, place: QPointF, area: QRectF) -> None:
        for stack, frame in zip(self.stacks, self.frames(area), strict=True):
            if (taps := Footprints(area, len(self.stacks)).taps(frame)).contains(place):
                between = self.footprints[stack.name].row_heights(taps)[1:-1]
                editor.look(stack=stack.name, layer=int(np.searchsorted(between, place.y())))
        super().click(editor, place, area)

    def explain(self, notes: Notes) -> None:
        for stack in self.findings:
            self._tabulate(notes, stack)
        if (rows := sum(len(each.layers) for each in self.findings)) <= _PLOT_UP_TO:
            self._plot(notes)
        if rows <= _FORMULAS_UP_TO:
            notes.section(
                "Each layer",
                "<i>R</i> ← <i>R</i> + (<i>k</i> − 1)·<i>r</i>·<i>J</i>, then <i>J</i> ← <i>J</i>·<i>s</i>",
            )
            notes.text(
                "<i>R</i> is the field's side, and <i>J</i> the jump from one output to the next. Padding is SAME. "
                "Parameters include biases. Operations are multiply-adds, or the values that a pooling reads."
            )

    def _tabulate(self, notes: Notes, stack: Stack) -> None:
        found = self.footprints[stack.name].coverage_at(0)
        notes.section(f"Stack {stack.name}", f"reads {brief(found.read)} of {counted(found.cells, 'pixel')}")
        notes.header("field", "output", "parameters", "operations")
        selected = entry(self.page, "layer", len(stack.layers)) if stack.name == self.view["stack"] else None
        for place, (layer, cost) in enumerate(zip(stack.layers, stack.costs, strict=True)):
            size = f"{cost.across.length}×{cost.down.length}"
            texts = [brief(cost.field), size, brief(cost.parameters), brief(cost.operations)]
            notes.cells(short_name(layer), texts, "accent" if place == selected else "text", boxed=False)
        totals = sum(each.parameters for each in stack.costs), sum(each.operations for each in stack.costs)
        notes.cells("in all", [*texts[:2], *map(brief, totals)])

    def _plot(self, notes: Notes) -> None:
        notes.section("Times read along the row", "in 2-D, a row's × a column's")
        curves = []
        for name, footprint in self.footprints.items():
            level = footprint.across[0]
            cells = np.arange(level.inside.start, level.inside.stop)
            edges = np.repeat(np.r_[cells, level.inside.stop] - 0.5 - self.pixel[0], 2)[1:-1]
            curves.append(Curve(name, edges, np.repeat(level.counts[cells], 2).astype(float), _COLOURS[name], "filled"))
        reach, most = max(np.abs(each.x).max() for each in curves), max(each.y.max() for each in curves)
        heights = ticks_over(0, max(most, 3))
        Plot(curves, ticks_over(-max(reach, 2), max(reach, 2)), heights).add_to(notes, 132)
