"""The gallery of presets, and a small object under dilation and under pooling."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from latticescope.convolution.stacks import fixed_taps
from latticescope_app.views.colours import by_value, rgb_of
from latticescope_app.views.controls import column
from latticescope_app.views.editing import set_parameters
from latticescope_app.views.figures import Align, Figure
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.plot import Curve, Plot
from latticescope_app.workspaces.dilation.drawing import Drawing
from latticescope_app.workspaces.dilation.panes import HOLE, Pane
from latticescope_app.workspaces.dilation.studies.layers import FOUR_POOLINGS, PRESETS
from latticescope_app.workspaces.dilation.studies.presets import CENTRE, HEIGHT, PLACE, WIDTH, Comparison, corner_of
from latticescope_app.workspaces.dilation.topics.close_up import CloseUp
from latticescope_app.workspaces.dilation.topics.footprint import Footprint
from latticescope_app.workspaces.dilation.topics.handing_on import UseAs
from latticescope_app.workspaces.dilation.topics.topic import Controls, Drag

_GAP, _NAME, _TITLE, _KEY, _FOOT = 16, 18, 24, 24, 60
_COLOURS = "accent", "positive"  # of dilation and of pooling


def _brief_name(preset: str) -> str:
    return "4 poolings" if preset == FOUR_POOLINGS else preset


class PresetControls(Controls):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.use = UseAs(editor, lambda: PRESETS[editor.page.view["preset"]])
        self.setLayout(column(self.use))


class PresetsTopic(CloseUp):
    title, controls, headings = "Resolution", PresetControls, {"object": "Shape"}
    hint = "Click a preset to try it. Drag the object: the poolings notice only when it crosses a line."
    findings: Comparison
    field = 48

    @property
    def caption(self) -> str:
        return (
            "<b>Pooling pays for its field with resolution, and dilation does not.</b> Four poolings leave one output "
            "for 16 × 16 pixels, which no kernel undoes. Dilation can keep the object, as this sharp kernel shows."
        )

    @property
    def steps(self) -> list[dict[str, str]]:
        return [{"preset": name} for name in PRESETS]

    @property
    def step(self) -> int:
        return list(PRESETS).index(self.view["preset"])

    # Layout: the gallery, the object's row and the photo's

    def tiles(self, area: QRectF) -> dict[str, QRectF]:
        line = QRectF(area.left(), area.top() - 6, area.width(), 0.135 * area.height())
        return dict(zip(PRESETS, Figure.divide(line, len(PRESETS)), strict=True))

    def grounds(self, area: QRectF) -> list[QRectF]:
        """The object, and what each trial makes of it."""
        top = round(self.tiles(area)[FOUR_POOLINGS].bottom()) + _NAME + _TITLE
        scale = min((area.width() - 2 * _GAP) / 3 / WIDTH, (area.bottom() - top - _KEY - _FOOT) / 2 / HEIGHT)
        scale = int(scale) if scale >= 2 else scale
        lefts = np.linspace(area.left(), area.right() - WIDTH * scale, 3).round()
        return [QRectF(left, top, round(WIDTH * scale), round(HEIGHT * scale)) for left in lefts]

    def frames(self, area: QRectF) -> list[QRectF]:
        grounds = self.grounds(area)
        top = grounds[0].bottom() + _KEY
        return [QRectF(each.left(), top, each.width(), area.bottom() - _FOOT - 6 - top) for each in grounds]

    def panes(self, area: QRectF) -> list[Pane]:
        first, *rest = map(self.close_pane, self.frames(area))
        results = [
            Footprint(PRESETS[trial.name], self.scene, self.pixel).result_pane(pane, trial.picture)
            for trial, pane in zip(self.findings.trials, rest, strict=True)
        ]
        return [self.thumbnail(area), first, *results]

    def draw(self, drawing: Drawing) -> None:
        self._draw_gallery(drawing)
        found, (first, *rest) = self.findings, self.grounds(drawing.area)
        self._draw_ground(drawing, first, "A generated object", "text", found.objects[found.place].astype(float))
        drawing.key(_under(first), ("0", "the picture's peak"))
        for trial, ground, colour in zip(found.trials, rest, _COLOURS, strict=True):
            detail = trial.detail
            self._draw_ground(drawing, ground, trial.title, colour, detail.outputs[found.place])
            overlap, off = detail.overlaps[found.place], detail.displacements[found.place]
            drawing.write(_under(ground), f"{overlap:.0%} overlap, {off:.1f} px off", "muted")
        for frame in self.frames(drawing.area):
            pane = self.close_pane(frame)
            with drawing.clipped(frame):
                drawing.marker(pane.square(*self.pixel))
        taps = ", ".join(f"{each:.2g}" for each in fixed_taps(3, CENTRE))
        self.draw_foot(
            drawing,
            f"The lower row is the photo around the probe. The kernels are fixed, not learned: ({taps}) along each "
            "axis. Each pooling takes the largest of 2 × 2.",
        )

    def _draw_gallery(self, drawing: Drawing) -> None:
        """All to one scale."""
        tiles, fields = self.tiles(drawing.area), self.findings.fields
        room = min(tiles[FOUR_POOLINGS].width(), tiles[FOUR_POOLINGS].height()) / max(
            each.side for each in fields.values()
        )
        scale = int(room) or room
        for name, tile in tiles.items():
            shares, is_chosen = fields[name].shares, name == self.view["preset"]
            drawing.box(tile, "panel", "accent" if is_chosen else None, 1.5, 4)
            square = QRectF(0, 0, len(shares) * scale, len(shares) * scale)
            square.moveCenter(tile.center())
            colours = np.where(shares[..., None] > 0, by_value(shares), 0.55 * rgb_of(QColor(HOLE)))
            drawing.image(QRectF(square.toRect()), colours)
            middle, colour = np.array([tile.center().x()]), "accent" if is_chosen else "muted"
            drawing.row(middle, tile.bottom() + _NAME / 2 + 1, [_brief_name(name)], colour, tile.width() - 2)

    def _draw_ground(self, drawing: Drawing, ground: QRectF, title: str, colour: str, values: np.ndarray) -> None:
        """With the lines that part the poolings' outputs."""
        drawing.write(
            QRectF(ground.left(), ground.top() - 18, ground.width(), 16), title, colour, Align.AlignLeft, bold=True
        )
        drawing.image(ground, by_value(values / values.max()))
        jump, line = self.findings.fields[FOUR_POOLINGS].jump, QColor(255, 255, 255, 50)
        for x in range(jump, WIDTH, jump):
            drawing.painter.fillRect(
                QRectF(ground.left() + x * ground.width() // WIDTH, ground.top(), 1, ground.height()), line
            )
        for y in range(jump, HEIGHT, jump):
            drawing.painter.fillRect(
                QRectF(ground.left(), ground.top() + y * ground.height() // HEIGHT, ground.width(), 1), line
            )

    def click(self, editor: Editor, place: QPointF, area: QRectF) -> None:
        for name, tile in self.tiles(area).items():
            if tile.adjusted(0, 0, 0, _NAME).contains(place):
                editor.look(preset=name)
        for ground in self.grounds(area):
            if ground.contains(place):
                inside = np.array((place - ground.topLeft()).toTuple()) * WIDTH / ground.width()
                self._move(editor, inside - self.page.parameters["object_size"] / 2, None)
        super().click(editor, place, area)

    def drag(self, editor: Editor, start: QPointF, area: QRectF) -> Drag | None:
        for ground in self.grounds(area):
            if ground.contains(start):
                corner, rate, gesture = corner_of(self.page), WIDTH / ground.width(), object()
                return lambda place: self._move(editor, corner + rate * np.array((place - start).toTuple()), gesture)
        return super().drag(editor, start, area)

    def _move(self, editor: Editor, corner: np.ndarray, gesture: object) -> None:
        limits = np.subtract([WIDTH, HEIGHT], self.page.parameters["object_size"])
        set_parameters(editor, "Move the object", PLACE, corner.round().clip(0, limits).tolist(), gesture)

    def explain(self, notes: Notes) -> None:
        found = self.findings
        notes.section("The presets", "3 × 3 kernels, by their rates")
        notes.header("field", "jump", "pixels read", "holes")
        for name, each in found.fields.items():
            texts = [f"{number:,}" for number in (each.side, each.jump, each.coverage.read, each.coverage.holes)]
            notes.cells(_brief_name(name), texts, "accent" if name == self.view["preset"] else "text", boxed=False)
        notes.section("Where the object is found", "against where it is, across")
        curves = [
            Curve(trial.title, trial.detail.centres[:, 0], trial.detail.found_centres[:, 0], colour, marked=found.place)
            for trial, colour in zip(found.trials, _COLOURS, strict=True)
        ]
        ticks = {float(each): str(each) for each in range(0, WIDTH + 1, found.fields[FOUR_POOLINGS].jump)}
        Plot(curves, ticks, ticks).add_to(notes, 190)
        notes.text(
            "An object is found where the output reaches half its peak. The overlap is the intersection of that "
            "with the object, over their union, and the distance is between their centres."
        )


def _under(ground: QRectF) -> QRectF:
    return QRectF(ground.left(), ground.bottom() + 1, ground.width(), _KEY - 6)
