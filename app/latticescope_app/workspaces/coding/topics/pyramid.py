"""One atom's pyramid, pooled both ways, and how far a shift moves the whole of each."""

from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from latticescope.coding.pooling import FIRST_CELLS, GRIDS, cells_of
from latticescope_app.views.colours import by_value, value_legend
from latticescope_app.views.editing import set_parameters
from latticescope_app.views.lettering import ink_on, number, numbers
from latticescope_app.views.notes import Notes
from latticescope_app.views.plot import ticks_over
from latticescope_app.workspaces.coding.drawing import TITLE, Axes, Drawing, Spot, cut, fitted, grid
from latticescope_app.workspaces.coding.settings import SHIFT
from latticescope_app.workspaces.coding.studies.manifolds import patch_at
from latticescope_app.workspaces.coding.studies.pyramid import Pyramid
from latticescope_app.workspaces.coding.topics.photo import PatchPicture
from latticescope_app.workspaces.coding.topics.topic import Steps, Topic

_TITLES = ("Average", "Maximum")
_GRID_NAMES = [f"{side}×{side}" for side in GRIDS]


class PyramidTopic(Topic):
    findings: Pyramid
    title = "Pooling one atom"
    caption = (
        "<b>Finer cells keep more of the layout, and feel a shift more.</b> The average counts how much of a cell an "
        "atom covers. The maximum asks only whether it is there."
    )

    @cached_property
    def atom(self) -> int:
        coded = self.findings.coded
        return coded.chosen_atom(self.page, patch_at(coded.patches, self.place))

    @cached_property
    def cells(self) -> np.ndarray:
        """The probe's, in each grid."""
        return cells_of(np.array([[np.interp(self.place[0], self.across, (0, 1)), self.place[1]]]))[:, 0]

    @property
    def across(self) -> tuple[float, float]:
        """The part of the photo's width that the shifted window shows."""
        shift, width = self.findings.shift, self.findings.coded.grey.shape[1]
        return shift / width, (shift + self.findings.patches.image_shape[1]) / width

    @property
    def subject(self) -> str:
        return f"atom {self.atom}"

    @property
    def steps(self) -> Steps:
        return Steps("atom", len(self.findings.coded.codebook), self.atom)

    def draw(self, drawing: Drawing) -> None:
        pyramid, area = self.findings, drawing.area
        upper, lower = cut(area, top=0.63 * area.height())
        left, right = cut(upper, left=0.42 * area.width(), gap=16)
        window = pyramid.coded.grey[:, pyramid.shift :][:, : pyramid.patches.image_shape[1]]
        picture = PatchPicture(
            window, pyramid.patches, drawing.titled(left, f"Atom {self.atom}", f"shifted {pyramid.shift} px")
        )
        picture.draw(drawing, pyramid.codes[:, [self.atom]].toarray()[:, 0], "Its coefficient")
        for side, opacity in (4, 70), (2, 170):
            for cell in grid(picture.frame, side, side, 0):
                drawing.box(cell, None, QColor(255, 255, 255, opacity), 1, 0)
        drawing.marker(grid(picture.frame, 4, 4, 0)[self.cells[-1] - FIRST_CELLS[-1]])
        picture.offer_probe(drawing, self, self.across)
        for pooling, (row, plot) in enumerate(zip(grid(right, 1, 2), grid(lower, 2), strict=True)):
            self._draw_grids(drawing, row, pooling)
            self._draw_changes(drawing, plot, pooling)

    def _draw_grids(self, drawing: Drawing, row: QRectF, pooling: int) -> None:
        """The colours span every shift, so that a change of colour is a change of value."""
        values = self.findings.pooled[self.findings.shift, pooling, :, self.atom]
        highest = float(np.abs(self.findings.pooled[:, pooling, :, self.atom]).max()) or 1
        squares = grid(drawing.titled(row, _TITLES[pooling]), len(GRIDS))
        key = QRectF(row.center().x(), row.top(), row.width() / 2, TITLE - 2)
        drawing.scale(key, value_legend(""), ("0", f"{highest:.2g}"))
        for square, side, first, own in zip(squares, GRIDS, FIRST_CELLS, self.cells, strict=True):
            cells = grid(fitted(square, (1, 1)), side, side, 1)
            for cell, value in zip(cells, values[first:], strict=False):
                drawing.box(cell, colour := QColor.fromRgbF(*by_value(abs(value) / highest)), radius=1)
                if side < 4:
                    drawing.text(np.array(cell.center().toTuple()), number(value, 3), ink_on(colour))
            drawing.marker(cells[own - first])

    def _draw_changes(self, drawing: Drawing, cell: QRectF, pooling: int) -> None:
        changes, shift = 100 * self.findings.changes, self.findings.shift
        pane = drawing.card(cell, _TITLES[pooling], "% change of all atoms, by shift in px")
        ticks, shifts = ticks_over(0, max(changes.max(), 1)), np.arange(len(changes))
        axes = Axes(pane.adjusted(30, 12, -42, -24), (0, shifts[-1]), (0, max(*ticks, changes.max())))
        axes.rule(drawing, {each: str(each) for each in shifts[::8].tolist()}, ticks)
        below = np.inf
        for level, name in enumerate(_GRID_NAMES):
            places, colour = axes(shifts, changes[:, pooling, level]), drawing.theme.nth("parameters", level)
            drawing.curve(places, colour, 1.4)
            drawing.circle(places[shift], 3.5, colour, "plane")
            below = min(places[-1, 1], below - 13)
            drawing.text(np.array([places[-1, 0] + 20, below]), name, colour)
        drawing.spots.append(Spot(pane, partial(self._shift, axes, object()), tip="Drag to shift the photo"))

    def _shift(self, axes: Axes, gesture: object, place: QPointF) -> None:
        shift = np.clip(round(axes.x_at(place)), 0, len(self.findings.changes) - 1)
        set_parameters(self.editor, "Change shift", [SHIFT], [int(shift)], gesture)

    def explain(self, notes: Notes) -> None:
        pyramid = self.findings
        inside = cells_of(pyramid.patches.places) == self.cells[:, None]
        fires = pyramid.codes[:, [self.atom]].toarray()[:, 0] != 0
        notes.section("The probe's cells")
        notes.header(*_GRID_NAMES)
        notes.cells("patches", numbers(inside.sum(axis=1)), boxed=False)
        notes.cells("it fires in", numbers((inside & fires).sum(axis=1)), boxed=False)
        formulas = "Σ <i>c<sub>j</sub></i> / patches", "max |<i>c<sub>j</sub></i>|"
        for pooling, (title, formula) in enumerate(zip(_TITLES, formulas, strict=True)):
            notes.section(title, formula)
            for name, shift in ("unshifted", 0), ("shifted", pyramid.shift):
                notes.cells(name, numbers(pyramid.pooled[shift, pooling, self.cells, self.atom], 4))
        notes.section(f"All atoms, shifted {pyramid.shift} px", "‖<i>z</i> − <i>z</i>₀‖ / ‖<i>z</i>₀‖")
        notes.header(*_GRID_NAMES)
        for title, changes in zip(_TITLES, pyramid.changes[pyramid.shift], strict=True):
            notes.cells(title, [f"{each:.1%}" for each in changes])
        notes.text(
            "The plots dip wherever the shift is a whole number of patch steps, since the same patches are then "
            "described again. The classifier sees all 21 cells of every atom as one vector."
        )
