"""Segment a cloud from strokes: a classifier and geodesic paths give a unary, and mean-field spreads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_named, device_of, to_host
from latticescope.mean_field import mean_field
from latticescope.operators import Operator, Parameter, Probe, Stages, register, resolve
from latticescope.points.cloud import Cloud
from latticescope.segment.classifier import softmax
from latticescope.segment.correction import Correction, checked_labels, start_of
from latticescope.segment.evidence import unary_of
from latticescope.segment.features import node_features
from latticescope.segment.paths import surface_graph
from latticescope.segment.remoteness import remoteness
from latticescope.segment.scene import AXES, Scene, pairwise_of, positions_of, scene_of
from latticescope.segment.strokes import Marks, checked_strokes, marks_of, seeds_of

PARAMETERS = (
    Parameter(
        name="locality",
        label="Locality",
        symbol="β",
        low=0,
        high=4,
        scale="linear",
        default=1,
        help="Raising it favours the strokes that a point is joined to over those that it resembles.",
    ),
    Parameter(
        name="reach",
        label="Reach",
        symbol="r",
        unit="×",
        low=0.05,
        high=50,
        scale="log",
        default=1,
        help="Raising it lets a stroke's pull cross more creases, gaps and changes of colour.",
    ),
    Parameter(
        name="sigma_space",
        label="Space",
        symbol="σs",
        unit="voxels",
        low=2,
        high=40,
        scale="log",
        default=5,
        help="Raising it makes points agree over a wider area, so small patches of a class vanish.",
    ),
    Parameter(
        name="weight",
        label="Smoothing",
        symbol="w",
        low=0,
        high=30,
        scale="linear",
        default=8,
        help="Raising it makes a point follow its neighbours more, and its own evidence less.",
    ),
    Parameter(
        name="iterations",
        label="Iterations",
        symbol="T",
        low=0,
        high=20,
        scale="integer",
        default=5,
        help="Raising it passes the neighbours' votes on more times, so that boundaries settle.",
    ),
)


@dataclass(frozen=True, eq=False)
class SegmentedCloud:
    """A painted point is certain of its class. One that is not finite has probabilities 0, and label 0 or its start."""

    labels: np.ndarray  # (n,) numbered as the strokes are
    vertex_count: int
    marks: Marks
    scene: Scene
    unary: np.ndarray  # (m, L) a row for each of the scene's nodes
    beliefs: np.ndarray  # (m, L)
    kept: np.ndarray | None = None  # (n,) above 0 where the label was given

    @property
    def numbers(self) -> np.ndarray:
        """(L,) the class number of each column of probabilities, ascending."""
        return self.marks.numbers

    @property
    def owners(self) -> np.ndarray:
        """(n,) each point's node."""
        return self.scene.nodes.owners

    @property
    def nbytes(self) -> int:
        """Without the scene and the unary, which are stages of their own."""
        return self.labels.nbytes + self.beliefs.nbytes

    @cached_property
    def confidence(self) -> np.ndarray:
        """(n,) float32: the belief in each point's label."""
        return self.confidence_at(np.arange(len(self.labels)))

    def confidence_at(self, points: np.ndarray) -> np.ndarray:
        nodes = self.owners[points]
        believed = self.beliefs[nodes, self.columns_at(points)] * (nodes >= 0)
        believed[self.is_given[points]] = 1
        return believed

    def columns_at(self, points: np.ndarray) -> np.ndarray:
        """The column of each one's label."""
        return self.numbers.searchsorted(self.labels[points]).clip(max=len(self.numbers) - 1)

    @cached_property
    def is_given(self) -> np.ndarray:
        """(n,) whether a point was painted or kept."""
        given = np.zeros(len(self.labels), bool) if self.kept is None else self.kept > 0
        given[self.marks.places] = True
        return given

    def belief_of(self, index: int) -> np.ndarray:
        """(L,) a point's probabilities after the mean-field."""
        return self._unless_known(index, self.beliefs[self.owners[_checked_index(index, len(self.owners))]].copy())

    def unary_of(self, index: int) -> np.ndarray:
        """(L,) a point's probabilities before it."""
        return self._unless_known(index, softmax(-self.unary[self.owners[_checked_index(index, len(self.owners))]]))

    def _unless_known(self, index: int, probabilities: np.ndarray) -> np.ndarray:
        if self.is_given[index]:
            return (self.numbers == self.labels[index]).astype(np.float32)
        return probabilities if self.owners[index] >= 0 else np.zeros_like(probabilities)


