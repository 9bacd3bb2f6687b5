"""The point's simplex and blur neighbours for any d, and what the lattice costs as d grows."""

import numpy as np
from PySide6.QtCore import QRectF

from latticescope.lattice.basis import blur_neighbours, remainder_of
from latticescope_app.views.lettering import number, numbers
from latticescope_app.views.plot import Curve, Plot, ticks_over
from latticescope_app.workspaces.lattice.lens import Lens
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import Tiling
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.studies import DIMENSIONS, SIGMA_FACTORS, Census, decibels
from latticescope_app.workspaces.lattice.topics.projection import draw_projection, step_name
from latticescope_app.workspaces.lattice.topics.topic import Topic

_NAME_PX, _WEIGHT_PX = 52, 46


class AnyDimension(Topic):
    title = "What d costs"
    camera, moves_point = None, False
    hint = "A sample's position is its place, its value, and then its neighbours' values, as in non-local means."
    findings: Census
    captions = (
        "<b>At <i>d</i> = {d} a point has {axes} vertices around it, where a grid cell has {corners:,}.</b> There is "
        "still one of each remainder, and the same steps find them.",
        "<b>The blur reads only {neighbours} values at a vertex</b>, one either way along each of {axes} "
        "directions. A step along <i>u<sub>j</sub></i> adds {d} to coordinate <i>j</i> and takes 1 from the others.",
        "<b>The other {axes} neighbours are the same steps backwards.</b> Each leads to a vertex of the next "
        "remainder, as the walk around the simplex does.",
    )

    @property
    def dimensions(self) -> int:
        return int(self.study.page.parameters["dimensions"])

    @property
    def caption(self) -> str:
        d = self.dimensions
        return super().caption.format(d=d, axes=d + 1, corners=2**d, neighbours=2 * (d + 1))

    def tiling(self, lens: Lens) -> Tiling:
        return Tiling(opacity=0)

    def draw(self, sketch: Sketch) -> None:
        area, rows = sketch.lens.area, self.dimensions + 2
        table_top = area.bottom() - rows * min(19, 0.6 * area.height() / rows)
        picture = QRectF(0, area.top() - 8, area.width(), table_top - area.top() - 4)
        draw_projection(sketch, self.steps, picture)
        width = min(area.width() - 32, _NAME_PX + _WEIGHT_PX + 96 * (rows - 1))
        table = QRectF((area.width() - width) / 2, table_top, width, area.bottom() - table_top)
        sketch.plate(table.adjusted(-8, -4, 8, 2))
        self._draw_table(sketch, table)

    def _draw_table(self, sketch: Sketch, area: QRectF) -> None:
        axes, steps = self.dimensions + 1, self.steps
        vertices = blur_neighbours(steps.nearest)[self.stage - 1] if self.stage else steps.vertices
        down = area.top() + (np.arange(axes + 1) + 0.5) * area.height() / (axes + 1)
        cells = area.adjusted(_NAME_PX, 0, 0 if self.stage else -_WEIGHT_PX, 0)
        self._draw_row(sketch, cells, down[0], steps.nearest if self.stage else steps.elevated, None)
        sketch.text(np.array([area.left() + 26, down[0]]), "from" if self.stage else "y", "weight")
        for row, (vertex, y) in enumerate(zip(vertices, down[1:], strict=True)):
            self._draw_row(sketch, cells, y, vertex, row if self.stage else int(steps.walk[row - 1]))
            sketch.circle(np.array([area.left() + 6, y]), 4, sketch.hue(remainder_of(vertex)))
            sketch.text(np.array([area.left() + 30, y]), step_name(self.stage - 1, row) if self.stage else str(row))
            if not self.stage:
                sketch.text(np.array([area.right() - 20, y]), number(steps.weights[row], 3), "weight")
        if not self.stage:
            sketch.text(np.array([area.right() - 20, down[0]]), "weight", "muted")

    def _draw_row(self, sketch: Sketch, cells: QRectF, y: float, row: np.ndarray, stepped: int | None) -> None:
        """The coordinate that the step to this row changed the most is lit."""
        pitch, height = cells.width() / len(row), cells.height() / (len(row) + 1)
        if stepped is not None:
            lit = QRectF(cells.left() + stepped * pitch, y - height / 2, pitch, height)
            sketch.painter.fillRect(lit, sketch.colour("accent", 0.22))
        texts = numbers(row, 2 if pitch > 44 else 1 if pitch > 34 else 0)
        middles = cells.left() + pitch * (np.arange(len(row)) + 0.5)
        sketch.row(middles, y, texts, "weight" if stepped is None else "text", pitch - 2)

    def explain(self, notes: Notes) -> None:
        d, census, count = self.dimensions, self.findings, self.given.count
        by_d = {float(each): f"d = {each}" if each == 1 else str(each) for each in (1, 5, 10, 15, 20)}
        notes.section("Corners that each point touches")
        grid = Curve(f"grid: {2**d:,}", DIMENSIONS, DIMENSIONS * np.log10(2), "leak", marked=d - 1)
        simplex = Curve(f"lattice: {d + 1}", DIMENSIONS, np.log10(DIMENSIONS + 1), "accent", marked=d - 1)
        Plot([grid, simplex], by_d, {0: "1", 2: "100", 4: "10⁴", 6: "10⁶"}).add_to(notes, 140)
        most = count * (DIMENSIONS + 1)
        notes.section("Vertices really used", f"by {count:,} samples")
        used = Curve(f"used: {census.by_dimensions[d - 1]:,}", DIMENSIONS, census.by_dimensions, "accent", marked=d - 1)
        bound = Curve(f"at most n(d + 1): {most[d - 1]:,}", DIMENSIONS, most, "muted", "dashed", d - 1)
        Plot([used, bound], by_d, ticks_over(0, most[-1])).add_to(notes, 140)
        notes.section("The same, against σ", f"at <i>d</i> = {d}")
        by_sigma = Curve("used", np.log2(SIGMA_FACTORS), census.by_sigma, "accent", marked=len(SIGMA_FACTORS) // 2)
        ticks = {-2.0: "σ/4", -1.0: "σ/2", 0.0: "σ", 1.0: "2σ", 2.0: "4σ"}
        Plot([by_sigma], ticks, ticks_over(0, census.by_sigma.max())).add_to(notes, 120)
        notes.text("Only touched vertices are stored, so a wider Gaussian needs fewer, and is faster.")
        notes.text(f"The filtered signal: {decibels(census.quality)}.", "text")
