"""What a page of the Filter workspace holds."""

from typing import Any

from latticescope.filters import BILATERAL, DETAILS
from latticescope.filters.custom import USUAL_FEATURES
from latticescope.filters.noise import AMOUNT
from latticescope.operators import Operator
from latticescope_app.document.page import Page
from latticescope_app.views.photo_workspace import COMPARISONS
from latticescope_app.workspaces.filter.studies import STUDIES, Study
from latticescope_app.workspaces.filter.studies.denoisers import Denoisers
from latticescope_app.workspaces.filter.studies.layers import LIGHT
from latticescope_app.workspaces.filter.studies.study import ALL_PARTS

# The order of the sliders, and so of their hues. Filters that declare the same parameter share its value.
_DECLARED = (
    *DETAILS.parameters,
    AMOUNT,
    *Denoisers.parameters,
    *(each for study in STUDIES.values() for each in study.parameters),
)
OPERATOR = Operator(name="filter", parameters=tuple(dict.fromkeys(_DECLARED)), run=BILATERAL.run, probe=BILATERAL.probe)

# By entry of the view: each option, with what it means. The first is the default.
OPTIONS = {
    "colors": {
        "RGB": "Compare colours as they are stored.",
        "Lab": "Compare colours as the eye does, in CIE Lab over 100.",
        "Brightness": "Compare only brightness, so that hues of one brightness mix.",
    },
    "noise_kind": {
        "Gaussian": "The same noise on every value.",
        "Shot": "The noise of counting photons, which grows with the light.",
        "Impulse": "Some pixels turn black or white.",
    },
    "light": dict(
        zip(
            LIGHT,
            (
                "Linear if any value is above 1.",
                "The values are proportional to light, as in a raw or HDR file.",
                "The values are encoded for a display, as in an ordinary photo.",
            ),
            strict=True,
        )
    ),
    "method": {
        "Auto": "Whichever is faster at these σs. Its lattice is a little coarser, and nearer the exact sum.",
        "Window": "The sum itself, over the pixels nearby. Slow where σs is large.",
        "Lattice": "The permutohedral lattice as published. Slow where σs is small.",
    },
    "compare": COMPARISONS,
}
CHOICES = {
    **OPTIONS,
    "filter": tuple(STUDIES),
    "part": (ALL_PARTS, *dict.fromkeys(part for study in STUDIES.values() for part in study.parts)),
}
CAMERA = {"wipe": 0.44, "zoom": 1.0, "centre": [0.5, 0.5]}
DEFAULT_VIEW: dict[str, Any] = {
    **{key: next(iter(options)) for key, options in CHOICES.items()},
    **{"filter": "Bilateral", "features": " ".join(USUAL_FEATURES)},
    **CAMERA,
}


def study_of(page: Page) -> Study:
    return STUDIES[page.view["filter"]]
