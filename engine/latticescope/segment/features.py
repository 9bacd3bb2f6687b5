"""What the classifier sees of each node. Nothing here depends on the cloud's heading, origin or unit."""

from collections.abc import Iterator

import numpy as np

from latticescope.neighbours import components
from latticescope.operators import report
from latticescope.points.edges import Edges, neighbour_means
from latticescope.points.geometry import SCALE_VOXELS
from latticescope.segment.scene import Scene

# A feature, and the deviation that it is given. The classifier's penalty holds small ones back more.
Features = Iterator[tuple[np.ndarray, float]]

_SCALE_WEIGHTS = (1.0, 1.0, 1.0, 0.4)  # the widest scale describes the place of a dab more than its class
_LEAST_DEVIATION = 0.02  # a feature that varies less is not magnified to match, since it is rounding or noise


def node_features(scene: Scene) -> np.ndarray:
    """(f, m) float32. The last row is constant, to carry each class's bias."""
    edges, rows = Edges(scene.geometry), []
    groups = (
        _heights(scene),
        _shapes(scene),
        _surfaces(scene, edges),
        _objects(scene, edges),
        _appearance(scene),
    )
    for done, group in enumerate(groups):
        report("Describing the points", done / len(groups))
        for values, weight in group:
            row = np.array(values, np.float32)
            row -= row.mean()
            row *= weight / max(row.std(), _LEAST_DEVIATION)
            rows.append(row)
    return np.stack([*rows, np.ones(len(scene.nodes), np.float32)])


def _heights(scene: Scene) -> Features:
    yield np.arcsinh(scene.geometry.height / 8), 1
    yield np.arcsinh(scene.geometry.depth / 2), 1
    for level in 1, 2, 3, 4:  # soft steps, from which a linear classifier can make any band of heights
        yield np.tanh(2 * (scene.level - level)), 0.9


def _shapes(scene: Scene) -> Features:
    for shapes, voxels, weight in zip(scene.geometry.scales, SCALE_VOXELS, _SCALE_WEIGHTS, strict=True):
        yield shapes.linearity, 2 * weight
        yield shapes.planarity, weight
        yield np.sqrt(shapes.scattering), weight
        yield np.sqrt(shapes.verticality), weight
        yield np.arcsinh(shapes.offsets[:, 2] * (4 / voxels)), weight
    yield np.log(scene.geometry.scales[1].deviations[:, 0] + 0.1), 1


def _surfaces(scene: Scene, edges: Edges) -> Features:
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


def _objects(scene: Scene, edges: Edges) -> Features:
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


def _appearance(scene: Scene) -> Features:
    if scene.nodes.rgb.size:
        red, green, blue = scene.nodes.rgb.T
        brightness = red + green + blue + 0.1
        for values in brightness, (red - green) / brightness, (green - blue) / brightness:
            yield values, 2
    if scene.nodes.echoes.size:
        # As ranks, since every scanner has its own scale, and a few glints would use it all up.
        ranks = np.column_stack([_ranks(column) for column in scene.nodes.echoes.T])
        for values in *ranks.T, *neighbour_means(ranks, scene.geometry.neighbours).T:
            yield values, 1


def _ranks(values: np.ndarray) -> np.ndarray:
    """The share of the values that are smaller, to the nearest 1/64."""
    return np.quantile(values[:: len(values) // 20_000 + 1], np.arange(64) / 64).searchsorted(values) / 64
