"""Each label's name and colour. No Qt."""

import colorsys
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from latticescope.io.class_names import NamedClass
from latticescope.io.labels import Colour
from latticescope.points.classes import PointClass
from latticescope_assets import FOLDER

_TOKENS = json.loads((FOLDER / "theme.json").read_text(encoding="utf-8"))
_DARKEST = 40
_FOR_BLACK = 88, 98, 118  # which would not show on the dark theme, and which the truth's ignored pixels have


def rgb_of(token: str) -> Colour:
    """A colour of the dark theme, as the photo lies on dark in both."""
    red, green, blue = bytes.fromhex(_TOKENS["dark"].get(token, token)[1:])
    return red, green, blue


@dataclass(frozen=True)
class Key:
    """By label, as files number them."""

    names: Mapping[int, str]
    palette: Mapping[int, Colour]  # that the files gave, and exports keep

    def name_of(self, label: int) -> str:
        return self.names.get(label, f"Class {label}")

    def colour_of(self, label: int) -> Colour:
        # A palette of greys only repeats the numbers.
        if label in self.palette and any(len(set(each)) > 1 for each in self.palette.values()):
            return self.palette[label] if max(self.palette[label]) > _DARKEST else _FOR_BLACK
        if 0 <= label < len(_TOKENS["classes"]):
            return rgb_of(_TOKENS["classes"][label])
        red, green, blue = (round(255 * each) for each in colorsys.hsv_to_rgb(label * 0.382 % 1, 0.6, 0.9))
        return red, green, blue

    def colours_of(self, labels: np.ndarray) -> np.ndarray:
        """(k, 3) uint8."""
        return np.array([self.colour_of(each) for each in labels.tolist()], np.uint8).reshape(-1, 3)


def with_names(classes: tuple[PointClass, ...], named: Iterable[NamedClass]) -> tuple[PointClass, ...]:
    """The classes to paint: renamed where their label has a name, and joined by the other names."""
    names = {each.number: each.name for each in named if each.number >= 0}
    kept = [replace(each, name=names.pop(each.code, each.name)) for each in classes]
    first = max((each.number for each in classes), default=0) + 1
    return (*kept, *(PointClass(number, name, code) for number, (code, name) in enumerate(names.items(), first)))


def chosen_class(page_classes: tuple[PointClass, ...], number: int) -> PointClass | None:
    """The class that the brush paints."""
    return next((each for each in page_classes if each.number == number), next(iter(page_classes), None))
