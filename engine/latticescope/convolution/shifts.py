"""How far layers are from equivariant, f(Tx) = Tf(x), and their global average from invariant, f(Tx) = f(x)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latticescope.convolution.dilated import dilated_conv2d
from latticescope.convolution.stacks import Layer, apply_layer, fields
from latticescope.operators import checkpoint

_SOBEL = np.outer([1, 2, 1], [-1, 0, 1]) / 4
_EDGES = Layer()  # the shape of `edge_strength`


class Compared(NamedTuple):
    """One layer's outputs for each of n shifts."""

    jump: int
    of_shifted: np.ndarray  # (n, h, w): f(Tx)
    shifted: np.ndarray  # (n, h, w): Tf(x), moved by the nearest whole number of outputs
    error: np.ndarray  # (n,): ‖f(Tx) − Tf(x)‖ / ‖f(x)‖


class Shifted(NamedTuple):
    inputs: np.ndarray  # (n, H, W): Tx
    layers: list[Compared]
    pooled: np.ndarray  # (n,): the last layer's global average
    unshifted_pooled: float

    @property
    def pooled_change(self) -> np.ndarray:
        """(n,), as a share of the unshifted average."""
        return (self.pooled - self.unshifted_pooled) / (self.unshifted_pooled or 1)


def on_blank_ground(picture: np.ndarray, layers: Sequence[Layer], furthest: int) -> tuple[np.ndarray, int]:
    """(H, W) amid enough zeros that no shift up to `furthest` brings it within any layer's sight of a border.

    Also returns the margin above and to the left.
    """
    field, jump = fields([_EDGES, *layers])[-1]
    margin = furthest + field // 2
    return np.pad(picture, [(margin, margin + -(side + 2 * margin) % jump) for side in picture.shape]), margin


def edge_strength(maps: np.ndarray) -> np.ndarray:
    """A fixed first layer: the sum of four Sobel kernels, each with its ReLU."""
    return np.abs(dilated_conv2d(maps, _SOBEL)) + np.abs(dilated_conv2d(maps, _SOBEL.T))


def compare_shifts(image: np.ndarray, layers: Sequence[Layer], shifts: np.ndarray) -> Shifted:
    """`edge_strength` and then `layers`, on an (H, W) image that is rolled by each (down, across) of `shifts`."""
    inputs = _rolled(image, np.vstack([[0, 0], shifts]))
    maps, compared = inputs[..., None], list[Compared]()
    for layer, (_, jump) in zip([None, *layers], fields([_EDGES, *layers]), strict=True):
        checkpoint()
        maps = edge_strength(maps) if layer is None else apply_layer(maps, layer)
        still, moved = maps[0, ..., 0], maps[1:, ..., 0]
        expected = _rolled(still, (np.asarray(shifts) + jump // 2) // jump)
        squares = np.square(moved - expected).sum(axis=(1, 2))
        compared.append(Compared(jump, moved, expected, np.sqrt(squares / (np.square(still).sum() or 1))))
    pooled = maps.mean(axis=(1, 2, 3), dtype=np.float64)
    return Shifted(inputs[1:], compared, pooled[1:], float(pooled[0]))


def _rolled(image: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    return np.stack([np.roll(image, each, (0, 1)) for each in shifts.tolist()])
