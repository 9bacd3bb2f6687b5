"""The four kernels: what is said of each, and its sliders."""

from dataclasses import replace
from typing import NamedTuple

from latticescope.coding.parameters import NEIGHBOURS
from latticescope.filters.bilateral import SIGMA_COLOR, SIGMA_SPACE
from latticescope.operators import Parameter

SPACE = replace(SIGMA_SPACE, unit="m", low=0.5, high=8, default=4)
COLOUR = replace(SIGMA_COLOR, default=0.09)
RATE = Parameter(
    name="rate", label="Rate", symbol="r", unit="px", low=1, high=16, scale="integer", default=10,
    help="Raising it spreads the same taps further apart, and skips the pixels between them.",
)  # fmt: skip
LAYERS = Parameter(
    name="layers", label="Layers", symbol="L", low=1, high=6, scale="integer", default=3,
    help="Raising it stacks more 3×3 means, which reach further and favour the middle.",
)  # fmt: skip
ATOMS_USED = replace(NEIGHBOURS, label="Atoms", high=10)
BLOCK = Parameter(
    name="block", label="Block", low=1, high=10, scale="integer", default=7,
    help="Up to 5, each block keeps a quarter of the points and so reaches further. From 6 they come back.",
)  # fmt: skip
CHANNEL = Parameter(
    name="channel", label="Channel", symbol="c", low=0, high=31, scale="integer", default=0,
    help="In vector attention, channels weigh the same neighbours differently. This chooses the one to show.",
)  # fmt: skip


class Kernel(NamedTuple):
    name: str
    inputs: str  # what its j are, in the plural
    who: str
    how: str
    formula: str  # as markup
    sliders: tuple[Parameter, ...]


# A kernel's place here is that of its hue among the theme's "parameters".
KERNELS = BILATERAL, DILATED, LLC, ATTENTION = (
    Kernel(
        "Bilateral",
        "pixels",
        "pixels near in place and in colour",
        "a Gaussian of both distances",
        "<i>w</i> ∝ exp(−Δ<i>x</i>²/2σ<sub>s</sub>² − Δ<i>c</i>²/2σ<sub>r</sub>²)",
        (SPACE, COLOUR),
    ),
    Kernel(
        "Dilated",
        "pixels",
        "pixels on a grid, whatever they show",
        "fixed: the paths to each tap",
        "<i>w</i> = paths from <i>j</i> to <i>i</i> / 9<sup><i>L</i></sup>",
        (RATE, LAYERS),
    ),
    Kernel(
        "LLC",
        "atoms",
        "patches that look alike, however far off",
        "solved, to rebuild this patch",
        "<i>w</i> = argmin ‖<i>x</i> − Σ <i>w<sub>j</sub>v<sub>j</sub></i>‖², Σ<i>w</i> = 1",
        (ATOMS_USED,),
    ),
    Kernel(
        "Attention",
        "points",
        "the nearest points in 3D, seen from above",
        "learned from labelled scans",
        "<i>w</i> = softmax γ(<i>q<sub>i</sub></i> − <i>k<sub>j</sub></i> + δ<sub><i>ij</i></sub>)",
        (BLOCK, CHANNEL),
    ),
)
PARAMETERS = tuple(each for kernel in KERNELS for each in kernel.sliders)

# `span` is the metres across a pane's shorter side, and `centre` is in fractions of the image.
DEFAULT_VIEW = {"span": 24.0, "centre": [0.5, 0.5]}
