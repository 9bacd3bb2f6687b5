"""The Methods workspace's parameters, choices and wording."""

from typing import Any

from latticescope.gauss.method import EFFORT
from latticescope.operators import Parameter

SIGMA = Parameter(
    name="sigma",
    label="Width",
    symbol="σ",
    unit="%",
    low=2,
    high=32,
    scale="log",
    default=6,
    help="Raising it averages over more of the picture's width, so every structure gets coarser.",
)
SIGMA_LIMITS = 1, 200  # of what may be typed
PARAMETERS = SIGMA, EFFORT

# For each method: its short name, its mark on the map, and its place among the theme's colours.
NAMES = {"exact": "Exact", "fgt": "FGT", "grid": "Grid", "ifgt": "IFGT", "kdtree": "KD-tree", "lattice": "Lattice"}
LETTERS = {"exact": "E", "fgt": "F", "grid": "G", "ifgt": "I", "kdtree": "K", "lattice": "L"}
HUES = {"exact": 7, "fgt": 6, "grid": 1, "ifgt": 3, "kdtree": 2, "lattice": 0}
HOW = {
    "exact": "Weighs every pair. Only boxes of points that are too far away to matter are left out.",
    "fgt": "Sums each box's points into a Hermite series, with exponentially many terms in d.",
    "grid": "Splats to 2<sup>d</sup> corners, blurs every node along each axis, and slices.",
    "ifgt": "Sums each cluster's points into a Taylor series, with polynomially many terms in d.",
    "kdtree": "Halves cells until they are small, and sends random samples down to the leaves.",
    "lattice": "Splats to the d + 1 vertices of a simplex, blurs only vertices that exist, and slices.",
}

CHOICES = {
    "topic": {
        "Structures": "What each method builds on the same points",
        "Winner map": "The fastest method for each dimension and filter size",
    },
    "method": {"All": "Side by side", **dict.fromkeys(NAMES.values(), "This one alone")},
    "colour": {
        "Weights": "Each point's share in the probe's result",
        "Error": "How far each share is from the true Gaussian's",
        "Result": "Each point's filtered value",
    },
    "map": {"Shipped": "Measured before release", "Yours": "Measured on this computer"},
}
# `cell` is the chosen (d, σs) of the map. `run` changes whenever a measurement is started or stopped.
DEFAULT_VIEW: dict[str, Any] = {**{key: next(iter(each)) for key, each in CHOICES.items()}, "cell": [8, 8], "run": 0}


def method_in(view: Any) -> str | None:
    """The one that is shown alone."""
    return next((method for method, name in NAMES.items() if name == view["method"]), None)
