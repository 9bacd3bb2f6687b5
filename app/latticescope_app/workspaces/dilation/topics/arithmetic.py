"""The kernel slides over a small array: input, weights, products and output in one row."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor

from latticescope.convolution.windows import span
from latticescope.operators import Parameter
from latticescope_app.document.page import Page
from latticescope_app.views.colours import by_sign
from latticescope_app.views.controls import Choice, button, column, label, row
from latticescope_app.views.editing import set_parameters
from latticescope_app.views.figures import LINE, Align, signed
from latticescope_app.views.lettering import ink_on
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import PADDING
from latticescope_app.workspaces.dilation.drawing import Drawing
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies import arithmetic
from latticescope_app.workspaces.dilation.studies.arithmetic import INPUTS, OUTPUTS, SHAPE, SIDE, TAPS, VALUES, WEIGHTS
from latticescope_app.workspaces.dilation.studies.study import entry
from latticescope_app.workspaces.dilation.topics.handing_on import LISTINGS, CopyCode, Network, network_of
from latticescope_app.workspaces.dilation.topics.topic import Controls, Topic

_WIDE, _TALL = 620, 509  # the size that the places below are for
_ROW_MIDDLES = 125, 370
_INPUT, _KERNEL, _PRODUCTS, _OUTPUT = 102, 274, 394, 544  # the middles of the columns
_INPUT_SIDE, _TAP, _OUTPUT_CELL = 204, 30, 32


def _text(value: float) -> str:
    digits = 0 if abs(value) >= 1000 else 1 if abs(value) >= 100 else 2 if abs(value) >= 0.1 else 3
    return signed(round(float(value), digits) + 0.0, "g")


class Grid:
    """Square cells around a middle."""

    def __init__(self, middle: np.ndarray, count: int, side: float) -> None:
        self.side, self.count = side, count
        self.area = QRectF(QPointF(*(middle - count * side / 2).round()), QSizeF(count * side, count * side))

    def cell(self, y: int, x: int) -> QRectF:
        return QRectF(self.area.left() + x * self.side, self.area.top() + y * self.side, self.side, self.side).adjusted(
            1, 1, -1, -1
        )

    def at(self, place: QPointF) -> tuple[int, int] | None:
        x, y = (np.array((place - self.area.topLeft()).toTuple()) // self.side).astype(int).tolist()
        return (y, x) if 0 <= x < self.count and 0 <= y < self.count else None

    def title(self, drawing: Drawing, text: str) -> None:
        drawing.write(
            QRectF(self.area.left(), self.area.top() - 19, self.area.width(), 16), text, "muted", Align.AlignHCenter
        )

    def write(self, drawing: Drawing, y: int, x: int, value: float, fill: QColor | None) -> None:
        """Without a fill it is padding."""
        cell = self.cell(y, x)
        drawing.box(cell, fill, None if fill else "line")
        ink = ink_on(fill) if fill else "muted"
        drawing.row(
            np.array([cell.center().x()]), cell.center().y(), [_text(value)], ink, cell.width() - 2, bold=bool(fill)
        )

    def fill(self, drawing: Drawing, values: np.ndarray, limit: float, corner: int = 0) -> None:
        shades = by_sign(0.8 * values / (limit or 1), drawing.theme)
        for y, x in np.ndindex(values.shape):
            self.write(drawing, y + corner, x + corner, values.item(y, x), QColor.fromRgbF(*shades[y, x]))


class ArithmeticControls(Controls):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._scene: Scene
        actions: dict[str, Callable[[], None]] = {"The example": self._reset, "From the probe": self._take_pixels}
        self.buttons = {name: button(name, action) for name, action in actions.items()}
        self.buttons["The example"].setToolTip("Columns of 1, 2, 3 and 4, under a kernel of ones.")
        self.buttons["From the probe"].setToolTip("Red and green of the photo's 4 × 4 pixels there, from 0 to 99.")
        self.code = Choice(arithmetic.ArithmeticStudy.choices["code"], lambda name: editor.look(code=name))
        self.copy = CopyCode(editor, self._network)
        numbers = column(label("Numbers", "heading"), row(*self.buttons.values(), spacing=2))
        self.setLayout(column(numbers, column(label("Code", "heading"), self.code, self.copy), spacing=PADDING))

    def show_page(self, page: Page, scene: Scene) -> None:
        self._scene = scene
        self.code.show_value(page.view["code"])
        self.buttons["From the probe"].setEnabled(page.probe is not None)

    def _network(self) -> Network:
        page = self.editor.page
        if page.view["code"] == "This layer":
            return [arithmetic.layer_of(page.parameters)], SHAPE, OUTPUTS, page.view["padding"]
        return network_of(page, self._scene, page.view["code"].removeprefix("Stack "))

    def _reset(self) -> None:
        cells = [*VALUES.flat, *WEIGHTS.flat]
        set_parameters(self.editor, "Use the example", cells, [each.default for each in cells])

    def _take_pixels(self) -> None:
        (x, y), around = self._scene.pixel(self.editor.page.probe or 0), np.arange(SIDE) - 1
        patch = self._scene.colours.take(y + around, 0, mode="clip").take(x + around, 1, mode="clip")[..., :INPUTS]
        set_parameters(
            self.editor, "Take the probe's pixels", VALUES.flat, (patch * VALUES.flat[0].high).round().ravel().tolist()
        )


class ArithmeticTopic(Topic):
    title, controls, strip = "One convolution", ArithmeticControls, ("padding",)
    hint = "Click any value or weight to type over it, and any output to see its sum. Nothing here is learned."
    findings: arithmetic.Worked

    @property
    def _length(self) -> int:
        return self.findings.sums.window.length if self.findings.sums else 0

    @property
    def steps(self) -> list[dict[str, int]]:
        return [{"output": place} for place in range(self._length**2)]

    @property
    def step(self) -> int:
        return entry(self.page, "output", max(self._length**2, 1))

    @property
    def output(self) -> tuple[int, int]:
        """(row, column)."""
        return divmod(self.step, max(self._length, 1))

    @property
    def _span(self) -> int:
        return span(TAPS, self.findings.layer.rate)

    @property
    def caption(self) -> str:
        if self.findings.sums is None:
            return (
                f"<b>There is no output.</b> At rate {self.findings.layer.rate} the kernel spans {self._span} × "
                f"{self._span} pixels. VALID adds no padding, so there is no place in a {SIDE} × {SIDE} input where "
                "all of its taps fit."
            )
        return (
            "<b>Each output is one sum of products.</b> The rate sets how far apart the taps lie, and the stride how "
            "far they move for the next output. Press Space to let the kernel slide."
        )

    @property
    def remark(self) -> str:
        return "row {}, column {}".format(*self.output) if self.findings.sums else "no output"

    @property
    def subject(self) -> str:
        return f"{SIDE} × {SIDE} × {INPUTS} in. All {OUTPUTS} output channels share one kernel."

    # Layout

    def _grid(self, area: QRectF, x: float, y: float, count: int, side: float) -> Grid:
        return Grid(self._place(area, x, y), count, int(side * _scale(area)))

    def _place(self, area: QRectF, x: float, y: float) -> np.ndarray:
        return (np.array([x, y]) - [_WIDE / 2, _TALL / 2]) * _scale(area) + area.center().toTuple()

    @property
    def _before(self) -> int:
        return self.findings.sums.window.before if self.findings.sums else 0

    def inputs(self, area: QRectF, channel: int) -> Grid:
        count = len(self.findings.sums.padded) if self.findings.sums else self._span
        return self._grid(area, _INPUT, _ROW_MIDDLES[channel], count, min(_INPUT_SIDE / count, 34))

    def weights(self, area: QRectF, channel: int) -> Grid:
        return self._grid(area, _KERNEL, _ROW_MIDDLES[channel], TAPS, _TAP)

    def outputs(self, area: QRectF) -> Grid:
        return self._grid(area, _OUTPUT, sum(_ROW_MIDDLES) / 2, self._length, _OUTPUT_CELL)

    # Drawing

    def draw(self, drawing: Drawing) -> None:
        found, area = self.findings, drawing.area
        for channel, middle in enumerate(_ROW_MIDDLES):
            self._draw_input(drawing, channel)
            weights = self.weights(area, channel)
            weights.title(drawing, "weights")
            weights.fill(drawing, found.kernel[..., channel], 2 * np.abs(found.kernel).max())
            drawing.text(self._place(area, _KERNEL - 57, middle), "×", "muted")
            if found.sums:
                self._draw_products(drawing, channel, found.sums)
        if found.sums:
            self._draw_outputs(drawing, found.sums)
        else:
            corner = QPointF(*self._place(area, _PRODUCTS - 40, sum(_ROW_MIDDLES) / 2 - 50))
            length = f"n − e + 1 = {SIDE} − {self._span} + 1 = {signed(SIDE - self._span + 1, 'd')}"
            drawing.paragraph(
                corner, area.right() - corner.x(), f"<b>No place fits: {length}.</b><br><br>{found.refusal}", "text"
            )

    def _draw_input(self, drawing: Drawing, channel: int) -> None:
        found, grid, layer = self.findings, self.inputs(drawing.area, channel), self.findings.layer
        grid.title(drawing, f"input, channel {channel}")
        is_padding = np.ones((grid.count, grid.count), bool)
        is_padding[self._before : self._before + SIDE, self._before : self._before + SIDE] = False
        if found.sums:
            for y, x in np.argwhere(is_padding).tolist():
                grid.write(drawing, y, x, found.sums.padded[y, x, channel], None)
        grid.fill(drawing, found.image[..., channel], np.abs(found.image).max(), self._before)
        taps = found.sums.window.taps() + self._before if found.sums else layer.rate * np.arange(TAPS)[None]
        for y in taps[self.output[0]].tolist():
            for x in taps[self.output[1]].tolist():
                is_lost = is_padding[y, x] and not found.sums
                drawing.box(grid.cell(y, x), None, "leak" if is_lost else "accent", 2)
                if is_lost:
                    drawing.cross(np.array(grid.cell(y, x).center().toTuple()), 4)

    def _draw_products(self, drawing: Drawing, channel: int, sums: arithmetic.Sums) -> None:
        area, middle, terms = drawing.area, _ROW_MIDDLES[channel], sums.products[self.output]
        grid = self._grid(area, _PRODUCTS, middle, TAPS, _TAP)
        drawing.text(self._place(area, (_KERNEL + _PRODUCTS) / 2, middle), "=", "muted")
        grid.title(drawing, "products")
        grid.fill(drawing, terms[..., channel], np.abs(sums.products).max())
        under = np.array([grid.area.center().x(), grid.area.bottom() + 11])
        drawing.text(under, f"sum {_text(terms[..., channel].sum())}", bold=True)
        plus = self._place(area, _PRODUCTS, sum(_ROW_MIDDLES) / 2)
        drawing.arrow(
            np.add(under, [0, 10]) if channel == 0 else under - [0, grid.area.height() + 34],
            np.add(plus, [0, 26 * channel - 13]),
            "muted",
        )

    def _draw_outputs(self, drawing: Drawing, sums: arithmetic.Sums) -> None:
        grid, plus = self.outputs(drawing.area), self._place(drawing.area, _PRODUCTS, sum(_ROW_MIDDLES) / 2)
        drawing.circle(plus, 11, "raised", "muted", 1)
        drawing.text(plus, "+", bold=True)
        drawing.arrow(np.add(plus, [14, 0]), np.array([grid.area.left() - 6, plus[1]]), "accent")
        drawing.text(
            np.array([(plus[0] + grid.area.left()) / 2, plus[1] - 12]),
            _text(sums.outputs[self.output]),
            "accent",
            bold=True,
        )
        grid.title(drawing, f"output, in all {OUTPUTS} channels")
        grid.fill(drawing, sums.outputs, np.abs(sums.outputs).max())
        drawing.box(grid.cell(*self.output), None, "accent", 2.5)

    # The pointer

    def field_at(self, place: QPointF, area: QRectF) -> tuple[QRectF, Parameter] | None:
        for channel in range(INPUTS):
            for grid, cells, corner in (
                (self.inputs(area, channel), VALUES, self._before),
                (self.weights(area, channel), WEIGHTS, 0),
            ):
                if (at := grid.at(place)) and all(0 <= each - corner < len(cells) for each in at):
                    return grid.cell(*at), cells[at[0] - corner, at[1] - corner, channel]
        return None

    def click(self, editor: Editor, place: QPointF, area: QRectF) -> None:
        if at := self.outputs(area).at(place):
            editor.look(output=at[0] * self._length + at[1])

    def drag(self, editor: Editor, start: QPointF, area: QRectF) -> Callable[[QPointF], None]:
        return partial(self.click, editor, area=area)

    # The sheet

    def explain(self, notes: Notes) -> None:
        found, (_, size, rate, stride) = self.findings, self.findings.layer
        notes.section(
            "Sizes along each axis",
            "<i>y</i>[<i>i</i>] = Σ <i>w</i>[<i>t</i>]·<i>x</i>[<i>is</i> + <i>rt</i> − <i>b</i>]",
        )
        notes.cells("span e", ["r(k − 1) + 1", f"{rate}·{size - 1} + 1 = {self._span}"], boxed=False)
        if found.padding == "valid":
            length = (
                f"⌊({SIDE} − {self._span}) / {stride}⌋ + 1 = {self._length}"
                if found.sums
                else f"none, as {self._span} > {SIDE}"
            )
            notes.cells("outputs m", ["⌊(n − e) / s⌋ + 1", length], "text" if found.sums else "leak", boxed=False)
        elif found.sums:
            along = found.sums.window
            notes.cells("outputs m", ["⌈n / s⌉", f"⌈{SIDE} / {stride}⌉ = {along.length}"], boxed=False)
            notes.cells("zeros", ["(m − 1)s + e − n", f"b = {along.before} before, {along.after} after"], boxed=False)
        if found.sums:
            notes.section("This output", f"{size} × {size} × {INPUTS} products")
            notes.header(*(f"channel {each}" for each in range(INPUTS)), "together")
            parts = found.sums.products[self.output].sum(axis=(0, 1))
            notes.cells("sum", [*map(_text, parts), _text(found.sums.outputs[self.output])], "accent")
        notes.section("Layouts", "the same numbers, in another order")
        notes.cells("", ["TensorFlow", "MXNet, PyTorch"], boxed=False)
        for name, shapes in found.shapes.items():
            notes.header(*(("N, H, W, C", "N, C, H, W") if name != "kernel" else ("k, k, in, out", "out, in, k, k")))
            notes.cells(name, list(map(str, shapes)))
        if found.sums:
            for name, listing in LISTINGS.items():
                notes.section(f"This layer in {name}")
                for line in listing([found.layer], SHAPE, OUTPUTS, found.padding).splitlines():
                    if line.startswith(" "):
                        notes.add(LINE - 3, lambda _, area, line=line: notes.write(area, line.strip(" ,")))  # type: ignore[misc]


def _scale(area: QRectF) -> float:
    return min(area.width() / _WIDE, area.height() / _TALL, 1.6)
