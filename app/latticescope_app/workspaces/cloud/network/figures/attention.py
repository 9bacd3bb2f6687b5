"""One node's attention: the weights of every channel, and the arithmetic of one."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from latticescope.networks import Perturbation
from latticescope.networks.inspection import Attended
from latticescope_app.views.colours import by_value, image_of
from latticescope_app.views.figures import LINE, Align, Figure
from latticescope_app.views.lettering import draw_typeset, numbers, translucent, typeset
from latticescope_app.workspaces.cloud.network.figures.prose import WIDTH

_MAP_HEIGHT, _GUTTER, _COLUMN, _SCALE = 144, 18, 16, 38
_ROW, _MOST_ROWS = 16, 16
_EDGES = (0, 20, 66, 108, 154, 228, 272, WIDTH)  # of the table's columns


class HeatMap(Figure):
    """Neighbours by channels, with scalar attention's one column beside them."""

    def __init__(self) -> None:
        super().__init__()
        self.vector = np.ones((1, 1))  # (k, C)
        self.scalar: np.ndarray | None = None  # (k, 1)
        self.channel = 0
        self._title = self._axis = ""

    def show_weights(self, title: str, wide: Attended, beside: Attended | None, channel: int) -> None:
        self._title, self.vector, self.scalar = title, wide.channel_weights, beside.steps.weights if beside else None
        self.channel, period = channel, wide.steps.weights.shape[1]
        self._axis = f"channel; repeats every {period}" if period > 1 else "channel; all alike"
        self.redraw(LINE + 3 + _MAP_HEIGHT + LINE)

    @property
    def map_area(self) -> QRectF:
        right = WIDTH if self.scalar is None else self.column_area.left() - 12
        return QRectF(_GUTTER, LINE + 3, right - _GUTTER - _SCALE, _MAP_HEIGHT)

    @property
    def column_area(self) -> QRectF:
        return QRectF(WIDTH - _SCALE - _COLUMN, LINE + 3, _COLUMN, _MAP_HEIGHT)

    def channel_at(self, place: QPointF) -> int | None:
        if not (area := self.map_area).contains(place):
            return None
        return min(int((place.x() - area.left()) / area.width() * self.vector.shape[1]), self.vector.shape[1] - 1)

    def draw(self, painter: QPainter, width: float) -> None:
        area, column = self.map_area, self.column_area
        self.write(QRectF(0, 0, area.right() + _SCALE, LINE), self._title, bold=True)
        self._paint_scaled(painter, area, self.vector)
        if self.scalar is not None:
            self.write(QRectF(column.left(), 0, width - column.left(), LINE), "Scalar", bold=True)
            self._paint_scaled(painter, column, self.scalar)
        for top, text in zip(_label_tops(area), ("0", "j", str(len(self.vector) - 1)), strict=True):
            self.write(QRectF(0, top, _GUTTER - 4, 14), text, "muted", Align.AlignRight)
        self._mark_channels(painter, area, self.vector.shape[1])

    def _paint_scaled(self, painter: QPainter, area: QRectF, weights: np.ndarray) -> None:
        """Each map has its own scale, as scalar attention often gives nearly all to one neighbour."""
        bar = QRectF(area.right() + 6, area.top(), 4, area.height())
        _paint_map(painter, area, weights / weights.max())
        _paint_map(painter, bar, np.linspace(1, 0, 64)[:, None])
        for top, text in zip(_label_tops(area), (f"{weights.max():.2f}", "w", "0"), strict=True):
            self.write(QRectF(bar.right() + 3, top, 28, 14), text, "weight" if text == "w" else "muted")

    def _mark_channels(self, painter: QPainter, area: QRectF, channels: int) -> None:
        under = QRectF(area.left(), area.bottom() + 2, area.width(), LINE - 2)
        for text, side in (
            ("0", Align.AlignLeft),
            (self._axis, Align.AlignHCenter),
            (str(channels - 1), Align.AlignRight),
        ):
            self.write(under, text, "muted", side)
        pitch = area.width() / channels
        painter.setPen(QPen(self.theme["text"], 1.2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        chosen = QRectF(area.left() + pitch * self.channel, area.top(), pitch, area.height())
        painter.drawRect(chosen.adjusted(-0.6, -2, 0.6, 2))


def _label_tops(area: QRectF) -> tuple[float, float, float]:
    return area.top() - 3, area.center().y() - 7, area.bottom() - 11


def _paint_map(painter: QPainter, area: QRectF, shares: np.ndarray) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawImage(area, image_of(by_value(shares)))
    painter.restore()


class Arithmetic(Figure):
    """A row for each neighbour, in one channel. Of many neighbours, the lightest share the last row."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = []
        self.output = ""
        self._shares: list[float] = []
        self._heads: list[str] = []
        self._unused: set[int] = set()
        self._channel = 0

    def show_steps(self, attended: Attended, channel: int, is_scalar: bool, change: Perturbation) -> None:
        steps, weights = attended.steps, attended.channel_weights[:, channel]
        products, logits = weights * steps.values[:, channel], steps.logits[:, channel % steps.logits.shape[1]]
        heaviest = (-weights).argsort(kind="stable")
        kept = _MOST_ROWS if len(weights) <= _MOST_ROWS else _MOST_ROWS - 1
        listed, rest = np.sort(heaviest[:kept]), heaviest[kept:]
        columns = [
            numbers(listed),
            *(numbers(each[listed]) for each in (steps.relation[:, channel], steps.encoding[:, channel], logits)),
            numbers(weights[listed], 3),
            numbers(steps.values[listed, channel]),
            numbers(products[listed], 3),
        ]
        self.rows, self._shares = list(map(list, zip(*columns, strict=True))), weights[listed].tolist()
        if len(rest):
            weight, product = numbers([weights[rest].sum(), products[rest].sum()], 3)
            self.rows.append(["", f"{len(rest)} more", "", "", weight, "", product])
            self._shares.append(0)
        self._shares = [each / weights.max() for each in self._shares]
        self.output, self._channel = numbers(steps.output[channel], 3)[0], channel
        value = "<i>v</i> + <i>δ</i>" if change.position_in_values else "<i>v</i>"
        relation = "<i>q</i> × <i>k</i>" if is_scalar else "<i>q</i> − <i>k</i>"
        self._heads = ["<i>j</i>", relation, "<i>δ</i>", "logit", "softmax <i>w</i>", value, "product"]
        learned = change.bandwidth is None
        uses_encoding = change.position_in_values or (learned and change.position_in_attention)
        self._unused = {place for place, is_used in ((1, learned), (2, uses_encoding)) if not is_used}
        self.redraw(LINE + _ROW * len(self.rows) + 4 + LINE)

    def draw(self, painter: QPainter, width: float) -> None:
        for place, head in enumerate(self._heads):
            typed = typeset(head)
            colour = self.theme["weight" if place == 4 else "muted"]
            draw_typeset(painter, QPointF(_EDGES[place + 1] - typed[0].size().width(), 1), typed, colour)
        inks = [self.theme["muted"], *[self.theme["text"]] * 6]
        for place in self._unused:
            inks[place] = translucent(self.theme["muted"], 0.5)
        for line, (texts, share) in enumerate(zip(self.rows, self._shares, strict=True)):
            top = LINE + line * _ROW
            if share == 1:
                self.fill(QRectF(0, top, width, _ROW), translucent(self.theme["weight"], 0.14))
            self.fill(QRectF(_EDGES[4] + 9, top + 4, 28 * share, 8), "weight", 2)
            for place, text in enumerate(texts):
                cell = QRectF(_EDGES[place] + 2, top, _EDGES[place + 1] - _EDGES[place] - 2, _ROW)
                self.write(cell, text, inks[place if texts[0] or place > 1 else 0], Align.AlignRight)
        total = QRectF(0, LINE + _ROW * len(self.rows) + 4, width, LINE)
        painter.fillRect(QRectF(0, total.top() - 2, width, 1), self.theme["line"])
        self.write(total, f"Their sum, the output of channel {self._channel}", bold=True)
        self.write(total, self.output, align=Align.AlignRight, bold=True)


def formula(is_scalar: bool, change: Perturbation) -> str:
    """Of what is computed now, perturbations included."""
    q, k, v, delta = "<i>q</i>", "<i>k<sub>j</sub></i>", "<i>v<sub>j</sub></i>", "<i>δ<sub>j</sub></i>"
    if change.bandwidth is not None:
        logit = "−‖<i>p</i> − <i>p<sub>j</sub></i>‖² / 2<i>h</i>²"
    elif is_scalar:
        logit = f"{q} · {k}" + f" + Σ{delta}" * change.position_in_attention
    else:
        logit = f"<i>γ</i>({q} − {k}{f' + {delta}' * change.position_in_attention})"
    value = f"({v} + {delta})" if change.position_in_values else v
    times = "×" if is_scalar or change.bandwidth is not None else "⊙"
    return f"<center><big><i>y</i> = Σ<sub><i>j</i></sub> softmax({logit}) {times} {value}</big></center>"
