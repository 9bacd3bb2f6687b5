"""All that a page of the Lattice workspace holds: its parameters, and the choices of its view."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from latticescope.lattice.convolution import density_kernel, tap_steps
from latticescope.lattice.positions import MAX_DIMENSIONS
from latticescope.operators import Parameter

MOST_REACH = 2
FURTHEST_SIGMAS = 1e8
_TAP_STEPS = tap_steps(2, MOST_REACH)

SLIDERS = (
    Parameter(
        name="sigma_space", label="Space", symbol="σs", unit="%", low=0.5, high=50, scale="log", default=7,
        help="Raising it averages over more of the signal's width, on fewer vertices.",
    ),
    Parameter(
        name="sigma_value", label="Value", symbol="σr", low=0.01, high=1, scale="log", default=0.125,
        help="Raising it averages across larger steps of the value.",
    ),
    Parameter(
        name="dimensions", label="Dimensions", symbol="d", low=1, high=MAX_DIMENSIONS, scale="integer", default=5,
        help="Raising it adds a coordinate to each position, and one vertex to its simplex.",
    ),
    Parameter(
        name="reach", label="Reach", symbol="s", low=1, high=MOST_REACH, scale="integer", default=1,
        help="Raising it adds a ring of taps.",
    ),
    Parameter(
        name="row", label="Scan line", unit="%", low=0, high=100, scale="linear", default=24,
        help="Raising it takes a lower line of the image.",
    ),
    Parameter(
        name="cut", label="Cut away", unit="%", low=0, high=100, scale="linear", default=45,
        help="Raising it removes more tetrahedra, from the nearest on.",
    ),
)  # fmt: skip


def _numbered(name: str, label: str, limit: float, defaults: np.ndarray) -> tuple[Parameter, ...]:
    return tuple(
        Parameter(name=f"{name}{place}", label=label, low=-limit, high=limit, scale="linear", default=each, help="")
        for place, each in enumerate(defaults.tolist())
    )


# While `free` is 1 the point is at its own coordinates, and otherwise at the pinned sample.
FREE = Parameter(name="free", label="Free", low=0, high=1, scale="integer", default=0, help="")
COORDINATES = _numbered("p", "A coordinate", FURTHEST_SIGMAS, np.pad([1, 0.6], (0, MAX_DIMENSIONS - 2)))
TAPS = _numbered("tap", "A weight", 1000, density_kernel(2, MOST_REACH).round(3))
PARAMETERS = (*SLIDERS, FREE, *COORDINATES, *TAPS)

# The options of each named entry of the view, with their tooltips.
CHOICES: dict[str, dict[str, str]] = {
    "topic": {
        "Embedding": "The lattice lies in a plane of a space with one more dimension.",
        "Basis": "Why this lattice: the matrix that makes it, and the one that carries data onto it.",
        "One point": "How one position finds its simplex and its weights.",
        "Signal": "A whole signal through splat, blur and slice.",
        "Any d": "The same steps in up to 20 dimensions.",
        "Kernel": "How close the filter comes to a Gaussian.",
        "Convolution": "Any weights in place of the blur.",
    },
    "space": {"d = 1": "A line in the plane.", "d = 2": "A plane in space.", "d = 3": "Tetrahedra that fill space."},
    "camera": {"3-D": "From the side, among the axes.", "Flat": "Straight down on the plane."},
    "cells": {"Simplices": "What encloses a point.", "Permutohedra": "The places nearest to each vertex."},
    "basis": dict.fromkeys(("Integer grid", "Times B", "From above"), ""),
    "step": dict.fromkeys(("Scale", "Elevate", "Round", "Rank", "Mend", "Vertices", "Weights"), ""),
    "stage": dict.fromkeys(("Samples", "Splat", "Blur 0", "Blur 1", "Blur 2", "Slice", "Divide"), ""),
    "table": dict.fromkeys(("Simplex", "Neighbours ahead", "Neighbours behind"), ""),
    "map": dict.fromkeys(("Lattice", "Gaussian", "Difference"), ""),
    "onto": {"Samples": "Slice at the points that were splatted.", "Grid": "Slice at a grid of other points."},
}
# The entry of the view that holds a topic's stage, for those that have stages.
STEPPERS = {"Basis": "basis", "One point": "step", "Signal": "stage", "Any d": "table", "Kernel": "map"}
# Every stage of every topic in order, each as entries of the view.
TOUR = [
    {"topic": topic, **stage}
    for topic in CHOICES["topic"]
    for stage in ([{STEPPERS[topic]: name} for name in CHOICES[STEPPERS[topic]]] if topic in STEPPERS else [{}])
]
FRAMING: dict[str, Any] = {
    "orbit": [-42.0, 36.0],  # azimuth and elevation in degrees
    "zoom": 1.0,
    "centre": [0.0, 0.0, 0.0],
    "follow": 1,  # whether the camera goes to the point, and not to `centre`
    "signal_zoom": 1.0,
    "signal_centre": [0.0, 0.0, 0.0],
}
DEFAULT_VIEW = {
    **{key: next(iter(options)) for key, options in CHOICES.items()},
    **{"space": "d = 2", "basis": "Times B", "step": "Weights", "stage": "Splat"},
    **FRAMING,
}


def place_of(view: Mapping[str, Any], key: str) -> int:
    """Which of its options an entry of the view has, from 0."""
    return list(CHOICES[key]).index(view[key])


def place_in_tour(view: Mapping[str, Any]) -> int:
    return next(place for place, stop in enumerate(TOUR) if stop.items() <= view.items())


def stages_to_play(view: Mapping[str, Any]) -> list[dict[str, str]]:
    """Those of the topic in view. If it has none, the filter's: one point's steps, and then the whole signal's."""
    topics = [view["topic"]] if view["topic"] in STEPPERS else ["One point", "Signal"]
    return [stop for stop in TOUR if stop["topic"] in topics]


def taps_within(reach: float) -> list[Parameter]:
    """The weights of the taps of this reach, in the engine's order."""
    return [tap for tap, steps in zip(TAPS, _TAP_STEPS, strict=True) if steps.max() <= reach]
