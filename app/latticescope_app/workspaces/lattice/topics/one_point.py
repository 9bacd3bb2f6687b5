"""One position's way to its simplex and weights, a step at a time."""

import numpy as np
from PySide6.QtCore import QRectF

from latticescope.lattice.basis import lattice_scale, lower, simplices_around
from latticescope_app.workspaces.lattice.lens import Lens
from latticescope_app.workspaces.lattice.lettering import indexed, number, numbers, vector
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import Tiling, passing, reached
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.topics import marks
from latticescope_app.workspaces.lattice.topics.topic import Topic

SCALE, ELEVATE, ROUND, RANK, MEND, VERTICES, WEIGHTS = range(7)
_SQUARES = 12  # of the features' own grid, either side of the middle


class OnePoint(Topic):
    title, stepper, span_sigmas = "One point, step by step", "step", 4.2
    captions = (
        "<b>Scale.</b> Divide each feature by its σ, so that one unit means the same along every axis. Then multiply "
        "by α, which makes the lattice's own blur exactly one σ wide.",
        "<b>Elevate.</b> <i>E</i> turns the features' plane into the plane where three coordinates sum to 0. Nothing "
        "is stretched: the point has only a new address.",
        "<b>Round</b> each coordinate to the nearest multiple of 3. If the three still sum to 0, that is the nearest "
        "vertex of remainder 0. If not, it lies off the plane, by <i>h</i> steps.",
        "<b>Rank</b> what the rounding left over, from the largest down. The coordinates at the ends of this order "
        "were rounded furthest, so they cost the least to round the other way.",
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
        """The first steps need the origin in view, and the rest only the triangle."""
        return super().fitting_scale(area) * (1 if self.stage < ROUND else 1.6)

    def tiling(self, lens: Lens) -> Tiling:
        return Tiling().faded(0.6 * reached(lens.pose.progress, ELEVATE))

    def draw(self, sketch: Sketch) -> None:
        progress = sketch.lens.pose.progress
        for opacity, draw in (
            (passing(progress, SCALE), self._draw_features),
            (passing(progress, ELEVATE), self._draw_elevated),
            (passing(progress, MEND), self._draw_mended),
            (reached(progress, ROUND) - reached(progress, VERTICES), self._draw_rounded),
            (passing(progress, RANK), self._draw_ranks),
            (passing(progress, VERTICES), self._draw_walk),
            (passing(progress, WEIGHTS), self._draw_weights),
        ):
            if opacity:
                with sketch.faded(opacity):
                    draw(sketch)
        sketch.point(sketch.lens.at(self.steps.elevated))

    def _draw_features(self, sketch: Sketch) -> None:
        lens, middle = sketch.lens, sketch.lens.centre[:2].round()
        across = np.array([[[-_SQUARES, tick], [_SQUARES, tick]] for tick in range(-_SQUARES, _SQUARES + 1)])
        sketch.lines(lens.place(middle + np.vstack([across, across[..., ::-1]])), sketch.colour("text", 0.16))
        origin, point = lens.place(np.zeros(2)), lens.place(self.position)
        if lens.shows(origin):
            for axis, end in enumerate(lens.place(np.eye(2))):
                sketch.arrow(origin, end, "text")
                sketch.label(end, f"1 σ along {indexed('p', axis)}", away=end - origin, gap=4)
            sketch.arrow(origin, point, "weight", gap=7)
        sketch.label(point, f"p = {vector(self.position)}", "weight", point - origin)

    def _draw_elevated(self, sketch: Sketch) -> None:
        elevated = self.steps.elevated
        marks.draw_axes(sketch, 3, 4)
        names = [f"{indexed('y', axis)} = {each}" for axis, each in enumerate(numbers(elevated))]
        marks.draw_legs(sketch, np.zeros(3), elevated, names)

    def _draw_rounded(self, sketch: Sketch) -> None:
        steps, lens = self.steps, sketch.lens
        place, shadow = lens.at([steps.rounded, steps.rounded - steps.excess])
        point = lens.at(steps.elevated)
        sketch.lines(np.array([place, shadow]), "muted", dashed=True)
        with sketch.faded(passing(lens.pose.progress, ROUND)):
            sketch.arrow(point, place, "text", gap=10)
        if steps.excess:
            sketch.circle(place, 8, "canvas", "leak", 2.2)
        else:
            sketch.vertex(steps.rounded, 12)
        where = "below the plane" if steps.excess < 0 else "above the plane" if steps.excess else "on the plane"
        name, colour = f"{vector(steps.rounded)}, {where}", "leak" if steps.excess else "text"
        sketch.label(place, name, colour, np.array([0, place[1] - point[1]]), 18)

    def _draw_ranks(self, sketch: Sketch) -> None:
        steps = self.steps
        offsets = zip(numbers(steps.elevated - steps.rounded), steps.first_rank, strict=True)
        marks.draw_legs(sketch, steps.rounded, steps.elevated, [f"{each}: rank {rank}" for each, rank in offsets])

    def _draw_mended(self, sketch: Sketch) -> None:
        steps, lens = self.steps, sketch.lens
        for triangle in lens.at(simplices_around(steps.vertices[0])):
            sketch.polygon(triangle, sketch.colour(sketch.hue(0), 0.16), sketch.hue(0))
        sketch.polygon(lens.at(steps.vertices), sketch.colour(sketch.hue(0), 0.35), "text", 1.8)
        if steps.excess:
            place = lens.at(steps.vertices[0])
            sketch.arrow(lens.at(steps.rounded), place, "text", 2, 13)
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

    def explain(self, notes: Notes) -> None:
        steps, scale = self.steps, lattice_scale(2)

        def begin(step: int, title: str, formula: str) -> None:
            notes.section(f"{step + 1}  {title}", formula, ahead=step - self.stage)

        begin(SCALE, "Scale", f"<i>p</i> = feature / σ;  α = 3√(2/3) = {number(scale, 3)}")
        notes.cells("p", numbers(steps.position, 3))
        notes.cells("αp", numbers(scale * steps.position, 3))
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
