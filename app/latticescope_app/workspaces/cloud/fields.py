"""What a cloud can be coloured by."""

from dataclasses import dataclass

import numpy as np

from latticescope.points.classes import ASPRS_NAMES, PointClass

LABELS, CONFIDENCE, COLOUR, HEIGHT = "Labels", "Confidence", "Colour", "Height"
GEOMETRY_FIELDS = ("Height above ground", "Planarity", "Linearity", "Scattering", "Verticality", "Roughness")
LEVELS = 255  # one byte for each point, and 0 is for none
_FROM_FILE = " (stored)"
_MEASURED = 50_000


@dataclass(frozen=True, eq=False)
class Colouring:
    """Levels from 1 that stand for `classes`, or for steps between the `ends` of a scale."""

    title: str
    levels: np.ndarray  # (shown points,) uint8
    classes: tuple[PointClass, ...] = ()
    ends: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Tint:
    """Three numbers for each point, shown as red, green and blue."""

    title: str
    colours: np.ndarray  # (shown points, 3) uint8
    names: tuple[str, ...]  # of the three, or none if they are true colours

    @classmethod
    def of(cls, title: str, values: np.ndarray, names: tuple[str, ...]) -> "Tint":
        """From values in 0..1."""
        return cls(title, (values.clip(0, 1) * 255 + 0.5).astype(np.uint8), names)


def stored_name(field: str) -> str:
    """Marked, so that a file's field never passes for one that is worked out here."""
    return field + _FROM_FILE


def usual_ends(values: np.ndarray) -> tuple[float, float]:
    """They leave out the extreme 1% at each end. `values` are in random order."""
    sample = values[:_MEASURED].astype(np.float64)
    sample = sample[np.isfinite(sample)]
    low, high = np.quantile(sample, [0.01, 0.99]).tolist() if len(sample) else (0.0, 0.0)
    return (float(sample.min()), float(sample.max())) if low == high and len(sample) else (low, high)


def by_value(title: str, values: np.ndarray, ends: tuple[float, float] | None = None) -> Colouring:
    low, high = ends or usual_ends(values)
    along = ((values.astype(np.float64) - low) / (high - low or 1)).clip(0, 1)
    return Colouring(title, np.nan_to_num(1.5 + along * (LEVELS - 1)).astype(np.uint8), ends=(low, high))


def by_class(title: str, labels: np.ndarray, classes: tuple[PointClass, ...]) -> Colouring:
    return Colouring(title, class_levels(labels, classes), classes)


def by_code(title: str, codes: np.ndarray) -> Colouring:
    """A file's own classification."""
    present = np.unique(codes)
    if codes.dtype.kind not in "iu" or present.min(initial=0) < 0 or len(present) > LEVELS:
        return by_value(title, codes)
    classes = tuple(PointClass(code + 1, ASPRS_NAMES.get(code, f"Class {code}"), code) for code in present.tolist())
    return by_class(title, codes.astype(np.int64) + 1, classes)


def class_levels(labels: np.ndarray, classes: tuple[PointClass, ...], *, by_code: bool = False) -> np.ndarray:
    """From class numbers, or else codes."""
    levels = np.zeros(len(labels), np.uint8)
    for level, each in enumerate(classes[:LEVELS], 1):
        levels += (labels == (each.code if by_code else each.number)) * np.uint8(level)
    return levels
