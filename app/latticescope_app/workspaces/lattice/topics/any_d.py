"""The point's simplex and blur neighbours for any d, and what the lattice costs as d grows."""

from itertools import combinations

import numpy as np
from PySide6.QtCore import QRectF

from latticescope.lattice.basis import blur_neighbours, remainder_of
from latticescope_app.workspaces.lattice.lens import Lens
from latticescope_app.workspaces.lattice.lettering import indexed, number, numbers
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import Tiling, passing, reached
from latticescope_app.workspaces.lattice.plot import Curve, Plot
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.studies import DIMENSIONS, SIGMA_FACTORS, Census, decibels
from latticescope_app.workspaces.lattice.topics.topic import Topic

_NAME_PX, _WEIGHT_PX = 52, 46


class AnyDimension(Topic):
    title, stepper = "What d costs", "table"
    camera, moves_point = None, False
    hint = "A sample's position is its place, its value, and then its neighbours' values, as in non-local means."
    findings: Census
    captions = (
        "<b>In {d} dimensions a point has {axes} vertices around it, where a grid cell has {corners:,}.</b> There is "
        "still one of each remainder, and the same steps find them.",
        "<b>The blur reads only {neighbours} neighbours of a vertex</b>, one either way along each of {axes} "
        "directions. A step along <i>u<sub>j</sub></i> adds {d} to coordinate <i>j</i> and takes 1 from the others.",
        "<b>The other {axes} neighbours are the same steps backwards.</b> The simplex's own edges are among them: "
        "each leads to the vertex of the next remainder.",
    )

    @property
    def dimensions(self) -> int:
        return int(self.study.page.parameters["dimensions"])

    @property
    def caption(self) -> str:
        d = self.dimensions
        return super().caption.format(d=d, axes=d + 1, corners=2**d, neighbours=2 * (d + 1))

    @property
    def heaviest(self) -> np.ndarray:
        return self.steps.vertices[self.steps.weights.argmax()]

    def tiling(self, lens: Lens) -> Tiling:
        return Tiling().faded(0)

    def draw(self, sketch: Sketch) -> None:
        area, rows = sketch.lens.area, self.dimensions + 2
        table_top = area.bottom() - rows * min(19, 0.56 * area.height() / rows)
        self._draw_projection(sketch, QRectF(0, area.top() - 14, area.width(), table_top - area.top() + 8))
        width = min(area.width() - 24, _NAME_PX + _WEIGHT_PX + 64 * (rows - 1))
        self._draw_table(sketch, QRectF((area.width() - width) / 2, table_top, width, area.bottom() - table_top))

    def _draw_projection(self, sketch: Sketch, area: QRectF) -> None:
        """Each −u_j turns a little further than the one before it in the walk, so the simplex is a polygon."""
        steps, axes, progress = self.steps, self.dimensions + 1, sketch.lens.pose.progress
        order = np.argsort(steps.walk)
        # With an even count, opposite directions would hide each other.
        turns = 2 * np.pi * (order + 0.5 + 0.4 * (axes % 2 == 0 and axes > 2) * (order >= axes / 2)) / axes
        projection = np.column_stack([np.cos(turns), np.sin(turns)])
        neighbours = blur_neighbours(self.heaviest)
        corners, ends, point = (
            (each - steps.vertices[0]) @ projection for each in (steps.vertices, neighbours, steps.elevated)
        )
        every = np.vstack([corners, corners[0] + reached(progress, 1) * (ends.reshape(-1, 2) - corners[0])])
        scale = min((np.array(area.size().toTuple()) - [240, 56]) / np.maximum(np.ptp(every, axis=0), 1e-9))
        shift = area.center().toTuple() - scale * (every.min(0) + every.max(0)) / 2
        corners, ends, point = (shift + scale * each for each in (corners, ends, point))
        with sketch.faded(1 - 0.6 * reached(progress, 1)):
            sketch.polygon(corners, sketch.colour("text", 0.04), "muted", 1.4)
            sketch.lines(np.array(list(combinations(corners, 2))), sketch.colour("text", min(2 / axes, 0.3)))
            for remainder, weight in enumerate(steps.weights):
                sketch.lines(np.array([point, corners[remainder]]), sketch.hue(remainder), 0.4 + 10 * weight)
            sketch.point(point)
        for side in range(2):
            with sketch.faded(max(passing(progress, side + 1), 0.3 * reached(progress, 1))):
                self._draw_star(sketch, corners[steps.weights.argmax()], ends[side], neighbours[side], side)
        for vertex, corner in zip(steps.vertices, corners, strict=True):
            sketch.vertex(vertex, 11 if axes < 14 else 9, corner)
        if axes > 3:
            sketch.label(np.array([0, area.bottom() - 12]), f"A projection from {axes - 1} dimensions", "muted")

    def _draw_star(self, sketch: Sketch, start: np.ndarray, ends: np.ndarray, vertices: np.ndarray, side: int) -> None:
        is_roomy = np.linalg.norm(ends[0] - start) > 7 * len(ends)
        for direction, (end, vertex) in enumerate(zip(ends, vertices, strict=True)):
            sketch.lines(np.array([start, end]), sketch.hue(remainder_of(vertex)), 1.2)
            if sketch.painter.opacity():
                sketch.vertex(vertex, 8 if is_roomy else 2.5, end)
            if is_roomy and side + 1 == self.stage:
                sketch.label(end, _step_name(side, direction), away=end - start, gap=9)

    def _draw_table(self, sketch: Sketch, area: QRectF) -> None:
        axes, steps = self.dimensions + 1, self.steps
        vertices = blur_neighbours(self.heaviest)[self.stage - 1] if self.stage else steps.vertices
        down = area.top() + (np.arange(axes + 1) + 0.5) * area.height() / (axes + 1)
        cells = area.adjusted(_NAME_PX, 0, -_WEIGHT_PX, 0)
        self._draw_row(sketch, cells, down[0], self.heaviest if self.stage else steps.elevated, None)
        sketch.text(np.array([area.left() + 26, down[0]]), "from" if self.stage else "y", "weight")
        for row, (vertex, y) in enumerate(zip(vertices, down[1:], strict=True)):
            self._draw_row(sketch, cells, y, vertex, row if self.stage else int(steps.walk[row - 1]))
            sketch.circle(np.array([area.left() + 6, y]), 4, sketch.hue(remainder_of(vertex)))
            sketch.text(np.array([area.left() + 30, y]), _step_name(self.stage - 1, row) if self.stage else str(row))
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
        sketch.row(
            cells.left() + pitch * (np.arange(len(row)) + 0.5), y, texts, "weight" if stepped is None else "text"
        )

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
        Plot([used, bound], by_d, _counts(most[-1])).add_to(notes, 140)
        notes.section("The same, against σ", f"at <i>d</i> = {d}")
        by_sigma = Curve("used", np.log2(SIGMA_FACTORS), census.by_sigma, "accent", marked=len(SIGMA_FACTORS) // 2)
        ticks = {-2.0: "σ/4", -1.0: "σ/2", 0.0: "σ", 1.0: "2σ", 2.0: "4σ"}
        Plot([by_sigma], ticks, _counts(census.by_sigma.max())).add_to(notes, 120)
        notes.section("Against the exact sum", decibels(census.quality))
        notes.text("Only touched vertices are stored, so a wider Gaussian needs fewer, and is faster.")


def _step_name(side: int, direction: int) -> str:
    return "+−"[side] + indexed("u", direction)


def _counts(most: float) -> dict[float, str]:
    top = float(f"{most:.1g}")
    return {each: f"{each / 1000:g}k" if each >= 1000 else f"{each:g}" for each in (0, top / 2, top)}
