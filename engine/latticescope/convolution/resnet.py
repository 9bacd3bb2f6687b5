"""ResNet-18 (He 2015), whose last strides can be traded for dilation with the same weights (Yu 2017)."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import Device, device_of
from latticescope.convolution.layouts import as_batch
from latticescope.convolution.pooling import max_pool
from latticescope.convolution.stacks import Layer, fields
from latticescope.convolution.units import Unit, rectify
from latticescope.convolution.weights import read_weights
from latticescope.operators import report
from latticescope.operators.arrays import require_finite

OUTPUT_STRIDES = (32, 16, 8)
_WIDTHS = (64, 64, 128, 256, 512)  # of the stem and the four stages
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)  # ImageNet's, which training took off
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_STATISTICS = ("weight", "bias", "running_mean", "running_var")


class Stage(NamedTuple):
    """Feature i lies over pixel i·jump, and sees `field` pixels each way."""

    name: str
    channels: int
    stride: int  # of its first convolution
    entry_rate: int  # likewise
    rate: int  # of the other three
    jump: int
    field: int


def stages(output_stride: int = 32) -> list[Stage]:
    """The stem and the four stages. A stride that would pass `output_stride` doubles all later rates instead."""
    if output_stride not in OUTPUT_STRIDES:
        raise ValueError(f"output_stride must be 32, 16 or 8, not {output_stride!r}.")
    found = [Stage("Stem", _WIDTHS[0], 2, 1, 1, 2, 7)]
    layers, rate = [Layer(kernel_size=7, stride=2), Layer("max", 3, stride=2)], 1
    for number, channels in enumerate(_WIDTHS[1:], start=1):
        stride, entry_rate = min(number, 2), rate
        if fields(layers)[-1][1] * stride > output_stride:
            stride, rate = 1, rate * stride
        layers += [Layer(rate=entry_rate, stride=stride), *[Layer(rate=rate)] * 3]
        field, jump = fields(layers)[-1]
        found.append(Stage(f"Stage {number}", channels, stride, entry_rate, rate, jump, field))
    return found


class ResNet18:
    """`tensors` are named and shaped as in timm and torchvision."""

    def __init__(self, tensors: Mapping[str, np.ndarray]) -> None:
        units = {"stem": _unit(tensors, "conv1", "bn1", (_WIDTHS[0], 3, 7, 7))}
        for number in range(1, 5):
            before, width = _WIDTHS[number - 1 : number + 1]
            for block, inputs in (f"layer{number}.0", before), (f"layer{number}.1", width):
                units[f"{block}.first"] = _unit(tensors, f"{block}.conv1", f"{block}.bn1", (width, inputs, 3, 3))
                last = {"second": (f"{block}.conv2", f"{block}.bn2", (width, width, 3, 3))}
                if inputs != width:
                    last["shortcut"] = f"{block}.downsample.0", f"{block}.downsample.1", (width, inputs, 1, 1)
                for name, source in last.items():
                    units[f"{block}.{name}"] = _unit(tensors, *source)._replace(rectifies=False)
            if f"layer{number}.2.conv1.weight" in tensors:
                raise ValueError(f"layer{number} has more than the two blocks of a ResNet-18.")
        self._units = {"cpu": units}  # by device

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """From a .safetensors file or its folder. `weights.fetch_weights` gives one."""
        try:
            return cls(read_weights(path))
        except ValueError as error:
            raise OSError(f"{path} does not hold a ResNet-18: {error}") from None

    def features(self, image: ArrayLike, output_stride: int = 32) -> list[np.ndarray]:
        """What each of `stages` makes of an RGB or grey image on the 0..1 scale, or of a batch, with channels last.

        Lowering `output_stride` only fills in between: every feature of the strided network stays as it is.
        """
        plan, (maps, as_given) = stages(output_stride), as_batch(image, "NHWC")
        if maps.shape[3] not in (1, 3):
            raise ValueError(
                f"ResNet-18 takes 3 channels or 1, and the image of {np.shape(image)} has {maps.shape[3]}."
            )
        require_finite(as_given(maps), "image")
        device = device_of(maps)
        units = self._on(device)
        found = [units["stem"]((maps - device.put(_MEAN)) / device.put(_DEVIATION), 1, 2, 3)]
        maps = max_pool(found[0], 3, 2, 1)
        for number, stage in enumerate(plan[1:], start=1):
            for index, (rate, stride) in enumerate([(stage.entry_rate, stage.stride), (stage.rate, 1)]):
                report("Running ResNet-18", (2 * number + index - 1) / 9)
                block = f"layer{number}.{index}"
                inner = units[f"{block}.first"](maps, rate, stride, rate)
                residual, shortcut = units[f"{block}.second"](inner, stage.rate), units.get(f"{block}.shortcut")
                residual += maps if shortcut is None else shortcut(maps, 1, stride, 0)
                maps = rectify(residual)
            found.append(maps)
        return list(map(as_given, found))

    def _on(self, device: Device) -> dict[str, Unit]:
        if device.NAME not in self._units:
            self._units[device.NAME] = {name: unit.on(device) for name, unit in self._units["cpu"].items()}
        return self._units[device.NAME]


def _unit(tensors: Mapping[str, np.ndarray], convolution: str, normalisation: str, shape: tuple[int, ...]) -> Unit:
    shapes = {f"{convolution}.weight": shape} | {f"{normalisation}.{each}": shape[:1] for each in _STATISTICS}
    for name, wanted in shapes.items():
        if name not in tensors or tensors[name].shape != wanted:
            raise ValueError(
                f"{name} must be {wanted}, and is {tensors[name].shape if name in tensors else 'missing'}."
            )
        require_finite(tensors[name], name)
    kernel, *statistics = (tensors[name] for name in shapes)
    return Unit.normalised(kernel.transpose(2, 3, 1, 0), *statistics)
