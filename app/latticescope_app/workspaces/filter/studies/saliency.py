"""Saliency Filters, stage by stage."""

from collections.abc import Sequence

import numpy as np

from latticescope.filters import SALIENCY
from latticescope.filters.salience import (
    MEASURING,
    Elements,
    finished,
    judged_pixels,
    measure,
    smoothing_sum,
    superpixels_of,
)
from latticescope.filters.sums import PixelSum
from latticescope.operators import Parameter
from latticescope.operators.images import colour_channels
from latticescope_app.document.page import Page
from latticescope_app.workspaces.filter.explanation import PixelExplanation, explain_sum
from latticescope_app.workspaces.filter.studies.study import Finding, Job, Part, Study

_SLIDERS = {
    "Superpixels": ("superpixels",),
    "Uniqueness": ("superpixels", "sigma_surround"),
    "Distribution": ("superpixels", "sigma_alike"),
    "Prior": ("superpixels", "sigma_alike", "framing"),
}


class Saliency(Study):
    name, word = "Saliency", "saliency"
    summary = "A colour stands out if it is unlike its surroundings and lies in one place."
    parameters, options = SALIENCY.parameters, ("preset",)
    parts, keeps_kind = ("Original", *_SLIDERS, "Saliency"), False

    def sliders(self, page: Page) -> Sequence[Parameter]:
        return [each for each in self.parameters if each.name in _SLIDERS.get(page.view["part"], [each.name])]

    def compute(self, job: Job) -> Finding:
        elements, smoothed = _elements(job), job.stages.run(PixelSum.run, _described(job))
        final = Part("Saliency", finished(smoothed.image, job.page.parameters["sharpness"]))
        parts = [job.original, *job.stages.run(_painted, elements, _pixels(job)), final]
        return Finding(job.original, parts, smoothed, (f"{len(elements.saliency):,} superpixels",))

    def explain(self, job: Job, index: int) -> PixelExplanation:
        elements, described = _elements(job), _described(job)
        explained = explain_sum(
            described, index, (0, 1), lambda axis: "sigma_reach" if axis in "xy" else "sigma_follow"
        )
        own = elements.element_at(*explained.pixel[::-1], job.given.image.shape[:2])
        numbers = (
            each[own] for each in (elements.uniqueness, elements.distribution, elements.prior, elements.saliency)
        )
        told = "Its superpixel has U = {:.3f}, V = {:.3f} and prior {:.3f}. U·exp(−kV)·prior, rescaled, is {:.3f}."
        return explained.told(told.format(*numbers)).only_on("Original")


def _pixels(job: Job) -> np.ndarray:
    return job.stages.run(judged_pixels, job.seen)


def _elements(job: Job) -> Elements:
    found = job.stages.run(superpixels_of, _pixels(job), int(job.page.parameters["superpixels"]))
    return job.stages.run(measure, found, *(job.page.parameters[name] for name in MEASURING))


def _described(job: Job) -> PixelSum:
    widths = (job.page.parameters[name] for name in ("sigma_reach", "sigma_follow"))
    return job.stages.run(smoothing_sum, _pixels(job), _elements(job), *widths)


def _painted(elements: Elements, image: np.ndarray) -> list[Part]:
    maps = {
        "Superpixels": (elements.superpixels.stored_colours[:, : colour_channels(image)], "Mean colours"),
        "Uniqueness": (elements.uniqueness[:, None], "White is unique"),
        "Distribution": (elements.distribution[:, None], "White is widespread"),
        "Prior": (elements.prior[:, None], "White is likely"),
    }
    return [
        Part(name, elements.paint(rows.astype(np.float32), image), note=note) for name, (rows, note) in maps.items()
    ]
