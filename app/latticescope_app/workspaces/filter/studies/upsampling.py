"""Joint bilateral upsampling. The photo is the guide."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from latticescope.backend.devices import to_host
from latticescope.filters import JOINT_UPSAMPLE
from latticescope.filters.kernels.samples import cell_of
from latticescope.filters.upsampling import (
    SIGMA_CELLS,
    SIGMA_GUIDE,
    SampleSum,
    sample_places,
    sample_sum,
    without_missing,
)
from latticescope.operators import Parameter
from latticescope_app.document.page import Page
from latticescope_app.workspaces.filter.explanation import PixelExplanation, explain_probe
from latticescope_app.workspaces.filter.inputs import range_of
from latticescope_app.workspaces.filter.studies.study import Finding, Job, Part, Study

FACTOR = Parameter(
    name="factor",
    label="Thinned by",
    unit="×",
    low=2,
    high=32,
    scale="integer",
    default=8,
    help="Raising it keeps fewer samples of the example that is upsampled while no coarse image is chosen.",
)


class Upsampling(Study):
    name, word = "Joint upsampling", "upsample"
    summary = "A coarse image is enlarged with the photo as its guide. The motorcycle sample has a disparity to try."
    parameters, role = (FACTOR, *JOINT_UPSAMPLE.parameters), "coarse"
    parts, keeps_kind = ("Guide", "Coarse", "Bicubic", "Upsampled"), False

    def sliders(self, page: Page) -> Sequence[Parameter]:
        return JOINT_UPSAMPLE.parameters if self.role in page.attachments else self.parameters

    def compute(self, job: Job) -> Finding:
        (coarse, truth), described = _coarse(job), _described(job)
        filtered, size = described.run(), job.given.image.shape[:2]
        blocks, bicubic = (job.stages.run(way, _filled(job), size) for way in (_enlarged, _bicubic))
        parts = [replace(job.original, name="Guide", against=job.original), replace(coarse, image=blocks)]
        for name, image in ("Bicubic", bicubic), ("Upsampled", filtered.image):
            note = "" if truth is None else f"Mean error {job.stages.run(_mean_error, image, truth):.3g}"
            parts.append(replace(coarse, name=name, image=image, note=note))
        return Finding(parts[1], parts, filtered)

    def explain(self, job: Job, index: int) -> PixelExplanation:
        described, (height, width) = _described(job), job.given.image.shape[:2]
        probe, blocks = described.probe(index), job.stages.run(_enlarged, _filled(job), (height, width))
        cell = height / len(described.values), width / described.values.shape[1]
        explained = explain_probe(
            replace(probe, sources=described.pixels_of(probe.sources)),
            blocks,
            blocks.shape[2],
            _coarse(job)[0].shown_range,
            3 * described.space.sigmas[0] + 1.2 * cell[1],
            lambda axis: SIGMA_CELLS.name if axis in ("x", "y") else SIGMA_GUIDE.name,
            blot=int(min(cell) / 3),
        )
        told = (
            f"Each square is one of the {len(probe.sources)} samples in reach. Its colour is the guide's at its place."
        )
        return explained.told(told).only_on("Guide", "Upsampled")


def _coarse(job: Job) -> tuple[Part, np.ndarray | None]:
    """The samples, and the truth if they were taken from one."""
    if job.second is not None:
        return Part.like_that_of(
            job.second, "Coarse", job.second.image, _sized(job.second.source.label, job.second.image)
        ), None
    truth = job.given.image if job.given.disparity is None else job.given.disparity
    samples = job.stages.run(_thinned, truth, int(job[FACTOR]))
    if job.given.disparity is None:
        return job.like_the_photo("Coarse", samples, _sized("The photo", samples)), truth
    return Part("Coarse", samples, job.stages.run(range_of, samples), _sized("Disparity", samples)), truth


def _sized(name: str, image: np.ndarray) -> str:
    return f"{name}, {image.shape[1]} × {len(image)}"


def _described(job: Job) -> SampleSum:
    samples = job.resident(_coarse(job)[0].image)
    return job.stages.run(sample_sum, samples, job.seen, job[SIGMA_CELLS], job[SIGMA_GUIDE])


def _filled(job: Job) -> np.ndarray:
    """The samples on the CPU, each missing one standing for its nearest."""
    return job.stages.run(_fill, _coarse(job)[0].image)


def _fill(samples: np.ndarray) -> np.ndarray:
    return without_missing(samples)[0]


def _thinned(image: np.ndarray, factor: int) -> np.ndarray:
    rows, columns = (sample_places(-(-side // factor), side) for side in image.shape[:2])
    return image.take(rows, 0).take(columns, 1)


def _enlarged(samples: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    for axis in 1, 0:
        samples = samples.take(cell_of(np.arange(size[axis]), size[axis], samples.shape[axis]), axis)
    return samples


def _bicubic(samples: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    from latticescope.convolution.resizing import resize

    return resize(samples, size, "bicubic").clip(samples.min(), samples.max())


def _mean_error(image: np.ndarray, truth: np.ndarray) -> float:
    gaps = np.abs(to_host(image) - truth)
    return float(gaps.mean(where=np.isfinite(gaps), dtype=np.float64))
