"""The sheet: each kernel's sum written out, from its heaviest inputs to its output."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from latticescope_app.views.colours import by_sign, image_of
from latticescope_app.views.figures import LINE, Align
from latticescope_app.views.lettering import draw_typeset, number, translucent, typeset
from latticescope_app.views.notes import Notes
from latticescope_app.workspaces.kernels.panes import hue_of
from latticescope_app.workspaces.kernels.weighing import Weighing

_SLOTS = 5  # for single inputs. If there are more, the last holds all the others
_NAME_PX, _TOTAL_PX, _SWATCH_PX, _ROW_PX = 26, 52, 34, 16


def write_sums(weighings: Sequence[Weighing], notes: Notes) -> None:
    for each in weighings:
        notes.add(2 * LINE, partial(_heading, notes, each))
        notes.add(_SWATCH_PX + 3 * _ROW_PX + 6, partial(_sum, notes, each), 16)


def _figure(value: float) -> str:
    return number(value, 4 if abs(value) < 0.01 else 3 if abs(value) < 1.001 else 2)


def _heading(notes: Notes, weighing: Weighing, painter: QPainter, area: QRectF) -> None:
    hue, formula = hue_of(weighing.kernel, notes.theme), typeset(weighing.kernel.formula)
    line = QRectF(area.left(), area.top(), area.width(), LINE)
    notes.write(line, weighing.kernel.name, hue, small=False, bold=True)
    notes.write(line.translated(0, LINE - 1), f"v is {weighing.meaning}", "muted")
    draw_typeset(painter, line.topRight() - QPointF(formula[0].size().width(), -2), formula, hue)


def _sum(notes: Notes, weighing: Weighing, painter: QPainter, area: QRectF) -> None:
    weights, hue = weighing.weights.astype(float), hue_of(weighing.kernel, notes.theme)
    order = np.argsort(-np.abs(weights))
    singles, others = np.split(order, [_SLOTS - (len(order) > _SLOTS)])
    swatches, inks = weighing.swatches, (notes.theme["muted"], hue, notes.theme["text"])
    if swatches is None:
        swatches = by_sign(weighing.values / (np.abs(weighing.values).max() or 1), notes.theme)[:, None, None]

    def fill(cell: QRectF, swatch: np.ndarray | None, texts: Sequence[str], *, bold: bool = False) -> None:
        if swatch is not None:
            square = QRectF(cell.center().x() - _SWATCH_PX / 2, cell.top() + 3, _SWATCH_PX, _SWATCH_PX)
            painter.drawImage(square, image_of(swatch.clip(0, 1)))
        for place, (text, colour) in enumerate(zip(texts, inks, strict=True)):
            line = QRectF(cell.left(), cell.top() + _SWATCH_PX + 5 + place * _ROW_PX, cell.width(), _ROW_PX)
            notes.write(line, text, colour, Align.AlignHCenter, bold=bold)

    def shares(inputs: np.ndarray) -> list[str]:
        return [_figure(each[inputs].sum()) for each in (weights, weighing.products)]

    fill(QRectF(area.left(), area.top(), _NAME_PX - 4, area.height()), None, ("v", "w", "w·v"))
    cells = notes.divide(area.adjusted(_NAME_PX, 0, -_TOTAL_PX - 4, 0), _SLOTS)
    for cell, j in zip(cells, singles, strict=False):
        fill(cell, swatches[j], [_figure(weighing.values[j]), *shares(j)])
    if len(others):
        fill(cells[-1], None, ["", *shares(others)])
        for place, text in enumerate((f"{len(others):,}", "more")):
            line = QRectF(cells[-1].left(), area.top() + 6 + 14 * place, cells[-1].width(), 14)
            notes.write(line, text, "muted", Align.AlignHCenter)
    total = area.adjusted(area.width() - _TOTAL_PX, 0, 0, 0)
    notes.fill(total, translucent(hue, 0.14), 5)
    if weighing.swatches is None:
        mixed = by_sign([[weighing.products.sum() / (np.abs(weighing.values).max() or 1)]], notes.theme)
    else:
        mixed = np.tensordot(weights, swatches, 1)
    fill(total, mixed, ["out", *shares(order)], bold=True)
