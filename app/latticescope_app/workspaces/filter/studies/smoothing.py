"""The filters that differ only in their positions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from latticescope.filters import BILATERAL, CUSTOM, GAUSSIAN
from latticescope.filters.bilateral import SIGMA_COLOR, SIGMA_SPACE, bilateral_sum, gaussian_sum
from latticescope.filters.custom import FEATURES, WIDTHS, custom_sum
from latticescope.filters.noise import AMOUNT
from latticescope.filters.sums import PixelSum
from latticescope.operators import Parameter
from latticescope_app.document.page import Page
from latticescope_app.workspaces.filter.studies.study import Finding, Job, OneSum, Part


class Gaussian(OneSum):
    name, word = "Gaussian", "gaussian"
    summary = "Each pixel becomes a mean of those near it, whatever their colours."
    parameters, options, has_draft = GAUSSIAN.parameters, ("method",), True

    def describe(self, job: Job) -> PixelSum:
        return gaussian_sum(job.image, job[SIGMA_SPACE], method=job.option("method"))


class Bilateral(OneSum):
    name, word = "Bilateral", "bilateral"
    summary = "Each pixel becomes a mean of those near it in both place and colour, so edges stay."
    parameters, options, has_draft = BILATERAL.parameters, ("colors", "method"), True

    def describe(self, job: Job) -> PixelSum:
        return _bilateral(job, job.image)


class JointBilateral(OneSum):
    name, word = "Joint bilateral", "joint"
    summary = "The colours of a second image, the guide, decide which pixels mix."
    parameters, options = (*BILATERAL.parameters, AMOUNT), ("colors", "noise_kind", "method")
    role, parts = "guide", ("Guide", "Filtered")

    def describe(self, job: Job) -> PixelSum:
        return _bilateral(job, job.resident(job.noisy.image), job.resident((job.second or job.given).image))

    def compute(self, job: Job) -> Finding:
        filtered, given = self.describe(job).run(), job.second or job.given
        origin = given.source.label if job.second else "the clean photo" if job[AMOUNT] else "the photo itself"
        guide = Part.like_that_of(given, "Guide", given.image)
        result = job.like_the_photo("Filtered", filtered.image, f"Guided by {origin}")
        return Finding(job.noisy, [replace(guide, against=guide), result], filtered)


class Custom(OneSum):
    name, word = "Custom", "custom"
    summary = "Tick the features in which pixels must be near to mix, and give each a σ."
    parameters, options, has_draft = CUSTOM.parameters, ("features", "method"), True

    def sliders(self, page: Page) -> Sequence[Parameter]:
        return [WIDTHS[name] for name in ticked(page.view)]

    def describe(self, job: Job) -> PixelSum:
        sigmas = {name: job[WIDTHS[name]] for name in ticked(job.page.view)}
        return custom_sum(job.image, sigmas, job.option("method"))

    def divider(self, axis: str) -> str:
        return next(WIDTHS[name].name for name, (symbol, _) in FEATURES.items() if symbol == axis)


def ticked(view: Mapping[str, Any]) -> list[str]:
    return [name for name in FEATURES if name in view["features"].replace(",", " ").split()]


def _bilateral(job: Job, image: np.ndarray, guide: np.ndarray | None = None) -> PixelSum:
    options = {"colors": job.option("colors"), "method": job.option("method")}
    return bilateral_sum(image, job[SIGMA_SPACE], job[SIGMA_COLOR], guide=guide, **options)
