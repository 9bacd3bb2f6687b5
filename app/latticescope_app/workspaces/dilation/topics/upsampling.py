"""Upsampling: a patch before and after, and the matrix that does it."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope.convolution.resizing import interpolation_weight
from latticescope_app.document.page import Page
from latticescope_app.views.colours import by_sign
from latticescope_app.views.controls import Choice, label
from latticescope_app.views.controls import column as stacked
from latticescope_app.views.lettering import number, numbers
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.plot import Curve, Plot, ticks_over
from latticescope_app.workspaces.dilation.drawing import Drawing
from latticescope_app.workspaces.dilation.panes import Pane
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.reduced import cell_under, index_under
from latticescope_app.workspaces.dilation.studies.upsampling import KERNEL, Upsampled, UpsamplingStudy
from latticescope_app.workspaces.dilation.topics.tiles import GAP, TITLE, Tile, slots
from latticescope_app.workspaces.dilation.topics.topic import Controls, Topic

_CELLS = 8  # coarse ones across the patch
_KEY = 22
_BLENDS = ("Bilinear", "Bicubic")
_CAPTIONS = {
    "Unpool": "<b>Unpooling puts each maximum back where it was found,</b> and leaves zeros between. It is max "
    "pooling's transpose, not its inverse: the other values are gone.",
    "Nearest": "<b>Nearest repeats each value.</b> Every row of its matrix holds a single 1, so edges stay hard and "
    "turn into steps.",
    "Bilinear": "<b>Bilinear blends two neighbours each way.</b> Every row of its matrix is positive and sums to 1, so "
    "it never overshoots, and it blurs.",
    "Bicubic": "<b>Bicubic blends four neighbours each way.</b> The outer two weigh negatively, which keeps edges "
    "sharper than bilinear does, and overshoots beside them.",
    "Transposed": "<b>If a strided convolution is Cx, this is C<sup>T</sup>y.</b> Copies of the kernel overlap, and "
    "uneven overlap leaves a chequerboard. The kernel is fixed, not learned: all its taps are equal.",
}


class Corners(Controls):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.choice = Choice(UpsamplingStudy.choices["up_corners"], lambda name: editor.look(up_corners=name))
        self.setLayout(stacked(label("Align the corner pixels by their", "heading"), self.choice))

    def show_page(self, page: Page, scene: Scene) -> None:
        self.setVisible(page.view["up_method"] in _BLENDS)
        self.choice.show_value(page.view["up_corners"])


class UpsamplingTopic(Topic):
    title, controls, strip = "One upsampled pixel", Corners, ("up_method",)
    hint = "The photo, at 512 pixels or fewer, is pooled and then brought back to size."
    findings: Upsampled

    @property
    def caption(self) -> str:
        return _CAPTIONS[self.findings.method]

    @cached_property
    def cell(self) -> tuple[int, int]:
        """(row, column) of the probe in the result."""
        (row, column), (height, width, _) = (
            cell_under(self.scene, self.pixel, self.findings.shape),
            self.findings.result.shape,
        )
        return min(row, height - 1), min(column, width - 1)

    @cached_property
    def patch(self) -> tuple[slice, ...]:
        """Of the coarse map. Patches lie on a grid, so that the one in view stays while the pointer is in it."""
        found = self.findings
        starts = [each // found.factor // _CELLS * _CELLS for each in self.cell]
        return tuple(slice(at, min(at + _CELLS, size)) for at, size in zip(starts, found.coarse.shape, strict=False))

    @property
    def fine_patch(self) -> tuple[slice, ...]:
        return tuple(slice(each.start * self.findings.factor, each.stop * self.findings.factor) for each in self.patch)

    @property
    def _in_patch(self) -> tuple[int, int]:
        return self.cell[0] - self.fine_patch[0].start, self.cell[1] - self.fine_patch[1].start

    @cached_property
    def sources(self) -> list[np.ndarray]:
        """The coarse rows and columns that the probe's pixel is made of."""
        if self.findings.indices is not None:
            return [np.array([each // self.findings.factor]) for each in self.cell]
        return [np.flatnonzero(matrix[at]) for matrix, at in zip(self.findings.matrices, self.cell, strict=True)]

    def tiles(self, area: QRectF) -> list[Tile]:
        """The patch as given, pooled and upsampled; the photo; and the mechanism."""
        found, side = self.findings, min((area.width() - 2 * GAP) / 3, 0.42 * area.height())
        images = found.original[self.fine_patch], found.coarse[self.patch], found.result[self.fine_patch]
        above = slots(area, area.top() + TITLE, side, 3)
        top = above[0].bottom() + GAP + TITLE
        height = area.bottom() - top
        whole = QRectF(area.left(), top, int(min(height, 0.42 * area.width())), height)
        rest = QRectF(QPointF(whole.right() + GAP, top), area.bottomRight() - QPointF(0, _KEY))
        patches = [Tile.fitting(slot, image.shape) for slot, image in zip(above, images, strict=True)]
        return [*patches, Tile.fitting(whole, found.result.shape), Tile(rest, rest, (1, 1))]

    def panes(self, area: QRectF) -> list[Pane]:
        return [Pane.fitting(self.tiles(area)[3].area, self.findings.picture)]

    def pixel_at(self, place: QPointF, area: QRectF) -> int | None:
        (top, left), tiles = (each.start for each in self.fine_patch), self.tiles(area)
        for tile, scale, corner in zip(
            tiles, (1, self.findings.factor, 1, 1), [(top, left)] * 3 + [(0, 0)], strict=False
        ):
            row, column = tile.inside(place)
            if 0 <= row < tile.shape[0] and 0 <= column < tile.shape[1]:
                cell = corner[0] + int(row * scale) + 0.5, corner[1] + int(column * scale) + 0.5
                return index_under(self.scene, cell, self.findings.shape)
        return None

    def draw(self, drawing: Drawing) -> None:
        found, (original, coarse, result, whole, mechanism) = self.findings, self.tiles(drawing.area)
        for tile, image, title in [
            (original, found.original[self.fine_patch], "A patch"),
            (coarse, found.coarse[self.patch], "Max pooled" if found.method == "Unpool" else "Averaged"),
            (result, found.result[self.fine_patch], found.method),
        ]:
            tile.show(drawing, image)
            tile.entitle(drawing, title, f"{tile.shape[1]} × {tile.shape[0]}")
        whole.entitle(drawing, "The photo", "click to choose a patch")
        rows, columns = self.fine_patch
        whole.mark(drawing, rows.start, columns.start, rows.stop - rows.start, columns.stop - columns.start)
        if found.indices is None:
            self._draw_matrices(drawing, mechanism)
        else:
            self._draw_indices(drawing, mechanism, original, found.indices[self.patch][..., 0])
        for tile in original, result:
            tile.mark(drawing, *self._in_patch)
        down, across = (each - part.start for each, part in zip(self.sources, self.patch, strict=True))
        if len(down) and len(across):
            drawing.marker(coarse.cells(down[0], across[0], np.ptp(down) + 1, np.ptp(across) + 1) & coarse.area)

    def _draw_indices(self, drawing: Drawing, mechanism: Tile, original: Tile, indices: np.ndarray) -> None:
        found, (rows, columns) = self.findings, self.fine_patch
        grid = Tile(mechanism.slot, mechanism.area, indices.shape)
        grid.entitle(drawing, "Recorded places", "row, column in each window")
        for (row, column), index in np.ndenumerate(indices):
            y, x = divmod(int(index), found.original.shape[1])
            drawing.circle(original.place(y - rows.start, x - columns.start), 2.2, "accent", "canvas", 0.8)
            drawing.box(grid.cells(row, column).adjusted(1, 1, -1, -1), "plane")
            drawing.text(grid.place(row, column), f"{y % found.factor}, {x % found.factor}")
        grid.mark(drawing, *(each // found.factor for each in self._in_patch))
        line = QRectF(grid.area.left(), grid.area.bottom() + 4, grid.area.width(), _KEY - 4)
        drawing.circle(np.array([line.left() + 5, line.center().y()]), 2.6, "accent")
        drawing.write(line.adjusted(14, 0, 0, 0), "in the patch: where each maximum lay", "muted")

    def _draw_matrices(self, drawing: Drawing, mechanism: Tile) -> None:
        """The part that makes the patch's columns, with each row's sum beside it."""
        whole, area, is_transposed = self.findings.matrices[1], mechanism.area, self.findings.method == "Transposed"
        rows = whole[self.fine_patch[1]]
        used = np.flatnonzero(rows.any(axis=0))
        matrix, output, limit = rows[:, used[0] : used[-1] + 1], self._in_patch[1], max(np.abs(rows).max(), 1)
        left, bars = area.left() + (0.45 * area.width() if is_transposed else 0), 0.17 * area.width()
        slot = QRectF(left, area.top(), area.right() - left - bars - 8, area.height())
        tile = Tile(slot, slot, matrix.shape)
        tile.entitle(drawing, "Its transpose" if is_transposed else "The matrix along a row", "outputs × inputs")
        _draw_matrix(drawing, tile, matrix / limit)
        tile.mark(drawing, output, 0, 1, matrix.shape[1])
        sums = rows.sum(axis=1)
        drawing.write(QRectF(area.right() - bars, area.top() - TITLE + 1, bars, 16), "row sums", "muted")
        for row, total in enumerate(sums.tolist()):
            line = tile.cells(row, 0)
            bar = QRectF(area.right() - bars, line.top(), bars * total / max(sums.max(), 1), 0.8 * line.height())
            drawing.box(bar, "glow" if row == output else "solid", radius=1)
        if is_transposed:
            slot = QRectF(area.left(), area.top(), left - area.left() - GAP, 0.45 * area.height())
            forward = Tile(slot, slot, matrix.T.shape)
            forward.entitle(drawing, "Convolution C", f"stride {self.findings.factor}")
            _draw_matrix(drawing, forward, matrix.T / limit)
            forward.mark(drawing, 0, output, matrix.shape[1], 1)
            words = "Each row of C is the kernel, one stride on. Turned over, it is the copy that one input adds."
            drawing.paragraph(slot.bottomLeft() + QPointF(0, 8), slot.width(), words)
        line = QRectF(area.left(), area.bottom() + 4, area.width(), _KEY - 4)
        drawing.signed_key(line, (f"Weight {-limit:.2g}".replace("-", "−"), f"{limit:.2g}"))

    def explain(self, notes: Notes) -> None:
        found = self.findings
        (self._explain_sum if found.indices is None else self._explain_maximum)(notes)
        notes.section("Along the patch's row", "brightness")
        (row, _), columns = self.cell, self.fine_patch[1]
        x, given, made = np.r_[columns], *(each[row, columns].mean(axis=1) for each in (found.original, found.result))
        curves = [
            Curve("original", x, given, "muted"),
            Curve(found.method.lower(), x, made, "accent", marked=self._in_patch[1]),
        ]
        ends = {float(each): str(each) for each in (x[0], x[len(x) // 2], x[-1])}
        quality = f"'s PSNR is {found.psnr:.1f} dB" if np.isfinite(found.psnr) else " is exact"
        Plot(curves, ends, ticks_over(0, max(given.max(), made.max(), 0.1))).add_to(notes, 124)
        notes.text(f"Over the whole photo, the result{quality}.")
        if found.method in _BLENDS:
            notes.section("Weight by distance", "bicubic has <i>a</i> = −0.75")
            t = np.linspace(-2, 2, 49)
            curves = [
                Curve(name, t, interpolation_weight(t, name), "accent" if name == found.method.lower() else "muted")
                for name in ("bilinear", "bicubic")
            ]
            Plot(curves, ticks_over(-2, 2), {0: "0", 1: "1"}).add_to(notes, 112)
        elif found.method == "Transposed":
            size = int(self.found.page.parameters[KERNEL.name])
            notes.section("Overlap", f"<i>k</i> = {size}, <i>s</i> = {found.factor}")
            notes.text(
                f"{size} is not a multiple of {found.factor}, so outputs get unequal numbers of copies, and even a "
                f"flat picture comes out chequered. Try a kernel of {2 * found.factor}."
                if size % found.factor
                else f"{size} is a multiple of {found.factor}, so away from the border every output gets equally many "
                "copies. Learned taps that differ could still chequer it."
            )

    def _explain_sum(self, notes: Notes) -> None:
        found, (rows, columns) = self.findings, self.sources
        down, across = (
            matrix[at, read] for matrix, at, read in zip(found.matrices, self.cell, self.sources, strict=True)
        )
        values = found.coarse[np.ix_(rows, columns)].mean(axis=2)
        notes.section("Coarse values and weights", "<i>y</i> = Σ <i>w<sub>i</sub> w<sub>j</sub> x<sub>ij</sub></i>")
        if values.size:
            notes.cells("", [f"× {each}" for each in numbers(across, 3)], "positive", boxed=False)
            for weight, line in zip(numbers(down, 3), values, strict=True):
                notes.cells(f"× {weight}", numbers(line, 3))
        else:
            notes.text("No copy of the kernel reaches this pixel.")
        self._compare(notes, "sum of weights", number(down.sum() * across.sum(), 3))

    def _explain_maximum(self, notes: Notes) -> None:
        found, (row, column) = self.findings, (int(each[0]) for each in self.sources)
        assert found.indices is not None
        top, left, index = row * found.factor, column * found.factor, int(found.indices[row, column, 0])
        notes.section("Its window", "the maximum is at ({1}, {0})".format(*divmod(index, found.original.shape[1])))
        notes.header(*map(str, range(left, left + found.factor)))
        for y in range(top, top + found.factor):
            line = numbers(found.original[y, left : left + found.factor], 2)
            notes.cells(f"row {y}", line, "accent" if y == index // found.original.shape[1] else "text")
        self._compare(notes, "recorded index", str(index))
        notes.text(f"The index is row × {found.original.shape[1]} + column. In colour, each channel has its own.")

    def _compare(self, notes: Notes, name: str, text: str) -> None:
        found = self.findings
        notes.header(name, "result", "original")
        notes.cells(
            "", [text, *(number(each[self.cell].mean(), 3) for each in (found.result, found.original))], "weight"
        )


def _draw_matrix(drawing: Drawing, tile: Tile, shares: np.ndarray) -> None:
    tile.show(drawing, by_sign(shares, drawing.theme))
    tile.rule(drawing, drawing.colour("canvas", 0.6))
