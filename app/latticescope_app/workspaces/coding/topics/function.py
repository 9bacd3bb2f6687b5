"""Each code's linear fit against the function that it should learn."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from latticescope_app.views.colours import by_sign, sign_legend
from latticescope_app.views.lettering import number, numbers, vector
from latticescope_app.views.notes import Notes
from latticescope_app.workspaces.coding.drawing import TITLE, Axes, Drawing, Spot, cut, grid
from latticescope_app.workspaces.coding.studies.function import Function, wave
from latticescope_app.workspaces.coding.studies.manifolds import Manifold
from latticescope_app.workspaces.coding.studies.study import index_of
from latticescope_app.workspaces.coding.topics.bars import add_bar
from latticescope_app.workspaces.coding.topics.space import Space

_SHADES = np.linspace(-1, 1, 13)
_LIMIT = 1.5


class FunctionTopic(Space):
    findings: Function
    title, hint = "Learning a function", "Drag the descriptor, or along a plot."
    caption = (
        "<b>A local code makes a curved function linear.</b> Each fit gives every atom one value, and sums them by "
        "the code. It works as far as the atoms are near and rebuild the descriptor."
    )

    @property
    def manifold(self) -> Manifold:
        return self.findings.plane.manifold

    @property
    def subject(self) -> str:
        return vector(self.findings.plane.point)

    def panes(self, area: QRectF) -> list[QRectF]:
        return [cut(area, left=0.5 * area.width())[0].adjusted(0, TITLE, 0, -TITLE)]

    def draw(self, drawing: Drawing) -> None:
        (left, right), (pane,) = cut(drawing.area, left=0.5 * drawing.area.width(), gap=12), self.panes(drawing.area)
        point = self.findings.plane.point
        drawing.titled(left, "The function f", self.origin)
        drawing.layer((self.manifold, self.findings.waves, self.camera), pane, self._draw_ground)
        with drawing.clipped(pane):
            drawing.dots(self.on_screen(self.findings.plane.codings["VQ"].atoms, pane), "text", 4)
            drawing.point(self.on_screen(point, pane), 4)
        key = QRectF(left.left(), pane.bottom() + 3, left.width(), 18)
        drawing.scale(key, sign_legend("The larger dots are atoms", 1, drawing.theme), ("−1", "1"))
        self.offer_drag(drawing, pane, point)
        for name, row in zip(self.findings.fits, grid(right, 1, len(self.findings.fits), 2), strict=True):
            self._draw_fit(drawing, name, row)

    def _draw_ground(self, drawing: Drawing) -> None:
        drawing.box(drawing.area, "plane", radius=6)
        places, values = (
            self.on_screen(self.manifold.samples, drawing.area),
            wave(self.manifold.alongs, self.findings.waves),
        )
        shades = np.abs(values[:, None] - _SHADES).argmin(axis=1)
        for shade, colour in enumerate(by_sign(_SHADES, drawing.theme)):
            drawing.dots(places[shades == shade], QColor.fromRgbF(*colour), 3.4)
        self.draw_rim(drawing, drawing.area)

    def _draw_fit(self, drawing: Drawing, name: str, row: QRectF) -> None:
        fit, plane = self.findings.fits[name], self.findings.plane
        pane = drawing.titled(row, name, f"error {fit.error:.3f}", drawing.hue(name))
        axes, alongs = Axes(pane.adjusted(6, 0, -6, 0), (0, 1), (-_LIMIT, _LIMIT)), np.linspace(0, 1, len(fit.curve))

        def draw(still: Drawing) -> None:
            still.box(pane, "plane", radius=6)
            still.curve(axes(alongs, wave(alongs, self.findings.waves)), still.colour("text", 0.45), dashed=True)
            still.curve(axes(alongs, fit.curve.clip(-_LIMIT, _LIMIT)), still.hue(name), 1.6)

        drawing.layer((plane.codings.get(name), self.manifold, self.findings.waves), pane, draw)
        value = np.clip(self._fitted(name), -_LIMIT, _LIMIT)
        drawing.circle(axes(self.manifold.along(plane.point), value), 3.5, "glow", QColor("black"), 1)
        drawing.spots.append(Spot(pane, partial(self._slide, axes)))

    def _slide(self, axes: Axes, place: QPointF) -> None:
        curve, patches = self.manifold.curve, self.manifold.patches
        point = curve[round(np.clip(axes.x_at(place), 0, 1) * (len(curve) - 1))]
        self.editor.look(along=-1, point=[*point.tolist(), 0.0][:3])
        if patches:
            nearest = np.square(self.manifold.samples - point).sum(axis=1).argmin()
            self.editor.pin(index_of(self.photo, patches.places[nearest]))

    def _fitted(self, name: str) -> float:
        plane, values = self.findings.plane, self.findings.fits[name].values
        code = plane.codes.get(name)
        return float(code.weights @ values[code.numbers] if code else np.r_[plane.point, 1] @ values)

    def explain(self, notes: Notes) -> None:
        plane, fits = self.findings.plane, self.findings.fits
        notes.section("Error on unseen samples", "root mean square")
        for name, fit in fits.items():
            add_bar(notes, name, fit.error / max(each.error for each in fits.values()), f"{fit.error:.3f}")
        truth = wave(self.manifold.along(plane.point), self.findings.waves)
        notes.section(
            f"At the descriptor, f = {number(float(truth))}", "<i>f</i> ≈ Σ <i>c<sub>j</sub> w<sub>j</sub></i>"
        )
        for name, code in plane.codes.items():
            shown = 2 if len(code.weights) > 3 else 3
            terms = zip(numbers(code.weights[:shown]), numbers(fits[name].values[code.numbers]), strict=False)
            products = " + ".join(f"{weight}×{value}" for weight, value in terms) or "0"
            rest = f" + {len(code.weights) - shown} more" * (len(code.weights) > 3)
            notes.cells(name, [f"{products}{rest} = {number(self._fitted(name))}"], boxed=False)
        notes.section("Why")
        notes.text(
            "For a smooth <i>f</i>, the error of Σ<i>c<sub>j</sub> f</i>(<i>b<sub>j</sub></i>) is at most a multiple "
            "of ‖<i>x</i> − <i>Bc</i>‖ plus one of Σ|<i>c<sub>j</sub></i>|‖<i>b<sub>j</sub></i> − <i>Bc</i>‖². VQ "
            "leaves the first large, and sparse coding the second. Sparsity appears in neither."
        )
        notes.text("The plots run along the middle of the manifold, with <i>f</i> dashed.")
