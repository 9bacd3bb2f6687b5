"""Context modules: what each branch reads for one output, and what it makes of the whole map."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from latticescope.convolution.context import pooled_footprint, tap_shares
from latticescope.convolution.pooling import bin_edges
from latticescope.convolution.windows import span, windows
from latticescope_app.views.colours import rgb_of
from latticescope_app.views.lettering import number, numbers
from latticescope_app.views.notes import Notes
from latticescope_app.views.plot import Curve, Plot
from latticescope_app.workspaces.dilation.drawing import Drawing
from latticescope_app.workspaces.dilation.studies.context import Branch, Module
from latticescope_app.workspaces.dilation.studies.reduced import cell_under, index_under
from latticescope_app.workspaces.dilation.topics.tiles import Tile, board
from latticescope_app.workspaces.dilation.topics.topic import Topic

_RIM = 9  # around a map, which stands for all of its padding
_DIMMED = 0.4
_CAPTIONS = {
    "ASPP v2": "<b>Four rates look at one map side by side, and are summed.</b> Each reads nine taps, so the wide view "
    "costs no more than the narrow. The kernels are fixed, not learned: each is a plain mean.",
    "ASPP v3": "<b>At large rates most taps fall off the map,</b> so version 3 gets its widest view from a global "
    "average. The kernels are fixed, not learned: means, and copies for the 1 × 1.",
    "PSP": "<b>Pyramid pooling averages in bins where ASPP dilates.</b> Every pixel of a bin is read, and none of the "
    "padding. The 1 × 1 kernels that a network would learn are left out.",
}
_MERGES = {
    "ASPP v2": ("Sum", "shown ÷ 4", "add"),
    "ASPP v3": ("Projected", "the mean of 5", "concatenate, then 1 × 1"),
    "PSP": ("Concatenated", "the mean of 5", "append to the input"),
}


class ContextTopic(Topic):
    title, strip = "Context at one output", ("module",)
    hint = (
        "The photo stands in for a feature map. DeepLab's is 65 × 65, for a photo of 513 × 513 at output stride 8. "
        "Pin the probe in a corner, or shrink the map, to push taps into the padding."
    )
    findings: Module

    @property
    def _module(self) -> str:
        return self.found.page.view["module"]

    @property
    def _shape(self) -> tuple[int, ...]:
        return self.findings.features.shape[:2]

    @property
    def cell(self) -> tuple[int, int]:
        return cell_under(self.scene, self.pixel, self._shape)

    @property
    def caption(self) -> str:
        return _CAPTIONS[self._module]

    @property
    def remark(self) -> str:
        return "({1}, {0}) of the map".format(*self.cell)

    def tiles(self, area: QRectF) -> list[list[Tile]]:
        """The input, the diagram and the merged output; the footprints; and the branches' outputs."""
        rows = board(area, len(self.findings.branches), self._shape)
        return [[Tile.fitting(slot, self._shape, _RIM) for slot in row] for row in rows]

    def pixel_at(self, place: QPointF, area: QRectF) -> int | None:
        (given, _, merged), *rows = self.tiles(area)
        tile = next((each for each in [given, merged, *rows[0], *rows[1]] if each.area.contains(place)), None)
        return index_under(self.scene, tile.inside(place), self._shape) if tile else None

    def _taps(self, branch: Branch) -> tuple[np.ndarray, np.ndarray]:
        """(k², 2) of (row, column), and whether each is on the map."""
        down, across = windows(self._shape, branch.kernel_size, branch.rate)
        row, column = self.cell
        places = np.stack(np.meshgrid(down.taps()[row], across.taps()[column], indexing="ij"), -1).reshape(-1, 2)
        return places, np.outer(down.inside()[row], across.inside()[column]).ravel()

    def draw(self, drawing: Drawing) -> None:
        found, ((given, diagram, merged), footprints, outputs) = self.findings, self.tiles(drawing.area)
        for tile in given, merged, *footprints, *outputs:
            drawing.box(tile.framed, "plane", radius=5)
        given.show(drawing, found.features)
        given.entitle(drawing, "Input", f"{self._shape[1]} × {self._shape[0]}")
        merged.show(drawing, found.merged)
        merged.entitle(drawing, *_MERGES[self._module][:2])
        hues = [drawing.theme.nth("remainders", each) for each in range(len(found.branches))]
        for branch, hue, footprint, output, result in zip(
            found.branches, hues, footprints, outputs, found.outputs, strict=True
        ):
            if branch.bins:
                self._draw_bins(drawing, footprint, branch.bins, hue)
                footprint.entitle(drawing, branch.name, "footprint")
            else:
                footprint.show(drawing, _DIMMED * found.features)
                footprint.entitle(drawing, branch.name, f"{self._taps(branch)[1].sum()} of {branch.kernel_size**2}")
                self._draw_taps(drawing, footprint, branch, hue)
            output.show(drawing, result)
            output.entitle(drawing, "Its output")
            output.mark(drawing, *self.cell)
        for tile in given, merged:
            tile.mark(drawing, *self.cell)
        self._draw_diagram(drawing, diagram.slot, hues)

    def _draw_taps(self, drawing: Drawing, tile: Tile, branch: Branch, hue: QColor) -> None:
        taps, inside = self._taps(branch)
        rim = tile.area.adjusted(-_RIM / 2, -_RIM / 2, _RIM / 2, _RIM / 2)
        low, high = np.array(rim.topLeft().toTuple()), np.array(rim.bottomRight().toTuple())
        places = np.array([tile.place(*each) for each in taps.tolist()])
        places = np.where(taps[:, ::-1] < 0, low, np.where(taps[:, ::-1] >= self._shape[::-1], high, places))
        drawing.box(QRectF(QPointF(*places[0]), QPointF(*places[-1])), None, drawing.colour(hue, 0.55), 1, 0)
        for place in places[inside]:
            drawing.circle(place, 3.4, hue, QColor("black"), 1)
        drawing.cross(places[~inside], 2.8)

    def _draw_bins(self, drawing: Drawing, tile: Tile, bins: int, hue: QColor) -> None:
        weights, features = pooled_footprint(self._shape, bins, self.cell), self.findings.features
        share = (weights / weights.max())[..., None]
        tile.show(drawing, _DIMMED * features + share * (0.2 * features + 0.55 * rgb_of(hue)))
        for rows in bin_edges(self._shape[0], bins):
            for columns in bin_edges(self._shape[1], bins):
                cell = tile.cells(rows.start, columns.start, rows.stop - rows.start, columns.stop - columns.start)
                drawing.box(cell, None, QColor(255, 255, 255, 45), 1, 0)
        tile.mark(drawing, *self.cell)

    def _draw_diagram(self, drawing: Drawing, slot: QRectF, hues: list[QColor]) -> None:
        """The branches in parallel, from the input on the left to the merged output on the right."""
        middle, step = slot.center(), min(26, (slot.height() - 42) / len(hues))
        start, end = np.array([slot.left() - 4, middle.y() - 16]), np.array([slot.right() - 20, middle.y() - 16])
        for place, (branch, hue) in enumerate(zip(self.findings.branches, hues, strict=True)):
            box = QRectF(middle.x() - 50, start[1] + (place - len(hues) / 2) * step + 2, 86, step - 4)
            y = box.center().y()
            drawing.lines(np.array([[start, [box.left(), y]], [[box.right(), y], end]]), hue, 1.4)
            drawing.box(box, drawing.colour(hue, 0.22), hue, 1.2, 5)
            drawing.text(np.array(box.center().toTuple()), branch.name)
        drawing.arrow(end, end + np.array([26, 0]), "muted")
        drawing.text(np.array([middle.x(), slot.bottom() - 26]), _MERGES[self._module][2], "muted")
        if self._module != "PSP":
            drawing.cross(np.array([middle.x() - 66, slot.bottom() - 8]), 2.8)
            drawing.write(QRectF(middle.x() - 58, slot.bottom() - 16, 130, 16), "a tap in the padding", "muted")

    def explain(self, notes: Notes) -> None:
        found = self.findings
        notes.section("Each branch", "brightness at the probe")
        notes.header("field", "pixels read", "output")
        for branch, output in zip(found.branches, found.outputs, strict=True):
            if branch.bins:
                read = pooled_footprint(self._shape, branch.bins, self.cell) > 0
                field, count = f"{read.any(axis=0).sum()} × {read.any(axis=1).sum()}", read.sum()
            else:
                field, count = "{0} × {0}".format(span(branch.kernel_size, branch.rate)), self._taps(branch)[1].sum()
            notes.cells(branch.name, [field, f"{count:,}", number(output[self.cell].mean(), 3)], boxed=False)
        if self._module == "PSP":
            notes.cells("Input", ["1 × 1", "1", number(found.features[self.cell].mean(), 3)], boxed=False)
        notes.cells("mean", ["", "", number(found.merged[self.cell].mean(), 3)], "weight", boxed=False)
        (self._explain_bins if self._module == "PSP" else self._explain_padding)(notes)

    def _explain_padding(self, notes: Notes) -> None:
        found, dilated = self.findings, [each for each in self.findings.branches if each.kernel_size > 1]
        (taps, inside), widest = self._taps(dilated[-1]), dilated[-1]
        values = np.zeros(len(taps))
        values[inside] = found.features[tuple(taps[inside].T)].mean(axis=1)
        notes.section(f"The taps at rate {widest.rate}", "<i>y</i> = Σ <i>x</i>[<i>i</i> + <i>r</i>·<i>t</i>] / 9")
        texts = np.where(inside, numbers(values, 3), "padding").reshape(3, 3).tolist()
        for name, row in zip(["above", "level", "below"], texts, strict=True):
            notes.cells(name, row)
        notes.section("Taps in the padding", "over the whole map")
        notes.cells("rate", [str(each.rate) for each in dilated], "muted", boxed=False)
        notes.cells("share", [f"{tap_shares(self._shape, each.rate).padding:.0%}" for each in dilated], "leak")
        names = [("in the padding", "leak"), ("all 9 taps", "accent"), ("only 1", "muted")]
        marked = min(widest.rate, len(found.rates)) - 1
        curves = [
            Curve(name, found.rates, shares, colour, marked=marked)
            for (name, colour), shares in zip(names, found.shares, strict=True)
        ]
        Plot(curves, _ticks(len(found.rates)), {0: "0", 0.5: "50%", 1: "100%"}).add_to(notes, 160)
        notes.text(
            "By rate: the share of taps that read zeros, and of outputs that keep all nine or only the centre. "
            "At the map's size, a 3 × 3 kernel has become a 1 × 1."
        )

    def _explain_bins(self, notes: Notes) -> None:
        found, row = self.findings, self.cell[0]
        notes.section("Along the probe's row", "brightness")
        x = np.arange(self._shape[1])
        curves = [
            Curve("input", x, found.features[row].mean(axis=1), "muted"),
            Curve(found.branches[-1].name, x, found.outputs[-1][row].mean(axis=1), "text", marked=self.cell[1]),
            Curve("mean", x, found.merged[row].mean(axis=1), "weight", marked=self.cell[1]),
        ]
        Plot(curves, _ticks(len(x) - 1), {0: "0", 0.5: "0.5", 1: "1"}).add_to(notes, 150)
        notes.section(
            f"Columns of {found.branches[-1].bins} bins",
            "⌊<i>i·n</i>/<i>B</i>⌋ to ⌈(<i>i</i> + 1)·<i>n</i>/<i>B</i>⌉ − 1",
        )
        edges = bin_edges(self._shape[1], found.branches[-1].bins)
        notes.cells("first", [str(each.start) for each in edges])
        notes.cells("last", [str(each.stop - 1) for each in edges])
        notes.text(
            "Bins overlap unless their number divides the side. Each branch is resized back bilinearly, with corners "
            "aligned, so an output blends up to four bins. A brighter part of a footprint weighs more."
        )


def _ticks(last: int) -> dict[float, str]:
    return {each: str(each) for each in (0, last // 2, last)}
