"""The classes of a cloud: the number that strokes use, the name that people read, the code that LAS gets."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from latticescope.operators.arrays import as_numbers

# LAS 1.4 R15, point formats 6 to 10. Codes from 64 up are for users to define.
ASPRS_NAMES = {
    0: "Never classified",
    1: "Unclassified",
    2: "Ground",
    3: "Low vegetation",
    4: "Medium vegetation",
    5: "High vegetation",
    6: "Building",
    7: "Low noise",
    9: "Water",
    10: "Rail",
    11: "Road surface",
    13: "Wire guard",
    14: "Wire conductor",
    15: "Transmission tower",
    16: "Wire connector",
    17: "Bridge deck",
    18: "High noise",
    19: "Overhead structure",
    20: "Ignored ground",
    21: "Snow",
    22: "Temporal exclusion",
}
_LARGEST = 2**31 - 1
_CHUNK = 1 << 16


@dataclass(frozen=True)
class PointClass:
    """One class that points can be given. Whether a file can hold its code is checked when saving."""

    number: int  # its value in strokes and labels, where 0 is unmarked
    name: str
    code: int  # what LAS receives

    def __post_init__(self) -> None:
        for attribute, lowest in (("number", 1), ("code", 0)):
            value = getattr(self, attribute)
            if isinstance(value, bool) or not isinstance(value, Integral) or not lowest <= int(value) <= _LARGEST:
                raise ValueError(
                    f"A class's {attribute} must be a whole number from {lowest} to {_LARGEST}, not {value!r}."
                )
            object.__setattr__(self, attribute, int(value))  # NumPy's integers do not go into JSON

    @classmethod
    def asprs(cls, code: int) -> "PointClass":
        """The standard class of `code`, with the code as its number too."""
        return cls(code, ASPRS_NAMES.get(code, f"Class {code}"), code)


def codes_of(labels: ArrayLike, classes: Iterable[PointClass]) -> np.ndarray:
    """The code of each label's class, as int64. Label 0, unlabelled, gives code 0."""
    labels = as_numbers(labels, "labels")
    code_by_number = {0: 0} | {each.number: each.code for each in classes}
    numbers, codes = np.array(sorted(code_by_number.items()), np.int64).T
    found = np.empty(labels.shape, np.int64)
    for start in range(0, labels.size, _CHUNK):  # as a whole survey's working arrays would outweigh it
        part = labels.reshape(-1)[start : start + _CHUNK]
        places = np.searchsorted(numbers, part).clip(max=len(numbers) - 1)
        if (unknown := part[numbers[places] != part]).size:
            raise ValueError(f"The label {unknown[0]} belongs to no class. Add a class with that number.")
        found.reshape(-1)[start : start + _CHUNK] = codes[places]
    return found
