"""Five codes for one descriptor, and how each changes along a path."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope_app.views.figures import Align
from latticescope_app.views.lettering import indexed, number, numbers, vector
from latticescope_app.views.notes import Notes
from latticescope_app.views.sketch import Sketch
from latticescope_app.workspaces.coding.drawing import TITLE, Axes, Drawing, Spot, grid
from latticescope_app.workspaces.coding.settings import METHODS, entry
from latticescope_app.workspaces.coding.studies.manifolds import PATH_STEPS
from latticescope_app.workspaces.coding.studies.plane import Plane
from latticescope_app.workspaces.coding.topics.space import Space
from latticescope_app.workspaces.coding.topics.topic import Steps

FORMULAS = {
    "VQ": "<i>c<sub>j</sub></i> = 1 at the nearest atom",
    "Sparse": "min ½‖<i>x</i> − <i>Bc</i>‖² + λ‖<i>c</i>‖₁",
    "LCC": "min ‖<i>x</i> − <i>Bc</i>‖² + μΣ|<i>c<sub>j</sub></i>|‖<i>b<sub>j</sub></i> − <i>x</i>‖², Σ<i>c</i> = 1",
    "LLC": "min ‖<i>x</i> − <i>Bc</i>‖² on the <i>k</i> nearest, Σ<i>c</i> = 1",
    "Lattice": "the splat weights of its simplex",
}
_LISTED = 6  # atoms of a code
_ALONG = np.arange(PATH_STEPS)


class PlaneTopic(Space):
    findings: Plane
    title = "Five codes"
    hint = "Drag it. Scroll to zoom, and press F to return."

    @property
    def caption(self) -> str:
        if self.page.view["panel"] == "Path":
            return (
                "<b>Each atom's coefficient as the descriptor travels.</b> VQ jumps, and so does LLC if an atom still "
                "has weight when it leaves the <i>k</i> nearest. The lattice's tents hand over smoothly."
            )
        return (
            "<b>Locality matters more than sparsity.</b> Sparse coding takes few atoms, from anywhere. LCC, LLC and "
            f"the lattice take near ones, so a code says where its descriptor is. Grey: {self.origin}."
        )

    @property
    def subject(self) -> str:
        return vector(self.findings.point)

    @property
    def steps(self) -> Steps:
        return Steps(
            "along", PATH_STEPS, -1 if self.page.view["along"] < 0 else entry(self.page, "along", PATH_STEPS), 33
        )

    def panes(self, area: QRectF) -> list[QRectF]:
        cells = {"All": grid(area, 3, 2)[:5], "Path": []}.get(self.page.view["panel"], [area])
        return [each.adjusted(0, TITLE, 0, 0) for each in cells]

    def draw(self, drawing: Drawing) -> None:
        if (panel := self.page.view["panel"]) == "Path":
            for name, row in zip(METHODS, grid(drawing.area, 1, len(METHODS), 2), strict=True):
                self._draw_track(drawing, name, row)
        elif panel == "All":
            *cells, last = grid(drawing.area, 3, 2)
            for name, cell in zip(METHODS, cells, strict=True):
                self._draw_code(drawing, name, cell)
            self._draw_jumps(drawing, last)
        else:
            self._draw_code(drawing, panel, drawing.area)

    def _draw_code(self, drawing: Drawing, name: str, cell: QRectF) -> None:
        code, is_large = self.findings.codes[name], cell.width() > 300
        pane = drawing.titled(cell, name, f"error {code.error:.3f}", drawing.hue(name))
        coding = self.findings.codings[name]
        drawing.layer((coding, self.camera), pane, partial(self._draw_ground, name))
        point, rebuilt, atoms = (self.on_screen(each, pane) for each in (code.point, code.rebuilt, code.atoms))
        size = 1.5 if is_large else 1
        with drawing.clipped(pane):
            for atom, weight in zip(atoms, np.clip(code.weights, -1.5, 1.5), strict=True):
                drawing.lines(np.array([atom, rebuilt]), drawing.signed(weight, 0.8), size * (0.7 + 1.6 * abs(weight)))
                drawing.circle(atom, size * (2.4 + 3 * np.sqrt(abs(weight))), drawing.signed(weight), "plane", 1)
            drawing.lines(np.array([point, rebuilt]), "leak", 1.6)
            drawing.circle(rebuilt, 5 * size, None, "text", 1.2)
            drawing.point(point, 3 * size)
        self.offer_drag(drawing, pane, code.point)
        if is_large:
            drawing.labels.avoid(atoms, 7)
            for atom, weight in zip(atoms, code.weights, strict=True):
                drawing.label(atom, number(weight), drawing.signed(weight), away=atom - point)

    def _draw_ground(self, name: str, drawing: Drawing) -> None:
        pane, coding = drawing.area, self.findings.codings[name]
        drawing.box(pane, "plane", radius=6)
        vertices = coding.atoms if coding.atoms.shape[1] == 2 else coding.atoms[coding.shown]
        if name == "Lattice" and len(vertices) > 1:
            lengths = np.linalg.norm(vertices[:, None] - vertices, axis=-1)
            edges = np.argwhere(np.triu(lengths < 1.05 * lengths[lengths > 0].min(), 1))
            drawing.lines(self.on_screen(vertices[edges], pane), "line")
        self.draw_samples(drawing, pane)
        drawing.curve(self.on_screen(self.manifold.path, pane), drawing.colour("weight", 0.7))
        drawing.dots(self.on_screen(coding.atoms[coding.shown], pane), "text", 3.2 if pane.width() < 300 else 5)

    def _draw_jumps(self, drawing: Drawing, cell: QRectF) -> None:
        pane = drawing.titled(cell, "Along the path", "each step's ‖Δc‖")
        rows = [Axes(each, (0, PATH_STEPS - 1), (0, 1.5)) for each in grid(pane.adjusted(56, 8, -8, -8), 1, 5, 5)]

        def draw(still: Drawing) -> None:
            still.box(pane, "plane", radius=6)
            for (name, track), axes in zip(self.findings.tracks.items(), rows, strict=True):
                still.write(QRectF(pane.left() + 8, axes.area.bottom() - 14, 46, 16), name, still.hue(name))
                still.curve(axes(_ALONG[1:], track.jumps.clip(0, 1.5)), still.hue(name))

        drawing.layer(tuple(self.findings.codings.values()), pane, draw)
        self._offer_scrubbing(drawing, Axes(pane.adjusted(56, 0, -8, 0), (0, PATH_STEPS - 1), (0, 1)))

    def _draw_track(self, drawing: Drawing, name: str, row: QRectF) -> None:
        track = self.findings.tracks[name]
        pane = drawing.titled(row, name, f"largest step {track.jumps.max():.2f}", drawing.hue(name))
        low, high = min(track.weights.min(initial=0), 0), max(track.weights.max(initial=0), 1)
        axes = Axes(pane.adjusted(26, 9, -8, -9), (0, PATH_STEPS - 1), (low, high))

        def draw(still: Drawing) -> None:
            still.box(pane, "plane", radius=6)
            axes.rule(still, {}, {0: "0", 1: "1"} if high - low < 4 else {0: "0"})
            for place, weights in enumerate(track.weights.T):
                used = np.flatnonzero(weights) if weights.any() else _ALONG
                span = slice(max(used[0] - 1, 0), used[-1] + 2)
                colour = still.theme.nth("parameters", place)
                still.curve(axes(_ALONG[span], weights[span]), colour, 1.4)

        drawing.layer(self.findings.codings[name], pane, draw)
        self._offer_scrubbing(drawing, axes)

    def _offer_scrubbing(self, drawing: Drawing, axes: Axes) -> None:
        def scrub(place: QPointF) -> None:
            self.editor.look(along=int(np.clip(round(axes.x_at(place)), 0, PATH_STEPS - 1)))

        if (now := self.steps.now) >= 0:
            x = axes(now, 0)[0]
            drawing.lines(np.array([[x, axes.area.top() + 2], [x, axes.area.bottom() - 2]]), "weight")
        drawing.spots.append(Spot(axes.area, scrub, tip="Drag to move the descriptor along the path"))

    def explain(self, notes: Notes) -> None:
        for name in METHODS:
            notes.section(name, FORMULAS[name])
            notes.drawing(18, partial(self._write_code, name))
        notes.section("Side by side")
        notes.header("atoms", "error", "reach", "worst step")
        for name, code in self.findings.codes.items():
            figures = numbers([code.error, code.reach, self.findings.tracks[name].jumps.max()], 3)
            notes.cells(name, [str(np.count_nonzero(code.weights)), *figures], boxed=False)
        notes.text(
            "Orange atoms add and blue ones subtract. The ring is their sum <i>Bc</i>, and red is its error. Reach is "
            "√Σ|<i>c<sub>j</sub></i>|‖<i>b<sub>j</sub></i> − <i>x</i>‖². Of all exact codes on the lattice's "
            "vertices that sum to 1, the splat weights reach least: they are a local coordinate code."
        )

    def _write_code(self, name: str, sketch: Sketch, line: QRectF) -> None:
        code, drawing = self.findings.codes[name], Drawing(sketch.painter, sketch.theme, line, {})
        cells = grid(line, max(min(len(code.weights), _LISTED), 4), gap=2)
        texts = [number(weight) for weight in code.weights] or ["none"]
        if len(texts) <= 4 and name != "Lattice":
            texts = [f"{text} {indexed('b', atom)}" for text, atom in zip(texts, code.numbers, strict=False)] or texts
        for place, (cell, text) in enumerate(zip(cells, texts, strict=False)):
            is_rest = place == _LISTED - 1 and len(texts) > _LISTED
            drawing.box(cell, "raised")
            colour = "muted" if is_rest or not len(code.weights) else drawing.signed(code.weights[place])
            drawing.write(cell, f"{len(texts) - place} more" if is_rest else text, colour, Align.AlignHCenter)
