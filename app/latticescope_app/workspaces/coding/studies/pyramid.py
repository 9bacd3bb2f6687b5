"""A window slides over the photo, and its pyramid is pooled both ways at each shift."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from latticescope.coding import pool
from latticescope.coding.descriptors import Patches
from latticescope.coding.model import over_images, patches_of
from latticescope.coding.pooling import FIRST_CELLS, GRIDS
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.coding.settings import OWN_SLIDERS, SHIFT
from latticescope_app.workspaces.coding.studies.patch import CodedPhoto, coded_photo
from latticescope_app.workspaces.coding.studies.study import Rows, Study

POOLINGS = ("average", "max")


@dataclass(frozen=True, eq=False)
class Pyramid:
    coded: CodedPhoto
    shift: int
    patches: Patches  # of the window
    codes: csr_array
    pooled: np.ndarray  # (shifts, poolings, 21, atoms)
    changes: np.ndarray  # (shifts, poolings, grids) ‖z − z₀‖ / ‖z₀‖


class PyramidStudy(Study):
    choices: ClassVar = ("descriptor", "coding", "learner")

    def sliders(self, page: Page) -> Collection[str]:
        return "atoms", *OWN_SLIDERS[page.view["coding"]], "patch_size", "patch_step", "longest_side", "shift"

    def compute(self, page: Page, photo: Photo, stages: Stages) -> tuple[Pyramid, tuple[str, ...]]:
        coded = coded_photo(page, photo, stages)
        pooled, changes = stages.run(_slid, coded)
        shift = min(int(page.parameters["shift"]), len(pooled) - 1)
        pyramid = Pyramid(coded, shift, *_window(coded, shift), pooled, changes)
        return pyramid, (f"21 cells × {len(coded.codebook):,} atoms = {pooled[0, 0].size:,} features",)

    def table(self, page: Page, findings: Pyramid) -> Rows:
        yield "shift", *(f"{pooling} {side}x{side}" for pooling in POOLINGS for side in GRIDS)
        for shift, changes in enumerate(findings.changes):
            yield shift, *changes.ravel()


def _furthest(coded: CodedPhoto) -> int:
    return min(int(SHIFT.high), (coded.grey.shape[1] - coded.patches.size) // 2)


def _window(coded: CodedPhoto, shift: int) -> tuple[Patches, csr_array]:
    patches = patches_of(coded.grey[:, shift : coded.grey.shape[1] - _furthest(coded) + shift], coded.recipe)
    return patches, coded.recipe.coder(coded.codebook)(patches.descriptors)


def _slid(coded: CodedPhoto) -> tuple[np.ndarray, np.ndarray]:
    def both(shift: int) -> list[np.ndarray]:
        patches, codes = _window(coded, shift)
        return [pool(codes, patches.places, each) for each in POOLINGS]

    def lengths(cells: np.ndarray) -> np.ndarray:
        return np.sqrt(np.add.reduceat(np.square(cells).sum(axis=-1), FIRST_CELLS, axis=-1))

    pooled = np.array(list(over_images("Shifting", both, range(_furthest(coded) + 1))))
    return pooled, lengths(pooled - pooled[0]) / np.maximum(lengths(pooled[0]), 1e-12)
