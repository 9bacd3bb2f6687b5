"""A pane's usage counts as paths for an export. On screen, `usage.frag` draws them."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from latticescope.backend.devices import to_host
from latticescope_app.views.colours import by_value
from latticescope_app.workspaces.dilation.drawing import Drawing
from latticescope_app.workspaces.dilation.panes import HOLE, Pane

_CELLS_FROM_PX, _GAPS_FROM_PX = 3, 6  # a cell's side
_AROUND, _UNDER = 0.8, 0.3  # of the picture's brightness, around the field and under it


def has_cells(pane: Pane) -> bool:
    """Whether any can be told apart."""
    return pane.usage is not None and pane.usage[0].jump * pane.scale >= _CELLS_FROM_PX


def trace_cells(drawing: Drawing, pane: Pane) -> None:
    assert pane.usage is not None
    side, shares, starts = pane.usage[0].jump * pane.scale, [], []
    for axis, level in enumerate(pane.usage):
        counts = level.counts[level.inside.start : level.inside.stop]
        edges = pane.edge(axis, level, np.array(level.inside))
        middle, extent = pane.area.center().toTuple()[axis], pane.area.size().toTuple()[axis]
        is_seen = np.abs(edges + side / 2 - middle) < (extent + side) / 2
        shares.append(counts[is_seen] / max(counts.max(initial=0), 1))
        starts.append(edges[is_seen].tolist())
    drawing.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    with drawing.clipped(pane.area):
        _draw_picture(drawing, pane)
        if all(starts):
            field = QRectF(starts[0][0], starts[1][0], side * len(starts[0]), side * len(starts[1]))
            drawing.painter.fillRect(field, QColor.fromRgbF(0, 0, 0, 1 - _UNDER / _AROUND))
            _draw_counts(drawing, field.topLeft(), side, np.outer(shares[1], shares[0]))


def _draw_picture(drawing: Drawing, pane: Pane) -> None:
    """Only the part in sight."""
    drawing.painter.fillRect(pane.area, drawing.colour("plane").darker(round(100 / _AROUND)))
    level = min(max(math.floor(-math.log2(2 * pane.scale)), 0), len(pane.picture.levels) - 1)
    texel = pane.scale * 2**level
    low, high = (np.divide(pane.inside(each), 2**level) for each in (pane.area.topLeft(), pane.area.bottomRight()))
    (left, top), (right, bottom) = np.floor(low).clip(0).astype(int), np.ceil(high).clip(0).astype(int)
    if (seen := to_host(pane.picture.levels[level][top:bottom, left:right])).size:
        area = QRectF(pane.origin + QPointF(left, top) * texel, QSizeF(*seen.shape[1::-1]) * texel)
        drawing.image(area, seen[..., :3] * (_AROUND / 255))


def _draw_counts(drawing: Drawing, corner: QPointF, side: float, shares: np.ndarray) -> None:
    """Cells that are large enough get a gap, and holes a cross. Smaller holes are tinted whole."""
    gap = 0.6 * (side >= _GAPS_FROM_PX)
    for share in np.unique(shares).tolist():
        corners = np.argwhere(share == shares.T) * side + corner.toTuple()
        if gap and not share:
            drawing.cross(corners + side / 2, 0.2 * side)
        else:
            drawing.painter.setPen(Qt.PenStyle.NoPen)
            drawing.painter.setBrush(QColor.fromRgbF(*by_value(share)) if share else drawing.colour(QColor(HOLE), 0.55))
            drawing.painter.drawRects([QRectF(*each, *[side - 2 * gap] * 2) for each in (corners + gap).tolist()])
