"""What a Segment page holds, beside the engine's parameters."""

from latticescope.io import IMAGE_WRITE_SUFFIXES, LABEL_SUFFIXES
from latticescope.io.class_names import NAME_SUFFIXES
from latticescope.io.masks import MASK_SUFFIXES
from latticescope.io.outputs import OUTPUT_SUFFIXES, PROBABILITY_SUFFIXES
from latticescope.io.pydensecrf import SCRIPT_SUFFIXES
from latticescope.operators import Operator
from latticescope.segment import DENSE_CRF, SEGMENT_IMAGE, crf
from latticescope.segment.given import CONFIDENCE, IGNORED
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Role

GARAGE = "garage"  # the sample that has all three attachments
OUTPUT, TRUTH, NAMES = "output", "truth", "names"
ROLES = {
    OUTPUT: Role(
        label="Output",
        help="A network's probabilities, logits or labels for this photo, at any size.",
        suffixes=OUTPUT_SUFFIXES,
        samples=("garage, generated",),
        absence="None: paint strokes",
    ),
    TRUTH: Role(
        label="Truth",
        help="A mask of the right labels, to score against.",
        suffixes=MASK_SUFFIXES,
        samples=("garage, from depth",),
    ),
    NAMES: Role(
        label="Names",
        help="A file of class names, which may also give their numbers and colours.",
        suffixes=NAME_SUFFIXES,
        samples=(GARAGE,),
    ),
}

_SHARED = crf.TEMPERATURE, crf.ITERATIONS
_OWN = (each for each in (*DENSE_CRF.parameters, *SEGMENT_IMAGE.parameters) if each not in _SHARED)
SLIDERS = (*_OWN, *_SHARED)
MAIN_SLIDERS = "locality", "agreement", "iterations"  # of those for strokes, which share the panel with the classes
PARAMETERS = (*SLIDERS, CONFIDENCE, IGNORED)

VIEWS = {
    "Labels": "Each pixel's likeliest class.",
    "Unary": "Each pixel's own evidence, before any vote.",
    "Messages": "What the neighbours alone say in this iteration.",
    "Belief": "The probabilities after this iteration. A mixed colour is a doubt.",
    "Entropy": "How unsure each pixel is.",
    "Changes": "The pixels that the CRF has fixed or broken. With no truth, those that it has changed.",
    "Truth": "The right labels.",
}
# With the suffixes of each, of which the first is the usual one.
EXPORTS = {
    "labels": LABEL_SUFFIXES,
    "probabilities": PROBABILITY_SUFFIXES,
    "overlay": IMAGE_WRITE_SUFFIXES,
    "cut-out": (".png", ".tif", ".tiff"),
    "pydensecrf": SCRIPT_SUFFIXES,
}
LAST_STEP = FOREGROUND = -1


def operator_of(page: Page) -> Operator:
    return DENSE_CRF if OUTPUT in page.attachments else SEGMENT_IMAGE


def values_of(page: Page) -> dict[str, float]:
    """The parameters of the operator in use."""
    return {each.name: page.parameters[each.name] for each in operator_of(page).parameters}


def step_of(page: Page) -> int:
    """How many iterations the picture shows."""
    last, chosen = int(page.parameters["iterations"]), int(page.view["step"])
    return min(chosen, last) if chosen >= 0 else last
