"""ASPP and pyramid pooling under fixed kernels, on the photo as a small feature map."""

from collections.abc import Collection, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from latticescope.convolution import context
from latticescope.convolution.units import Unit
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.reduced import fitted
from latticescope_app.workspaces.dilation.studies.study import Study, whole

SIDE = whole("map_side", "Map size", 9, 161, 65, "A larger map keeps more taps out of the padding.", unit="px")
RATE = whole(
    "aspp_rate",
    "First rate",
    1,
    32,
    context.SUMMED_RATES[0],
    "The other rates are its multiples. Raising it looks further, until the taps fall off the map.",
    symbol="r",
)
_MEAN, _COPY = Unit(np.full((3, 3), 1 / 9)), Unit(np.ones((1, 1)))


class Branch(NamedTuple):
    """It either pools into `bins`, or convolves."""

    name: str
    kernel_size: int = 1
    rate: int = 1
    bins: int = 0


class Module(NamedTuple):
    features: np.ndarray  # (h, w, 3)
    branches: list[Branch]
    outputs: list[np.ndarray]
    merged: np.ndarray  # brought back to three channels from 0 to 1
    rates: np.ndarray  # from 1 until past the map's side
    shares: np.ndarray  # (3, rates): taps in the padding; outputs with all nine taps; and those with only the centre


class ContextStudy(Study):
    name, tip = "Context", "ASPP's parallel rates, and pyramid pooling's bins"
    sliders = (SIDE, RATE)
    choices: ClassVar = {
        "module": {
            "ASPP v2": "DeepLab v2: four dilated branches, summed",
            "ASPP v3": "DeepLab v3: three dilated branches, a 1×1 and the global average, concatenated",
            "PSP": "PSPNet: averages in 1, 2, 3 and 6 bins a side, appended to the input",
        }
    }

    def sliders_in_use(self, page: Page) -> Collection[str]:
        return [SIDE.name] if page.view["module"] == "PSP" else [SIDE.name, RATE.name]

    def compute(self, page: Page, scene: Scene, stages: Stages) -> tuple[Module, tuple[str, ...]]:
        features = fitted(scene, int(page.parameters[SIDE.name]), stages)
        branches, outputs, merged = _run(features, page.view["module"], int(page.parameters[RATE.name]))
        found = Module(features, branches, outputs, merged, *stages.run(_shares, features.shape[:2]))
        return found, (f"{len(branches)} branches on a map of {features.shape[1]} × {features.shape[0]}",)

    def picture(self, page: Page, scene: Scene, stages: Stages) -> np.ndarray:
        """The branches' outputs side by side, and then the merged one."""
        found = self.compute(page, scene, stages)[0]
        return np.hstack([*found.outputs, found.merged])

    def table(self, page: Page, scene: Scene, stages: Stages) -> Sequence[Sequence[object]]:
        found = self.compute(page, scene, stages)[0]
        names = "rate", "share of taps in the padding", "share of outputs with 9 taps", "share of outputs with 1 tap"
        return [names, *zip(found.rates.tolist(), *found.shares.tolist(), strict=True)]


def _run(features: np.ndarray, module: str, first: int) -> tuple[list[Branch], list[np.ndarray], np.ndarray]:
    if module == "PSP":
        outputs, joined = context.pyramid_pooling(features)
        return (
            [Branch(f"{n} × {n} bins" if n > 1 else "1 bin", bins=n) for n in context.BINS],
            outputs,
            _fifths()(joined),
        )
    rates = [
        first * n for n in range(1, 1 + len(context.SUMMED_RATES if module == "ASPP v2" else context.JOINED_RATES))
    ]
    dilated = [Branch(f"Rate {rate}", 3, rate) for rate in rates]
    if module == "ASPP v2":
        outputs, total = context.summed_aspp(features, [_MEAN] * len(rates), rates)
        return dilated, outputs, total / len(rates)
    outputs, projected = context.aspp(features, [_COPY, *[_MEAN] * len(rates), _COPY], _fifths(), rates)
    return [Branch("1 × 1"), *dilated, Branch("Global", bins=1)], outputs, projected


def _fifths() -> Unit:
    """The 1×1 convolution that takes the mean of five concatenated pictures."""
    return Unit(np.tile(np.eye(3) / 5, (5, 1))[None, None])


def _shares(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    rates = np.arange(1, max(shape) + 1)
    return rates, np.array([context.tap_shares(shape, rate) for rate in rates.tolist()]).T
