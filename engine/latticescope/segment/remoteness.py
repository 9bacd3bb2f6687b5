"""How much the paths from the strokes say about each node's class.

That depends on what the classes are. If each is one *object*, as on a table, a node belongs to the strokes
that it is joined to, however far off. If each is a *kind* of thing, as in a survey, most of its members are
joined to no stroke, and only short paths can be trusted. The strokes themselves tell which case is nearer.
"""

import numpy as np

from latticescope.backend.memory import require_memory
from latticescope.neighbours import components
from latticescope.operators import report
from latticescope.points.geometry import Geometry
from latticescope.segment.geodesic import Graph, geodesic_distances
from latticescope.segment.strokes import Seeds

# Each pair is for objects, and then for kinds.
_FARTHEST = (500.0, 20.0)  # the cost of a path beyond which it tells nothing
_TRUST = (2.5, 1.5)
_TERRITORIES_A_CLASS = (1.1, 2.0)
_UNCLAIMED_SHARE = (0.12, 0.33)

_NEAREST = 0.5  # the cost within which all paths are about as good
_STANDING_VOXELS = 3.0
_UNREACHED = -1


def remoteness(graph: Graph, geometry: Geometry, seeds: Seeds, reach: float) -> np.ndarray:
    """(L, m) in log-odds: how unlikely each class is at each node, judged by the paths from its strokes."""
    report("Following the surfaces", 0)
    require_memory(40.0 * seeds.class_count * len(geometry.xyz), f"Segmenting into {seeds.class_count} classes")
    reach = min(reach, 1e6)
    costs = geodesic_distances(graph, seeds.by_class(), _FARTHEST[0] * max(reach, 1))
    nearest = np.where(costs.min(axis=0) < _FARTHEST[0], costs.argmin(axis=0), _UNREACHED).astype(np.int32)
    towards_kinds = max(
        np.interp(_territories_a_class(nearest, geometry, seeds), _TERRITORIES_A_CLASS, (0, 1)),
        np.interp(_unclaimed_share(nearest, geometry, seeds), _UNCLAIMED_SHARE, (0, 1)),
    )
    farthest, trust = (float(pair[0] * (pair[1] / pair[0]) ** towards_kinds) for pair in (_FARTHEST, _TRUST))
    np.minimum(costs, farthest * reach, out=costs)
    costs += _NEAREST
    np.log(costs, out=costs)
    costs *= trust
    return costs


def _territories_a_class(nearest: np.ndarray, geometry: Geometry, seeds: Seeds) -> float:
    """Into how many separate pieces the nodes nearest to a class's strokes fall, on average."""
    around = np.ascontiguousarray(geometry.neighbours[:, :8])
    territories = components(around, nearest[around] == nearest[:, None])
    return len(np.unique(territories[seeds.nodes])) / seeds.class_count


def _unclaimed_share(nearest: np.ndarray, geometry: Geometry, seeds: Seeds) -> float:
    """Of what stands on the ground, the share that no stroke reaches, or only one that lies on the ground."""
    grounded = [np.median(geometry.height[nodes]) < _STANDING_VOXELS / 2 for nodes in seeds.by_class()]
    claims = nearest[geometry.height > _STANDING_VOXELS]
    return np.count_nonzero((claims == _UNREACHED) | np.take(grounded, claims)) / max(len(claims), 1)
