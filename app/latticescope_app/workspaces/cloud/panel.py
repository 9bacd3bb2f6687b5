"""The Cloud workspace in the window: one canvas and sheet, which strokes, a network or the smoothing have in turn."""

from functools import cached_property, partial

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from latticescope_app.document.page import Page
from latticescope_app.views.canvas import INK
from latticescope_app.views.cloud_tools import LINE, CloudTools
from latticescope_app.views.controls import column, holding
from latticescope_app.views.keys import bind
from latticescope_app.views.panel import Editor
from latticescope_app.views.scene import Scene
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.cloud import guards, strips
from latticescope_app.workspaces.cloud.explanation import PointExplanation
from latticescope_app.workspaces.cloud.labelling import SegmentedScan
from latticescope_app.workspaces.cloud.network.explanations import Explained
from latticescope_app.workspaces.cloud.network.outcome import NetworkOutcome
from latticescope_app.workspaces.cloud.network.panel import NetworkPanel
from latticescope_app.workspaces.cloud.network.settings import labeller_of
from latticescope_app.workspaces.cloud.painting import show_colouring
from latticescope_app.workspaces.cloud.scan import Scan, section_of
from latticescope_app.workspaces.cloud.sheet import CloudSheet
from latticescope_app.workspaces.cloud.smoothing.outcome import SmoothedPoint, SmoothedScan
from latticescope_app.workspaces.cloud.smoothing.panel import SmoothingPanel
from latticescope_app.workspaces.cloud.strips import CloudStrips
from latticescope_app.workspaces.cloud.strokes_panel import StrokesPanel
from latticescope_app.workspaces.cloud.tasks import TaskRow
from latticescope_app.workspaces.cloud.workspace import NETWORK, SMOOTHING, STROKES, mode_of

_POINT_SIZES = 0.25, 4
_NO_POINTS = np.zeros(0, np.int64)


