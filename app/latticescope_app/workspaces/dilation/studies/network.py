"""ResNet-18 on the photo, with its trained weights or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from latticescope.backend.devices import Device, to_host
from latticescope.convolution import dilated_conv2d, resnet, weights
from latticescope.convolution.features import likeness, most_alike, principal_colours
from latticescope.operators import Stages, checkpoint
from latticescope_app.document.page import Page
from latticescope_app.document.placement import device_for, on_best_device
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.reduced import LARGEST_SIDE, cell_under, fitted
from latticescope_app.workspaces.dilation.studies.study import Found, Study, entry, whole

SIDE = whole(
    "net_side", "Input size", 96, LARGEST_SIDE, 448, "A larger input gives finer maps, more slowly.", unit="px"
)
_PIXEL_COST = 20  # in pixels of the bilateral filter, by which `auto` chooses a device
_MATCHES = 4
_APART = 0.08  # of the photo's longer side, between two of them


class Maps(NamedTuple):
    """Of one stage."""

    stage: resnet.Stage
    features: np.ndarray
    colours: np.ndarray
    picture: Picture  # of the colours, with the last row and column repeated to reach the photo's edge
    explained: float


class Run(NamedTuple):
    image: np.ndarray
    output_stride: int
    maps: list[Maps]


@dataclass(frozen=True)
class Missing:
    reason: str = ""  # empty if the weights have never been asked for

    @property
    def lack(self) -> str:
        return self.reason or (
            "ResNet-18 has no weights yet. In the window, press Fetch under Dilation's Network, or Folder to choose "
            "where they are. A command takes that folder as --set net_folder=FOLDER."
        )


class Likeness(NamedTuple):
    place: tuple[int, int]  # of the probe's feature
    cosines: np.ndarray
    matches: list[tuple[int, int]]


class NetworkStudy(Study):
    name, tip = "Network", "A real network: ResNet-18, with strides traded for dilation"
    sliders = (SIDE,)
    choices: ClassVar = {
        "net_stride": {
            "32": "As it was trained",
            "16": "Stage 4 is dilated in place of its stride",
            "8": "Stages 3 and 4 are dilated in place of their strides",
        }
    }
    view: ClassVar = {"net_stride": "8", "net_stage": 3, "net_folder": "", "net_attempt": 0}
    explains = True

    def __init__(self) -> None:
        self._may_fetch = False

    def allow_one_fetch(self) -> None:
        """Not part of the page, or opening someone else's document would start a download."""
        self._may_fetch = True

    def wanted(self, page: Page) -> object:
        return super().wanted(page), page.view["net_folder"], page.view["net_attempt"]

    def compute(self, page: Page, scene: Scene, stages: Stages) -> tuple[Run | Missing, tuple[str, ...]]:
        may_fetch, self._may_fetch = self._may_fetch, False
        try:
            path = page.view["net_folder"] or weights.fetched_weights() or (may_fetch and weights.fetch_weights())
            if not path:
                return Missing(), ("no weights",)
            network = stages.run(_load, str(path), page.view["net_attempt"])
        except OSError as error:
            return Missing(str(error)), ("no weights",)
        image, stride = fitted(scene, int(page.parameters[SIDE.name]), stages), int(page.view["net_stride"])

        def job(device: Device) -> Run:
            return stages.run(_run, network, image, stride, device)

        found = on_best_device(job, _PIXEL_COST * image.size // 3, stages)
        height, width, channels = found.maps[-1].features.shape
        return found, (f"ends in {width} × {height} features of {channels} channels",)

    def explain(self, found: Found, scene: Scene, index: int, stages: Stages) -> list[Likeness]:
        """For every stage, so that stepping through them waits for nothing."""
        if isinstance(run := found.findings, Missing):
            return []
        pixel, explained = cell_under(scene, scene.pixel(index), run.image.shape), []
        for each in run.maps:
            checkpoint()
            jump, (height, width) = each.stage.jump, each.features.shape[:2]
            place = min(round(pixel[0] / jump), height - 1), min(round(pixel[1] / jump), width - 1)
            cosines = likeness(each.features, place)
            matches = most_alike(cosines, place, _MATCHES, max(round(_APART * max(height, width)), 1))
            explained.append(Likeness(place, cosines, matches))
        return explained

    def picture(self, page: Page, scene: Scene, stages: Stages) -> np.ndarray:
        """The colours of the stage in view, a pixel to a feature."""
        maps = self._required(page, scene, stages).maps
        return maps[entry(page, "net_stage", len(maps))].colours

    def table(self, page: Page, scene: Scene, stages: Stages) -> Sequence[Sequence[object]]:
        maps = self._required(page, scene, stages).maps
        names = [*resnet.Stage._fields, "height", "width", "variance shown"]
        return [names, *([*each.stage, *each.features.shape[:2], each.explained] for each in maps)]

    def rehearse(self, page: Page, scene: Scene) -> None:
        """Its kernels have one signature each, which a layer of any weights reaches."""
        dilated_conv2d(device_for(0).put(scene.colours), np.zeros((3, 3, 3, 1)), stride=2)

    def _required(self, page: Page, scene: Scene, stages: Stages) -> Run:
        if isinstance(found := self.compute(page, scene, stages)[0], Missing):
            raise ValueError(found.lack)
        return found


def _load(path: str, attempt: int) -> resnet.ResNet18:
    """Each `attempt` reads the file afresh."""
    return resnet.ResNet18.load(Path(path))


def _run(network: resnet.ResNet18, image: np.ndarray, stride: int, device: Device) -> Run:
    maps, found = [], network.features(device.put(image), stride)
    for stage, as_trained, features in zip(resnet.stages(stride), resnet.stages(), map(to_host, found), strict=True):
        checkpoint()
        colours, explained = principal_colours(features, as_trained.jump // stage.jump)
        picture = Picture.of(np.pad(colours, [(0, 1), (0, 1), (0, 0)], "edge"), (0, 1))
        maps.append(Maps(stage, features, colours, picture, explained))
    return Run(image, stride, maps)
