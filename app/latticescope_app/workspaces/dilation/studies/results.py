"""What several studies ask about a stack: its field far from any border, and the photo after it."""

from typing import NamedTuple

import numpy as np

from latticescope.backend.devices import Device, to_host
from latticescope.convolution.stacks import Layer, apply_layer, fields
from latticescope.convolution.usage import Coverage, coverage, usage_counts
from latticescope.operators import Stages, checkpoint
from latticescope_app.document.placement import on_best_device
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.dilation.scene import Scene


class Field(NamedTuple):
    side: int
    jump: int
    counts: np.ndarray  # along one axis
    coverage: Coverage

    @property
    def shares(self) -> np.ndarray:
        """(side, side) counts, as shares of the highest."""
        along = (self.counts / self.counts.max()).astype(np.float32)
        return np.outer(along, along)


def field_of(layers: tuple[Layer, ...]) -> Field:
    counts = usage_counts(layers)
    return Field(*fields(layers)[-1], counts, coverage(counts, counts))


def result_picture(scene: Scene, layers: tuple[Layer, ...], stages: Stages, centre: float = 0) -> Picture:
    def job(device: Device) -> Picture:
        return stages.run(Picture.of, _through(scene, layers, stages, centre, device), (0, 1))

    return on_best_device(job, scene.count, stages)


def result_image(scene: Scene, layers: tuple[Layer, ...], stages: Stages, centre: float = 0) -> np.ndarray:
    return on_best_device(lambda device: to_host(_through(scene, layers, stages, centre, device)), scene.count, stages)


def _through(scene: Scene, layers: tuple[Layer, ...], stages: Stages, centre: float, device: Device) -> np.ndarray:
    """A change to one layer redoes only that and those after it."""
    image = stages.run(device.put, scene.colours)
    for layer in layers:
        checkpoint()
        image = stages.run(apply_layer, image, layer, centre)
    return image
