"""What the Filter workspace computes."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latticescope import io
from latticescope.backend import cpu
from latticescope.backend.devices import Device, device_of, to_host
from latticescope.filters import BILATERAL, bilateral
from latticescope.filters.bilateral import Filtered, bilateral_space, probe_pixels
from latticescope.gauss.exact import exact_means
from latticescope.io.images import TIFF_SUFFIXES
from latticescope.lattice import PixelSpace
from latticescope.metrics import psnr
from latticescope.operators import Stages, checkpoint, resolve
from latticescope.operators.images import colour_channels
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import device_for, on_best_device
from latticescope_app.document.workspace import Outcome, Workspace
from latticescope_app.views import photo
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.filter.explanation import PixelExplanation, explain_pixel

_DRAFT_ABOVE_PIXELS = 1_000_000
_DRAFT_PIXELS = 300_000
_ASSESSED_PIXELS = 400
_SAMPLE_PROBES = {"astronaut": (0.612, 0.612)}  # (across, down); on an edge, where the weights have a shape


@dataclass(frozen=True, eq=False, kw_only=True)
class Photo(photo.Photo):
    @cached_property
    def draft_step(self) -> int:
        return math.ceil(math.sqrt(self.count / _DRAFT_PIXELS)) if self.count > _DRAFT_ABOVE_PIXELS else 1

    @cached_property
    def thinned(self) -> np.ndarray:
        return np.ascontiguousarray(self.image[:: self.draft_step, :: self.draft_step])


@dataclass(frozen=True, eq=False, kw_only=True)
class FilteredPhoto(Outcome):
    image: np.ndarray
    picture: Picture


class FilterWorkspace(Workspace):
    name, title, place = "filter", "Filter", 2
    operator = BILATERAL
    samples = tuple(io.PHOTOS)
    suffixes = io.IMAGE_SUFFIXES
    export_suffixes, export_tag = io.IMAGE_WRITE_SUFFIXES, "filtered"
    default_view: ClassVar = {"compare": "Wipe", "wipe": 0.44, "zoom": 1.0, "centre": [0.5, 0.5]}
    choices: ClassVar = {"compare": ("Wipe", "Result", "Difference")}
    framing = ("zoom", "centre")

    def load(self, source: Source) -> Photo:
        return Photo.read(source)

    def prepare(self, given: Photo) -> None:
        _ = given.picture

    def new_page(self, given: Photo, previous: Page | None) -> Page:
        height, width = given.image.shape[:2]
        across, down = _SAMPLE_PROBES.get(given.source.sample, (0.6, 0.5))
        return Page(
            given.source,
            previous.parameters if previous else resolve(BILATERAL.parameters, {"sigma_space": 16}),
            probe=int(down * height) * width + int(across * width),
            view=self.default_view,
        )

    def draft(self, page: Page, given: Photo) -> FilteredPhoto | None:
        # A draft's difference from the original would show the thinning, and not the filter.
        if (step := given.draft_step) == 1 or page.view["compare"] == "Difference":
            return None
        if device_for(given.count) is not cpu:
            return None
        sigma_space, sigma_color = page.parameters["sigma_space"], page.parameters["sigma_color"]
        image = bilateral(given.thinned, sigma_space / step, sigma_color)
        picture = Picture.of(image, given.shown_range, step)
        return FilteredPhoto(page=page, facts=(f"draft at 1/{step} size",), is_draft=True, image=image, picture=picture)

    def compute(self, page: Page, given: Photo, stages: Stages) -> FilteredPhoto:
        def job(device: Device) -> FilteredPhoto:
            filtered = _filter(page, given, stages, device)
            picture, facts = Picture.of(filtered.image, given.shown_range), (f"{filtered.vertex_count:,} vertices",)
            return FilteredPhoto(page=page, facts=facts, image=filtered.image, picture=picture)

        return on_best_device(job, given.count, stages)

    def assess(self, outcome: FilteredPhoto, given: Photo, stages: Stages) -> str:
        space, colours = _space_of(outcome.page, given, stages), colour_channels(given.image)
        pixels, exact = np.random.default_rng(0).integers(given.count, size=_ASSESSED_PIXELS), []
        for some in np.array_split(pixels, _ASSESSED_PIXELS // 4):
            checkpoint()
            exact.append(exact_means(space, given.image, some))
        span = given.shown_range[1] - given.shown_range[0]
        result = to_host(outcome.image.reshape(given.count, -1)[device_of(outcome.image).put(pixels)])
        quality = psnr(result[:, :colours] / span, np.vstack(exact)[:, :colours] / span)
        return f"about {quality:.0f} dB from exact" if quality < 100 else "exact"

    def explain(self, outcome: Outcome, given: Photo, index: int, stages: Stages) -> PixelExplanation:
        space = _space_of(outcome.page, given, stages)
        return explain_pixel(space, probe_pixels(space, index), given.picture)

    def export(self, page: Page, given: Photo, stages: Stages, path: Path, *, overwrite: bool) -> None:
        io.check_writable(path, overwrite)
        io.check_image_output(path, given.image)
        black, white = given.shown_range
        if (black < 0 or white > 1) and path.suffix.lower() not in TIFF_SUFFIXES:
            raise ValueError(
                f"Cannot write {path}: the values run from {black:.4g} to {white:.4g}, and it holds only 0 to 1. "
                "Save it as TIFF."
            )
        like = given.source.path if Path(given.source.path).is_file() else None
        image = on_best_device(lambda device: to_host(_filter(page, given, stages, device).image), given.count, stages)
        io.write_image(path, image, like=like, overwrite=overwrite)

    def rehearse(self) -> None:
        image = np.random.default_rng(0).random((16, 576, 3), np.float32)
        resident = device_for(0).put(image)
        for sigmas in (8, 0.1), (8, 1e-4), (8, 1e-9):  # float32, float64 and hashed keys
            Picture.of(bilateral(resident, *sigmas), (0, 1))
            space = bilateral_space(image, *sigmas)
            explain_pixel(space, probe_pixels(space, 0), Picture.of(image, (0, 1)))
        exact_means(space, image, np.zeros(1, np.int64))

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.filter.panel import FilterPanel

        return FilterPanel


def _filter(page: Page, given: Photo, stages: Stages, device: Device) -> Filtered:
    """The image goes to the device once, and stays for the next move of a slider."""
    return BILATERAL.run(stages.run(device.put, given.image), **page.parameters)


def _space_of(page: Page, given: Photo, stages: Stages) -> PixelSpace:
    return stages.run(bilateral_space, given.image, page.parameters["sigma_space"], page.parameters["sigma_color"])
