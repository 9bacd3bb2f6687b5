"""The whole site in small: what the panes show of it, and where the probe and its atoms lie."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from latticescope_app.views.canvas import INK, SHADE
from latticescope_app.views.sketch import Sketch
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.kernels.ground import Lens
from latticescope_app.workspaces.kernels.panes import hue_of
from latticescope_app.workspaces.kernels.settings import KERNELS, LLC
from latticescope_app.workspaces.kernels.stage import Stage

_LEAST_PX = 40


class Overview(QWidget):
    """It takes whatever room the sliders leave. Pressing on it turns the panes to that place."""

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage = stage
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setAccessibleName("Map of the whole site")
        self.setToolTip("The whole site, with the probe and LLC's atoms. Click to look there.")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        stage.painted.connect(self.update)

    @property
    def lens(self) -> Lens | None:
        if self._stage.ground is None or self.height() < _LEAST_PX:
            return None
        height, width = self._stage.site.shape
        scale = min(self.width() / width, self.height() / height)
        area = QRectF((self.width() - scale * width) / 2, 0, scale * width, scale * height)
        return Lens(area, (width / 2, height / 2), scale)

    def paintEvent(self, event: QPaintEvent) -> None:
        stage, lens = self._stage, self.lens
        if lens is None or stage.ground is None:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            sketch, pane = Sketch(painter, stage.theme, lens.area), stage.lenses[0]
            stage.ground.paint_image(painter, lens)
            corners = (pane.to_image(each) for each in (pane.area.topLeft(), pane.area.bottomRight()))
            seen = QRectF(*(QPointF(*lens.to_screen(each)) for each in corners))
            for colour, width in (SHADE, 3), (INK, 1.2):
                sketch.box(seen & lens.area, None, colour, width, 0)
            if stage.comparison:
                coded = stage.comparison.weighings[KERNELS.index(LLC)]
                probe, *atoms = lens.to_screen(stage.site.on_image(np.vstack([coded.centre, coded.xyz])))
                for place in atoms:
                    sketch.circle(place, 3.5, hue_of(LLC, Theme("dark")), QColor("black"))
                sketch.point(probe, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if lens := self.lens:
            self._stage.look_at(lens.to_image(event.position()))

    mouseMoveEvent = mousePressEvent
