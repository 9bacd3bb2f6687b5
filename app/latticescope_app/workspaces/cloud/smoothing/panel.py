"""Smoothing's part of the Cloud panel."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from latticescope.filters.clouds import BILATERAL_CLOUD
from latticescope_app.document.page import Page
from latticescope_app.views.cloud_view import CloudView
from latticescope_app.views.controls import Choice, column, holding, label
from latticescope_app.views.figures import LINE, Align, Figure, signed
from latticescope_app.views.panel import Editor
from latticescope_app.views.simplex_figure import SimplexFigure
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.cloud.figures import NeighboursFigure
from latticescope_app.workspaces.cloud.network.widgets import Slider
from latticescope_app.workspaces.cloud.sheet import CloudSheet
from latticescope_app.workspaces.cloud.smoothing import settings
from latticescope_app.workspaces.cloud.smoothing.outcome import SmoothedPoint

_DIVIDERS = dict.fromkeys("xyz", "sigma_space") | dict.fromkeys([*"RGB", "nx", "ny", "nz", "value"], "sigma_value")
_ABOUT = (
    "Each point becomes a mean of those that are near it and like it, so edges stay. Positions move only along "
    "their normals. Export changes nothing else in a LAS or LAZ file."
)


class ChangeFigure(Figure):
    """The point's own numbers, and what they became."""

    def __init__(self) -> None:
        super().__init__()
        self.point: SmoothedPoint

    def show_point(self, point: SmoothedPoint) -> None:
        self.point = point
        self.redraw(3 * LINE)

    def draw(self, painter: QPainter, width: float) -> None:
        point = self.point
        pattern = ".7f" if point.names[0] == "x" and point.point.is_in_degrees else ".3f"
        values = [[signed(each, pattern) for each in side.tolist()] for side in (point.before, point.after)]
        for line, (title, texts) in enumerate(zip(("", "Before", "After"), (point.names, *values), strict=True)):
            self.write(QRectF(0, line * LINE, 48, LINE), title, bold=True)
            for cell, text in zip(
                self.divide(QRectF(50, line * LINE, width - 50, LINE), len(texts)), texts, strict=True
            ):
                self.write(cell, text, "text" if line else "muted", Align.AlignRight)


class SmoothingPanel:
    def __init__(self, editor: Editor, canvas: CloudView, sheet: CloudSheet) -> None:
        self._editor, self._canvas, self._sheet = editor, canvas, sheet
        self.sliders = {each.name: Slider(editor, each) for each in settings.WIDTHS.values()}
        for slider in self.sliders.values():
            slider.field.setFixedWidth(104)
        self.sides = Choice(settings.SIDES, lambda name: editor.look(compare=name))
        about = label(_ABOUT, "note", wraps=True)
        self.controls = holding(column(column(*self.sliders.values(), spacing=4), self.sides, about, None, spacing=12))
        self.neighbours, self.change = NeighboursFigure(), ChangeFigure()
        self.simplex = SimplexFigure(BILATERAL_CLOUD, _DIVIDERS)

    def show_page(self, page: Page) -> None:
        self.sides.show_value(page.view["compare"])
        for name, slider in self.sliders.items():
            slider.show_value(page.parameters[name])

    def show_point(self, smoothed: SmoothedPoint) -> None:
        point = smoothed.point
        self._canvas.show_probe(point.local, point.radius, point.probe.sources, point.glow)
        self.neighbours.show_point(point, {})
        self.change.show_point(smoothed)
        self.simplex.show_location(point.probe, point.location)
        self._sheet.use([self.neighbours, self.change, self.simplex])
        self._sheet.show_point(point.xyz, pinned=self._editor.page.probe is not None)

    def show_theme(self, theme: Theme) -> None:
        for place, slider in enumerate(self.sliders.values()):
            slider.show_hue(theme.nth("parameters", place))
