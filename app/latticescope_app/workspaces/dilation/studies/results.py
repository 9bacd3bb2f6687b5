"""What several studies ask about a stack: its field far from any border, and the photo after it."""

import math
from typing import NamedTuple

import numpy as np

from latticescope.backend.devices import Device, device_of, to_host
from latticescope.convolution.stacks import Layer, apply_layer, fields
from latticescope.convolution.usage import Coverage, coverage, usage_counts
from latticescope.operators import Stages, checkpoint
from latticescope_app.document.placement import on_best_device
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.dilation.scene import Scene

_FIELDS_IN_VIEW = 3.5, 1.6  # across and down from the probe, with the margin that the layers read
_PART_STEP = 64  # so that a slider seldom changes the part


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


class Part(NamedTuple):
    """Of the photo, in pixels."""

    left: int
    right: int
    top: int
    bottom: int


def part_around(scene: Scene, pixel: tuple[int, int], side: int, jump: int) -> Part:
    """Enough for close views of a field of this `side`. Whole jumps are cut off, so strides land where they did."""
    ends = []
    for at, size, fields_in_view in zip(pixel, (scene.width, scene.height), _FIELDS_IN_VIEW, strict=True):
        reach = math.ceil(fields_in_view * side / _PART_STEP) * _PART_STEP
        ends += [max(at - reach, 0) // jump * jump, size - max(size - at - reach, 0) // jump * jump]
    return Part(*ends)


def result_picture(
    scene: Scene,
    layers: tuple[Layer, ...],
    stages: Stages,
    centre: float = 0,
    *,
    steady: int = 0,
    gain: float = 0,
    part: Part | None = None,
) -> Picture:
    """With a `gain` it is the grain: each output less the mean of the 3 × 3 around it, amplified, on grey.

    Only what the first `steady` layers make is remembered, for a slider on the next one.
    Keeping every layer's output would take fresh memory for each, which costs more than the convolution does.
    """

    def job(device: Device) -> Picture:
        planes = stages.run(_planes, stages.run(device.put, scene.colours), *(part or ()))
        planes = stages.run(_through, planes, layers[:steady], centre)
        return stages.run(_picture, planes, layers[steady:], centre, gain)

    return on_best_device(job, scene.count, stages)


def result_image(scene: Scene, layers: tuple[Layer, ...], centre: float = 0, gain: float = 0) -> np.ndarray:
    def job(device: Device) -> np.ndarray:
        return to_host(_shown(_planes(device.put(scene.colours)), layers, centre, gain))

    return on_best_device(job, scene.count)


def _planes(image: np.ndarray, *part: int) -> np.ndarray:
    """A batch with an image for each channel, as the fixed kernels mix none."""
    image = image[slice(*part[2:]), slice(*part[:2])] if part else image
    return device_of(image).xp.ascontiguousarray(image.transpose(2, 0, 1))[..., None]


def _image(planes: np.ndarray) -> np.ndarray:
    image = device_of(planes).empty((*planes.shape[1:3], len(planes)), np.float32)
    for channel in range(len(planes)):
        image[..., channel] = planes[channel, ..., 0]
    return image


def _through(planes: np.ndarray, layers: tuple[Layer, ...], centre: float) -> np.ndarray:
    for layer in layers:
        checkpoint()
        planes = apply_layer(planes, layer, centre)
    return planes


def _shown(planes: np.ndarray, layers: tuple[Layer, ...], centre: float, gain: float) -> np.ndarray:
    planes = _through(planes, layers, centre)
    return _image((planes - apply_layer(planes, Layer())) * gain + 0.5 if gain else planes)


def _picture(planes: np.ndarray, layers: tuple[Layer, ...], centre: float, gain: float) -> Picture:
    return Picture.of(_shown(planes, layers, centre, gain), (0, 1))
