"""Workspaces on one photo, up to a whole one that needs only its operator. No Qt."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latticescope import io
from latticescope.backend.devices import Device, to_host
from latticescope.operators import Probe, Stages, resolve
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import on_best_device
from latticescope_app.document.workspace import Outcome, Workspace
from latticescope_app.views.glow import glow_levels
from latticescope_app.views.photo import Photo
from latticescope_app.views.picture import Picture

COMPARISONS = {
    "Wipe": "The input and the result, either side of a line that you can drag.",
    "Result": "The result alone.",
    "Difference": "What the filter took away.",
}
_SAMPLE_PROBES = {"astronaut": (0.397, 0.198), "chelsea": (0.38, 0.385)}  # on an eye
_CIRCLED_WEIGHT = 0.99


class PhotoWorkspace(Workspace):
    """It opens the sample photos and every kind of image file."""

    samples: ClassVar[tuple[str, ...]] = tuple(io.PHOTOS)
    suffixes: ClassVar[tuple[str, ...]] = io.IMAGE_SUFFIXES
    is_aside = True

    def load(self, source: Source) -> Photo:
        return Photo.read(source)

    def first_place(self, given: Photo) -> tuple[float, float]:
        """Where the probe begins, as fractions across and down."""
        return _SAMPLE_PROBES.get(given.source.sample, (0.5, 0.5))


@dataclass(frozen=True, eq=False, kw_only=True)
class Processed(Outcome):
    image: np.ndarray  # on the device that made it
    picture: Picture


@dataclass(frozen=True, eq=False)
class ProbedPixel:
    probe: Probe
    pixel: tuple[int, int]  # (x, y)
    radius: float  # of the circle that holds nearly all the weight
    corner: tuple[int, int]  # (x, y) where `glow` begins
    glow: np.ndarray  # (h, w) uint8
    before: np.ndarray  # (channels,)
    after: np.ndarray
    remarks: Mapping[str, str]


class ImageOperatorWorkspace(PhotoWorkspace):
    """Give it a `name`, a `title`, a `place` and an `operator` from an (H, W, C) float32 image to one like it.

    Both of the operator's functions also get `stages`, in which to remember their steps.
    """

    export_suffixes: ClassVar[tuple[str, ...]] = io.IMAGE_WRITE_SUFFIXES
    export_tag = "filtered"
    default_view: ClassVar[Mapping[str, Any]] = {"compare": "Wipe", "wipe": 0.5, "zoom": 1.0, "centre": [0.5, 0.5]}
    choices: ClassVar = {"compare": COMPARISONS}
    framing = ("zoom", "centre")

    def remarks(self, probe: Probe, **parameters: Any) -> Mapping[str, str]:
        """What else the sheet says about a pixel: paragraphs, which may have HTML tags, by their headings."""
        return {}

    def prepare(self, given: Photo) -> None:
        _ = given.picture

    def new_page(self, given: Photo, previous: Page | None) -> Page:
        (height, width), (across, down) = given.image.shape[:2], self.first_place(given)
        parameters = previous.parameters if previous else resolve(self.operator.parameters, {})
        probe = int(down * height) * width + int(across * width)
        return Page(given.source, parameters, probe=probe, view=self.default_view)

    def compute(self, page: Page, given: Photo, stages: Stages) -> Processed:
        def job(device: Device) -> Processed:
            image = self.operator.run(stages.run(device.put, given.image), stages=stages, **page.parameters)
            return Processed(page=page, facts=(), image=image, picture=Picture.of(image, given.shown_range))

        return on_best_device(job, given.count, stages)

    def explain(self, outcome: Processed, given: Photo, index: int, stages: Stages) -> ProbedPixel:
        probe = self.operator.probe(given.image, index, stages=stages, **outcome.page.parameters)
        width = given.image.shape[1]
        (y, x), (rows, columns) = divmod(index, width), np.divmod(probe.sources, width)
        top, left = int(rows.min()), int(columns.min())
        glow = np.zeros((rows.max() - top + 1, columns.max() - left + 1), np.uint8)
        glow[rows - top, columns - left] = glow_levels(probe.weights, probe.weights.max())
        distances = np.hypot(rows - y, columns - x)
        radius = np.quantile(distances, _CIRCLED_WEIGHT, weights=probe.weights, method="inverted_cdf") + 1
        before, after = given.image[y, x], to_host(outcome.image[y, x])
        remarks = self.remarks(probe, **outcome.page.parameters)
        return ProbedPixel(probe, (x, y), float(radius), (left, top), glow, before, after, remarks)

    def export(self, page: Page, given: Photo, stages: Stages, path: Path, *, overwrite: bool) -> None:
        io.check_writable(path, overwrite)
        given.check_output(path)
        like = given.source.path if Path(given.source.path).is_file() else None
        io.write_image(path, to_host(self.compute(page, given, stages).image), like=like, overwrite=overwrite)

    def rehearse(self) -> None:
        """With each slider at each of its ends."""
        image = np.random.default_rng(0).random((16, 576, 3), np.float32)  # wide enough for a picture of two levels
        given = Photo(source=Source(), count=image.size // 3, summary="", image=image, shown_range=(0, 1))
        usual, stages = self.new_page(given, None).parameters, Stages()
        for change in {}, *({each.name: end} for each in self.sliders for end in (each.low, each.high)):
            self.explain(self.compute(Page(given.source, {**usual, **change}), given, stages), given, 0, stages)

    def panel_type(self) -> Any:
        from latticescope_app.views.photo_panel import ImageOperatorPanel

        return ImageOperatorPanel
