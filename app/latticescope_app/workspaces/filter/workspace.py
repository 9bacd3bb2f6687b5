"""What the Filter workspace computes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from latticescope import io
from latticescope.backend import cpu
from latticescope.backend.devices import Device, device_of, to_host
from latticescope.filters.bilateral import SIGMA_COLOR
from latticescope.filters.custom import WIDTHS
from latticescope.filters.noise import AMOUNT
from latticescope.filters.sums import Filtered
from latticescope.filters.upsampling import require_same_proportions
from latticescope.gauss.exact import exact_means
from latticescope.metrics import psnr
from latticescope.operators import Parameter, Stages, checkpoint, resolve
from latticescope.operators.images import value_range
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import device_for, on_best_device
from latticescope_app.document.workspace import Outcome, Workspace
from latticescope_app.views import photo
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.filter.explanation import PixelExplanation
from latticescope_app.workspaces.filter.inputs import ROLES, SAMPLES, Photo, read_coarse
from latticescope_app.workspaces.filter.settings import CAMERA, CHOICES, DEFAULT_VIEW, OPERATOR, study_of
from latticescope_app.workspaces.filter.studies import STUDIES
from latticescope_app.workspaces.filter.studies.study import Finding, Job, OneSum, Part

_ASSESSED_PIXELS = 400
_PINNED_FROM_SIGMAS = 12  # across a photo. On a smaller one, the probe's circle would hide much of the result
_ROUNDING = 1e-5  # by which a mean may overstep its values
_IN_THE_IMAGE_S_UNIT = SIGMA_COLOR, *(WIDTHS[name] for name in ("red", "green", "blue", "edges"))
_SAMPLE_PROBES = {"astronaut": (0.612, 0.612)}  # (across, down); on an edge, where the weights have a shape


@dataclass(frozen=True, eq=False, kw_only=True)
class FilteredPhoto(Outcome):
    finding: Finding
    pictures: Mapping[Part, Picture]
    resolved: Mapping[str, str] = field(default_factory=dict)

    @property
    def image(self) -> np.ndarray:
        return self.finding.parts[-1].image


class FilterWorkspace(Workspace):
    name, title, place = "filter", "Filter", 2
    operator = OPERATOR
    samples = SAMPLES
    suffixes = io.IMAGE_SUFFIXES
    export_suffixes, export_tag = io.IMAGE_WRITE_SUFFIXES, "filtered"
    default_view, choices = DEFAULT_VIEW, CHOICES
    roles = ROLES
    framing = ("zoom", "centre")

    def sliders_in_use(self, page: Page, given: Photo) -> Collection[str]:
        return {each.name for each in study_of(page).sliders(page)}

    def slider_for(self, parameter: Parameter, given: Photo) -> Parameter:
        """A width in the image's own unit spans the range that is drawn."""
        span = given.shown_range[1] - given.shown_range[0]
        if span in (0, 1) or parameter not in _IN_THE_IMAGE_S_UNIT:
            return parameter
        low, default, high = (
            float(f"{each * span:.3g}") for each in (parameter.low, parameter.default, parameter.high)
        )
        return replace(parameter, low=low, default=default, high=high)

    def roles_in_use(self, page: Page) -> Collection[str]:
        return [study_of(page).role]

    def load(self, source: Source) -> Photo:
        return Photo.read(source)

    def load_attachment(self, role: str, source: Source) -> photo.Photo:
        return read_coarse(source) if role == "coarse" else Photo.read(source)

    def attach(self, page: Page, given: Photo, role: str, source: Source, stages: Stages) -> Page:
        page = super().attach(page, given, role, source, stages)
        image = self.attached(page, role, stages).image
        if role == "coarse":
            require_same_proportions(image, given.image)
        elif image.shape[:2] != given.image.shape[:2]:
            sizes = (f"{each.shape[1]} × {len(each)}" for each in (image, given.image))
            raise ValueError(
                f"The guide {source.label} is {next(sizes)} and the photo is {next(sizes)}; they must match."
            )
        return page

    def prepare(self, given: Photo) -> None:
        _ = given.picture

    def new_page(self, given: Photo, previous: Page | None) -> Page:
        """Settings that still fit stay. Noise is added to a sample, and to a user's file only when asked."""
        height, width = given.image.shape[:2]
        across, down = _SAMPLE_PROBES.get(given.source.sample, (0.6, 0.5))
        parameters = dict(previous.parameters if previous else resolve(OPERATOR.parameters, {"sigma_space": 16}))
        parameters[AMOUNT.name] = (parameters[AMOUNT.name] or AMOUNT.default) if given.source.sample else 0
        for each in (self.slider_for(each, given) for each in _IN_THE_IMAGE_S_UNIT):
            if not (previous and each.low <= parameters[each.name] <= each.high):
                parameters[each.name] = each.default
        view = {**(previous.view if previous else DEFAULT_VIEW), **CAMERA}
        is_small = min(height, width) < _PINNED_FROM_SIGMAS * parameters["sigma_space"]
        probe = None if is_small else int(down * height) * width + int(across * width)
        return Page(given.source, parameters, probe=probe, view=view)

    def wanted(self, page: Page) -> object:
        study = study_of(page)
        return page.source, page.attachments, page.parameters, study.name, [page.view.get(key) for key in study.options]

    def draft(self, page: Page, given: Photo) -> FilteredPhoto | None:
        # A draft's difference from the original would show the thinning, and not the filter.
        if (step := given.draft_step) == 1 or page.view["compare"] == "Difference" or not study_of(page).has_draft:
            return None
        if device_for(given.count) is not cpu:
            return None
        return replace(
            _outcome(Job(page, given, Stages(), step=step)), facts=(f"draft at 1/{step} size",), is_draft=True
        )

    def compute(self, page: Page, given: Photo, stages: Stages) -> FilteredPhoto:
        return on_best_device(lambda device: _outcome(self._job(page, given, stages, device)), given.count, stages)

    def assess(self, outcome: FilteredPhoto, given: Photo, stages: Stages) -> str:
        if not isinstance(study := study_of(outcome.page), OneSum):
            return ""
        described = study.describe(self._job(outcome.page, given, stages))
        pixels, exact = np.random.default_rng(0).integers(given.count, size=_ASSESSED_PIXELS), []
        for some in np.array_split(pixels, _ASSESSED_PIXELS // 4):
            checkpoint()
            exact.append(exact_means(described.space, described.values, some))
        span, colours = given.shown_range[1] - given.shown_range[0], described.channels
        result = to_host(outcome.image.reshape(given.count, -1)[device_of(outcome.image).put(pixels)])
        quality = psnr(result[:, :colours] / span, np.vstack(exact)[:, :colours] / span)
        return f"about {quality:.0f} dB from exact" if quality < 100 else "exact"

    def explain(self, outcome: Outcome, given: Photo, index: int, stages: Stages) -> PixelExplanation:
        return study_of(outcome.page).explain(self._job(outcome.page, given, stages), index)

    def export(self, page: Page, given: Photo, stages: Stages, path: Path, *, overwrite: bool) -> None:
        self.export_finding(page, given, stages, path, overwrite=overwrite)

    def export_finding(self, page: Page, given: Photo, stages: Stages, path: Path, *, overwrite: bool) -> Finding:
        """Write the part that is chosen, or else the result."""
        study = study_of(page)
        io.check_writable(path, overwrite)
        is_like_the_photo = study.keeps_kind and page.view["part"] not in study.parts[:-1]
        io.check_image_output(path, given.image if is_like_the_photo else np.zeros((1, 1, 1), np.float32))
        _check_range(path, *(given.value_range if is_like_the_photo else (0, 1)))

        def job(device: Device) -> tuple[Finding, Part]:
            finding = study.compute(self._job(page, given, stages, device))
            part = next((each for each in finding.parts if each.name == page.view["part"]), finding.parts[-1])
            return finding, replace(part, image=to_host(part.image))

        finding, part = on_best_device(job, given.count, stages)
        _check_range(path, *value_range(part.image))
        io.write_image(path, part.image, like=part.like, overwrite=overwrite)
        return finding

    def rehearse(self) -> None:
        image = np.random.default_rng(0).random((16, 576, 3), np.float32)
        given = Photo(source=Source(sample="noise"), count=16 * 576, summary="", image=image, shown_range=(0, 1))
        usual, stages = self.new_page(given, None), Stages()
        # The lattice in float64 and with hashed keys, and then every filter.
        pages = [replace(usual, parameters={**usual.parameters, "sigma_color": each}) for each in (1e-4, 1e-9)]
        views = [*({"filter": name} for name in STUDIES), {"colors": "Brightness"}]
        for page in *pages, *(replace(usual, view={**usual.view, **view}) for view in views):
            self.explain(outcome := self.compute(page, given, stages), given, 0, stages)
        self.assess(outcome, given, stages)

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.filter.panel import FilterPanel

        return FilterPanel

    def _job(self, page: Page, given: Photo, stages: Stages, device: Device = cpu) -> Job:
        return Job(page, given, stages, self.attached(page, study_of(page).role, stages), device)


def _outcome(job: Job) -> FilteredPhoto:
    finding = study_of(job.page).compute(job)

    compared = [finding.before, *(each.against for each in finding.parts if each.against)]

    def picture(part: Part) -> Picture:
        if part.image is job.given.image:
            return job.given.picture
        if any(part.image is each.image for each in compared):
            return job.stages.run(Picture.of, part.image, part.shown_range)
        return Picture.of(part.image, part.shown_range, job.step)

    return FilteredPhoto(
        page=job.page,
        facts=(*_work_of(finding.filtered), *finding.remarks),
        finding=finding,
        pictures={each: picture(each) for each in (*compared, *finding.parts)},
        resolved={"method": finding.filtered.method},
    )


def _work_of(filtered: Filtered) -> tuple[str, ...]:
    if not filtered.work:
        return ()
    return (f"{filtered.work:,} vertices" if filtered.method == "lattice" else f"window of {filtered.work:,} terms",)


def _check_range(path: Path, low: float, high: float) -> None:
    if not (low > -_ROUNDING and high < 1 + _ROUNDING):
        photo.check_range(path, low, high)
