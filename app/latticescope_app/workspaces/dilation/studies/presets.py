"""The classic stacks, and what is left of a small object after dilation and after pooling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from latticescope.convolution.detail import Detail, kept_detail
from latticescope.convolution.stacks import Layer
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.layers import FOUR_POOLINGS, PRESETS
from latticescope_app.workspaces.dilation.studies.results import Field, field_of, result_image, result_picture
from latticescope_app.workspaces.dilation.studies.study import Study, whole

WIDTH, HEIGHT = 64, 48  # of the ground that the object lies on
CENTRE = 0.85  # of the fixed kernel, for `fixed_taps`
_USUAL = "1-2-4"  # its field of 15 is the closest to the poolings' 16

SIZE = whole("object_size", "Object", 3, 32, 11, "Raising it makes the generated object larger.", unit="px")
PLACE = whole("object_x", "Across", 0, WIDTH - 1, 16), whole("object_y", "Down", 0, HEIGHT - 1, 16)


@dataclass(frozen=True, eq=False)
class Trial:
    """One preset on the photo, and on the object at each place along its row."""

    name: str
    detail: Detail
    picture: Picture

    @property
    def title(self) -> str:
        return self.name if self.name == FOUR_POOLINGS else f"Dilation {self.name}"


@dataclass(frozen=True, eq=False)
class Comparison:
    fields: dict[str, Field]  # of every preset
    objects: np.ndarray  # (places, HEIGHT, WIDTH)
    place: int  # the one that is shown
    trials: list[Trial]  # dilation, and then pooling


class PresetsStudy(Study):
    name, tip = "Presets", "The classic stacks, and a small object under dilation and under pooling."
    sliders, others = (SIZE,), PLACE
    choices: ClassVar = {
        "preset": dict.fromkeys(PRESETS, ""),
        "object": {"Ring": "A round outline.", "Cross": "Two bars that cross.", "Corner": "Two bars that meet."},
    }
    view: ClassVar = {"preset": _USUAL}

    def compute(self, page: Page, scene: Scene, stages: Stages) -> tuple[Comparison, tuple[str, ...]]:
        (x, y), chosen, trials = corner_of(page), page.view["preset"], []
        objects = stages.run(_along_row, page.view["object"], int(page.parameters["object_size"]), y)
        for name in _USUAL if chosen == FOUR_POOLINGS else chosen, FOUR_POOLINGS:
            detail = stages.run(kept_detail, objects, PRESETS[name], CENTRE)
            trials.append(Trial(name, detail, result_picture(scene, PRESETS[name], stages, CENTRE)))
        fields = {name: stages.run(field_of, layers) for name, layers in PRESETS.items()}
        return Comparison(fields, objects, x, trials), ("fixed kernels",)

    def picture(self, page: Page, scene: Scene, stages: Stages) -> np.ndarray:
        return result_image(scene, PRESETS[page.view["preset"]], CENTRE)

    def table(self, page: Page, scene: Scene, stages: Stages) -> Sequence[Sequence[object]]:
        found = {name: field_of(layers) for name, layers in PRESETS.items()}
        rows = [[name, each.side, each.jump, each.coverage.read, each.coverage.holes] for name, each in found.items()]
        return [["preset", "field", "jump", "read", "holes"], *rows]

    def rehearse(self, page: Page, scene: Scene) -> None:
        super().rehearse(page, scene)
        kept_detail(_along_row("Ring", 5, 0), [Layer(stride=2)])


def corner_of(page: Page) -> tuple[int, int]:
    """The object's top left pixel, such that all of it is on the ground."""
    size, x, y = (int(page.parameters[each.name]) for each in (SIZE, *PLACE))
    return min(x, WIDTH - size), min(y, HEIGHT - size)


def _along_row(shape: str, size: int, top: int) -> np.ndarray:
    (rows, columns), stroke = np.mgrid[:size, :size], max(size // 4, 1)
    down, across = np.abs(rows - (size - 1) / 2), np.abs(columns - (size - 1) / 2)
    drawn = {
        "Ring": np.abs(np.hypot(down, across) - (size - stroke) / 2) <= stroke / 2,
        "Cross": np.minimum(down, across) <= stroke / 2,
        "Corner": (columns < stroke) | (rows >= size - stroke),
    }[shape]
    objects = np.zeros((WIDTH - size + 1, HEIGHT, WIDTH), bool)
    for left, ground in enumerate(objects):
        ground[top : top + size, left : left + size] = drawn
    return objects
