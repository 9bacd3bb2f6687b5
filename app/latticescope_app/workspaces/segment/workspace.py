"""What the Segment workspace computes."""

import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latticescope import io
from latticescope.io.class_names import NAME_SUFFIXES, NamedClass, read_class_names
from latticescope.io.masks import MASK_SUFFIXES, Mask, looks_like_mask, read_mask
from latticescope.io.outputs import AXES, KINDS, Output, read_output
from latticescope.io.samples import segmentation as examples
from latticescope.operators import Parameter, Stages, resolve
from latticescope.operators.arrays import as_unit_floats
from latticescope.points.classes import PointClass
from latticescope.segment import DENSE_CRF, SEGMENT_IMAGE
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import device_for
from latticescope_app.document.strokes import Strokes, pixels_along
from latticescope_app.document.workspace import Workspace
from latticescope_app.views import photo
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.segment import exports, pictures, settings
from latticescope_app.workspaces.segment.classes import Key, with_names
from latticescope_app.workspaces.segment.explanation import PixelExplanation, explain_pixel
from latticescope_app.workspaces.segment.outcome import Score, Segmented, Stage, energies_of
from latticescope_app.workspaces.segment.settings import GARAGE, NAMES, OUTPUT, ROLES, TRUTH, step_of
from latticescope_app.workspaces.segment.solving import Solution, Truth, key_of, solve, truth_of

_DRAFT_ABOVE_PIXELS = 1_500_000
_DRAFT_PIXELS = 300_000
_EXAMPLE_BRUSH = 3
_EXAMPLE_PROBES = {GARAGE: (126, 376), "coffee": (70, 345)}  # (x, y)
_EXAMPLE_SETTINGS = {"sigma_space": 24, "sigma_color": 0.05, "weight": 8, "weight_smooth": 2}
_FIRST_CLASSES = PointClass(1, "Background", 0), PointClass(2, "Object", 1)
_NO_CELL = [0, 0, 0]  # whether one is chosen, its true label and its predicted one


@dataclass(frozen=True, eq=False, kw_only=True)
class Photo(photo.Photo):
    drafts: Stages = field(default_factory=lambda: Stages(1 << 28))
    solved: list[object] = field(default_factory=list)  # the last CRF at full size, which needs no draft again

    @cached_property
    def draft_step(self) -> int:
        return math.ceil(math.sqrt(self.count / _DRAFT_PIXELS)) if self.count > _DRAFT_ABOVE_PIXELS else 1

    @cached_property
    def thinned(self) -> "Photo":
        image = np.ascontiguousarray(self.image[:: self.draft_step, :: self.draft_step])
        return replace(self, image=image, count=image[..., 0].size, solved=[])


