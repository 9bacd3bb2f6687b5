"""Three codebooks, as they learn."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope.coding.codebooks import ROUNDS
from latticescope_app.views.notes import Notes
from latticescope_app.views.plot import ticks_over
from latticescope_app.workspaces.coding.drawing import TITLE, Axes, Drawing, Spot, cut, grid
from latticescope_app.workspaces.coding.settings import entry
from latticescope_app.workspaces.coding.studies.codebook import Learning
from latticescope_app.workspaces.coding.topics.space import Space
from latticescope_app.workspaces.coding.topics.topic import Steps

# The title, the code that it serves, what it lowers, and how.
_LEARNERS = {
    "k-means": (
        "k-means", "VQ", "‖<i>x</i> − <i>b</i>‖² to the nearest atom",
        "Each atom moves to the mean of the descriptors that chose it, so atoms spread over the data.",
    ),
    "dictionary": (
        "Dictionary", "Sparse", "½‖<i>x</i> − <i>Bc</i>‖² + λ‖<i>c</i>‖₁",
        "Sparse coding and a least-squares update take turns. A longer atom needs a smaller coefficient, so atoms "
        "leave the data for the bound ‖<i>b</i>‖ = 1.",
    ),
    "incremental": (
        "Incremental", "LLC", "‖<i>x</i> − <i>Bc</i>‖² on five neighbours",
        "It starts from k-means. Each descriptor draws the atoms of its code along its residual, by a step that falls "
        "as 1/√<i>t</i>. In a plane little residual is left, so choose Patches to see it work in 128 dimensions.",
    ),
}  # fmt: skip


class CodebookTopic(Space):
    findings: Learning
    unit = 0.45  # so that the whole unit ball shows
    title, hint = "Learning a codebook", "Press Space to watch, or step with ← and →."

    @property
    def caption(self) -> str:
        where = " They learn in 128 dimensions." * bool(self.manifold.patches)
        return (
            "<b>Each code wants its own atoms.</b> The trails show how they have moved, and the plots what each "
            f"learner lowers. Grey: {self.origin}.{where}"
        )

    @property
    def subject(self) -> str:
        return f"round {self.steps.now} of {ROUNDS}"

    @property
    def steps(self) -> Steps:
        return Steps("round", ROUNDS + 1, entry(self.page, "round", ROUNDS + 1), 400)

    def panes(self, area: QRectF) -> list[QRectF]:
        return [each.adjusted(0, TITLE, 0, 0) for each in grid(cut(area, top=0.56 * area.height())[0], 3)]

    def draw(self, drawing: Drawing) -> None:
        plots = grid(cut(drawing.area, top=0.56 * drawing.area.height())[1], 3)
        for learner, pane, plot in zip(_LEARNERS, self.panes(drawing.area), plots, strict=True):
            (title, code, *_), course = _LEARNERS[learner], self.findings.courses[learner]
            drawing.titled(pane.adjusted(0, -TITLE, 0, 0), title, f"for {code}", drawing.hue(code))
            drawing.layer((self.manifold, self.camera), pane, self._draw_ground)
            trails = self.on_screen(course.atoms[: self.steps.now + 1], pane)
            with drawing.clipped(pane):
                drawing.lines(np.stack([trails[:-1], trails[1:]], axis=2), drawing.colour(drawing.hue(code), 0.5))
                drawing.dots(trails[-1], drawing.hue(code), 5.5)
            self._draw_losses(drawing, plot, course.losses, code)

    def _draw_ground(self, drawing: Drawing) -> None:
        drawing.box(drawing.area, "plane", radius=6)
        if not self.manifold.patches:
            middle, edge = self.on_screen(np.array([0 * self.rotation[:, 0], self.rotation[:, 0]]), drawing.area)
            drawing.circle(middle, edge[0] - middle[0], None, "line", 1)
        self.draw_samples(drawing, drawing.area)

    def _draw_losses(self, drawing: Drawing, cell: QRectF, losses: np.ndarray, code: str) -> None:
        pane, shares = drawing.card(cell, "Loss", "% of round 0"), 100 * (losses + 1e-30) / (losses[0] + 1e-30)
        ticks = ticks_over(0, shares.max())
        axes = Axes(pane.adjusted(34, 12, -12, -24), (0, ROUNDS), (0, max(*ticks, shares.max())))
        axes.rule(drawing, {each: str(each) for each in range(0, ROUNDS + 1, 4)}, ticks)
        places = axes(np.arange(ROUNDS + 1), shares)
        drawing.curve(places, drawing.colour(drawing.hue(code), 0.3), 1.6)
        drawing.curve(places[: self.steps.now + 1], drawing.hue(code), 1.6)
        drawing.circle(places[self.steps.now], 4, drawing.hue(code), "plane")
        drawing.spots.append(Spot(pane, partial(self._scrub, axes), tip="Drag to choose the round"))

    def _scrub(self, axes: Axes, place: QPointF) -> None:
        self.editor.look(round=int(np.clip(round(axes.x_at(place)), 0, ROUNDS)))

    def explain(self, notes: Notes) -> None:
        for learner, (title, _, loss, how) in _LEARNERS.items():
            losses = self.findings.courses[learner].losses
            notes.section(title, loss)
            notes.header("round 0", "now", f"round {ROUNDS}")
            notes.cells("mean loss", [f"{each:.3g}" for each in losses[[0, self.steps.now, -1]]])
            notes.text(how)
