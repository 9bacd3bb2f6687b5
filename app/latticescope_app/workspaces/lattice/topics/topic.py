"""What a topic tells the canvas and the sheet. One is made for each state of the page, and never changes."""

import math
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope.lattice.steps import Steps, steps_of
from latticescope.operators import Probe
from latticescope_app.document.page import Page
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.lens import Lens, Pose
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import Tiling
from latticescope_app.workspaces.lattice.settings import CHOICES, COORDINATES, STEPPERS, place_of
from latticescope_app.workspaces.lattice.signals import Signals
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.studies import Study

_NEAR_SIGMAS = 2.5  # a point within this of the origin is shown together with it


def limited_zoom(zoom: float) -> float:
    return min(max(zoom, 1 / 64), 64)


class Topic:
    title: ClassVar[str]  # of the sheet
    captions: ClassVar[tuple[str, ...]]  # for each stage
    controls: ClassVar[tuple[str, ...]] = ("point",)
    hint: ClassVar[str] = "Drag the point, or click to place it. Drag elsewhere to move the camera, and scroll to zoom."
    camera: ClassVar[str | None] = ""  # begins the names of its `zoom` and `centre` in the view; None if it is fixed
    span_sigmas: ClassVar[float] = 5.4  # across the view, before any zoom
    moves_point: ClassVar[bool] = True

    def __init__(self, page: Page, given: Signals, study: Study, probe: Probe | None) -> None:
        self.page, self.view, self.given, self.study, self.probe = page, page.view, given, study, probe
        self.findings: Any = study.findings
        self.stage = place_of(self.view, stepper) if (stepper := STEPPERS.get(self.view["topic"])) else 0
        self.stage_names = [self.view[key] for key in CHOICES]
        own = np.array([page.parameters[each.name] for each in COORDINATES], np.float64)
        self.point = study.positions[page.probe] if self.is_sample else own  # (20,) what all topics follow

    @property
    def dimensions(self) -> int:
        return 2

    @property
    def position(self) -> np.ndarray:
        return self.point[: self.dimensions]

    @cached_property
    def steps(self) -> Steps:
        return steps_of(self.position)

    @property
    def is_sample(self) -> bool:
        return self.page.probe is not None and not self.page.parameters["free"]

    @property
    def caption(self) -> str:
        return self.captions[self.stage]

    @property
    def subject(self) -> str:
        """What the sheet's numbers are of."""
        if self.is_sample:
            return f"The point is sample {self.page.probe} of {self.given.source.label}."
        return "The point is where you put it." if self.page.parameters["free"] else "No sample is pinned."

    @property
    def footnotes(self) -> list[str]:
        """What the picture is, where that is not plain."""
        return []

    # The camera

    @property
    def orbits(self) -> bool:
        return False

    @property
    def orbit(self) -> np.ndarray:
        azimuth, elevation = self.view["orbit"]
        return np.array([azimuth, np.clip(elevation, 25, 90)])

    @property
    def zoom(self) -> float:
        return 1 if self.camera is None else limited_zoom(self.view[f"{self.camera}zoom"])

    @property
    def followed(self) -> np.ndarray:
        """(d,) where the camera goes when it is left to itself."""
        return self.position * (0.5 if np.linalg.norm(self.position) * self.zoom < _NEAR_SIGMAS else 1)

    @property
    def centre(self) -> np.ndarray:
        """(3,) in the scene."""
        if self.moves_point and self.view["follow"]:
            return np.pad(self.followed, (0, 3 - self.dimensions))
        stored = [0, 0, 0] if self.camera is None else self.view[f"{self.camera}centre"]
        return np.where(np.arange(3) < self.dimensions, stored, 0.0)

    def fitting_scale(self, area: QRectF) -> float:
        return min(area.width(), 1.3 * area.height()) / self.span_sigmas

    def pose(self, area: QRectF) -> Pose:
        azimuth, elevation = self.orbit if self.orbits else (0, 90)
        x, y, z = self.centre.tolist()
        return Pose(azimuth, elevation, math.log(self.fitting_scale(area) * self.zoom), x, y, z, progress=self.stage)

    # What is drawn, from the bottom up

    def tiling(self, lens: Lens) -> Tiling:
        """Asked only where d is 2."""
        return Tiling()

    def discs(self, lens: Lens, theme: Theme) -> list[np.ndarray]:
        return []

    def draw(self, sketch: Sketch) -> None:
        raise NotImplementedError

    def explain(self, notes: Notes) -> None:
        raise NotImplementedError

    def sample_at(self, place: QPointF, lens: Lens) -> int | None:
        return None
