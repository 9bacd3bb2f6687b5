"""One position's way to its simplex and weights, a step at a time."""

import numpy as np
from PySide6.QtCore import QRectF

from latticescope.lattice.basis import lattice_scale, lower, simplices_around
from latticescope_app.views.lettering import indexed, number, numbers, vector
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.lens import Lens, Pose
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import Tiling
from latticescope_app.workspaces.lattice.settings import SLIDERS
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.topics import marks
from latticescope_app.workspaces.lattice.topics.rulers import RULERS_PX, draw_rulers
from latticescope_app.workspaces.lattice.topics.topic import Topic

SCALE, ELEVATE, ROUND, RANK, MEND, VERTICES, WEIGHTS = range(7)
_SQUARES = 12  # of the features' own grid, either side of the middle


class OnePoint(Topic):
    title, span_sigmas = "One point, step by step", 4.2
    captions = (
        "<b>Scale.</b> Divide each feature by its σ, so that one unit means the same along every axis. Then multiply "
        "by α, which makes the lattice's own blur exactly one σ wide.",
        "<b>Elevate.</b> <i>E</i> turns the features' plane into the plane where three coordinates sum to 0. Nothing "
        "is stretched: the point has only a new address.",
        "<b>Round</b> each coordinate to the nearest multiple of 3. If the three still sum to 0, that is the nearest "
        "vertex of remainder 0. If not, it lies off the plane, by <i>h</i> steps.",
        "<b>Rank</b> what the rounding left over, from the largest down. If <i>h</i> is negative the first are the "
        "cheapest to round up instead, and if it is positive the last are the cheapest to round down.",
        "<b>Mend.</b> Round |<i>h</i>| coordinates the other way, which returns to the plane at a vertex of remainder "
        "0. Six triangles meet there, one for each order, and the ranks name the point's own.",
        "<b>Walk to the other vertices.</b> Each step adds 1 to every coordinate and takes 3 from one of them, the "
        "last in rank first. The remainder goes up by 1 each time.",
        "<b>The weights are the gaps between the sorted offsets.</b> Each is also the share of the triangle that "
        "faces its vertex, so it grows as the point comes closer. Drag the point to see.",
    )

    @property
    def orbits(self) -> bool:
        return ELEVATE <= self.stage <= MEND

    @property
    def followed(self) -> np.ndarray:
        return super().followed if self.stage < ROUND else lower(self.steps.vertices.mean(0))

    def fitting_scale(self, area: QRectF) -> float:
        """It closes in, from the features' plane to one triangle."""
        return super().fitting_scale(area) * (1 if self.stage == SCALE else 1.25 if self.stage <= MEND else 1.6)

    def pose(self, area: QRectF) -> Pose:
        return super().pose(area)._replace(drop=RULERS_PX / 2 * (ROUND <= self.stage <= MEND))

    def tiling(self, lens: Lens) -> Tiling:
        return Tiling(opacity=0.7 * lens.pose.reached(ELEVATE))

    def discs(self, lens: Lens, theme: Theme) -> list[np.ndarray]:
        return [marks.sample_dots(self.study.positions, lens, theme, 1 - lens.pose.reached(ROUND))]

    def draw(self, sketch: Sketch) -> None:
        pose = sketch.lens.pose
        for opacity, draw in (
            (pose.passing(SCALE), self._draw_features),
            (pose.passing(ELEVATE), self._draw_elevated),
            (pose.passing(MEND), self._draw_mended),
            (pose.reached(ROUND) - pose.reached(VERTICES), self._draw_rounded),
            (pose.passing(RANK), self._draw_ranks),
            (pose.passing(VERTICES), self._draw_walk),
            (pose.passing(WEIGHTS), self._draw_weights),
        ):
            if opacity:
                with sketch.faded(opacity):
                    draw(sketch)
        sketch.point(sketch.lens.at(self.steps.elevated))
        if opacity := pose.reached(ROUND) - pose.reached(VERTICES):
            with sketch.faded(opacity):
                draw_rulers(sketch, self.steps, ranked=pose.reached(RANK), mended=pose.reached(MEND))

    def _draw_features(self, sketch: Sketch) -> None:
        lens, middle = sketch.lens, sketch.lens.centre[:2].round()
        across = np.array([[[-_SQUARES, tick], [_SQUARES, tick]] for tick in range(-_SQUARES, _SQUARES + 1)])
        sketch.lines(lens.place(middle + np.vstack([across, across[..., ::-1]])), sketch.colour("text", 0.16))
        origin, point = lens.place(np.zeros(2)), lens.place(self.position)
        sketch.circle(point, lens.scale, sketch.colour("glow", 0.07), sketch.colour("weight", 0.5), 1)
        sketch.label(point + lens.scale * np.array([-0.71, -0.71]), "1σ from the point", "muted", away=[-1, -1], gap=3)
        if lens.shows(origin):
            for axis, end in enumerate(lens.place(np.eye(2))):
                sketch.arrow(origin, end, "text")
                sketch.label(end, f"{indexed('p', axis)} = 1", away=end - origin, gap=4)
            sketch.arrow(origin, point, "weight", gap=7)
        sketch.label(point, f"p = {vector(self.position)}", "weight", away=point - origin)

    def _draw_elevated(self, sketch: Sketch) -> None:
        elevated = self.steps.elevated
        marks.draw_axes(sketch, 3, 2.6)
        names = [f"{indexed('y', axis)} = {each}" for axis, each in enumerate(numbers(elevated))]
        marks.draw_legs(sketch, np.zeros(3), elevated, names)

    def _draw_rounded(self, sketch: Sketch) -> None:
        steps, lens = self.steps, sketch.lens
        place, shadow = lens.at([steps.rounded, steps.rounded - steps.excess])
        point = lens.at(steps.elevated)
        sketch.lines(np.array([place, shadow]), "muted", dashed=True)
        with sketch.faded(lens.pose.passing(ROUND)):
            sketch.arrow(point, place, "text", gap=10)
        if steps.excess:
            sketch.labels.avoid(place, 9)
            sketch.circle(place, 8, "canvas", "leak", 2.2)
        else:
            sketch.vertex(steps.rounded, 12)
        where = "below the plane" if steps.excess < 0 else "above the plane" if steps.excess else "on the plane"
        name, colour = f"{vector(steps.rounded)}, {where}", "leak" if steps.excess else "text"
        sketch.label(place, name, colour, away=place - point)

    def _draw_ranks(self, sketch: Sketch) -> None:
        steps = self.steps
        marks.draw_legs(sketch, steps.rounded, steps.elevated, [f"rank {rank}" for rank in steps.first_rank])

    def _draw_mended(self, sketch: Sketch) -> None:
        steps, lens = self.steps, sketch.lens
        for triangle in lens.at(simplices_around(steps.vertices[0])):
            sketch.polygon(triangle, sketch.colour(sketch.hue(0), 0.16), sketch.hue(0))
        sketch.polygon(lens.at(steps.vertices), sketch.colour(sketch.hue(0), 0.35), "text", 1.8)
        if steps.excess:
            place = lens.at(steps.vertices[0])
            sketch.arrow(lens.at(steps.rounded), place, "accent", 2, 13)
            sketch.vertex(steps.vertices[0], 12)
            sketch.label(place, vector(steps.vertices[0]), away=place - lens.at(steps.elevated))

    def _draw_walk(self, sketch: Sketch) -> None:
        vertices = self.steps.vertices
        corners = sketch.lens.at(vertices)
        sketch.polygon(corners, sketch.colour("text", 0.08))
        for remainder in 1, 2:
            start, end = corners[remainder - 1 : remainder + 1]
            sketch.arrow(start, end, sketch.hue(remainder), 2.4, 14)
            step, middle = vertices[remainder] - vertices[remainder - 1], (start + end) / 2
            sketch.label(middle, f"+ {vector(step)}", away=middle - corners.mean(0), gap=6)
        marks.draw_vertices(sketch, vertices)

    def _draw_weights(self, sketch: Sketch) -> None:
        marks.draw_areas(sketch, self.steps, numbered=True)
        marks.draw_vertices(sketch, self.steps.vertices)

    def _explain_features(self, notes: Notes) -> None:
        signal, names = self.study.signal, [each.name for each in SLIDERS]
        sigmas = np.array([self.study.page.parameters[name] for name in signal.dividers])
        notes.header("across, in %", f"{self.given.quantity} − ½" if signal.is_line else "up, in %")
        notes.cells("feature", numbers(self.position * sigmas, 3))
        notes.cells("÷ σ", [f"{each:g}" for each in sigmas], [names.index(name) for name in signal.dividers])

    def explain(self, notes: Notes) -> None:
        steps, scale = self.steps, lattice_scale(2)

        def begin(step: int, title: str, formula: str) -> None:
            notes.section(f"{step + 1}  {title}", formula, ahead=step - self.stage)

        begin(SCALE, "Scale", f"α = 3√(2/3) = {number(scale, 3)}")
        self._explain_features(notes)
        notes.cells("= p", numbers(steps.position, 3), "weight")
        notes.cells("× α", numbers(scale * steps.position, 3))
        begin(ELEVATE, "Elevate", "<i>y</i> = <i>E</i>·α<i>p</i>")
        notes.cells("y", numbers(steps.elevated, 3), "weight")
        begin(ROUND, "Round", f"<i>r</i> = 3·round(<i>y</i>/3);  <i>h</i> = Σ<i>r</i>/3 = {number(steps.excess)}")
        notes.cells("r", numbers(steps.rounded))
        begin(RANK, "Rank", "0 is the largest")
        notes.cells("y − r", numbers(steps.elevated - steps.rounded, 3))
        notes.cells("rank", numbers(steps.first_rank))
        mending = "add <i>h</i> to the ranks; what wraps moves by 3" if steps.excess else "<i>h</i> = 0: nothing to do"
        begin(MEND, "Mend", mending)
        notes.cells("r", numbers(steps.vertices[0]))
        notes.cells("rank", numbers(steps.rank))
        begin(VERTICES, "Vertices", "<i>r</i> + <i>k</i>, less 3 where rank > 2 − <i>k</i>")
        for remainder, vertex in enumerate(steps.vertices):
            notes.vertex(remainder, numbers(vertex))
        begin(WEIGHTS, "Weights", "<i>z</i> = (<i>y</i> − <i>r</i>)/3, in order of rank")
        largest, middle, smallest = numbers(steps.gaps, 3)
        notes.cells("z", [largest, middle, smallest])
        sums = f"1 − {largest} + {smallest}", f"{middle} − {smallest}", f"{largest} − {middle}"
        for remainder, (text, weight) in enumerate(zip(sums, steps.weights.tolist(), strict=True)):
            notes.vertex(remainder, [text.replace("+ −", "− ").replace("− −", "+ ")], weight)
        notes.shares(steps)
