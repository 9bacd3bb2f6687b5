"""Non-local means, alone and beside the simpler denoisers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from latticescope.backend.devices import to_host
from latticescope.filters import NL_MEANS
from latticescope.filters.bilateral import SIGMA_SPACE, bilateral_sum, gaussian_sum
from latticescope.filters.denoising import SIGMA_SEARCH, STRENGTH, PatchSums, patch_sums
from latticescope.filters.noise import AMOUNT
from latticescope.filters.sums import Filtered, PixelSum
from latticescope.metrics import psnr, ssim
from latticescope.operators import Parameter
from latticescope.operators.images import colour_channels
from latticescope_app.document.page import Page
from latticescope_app.workspaces.filter.explanation import PixelExplanation, explain_probe, explain_sum
from latticescope_app.workspaces.filter.studies.study import Finding, Job, Study

BLUR_SPACE = replace(SIGMA_SPACE, name="blur_space", label="Gaussian space", low=0.3, high=8, default=1)
BILATERAL_SPACE = replace(SIGMA_SPACE, name="bilateral_space", label="Bilateral space", low=0.5, high=16, default=2)
BILATERAL_COLOR = replace(
    STRENGTH,
    name="bilateral_color",
    label="Bilateral colour",
    symbol="σr",
    default=3,
    help="Raising it mixes colours that differ more, as a multiple of the noise, so stronger edges blur.",
)
_GAUSSIAN, _BILATERAL, _NON_LOCAL = "Gaussian", "Bilateral", "Non-local means"


class NonLocalMeans(Study):
    name, word = _NON_LOCAL, "nl-means"
    summary = "Each pixel becomes a mean of those whose patches look like its own."
    parameters, options = (AMOUNT, *NL_MEANS.parameters), ("noise_kind",)
    parts = ("Denoised",)
    first_sight: ClassVar = {"part": "Denoised", "compare": "Wipe"}

    def compute(self, job: Job) -> Finding:
        sums = _patch_sums(job)
        return _scored(job, {"Denoised": job.stages.run(PatchSums.run, sums)}, sums)

    def explain(self, job: Job, index: int) -> PixelExplanation:
        sums = _patch_sums(job)
        explained = explain_probe(
            sums.probe(index),
            sums.first.values,
            sums.first.channels,
            job.given.shown_range,
            3 * sums.second.space.sigmas[0],
            lambda axis: SIGMA_SEARCH.name if axis in ("x", "y") else STRENGTH.name,
        )
        return explained.told(
            "p1, p2, … are the principal components of the pixel's patch. A second pass compares the patches of the "
            "first one's result, and the weights shown are through both."
        )


class Denoisers(Study):
    name, word = "Denoisers side by side", "denoisers"
    summary = "Three filters on the same noise. Difference shows what each removed, which should be only noise."
    parameters = (AMOUNT, BLUR_SPACE, BILATERAL_SPACE, BILATERAL_COLOR, *NL_MEANS.parameters)
    options, parts = ("noise_kind",), ("Noisy", _GAUSSIAN, _BILATERAL, _NON_LOCAL)

    def sliders(self, page: Page) -> Sequence[Parameter]:
        own = {_GAUSSIAN: self.parameters[1:2], _BILATERAL: self.parameters[2:4], _NON_LOCAL: NL_MEANS.parameters}
        return [AMOUNT, *own.get(page.view["part"], (*self.parameters[1:4], STRENGTH, SIGMA_SEARCH))]

    def compute(self, job: Job) -> Finding:
        sums = _patch_sums(job)
        results = {name: job.stages.run(PixelSum.run, each) for name, each in _simple_sums(job, sums.noise).items()}
        results[_NON_LOCAL] = job.stages.run(PatchSums.run, sums)
        return _scored(job, {"Noisy": Filtered(job.noisy.image, ""), **results}, sums)

    def explain(self, job: Job, index: int) -> PixelExplanation:
        places = {_GAUSSIAN: BLUR_SPACE.name, _BILATERAL: BILATERAL_SPACE.name}
        by_part = {
            name: explain_sum(
                each,
                index,
                job.given.shown_range,
                lambda axis, name=name: places[name] if axis in ("x", "y") else BILATERAL_COLOR.name,  # type: ignore[misc]
            )
            for name, each in _simple_sums(job, _patch_sums(job).noise).items()
        }
        return replace(NonLocalMeans().explain(job, index).only_on(_NON_LOCAL), by_part=by_part)


def _patch_sums(job: Job) -> PatchSums:
    noise, *settings = job.settings(NL_MEANS.parameters).values()
    return job.stages.run(patch_sums, job.resident(job.noisy.image), noise or None, *settings)


def _simple_sums(job: Job, noise: float) -> dict[str, PixelSum]:
    noisy, between = job.resident(job.noisy.image), max(job[BILATERAL_COLOR] * noise, 1e-30)
    return {
        _GAUSSIAN: job.stages.run(gaussian_sum, noisy, job[BLUR_SPACE]),
        _BILATERAL: job.stages.run(bilateral_sum, noisy, job[BILATERAL_SPACE], between),
    }


def _scored(job: Job, results: Mapping[str, Filtered], sums: PatchSums) -> Finding:
    """Only added noise has a truth to be scored against."""
    scores, parts = {}, []
    for name, result in results.items():
        note = "No noise added, so no scores" if name == "Noisy" else ""
        if job[AMOUNT]:
            scores[name] = job.stages.run(_scores, result.image, job.given.image, job.given.shown_range)
            note = "{:.2f} dB, SSIM {:.3f}".format(*scores[name])
        part = job.like_the_photo(name, result.image, note)
        parts.append(replace(part, against=job.original) if name == "Noisy" else part)
    how = "assumed" if job.page.parameters["noise"] else "estimated"
    return Finding(job.noisy, parts, list(results.values())[-1], (f"noise {how} at {sums.noise:.3g}",), scores)


def _scores(result: np.ndarray, clean: np.ndarray, shown_range: tuple[float, float]) -> tuple[float, float]:
    black, white = shown_range
    pair = [to_host(each)[..., : colour_channels(clean)] for each in (result, clean)]
    if shown_range != (0, 1):
        pair = [(each - black) / (white - black) for each in pair]
    return psnr(*pair), ssim(*pair)
