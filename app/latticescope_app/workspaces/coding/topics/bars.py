"""A named bar, as a row of the notes."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from latticescope_app.views.figures import LINE, Align
from latticescope_app.views.notes import Notes
from latticescope_app.workspaces.coding.settings import METHODS

_NAME_PX, _VALUE_PX = 84, 48


def add_bar(notes: Notes, name: str, share: float, value: str, colour: str = "") -> None:
    """Without a `colour`, in the hue of the code of that name."""

    def row(painter: QPainter, line: QRectF) -> None:
        hue = notes.theme.nth("parameters", list(METHODS).index(name)) if name in METHODS else "muted"
        track = QRectF(line.left() + _NAME_PX, line.center().y() - 4, line.width() - _NAME_PX - _VALUE_PX, 8)
        notes.write(line.adjusted(0, 0, _NAME_PX - 6 - line.width(), 0), name, "muted")
        notes.fill(track, "raised", 2)
        notes.fill(track.adjusted(0, 0, (min(max(share, 0), 1) - 1) * track.width(), 0), colour or hue, 2)
        notes.write(line, value, align=Align.AlignRight)

    notes.add(LINE - 3, row)
