"""The Coding workspace: one photo and one probe, and a study for each topic."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latticescope import io
from latticescope.coding import CLASSIFY_IMAGES, encode, lattice_code, train
from latticescope.coding.model import SUFFIX, check_model_output
from latticescope.coding.products import intersections
from latticescope.coding.tables import write_table
from latticescope.io.errors import output_suffix
from latticescope.operators import Operator, Stages, resolve
from latticescope_app.document.page import Page
from latticescope_app.views.photo import Photo
from latticescope_app.views.photo_workspace import PhotoWorkspace
from latticescope_app.workspaces.coding.settings import CHOICES, DEFAULT_VIEW, FRAMING, SLIDERS, recipe_of
from latticescope_app.workspaces.coding.studies import study_of
from latticescope_app.workspaces.coding.studies.classifier import images_of, training_of
from latticescope_app.workspaces.coding.studies.study import Found, index_of


def _without_lessons(function: Callable[..., Any], *inputs: Any, **parameters: float) -> Any:
    """The page also keeps sliders that the classifier does not have."""
    return function(*inputs, **{each.name: parameters[each.name] for each in CLASSIFY_IMAGES.parameters})


class CodingWorkspace(PhotoWorkspace):
    name, title, place = "coding", "Coding", 7
    operator = Operator(
        name="coding",
        parameters=SLIDERS,
        run=partial(_without_lessons, CLASSIFY_IMAGES.run),
        probe=partial(_without_lessons, CLASSIFY_IMAGES.probe),
    )
    export_suffixes, export_tag = (".csv", SUFFIX), "coding"
    default_view: ClassVar = DEFAULT_VIEW
    choices = CHOICES
    framing = tuple(FRAMING)

    def prepare(self, given: Photo) -> None:
        """Each topic shrinks the photo for itself."""

    def new_page(self, given: Photo, previous: Page | None) -> Page:
        return Page(
            given.source,
            previous.parameters if previous else resolve(SLIDERS, {}),
            probe=index_of(given, np.array(self.first_place(given))),
            view={**previous.view, "atom": -1} if previous else DEFAULT_VIEW,
        )

    def sliders_in_use(self, page: Page, given: Photo) -> Collection[str]:
        return study_of(page).sliders(page)

    def wanted(self, page: Page) -> object:
        return page.source, page.view["topic"], study_of(page).wanted(page)

    def lasting(self, page: Page) -> object:
        return training_of(page) if page.view["topic"] == "Classifier" else None

    def compute(self, page: Page, given: Photo, stages: Stages) -> Found:
        findings, facts = study_of(page).compute(page, given, stages)
        return Found(page=page, facts=facts, findings=findings)

    def explain(self, outcome: Found, given: Photo, index: int, stages: Stages) -> int:
        """The findings hold every patch's code already."""
        return index

    def usual_export_suffix(self, page: Page) -> str:
        is_about_one_model = page.view["topic"] == "Classifier" and page.view["report"] in ("Confusion", "Decision")
        return SUFFIX if is_about_one_model else ".csv"

    def export(self, page: Page, given: Photo, stages: Stages, path: Path, *, overwrite: bool) -> None:
        """The numbers of the topic in view, or the classifier."""
        if output_suffix(path, self.export_suffixes) == SUFFIX:
            check_model_output(path, overwrite)
            train(images_of(page, stages).whole, recipe_of(page), stages).model.save(path, overwrite=overwrite)
        else:
            io.check_writable(path, overwrite)
            rows = study_of(page).table(page, self.compute(page, given, stages).findings)
            write_table(path, rows, overwrite=overwrite)

    def rehearse(self) -> None:
        points = np.random.default_rng(0).random((8, 3))
        for rows in points, points.astype(np.float32):
            for method in "llc", "sparse":
                encode(rows, rows, method)
        lattice_code(points, 1)
        intersections(points, points)

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.coding.panel import CodingPanel

        return CodingPanel
