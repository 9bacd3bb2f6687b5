"""The buttons on the canvas: the tools, the standard views and the cross-section's."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QMenu, QPushButton

from latticescope.points.units import UNITS
from latticescope_app.document.page import Page
from latticescope_app.views.camera import Camera, focal_pixels
from latticescope_app.views.cloud_tools import CloudTools
from latticescope_app.views.cloud_view import STRIP_PX
from latticescope_app.views.controls import Choice, button, column, holding, row
from latticescope_app.views.keys import bind_button
from latticescope_app.views.panel import Editor
from latticescope_app.views.section import Section
from latticescope_app.views.strips import icon_button
from latticescope_app.views.theme import PADDING
from latticescope_app.workspaces.cloud.scan import NO_SECTION, section_of

ORBIT, BRUSH, LASSO, BOX, ERASE, CUT = "Orbit", "Brush", "Lasso", "Box", "Erase", "Section"
PAINTING = (BRUSH, LASSO, BOX, ERASE)
_TOOLS = {
    ORBIT: ("O", "Drag to orbit, Shift-drag to pan, and click a point to see how it came about"),
    BRUSH: ("B", "Paint the chosen class on visible points; the right button still orbits"),
    LASSO: ("L", "Draw round the visible points to paint, or with Ctrl to erase"),
    BOX: ("X", "Drag over the visible points to paint, or with Ctrl to erase"),
    ERASE: ("E", "Take strokes away"),
    CUT: ("C", "Drag a line, and see only the upright slab along it"),
}
# Each one's key, its azimuth and elevation, and what it shows.
_VIEWS = {
    "3D": ("D", None, "In perspective"),
    "Top": ("T", (0.0, 90.0), "Orthographic, with north up"),
    "Front": ("N", (0.0, 0.0), "Orthographic, looking north, or straight at the cross-section"),
    "Side": ("W", (90.0, 0.0), "Orthographic, looking west"),
}
_UNIT_TITLES = dict(zip(UNITS, ("Metres", "Feet", "US survey feet", "Centimetres", "Millimetres"), strict=True))
_ASLANT = 40.0
_THICKER = 1.5
_UNDER_NETWORK_STRIPS = 132
_MEASURED = 100_000


class CloudStrips(QObject):
    """They are placed by hand, as a network's strips are the canvas's layout."""

    def __init__(self, editor: Editor, canvas: CloudTools, jump: Callable[[], None]) -> None:
        super().__init__(canvas)
        self._editor, self._canvas = editor, canvas
        self._tool_before_cutting = ORBIT
        self._has_network = False
        self.tools = Choice({name: f"{tip} ({key})." for name, (key, tip) in _TOOLS.items()}, self.take_up)
        self.jump = button("Next doubt", jump)
        self.jump.setToolTip("Go to the most uncertain place, and then to the next (U).")
        self.views = {name: button(name, partial(self._turn_to, name)) for name in _VIEWS}
        for name, (key, _, tip) in _VIEWS.items():
            self.views[name].setCheckable(True)
            self.views[name].setToolTip(f"{tip} ({key}).")
            bind_button(self.views[name], key, f"{name} view")
        self.unit, self.units = QPushButton(), QMenu(canvas)
        self.unit.setToolTip("This file does not say what unit it is in. Models and the scale bar need to know.")
        self.unit.setAccessibleName("Unit")
        self.unit.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.unit.setMenu(self.units)
        for unit, title in _UNIT_TITLES.items():
            self.units.addAction(title, partial(self._state_unit, unit))
        self.thickness = QPushButton()
        self.thickness.setEnabled(False)
        self.cutting = {
            "PgDown": icon_button("back", "One slab nearer (Page Down)", partial(self._step, -1)),
            "PgUp": icon_button("next", "One slab further (Page Up)", partial(self._step, 1)),
            ",": button("Thinner", partial(self._thicken, 1 / _THICKER)),
            ".": button("Thicker", partial(self._thicken, _THICKER)),
            "Backspace": button("Show all", self._uncut),
        }
        for key, each in {**self.cutting, "U": self.jump}.items():
            each.setToolTip(each.toolTip() or f"Key: {key}")
            bind_button(each, key, each.text() or each.accessibleName().partition(" (")[0])
        for name, (key, _) in _TOOLS.items():
            bind_button(self.tools.buttons[name], key, f"{name} tool")
        self._tools = holding(row(self.tools, self.jump, spacing=12), "strip")
        self._section = holding(row(self.thickness, *self.cutting.values(), spacing=2), "strip")
        self._views = holding(column(*self.views.values(), self.unit, spacing=2), "strip")
        for strip in self._tools, self._section, self._views:
            strip.setParent(canvas)
            strip.hide()
        canvas.installEventFilter(self)
        canvas.cut.connect(self._cut)

    def show_page(self, page: Page, tool: str, *, has_network: bool, can_paint: bool) -> None:
        camera, section, scene = self._canvas.camera, section_of(page), self._canvas.scene
        self.tools.show_value(tool)
        self.unit.setText(page.view["unit"] or "Unit")
        for each in self.jump, *(self.tools.buttons[name] for name in PAINTING):
            each.setVisible(can_paint)
        for name, each in self.views.items():
            angles = self._angles(name, page)
            each.setChecked(not camera.is_flat if angles is None else camera.is_flat and camera[:2] == angles)
        if scene is not None:
            self.thickness.setText(f"{section.thickness * scene.radius:.3g} {scene.unit} thick")
        self._tools.show()
        self._section.setVisible(section.is_cut)
        self._views.show()
        self._has_network, self._canvas.strip_count = has_network, 1 + has_network + section.is_cut
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.StyleChange):
            self._place()
        return False

    def _place(self) -> None:
        for strip in self.tools, self._tools, self._section, self._views:  # the inner first, or its old size stays
            strip.adjustSize()
        tools, section = (max((self._canvas.width() - each.width()) // 2, 0) for each in (self._tools, self._section))
        # A network's two strips have the middle, and its notice comes under them all.
        self._tools.move(PADDING if self._has_network else tools, PADDING - 1)
        self._section.move(section, PADDING + 29 + STRIP_PX * self._has_network)
        self._views.move(PADDING, _UNDER_NETWORK_STRIPS + STRIP_PX * (self._canvas.strip_count > 2))

    def take_up(self, tool: str) -> None:
        page = self._editor.page
        if tool == CUT and page.view["tool"] != CUT:
            self._tool_before_cutting = page.view["tool"]
            above = self._canvas.camera._replace(azimuth=0.0, elevation=90.0)
            self._editor.look(tool=CUT, section=NO_SECTION, orbit=above.orbit, flat=1)
        else:
            self._editor.look(tool=tool)

    def _state_unit(self, unit: str) -> None:
        self._editor.edit("Change the unit", view={**self._editor.page.view, "unit": unit})

    def _angles(self, view: str, page: Page) -> tuple[float, float] | None:
        section = section_of(page)
        return (section.azimuth, 0.0) if view == "Front" and section.is_cut else _VIEWS[view][1]

    def _turn_to(self, view: str) -> None:
        camera, angles = self._canvas.camera, self._angles(view, self._editor.page)
        is_square_on = camera.is_flat and camera.elevation in (0, 90)
        azimuth, elevation = angles or (camera.azimuth, _ASLANT if is_square_on else camera.elevation)
        turned = camera._replace(azimuth=azimuth, elevation=elevation)
        self._editor.look(orbit=turned.orbit, flat=int(angles is not None))

    def _cut(self, section: Section, length: float) -> None:
        """Face it, with the line and what stands on it filling the view."""
        canvas = self._canvas
        assert canvas.scene is not None
        sample = canvas.scene.positions[:_MEASURED]
        along = np.linalg.norm(sample[:, :2] - [section.x, section.y], axis=1) <= length / 2
        heights = sample[along & section.holds(sample), 2]
        low, high = np.quantile(heights, [0.002, 0.998]).tolist() if len(heights) else (0.0, 0.0)
        pixel = max(1.1 * length / canvas.width(), 1.6 * (high - low) / canvas.height())
        distance = pixel * focal_pixels(canvas.width(), canvas.height())
        camera = Camera(section.azimuth, 0.0, distance, section.x, section.y, (low + high) / 2).limited()
        self._editor.look(section=list(section), orbit=camera.orbit, flat=1, tool=self._tool_before_cutting)

    def _step(self, slabs: int) -> None:
        before, camera = section_of(self._editor.page), self._canvas.camera
        after = before.stepped(slabs)
        moved = camera.aimed_at(camera.target + np.array([after.x - before.x, after.y - before.y, 0]))
        self._editor.look(section=list(after), orbit=moved.orbit)

    def _thicken(self, factor: float) -> None:
        self._editor.look(section=list(section_of(self._editor.page).thickened(factor)))

    def _uncut(self) -> None:
        self._editor.look(section=NO_SECTION)
        self._turn_to("3D")
