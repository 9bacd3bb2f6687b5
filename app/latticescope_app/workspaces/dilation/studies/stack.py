"""Two stacks: their tables, and what they make of the photo."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from latticescope.convolution.stacks import Cost, Layer, costs, fields
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.layers import NAMES, STACK_PARAMETERS, stack_of
from latticescope_app.workspaces.dilation.studies.results import Part, part_around, result_image, result_picture
from latticescope_app.workspaces.dilation.studies.study import Study, entry, whole

GRAIN_GAIN = 32
LEAST_RESULT_SPAN = 64  # pixels across a close view
_LEAST_DRAFTED_PIXELS = 500_000
CHANNELS = whole("channels", "Channels", 1, 512, 64, "Raising it widens every convolution of the table.", symbol="C")


@dataclass(frozen=True, eq=False)
class Stack:
    name: str
    layers: tuple[Layer, ...]
    costs: list[Cost]
    result: Picture | None
    corner: tuple[int, int]  # the (x, y) among the outputs at which `result` begins


class StackStudy(Study):
    name, tip = "Stack", "Build two stacks, and see which pixels reach one output."
    sliders, others = (CHANNELS,), STACK_PARAMETERS
    choices: ClassVar = {
        "stack": {name: f"Edit stack {name}." for name in NAMES},
        "show": {
            "Counts": "How often the output reads each pixel.",
            "Result": "The photo after the stack.",
            "Grain": "How each output differs from its neighbours.",
        },
        "panes": {"Both": "A beside B.", "One": "Only the stack that is being edited."},
    }
    view: ClassVar = {
        "layer": 2,
        "level": 0,
    }  # the layer being edited, from 0; how far the taps stop short of the input

    def wanted(self, page: Page) -> object:
        return [stack_of(page.parameters, name) for name in NAMES], page.parameters["channels"], page.view["show"]

    def draft(self, page: Page, scene: Scene) -> tuple[list[Stack], tuple[str, ...]] | None:
        """Of a large photo, only the part that the close views show."""
        is_close = page.view["follow"] and page.view["zoom"] >= 1
        if page.view["show"] == "Counts" or scene.count < _LEAST_DRAFTED_PIXELS or page.probe is None or not is_close:
            return None
        sides, jumps = zip(*(fields(stack_of(page.parameters, name))[-1] for name in NAMES), strict=True)
        side = max(max(sides) + max(jumps), LEAST_RESULT_SPAN)
        part = part_around(scene, scene.pixel(page.probe), side, math.lcm(*jumps))
        is_small = 3 * (part.right - part.left) * (part.bottom - part.top) < scene.count
        return self.compute(page, scene, scene.draft_stages, part) if is_small else None

    def compute(
        self, page: Page, scene: Scene, stages: Stages, part: Part | None = None
    ) -> tuple[list[Stack], tuple[str, ...]]:
        stacks, show = [], page.view["show"]
        gain = GRAIN_GAIN * (show == "Grain")
        for name in NAMES:
            layers = stack_of(page.parameters, name)
            steady = entry(page, "layer", len(layers)) if name == page.view["stack"] else 0
            table, result = costs_of(page, scene, name), None
            if show != "Counts":
                result = result_picture(scene, layers, stages, steady=steady, gain=gain, part=part)
            corner = (part.left // table[-1].jump, part.top // table[-1].jump) if part else (0, 0)
            stacks.append(Stack(name, layers, table, result, corner))
        return stacks, tuple(f"{each.name} spans {each.costs[-1].field:,} px" for each in stacks)

    def picture(self, page: Page, scene: Scene, stages: Stages) -> np.ndarray:
        layers = stack_of(page.parameters, page.view["stack"])
        return result_image(scene, layers, gain=GRAIN_GAIN * (page.view["show"] == "Grain"))

    def table(self, page: Page, scene: Scene, stages: Stages) -> Sequence[Sequence[object]]:
        rows: list[Sequence[object]] = [
            ["stack", "layer", *Layer._fields, "field", "jump", "height", "width", "channels", *Cost._fields[-2:]]
        ]
        for name in NAMES:
            pairs = zip(stack_of(page.parameters, name), costs_of(page, scene, name), strict=True)
            for number, (layer, cost) in enumerate(pairs, 1):
                shape = cost.down.length, cost.across.length, cost.outputs
                rows.append([name, number, *layer, cost.field, cost.jump, *shape, cost.parameters, cost.operations])
        return rows

    def rehearse(self, page: Page, scene: Scene) -> None:
        result_picture(scene, (Layer(), Layer(stride=2), Layer("max"), Layer("average")), Stages())


def costs_of(page: Page, scene: Scene, name: str) -> list[Cost]:
    return costs(stack_of(page.parameters, name), scene.colours.shape, int(page.parameters["channels"]))