class CloudPanel:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._page: Page | None = None
        self._explanation: PointExplanation | SmoothedPoint | Explained | None = None
        self._given: Scan
        self._is_waiting = True  # for the mode's first outcome
        self._sifted: object = None
        self.canvas, self.sheet, self.task = CloudTools(), CloudSheet(), TaskRow(editor)
        self.strokes = StrokesPanel(editor, self.canvas, self.sheet)
        self.smoothing = SmoothingPanel(editor, self.canvas, self.sheet)
        self.strips = CloudStrips(editor, self.canvas, self.strokes.jump)
        self.chooser, self.leading = self.task.chooser, (self.task, self.strokes.leading)
        self._column = column(self.strokes.controls, self.smoothing.controls)
        self.smoothing.controls.hide()
        self.controls = holding(self._column)
        self.controls.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.canvas.hovered.connect(self._show_cursor)
        bind(self.canvas, "-", "Smaller points", partial(self._resize_points, 0.8))
        bind(self.canvas, "+ =", "Larger points", partial(self._resize_points, 1.25))

    @cached_property
    def network(self) -> NetworkPanel:
        """Built when a network is first chosen, so that the window starts without it."""
        made = NetworkPanel(self._editor, self.canvas, self.sheet)
        made.show_theme(self.canvas.theme)
        self._column.addWidget(made.controls)
        return made

    @property
    def _mode(self) -> str | None:
        return None if self._page is None else mode_of(self._page)

    def show_input(self, given: Scan) -> None:
        if self._mode == NETWORK:
            self.network.show_outcome(None, given)
        self._given, self._page = given, None
        self.strokes.show_input(given)
        self.sheet.is_in_degrees = given.cloud.cartesian is not given.cloud.xyz
        self.strips.unit.setVisible(given.lacks_unit)
        self.canvas.show_scene(given.scene, given.note)

    def show_page(self, page: Page) -> None:
        before, self._page, mode = self._page, page, mode_of(page)
        self.task.show_page(page, self._given)
        self.canvas.show_view(page.view)
        if before is None or _source_of_outcomes(before) != _source_of_outcomes(page):
            self._change_mode(page)
            before = None
        tool = page.view["tool"]
        tool = tool if mode == STROKES or tool == strips.CUT else strips.ORBIT
        self.strips.show_page(page, tool, has_network=mode == NETWORK, can_paint=mode == STROKES)
        if mode != STROKES or tool == strips.CUT:
            self.canvas.hold_outline((LINE, INK) if tool == strips.CUT else None)
        hint = self.strokes.hint(page) if mode == STROKES else ""
        self.canvas.show_hint("Drag a line across the cloud." if tool == strips.CUT else hint)
        if mode == NETWORK:
            self.network.show_page(page)
        elif mode == SMOOTHING:
            self.smoothing.show_page(page)
        else:
            self.strokes.show_page(before, page)
            if before is not None and before.classes != page.classes and self.strokes.outcome:
                self.show_outcome(self.strokes.outcome)
        self._sift(page)

    def _change_mode(self, page: Page) -> None:
        """Take away all that the last one showed."""
        mode, self.strokes.outcome, self._is_waiting = mode_of(page), None, True
        self._use_scene(self._given.in_unit_of(page).scene)
        if mode == NETWORK or "network" in vars(self):
            self.network.show_outcome(None, self._given)
            self.network.controls.setVisible(mode == NETWORK)
            for key in self.network.keys:
                key.setEnabled(mode == NETWORK)
        for key in self.strokes.keys:
            key.setEnabled(mode == STROKES)
        for part in self.strokes.leading, self.strokes.controls:
            part.setVisible(mode == STROKES)
        self.smoothing.controls.setVisible(mode == SMOOTHING)
        if mode != STROKES:
            show_colouring(self.canvas, None)
            self.canvas.hold_brush(None)
            self.canvas.show_strokes(_NO_POINTS, _NO_POINTS, np.zeros((0, 3), np.uint8))

    def _use_scene(self, scene: Scene) -> bool:
        """Returns whether it is new, which leaves the canvas without its marks."""
        if is_new := scene is not self.canvas.scene:
            self.canvas.show_scene(scene, self._given.note_on(scene))
            self._sifted = None
        return is_new

    def _sift(self, page: Page) -> None:
        """Draw only what is in the cross-section and not hidden."""
        section, scene, has_network = section_of(page), self.canvas.scene, self._mode == NETWORK
        self.canvas.reaches_through = section.is_cut
        hidden = page.view[guards.HIDDEN_CODES if has_network else guards.HIDDEN]
        sifted = scene, section, hidden, hidden and (self.network if has_network else self.strokes).outcome
        if scene is not None and sifted != self._sifted:
            self._sifted = sifted
            unhidden = self.network.unhidden(page, scene.shown) if has_network else self.strokes.unhidden(page)
            masks = unhidden, section.holds(scene.positions) if section.is_cut else None
            given = [each for each in masks if each is not None]
            self.canvas.show_only(np.logical_and.reduce(given) if given else None)

    def show_outcome(self, outcome: SegmentedScan | SmoothedScan | NetworkOutcome) -> None:
        if (page := self._page) is None or not self._is_current(outcome.page):
            return
        needs_probe, self._is_waiting = self._is_waiting, False
        if isinstance(outcome, NetworkOutcome):
            self.network.show_outcome(outcome, self._given)
        else:
            needs_probe |= (is_new := self._use_scene(outcome.scene))
            if isinstance(outcome, SmoothedScan):
                show_colouring(self.canvas, outcome.colouring)
            else:
                show_colouring(self.canvas, self.strokes.show_outcome(outcome))
                if is_new:
                    self.strokes.show_strokes(page)
        self._sift(page)
        if needs_probe:  # after a network that failed, the probe is the same as before, and is not explained again
            self.show_explanation(self._explanation)

    def _is_current(self, page: Page) -> bool:
        """Work for the last mode or network may still come in."""
        return self._page is not None and _source_of_outcomes(page) == _source_of_outcomes(self._page)

    def show_explanation(self, explanation: PointExplanation | SmoothedPoint | Explained | None) -> None:
        self._explanation = explanation
        if self._mode == NETWORK:
            is_own = isinstance(explanation, Explained) and self._is_current(explanation.outcome.page)
            self.network.show_explanation(explanation if isinstance(explanation, Explained) and is_own else None)
        elif self._mode == STROKES and isinstance(explanation, PointExplanation):
            self.strokes.show_point(explanation)
        elif self._mode == SMOOTHING and isinstance(explanation, SmoothedPoint):
            self.smoothing.show_point(explanation)
        else:
            self.canvas.hide_probe()
            self.sheet.use([])
            self.sheet.show_point(None, pinned=False)

    def show_theme(self, theme: Theme) -> None:
        for part in self.canvas, self.sheet, self.chooser, self.smoothing:
            part.show_theme(theme)
        if "network" in vars(self):
            self.network.show_theme(theme)

    def _show_cursor(self, point: int | None) -> None:
        self.canvas.show_cursor("" if point is None else self._given.coordinates_of(point))

    def _resize_points(self, factor: float) -> None:
        self._editor.look(point_size=float(np.clip(self._editor.page.view["point_size"] * factor, *_POINT_SIZES)))


def _source_of_outcomes(page: Page) -> object:
    return SMOOTHING if mode_of(page) == SMOOTHING else labeller_of(page), page.view["unit"]
