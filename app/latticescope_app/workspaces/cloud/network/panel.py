"""A network's part of the Cloud panel."""

from functools import partial

import numpy as np

from latticescope_app.document.page import Page
from latticescope_app.views.cloud_tools import CloudTools
from latticescope_app.views.keys import bind
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.cloud import guards
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.controls import NetworkControls
from latticescope_app.workspaces.cloud.network.explanations import (
    AttentionDetail,
    Explained,
    FieldDetail,
    LatticeDetail,
    SandboxDetail,
)
from latticescope_app.workspaces.cloud.network.outcome import NetworkOutcome, Sampling
from latticescope_app.workspaces.cloud.network.overlays import probe_overlay, sampling_overlay
from latticescope_app.workspaces.cloud.network.sheet import NetworkSheet
from latticescope_app.workspaces.cloud.network.strips import Strips
from latticescope_app.workspaces.cloud.painting import show_colouring
from latticescope_app.workspaces.cloud.scan import Scan, section_of
from latticescope_app.workspaces.cloud.sheet import CloudSheet

_CLOSE_UP = 5  # the camera's distance, in radii of the neighbourhood


class NetworkPanel:
    def __init__(self, editor: Editor, canvas: CloudTools, sheet: CloudSheet) -> None:
        self._editor, self._canvas, self._sheet = editor, canvas, sheet
        self.outcome: NetworkOutcome | None = None
        self._explained: Explained | None = None
        self._drawn: object = None
        self._page: Page
        self.controls, self.strips = NetworkControls(editor), Strips(editor, canvas)
        self.figures = NetworkSheet(editor, sheet)
        self.keys = (
            # A slider that has the focus wants the arrows.
            bind(canvas, "Left", "The stage before", partial(self.strips.step, -1), needs_focus=True),
            bind(canvas, "Right", "The next stage", partial(self.strips.step, 1), needs_focus=True),
            bind(canvas, "P", "Watch the sampling", self.strips.toggle_playing),
            bind(canvas, "Z", "Zoom to the probe", self._zoom_to_probe),
        )

    def show_page(self, page: Page) -> None:
        self._page = page
        self.controls.show_page(page)
        self.strips.leave_room(section_of(page).is_cut)
        self._draw()

    def show_outcome(self, outcome: NetworkOutcome | None, given: Scan) -> None:
        """None until there is one for the page's network, so that another's labels never pass for its own."""
        self.outcome = outcome
        self.controls.show_outcome(outcome, given.cloud.rgb is not None)
        self.strips.show_outcome(outcome)
        notes = [given.note, "Perturbed model" if outcome and outcome.unperturbed else ""]
        self._canvas.note = " · ".join(filter(None, notes))
        show_colouring(self._canvas, outcome.colouring if outcome else None)
        if outcome is None:
            self._explained = self._drawn = None
            self._canvas.show_overlay(None)
            self._canvas.show_lit(None)
            self._canvas.hide_probe()
            self._sheet.use([])
            self._sheet.show_point(None, pinned=False)
        self._draw()

    def unhidden(self, page: Page, shown: np.ndarray) -> np.ndarray | None:
        """For each of the `shown` points. None if no class is hidden, and in the sandbox, which lists none."""
        outcome, hidden = self.outcome, guards.hidden_of(page, guards.HIDDEN_CODES)
        if outcome is None or outcome.topic == settings.SANDBOX or not hidden:
            return None
        return ~np.isin(outcome.labelling.labels[shown], list(hidden))

    def show_explanation(self, explained: Explained | None) -> None:
        self._explained = explained
        self._draw()

    def show_theme(self, theme: Theme) -> None:
        self.controls.show_theme(theme)

    def _draw(self) -> None:
        """Until a new outcome is explained, the last explanation of the same topic stays, so that nothing flickers."""
        if (outcome := self.outcome) is None:
            return
        page, explained = self._page, self._explained
        if explained is not None and explained.outcome.topic != outcome.topic:
            explained = None
        drawn = outcome, explained, page.view["channel"], page.view["sampled"], page.probe is None
        if drawn == self._drawn:
            return
        self._drawn, detail, channel, picked = drawn, explained and explained.detail, 0, 0
        if isinstance(detail, AttentionDetail):
            channel = settings.within(page.view["channel"], count := len(detail.attended.steps.output))
            self.strips.show_channel(channel, count)
        if outcome.topic == settings.SAMPLING and isinstance(outcome.whole, Sampling):
            picked = self._draw_sampling(outcome.whole, outcome.stage, page.view["sampled"])
        else:
            self._canvas.show_lit(detail.lit if isinstance(detail, FieldDetail) else outcome.lit)
            self._canvas.show_overlay(probe_overlay(explained, channel, self._canvas.theme) if explained else None)
        if explained is not None and isinstance(detail, LatticeDetail | SandboxDetail):
            self._canvas.show_probe(explained.local, detail.glow.radius, detail.glow.points, detail.glow.levels)
        else:
            self._canvas.hide_probe()
        self.figures.show(outcome, explained, channel, picked)

    def _draw_sampling(self, sampling: Sampling, stage: int, sampled: float) -> int:
        """The picks come faster and faster, or the first would pass unseen. Returns their number."""
        picked = round(sampling.sizes[stage] ** (float(np.clip(sampled, 0, 1)) if stage else 1))
        self._canvas.show_lit(sampling.turns < picked)
        self._canvas.show_overlay(sampling_overlay(sampling, picked, self._canvas.theme) if stage else None)
        return picked

    def _zoom_to_probe(self) -> None:
        overlay, scene = self._canvas.overlay, self._canvas.scene
        if overlay and overlay.near and scene:
            camera = self._canvas.camera._replace(distance=_CLOSE_UP * overlay.near.radius / scene.radius)
            self._editor.look(orbit=camera.aimed_at(scene.place(overlay.near.centre)).limited().orbit)
