"""Shifts: each layer's output for the moved photo, and how it differs from the output moved."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from latticescope.convolution.stacks import Layer
from latticescope_app.views.colours import by_sign
from latticescope_app.views.editing import set_parameters
from latticescope_app.views.figures import signed
from latticescope_app.views.lettering import number
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.plot import Curve, Plot
from latticescope_app.workspaces.dilation.drawing import Drawing
from latticescope_app.workspaces.dilation.studies.reduced import cell_under, index_under
from latticescope_app.workspaces.dilation.studies.shifts import ACROSS, DOWN, FURTHEST, SWEEP, Sweep
from latticescope_app.workspaces.dilation.topics.tiles import Tile, board
from latticescope_app.workspaces.dilation.topics.topic import Drag, Topic

_COLOURS = ("muted", "accent", "positive", "leak")
_TICKS = {float(each): signed(each, "d") for each in range(-FURTHEST, FURTHEST + 1, 4)}


class ShiftsTopic(Topic):
    title, strip = "Equivariance and invariance", ("shift_layers",)
    hint = (
        "Drag any of the pictures. The photo lies on a blank ground, so no border plays a part, and all that is left "
        "is the effect of the stride. Each output runs from 0, black, to its peak, white."
    )
    findings: Sweep

    @property
    def caption(self) -> str:
        fixed = "The kernels are fixed, not learned: Sobel edges, then "
        if self.findings.shifted.layers[-1].jump == 1:
            return f"<b>With no stride, every layer moves with the photo,</b> and the average stays put. {fixed}means."
        return (
            "<b>A layer moves with the photo only for shifts by multiples of its jump.</b> In between, its outputs "
            f"change. {fixed}{'maxima' if self.findings.layers[0].is_pooling else 'means'}."
        )

    @property
    def remark(self) -> str:
        return "({}, {})".format(*(signed(each, "d") for each in self.findings.shift[::-1]))

    @property
    def subject(self) -> str:
        return "Equivariant is f(Tx) = Tf(x). Invariant is f(Tx) = f(x)."

    @property
    def _shape(self) -> tuple[int, ...]:
        return self.findings.shifted.inputs.shape[1:]

    @property
    def _probed(self) -> np.ndarray:
        """(row, column) on the ground, before the shift."""
        return np.add(cell_under(self.scene, self.pixel, self.findings.colours.shape), self.findings.margin)

    def tiles(self, area: QRectF) -> list[list[Tile]]:
        """The photo, the shift and the shifted photo; the layers' outputs; and their errors. Cells are pixels."""
        rows = board(area, len(self.findings.shifted.layers), self._shape)
        return [[Tile.fitting(slot, self._shape) for slot in row] for row in rows]

    def _tile_at(self, place: QPointF, area: QRectF) -> Tile | None:
        return next((each for row in self.tiles(area) for each in row if each.area.contains(place)), None)

    def pixel_at(self, place: QPointF, area: QRectF) -> int | None:
        found, (still, dial, _) = self.findings, self.tiles(area)[0]
        if (tile := self._tile_at(place, area)) is None or tile == dial:
            return None
        row, column = np.subtract(tile.inside(place), found.margin) - (0 if tile == still else np.array(found.shift))
        return index_under(self.scene, (row, column), found.colours.shape)

    def _dial(self, area: QRectF) -> Tile:
        """A cell for each shift."""
        return Tile.fitting(self.tiles(area)[0][1].slot, (len(SWEEP), len(SWEEP)))

    def click(self, editor: Editor, place: QPointF, area: QRectF) -> None:
        if (dial := self._dial(area)).area.contains(place):
            _shift_to(editor, np.subtract(dial.inside(place), FURTHEST + 0.5))
        else:
            super().click(editor, place, area)

    def drag(self, editor: Editor, start: QPointF, area: QRectF) -> Drag | None:
        gesture, dial = object(), self._dial(area)
        if dial.area.contains(start):
            return lambda place: _shift_to(editor, np.subtract(dial.inside(place), FURTHEST + 0.5), gesture)
        if (tile := self._tile_at(start, area)) is None:
            return None
        grip = np.subtract(tile.inside(start), self.findings.shift)
        return lambda place: _shift_to(editor, tile.inside(place) - grip, gesture)

    def draw(self, drawing: Drawing) -> None:
        found, ((still, _, moved), outputs, errors) = self.findings, self.tiles(drawing.area)
        jump, probed = found.shifted.layers[-1].jump, self._probed + found.shift
        for tile, shift, title, remark in (
            (still, (0, 0), "The photo x", ""),
            (moved, found.shift, "Shifted Tx", "drag it"),
        ):
            drawing.box(tile.area, QColor("black"), radius=0)
            drawing.image(tile.cells(*np.add(shift, found.margin), *found.colours.shape[:2]), found.colours)
            if jump > 1:
                tile.rule(drawing, QColor(255, 255, 255, 45), jump)
            tile.entitle(drawing, title, remark)
            tile.mark(drawing, *self._probed + shift)
        self._draw_dial(drawing, self._dial(drawing.area), jump)
        differences = [each.of_shifted[found.chosen] - each.shifted[found.chosen] for each in found.shifted.layers]
        limit = max(round(float(max(np.abs(each).max() for each in differences)) / 2, 2), 0.01)  # so that most show
        names = ["Edges", *map(_name, found.layers)]
        for count, (layer, output, error) in enumerate(zip(found.shifted.layers, outputs, errors, strict=True)):
            output.show(drawing, layer.of_shifted[found.chosen] / (layer.shifted[found.chosen].max() or 1))
            output.entitle(
                drawing, f"{count + 1} · {names[count]}", f"jump {layer.jump}", _COLOURS[count] if count else "text"
            )
            row, column = probed // layer.jump * layer.jump
            output.mark(drawing, row, column, layer.jump, layer.jump)
            error.show(drawing, by_sign(differences[count] / limit, drawing.theme))
            error.entitle(drawing, "f(Tx) − Tf(x)", _percent(layer.error[found.chosen]))
            if not layer.error[found.chosen]:
                drawing.text(np.array(error.area.center().toTuple()), "all zero")
        line = QRectF(drawing.area.left(), drawing.area.bottom() + 14, 170, 18)
        drawing.signed_key(line, (number(-limit), number(limit)))

    def _draw_dial(self, drawing: Drawing, dial: Tile, jump: int) -> None:
        drawing.box(dial.area, "plane", radius=5)
        dial.entitle(drawing, "The shift T", f"dots: multiples of {jump}")
        exact, radius = np.flatnonzero(SWEEP % jump == 0).tolist(), 2.6 if jump > 1 else 0.9
        for row in exact:
            for column in exact:
                drawing.circle(dial.place(row, column), radius, "accent")
        end = dial.place(*np.add(self.findings.shift, FURTHEST))
        drawing.arrow(dial.place(FURTHEST, FURTHEST), end, "text", gap=4)
        drawing.point(end, 4.5)

    def explain(self, notes: Notes) -> None:
        found, (layers, chosen) = self.findings, (self.findings.shifted.layers, self.findings.chosen)
        notes.section("From equivariant", "‖<i>f</i>(<i>Tx</i>) − <i>Tf</i>(<i>x</i>)‖ / ‖<i>f</i>(<i>x</i>)‖")
        curves = [
            Curve(
                f"layer {count + 1}" if not count else str(count + 1), SWEEP, each.error, _COLOURS[count], marked=chosen
            )
            for count, each in enumerate(layers)
        ]
        top = max(np.ceil(5 * max(each.error.max() for each in layers)), 1) / 5
        Plot(curves, _TICKS, {each: f"{each:.0%}" for each in (0, top / 2, top)}).add_to(notes, 144)
        notes.header("error", "f(Tx) here", "Tf(x) here")
        for count, each in enumerate(layers):
            at = chosen, *(self._probed + found.shift) // each.jump
            texts = [_percent(each.error[chosen]), number(each.of_shifted[at], 3), number(each.shifted[at], 3)]
            notes.cells(f"layer {count + 1}", texts, boxed=False)
        notes.section("From invariant", "the last layer's global average")
        change = found.shifted.pooled_change
        top = max(np.ceil(100 * np.abs(change).max()), 1) / 100
        ticks = {-top: signed(-top, ".0%"), 0: "0", top: f"{top:.0%}"}
        Plot([Curve("its change", SWEEP, change, "weight", marked=chosen)], _TICKS, ticks).add_to(notes, 120)
        notes.header("f(x)", "f(Tx)", "change")
        averages = found.shifted.unshifted_pooled, found.shifted.pooled[chosen]
        notes.cells("average", [*(number(each, 4) for each in averages), _percent(change[chosen])], "weight")
        notes.text(
            f"Both plots run over Δx, at Δy = {signed(found.shift[0], 'd')}. Tf(x) is moved by the nearest whole "
            "number of outputs."
        )


def _name(layer: Layer) -> str:
    return "Max pool" if layer.is_pooling else f"Stride {layer.stride}" if layer.stride > 1 else f"Rate {layer.rate}"


def _percent(share: float) -> str:
    return number(100 * float(share), 1) + "%"


def _shift_to(editor: Editor, shift: np.ndarray, gesture: object = None) -> None:
    values = np.clip(np.round(shift), -FURTHEST, FURTHEST).tolist()
    set_parameters(editor, "Shift the photo", (DOWN, ACROSS), values, gesture)
