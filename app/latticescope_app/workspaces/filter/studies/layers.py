"""A base and its detail."""

from typing import ClassVar

import numpy as np

from latticescope.backend.devices import to_host
from latticescope.filters import DETAILS, TONE_MAP
from latticescope.filters.layers import SIGMA_AREA, SIGMA_STOPS, tone_sum
from latticescope.filters.sums import PixelSum
from latticescope_app.workspaces.filter.explanation import PixelExplanation, explain_sum
from latticescope_app.workspaces.filter.studies.smoothing import Bilateral
from latticescope_app.workspaces.filter.studies.study import Finding, Job, Part, Study

LIGHT = {"Auto": None, "Linear": True, "Encoded": False}
_SHOWN_DETAIL_STOPS = 1.5
_SHOWN_DETAIL_SHARE = 0.125  # of the photo's range


class Details(Study):
    name, word = "Detail enhancement", "details"
    summary = "The bilateral filter gives a base. What it removed is the detail, which is added back stronger."
    parameters, options = DETAILS.parameters, Bilateral.options
    parts, has_draft = ("Original", "Base", "Detail", "Enhanced"), True

    def compute(self, job: Job) -> Finding:
        options = {key: job.option(key) for key in self.options}
        layers = DETAILS.run(job.image, **job.settings(self.parameters), **options)
        black, white = job.given.shown_range
        reach = _SHOWN_DETAIL_SHARE * (white - black)
        base, result = job.like_the_photo("Base", layers.base), job.like_the_photo("Enhanced", layers.image)
        return Finding(
            job.original, [job.original, base, Part("Detail", layers.detail, (-reach, reach)), result], layers
        )

    def explain(self, job: Job, index: int) -> PixelExplanation:
        return Bilateral().explain(job, index).told("These weights make the base.").only_on("Original", "Base")


class ToneMapping(Study):
    name, word = "Tone mapping", "tone-map"
    summary = "The base of the log brightness is compressed to fit a display, and its detail is kept."
    parameters, options = TONE_MAP.parameters, ("light", "method")
    parts, has_draft, keeps_kind = ("Original", "Base", "Detail", "Tone-mapped"), True, False
    _DIVIDERS: ClassVar = dict.fromkeys("xy", SIGMA_AREA.name)

    def compute(self, job: Job) -> Finding:
        linear = LIGHT[job.page.view["light"]]
        layers = TONE_MAP.run(job.image, **job.settings(self.parameters), linear=linear, method=job.option("method"))
        base = Part("Base", layers.base, _range_of_stops(layers.base), "In stops")
        detail = Part("Detail", layers.detail, (-_SHOWN_DETAIL_STOPS, _SHOWN_DETAIL_STOPS), "In stops")
        result = job.like_the_photo("Tone-mapped", layers.image)
        # It is encoded for a display, which a linear file's profile would deny, and it reaches white.
        if linear or job.given.shown_range != (0, 1) or job.given.value_range[1] > 1:
            result = Part(
                "Tone-mapped", layers.image, like=None if linear or job.given.value_range[1] > 1 else result.like
            )
        return Finding(job.original, [job.original, base, detail, result], layers)

    def explain(self, job: Job, index: int) -> PixelExplanation:
        settings = job[SIGMA_AREA], job[SIGMA_STOPS], LIGHT[job.page.view["light"]], job.option("method")
        described: PixelSum = job.stages.run(tone_sum, job.image, *settings)
        shown_range = _range_of_stops(described.values)
        explained = explain_sum(described, index, shown_range, lambda axis: self._DIVIDERS.get(axis, SIGMA_STOPS.name))
        return explained.told("These weights make the base, in stops.").only_on("Original", "Base")


def _range_of_stops(stops: np.ndarray) -> tuple[float, float]:
    """Without the darkest hundredth, as black lies any number of stops down."""
    step = -(-max(stops.shape) // 128)
    low, high = np.percentile(to_host(stops[::step, ::step]), (1, 100)).tolist()
    return min(low, high - 1), high
