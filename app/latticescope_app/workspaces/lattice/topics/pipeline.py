"""A whole signal through splat, each blur, slice and the division."""

import numpy as np

from latticescope.lattice.basis import basis, blur_neighbours
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.colours import value_legend
from latticescope_app.workspaces.lattice.lens import Lens
from latticescope_app.workspaces.lattice.lettering import indexed, number, numbers, vector
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import passing, reached
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.studies import Filtered, decibels
from latticescope_app.workspaces.lattice.topics.flow import DIVIDE, FIRST_BLUR, SAMPLES, SLICE, SPLAT, Flow
from latticescope_app.workspaces.lattice.topics.whole_signal import WholeSignal


class Pipeline(WholeSignal):
    title, stepper = "Splat, blur, slice", "stage"
    hint = (
        "A disc is a vertex that exists, and its area is its mass. A faint dot is an absent one. "
        "A red ring is mass that the blur lost to one.\n\nSpace plays, and ← and → step. Scroll to zoom."
    )
    findings: Filtered
    captions = (
        "<b>Each sample is a point on the lattice's plane.</b> Samples that lie close together will be averaged, and "
        "those far apart will not. Each carries its value, and a mass of 1.",
        "<b>Splat.</b> Each sample shares its value and its mass among the three vertices around it, by its weights. "
        "Only the vertices that get a share exist, so the cost follows the signal and not the space.",
        "<b>Blur along the first direction.</b> Each vertex keeps half, and passes a quarter to its neighbour on "
        "either side. What is passed to an absent vertex is lost: those are the red rings.",
        "<b>Blur along the second direction</b>, starting from what the first left. No new vertex is ever made, so "
        "nothing crosses a gap, and that keeps the signal's edges sharp.",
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
        return self.plane + np.outer(change, [0, signal.is_line * reached(lens.pose.progress, DIVIDE)])

    def discs(self, lens: Lens, theme: Theme) -> list[np.ndarray]:
        flow = Flow(self.findings.trace, self.plane, self.study.signal.values, lens, theme)
        return [*flow.leaks(), flow.vertices(), flow.samples(self._moved(lens)), *flow.travellers()]

    def draw(self, sketch: Sketch) -> None:
        lens, steps, progress = sketch.lens, self.steps, sketch.lens.pose.progress
        self.draw_source(sketch)
        corners, point = lens.at(steps.vertices), lens.place(self._moved(lens)[self.sample])
        sketch.polygon(corners, None, sketch.colour("weight", 0.8), 1.2)
        with sketch.faded(passing(progress, SPLAT) + passing(progress, SLICE)):
            for remainder, (corner, weight) in enumerate(zip(corners, steps.weights, strict=True)):
                sketch.lines(np.array([point, corner]), sketch.hue(remainder), 1 + 5 * weight)
                sketch.vertex(steps.vertices[remainder], min(0.22 * lens.scale, 9))
        heaviest = steps.vertices[steps.weights.argmax()]
        for direction, sides in enumerate(lens.at(blur_neighbours(heaviest).swapaxes(0, 1))):
            with sketch.faded(passing(progress, FIRST_BLUR + direction)):
                for side, sign in zip(sides, "+−", strict=True):
                    sketch.arrow(side, lens.at(heaviest), "text", 1.8, min(0.12 * lens.scale, 12))
                    sketch.label(side, sign + indexed("u", direction), away=side - lens.at(heaviest), gap=8)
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
        trace, vertex = self.findings.trace, self.steps.vertices[self.steps.weights.argmax()]
        ahead, behind = blur_neighbours(vertex)[:, direction]
        rows, step = trace.grid.rows_of(np.array([behind, vertex, ahead])), indexed("u", direction)
        notes.section(f"At its nearest vertex, {vector(vertex)}", f"{step} = {vector(basis(2)[direction])}")
        notes.header(f"¼ at −{step}", "+ ½ here", f"+ ¼ at +{step}", "= new")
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
