"""Where a further stroke would help most."""

from collections.abc import Collection

import numpy as np

from latticescope.neighbours import voxels_of
from latticescope.segment.classifier import softmax
from latticescope.segment.cloud import SegmentedCloud

PLACE_VOXELS = 8.0  # the width of a place
_APART = 2.5  # places


def uncertain_points(result: SegmentedCloud, count: int = 20, *, ignore: Collection[int] = ()) -> np.ndarray:
    """A point in each of at most `count` separate places, the most uncertain first.

    A node's doubt is the probability that its own evidence gives to other labels, and a place's is the sum over its
    nodes. Mean-field's beliefs would not do, as they are all but certain even where they are wrong. Painted and kept
    points have no doubt, and nor have those whose label is in `ignore`.
    """
    xyz, points = result.scene.geometry.xyz, points_of_nodes(result)
    evidence = softmax(np.negative(result.unary.T, order="C"))
    doubts = 1 - evidence[result.columns_at(points), np.arange(len(points))]
    doubts[result.is_given[points] | np.isin(result.labels[points], list(ignore))] = 0
    places = voxels_of(xyz, PLACE_VOXELS)
    totals, centres = np.bincount(places.owners, np.square(doubts)), places.means(xyz)
    found: list[int] = []
    while len(found) < count and totals[place := totals.argmax()] > 0:
        nodes = np.flatnonzero(places.owners == place)
        nodes = nodes[doubts[nodes] >= 0.8 * doubts[nodes].max()]
        found.append(points[nodes[np.square(xyz[nodes] - xyz[nodes].mean(axis=0)).sum(axis=1).argmin()]])
        totals[np.square(centres - centres[place]).sum(axis=1) <= (_APART * PLACE_VOXELS) ** 2] = 0
    return np.array(found, np.int64)


def points_of_nodes(result: SegmentedCloud) -> np.ndarray:
    """(m,) one point of each node."""
    points = np.empty(len(result.unary) + 1, np.int32)  # the last takes those that have no node
    points[result.owners] = np.arange(len(result.owners), dtype=np.int32)
    return points[:-1]
