"""Labelled clouds, made ready to be cut into crops."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from latticescope.networks.likeness import measures_of
from latticescope.networks.nodes import Readings, survey_of
from latticescope.networks.senses import senses_of
from latticescope.networks.settings import Description
from latticescope.points.cloud import Cloud

_SQUARE_VOXELS = 64
_HELD_OUT_ONE_IN = 8


@dataclass(frozen=True, eq=False)
class Labelled:
    """Points, each with the set of classes that it may be: bit c for class c. With none, it is only context."""

    points: Readings
    allowed: np.ndarray  # (n,) int64

    def take(self, rows: np.ndarray) -> "Labelled":
        return Labelled(self.points.take(rows), self.allowed[rows])


@dataclass(frozen=True, eq=False)
class Scene:
    """In ascending order of x, so that a strip is a slice. Squares all over it are held out for validation."""

    points: Readings
    taught: np.ndarray  # (n,) `Labelled.allowed`, and 0 where held out
    held_out: np.ndarray  # (n,) the same, and 0 where not
    measures: tuple[float, ...]  # `likeness.MEASURES`
    weight: float = 1.0  # raising it draws more crops from this scene

    @cached_property
    def _x(self) -> np.ndarray:
        return self.points.xyz[:, 0].copy()

    def around(self, centre: np.ndarray, radius: float) -> np.ndarray:
        """The rows within `radius` of `centre`, as seen from above."""
        first, stop = self._x.searchsorted(np.array([centre[0] - radius, centre[0] + radius], np.float32))
        x, y = self._x[first:stop] - centre[0], self.points.xyz[first:stop, 1] - centre[1]
        return first + np.flatnonzero(x * x + y * y <= radius**2)


def points_of(cloud: Cloud, description: Description) -> tuple[Readings, np.ndarray, tuple[float, ...]]:
    """The points that make the nodes, before thinning, which rows of the cloud they are, and its measures."""
    survey = survey_of(cloud, description)
    rows = np.flatnonzero(survey.used)
    senses = {name: values.astype(np.float32) for name, values in senses_of(cloud, rows, description.senses)}
    points = Readings(survey.frame.to_voxels(cloud.cartesian[rows]), survey.nodes.ground[survey.owners[rows]], senses)
    return points, rows, measures_of(survey)


def scene_of(cloud: Cloud, allowed: np.ndarray, description: Description, weight: float = 1.0) -> Scene:
    points, rows, measures = points_of(cloud, description)
    order = points.xyz[:, 0].argsort(kind="stable")
    points, allowed = points.take(order), allowed[rows][order].astype(np.int64)
    side = min(_SQUARE_VOXELS, max(measures[0], 1) / _HELD_OUT_ONE_IN)
    across, along = np.floor(points.xyz[:, :2] / side).astype(np.int64).T
    held = (across + 3 * along) % _HELD_OUT_ONE_IN == 1
    return Scene(points, allowed * ~held, allowed * held, measures, weight)
