"""What a path pays between neighbouring nodes: little along a surface, and much from one to another."""

import numpy as np

from latticescope.operators import report
from latticescope.points.edges import Edges
from latticescope.segment.geodesic import Graph, two_way_graph
from latticescope.segment.scene import Scene

_LENGTH, _GAP, _STEP, _CREASE, _CURVE, _CLIMB, _COLOUR = 0.01, 1.0, 1.0, 3.0, 8.0, 6.0, 25.0
_ECHOES = {"intensity": 6.0, "number_of_returns": 2.0, "return_number": 2.0}


def surface_graph(scene: Scene) -> Graph:
    report("Joining neighbours", 0)
    edges, narrowest = Edges(scene.geometry), scene.geometry.scales[0]
    lengths = np.sqrt(edges.squared_change(scene.geometry.xyz))
    # Gaps are judged against the spacing nearby, which in a street scan grows with the range.
    stretch = lengths / np.minimum(*edges.at_both_ends(narrowest.deviations[:, 0] + 0.1))
    # In foliage a normal is noise, and a change of it means nothing.
    flatness = (1 - 2 * np.minimum(*edges.at_both_ends(narrowest.scattering))).clip(0)
    costs = _LENGTH * lengths + _GAP * np.square((stretch - 2).clip(0))
    costs += flatness * (_CREASE * edges.bends(0) + _STEP * np.square(edges.steps() / (lengths + 0.1)))
    costs += _CURVE * edges.bends(1)
    costs += _CLIMB * edges.squared_change(scene.level[:, None])
    costs += _COLOUR * edges.squared_change(scene.nodes.rgb)
    costs += edges.squared_change(
        scene.nodes.echoes * np.sqrt([_ECHOES[each] for each in scene.nodes.echo_fields], dtype=np.float32)
    )
    return two_way_graph(edges.ends, costs)
