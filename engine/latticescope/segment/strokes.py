"""Strokes, as the user gives them and as the solver sees them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from latticescope.metrics.confusion import as_labels


@dataclass(frozen=True, eq=False)
class Seeds:
    """Distinct pairs of a class and a node that holds its paint, ordered by class. Every class has one."""

    classes: np.ndarray  # (s,) counted from 0
    nodes: np.ndarray  # (s,)

    @property
    def class_count(self) -> int:
        return int(self.classes[-1]) + 1

    def by_class(self) -> list[np.ndarray]:
        return np.split(self.nodes, np.flatnonzero(np.diff(self.classes)) + 1)

    def enforce(self, unary: np.ndarray) -> None:
        """In an (m, L) `unary`, leave each painted node only the classes that it was painted with."""
        unary[self.nodes] = np.inf
        unary[self.nodes, self.classes] = 0


@dataclass(frozen=True, eq=False)
class Marks:
    """The painted points or pixels."""

    places: np.ndarray  # (p,) ascending flat indices
    classes: np.ndarray  # (p,) indices into `numbers`
    numbers: np.ndarray  # (L,) ascending

    def fingerprint(self, owners: np.ndarray) -> str:
        """The seeds, given each place's node, as text: `Stages` would miss a change within an array."""
        return np.unique(self.classes.astype(np.int64) << 32 | owners[self.places]).tobytes().hex()


def seeds_of(fingerprint: str) -> Seeds:
    pairs = np.frombuffer(bytes.fromhex(fingerprint), np.int64)
    return Seeds(pairs >> 32, pairs & 0xFFFFFFFF)


def checked_strokes(strokes: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    given = as_labels(strokes, "strokes")
    if given.shape != shape:
        raise ValueError(f"strokes must have shape {shape}, with 0 where nothing is painted, not {given.shape}.")
    if not given.any():
        raise ValueError("There are no strokes. Paint at least one place with a class number from 1.")
    if given.min() < 0:
        raise ValueError(f"strokes must not be negative, as {given.min()} is. 0 stands for unmarked.")
    return given


def marks_of(strokes: np.ndarray, owners: np.ndarray) -> Marks:
    """From checked `strokes`, leaving out the places that have no node."""
    places = np.flatnonzero(strokes != 0)
    places = places[owners[places] >= 0]
    if not len(places):
        raise ValueError("All the strokes are on points whose coordinates are not finite.")
    numbers, classes = np.unique(strokes.reshape(-1)[places], return_inverse=True)
    return Marks(places, classes, numbers.astype(np.promote_types(np.int32, np.min_scalar_type(-int(numbers[-1]) - 1))))
