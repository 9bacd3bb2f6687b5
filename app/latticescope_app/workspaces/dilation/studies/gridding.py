"""A list of rates under the hybrid dilated convolution rule, and under the exact test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from latticescope.convolution.gridding import Rule, Step, exact_steps, hdc_rule, is_hole_free
from latticescope.convolution.stacks import Layer, convolutions
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies import layers
from latticescope_app.workspaces.dilation.studies.layers import MOST_LAYERS
from latticescope_app.workspaces.dilation.studies.results import Field, field_of
from latticescope_app.workspaces.dilation.studies.study import Study, whole

_FIRST = 2, 3, 5  # the rule passes it, and it has holes
_CHARTED = 12  # rates along each side of the chart

KERNEL = replace(layers.KERNEL, name="grid_kernel", low=2)
DEPTH = whole("grid_depth", "Depth", 1, MOST_LAYERS, len(_FIRST))
RATES = tuple(
    replace(layers.RATE, name=f"grid_rate{number}", label="A rate", default=rate)
    for number, rate in enumerate([*_FIRST, *[1] * (MOST_LAYERS - len(_FIRST))], 1)
)
# No suggestion within these ends needs a rate beyond its slider's.
WANTED_DEPTH = whole(
    "wanted_depth", "Depth", 1, MOST_LAYERS, 3, "Raising it spreads the field over more layers.", symbol="n"
)
WANTED_FIELD = whole("wanted_field", "Field", 2, 129, 21, "Raising it asks for larger rates.", symbol="R", unit="px")


@dataclass(frozen=True, eq=False)
class Chart:
    """Both verdicts as the last two rates vary. A single layer has one row."""

    rows: range  # the last rate but one
    columns: range  # the last rate
    passes: np.ndarray
    is_hole_free: np.ndarray


@dataclass(frozen=True, eq=False)
class Verdicts:
    rates: list[int]
    layers: tuple[Layer, ...]
    rule: Rule
    steps: list[Step]
    is_hole_free: bool
    field: Field
    chart: Chart


class GriddingStudy(Study):
    name, tip = "Gridding", "Which rates leave holes: the published rule beside the exact test."
    sliders, others = (KERNEL,), (DEPTH, *RATES, WANTED_DEPTH, WANTED_FIELD)

    def wanted(self, page: Page) -> object:
        return layers_of(page.parameters)

    def compute(self, page: Page, scene: Scene, stages: Stages) -> tuple[Verdicts, tuple[str, ...]]:
        stack = layers_of(page.parameters)
        rates, size, field = [each.rate for each in stack], stack[0].kernel_size, field_of(stack)
        firsts = tuple(map(_first_charted, rates[-2:]))
        chart = stages.run(_chart, tuple(rates[:-2]), firsts, size)
        tests = hdc_rule(rates, size), exact_steps(rates, size), is_hole_free(rates, size)
        return Verdicts(rates, stack, *tests, field, chart), (f"spans {field.side:,} px",)

    def picture(self, page: Page, scene: Scene, stages: Stages) -> np.ndarray:
        return field_of(layers_of(page.parameters)).shares

    def table(self, page: Page, scene: Scene, stages: Stages) -> Sequence[Sequence[object]]:
        return [["pixel", "count"], *enumerate(field_of(layers_of(page.parameters)).counts.tolist())]


def layers_of(parameters: Mapping[str, float]) -> tuple[Layer, ...]:
    rates = [int(parameters[each.name]) for each in RATES[: int(parameters[DEPTH.name])]]
    return convolutions(rates, int(parameters[KERNEL.name]))


def _first_charted(rate: int) -> int:
    return min((rate - 1) // _CHARTED * _CHARTED, int(layers.RATE.high) - _CHARTED) + 1


def _chart(fixed: tuple[int, ...], firsts: tuple[int, ...], kernel_size: int) -> Chart:
    *before, columns = (range(first, first + _CHARTED) for first in firsts)
    starts = [[*fixed, rate] for rate in before[0]] if before else [[]]
    stacks = [[[*start, rate] for rate in columns] for start in starts]
    passes = [[hdc_rule(rates, kernel_size).passes for rates in row] for row in stacks]
    whole_fields = [[is_hole_free(rates, kernel_size) for rates in row] for row in stacks]
    return Chart(before[0] if before else range(0), columns, np.array(passes), np.array(whole_fields))
