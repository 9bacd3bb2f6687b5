"""Example strokes on the sample clouds: dabs of a round brush, placed by a model that looked at renders."""

import numpy as np

from latticescope.io.samples.motorcycle import motorcycle
from latticescope.io.samples.scanner import BUILDING, GROUND, OTHER, VEGETATION
from latticescope.io.samples.town import town
from latticescope.points.classes import PointClass

# For each class: the brush's radius, and the centres of its dabs.
Dabs = dict[PointClass, tuple[float, list[tuple[float, float, float]]]]

_TOWN: Dabs = {
    PointClass(1, "Ground", GROUND): (1.6, [
        (-20.7, 4.1, 5.1), (8.0, -3.8, 4.5), (-23.9, -25.5, 4.7), (50.3, -29.8, 1.7), (-7.9, -33.3, 4.4),
        (-49.6, 16.2, 4.3), (11.7, 29.7, 5.3), (41.9, 1.5, 3.4),
    ]),
    PointClass(2, "Vegetation", VEGETATION): (1.6, [
        (-41.9, -35.9, 16.1), (39.8, -31.7, 13.2), (-54.7, 32.9, 12.1), (-32.9, 2.8, 11.1),
        (-30.8, -30.1, 12.6), (19.4, 3.3, 6.1), (-14.6, -16.3, 6.1),
    ]),
    PointClass(3, "Building", BUILDING): (1.6, [
        (-24.1, 16.4, 17.0), (25.8, 31.2, 15.7), (48.3, 29.6, 10.9), (-21.9, -19.2, 11.1), (35.6, 10.0, 9.6),
        (-51.1, 6.5, 10.4), (39.3, -14.6, 9.0), (-26.0, 14.0, 9.0), (20.0, -37.5, 6.0),
    ]),
    PointClass(4, "Cars", OTHER): (1.4, [
        (-48.3, -7.4, 5.2), (-27.5, -2.6, 5.8), (25.8, -5.1, 4.9), (32.4, 1.4, 5.2), (9.8, 14.2, 6.6),
        (31.2, 24.2, 5.0),
    ]),
}  # fmt: skip

_MOTORCYCLE: Dabs = {
    PointClass(1, "Motorcycle", 64): (0.012, [
        (0.25, 2.22, 0.62), (-0.20, 2.34, 0.60), (0.14, 2.24, 0.29), (-0.45, 2.47, 0.19), (0.64, 2.10, 0.45),
        (0.77, 2.09, 0.13), (0.48, 2.13, 0.74), (-0.46, 2.44, 0.50), (-0.12, 2.29, 0.24), (0.37, 2.17, 0.79),
        (0.05, 2.41, 0.07),
    ]),
    PointClass(2, "Floor", 65): (0.022, [
        (-0.59, 2.37, 0), (-0.12, 2.16, 0), (0.40, 2.46, 0), (1.25, 3.01, 0), (-1.07, 3.79, 0),
        (0.57, 2.07, 0), (0.61, 3.21, 0),
    ]),
    PointClass(3, "Background", 66): (0.0175, [
        (-0.37, 4.53, 0.82), (-1.01, 4.83, 0.79), (0.92, 3.66, 0.82), (1.25, 3.57, 0.23), (1.01, 3.65, 0.27),
        (-0.72, 3.74, 0.59), (-0.90, 3.28, 0.25), (0.38, 3.88, 0.78), (0.04, 4.41, 0.48), (-0.35, 4.55, 0.36),
        (1.6, 3.7, 0.11), (-1.41, 4.71, 0.34), (0.85, 3.7, 0.09), (-1.42, 4.54, 0.07),
    ]),
}  # fmt: skip

_EXAMPLES = {"town": (town, _TOWN), "motorcycle": (motorcycle, _MOTORCYCLE)}


def example_strokes(name: str) -> tuple[np.ndarray, tuple[PointClass, ...]]:
    """(n,) class numbers for the sample cloud `name`, with 0 for unmarked, and the classes."""
    if name not in _EXAMPLES:
        raise ValueError(f"There is no sample cloud {name!r}. The clouds are {', '.join(_EXAMPLES)}.")
    load, dabs = _EXAMPLES[name]
    cloud = load()
    truth = cloud.fields.get("classification")
    strokes = np.zeros(len(cloud), np.int32)
    for point_class, (radius, centres) in dabs.items():
        painted = np.concatenate([_within(cloud.xyz, centre, radius) for centre in centres])
        if truth is not None:
            painted = painted[truth[painted] == point_class.code]
        strokes[painted] = point_class.number
    return strokes, tuple(dabs)


def _within(xyz: np.ndarray, centre: tuple[float, float, float], radius: float) -> np.ndarray:
    slab = np.flatnonzero(abs(xyz[:, 0] - centre[0]) < radius)
    return slab[np.square(xyz[slab] - centre).sum(axis=1) < radius * radius]
