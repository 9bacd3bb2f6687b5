"""The layers as the engine runs them, on either device: a kernel or two each, with normalisation folded in."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from latticescope.backend import cpu
from latticescope.backend.devices import Device
from latticescope.lattice.products import padded_columns, product
from latticescope.lattice.table import ABSENT
from latticescope.networks import attention, sums
from latticescope.networks.links import Links, converted
from latticescope.networks.plain import PlainLayers
from latticescope.networks.pyramid import Stage
from latticescope.networks.settings import UNPERTURBED, Perturbation, TransformerSettings
from latticescope.networks.stencils import Stencil
from latticescope.networks.weights import Tensors


class Noted(NamedTuple):
    """What `Layers.note` was told."""

    output: np.ndarray
    stage: int
    given: np.ndarray | None


class FusedLayers(PlainLayers):
    """Each whole layer is replaced, and tested against its plain steps. With `keep`, `noted` fills up."""

    def __init__(
        self, weights: Tensors, perturbation: Perturbation = UNPERTURBED, device: Device = cpu, *, keep: bool = False
    ) -> None:
        super().__init__(weights, perturbation)
        self._device, self._keep = device, keep
        self._resident: dict[str, Any] = {}
        self.noted: dict[str, Noted] = {}

    def _once(self, name: str, make: Callable[[], Any]) -> Any:
        if name not in self._resident:
            self._resident[name] = converted(make(), self._device.put)
        return self._resident[name]

    def _folded(self, name: str, inputs: int, width: int, *, bias: bool = True, affine: bool = True) -> np.ndarray:
        """The `affine_map` of a linear layer and the normalisation after it."""
        return _then(self.affine_map(name, inputs, width, bias=bias), self.scale_and_shift(name, width, affine=affine))

    def note(self, name: str, x: np.ndarray, *, stage: int = 0, given: np.ndarray | None = None) -> np.ndarray:
        if self._keep:
            self.noted[name] = Noted(x, stage, given)
        return x

    def linear(self, name: str, x: np.ndarray, width: int, *, bias: bool = True) -> np.ndarray:
        matrix = self._once(name, lambda: padded_columns(self.affine_map(name, x.shape[1], width, bias=bias)))
        return product(x, matrix[None, :-1], shift=matrix[-1])[:, :width]

    def dense(
        self,
        name: str,
        parts: Sequence[np.ndarray],
        width: int,
        *,
        bias: bool = True,
        affine: bool = True,
        skip: np.ndarray | None = None,
    ) -> np.ndarray:
        ends = np.cumsum([part.shape[1] for part in parts]).tolist()
        matrix = self._once(name, lambda: self._folded(name, ends[-1], width, bias=bias, affine=affine))
        out = self._device.empty((len(parts[0]), width), np.float32)
        for part, end in zip(parts, ends, strict=True):
            own, last = matrix[None, end - part.shape[1] : end], end == ends[-1]
            skip = product(part, own, shift=matrix[-1] if last else None, added=skip, relu=last, out=out)
        return out

    def mix(self, x: np.ndarray, links: Links) -> np.ndarray:
        return sums.mixed(x, links)

    def scatter(self, x: np.ndarray, links: Links) -> np.ndarray:
        return sums.scattered(x, links)

    def pool(self, name: str, x: np.ndarray, finer: Stage, stage: Stage, width: int) -> np.ndarray:
        def fold() -> tuple[np.ndarray, np.ndarray]:
            norm = self.scale_and_shift(name, width)
            features = _then(self.affine_map(f"{name}.feature", x.shape[1], width, bias=False), norm)
            return features, self.weight(f"{name}.offset.weight", 3, width) * norm[0]

        assert stage.finer is not None
        (matrix, offsets), out = self._once(name, fold), self._device.empty((len(stage.xyz), width), np.float32)
        mapped = product(x, matrix[None, :-1], shift=matrix[-1])
        self._device.launch(
            sums.pool, len(out), mapped, finer.xyz, stage.xyz, stage.finer.indices, offsets, out, grain=512
        )
        return out

    def attend(self, name: str, x: np.ndarray, stage: Stage, settings: TransformerSettings) -> np.ndarray:
        matrix, weights = self._once(name, lambda: self._attention_weights(name, x.shape[1], settings))
        change, learned = self.perturbation, attention.VECTOR if settings.attention == "vector" else attention.SCALAR
        rule = attention.Rule(
            learned if change.bandwidth is None else attention.DISTANCE,
            self.attended(stage, settings).shape[1],
            np.float32(change.position_in_attention),
            np.float32(change.position_in_values),
            np.float32(change.sharpness(stage.number)),
        )
        mapped, out = product(x, matrix[None, :-1], shift=matrix[-1]), self._device.empty(x.shape, np.float32)
        arguments = mapped, stage.xyz, stage.neighbours.indices, weights, rule, out
        self._device.launch(attention.attend, len(x), *arguments, grain=128)
        return out

    def _attention_weights(
        self, name: str, width: int, settings: TransformerSettings
    ) -> tuple[np.ndarray, attention.AttentionWeights]:
        maps = np.hstack([self.affine_map(f"{name}.{part}", width, width) for part in ("query", "key", "value")])
        theta = self._folded(f"{name}.theta1", 3, 3), self.affine_map(f"{name}.theta2", 3, width)
        gamma = [np.zeros((1, 1), np.float32)] * 3
        if settings.attention == "vector":
            groups = width // settings.shared_channels
            gamma = [
                self.scale_and_shift(f"{name}.gamma0", width),
                padded_columns(self._folded(f"{name}.gamma1", width, groups)),
                np.tile(self.affine_map(f"{name}.gamma2", groups, groups), math.lcm(groups, cpu.LANES) // groups),
            ]
        return maps, attention.AttentionWeights._make([*theta, *gamma, self.scale_and_shift(name, width)])

    def _tap_weights(self, name: str, taps: Links, inputs: int, width: int) -> tuple[np.ndarray, np.ndarray]:
        count = taps.indices.shape[1]
        matrix = self._once(name, lambda: self._folded(name, count * inputs, width, bias=False, affine=False))
        return matrix[:-1].reshape(count, inputs, width), matrix[-1]

    def image_layer(self, name: str, x: np.ndarray, taps: Links, width: int) -> np.ndarray:
        weights, shift = self._tap_weights(name, taps, x.shape[1], width)
        return product(x, weights, taps=taps.indices, shift=shift, relu=True)

    def bilateral(self, name: str, x: np.ndarray, stencil: Stencil, width: int) -> np.ndarray:
        weights, shift = self._tap_weights(name, stencil.taps, x.shape[1], width)
        grid = product(self.scatter(x, stencil.inputs), weights, taps=stencil.taps.indices, absent=ABSENT)
        return sums.mixed(grid, stencil.outputs, shift)


def _then(matrix: np.ndarray, norm: np.ndarray) -> np.ndarray:
    folded = matrix * norm[0]
    folded[-1] += norm[1]
    return folded
