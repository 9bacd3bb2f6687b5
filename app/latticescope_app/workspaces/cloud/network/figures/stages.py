"""A Point Transformer's stages, from N down."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from latticescope.networks.pyramid import RATE
from latticescope_app.views.figures import LINE, Align, Figure
from latticescope_app.views.lettering import translucent

_ROW = 22


def stage_name(stage: int) -> str:
    return f"N/{RATE**stage}" if stage else "N"


class StagesFigure(Figure):
    """A row for each stage, with a bar for the first column."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: dict[str, list[str]] = {}
        self._shares: list[float] = []
        self._chosen = 0

    def show_stages(self, columns: dict[str, list[str]], shares: list[float], chosen: int) -> None:
        self.columns, self._shares, self._chosen = columns, shares, chosen
        self.redraw(LINE + _ROW * len(shares))

    def draw(self, painter: QPainter, width: float) -> None:
        self.fill(QRectF(0, LINE + _ROW * self._chosen, width, _ROW), translucent(self.theme["accent"], 0.16), 5)
        self.write(QRectF(6, 0, 60, LINE), "Stage", "muted")
        for stage, share in enumerate(self._shares):
            top = LINE + _ROW * stage
            self.write(QRectF(6, top, 44, _ROW), stage_name(stage), bold=stage == self._chosen)
            self.fill(QRectF(54, top + _ROW / 2 - 4, max(66 * share, 1), 8), "weight", 2)
        cells = self.divide(QRectF(122, 0, width - 128, LINE), len(self.columns))
        for cell, (head, texts) in zip(cells, self.columns.items(), strict=True):
            self.write(cell, head, "muted", Align.AlignRight)
            for stage, text in enumerate(texts):
                self.write(QRectF(cell.left(), LINE + _ROW * stage, cell.width(), _ROW), text, align=Align.AlignRight)
