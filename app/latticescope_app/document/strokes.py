"""Painted points or pixels, held as indices."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np


@dataclass(frozen=True, eq=False)
class Strokes:
    """Never changed in place, so that undo can keep earlier ones."""

    indices: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # ascending, each once
    numbers: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # the class of each

    @classmethod
    def from_dense(cls, marks: np.ndarray) -> "Strokes":
        indices = np.flatnonzero(marks)
        return cls(indices, marks[indices].astype(np.int64))

    @classmethod
    def from_classes(cls, painted: Mapping[int, np.ndarray]) -> "Strokes":
        """From the indices of each class's number. A later class covers an earlier one."""
        indices = np.concatenate([np.zeros(0, np.int64), *painted.values()])[::-1]
        numbers = np.repeat(np.array(list(painted), np.int64), np.fromiter(map(len, painted.values()), int))[::-1]
        every, first = np.unique(indices, return_index=True)
        return cls(every, numbers[first])

    def dense(self, count: int) -> np.ndarray:
        """(count,) class numbers, with 0 where nothing is painted."""
        marks = np.zeros(count, np.int32)
        marks[self.indices] = self.numbers
        return marks

    def painted(self, indices: np.ndarray, number: int) -> "Strokes":
        """With these points given to a class, or erased if `number` is 0."""
        every, first = np.unique(np.concatenate([indices, self.indices]), return_index=True)
        numbers = np.concatenate([np.full(len(indices), number), self.numbers])[first]
        return Strokes(every[numbers > 0], numbers[numbers > 0])

    def of(self, number: int) -> np.ndarray:
        return self.indices[self.numbers == number]

    @property
    def class_count(self) -> int:
        return len(np.unique(self.numbers))

    def __len__(self) -> int:
        return len(self.indices)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Strokes)
            and np.array_equal(self.indices, other.indices)
            and np.array_equal(self.numbers, other.numbers)
        )


def require_two_classes(class_count: int) -> None:
    """Before writing labels: with one class, it would replace whatever a file held."""
    if class_count < 2:
        found = "Only one class has strokes" if class_count else "There are no strokes"
        raise ValueError(f"{found}. Paint at least two classes.")


def pixels_along(line: np.ndarray, radius: float, shape: tuple[int, ...]) -> np.ndarray:
    """The numbers of the pixels that a round brush covers, drawn through (k, 2) places (x, y)."""
    found = [np.zeros(0, np.int64)]
    for start, end in pairwise(np.vstack([line[:1], line])):
        for first, last in pairwise(np.linspace(start, end, 2 + int(np.hypot(*(end - start)) / (8 * radius + 32)))):
            low = np.floor(np.minimum(first, last) - radius - 1).clip(0).astype(int)
            high = np.ceil(np.maximum(first, last) + radius + 1).clip(0, [shape[1], shape[0]]).astype(int)
            x, y = np.arange(low[0], high[0]) + 0.5 - first[0], np.arange(low[1], high[1])[:, None] + 0.5 - first[1]
            across, down = last - first
            along = ((x * across + y * down) / max(across**2 + down**2, 1e-9)).clip(0, 1)
            rows, columns = np.nonzero(np.hypot(x - along * across, y - along * down) <= max(radius, 0.71))
            found.append((rows + low[1]) * shape[1] + columns + low[0])
    return np.unique(np.concatenate(found))
