"""Segment a cloud from strokes: a classifier and geodesic paths give a unary, and mean-field spreads it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_named, device_of, to_host
from latticescope.mean_field import mean_field
from latticescope.operators import Operator, Parameter, Probe, Stages, register, resolve
from latticescope.points.cloud import Cloud
from latticescope.segment.classifier import softmax
from latticescope.segment.evidence import unary_of
from latticescope.segment.features import node_features
from latticescope.segment.paths import surface_graph
from latticescope.segment.remoteness import remoteness
from latticescope.segment.scene import AXES, pairwise_of, positions_of, scene_of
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
    """A painted point is certain of its class. One that is not finite has label 0 and probabilities 0."""

    labels: np.ndarray  # (n,) numbered as the strokes are
    confidence: np.ndarray  # (n,) float32: the belief in each point's label
    vertex_count: int
    marks: Marks
    owners: np.ndarray  # (n,) each point's row in the two below
    unary: np.ndarray  # (m, L)
    beliefs: np.ndarray  # (m, L)

    @property
    def numbers(self) -> np.ndarray:
        """(L,) the class number of each column of probabilities, ascending."""
        return self.marks.numbers

    def belief_of(self, index: int) -> np.ndarray:
        """(L,) a point's probabilities after the mean-field."""
        return self._unless_known(index, self.beliefs[self.owners[_checked_index(index, len(self.owners))]].copy())

    def unary_of(self, index: int) -> np.ndarray:
        """(L,) a point's probabilities before it."""
        return self._unless_known(index, softmax(-self.unary[self.owners[_checked_index(index, len(self.owners))]]))

    def _unless_known(self, index: int, probabilities: np.ndarray) -> np.ndarray:
        if (painted := self.marks.class_at(index)) is not None:
            return (np.arange(len(self.numbers)) == painted).astype(np.float32)
        return probabilities if self.owners[index] >= 0 else np.zeros_like(probabilities)


def segment_cloud(
    cloud: Cloud | ArrayLike, strokes: ArrayLike, *, device: str | None = None, **parameters: float
) -> np.ndarray:
    """(n,) a class for every point, numbered as the strokes are. A point that is not finite gets 0.

    cloud: a `Cloud`, or (n, 3) coordinates. Only coordinates, colour, intensity and returns are read.
    strokes: (n,) whole numbers, 0 where unmarked. Painted points keep their number.
    device: "cpu" or "cuda", for the lattice and the mean-field. By default, where the arrays are.
    parameters: `locality`, `reach`, `sigma_space`, `weight` and `iterations`; see `SEGMENT_CLOUD.parameters`.

    >>> row = np.arange(20)[:, None] * [0.1, 0, 0]
    >>> segment_cloud(np.vstack([row, row + 9]), [2] + [0] * 38 + [6])[[10, 30]].tolist()
    [2, 6]
    """
    home, whole = device_of(cloud, strokes), cloud if isinstance(cloud, Cloud) else Cloud(cloud)
    return home.put(solve_cloud(whole, strokes, stages=None, device=device or home.NAME, **parameters).labels)


def solve_cloud(
    cloud: Cloud, strokes: ArrayLike, *, stages: Stages | None = None, device: str = "cpu", **parameters: float
) -> SegmentedCloud:
    """`segment_cloud`, with its reasons. With `stages`, a later call redoes only what its changes affect."""
    values, painted = resolve(PARAMETERS, parameters), checked_strokes(strokes, (len(cloud),))
    stages = stages or Stages()
    scene = stages.run(scene_of, cloud)
    marks = marks_of(painted, scene.nodes.owners)
    seeds = stages.run(seeds_of, marks.fingerprint(scene.nodes.owners))
    graph, features = stages.run(surface_graph, scene), stages.run(node_features, scene)
    remote = stages.run(remoteness, graph, scene.geometry, seeds, values["reach"])
    unary = stages.run(unary_of, features, remote, seeds, values["locality"])
    pairwise = stages.run(pairwise_of, scene, values["sigma_space"], device)
    resident = stages.run(device_named(device).put, unary)
    beliefs = to_host(mean_field(resident, [(pairwise, values["weight"])], int(values["iterations"])))
    best = beliefs.argmax(axis=1)
    labels = scene.nodes.to_points(marks.numbers[best], 0)
    confidence = scene.nodes.to_points(beliefs[np.arange(len(best)), best], 0)
    labels[marks.places], confidence[marks.places] = marks.numbers[marks.classes], 1
    return SegmentedCloud(labels, confidence, pairwise.lattice.vertex_count, marks, scene.nodes.owners, unary, beliefs)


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
    weights = to_host(stages.run(pairwise_of, scene, sigma_space, device).weights_of(node)) / scene.nodes.sizes
    position = positions_of(scene, sigma_space, slice(node, node + 1))[0]
    return Probe.from_response(index, scene.nodes.to_points(weights, 0), position, AXES)


def _checked_index(index: int, count: int) -> int:
    if not 0 <= index < count:
        raise ValueError(f"There is no point {index} in a cloud of {count:,}.")
    return index


SEGMENT_CLOUD = register(Operator(name="segment_cloud", parameters=PARAMETERS, run=solve_cloud, probe=probe_cloud))
