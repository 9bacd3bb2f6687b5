"""Where a node stands on one of SPLATNet's lattices."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from latticescope_app.views.figures import BADGE, LINE, Align, Figure
from latticescope_app.workspaces.cloud.network.explanations import LatticeDetail
from latticescope_app.workspaces.cloud.network.wording import nodes_text

_ROW, _BARS, _GAP = 20, 56, 12


class FootingFigure(Figure):
    """The splat weights, which taps have a vertex, and the size of each tap's learned matrix."""

    def __init__(self) -> None:
        super().__init__()
        self.detail: LatticeDetail

    def show_detail(self, detail: LatticeDetail) -> None:
        self.detail = detail
        self.redraw(5 * LINE + 2 * _ROW * len(detail.footing.weights) + 3 * _GAP + _BARS)

    def draw(self, painter: QPainter, width: float) -> None:
        shown, footing = self.detail, self.detail.footing
        self.caption(
            0, f"σ = {shown.sigma:.3g}", f"{shown.vertex_count:,} vertices; the point hears {nodes_text(shown.heard)}"
        )
        top = LINE + _GAP
        self.caption(top, "Its simplex", "splat and slice weights sum to 1")
        for remainder, weight in enumerate(footing.weights.tolist()):
            line = QRectF(0, top + LINE + _ROW * remainder, width, _ROW)
            self.badge(line, remainder)
            self.bar(line.adjusted(BADGE + 8, 0, 0, 0), weight, self.theme.nth("remainders", remainder))
        top += LINE + _ROW * len(footing.weights) + _GAP
        self.caption(top, "Taps around each corner", "a hollow one has no vertex")
        cells = self.divide(QRectF(BADGE + 8, 0, width - BADGE - 8, _ROW), footing.present.shape[1])
        for remainder, present in enumerate(footing.present.tolist()):
            line, hue = QRectF(0, top + LINE + _ROW * remainder, width, _ROW), self.theme.nth("remainders", remainder)
            self.badge(line, remainder)
            for cell, is_there in zip(cells, present, strict=True):
                painter.setPen(QPen(hue if is_there else self.theme["muted"], 1))
                painter.setBrush(hue if is_there else Qt.BrushStyle.NoBrush)
                painter.drawEllipse(QPointF(cell.center().x(), line.center().y()), 4.5, 4.5)
        top += LINE + _ROW * len(footing.weights) + _GAP
        largest = float(shown.tap_norms.max())
        self.caption(top, "Learned weights", "norms of {} × {}, up to {:.2f}".format(*shown.tap_shape, largest))
        floor = top + LINE + _BARS
        for tap, (cell, norm) in enumerate(zip(cells, shown.tap_norms.tolist(), strict=True)):
            height = (_BARS - 4) * norm / (largest or 1)
            self.fill(QRectF(cell.left() + 3, floor - height, cell.width() - 6, height), "weight", 2)
            self.write(cell.translated(0, floor), str(tap), "muted", Align.AlignHCenter)
