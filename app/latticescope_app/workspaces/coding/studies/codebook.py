"""The three learners, round by round."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from latticescope.coding import encode
from latticescope.coding.codebooks import LEARNERS, codebook_steps
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.coding.studies.manifolds import Manifold, manifold_of
from latticescope_app.workspaces.coding.studies.study import Rows, Study


class Course(NamedTuple):
    atoms: np.ndarray  # (rounds + 1, atoms, 2 or 3), projected if they were learnt on the photo's descriptors
    losses: np.ndarray  # (rounds + 1,) the mean of what the learner lowers


@dataclass(frozen=True, eq=False)
class Learning:
    manifold: Manifold
    courses: dict[str, Course]


class CodebookStudy(Study):
    choices: ClassVar = ("shape",)

    def sliders(self, page: Page) -> Collection[str]:
        return "plane_atoms", "plane_sparsity"

    def compute(self, page: Page, photo: Photo, stages: Stages) -> tuple[Learning, tuple[str, ...]]:
        manifold, sparsity = manifold_of(page, photo, stages), page.parameters["plane_sparsity"]
        size = min(int(page.parameters["plane_atoms"]), len(manifold.samples))
        courses = {
            each: stages.run(_course, manifold, size, each, sparsity if each == "dictionary" else 1)
            for each in LEARNERS
        }
        return Learning(manifold, courses), (f"{len(manifold.samples):,} descriptors",)

    def table(self, page: Page, findings: Learning) -> Rows:
        yield "round", *findings.courses
        for done, losses in enumerate(zip(*(each.losses for each in findings.courses.values()), strict=True)):
            yield done, *losses


def _course(manifold: Manifold, size: int, learner: str, sparsity: float) -> Course:
    rows = (manifold.patches.descriptors if manifold.patches else manifold.samples).astype(np.float32)
    steps, losses = np.array(list(codebook_steps(rows, size, learner, sparsity=sparsity))), []
    method = {"k-means": "vq", "dictionary": "sparse", "incremental": "llc"}[learner]
    for atoms in steps:
        codes = encode(rows, atoms, method, penalty=sparsity, neighbours=min(5, size))
        squares = np.square(rows - codes @ atoms).sum(dtype=np.float64)
        losses.append(
            (squares / 2 + sparsity * np.abs(codes.data).sum() if method == "sparse" else squares) / len(rows)
        )
    if manifold.projection:
        steps = (steps - manifold.projection[0]) @ manifold.projection[1]
    return Course(steps, np.array(losses))