def segment_cloud(
    cloud: Cloud | ArrayLike,
    strokes: ArrayLike,
    *,
    start: ArrayLike | None = None,
    keep: ArrayLike | None = None,
    device: str | None = None,
    **parameters: float,
) -> np.ndarray:
    """(n,) a class for every point, numbered as the strokes are. A point that is not finite gets 0.

    cloud: a `Cloud`, or (n, 3) coordinates. Only coordinates, colour, intensity and returns are read.
    strokes: (n,) whole numbers, 0 where unmarked. Painted points keep their number.
    start: (n,) labels to correct, such as a file's or a network's, numbered as the strokes are. A stroke then changes
        only the patch that it lies on, and points whose start is 0 are labelled afresh.
    keep: (n,) labels that unpainted points keep whatever the result, and 0 for the rest. They teach nothing.
    device: "cpu" or "cuda", for the lattice and the mean-field. By default, where the arrays are.
    parameters: `locality`, `reach`, `sigma_space`, `weight` and `iterations`; see `SEGMENT_CLOUD.parameters`.

    >>> row = np.arange(20)[:, None] * [0.1, 0, 0]
    >>> segment_cloud(np.vstack([row, row + 9]), [2] + [0] * 38 + [6])[[10, 30]].tolist()
    [2, 6]
    """
    home, whole = device_of(cloud, strokes), cloud if isinstance(cloud, Cloud) else Cloud(cloud)
    name = device or home.NAME
    return home.put(solve_cloud(whole, strokes, start=start, keep=keep, stages=None, device=name, **parameters).labels)


def solve_cloud(
    cloud: Cloud,
    strokes: ArrayLike,
    *,
    start: ArrayLike | None = None,
    keep: ArrayLike | None = None,
    stages: Stages | None = None,
    device: str = "cpu",
    **parameters: float,
) -> SegmentedCloud:
    """`segment_cloud`, with its reasons. With `stages`, a later call redoes only what its changes affect."""
    values, stages = resolve(PARAMETERS, parameters), stages or Stages()
    kept = None if keep is None else checked_labels(keep, len(cloud), "keep")
    begun = None if start is None else stages.recent(checked_labels, start, len(cloud), "start")
    if begun is None or not begun.any():
        begun, painted = None, checked_strokes(strokes, (len(cloud),))
    else:
        painted = checked_labels(strokes, len(cloud), "strokes")
    scene = stages.run(scene_of, cloud)
    if begun is None:
        marks, correction = marks_of(painted, scene.nodes.owners), None
        unary = _unary_from_strokes(scene, marks, values, stages)
    else:
        correction = Correction(scene, stages.recent(start_of, scene, begun), painted)
        marks, unary = correction.marks, correction.unary(values["reach"], values["locality"], stages)
    pairwise = stages.recent(pairwise_of, scene, values["sigma_space"], device)
    resident = stages.recent(_put, unary, device)
    beliefs = to_host(mean_field(resident, [(pairwise, values["weight"])], int(values["iterations"])))
    best = beliefs.argmax(axis=1)
    labels = scene.nodes.to_points(marks.numbers[best], 0) if correction is None else correction.labels(best)
    if kept is not None:
        labels = np.where(kept > 0, kept, labels)
    labels[marks.places] = marks.numbers[marks.classes]
    return SegmentedCloud(labels, pairwise.lattice.vertex_count, marks, scene, unary, beliefs, kept)


def _unary_from_strokes(scene: Scene, marks: Marks, values: Mapping[str, float], stages: Stages) -> np.ndarray:
    seeds = stages.recent(seeds_of, marks.fingerprint(scene.nodes.owners))
    graph, features = stages.run(surface_graph, scene), stages.run(node_features, scene)
    remote = stages.recent(remoteness, graph, scene.geometry, seeds, values["reach"])
    return stages.recent(unary_of, features, remote, seeds, values["locality"])


def prepare_for_strokes(cloud: Cloud, stages: Stages) -> None:
    """Do in advance what the first stroke would wait for."""
    scene = stages.run(scene_of, cloud)
    stages.run(surface_graph, scene)
    stages.run(node_features, scene)


def _put(unary: np.ndarray, device: str) -> np.ndarray:
    return device_named(device).put(unary)


def probe_cloud(
    cloud: Cloud,
    strokes: ArrayLike,
    index: int,
    *,
    stages: Stages | None = None,
    device: str = "cpu",
    **parameters: float,
) -> Probe:
    """Which points vote on point `index`, whatever the strokes. The points of a node share its weight."""
    sigma_space, stages = resolve(PARAMETERS, parameters)["sigma_space"], stages or Stages()
    scene = stages.run(scene_of, cloud)
    node = scene.nodes.owners[_checked_index(index, len(cloud))]
    if node < 0:
        raise ValueError(f"Point {index} has no neighbours, since its coordinates are not finite.")
    weights = to_host(stages.recent(pairwise_of, scene, sigma_space, device).weights_of(node)) / scene.nodes.sizes
    position = positions_of(scene, sigma_space, slice(node, node + 1))[0]
    return Probe.from_response(index, scene.nodes.to_points(weights, 0), position, AXES)


def _checked_index(index: int, count: int) -> int:
    if not 0 <= index < count:
        raise ValueError(f"There is no point {index} in a cloud of {count:,}.")
    return index


SEGMENT_CLOUD = register(Operator(name="segment_cloud", parameters=PARAMETERS, run=solve_cloud, probe=probe_cloud))
