"""The bilateral convolution: any weights on the taps around each vertex."""

from functools import cached_property

import numpy as np
from PySide6.QtGui import QColor

from latticescope.lattice.steps import steps_of
from latticescope_app.views import colours
from latticescope_app.views.figures import signed
from latticescope_app.views.lettering import ink_on, number, numbers, vector
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.lens import Lens
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import discs
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.studies import Convolved, nearest_to
from latticescope_app.workspaces.lattice.topics.flow import sample_radius
from latticescope_app.workspaces.lattice.topics.whole_signal import WholeSignal

_LISTED_TAPS = 7


class Convolution(WholeSignal):
    title, controls = "Bilateral convolution", ("taps", "onto")
    hint = "Type any weight. A hollow tap is an absent vertex. The portrait input shows sharpen and edge best."
    findings: Convolved
    captions = (
        "<b>Replace the blur by any weights, and a network can learn them.</b> Every vertex sums its {taps} taps, "
        "which are drawn around one. The colours are the result, sliced back at the samples.",
        "<b>The slice need not return to the same points.</b> Here it reads a regular grid, whose vertices join the "
        "lattice. A grid point that no sample reaches gets nothing.",
    )

    @property
    def is_onto_grid(self) -> bool:
        return self.study.page.view["onto"] == "Grid"

    @property
    def caption(self) -> str:
        return self.captions[self.is_onto_grid].format(taps=len(self.findings.weights))

    @cached_property
    def _range(self) -> tuple[float, bool]:
        """The end of the colour scale, and whether the result has both signs. A few outliers set neither."""
        low, high = np.quantile(self.findings.result, [0.02, 0.98])
        is_signed = bool(low < -0.1 * abs(high))
        return float(max(-low, high, 1e-3 if is_signed else 1)), is_signed

    def discs(self, lens: Lens, theme: Theme) -> list[np.ndarray]:
        found, (limit, is_signed), radius = self.findings, self._range, sample_radius(lens)
        shades = colours.by_sign(found.result / limit, theme) if is_signed else colours.by_value(found.result / limit)
        if self.is_onto_grid:
            pitch = np.linalg.norm(found.outputs[1] - found.outputs[0]) * lens.scale
            grid = discs(lens.place(found.outputs), 0.42 * pitch, shades, found.layer.density > 1e-6)
            return [
                grid,
                discs(lens.place(self.plane), 0.7 * radius, theme.rgb("text"), min(0.8, 800 / len(self.plane))),
            ]
        vertices = discs(lens.at(found.layer.grid.vertices), 1.8 * radius, theme.rgb("muted"), 0.6, rings=True)
        places = lens.place(self.plane)
        return [vertices, discs(places, radius + 1.8, theme.rgb("muted"), 0.6), discs(places, radius + 1, shades)]

    def draw(self, sketch: Sketch) -> None:
        found, lens = self.findings, sketch.lens
        self.draw_source(sketch)
        sketch.point(lens.place(self.position), 4.5)
        taps, radius = self.steps.nearest + found.layer.offsets, min(0.4 * lens.scale, 19)
        shades = colours.by_sign(found.weights / (np.abs(found.weights).max() or 1), sketch.theme)
        for tap, weight, shade, row in zip(taps, found.weights, shades, found.layer.grid.rows_of(taps), strict=True):
            place, fill = lens.at(tap), QColor.fromRgbF(*shade)
            sketch.vertices.append((place, tap))
            sketch.circle(place, radius, fill if row else "canvas", "text" if row else "muted", 1.2)
            if radius >= 11:
                ink = ink_on(fill) if row else sketch.theme["muted"]
                sketch.row(place[:1], place[1], [_brief(weight)], ink, 2 * radius - 3, bold=True)
        limit, is_signed = self._range
        sketch.legend(
            colours.sign_legend("Result", limit, sketch.theme) if is_signed else colours.value_legend("Result", limit)
        )

    def explain(self, notes: Notes) -> None:
        found = self.findings
        self.plot_profile(notes, *([] if self.is_onto_grid else [self.curve("result", found.result, "accent")]))
        self._explain_taps(notes)
        output = nearest_to(self.position, found.outputs) if self.is_onto_grid else self.sample
        notes.section("Slice at the nearest grid point" if self.is_onto_grid else "Slice, and divide by the density")
        corners = steps_of(found.outputs[output])
        terms = zip(corners.weights, found.convolved[found.layer.grid.rows_of(corners.vertices)], strict=True)
        notes.text("Its vertices: " + " + ".join(f"{number(b)}×{number(total)}" for b, total in terms))
        notes.header("sliced", "÷ density", "= result")
        notes.cells("", numbers([found.sums[output], found.layer.density[output], found.result[output]], 3), "weight")
        notes.text("The density is the mass under the blur's weights, so others also answer to where samples crowd.")

    def _explain_taps(self, notes: Notes) -> None:
        found, layer, reach = self.findings, self.findings.layer, self.findings.layer.reach
        rows = layer.grid.rows_of(self.steps.nearest + layer.offsets)
        products = found.weights * found.splatted[rows]
        notes.section("Taps around its nearest vertex", f"{reach + 1}³ − {reach}³ = {len(rows)}")
        notes.place(self.steps.nearest)
        notes.header("weight", "× splatted", "= product")
        listed = np.sort(np.argsort(-np.abs(products), kind="stable")[:_LISTED_TAPS])
        for tap in listed:
            read = number(found.splatted[rows[tap]], 3) if rows[tap] else "absent"
            texts = [number(found.weights[tap], 3), read, number(products[tap], 3)]
            notes.cells(vector(layer.offsets[tap]), texts, "text" if rows[tap] else "muted", boxed=False)
        if rest := len(rows) - len(listed):
            notes.cells(f"{rest} more", ["", "", number(np.delete(products, listed).sum(), 3)], boxed=False)
        notes.cells("sum", [number(found.weights.sum(), 3), "", number(found.convolved[rows[0]], 3)])


def _brief(weight: float) -> str:
    return signed(round(float(weight), 2 if abs(weight) < 10 else 0), "zg")
