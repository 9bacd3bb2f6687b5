"""A piece of land, both as points and as the overhead image that they make. Lengths are in metres."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple, Self

import numpy as np

from latticescope import Cloud, io, load_model
from latticescope.networks import Model
from latticescope.networks.features import image_channels, shown_colours
from latticescope.networks.likeness import measures_of, notice_of
from latticescope.networks.nodes import survey_of
from latticescope.networks.relabel import withheld_of
from latticescope.operators import report
from latticescope.points.overhead import PIXEL, overhead_frame, overhead_image
from latticescope.points.units import metres_per_unit
from latticescope_app.document.page import Source
from latticescope_app.document.workspace import Input

MODEL = "point-transformer"

_NARROWEST, _WIDEST = 10, 130  # of a site


class Overhead(NamedTuple):
    image: np.ndarray  # (H, W, 3) float32, with north up
    points: np.ndarray  # (H·W,) the one that each pixel shows most of
    colours: np.ndarray  # (n, 3) of the points: their own, or else intensity, or else height


@dataclass(frozen=True, eq=False, kw_only=True)
class Site(Input):
    cloud: Cloud
    corner: np.ndarray  # (2,) the north-west one
    shape: tuple[int, int]  # of the image
    note: str  # what a viewer should know of where it comes from

    @classmethod
    def read(cls, source: Source) -> Self:
        if source.sample:
            return cls.of(source, io.CLOUDS[source.sample](), "Generated town")
        whole = io.read_cloud(source.path, columns=source.columns)
        middle = _middle_of(whole)
        note = "Image made from the points" if len(middle) == len(whole) else "The middle of the scan"
        return cls.of(source.hashed(), middle, note)

    @classmethod
    def of(cls, source: Source, cloud: Cloud, note: str) -> Self:
        if not len(cloud) or np.ptp(cloud.xyz[:, :2], axis=0).min() < _NARROWEST:
            raise _unsuitable(source, f"It is less than {_NARROWEST} m across.")
        (corner, shape), summary = overhead_frame(cloud.xyz), f"{len(cloud):,} points"
        return cls(
            source=source, count=prod(shape), summary=summary, cloud=cloud, corner=corner, shape=shape, note=note
        )

    def on_image(self, xyz: np.ndarray) -> np.ndarray:
        """(..., 2) across and down, in pixels from the corner."""
        return (xyz[..., :2] - self.corner) * [1, -1] / PIXEL

    def pixel_at(self, place: np.ndarray) -> int:
        """The one nearest to a place on the image."""
        column, row = np.clip(place, 0, np.array(self.shape[::-1]) - 1).astype(int).tolist()
        return row * self.shape[1] + column

    def places_of(self, pixels: np.ndarray | int) -> np.ndarray:
        """(..., 2) their middles, on the image."""
        return np.stack(np.divmod(pixels, self.shape[1])[::-1], axis=-1) + 0.5

    def xyz_of(self, pixels: np.ndarray | int) -> np.ndarray:
        """(..., 3) their middles, at the height of what they show."""
        xyz = self.cloud.xyz.take(self.overhead.points[pixels], axis=0)
        xyz[..., :2] = self.corner + self.places_of(pixels) * [PIXEL, -PIXEL]
        return xyz

    @cached_property
    def model(self) -> Model:
        return load_model(MODEL)

    @cached_property
    def overhead(self) -> Overhead:
        colours = self._colours()
        report("Making the overhead image", 0)
        image, points = overhead_image(self.cloud.xyz, colours)
        return Overhead(image, points.ravel(), colours)

    @cached_property
    def top_points(self) -> tuple[np.ndarray, np.ndarray]:
        """The (t, 2) places on the image and (t, 3) colours of those that it shows, the lowest first."""
        points = np.unique(self.overhead.points)
        points = points[self.cloud.xyz[points, 2].argsort()]
        return self.on_image(self.cloud.xyz[points]).astype(np.float32), self.overhead.colours[points]

    def _colours(self) -> np.ndarray:
        """It refuses a scan on which the network's attention would mean nothing."""
        survey = survey_of(self.cloud, self.model.description)
        if notice := notice_of(survey, measures_of(survey), self.model.description):
            raise _unsuitable(self.source, notice.removesuffix(" Expect poor labels."))
        if self.cloud.rgb is not None and np.ptp(self.cloud.rgb, axis=0).any():
            return self.cloud.rgb
        return survey.to_points(shown_colours(image_channels(survey.nodes)))


def _middle_of(cloud: Cloud) -> Cloud:
    """In metres, the sound points of a square around the middle of a scan."""
    rows = np.flatnonzero(np.isfinite(cloud.cartesian).all(1) & ~withheld_of(cloud))
    metres = metres_per_unit(cloud)
    for axis in range(2 if len(rows) else 0):
        along = cloud.cartesian[rows, axis] * metres[axis]
        if np.ptp(along) > _WIDEST:
            rows = rows[np.abs(along - np.quantile(along, 0.5, method="nearest")) <= _WIDEST / 2]
    fields = {name: each[rows] for name, each in cloud.fields.items()}
    return Cloud(cloud.cartesian[rows] * metres, None if cloud.rgb is None else cloud.rgb[rows], fields)


def _unsuitable(source: Source, cause: str) -> ValueError:
    return ValueError(f"Kernels needs an airborne scan, and cannot show {source.label}. {cause} Open it in Cloud.")
