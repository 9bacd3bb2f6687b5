"""The Dilation workspace: one photo and one probe, and a study for each topic."""

import csv
from collections.abc import Collection
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latticescope import io
from latticescope.convolution.stacks import apply_layer
from latticescope.convolution.usage import trace
from latticescope.operators import Operator, Probe, Stages, resolve
from latticescope_app.document.page import Page, Source
from latticescope_app.views.photo_workspace import PhotoWorkspace
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies import STUDIES
from latticescope_app.workspaces.dilation.studies.layers import stack_of
from latticescope_app.workspaces.dilation.studies.study import Explanation, Found, Study

# `centre` is in fractions of the photo. While `follow` is 1 the camera goes to the pinned pixel instead.
_FRAMING: dict[str, Any] = {"zoom": 1.0, "centre": [0.5, 0.5], "follow": 1}

SLIDERS = tuple(each for study in STUDIES.values() for each in study.sliders)
PARAMETERS = (*SLIDERS, *(each for study in STUDIES.values() for each in study.others))
CHOICES = {
    "topic": {name: study.tip for name, study in STUDIES.items()},
    **{key: options for study in STUDIES.values() for key, options in study.choices.items()},
}


def study_of(page: Page) -> Study:
    return STUDIES[page.view["topic"]]


def _run(image: np.ndarray, **parameters: float) -> np.ndarray:
    for layer in stack_of(parameters, "A"):
        image = apply_layer(image, layer)
    return image


def _probe(image: np.ndarray, index: int, **parameters: float) -> Probe:
    """Each pixel's share of the paths to stack A's output."""
    layers, pixel = stack_of(parameters, "A"), divmod(index, image.shape[1])
    down, across = (trace(layers, size, at)[0].counts for size, at in zip(image.shape, pixel, strict=False))
    response = np.outer(down.astype(np.float32), across.astype(np.float32)).ravel()
    return Probe.from_response(index, response, np.array(pixel[::-1], float), ("x", "y"))


class DilationWorkspace(PhotoWorkspace):
    name, title, place = "dilation", "Dilation", 6
    operator = Operator(name="stack", parameters=PARAMETERS, run=_run, probe=_probe)
    export_suffixes, export_tag = (*io.IMAGE_WRITE_SUFFIXES, ".csv"), "dilation"
    default_view: ClassVar = {
        **{key: next(iter(options)) for key, options in CHOICES.items()},
        **{key: value for study in STUDIES.values() for key, value in study.view.items()},
        **_FRAMING,
    }
    choices = CHOICES
    framing = tuple(_FRAMING)
    sliders = SLIDERS

    def load(self, source: Source) -> Scene:
        return Scene.read(source)

    def prepare(self, given: Scene) -> None:
        _ = given.picture, given.colours

    def new_page(self, given: Scene, previous: Page | None) -> Page:
        across, down = self.first_place(given)
        return Page(
            given.source,
            previous.parameters if previous else resolve(PARAMETERS, {}),
            probe=given.index(across * given.width, down * given.height),
            view={**(previous.view if previous else self.default_view), **_FRAMING, "centre": [across, down]},
        )

    def sliders_in_use(self, page: Page, given: Scene) -> Collection[str]:
        return study_of(page).sliders_in_use(page)

    def wanted(self, page: Page) -> object:
        return page.source, page.view["topic"], study_of(page).wanted(page)

    def draft(self, page: Page, given: Scene) -> Found | None:
        drafted = study_of(page).draft(page, given)
        return drafted and Found(page=page, facts=("Draft", *drafted[1]), findings=drafted[0], is_draft=True)

    def compute(self, page: Page, given: Scene, stages: Stages) -> Found:
        findings, facts = study_of(page).compute(page, given, stages)
        return Found(page=page, facts=facts, findings=findings)

    def explain(self, outcome: Found, given: Scene, index: int, stages: Stages) -> Explanation:
        return Explanation(outcome, index, study_of(outcome.page).explain(outcome, given, index, stages))

    def usual_export_suffix(self, page: Page) -> str:
        return ".csv" if type(study_of(page)).picture is Study.picture else super().usual_export_suffix(page)

    def export(self, page: Page, given: Scene, stages: Stages, path: Path, *, overwrite: bool) -> None:
        """The table or the picture of the topic in view."""
        io.check_writable(path, overwrite)
        if path.suffix.lower() == ".csv":
            rows = study_of(page).table(page, given, stages)
            with io.replacing(path, overwrite=overwrite) as temporary, temporary.open("w", newline="") as file:
                csv.writer(file).writerows(rows)
        else:
            io.check_image_output(path, given.colours)
            io.write_image(path, study_of(page).picture(page, given, stages), overwrite=overwrite)

    def rehearse(self) -> None:
        image = np.random.default_rng(0).random((64, 576, 3), np.float32)  # wide enough for a picture of two levels
        scene = Scene(source=Source(), count=image.size // 3, summary="", image=image, shown_range=(0, 1))
        self.prepare(scene)
        for study in STUDIES.values():
            study.rehearse(self.new_page(scene, None), scene)

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.dilation.panel import DilationPanel

        return DilationPanel
