"""One small convolution, with every product."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from latticescope import dilated_conv2d
from latticescope.convolution.arithmetic import padded, products
from latticescope.convolution.stacks import Layer
from latticescope.convolution.windows import Window, window
from latticescope.operators import Parameter, Stages
from latticescope_app.document.page import Page
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies import layers
from latticescope_app.workspaces.dilation.studies.study import Study

SIDE, TAPS, INPUTS, OUTPUTS = 4, 3, 2, 5
SHAPE = SIDE, SIDE, INPUTS

RATE = replace(layers.RATE, name="sum_rate", high=3)
STRIDE = replace(layers.STRIDE, name="sum_stride", high=3, help="Raising it skips outputs.")


def _cells(prefix: str, label: str, defaults: np.ndarray) -> np.ndarray:
    """A parameter for each, named by row, column and channel."""
    made = np.empty(defaults.shape, object)
    for place, default in np.ndenumerate(defaults):
        name = prefix + "".join(map(str, place))
        made[place] = Parameter(
            name=name, label=label, low=-99, high=99, scale="linear", default=float(default), help=""
        )
    return made


VALUES = _cells("x", "A value", np.indices(SHAPE)[1] + 1)
WEIGHTS = _cells("w", "A weight", np.ones((TAPS, TAPS, INPUTS)))


@dataclass(frozen=True, eq=False)
class Sums:
    window: Window  # of both axes
    padded: np.ndarray
    products: np.ndarray  # (rows, columns, k, k, in)
    outputs: np.ndarray  # (rows, columns) of any one channel


@dataclass(frozen=True, eq=False)
class Worked:
    image: np.ndarray
    kernel: np.ndarray  # (k, k, in), which all output channels share
    layer: Layer
    padding: str
    sums: Sums | None
    refusal: str  # the engine's, if there are no sums
    shapes: dict[str, tuple[tuple[int, ...], tuple[int, ...]]]  # of each array, as TensorFlow and as MXNet lay it out


class ArithmeticStudy(Study):
    name, tip = "Arithmetic", "The kernel slides over a small array, with every product and sum."
    sliders, others = (RATE, STRIDE), (*VALUES.flat, *WEIGHTS.flat)
    choices: ClassVar = {
        "padding": {"SAME": "Zeros around the input keep its size.", "VALID": "The kernel stays inside the input."},
        "code": {"This layer": "The one that is worked out here.", "Stack A": "From Stack.", "Stack B": "From Stack."},
    }
    view: ClassVar = {"output": 0}  # the one that is worked out, row by row

    def compute(self, page: Page, scene: Scene, stages: Stages) -> tuple[Worked, tuple[str, ...]]:
        image, kernel = (array_of(page.parameters, each) for each in (VALUES, WEIGHTS))
        layer, padding = layer_of(page.parameters), page.view["padding"].lower()
        batch, kernels = image[None], np.repeat(kernel[..., None], OUTPUTS, 3)
        first = batch.transpose(0, 3, 1, 2), kernels.transpose(3, 2, 0, 1)
        shapes = {"data": (batch.shape, first[0].shape), "kernel": (kernels.shape, first[1].shape)}
        try:
            along = window(SIDE, *layer[1:], padding)
        except ValueError as error:
            return Worked(image, kernel, layer, padding, None, str(error), shapes), ("no output",)
        outputs = dilated_conv2d(batch, kernels, layer.rate, padding, stride=layer.stride)
        shapes["output"] = (
            outputs.shape,
            dilated_conv2d(*first, layer.rate, padding, stride=layer.stride, layout="NCHW").shape,
        )
        sums = Sums(along, padded(image, along, along), products(image, kernel, along, along), outputs[0, ..., 0])
        return Worked(image, kernel, layer, padding, sums, "", shapes), (f"{sums.products.size * OUTPUTS:,} products",)

    def picture(self, page: Page, scene: Scene, stages: Stages) -> np.ndarray:
        """The outputs, from the lowest as black to the highest as white."""
        outputs = self._outputs(page, scene, stages)
        return (outputs - outputs.min()) / (np.ptp(outputs) or 1)

    def table(self, page: Page, scene: Scene, stages: Stages) -> Sequence[Sequence[object]]:
        outputs = self._outputs(page, scene, stages)
        return [["row", "column", "output"], *([*place, value] for place, value in np.ndenumerate(outputs))]

    def _outputs(self, page: Page, scene: Scene, stages: Stages) -> np.ndarray:
        worked = self.compute(page, scene, stages)[0]
        if worked.sums is None:
            raise ValueError(f"There is no output to export. {worked.refusal}")
        return worked.sums.outputs


def array_of(parameters: Mapping[str, float], cells: np.ndarray) -> np.ndarray:
    return np.array([parameters[each.name] for each in cells.flat], np.float32).reshape(cells.shape)


def layer_of(parameters: Mapping[str, float]) -> Layer:
    return Layer("convolution", TAPS, int(parameters[RATE.name]), int(parameters[STRIDE.name]))
