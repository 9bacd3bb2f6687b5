"""Why one point got its label. Every number is the engine's."""

from dataclasses import dataclass

import numpy as np

from latticescope import locate
from latticescope.lattice import Location
from latticescope.operators import Probe
from latticescope.segment import SegmentedCloud
from latticescope_app.views.glow import glow_levels
from latticescope_app.workspaces.cloud.scan import Scan

_DRAWN_NEIGHBOURS = 400
_ENCLOSED_WEIGHT = 0.995


@dataclass(frozen=True)
class Opinion:
    """How much one class is favoured at each step."""

    number: int
    classifier: float  # from the point's own geometry and its distance to the strokes
    neighbours: float  # the share of the weight on points with this label
    belief: float  # after the mean-field


@dataclass(frozen=True, eq=False)
class PointExplanation:
    probe: Probe
    location: Location
    xyz: np.ndarray  # (3,) as in the file
    local: np.ndarray  # (3,) as in `Cloud.cartesian`
    is_in_degrees: bool
    radius: float  # of the sphere that holds nearly all the weight
    glow: np.ndarray  # (sources,) uint8
    # Some of the neighbours within the radius, to draw, the lightest first.
    offsets: np.ndarray  # (k, 3) from the point
    strengths: np.ndarray  # (k,) uint8, their glow
    labels: np.ndarray  # (k,) 0 where there are none yet
    label: int
    opinions: tuple[Opinion, ...]  # the most believed first


def explain_point(given: Scan, probe: Probe, segmentation: SegmentedCloud | None) -> PointExplanation:
    cloud = given.cloud
    # A point alone in its voxel has all of that voxel's weight, and would leave the rest in the dark.
    brightest = float(np.quantile(probe.weights, 0.7, method="inverted_cdf", weights=probe.weights))
    local, glow = cloud.cartesian[probe.index], glow_levels(probe.weights, brightest)
    offsets = (cloud.cartesian[probe.sources] - local) * given.scene.stretch
    distances = np.linalg.norm(offsets, axis=1)
    outward = distances.argsort()
    enclosing = outward[min(probe.weights[outward].cumsum().searchsorted(_ENCLOSED_WEIGHT), len(outward) - 1)]
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(distances <= distances[enclosing]))[:_DRAWN_NEIGHBOURS]
    chosen = chosen[probe.weights[chosen].argsort()]
    labels = np.zeros(len(offsets), int) if segmentation is None else segmentation.labels[probe.sources]
    return PointExplanation(
        probe=probe,
        location=locate(probe.position[None]),
        xyz=cloud.xyz[probe.index],
        local=local,
        is_in_degrees=cloud.cartesian is not cloud.xyz,
        radius=float(distances[enclosing]),
        glow=glow,
        offsets=offsets[chosen],
        strengths=glow[chosen],
        labels=labels[chosen],
        label=0 if segmentation is None else int(segmentation.labels[probe.index]),
        opinions=() if segmentation is None else _opinions(probe, labels, segmentation),
    )


def _opinions(probe: Probe, labels: np.ndarray, segmentation: SegmentedCloud) -> tuple[Opinion, ...]:
    columns = zip(
        segmentation.numbers,
        segmentation.unary_of(probe.index),
        segmentation.belief_of(probe.index),
        strict=True,
    )
    opinions = [
        Opinion(int(number), float(unary), float(probe.weights[labels == number].sum()), float(belief))
        for number, unary, belief in columns
    ]
    return tuple(sorted(opinions, key=lambda each: -each.belief))
