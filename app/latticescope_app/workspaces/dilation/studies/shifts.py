"""A small fixed network on the shifted photo, against its own output shifted."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from latticescope.convolution.shifts import Shifted, compare_shifts, on_blank_ground
from latticescope.convolution.stacks import Layer, convolutions
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.reduced import reduced
from latticescope_app.workspaces.dilation.studies.study import Study, whole

FURTHEST = 12
ACROSS, DOWN = (
    whole(name, label, -FURTHEST, FURTHEST, default, f"Raising it moves the photo {way}.", symbol=symbol, unit="px")
    for name, label, default, way, symbol in [
        ("shift_x", "Shift across", 3, "to the right", "Δx"),
        ("shift_y", "Shift down", 0, "down", "Δy"),
    ]
)
SWEEP = np.arange(-FURTHEST, FURTHEST + 1)
NETWORKS = {
    "Max pool": (Layer("max", 2, stride=2),) * 3,
    "Stride": (Layer(stride=2),) * 3,
    "Dilation": convolutions([1, 2, 4]),
}
_SIDE = 104


class Sweep(NamedTuple):
    """Every shift across, at one shift down."""

    layers: Sequence[Layer]
    colours: np.ndarray  # the reduced photo
    margin: int  # of blank ground above and to the left of it
    shifted: Shifted
    shift: tuple[int, int]  # (down, across), of the one in view

    @property
    def chosen(self) -> int:
        return self.shift[1] + FURTHEST


class ShiftsStudy(Study):
    name, tip = "Shifts", "Equivariance and invariance, as the photo moves"
    sliders = (ACROSS, DOWN)
    choices: ClassVar = {
        "shift_layers": {
            "Max pool": "Three 2×2 max poolings",
            "Stride": "Three 3×3 means of stride 2",
            "Dilation": "Three 3×3 means at rates 1, 2 and 4, which have the same field and no stride",
        }
    }

    def compute(self, page: Page, scene: Scene, stages: Stages) -> tuple[Sweep, tuple[str, ...]]:
        colours, name = reduced(scene, _SIDE, stages), page.view["shift_layers"]
        down, across = int(page.parameters[DOWN.name]), int(page.parameters[ACROSS.name])
        shifted, margin = stages.run(_sweep, colours, name, down)
        return Sweep(NETWORKS[name], colours, margin, shifted, (down, across)), (f"{len(SWEEP)} shifts",)

    def table(self, page: Page, scene: Scene, stages: Stages) -> Sequence[Sequence[object]]:
        found = self.compute(page, scene, stages)[0]
        errors = [each.error.tolist() for each in found.shifted.layers]
        names = ["shift across", *(f"layer {each + 1} error" for each in range(len(errors))), "change in the average"]
        return [names, *zip(SWEEP.tolist(), *errors, found.shifted.pooled_change.tolist(), strict=True)]


def _sweep(colours: np.ndarray, name: str, down: int) -> tuple[Shifted, int]:
    image, margin = on_blank_ground(colours.mean(axis=2), NETWORKS[name], FURTHEST)
    return compare_shifts(image, NETWORKS[name], np.column_stack([np.full_like(SWEEP, down), SWEEP])), margin
