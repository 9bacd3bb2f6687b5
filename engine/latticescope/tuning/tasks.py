"""The operators that can be tuned: the files that each takes, and what is scored."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from latticescope import filters, io
from latticescope.backend.devices import device_named, to_host
from latticescope.coding import CLASSIFY_IMAGES
from latticescope.filters.clouds import BILATERAL_CLOUD
from latticescope.filters.custom import USUAL_FEATURES, WIDTHS
from latticescope.io.masks import MASK_SUFFIXES
from latticescope.io.outputs import OUTPUT_SUFFIXES
from latticescope.operators import Operator, Parameter, Stages
from latticescope.operators.arrays import as_unit_floats
from latticescope.segment import DENSE_CRF, SEGMENT_CLOUD, SEGMENT_IMAGE
from latticescope.tuning import cases
from latticescope.tuning.cases import Case, Options
from latticescope.tuning.folding import refined_labels
from latticescope.tuning.scores import IMAGE_SCORES, LABEL_SCORES

Settings = Mapping[str, float]

INPUTS, OUTPUTS, STROKES, GUIDES, TRUTH = "inputs", "outputs", "strokes", "guides", "truth"
_IMAGES = io.IMAGE_SUFFIXES
_SALIENT = 0.5
_CODING_PARAMETERS = {"llc": "neighbours", "sparse": "sparsity", "lcc": "locality"}


def _filtered(operator: Operator, case: Case, settings: Settings, stages: Stages, device: str) -> np.ndarray:
    put = device_named(device).put
    guides = {name: put(each) for name, each in case.keywords.items()}
    return to_host(operator.run(*map(put, case.inputs), **guides, **settings).image)


def _salient(*job: Any) -> np.ndarray:
    return (_filtered(*job) > _SALIENT).astype(np.uint8)


def _refined(operator: Operator, case: Case, settings: Settings, stages: Stages, device: str) -> np.ndarray:
    return to_host(refined_labels(case, settings, stages, device))


def _painted(operator: Operator, case: Case, settings: Settings, stages: Stages, device: str) -> np.ndarray:
    labels = operator.run(*case.inputs, stages=stages, device=device, **settings).labels
    return labels() if callable(labels) else labels


def _smoothed(operator: Operator, case: Case, settings: Settings, stages: Stages, device: str) -> np.ndarray:
    return as_unit_floats(operator.run(*case.inputs, stages=stages, device=device, **settings).cloud.rgb)


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    operator: Operator
    roles: Mapping[str, tuple[str, ...]]  # each folder's suffixes, with the inputs first
    load: Callable[..., Case] | None  # of the options and each role's file. None if it learns from all items at once
    apply: Callable[..., np.ndarray] = _filtered
    scores: tuple[str, ...] = IMAGE_SCORES  # the usual one first
    nothing: str = "the input"  # what doing nothing gives
    shared: tuple[str, ...] = ()  # parameters that are dear to change, so that a round of trials shares them
    options: tuple[str, ...] = ()  # those of `Options` that it heeds

    @property
    def learns(self) -> bool:
        return self.load is None

    def parameters(self, options: Options) -> dict[str, Parameter]:
        """Those that have an effect."""
        idle = {each.name for name, each in WIDTHS.items() if name not in USUAL_FEATURES}
        if self.learns:
            idle = {name for coding, name in _CODING_PARAMETERS.items() if coding != options.coding}
        return {each.name: each for each in self.operator.parameters if each.name not in idle}

    def run(self, case: Case, settings: Settings | None, stages: Stages, device: str = "cpu") -> np.ndarray:
        """A result like the truth. No settings means doing nothing."""
        if settings is None:
            return case.untouched
        return case.comparable(self.apply(self.operator, case, settings, stages, device))


def _filter(name: str, title: str, operator: Operator) -> Task:
    return Task(name, title, operator, {INPUTS: _IMAGES, TRUTH: _IMAGES}, cases.restoring)


_GUIDED = {INPUTS: _IMAGES, GUIDES: _IMAGES, TRUTH: _IMAGES}
TASKS = {
    each.name: each
    for each in (
        Task(
            "crf", "Dense CRF", DENSE_CRF, {INPUTS: _IMAGES, OUTPUTS: OUTPUT_SUFFIXES, TRUTH: MASK_SUFFIXES},
            cases.refining, _refined, LABEL_SCORES, "the outputs' own labels",
            ("sigma_space", "sigma_color", "sigma_smooth"), ("ignore", "kind", "axes", "confidence", "colours"),
        ),
        Task(
            "strokes", "Strokes on photos", SEGMENT_IMAGE,
            {INPUTS: _IMAGES, STROKES: MASK_SUFFIXES, TRUTH: MASK_SUFFIXES},
            cases.painting, _painted, LABEL_SCORES, "the nearest stroke", options=("ignore", "colours"),
        ),
        Task(
            "cloud-strokes", "Strokes on clouds", SEGMENT_CLOUD,
            {INPUTS: io.CLOUD_SUFFIXES, STROKES: (".npy",), TRUTH: io.CLOUD_SUFFIXES},
            cases.painting_points, _painted, LABEL_SCORES, "the nearest stroke", ("reach",), ("ignore",),
        ),
        _filter("bilateral", "Bilateral", filters.BILATERAL),
        _filter("gaussian", "Gaussian", filters.GAUSSIAN),
        Task("joint", "Joint bilateral", filters.BILATERAL, _GUIDED, cases.guiding),
        Task("upsample", "Joint upsampling", filters.JOINT_UPSAMPLE, _GUIDED, cases.enlarging, nothing="bilinear"),
        _filter("nl-means", "Non-local means", filters.NL_MEANS),
        _filter("custom", "Custom", filters.CUSTOM),
        _filter("details", "Detail enhancement", filters.DETAILS),
        _filter("tone-map", "Tone mapping", filters.TONE_MAP),
        Task(
            "saliency", "Saliency", filters.SALIENCY, {INPUTS: _IMAGES, TRUTH: _IMAGES},
            cases.standing_out, _salient, LABEL_SCORES, "nothing salient",
        ),
        Task(
            "cloud-colours", "A cloud's colours", BILATERAL_CLOUD, dict.fromkeys((INPUTS, TRUTH), io.CLOUD_SUFFIXES),
            cases.smoothing_points, _smoothed, ("psnr",),
        ),
        Task(
            "coding", "Image classifier", CLASSIFY_IMAGES, {INPUTS: _IMAGES}, None,
            scores=("accuracy", "miou"), nothing="the commonest class", shared=("atoms", "patch_size"),
            options=("coding",),
        ),
    )
}  # fmt: skip
