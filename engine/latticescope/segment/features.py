"""What the classifier sees of each node. Nothing here depends on the cloud's heading, origin or unit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from latticescope.neighbours import components
from latticescope.operators import report
from latticescope.points.edges import Edges, neighbour_means
from latticescope.points.geometry import SCALE_VOXELS
from latticescope.segment.scene import Scene

# A feature, and the deviation that it is given. The classifier's penalty holds small ones back more.
Measures = Iterator[tuple[np.ndarray, float]]

SHAPE, COLOUR = "shape", "colour"
_SCALE_WEIGHTS = (1.0, 1.0, 1.0, 0.4)  # the widest scale describes the place of a dab more than its class
_ECHO_WEIGHTS = {"intensity": 3.0, "number_of_returns": 2.0, "return_number": 2.0}
_LEAST_DEVIATION = 0.02  # a feature that varies less is not magnified to match, since it is rounding or noise


@dataclass(frozen=True, eq=False)
class Features:
    rows: np.ndarray  # (f, m) float32. The last is constant, to carry each class's bias
    means: np.ndarray  # (f,) a row is (measure − mean) × gain
    gains: np.ndarray  # (f,)
    clues: tuple[str, ...]  # (f,) what each is measured from: `SHAPE`, `COLOUR` or a field's name


def node_features(scene: Scene) -> Features:
    edges, rows, scales = Edges(scene.geometry), [], []
    groups = (
        *((SHAPE, each) for each in (_heights(scene), _shapes(scene), _surfaces(scene, edges), _objects(scene, edges))),
        (COLOUR, _colours(scene)),
        *((name, _echoes(scene, column)) for column, name in enumerate(scene.nodes.echo_fields)),
    )
    for done, (clue, group) in enumerate(groups):
        report("Describing the points", done / len(groups))
        for values, weight in group:
            row = np.array(values, np.float32)
            row -= (mean := row.mean())
            row *= (gain := weight / max(row.std(), _LEAST_DEVIATION))
            rows.append(row)
            scales.append((mean, gain, clue))
    means, gains, clues = zip(*scales, (0, 1, SHAPE), strict=True)
    return Features(np.stack([*rows, np.ones(len(scene.nodes), np.float32)]), np.array(means), np.array(gains), clues)


def _heights(scene: Scene) -> Measures:
    yield np.arcsinh(scene.geometry.height / 8), 1
    yield np.arcsinh(scene.geometry.depth / 2), 1
    for level in 1, 2, 3, 4:  # soft steps, from which a linear classifier can make any band of heights
        yield np.tanh(2 * (scene.level - level)), 0.9


def _shapes(scene: Scene) -> Measures:
    for shapes, voxels, weight in zip(scene.geometry.scales, SCALE_VOXELS, _SCALE_WEIGHTS, strict=True):
        yield shapes.linearity, 2 * weight
        yield shapes.planarity, weight
        yield np.sqrt(shapes.scattering), weight
        yield np.sqrt(shapes.verticality), weight
        yield np.arcsinh(shapes.offsets[:, 2] * (4 / voxels)), weight
    yield np.log(scene.geometry.scales[1].deviations[:, 0] + 0.1), 1


def _surfaces(scene: Scene, edges: Edges) -> Measures:
    """How smooth it is nearby, and over what area. The best neighbour speaks for a roof's ragged edge."""
    scattering, bends = scene.geometry.scales[0].scattering, edges.bends(0)
    smooth = (bends < 0.06) & (edges.steps() < 0.3) & (np.maximum(*edges.at_both_ends(scattering)) < 0.25)
    area = _log_sizes(components(edges.ends, smooth))
    around = np.ascontiguousarray(edges.ends.T)
    flattest, unevenness = np.sqrt(scattering.take(around).min(axis=0)), np.sqrt(bends.mean(axis=1))
    measures = np.column_stack([np.sqrt(scattering), flattest, unevenness, area])
    wider = neighbour_means(measures, scene.geometry.neighbours, times=4)
    for values in flattest, unevenness, area.take(around).max(axis=0), *wider.T:
        yield values, 1


def _objects(scene: Scene, edges: Edges) -> Measures:
    """The size and the height of whatever stands on the ground and holds the node."""
    height = scene.geometry.height
    standing = np.minimum(*edges.at_both_ends(height)) > 1
    objects = components(edges.ends, standing & (edges.squared_change(scene.geometry.xyz) < 9))
    tops = np.zeros(len(objects), np.float32)
    np.maximum.at(tops, objects, height)
    yield np.arcsinh(tops[objects] / 4), 1
    yield _log_sizes(objects), 1


def _log_sizes(parts: np.ndarray) -> np.ndarray:
    return np.log(np.bincount(parts)[parts], dtype=np.float32)


def _colours(scene: Scene) -> Measures:
    if scene.nodes.rgb.size:
        red, green, blue = scene.nodes.rgb.T
        brightness = red + green + blue + 0.1
        for values in brightness, (red - green) / brightness, (green - blue) / brightness:
            yield values, 2


def _echoes(scene: Scene, column: int) -> Measures:
    yield scene.nodes.echoes[:, column], _ECHO_WEIGHTS[scene.nodes.echo_fields[column]]
