"""A network's input: each node's height, the shape around it, and what the scanner sensed."""

from collections.abc import Iterator

import numpy as np

from latticescope.networks.nodes import Readings
from latticescope.networks.senses import SENSE_WIDTHS
from latticescope.points.shapes import local_shapes

NEIGHBOURS = 16
_FEW_NEIGHBOURS = 7
HEIGHT_COLUMN, SCATTERING_COLUMN = 0, 11  # of `node_features`


def node_features(nodes: Readings, neighbours: np.ndarray) -> np.ndarray:
    """(m, 25) float32 of about unit size, from (m, k) neighbours. The cloud's origin and heading play no part."""
    shapes = (_shape(nodes, neighbours[:, :count]) for count in (_FEW_NEIGHBOURS, NEIGHBOURS))
    senses = (_sense(nodes, name) for name in SENSE_WIDTHS)
    return _table([*_heights(nodes), *(column for group in (*shapes, *senses) for column in group)])


def image_channels(pixels: Readings) -> np.ndarray:
    """(p, 7) float32: colour and intensity, each with a flag that it is there, and height."""
    return _table([*_sense(pixels, "colour"), *_sense(pixels, "intensity"), next(_heights(pixels))])


def shown_colours(channels: np.ndarray) -> np.ndarray:
    """(p, 3) in 0..1, from `image_channels`: colour, or else intensity, or else height."""
    colour, has_colour, intensity, has_intensity, height = np.split(channels, [3, 4, 5, 6], axis=1)
    shown = colour / 4 + 0.45 if has_colour.any() else intensity / 2 + 0.5 if has_intensity.any() else height / 3 + 0.2
    return np.broadcast_to(shown.clip(0, 1), colour.shape)


def _table(columns: list[np.ndarray]) -> np.ndarray:
    return np.ascontiguousarray(np.array(columns, np.float32).T)


def _heights(nodes: Readings) -> Iterator[np.ndarray]:
    height = nodes.height.clip(-4, 60)
    yield np.arcsinh(height) / 2
    for level in 0.4, 1.5, 6:  # soft steps: off the ground, above the grass, above a car
        yield np.tanh(height / level)


def _shape(nodes: Readings, neighbours: np.ndarray) -> Iterator[np.ndarray]:
    shapes = local_shapes(nodes.xyz, neighbours)
    yield 2 * shapes.linearity
    yield 2 * shapes.scattering
    yield 4 * shapes.verticality * shapes.planarity  # only a plane's normal can be trusted
    yield np.log(shapes.roughness + 0.02) / 2 + 1
    yield np.log(shapes.deviations[:, 0] + 0.1)
    yield np.tanh(2 * shapes.offsets[:, 2])


def _sense(nodes: Readings, name: str) -> Iterator[np.ndarray]:
    yield from nodes.senses.get(name, np.zeros((len(nodes), SENSE_WIDTHS[name]), np.float32)).T
    yield np.full(len(nodes), name in nodes.senses, np.float32)
