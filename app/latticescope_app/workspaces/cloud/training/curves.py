"""A training's loss and validation scores, step by step."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from latticescope.points.classes import ASPRS_NAMES, PointClass
from latticescope.torch import Progress
from latticescope_app.views.figures import LINE, Align, shared_font
from latticescope_app.views.theme import Theme, class_colours

_MOST_DRAWN = 400  # beyond it, steps are drawn as the means of runs
_MOST_NAMED = 6
_CODES = {name: code for code, name in ASPRS_NAMES.items()}  # for the colours that the cloud will have
_LEFT, _NAMES = 36, 150


class Curves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.theme = Theme("dark")
        self.losses = np.zeros((0, 2))  # step and value
        self.scores: dict[str, np.ndarray] = {}  # mIoU, and then each class's IoU
        self._steps = 1
        self.setMinimumSize(600, 330)

    def show_history(self, history: Sequence[Progress], steps: int) -> None:
        self._steps, self.losses = steps, np.array([(each.step, each.loss) for each in history]).reshape(-1, 2)
        scores: dict[str, list[tuple[int, float]]] = {}
        for each in history:
            for name, value in [] if each.iou is None else [("mIoU", each.miou), *each.iou.items()]:
                scores.setdefault(name, []).append((each.step, value or 0.0))
        self.scores = {name: np.array(each) for name, each in scores.items()}
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        losses = self.losses[np.isfinite(self.losses[:, 1])]
        if (run := -(-len(losses) // _MOST_DRAWN)) > 1:
            losses = losses[len(losses) % run :].reshape(-1, run, 2).mean(axis=1)
        scores = dict(list(self.scores.items())[: 1 + _MOST_NAMED])
        classes = [PointClass(number, name, _CODES.get(name, 0)) for number, name in enumerate(list(scores)[1:], 1)]
        hues = [self.theme["text"], *class_colours(classes).values()]
        half = QRectF(0, 0, self.width(), self.height() / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            top = float(np.ceil(10 * losses[:, 1].max()) / 10) if len(losses) else 1
            curves = {"Loss" if run < 2 else f"Mean of {run}": losses} if len(losses) else {}
            self._plot(painter, half, "Loss on the training crops", top or 1, curves, [self.theme["accent"]])
            self._plot(painter, half.translated(0, half.height()), "IoU on held-out data", 1, scores, hues)

    def _plot(
        self, painter: QPainter, room: QRectF, title: str, top: float, curves: dict[str, np.ndarray], hues: list[QColor]
    ) -> None:
        area = room.adjusted(_LEFT, LINE + 10, -_NAMES, -LINE - 6)
        painter.setFont(shared_font(small=True, bold=True))
        painter.setPen(self.theme["text"])
        painter.drawText(room, title)
        painter.setFont(shared_font(small=True))
        for share in 0, 0.5, 1:
            y, x = area.bottom() - share * area.height(), area.left() + share * area.width()
            painter.fillRect(QRectF(area.left(), y, area.width(), 1), self.theme["line"])
            painter.setPen(self.theme["muted"])
            painter.drawText(
                QRectF(0, y - 9, _LEFT - 6, 18), Align.AlignRight | Align.AlignVCenter, f"{share * top:.3g}"
            )
            step = f"{share * self._steps:,g}" + " steps" * (share == 1)
            painter.drawText(QRectF(x - 50, area.bottom() + 2, 100, LINE), Align.AlignCenter, step)
        for place, ((name, curve), hue) in enumerate(zip(curves.items(), hues, strict=False)):
            xs = area.left() + curve[:, 0] / self._steps * area.width()
            ys = area.bottom() - curve[:, 1] / top * area.height()
            painter.setPen(QPen(hue, 2.4 if name == "mIoU" else 1.3))
            painter.drawPath(pg.arrayToQPath(xs, ys))
            painter.setPen(QPen(hue, 5, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawPoint(QPointF(xs[-1], ys[-1]))
            line = QRectF(area.right() + 24, area.top() - 6 + place * (LINE - 2), _NAMES - 24, LINE)
            painter.drawPoint(QPointF(line.left() - 9, line.center().y()))
            painter.setPen(self.theme["text"])
            fitted = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(line.width()) - 34)
            painter.drawText(line, Align.AlignVCenter, fitted)
            painter.drawText(line, Align.AlignVCenter | Align.AlignRight, f"{curve[-1, 1]:.3f}")
