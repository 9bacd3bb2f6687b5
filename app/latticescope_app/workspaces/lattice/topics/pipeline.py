"""A whole signal through splat, each blur, slice and the division."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from latticescope.lattice.basis import basis, blur_neighbours
from latticescope_app.views.colours import by_value, value_legend
from latticescope_app.views.figures import LINE
from latticescope_app.views.lettering import draw_typeset, indexed, number, numbers, typeset, vector
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.lens import Lens
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.studies import Filtered, decibels
from latticescope_app.workspaces.lattice.topics import marks
from latticescope_app.workspaces.lattice.topics.flow import DIVIDE, FIRST_BLUR, SAMPLES, SLICE, SPLAT, Flow
from latticescope_app.workspaces.lattice.topics.whole_signal import WholeSignal

_KEY = (
    "A vertex that exists. Its area is its mass",
    "An absent vertex, which costs nothing",
    "Mass that leaked to an absent vertex",
)


class Pipeline(WholeSignal):
    title = "Splat, blur, slice"
    hint = "Space plays and pauses. Click a sample to follow it. Drag to pan, and scroll to zoom."
    findings: Filtered
    captions = (
        "<b>Each sample is a point on the lattice's plane.</b> Samples that lie close together will be averaged, and "
        "those far apart will not. Each carries its value, and a mass of 1.",
        "<b>Splat.</b> Each sample shares its value and its mass among the three vertices around it, by its weights. "
        "Only the vertices that get a share exist, so the cost follows the signal and not the space.",
        "<b>Blur along the first direction.</b> Each vertex keeps half, and passes a quarter to its neighbour on "
        "either side. What is passed to an absent vertex is lost: those are the red rings.",
        "<b>Blur along the second direction</b>, starting from what the first left. No new vertex is ever made, so "
        "nothing crosses a gap between samples.",
        "<b>Blur along the third.</b> These <i>d</i> + 1 short blurs together are close to one round Gaussian.",
        "<b>Slice.</b> Each sample reads its three vertices back, with the weights that it was splatted by. Samples "
        "in a crowd get back much mass, and lonely ones little.",
        "<b>Divide the value by the mass.</b> Both were crowded and leaked alike, so that cancels, and what remains "
        "is a weighted mean of the sample's neighbours.",
    )

    def _moved(self, lens: Lens) -> np.ndarray:
        """Where the value is one of the axes, the division moves each sample to its result."""
        signal = self.study.signal
        change = (self.findings.trace.result[:, 0] - signal.values) / self.study.page.parameters["sigma_value"]
        return self.plane + np.outer(change, [0, signal.is_line * lens.pose.reached(DIVIDE)])

    def discs(self, lens: Lens, theme: Theme) -> list[np.ndarray]:
        flow = Flow(self.findings.trace, self.plane, self.study.signal.values, lens, theme)
        return [*flow.leaks(), flow.vertices(), flow.samples(self._moved(lens)), *flow.travellers()]

    def draw(self, sketch: Sketch) -> None:
        lens, steps, pose = sketch.lens, self.steps, sketch.lens.pose
        self.draw_source(sketch)
        corners, point = lens.at(steps.vertices), lens.place(self._moved(lens)[self.sample])
        sketch.polygon(corners, None, sketch.colour("weight", 0.8), 1.2)
        with sketch.faded(pose.passing(SPLAT) + pose.passing(SLICE)):
            marks.draw_spokes(sketch, point, corners, steps.weights)
            for vertex in steps.vertices:
                sketch.vertex(vertex, min(0.22 * lens.scale, 9))
        nearest = lens.at(steps.nearest)
        for direction, sides in enumerate(lens.at(blur_neighbours(steps.nearest).swapaxes(0, 1))):
            with sketch.faded(pose.passing(FIRST_BLUR + direction)):
                for side, sign in zip(sides, "+−", strict=True):
                    sketch.arrow(side, nearest, "text", 1.8, min(0.12 * lens.scale, 12))
                    sketch.label(side, sign + indexed("u", direction), away=side - nearest, gap=8)
        sketch.point(point, 4.5)
        sketch.legend(value_legend(f"Mean {self.given.quantity}"))

    def explain(self, notes: Notes) -> None:
        trace, curves = self.findings.trace, []
        if self.stage == SLICE:
            scaled = trace.sliced / trace.sliced[:, -1].max()
            curves = [self.curve("value", scaled[:, 0], "accent"), self.curve("mass, scaled", scaled[:, 1], "weight")]
        elif self.stage == DIVIDE:
            curves = [self.curve("result", trace.result[:, 0], "accent")]
        elif self.probe is not None and self.probe.index == self.sample:
            weights = np.bincount(self.probe.sources, self.probe.weights / self.probe.weights.max(), len(self.plane))
            curves = [
                self.curve("weight in this sample's mean", weights, "weight")._replace(style="filled", marked=None)
            ]
        self.plot_profile(notes, *curves)
        if self.stage == SAMPLES:
            self._explain_sample(notes)
        elif self.stage == SPLAT:
            self._explain_splat(notes)
        elif self.stage < SLICE:
            self._explain_blur(notes, self.stage - FIRST_BLUR)
        else:
            self._explain_slice(notes)
        self._explain_mass(notes)
        notes.section("Key")
        notes.drawing(len(_KEY) * LINE, _draw_key)

    def _explain_sample(self, notes: Notes) -> None:
        notes.section("This sample", "(<i>v</i>, 1) at <i>p</i>")
        notes.cells("p", numbers(self.position, 3))
        notes.cells("v, mass", numbers([self.study.signal.values[self.sample], 1], 3), "weight")
        notes.section("Its simplex", "and weights <i>b</i>")
        notes.simplex(self.steps)

    def _explain_splat(self, notes: Notes) -> None:
        trace, value = self.findings.trace, self.study.signal.values[self.sample]
        notes.section("This sample adds", f"<i>b</i>·(<i>v</i>, 1), with <i>v</i> = {number(value, 3)}")
        notes.header("weight b", "value", "mass")
        for remainder, weight in enumerate(self.steps.weights):
            notes.vertex(remainder, numbers([weight, weight * value, weight], 3))
        notes.section("With every other sample's share", "Σ <i>b</i>·(<i>v</i>, 1)")
        notes.header("vertex", "value", "mass")
        for remainder, vertex in enumerate(self.steps.vertices):
            notes.vertex(remainder, [vector(vertex), *numbers(trace.sums[0, trace.grid.rows_of(vertex)], 3)])

    def _explain_blur(self, notes: Notes, direction: int) -> None:
        trace, vertex = self.findings.trace, self.steps.nearest
        ahead, behind = blur_neighbours(vertex)[:, direction]
        rows, step = trace.grid.rows_of(np.array([behind, vertex, ahead])), indexed("u", direction)
        notes.section("Blur at its nearest vertex", f"along {step} = {vector(basis(2)[direction])}")
        notes.place(vertex)
        notes.header("¼ behind", "+ ½ here", "+ ¼ ahead", "= new")
        for channel, name in enumerate(("value", "mass")):
            before = zip(rows, numbers(trace.sums[direction, rows, channel], 3), strict=True)
            after = number(trace.sums[direction + 1, rows[1], channel], 3)
            notes.cells(name, [*(text if row else "absent" for row, text in before), after])
        notes.text("An absent vertex reads as 0, and is never created.")

    def _explain_slice(self, notes: Notes) -> None:
        trace, weights = self.findings.trace, self.steps.weights
        sums, (value, mass) = trace.sums[-1, trace.grid.rows_of(self.steps.vertices)], trace.sliced[self.sample]
        notes.section("This sample reads", "Σ <i>b</i>·(value, mass)", ahead=SLICE - self.stage)
        notes.header("weight b", "× value", "× mass")
        for remainder, weight in enumerate(weights):
            notes.vertex(remainder, numbers([weight, *sums[remainder]], 3))
        notes.cells("sum", numbers([weights.sum(), value, mass], 3))
        notes.section("Divide", f"all samples: {decibels(self.findings.quality)}", ahead=DIVIDE - self.stage)
        notes.header("value", "÷ mass", "= result", "was")
        result, before = trace.result[self.sample, 0], self.study.signal.values[self.sample]
        notes.cells("", numbers([value, mass, result, before], 3), "weight")

    def _explain_mass(self, notes: Notes) -> None:
        trace, count = self.findings.trace, len(self.plane)
        lost = [float(leak.mass.sum()) for leak in trace.leaks[: max(self.stage - SPLAT, 0)]]
        notes.section("Where the mass is", f"{count:,} samples, {len(trace.grid.vertices):,} vertices")
        kept = float(trace.sums[len(lost), :, -1].sum())
        notes.stack(
            [(kept, f"{kept / count:.0%} kept", "accent"), *((each, f"{each / count:.0%}", "leak") for each in lost)]
        )
        notes.text("Red is what each blur so far has leaked." if lost else "Splatting loses nothing.")


def _draw_key(sketch: Sketch, area: QRectF) -> None:
    places = np.array([[area.left() + 8, area.top() + (line + 0.5) * LINE] for line in range(len(_KEY))])
    sketch.circle(places[0], 6.5, QColor.fromRgbF(*by_value(0.7)), sketch.colour("text", 0.55), 1)
    sketch.circle(places[1], 2, sketch.colour(sketch.hue(0), 0.6))
    sketch.circle(places[2], 5, None, "leak")
    for (x, y), text in zip(places.tolist(), _KEY, strict=True):
        draw_typeset(sketch.painter, QPointF(x + 16, y - 7), typeset(text), sketch.theme["muted"])
