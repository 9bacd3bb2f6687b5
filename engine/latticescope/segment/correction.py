"""Correct the labels that a cloud already has. A stroke changes the patch that it lies on, and nothing else."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.memory import require_memory
from latticescope.metrics.confusion import as_labels
from latticescope.neighbours import components
from latticescope.operators import Stages, report
from latticescope.segment.classifier import fit
from latticescope.segment.evidence import examples_of, logits_of, spread_over
from latticescope.segment.features import Features, node_features
from latticescope.segment.geodesic import Graph, geodesic_distances
from latticescope.segment.paths import surface_graph
from latticescope.segment.scene import Scene
from latticescope.segment.strokes import Marks, Seeds, marks_of, seeds_of

_DOUBT = 0.1  # added to each class's share of a node, so that the start never rules a class out
_FARTHEST, _NEAREST, _TRUST = 20.0, 0.5, 1.2  # of paths, as in `remoteness`
_SHARPNESS = 2.0  # the penalty leaves the classifier too modest to stop a stroke from flooding level ground
_EXAMPLES_A_CLASS = 512
_LEAST_SHARE = 0.3  # of a node's points in the wrong class, for a correction to pass through it
_NEIGHBOURS = 8


@dataclass(frozen=True, eq=False)
class Start:
    labels: np.ndarray  # (n,) 0 where there is none
    numbers: np.ndarray  # (K,) ascending, without 0
    shares: np.ndarray  # (K, m) float32: of each node's points, those in each class
    unlabelled: np.ndarray  # the finite points that have none


def checked_labels(labels: ArrayLike, count: int, name: str) -> np.ndarray:
    given = as_labels(labels, name)
    if given.shape != (count,):
        raise ValueError(f"{name} must have shape ({count},), with 0 where there is no class, not {given.shape}.")
    if count and given.min() < 0:
        raise ValueError(f"{name} must not be negative, as {given.min()} is. 0 stands for no class.")
    return given


def start_of(scene: Scene, labels: np.ndarray) -> Start:
    report("Reading the classes", 0)
    owners, count = scene.nodes.owners, len(scene.nodes)
    numbers = np.setdiff1d(np.unique(labels), [0]).astype(np.int64)
    require_memory(40.0 * len(numbers) * count, f"Starting from {len(numbers):,} classes")
    counts = [np.bincount(owners[labels == number] + 1, minlength=count + 1)[1:] for number in numbers]
    shares = np.array(counts, np.float32) / scene.nodes.sizes
    return Start(labels, numbers, shares, np.flatnonzero((labels == 0) & (owners >= 0)))


class Correction:
    """Some strokes on a start. Its classes are those of either."""

    def __init__(self, scene: Scene, start: Start, strokes: np.ndarray) -> None:
        self._scene, self._start = scene, start
        nothing = np.zeros(0, np.int32)
        self._own = marks_of(strokes, scene.nodes.owners) if strokes.any() else Marks(nothing, nothing, nothing)
        numbers = np.union1d(start.numbers, self._own.numbers)
        numbers = numbers.astype(np.promote_types(np.int32, np.min_scalar_type(-int(numbers[-1]) - 1)))
        self._columns = numbers.searchsorted(self._own.numbers)
        self.marks = Marks(self._own.places, self._columns[self._own.classes], numbers)

    def unary(self, reach: float, locality: float, stages: Stages) -> np.ndarray:
        """(m, L) costs."""
        scene, seeds, pulls = self._scene, None, None
        if len(self._own.places):
            seeds = stages.recent(seeds_of, self._own.fingerprint(scene.nodes.owners))
            pulls = stages.recent(_pulls, stages.run(surface_graph, scene), seeds, reach)
        numbers, columns = tuple(self.marks.numbers.tolist()), tuple(self._columns.tolist())
        features = stages.run(node_features, scene)
        return stages.recent(_unary, features, self._start, numbers, seeds, columns, pulls, locality)

    def labels(self, best: np.ndarray) -> np.ndarray:
        """(n,) the start, with each node's `best` column where a stroke has brought that about."""
        start, marks, owners = self._start, self.marks, self._scene.nodes.owners
        labels = start.labels.astype(marks.numbers.dtype)
        labels[start.unlabelled] = marks.numbers[best[owners[start.unlabelled]]]
        under = start.labels[marks.places]
        corrects = (under > 0) & (under != marks.numbers[marks.classes])
        if corrects.any():
            replaces = np.zeros((len(start.numbers), len(marks.numbers)), bool)  # whether one was painted the other
            replaces[start.numbers.searchsorted(under[corrects]), marks.classes[corrects]] = True
            patches = self._patches(best, replaces, owners[marks.places[corrects]])
            points = np.flatnonzero(self._scene.nodes.to_points(patches, False))
            old, new = start.labels[points], best[owners[points]]
            changes = (old > 0) & replaces[start.numbers.searchsorted(old), new]
            labels[points[changes]] = marks.numbers[new[changes]]
        return labels

    def _patches(self, best: np.ndarray, replaces: np.ndarray, painted: np.ndarray) -> np.ndarray:
        """(m,) the nodes joined to a `painted` one through others that want the same change, and their rims."""
        rows = np.flatnonzero(replaces.any(axis=1))
        wrong = sum(self._start.shares[row] * replaces[row].take(best) for row in rows) >= _LEAST_SHARE
        inside = np.zeros(len(best), bool)
        inside[painted] = True
        nodes = np.flatnonzero(wrong | inside)
        around = self._scene.geometry.neighbours[nodes, :_NEIGHBOURS]
        places = np.full(len(best), -1, np.int32)
        places[nodes] = np.arange(len(nodes))
        agrees = best[around] == best[nodes, None]
        parts = components(places[around].clip(0), agrees & (places[around] >= 0))
        reached = np.isin(parts, parts[places[painted]])
        inside[nodes[reached]] = inside[around[reached][agrees[reached]]] = True
        return inside


