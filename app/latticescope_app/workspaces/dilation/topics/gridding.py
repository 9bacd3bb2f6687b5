"""The hybrid dilated convolution rule worked out, beside the exact test."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope_app.views.figures import Align
from latticescope_app.views.lettering import indexed, ink_on, numbers
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.workspaces.dilation.drawing import Drawing, counted
from latticescope_app.workspaces.dilation.panes import Pane
from latticescope_app.workspaces.dilation.studies.gridding import Verdicts
from latticescope_app.workspaces.dilation.studies.layers import rates_name, stack_name
from latticescope_app.workspaces.dilation.topics.close_up import CloseUp
from latticescope_app.workspaces.dilation.topics.footprint import Footprint, Footprints
from latticescope_app.workspaces.dilation.topics.rate_editor import RateEditor, set_rates

_AXIS = 20
_PROSE_UP_TO = 8  # layers, beyond which the sheet has no room for it
# By whether the rule passes and whether there are no holes: a colour, a mark that needs no colour, and the meaning.
_CASES = {
    (True, True): ("accent", "•", "No holes, and the rule passes it"),
    (False, False): ("hover", "", "Holes, and the rule rejects it"),
    (True, False): ("leak", "!", "Holes, yet the rule passes it"),
    (False, True): ("glow", "○", "No holes, yet the rule rejects it"),
}
_CAPTIONS = {
    (True, True): "<b>The rule passes these rates, and they leave no holes.</b> The two tests always agree for 3 × 3 "
    "kernels with rates that start at 1 and never fall.",
    (False, False): "<b>The rule rejects these rates, and they do leave holes.</b> Rate {rate} sets copies of the "
    "field further apart than the {limit} that it spans without that layer and the wider ones.",
    (True, False): "<b>They disagree: the rule passes these rates, and yet they leave holes.</b> It never looks at "
    "the first rate, except for a common factor. Here rate {rate} is above its limit of {limit}.",
    (False, True): "<b>They disagree: the rule rejects these rates, and yet they leave no holes.</b> It asks more "
    "than is needed, and depends on the layers' order, which the field does not.",
}


class GriddingTopic(CloseUp):
    title, controls = "Gridding", RateEditor
    findings: Verdicts

    @cached_property
    def footprint(self) -> Footprint:
        return Footprint(self.findings.layers, self.scene, self.pixel)

    @property
    def field(self) -> int:
        return self.findings.field.side

    @property
    def caption(self) -> str:
        found = self.findings
        rate, limit = next((each for each in found.steps if not each.fits), found.steps[0])
        return _CAPTIONS[found.rule.passes, found.is_hole_free].format(rate=rate, limit=limit)

    @property
    def remark(self) -> str:
        return f"k = {self.findings.rule.kernel_size}"

    @property
    def subject(self) -> str:
        found = self.findings.field
        return f"A field of {found.side:,} × {found.side:,}, with {counted(found.coverage.holes, 'hole')}."

    def frames(self, area: QRectF) -> list[QRectF]:
        return Footprints(area, 2).frames[:1]

    def panes(self, area: QRectF) -> list[Pane]:
        return [self.thumbnail(area), self.close_pane(self.frames(area)[0])._replace(usage=self.footprint.usage)]

    def draw(self, drawing: Drawing) -> None:
        layout = Footprints(drawing.area, 2)
        frame, other = layout.frames
        pane = self.close_pane(frame)
        drawing.write(layout.title(frame), stack_name(self.findings.layers), bold=True)
        self.footprint.draw(drawing, pane)
        self.footprint.draw_key(drawing, layout.key(frame))
        self.footprint.draw_taps(drawing, pane, layout.taps(frame))
        varied = "last two rates" if self.findings.chart.rows else "rate"
        drawing.write(layout.title(other), f"Both tests, as the {varied} change{'s' * (varied == 'rate')}", bold=True)
        self._draw_chart(drawing)
        for place, (case, (_, _, meaning)) in enumerate(_CASES.items()):
            line = QRectF(other.left() + _AXIS, layout.taps(other).top() + 12 + 22 * place, other.width() - _AXIS, 18)
            self._draw_case(drawing, QRectF(line.left(), line.top(), 18, 18), case)
            drawing.write(line.adjusted(26, 0, 0, 0), meaning, "muted")
        hint = "Click the chart to try other rates, and the small photo to go elsewhere."
        if self.findings.is_hole_free and self.footprint.coverage.holes:
            hint = "These holes come from the border, where paths through the padding are lost. The tests assume none."
        self.draw_foot(drawing, hint)

    def cells(self, area: QRectF) -> dict[tuple[int, int], QRectF]:
        """Of the chart, by row and column."""
        frame, shape = Footprints(area, 2).frames[1], self.findings.chart.passes.shape
        side = min(frame.width() - _AXIS, frame.height() - _AXIS + 4) // shape[1]
        left, top = frame.left() + _AXIS, frame.top() + _AXIS - 4
        return {(y, x): QRectF(left + x * side, top + y * side, side, side) for y, x in np.ndindex(shape)}

    def rates_at(self, cell: tuple[int, ...]) -> list[int]:
        chart = self.findings.chart
        return [*self.findings.rates[:-2], *chart.rows[cell[0] : cell[0] + 1], chart.columns[cell[1]]]

    def _draw_chart(self, drawing: Drawing) -> None:
        chart, cells, count = self.findings.chart, self.cells(drawing.area), len(self.findings.rates)
        for (y, x), cell in cells.items():
            self._draw_case(
                drawing, cell.adjusted(1, 1, -1, -1), (bool(chart.passes[y, x]), bool(chart.is_hole_free[y, x]))
            )
            if y == 0:
                drawing.write(
                    cell.translated(0, -cell.height() / 2 - 8), str(chart.columns[x]), "muted", Align.AlignHCenter
                )
            if x == 0 and chart.rows:
                drawing.write(cell.translated(-cell.width() - 4, 0), str(chart.rows[y]), "muted", Align.AlignRight)
        drawing.box(
            next(cell for key, cell in cells.items() if self.rates_at(key) == self.findings.rates), None, "text", 2
        )
        axes = [f"across: {indexed('r', count)}", *[f"down: {indexed('r', count - 1)}"] * bool(chart.rows)]
        corner = cells[len(chart.passes) - 1, 0].bottomLeft()
        drawing.write(QRectF(corner.x(), corner.y() + 3, 200, 18), "   ".join(axes), "muted")

    def _draw_case(self, drawing: Drawing, cell: QRectF, case: tuple[bool, bool]) -> None:
        colour, mark, _ = _CASES[case]
        drawing.box(cell, colour, None if mark else drawing.colour("muted", 0.25))
        if mark:
            drawing.write(cell, mark, ink_on(drawing.colour(colour)), Align.AlignHCenter, bold=True)

    def _cell_at(self, place: QPointF, area: QRectF) -> tuple[int, int] | None:
        return next((key for key, cell in self.cells(area).items() if cell.contains(place)), None)

    def point_at(self, drawing: Drawing, place: QPointF) -> None:
        if cell := self._cell_at(place, drawing.area):
            drawing.label(np.array(place.toTuple()), rates_name(self.rates_at(cell)), away=[0.4, -1])
        elif (pane := self.pane_at(place, drawing.area)) and self.page.probe is not None:
            self.footprint.name_count(drawing, pane, place)

    def click(self, editor: Editor, place: QPointF, area: QRectF) -> None:
        if cell := self._cell_at(place, area):
            set_rates(editor, "Change the rates", self.rates_at(cell))
        super().click(editor, place, area)

    def explain(self, notes: Notes) -> None:
        found, rule = self.findings, self.findings.rule
        has_room = len(found.rates) <= _PROSE_UP_TO
        notes.section("The rule", "hybrid dilated convolution, Wang 2018")
        if has_room:
            notes.text(
                "From the last layer down, <i>M<sub>n</sub></i> = <i>r<sub>n</sub></i>, and each further "
                "<i>M<sub>i</sub></i> is the largest of three numbers. It estimates the widest gap between taps."
            )
        if rule.candidates:
            notes.header("Mᵢ₊₁ − 2rᵢ", "2rᵢ − Mᵢ₊₁", "rᵢ", "= Mᵢ")
            for number, candidates in rule.candidates.items():
                texts = [*[""] * (3 - len(candidates)), *numbers([*candidates, max(candidates)])]
                notes.cells(f"layer {number}", texts, boxed=False)
        gap = "no M₂" if rule.gap is None else f"M₂ = {rule.gap} {'≤' if rule.gap_fits else '>'} {rule.kernel_size}"
        factor = f"common factor {rule.common_factor}" if rule.common_factor > 1 else "no common factor"
        _verdict(notes, "passes" if rule.passes else "rejects", f"{gap}, {factor}", rule.passes)
        notes.section(
            "The exact test",
            "<i>r<sub>i</sub></i> ≤ 1 + (<i>k</i> − 1)·Σ<sub><i>j</i>&lt;<i>i</i></sub> <i>r<sub>j</sub></i>",
        )
        if has_room:
            notes.text(
                "Sort the rates. Each sets copies of the field so far that many pixels apart, and they touch only if "
                "that field is at least as wide."
            )
        notes.header("rate", "", "field so far")
        for place, step in enumerate(found.steps, 1):
            texts = [str(step.rate), "≤" if step.fits else ">", f"{step.limit:,}"]
            notes.cells(f"step {place}", texts, "text" if step.fits else "leak", boxed=False)
        seen = found.field.coverage
        reads = f"reads {seen.read:,} of {seen.cells:,} pixels"
        _verdict(notes, "no holes" if found.is_hole_free else "holes", reads, found.is_hole_free)


def _verdict(notes: Notes, word: str, reason: str, is_good: bool) -> None:
    notes.cells("so", [f"{word}: {reason}"], "accent" if is_good else "leak")
