"""What the page holds: sliders, choices and the rest of the view."""

from dataclasses import replace
from typing import Any

from latticescope.coding import Recipe
from latticescope.coding.parameters import (
    ATOMS,
    COST,
    LOCALITY,
    LONGEST_SIDE,
    NEIGHBOURS,
    PATCH_SIZE,
    PATCH_STEP,
    SPARSITY,
)
from latticescope.operators import Parameter
from latticescope_app.document.page import Page

# The five codes, in the order of their hues. Each slider's place gives it the hue of the code that it tunes.
METHODS = {"VQ": "vq", "Sparse": "sparse", "LCC": "lcc", "LLC": "llc", "Lattice": "lattice"}
CODINGS = ("VQ", "Sparse", "LCC", "LLC")
POOLINGS = {"Average": "average", "Max": "auto"}
OWN_SLIDERS = {"Sparse": ["sparsity"], "LCC": ["locality"], "LLC": ["neighbours"], "VQ": []}
PLANE_SLIDERS = (
    replace(ATOMS, name="plane_atoms", low=3, high=256, default=40),
    replace(SPARSITY, name="plane_sparsity", low=0.001, default=0.05),
    replace(LOCALITY, name="plane_locality", default=0.05),
    replace(NEIGHBOURS, name="plane_neighbours", high=12, default=2),
)
WAVES = Parameter(
    name="waves", label="Waves", low=1, high=12, scale="integer", default=4,
    help="Raising it makes the function turn more often along the manifold, so that it needs more atoms.",
)  # fmt: skip
SHIFT = Parameter(
    name="shift", label="Shift", unit="px", low=0, high=32, scale="integer", default=12,
    help="Raising it slides the picture further under the pyramid's cells.",
)  # fmt: skip
RECIPE_SLIDERS = (
    replace(ATOMS, high=2048, default=128),
    *(SPARSITY, LOCALITY, NEIGHBOURS, PATCH_SIZE, PATCH_STEP, LONGEST_SIDE, COST),
)
SLIDERS = (*PLANE_SLIDERS, WAVES, *RECIPE_SLIDERS, SHIFT)

# Entries of the view that have options, each with its tooltip. The first is the default.
CHOICES = {
    "topic": {
        "Plane": "Drag a descriptor among the atoms, and see five codes for it",
        "Function": "A linear fit on each kind of code to a nonlinear function",
        "Codebook": "Watch three codebooks learn",
        "Patch": "A patch's descriptor, atoms and code, and where an atom fires",
        "Pyramid": "Average against maximum pooling, and what a shift does to each",
        "Classifier": "Train on generated textures or on your own folder",
    },
    "shape": {
        "Spiral": "Generated points on a curve in the plane",
        "Swiss roll": "Generated points on a sheet in space. Drag with the right button to turn it",
        "Patches": "The photo's descriptors, projected on their two principal axes",
    },
    "panel": {
        "All": "The five codes side by side",
        **{name: f"{name} alone, enlarged" for name in METHODS},
        "Path": "Every atom's coefficient along the path",
    },
    "descriptor": {"SIFT": "4×4 cells of 8 directions", "HOG": "2×2 cells of 9 unsigned directions"},
    "coding": {
        "LLC": "The best sum of the k nearest atoms",
        "LCC": "Few atoms, each priced by its distance",
        "Sparse": "Few atoms, from anywhere",
        "VQ": "The nearest atom alone",
    },
    "learner": {
        "Auto": "A dictionary for sparse coding, and otherwise k-means",
        "k-means": "Each atom moves to the mean of the descriptors that chose it",
        "Dictionary": "Sparse coding and a least-squares update, in turn",
        "Incremental": "LLC's update of k-means atoms, one descriptor at a time",
    },
    "pooling": {
        "Max": "Each atom's strongest use in a cell, by magnitude for sparse coding",
        "Average": "Each atom's mean use in a cell",
    },
    "kernel": {"Linear": "One vector for each class", "Intersection": "Σ min(a, b) with every support vector"},
    "report": {
        "Confusion": "What each class's held-out images were taken for",
        "Decision": "The patches behind one label",
        "Compare": "Codings, poolings and codebook sizes, by accuracy and time. It trains 24 classifiers",
        "Speed": "The time to predict against the number of training images",
    },
    "subject": {"Held out": "An image that training never saw", "Photo": "The input photo"},
}
# What F restores. Until an `atom` is chosen, it is the probed patch's strongest.
FRAMING: dict[str, Any] = {"zoom": 1.0, "centre": [0.06, 0.0], "turn": [0.55, 0.3], "atom": -1}
DEFAULT_VIEW: dict[str, Any] = {
    **{key: next(iter(options)) for key, options in CHOICES.items()},
    **FRAMING,
    "point": [0.4, 0.27, 0.0],  # the dragged descriptor
    "along": -1,  # from 0, its step on the path, which then stands in for `point`
    "round": 12,  # of learning
    "folder": "",  # of image classes, or else the generated textures
    "reading": 0,  # counts the times that the folder was asked for, so that it is read again
    "example": 0,  # the held-out image in view
}


def recipe_of(page: Page) -> Recipe:
    """A slider cannot ask for more neighbours than there are atoms."""
    chosen: dict[str, Any] = {key: page.view[key].lower() for key in ("descriptor", "coding", "learner", "kernel")}
    chosen["pooling"] = POOLINGS[page.view["pooling"]]
    chosen |= {each.name: page.parameters[each.name] for each in RECIPE_SLIDERS}
    recipe = Recipe(**chosen)
    return recipe._replace(neighbours=min(recipe.neighbours, recipe.atoms))


def entry(page: Page, key: str, count: int) -> int:
    """An entry of the view that picks one of `count` things. A stored or typed one may be any number."""
    return min(max(int(page.view[key]), 0), count - 1)
