"""The words around the panes: the sum that they share, and each one's j, w, numbers and legend."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics

from latticescope_app.views.figures import Align, shared_font
from latticescope_app.views.lettering import draw_typeset, number, typeset
from latticescope_app.views.sketch import Colour, Sketch
from latticescope_app.views.theme import PADDING
from latticescope_app.workspaces.kernels.panes import Pane
from latticescope_app.workspaces.kernels.settings import LLC
from latticescope_app.workspaces.kernels.weighing import Weighing

_SUM = "<big><b>out[<i>i</i>] = Σ<sub><i>j</i></sub> <i>w</i>[<i>i</i>, <i>j</i>] · <i>v</i>[<i>j</i>]</b></big>"
_MORAL = "Only who j is and how w is chosen differ"
_GAP, _BAR_PX = 8, 44


def _line_height(*, small: bool) -> int:
    return QFontMetrics(shared_font(small=small)).height() + 2


def caption_heights() -> tuple[int, int, int]:
    """Of the heading, and of what is written above and below a picture."""
    return 2 * _line_height(small=False) + 4, _line_height(small=False) + 4, 2 * _line_height(small=True) + 12


def write_heading(sketch: Sketch, note: str) -> None:
    line, formula = (
        QRectF(PADDING, 4, sketch.area.width() - 2 * PADDING, caption_heights()[0] - 4),
        typeset(_SUM, small=False),
    )
    size = formula[0].size()
    draw_typeset(
        sketch.painter, QPointF(line.left(), line.center().y() - size.height() / 2), formula, sketch.theme["text"]
    )
    line.adjust(size.width() + 2 * _GAP, 0, 0, 0)
    line.adjust(0, 0, -_write(sketch, line, [note], "muted", Align.AlignRight), 0)
    _write(sketch, line, [_MORAL], "text")


def write_captions(pane: Pane, weighing: Weighing | None) -> None:
    area, kernel, above, height = pane.area, pane.kernel, caption_heights()[1], _line_height(small=True)
    title = QRectF(area.left(), area.top() - above, area.width(), above - 2)
    title.adjust(_write(pane, title, [kernel.name], pane.hue, font=shared_font(bold=True)), 0, 0, 0)
    who, how = (QRectF(area.left(), area.bottom() + 4 + row * height, area.width(), height) for row in range(2))
    for line, symbol, text in (who, "j", kernel.who), (how, "w", kernel.how):
        pane.text(np.array([line.left() + height / 3, line.center().y()]), symbol, pane.hue, bold=True)
        line.adjust(height + 2, 0, 0, 0)
        line.adjust(_write(pane, line, [text], "text"), 0, 0, 0)
    if weighing:
        count = len(weighing.weights)
        facts = [
            f"{count:,} {kernel.inputs.removesuffix('s' * (count == 1))}",
            f"reach {weighing.reach:.1f} m",
            f"Σw = {number(weighing.weights.sum())}",
        ]
        _write(pane, title, [" · ".join(facts[:kept]) for kept in (3, 2, 1)], "muted", Align.AlignRight)
        _legend(pane, how, weighing)


def _legend(pane: Pane, line: QRectF, weighing: Weighing) -> None:
    if pane.kernel is LLC:
        _write(pane, line, ["dashed: below 0"], "muted", Align.AlignRight)
        return
    heaviest = f"{weighing.weights.max():.2g}"
    if line.width() > QFontMetrics(shared_font(small=True)).horizontalAdvance(f"0{heaviest}") + _BAR_PX + _GAP:
        right = line.right() - _write(pane, line, [heaviest], "muted", Align.AlignRight) + _GAP / 2
        bar = QRectF(right - _BAR_PX, line.center().y() - 4, _BAR_PX, 8)
        pane.legend_bar(bar)
        _write(pane, line.adjusted(0, 0, bar.left() - _GAP / 2 - line.right(), 0), ["0"], "muted", Align.AlignRight)


def _write(
    sketch: Sketch,
    line: QRectF,
    texts: list[str],
    colour: Colour,
    align: Align = Align.AlignLeft,
    font: QFont | None = None,
) -> float:
    """The first of `texts` that fits, if any does. Returns the room that it took."""
    sketch.painter.setFont(font or shared_font(small=True))
    sketch.painter.setPen(sketch.colour(colour))
    for text in texts:
        if (width := sketch.painter.fontMetrics().horizontalAdvance(text)) <= line.width():
            sketch.painter.drawText(line, align | Align.AlignVCenter | Qt.TextFlag.TextDontClip, text)
            return width + _GAP
    return 0