class SegmentWorkspace(Workspace):
    name, title, place = "segment", "Segment", 4
    operator = replace(DENSE_CRF, parameters=settings.PARAMETERS)
    samples = (GARAGE, *io.PHOTOS)
    suffixes = io.IMAGE_SUFFIXES
    export_suffixes = tuple(dict.fromkeys(suffix for each in settings.EXPORTS.values() for suffix in each))
    export_tag = "labels"
    roles = ROLES
    is_aside = True
    default_view: ClassVar = {
        "show": "Labels", "step": settings.LAST_STEP, "cell": _NO_CELL, "kind": "auto", "axes": "auto",
        "tool": "Brush", "chosen": 1, "brush": 6, "export": "labels", "keep": settings.FOREGROUND,
        "more": 0, "zoom": 1.0, "centre": [0.5, 0.5],
    }  # fmt: skip
    choices: ClassVar = {
        "show": tuple(settings.VIEWS),
        "kind": KINDS,
        "axes": AXES,
        "tool": ("Brush", "Eraser", "Probe"),
        "export": tuple(settings.EXPORTS),
    }
    framing = ("zoom", "centre")

    @property
    def sliders(self) -> tuple[Parameter, ...]:
        return settings.SLIDERS

    def sliders_in_use(self, page: Page, given: Photo) -> Collection[str]:
        is_folded = OUTPUT not in page.attachments and not page.view["more"]
        return settings.MAIN_SLIDERS if is_folded else settings.values_of(page)

    def usual_export_tag(self, page: Page) -> str:
        return str(page.view["export"])

    def usual_export_suffix(self, page: Page) -> str:
        return settings.EXPORTS[page.view["export"]][0]

    # Inputs

    def load(self, source: Source) -> Photo:
        if source.sample != GARAGE:
            return Photo.read(source)
        image = as_unit_floats(examples.garage())
        height, width = image.shape[:2]
        summary = f"{width} × {height}, colour"
        return Photo(source=source, count=height * width, summary=summary, image=image, shown_range=(0, 1))

    def prepare(self, given: Photo) -> None:
        _ = given.picture

    def role_of(self, path: Path) -> str | None:
        suffix = path.suffix.lower()
        if suffix in (".npy", ".npz", *NAME_SUFFIXES):
            return NAMES if suffix in NAME_SUFFIXES else OUTPUT
        with suppress(OSError):  # opening it as a photo will name the cause
            if looks_like_mask(path):
                return TRUTH
        return None

    def load_attachment(self, role: str, source: Source) -> Output | Mask | tuple[NamedClass, ...]:
        if role == OUTPUT:
            return Output(source.label, examples.garage_logits()) if source.sample else read_output(source.path)
        if role == TRUTH:
            return Mask(source.label, examples.garage_truth()) if source.sample else read_mask(source.path)
        if source.sample:
            return tuple(NamedClass(*each) for each in enumerate(examples.GARAGE_CLASSES))
        if Path(source.path).suffix.lower() in MASK_SUFFIXES:  # which names nothing, and gives its colours
            mask = read_mask(source.path)
            return tuple(NamedClass(each, f"Class {each}", mask.palette.get(each)) for each in mask.numbers.tolist())
        return read_class_names(source.path)

    def attach(self, page: Page, given: Photo, role: str, source: Source, stages: Stages) -> Page:
        if source.sample and given.source.sample != GARAGE:
            raise ValueError(f"That sample belongs to the photo {GARAGE}. Choose it as the input, or open a file.")
        page = super().attach(page, given, role, source, stages)
        found = self.attached(page, role, stages)
        if role == TRUTH:
            found.require_shape(given.image.shape[:2])
        return replace(page, classes=with_names(page.classes, found)) if role == NAMES else page

    def new_page(self, given: Photo, previous: Page | None) -> Page:
        """The settings and the classes carry over to the next photo of a set."""
        sample, width = given.source.sample, given.image.shape[1]
        page = Page(given.source, resolve(settings.PARAMETERS, {}), _FIRST_CLASSES, view=self.default_view)
        if previous and previous.source.path and not sample:
            kept = {key: previous.view.get(key, page.view[key]) for key in ("kind", "axes", "brush", "export")}
            page = replace(page, parameters=previous.parameters, classes=previous.classes, view={**page.view, **kept})
            return page.with_attachment(NAMES, previous.attachments.get(NAMES))
        if sample not in examples.STROKES:
            return page
        classes, strokes, (x, y) = [], Strokes(), _EXAMPLE_PROBES[sample]
        for number, (name, lines) in enumerate(examples.STROKES[sample].items(), 1):
            classes.append(PointClass(number, name, number - 1))
            for line in lines:
                strokes = strokes.painted(pixels_along(np.array(line), _EXAMPLE_BRUSH, given.image.shape), number)
        if sample == GARAGE:
            page = replace(page, parameters=resolve(settings.PARAMETERS, _EXAMPLE_SETTINGS))
        attachments = {role: Source(sample=each.samples[0]) for role, each in ROLES.items() if sample == GARAGE}
        return replace(page, classes=tuple(classes), strokes=strokes, probe=y * width + x, attachments=attachments)

    # Results

    def wanted(self, page: Page) -> object:
        return _crf_of(page), page.strokes, page.classes, [page.view[key] for key in ("show", "step", "cell")]

    def draft(self, page: Page, given: Photo) -> Segmented | None:
        if (step := given.draft_step) == 1 or OUTPUT not in page.attachments or given.solved == [_crf_of(page)]:
            return None
        widths = {name: page.parameters[name] / step for name in ("sigma_space", "sigma_smooth")}
        small = replace(page.with_attachment(TRUTH, None), parameters={**page.parameters, **widths})
        rough = self.compute(small, given.thinned, given.drafts)
        picture, facts = replace(rough.picture, step=step), (f"draft at 1/{step} size",)
        return Segmented(page=page, facts=facts, is_draft=True, picture=picture, key=rough.key, legend=rough.legend)

    def compute(self, page: Page, given: Photo, stages: Stages) -> Segmented:
        """What is wrong with an attachment is part of the outcome, so that no earlier result stays in its place."""
        attached = partial(self.attached, page, stages=stages)
        try:
            if OUTPUT not in page.attachments and not page.strokes:
                return Segmented(
                    page=page, facts=(), picture=given.picture, key=key_of(page, attached(NAMES) or (), None)
                )
            solution = solve(page, given, attached, stages)
        except (OSError, ValueError) as error:
            return Segmented(page=page, facts=(), picture=given.picture, key=key_of(page, (), None), trouble=str(error))
        given.solved[:] = [_crf_of(page)]
        try:
            return _drawn(page, given, solution, truth_of(page, solution, attached, stages), stages)
        except (OSError, ValueError) as error:
            return replace(_drawn(page, given, solution, None, stages), trouble=str(error))

    def complete(self, outcome: Segmented, given: Photo, stages: Stages) -> Segmented | None:
        if outcome.solution is None:
            return None
        return replace(outcome, energies=stages.run(energies_of, outcome.solution.refined))

    def explain(self, outcome: Segmented, given: Photo, index: int, stages: Stages) -> PixelExplanation | None:
        return explain_pixel(outcome, index)

    def export(self, page: Page, given: Photo, stages: Stages, path: Path, *, overwrite: bool) -> None:
        def solved() -> tuple[Solution, Key]:
            attached = partial(self.attached, page, stages=stages)
            solution = solve(page, given, attached, stages)
            return solution, _key(solution, truth_of(page, solution, attached, stages))

        exports.export(page, given, solved, path, overwrite)

    def rehearse(self) -> None:
        image = np.random.default_rng(0).random((250, 250, 3), np.float32)
        strokes, device = np.zeros(image.shape[:2], np.int32), device_for(0).NAME
        strokes[0, :2] = 1, 2
        for refined in (
            DENSE_CRF.run(image, image, device=device, iterations=1),
            DENSE_CRF.run(image, image, device=device, iterations=1, kind="logits", sigma_color=1e-4),
            SEGMENT_IMAGE.run(image, strokes, device=device, rounds=2),
        ):
            Stage.of(refined, 1)
        DENSE_CRF.probe(image, image, 0, device=device)
        Picture.of(np.zeros((2, 600, 3), np.float32), (0, 1))

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.segment.panel import SegmentPanel

        return SegmentPanel


