"""One lattice layer with fixed Gaussian weights, whose lattice features and input features the user chooses."""

from dataclasses import dataclass

import numpy as np

from latticescope import Lattice, knn
from latticescope.backend.devices import Device, device_named, to_host
from latticescope.operators import Probe, Stages, report
from latticescope.points.shapes import local_shapes
from latticescope_app.document.page import Page
from latticescope_app.document.placement import on_best_device
from latticescope_app.views.scene import Scene
from latticescope_app.workspaces.cloud import fields
from latticescope_app.workspaces.cloud.fields import Colouring, Tint
from latticescope_app.workspaces.cloud.network.running import Labelling
from latticescope_app.workspaces.cloud.network.settings import INPUT, LATTICE_FEATURES, ONTO_OTHERS
from latticescope_app.workspaces.cloud.scan import Scan

AXES = {
    "Position": ("x", "y", "z"),
    "Colour": ("R", "G", "B"),
    "Normal": ("nx", "ny", "nz"),
    "Height": ("z",),
    "Confidence": ("p",),
}
_SPLATTED_SHARE = 32
_NORMAL_NEIGHBOURS = 16


@dataclass(frozen=True, eq=False)
class Sandbox:
    """Rows are the scene's points. Those are in random order, so the first of them are an even sample."""

    lattice: Lattice  # of the first rows, which are the inputs
    positions: np.ndarray  # (m, d) divided by σ
    features: tuple[str, ...]  # that make up the positions
    input: str
    values: np.ndarray  # (m, c)
    output: np.ndarray  # (m, c)
    reached: np.ndarray  # (m,) whether any input reaches it

    @property
    def splatted(self) -> int:
        return self.lattice.point_count

    def colouring(self, side: str) -> Colouring | Tint:
        """Both sides share a scale."""
        values, title = self.values if side == "Input" else self.output, f"{side}: {self.input.lower()}"
        if values.shape[1] == 1:
            return fields.by_value(title, values[:, 0], fields.usual_ends(self.values[:, 0]))
        return Tint.of(title, (values + 1) / 2 if self.input == "Normal" else values, AXES[self.input])

    def in_use(self, side: str) -> np.ndarray:
        """(m,) whether each point has a value on that side."""
        return np.arange(len(self.values)) < self.splatted if side == "Input" else self.reached

    def probe(self, slot: int) -> Probe:
        axes = tuple(axis for name in self.features for axis in AXES[name])
        response = to_host(self.lattice.filter([1.0], False, transpose=True, at=self.positions[slot : slot + 1]))
        return Probe.from_response(slot, response, self.positions[slot], axes)


def sandbox_of(page: Page, given: Scan, labelling: Labelling, stages: Stages) -> Sandbox:
    scene = given.scene
    widths = tuple(
        (switch.label, page.parameters[width.name])
        for switch, width in LATTICE_FEATURES.items()
        if page.parameters[switch.name] and (switch.label != "Colour" or scene.colours is not None)
    )
    # The last scan may have had the only feature that is on.
    widths = widths or (("Position", page.parameters["sigma_position"]),)
    name = INPUT.of(page).title()
    if name == "Confidence":
        values = stages.run(_confidence, labelling)
    else:
        name = "Height" if name == "Colour" and scene.colours is None else name
        values = stages.run(_feature, scene, name)
    count = max(len(values) // _SPLATTED_SHARE, 1) if page.parameters[ONTO_OTHERS.name] else len(values)

    def job(device: Device) -> Sandbox:
        return stages.run(_filtered, scene, widths, count, name, values, device.NAME, stages)

    return on_best_device(job, len(values), stages)


def _filtered(
    scene: Scene,
    widths: tuple[tuple[str, float], ...],
    count: int,
    name: str,
    values: np.ndarray,
    device: str,
    stages: Stages,
) -> Sandbox:
    positions = np.hstack([stages.run(_feature, scene, feature) / np.float32(sigma) for feature, sigma in widths])
    report("Filtering", 0)
    lattice, at = Lattice(device_named(device).put(positions[:count])), positions if count < len(values) else None
    # A mean of ones is 1 wherever an input reaches, and 0 elsewhere.
    means = to_host(lattice.filter(np.pad(values[:count], [(0, 0), (0, 1)], constant_values=1), at=at))
    return Sandbox(lattice, positions, tuple(dict(widths)), name, values, means[:, :-1], means[:, -1] > 0.5)


def _feature(scene: Scene, name: str) -> np.ndarray:
    if name == "Colour" and scene.colours is not None:
        return scene.colours / np.float32(255)
    if name == "Normal":
        report("Finding normals", 0)
        neighbours = knn(scene.positions, min(_NORMAL_NEIGHBOURS, len(scene.positions)))[0]
        return local_shapes(scene.positions, neighbours).normals
    xyz = scene.positions * np.float32(scene.radius)
    return xyz[:, 2:] + np.float32(scene.centre[2]) if name == "Height" else xyz


def _confidence(labelling: Labelling) -> np.ndarray:
    return labelling.prediction.beliefs.max(axis=1)[labelling.shown_nodes, None]