def _pulls(graph: Graph, seeds: Seeds, reach: float) -> np.ndarray:
    """(painted classes, m) in log-odds: how strongly each class's strokes draw each node, down to 0 out of reach."""
    report("Following the surfaces", 0)
    require_memory(40.0 * seeds.class_count * len(graph.starts), f"Segmenting into {seeds.class_count} classes")
    farthest = _FARTHEST * min(reach, 1e6)
    costs = geodesic_distances(graph, seeds.by_class(), farthest)
    return np.log((farthest + _NEAREST) / (costs + _NEAREST)) * np.float32(_TRUST)


def _unary(
    features: Features,
    start: Start,
    numbers: tuple[int, ...],
    seeds: Seeds | None,
    columns: tuple[int, ...],
    pulls: np.ndarray | None,
    locality: float,
) -> np.ndarray:
    """What a node looks like, to a classifier taught by the start and the strokes; its start; and the strokes' pull."""
    report("Learning from the classes", 0)
    begun = np.searchsorted(numbers, start.numbers)
    lessons = [
        (column, spread_over(np.flatnonzero(shares >= min(shares.max(), 0.6)), _EXAMPLES_A_CLASS))
        for column, shares in zip(begun, start.shares, strict=True)
    ]
    if seeds is not None:
        lessons += zip(columns, examples_of(seeds).by_class(), strict=True)
    taught, examples = zip(*lessons, strict=True)
    sizes = np.array([len(nodes) for nodes in examples])
    coefficients = fit(
        features.rows.take(np.concatenate(examples), axis=1),
        np.repeat(taught, sizes),
        np.repeat(1 / sizes, sizes),
        np.zeros((len(numbers), len(features.rows)), np.float32),
    )
    logits = logits_of(coefficients * np.float32(_SHARPNESS), features.rows, 0)
    for column, shares in zip(begun, start.shares, strict=True):
        logits[column] += np.log1p(shares / np.float32(_DOUBT))
    if pulls is not None:
        logits[list(columns)] += np.float32(locality) * pulls
    unary = np.negative(logits.T, order="C")
    if seeds is not None:
        unary[seeds.nodes] = np.inf
        unary[seeds.nodes, np.take(columns, seeds.classes)] = 0
    return unary
