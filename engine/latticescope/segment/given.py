"""How the labels that a user brings are read, for segmenting and for tuning alike."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from latticescope.io.errors import AnyPath
from latticescope.io.labels import Colour
from latticescope.io.masks import VOID, Mask, read_mask
from latticescope.operators import Parameter
from latticescope.segment import crf

IGNORED = Parameter(
    name="ignore",
    label="Ignored label",
    low=-32768,
    high=65535,
    scale="integer",
    default=VOID,
    help="The label that is not scored in the truth, and that stands for unknown in coarse labels.",
)
CONFIDENCE = Parameter(
    name="confidence",
    label="Confidence",
    symbol="g",
    low=0.51,
    high=0.99,
    scale="linear",
    default=crf.CONFIDENCE,
    help="Raising it trusts coarse labels more.",
)

_WHITE = 255, 255, 255


def read_strokes(path: AnyPath, colours: Mapping[int, Colour]) -> Mask:
    """In a picture with a colour for each class, black is unmarked, and so is a white sheet."""
    mask = read_mask(path).in_colours(colours, ignored=0)
    sheet = np.isin(mask.labels, [number for number, colour in mask.palette.items() if colour == _WHITE])
    is_on_white = mask.is_colour_coded and sheet.mean() > 0.5
    return replace(mask, labels=np.where(sheet, 0, mask.labels)) if is_on_white else mask