def _crf_of(page: Page) -> object:
    return page.source, page.attachments, page.parameters, page.view["kind"], page.view["axes"]


def _key(solution: Solution, truth: Truth | None) -> Key:
    return replace(solution.key, palette={**(truth.palette if truth else {}), **solution.key.palette})


def _drawn(page: Page, given: Photo, solution: Solution, truth: Truth | None, stages: Stages) -> Segmented:
    refined, step, show, key = solution.refined, step_of(page), page.view["show"], _key(solution, truth)
    stage, backdrop = stages.run(Stage.of, refined, step), stages.run(pictures.backdrop, given)
    first = stages.run(Stage.of, refined, 0) if truth or show in ("Unary", "Changes") else stage
    labels = solution.labels.take(stage.columns)
    score = Score.of(truth, labels, solution.labels.take(first.columns)) if truth else None
    if truth and page.view["cell"][0]:
        image, legend = pictures.cell_view(backdrop, labels, truth, page.view["cell"][1:], key)
    elif show == "Truth" and truth and score:
        image, legend = pictures.truth_view(backdrop, truth, score, key)
    elif show == "Changes":
        image, legend = pictures.changes_view(backdrop, stage, first, score)
    elif show == "Entropy":
        image, legend = pictures.entropy_view(backdrop, solution, stage)
    elif show in ("Unary", "Messages", "Belief"):
        own = first if show == "Unary" else stage
        shares = refined.inference.beliefs(step, unary=False) if show == "Messages" else own.beliefs
        image, legend = pictures.mixture_view(show, backdrop, solution, shares, own, key)
    else:
        image, legend = pictures.labels_view(backdrop, solution, stage, key)
    if solution.reading is None:
        pictures.with_strokes(image, page, key)
    vertices = sum(kernel.lattice.vertex_count for kernel, _ in refined.inference.terms)
    return Segmented(
        page=page,
        facts=(f"{vertices:,} vertices", *([f"mIoU {score.now.miou:.3f}"] if score else [])),
        picture=Picture.of(image, (0, 1)),
        key=key,
        legend=legend,
        solution=solution,
        columns=stage.columns,
        truth=truth,
        score=score,
        changes=(int(np.count_nonzero(score.fixed)), int(np.count_nonzero(score.broken))) if score else (0, 0),
    )
