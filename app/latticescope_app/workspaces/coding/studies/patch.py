"""The photo's patches, coded on a codebook that is learnt from them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from latticescope.coding import Recipe, learn_codebook
from latticescope.coding.descriptors import Patches, as_grey
from latticescope.coding.model import patches_of
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.coding.settings import OWN_SLIDERS, entry, recipe_of
from latticescope_app.workspaces.coding.studies.study import Rows, Study, as_shown

_DESCRIPTORS_AN_ATOM = 50
_AVERAGED = 24


@dataclass(frozen=True, eq=False)
class CodedPhoto:
    recipe: Recipe
    grey: np.ndarray  # as it was described
    patches: Patches
    codebook: np.ndarray
    codes: csr_array

    def strongest(self, patch: int) -> tuple[np.ndarray, np.ndarray]:
        """Its atoms and their coefficients, by magnitude."""
        own = slice(*self.codes.indptr[patch : patch + 2])
        order = np.argsort(-np.abs(self.codes.data[own]), kind="stable")
        return self.codes.indices[own][order], self.codes.data[own][order]

    def firing(self, atom: int) -> np.ndarray:
        return self.codes[:, [atom]].toarray()[:, 0]

    def look_of(self, atom: int) -> np.ndarray:
        """The patches that use it most, summed by their coefficients."""
        firing, size = self.firing(atom), self.patches.size
        users = np.argsort(-np.abs(firing))[:_AVERAGED]
        lefts, tops = self.patches.corners[users].T
        return np.einsum("n,nyx->yx", firing[users], sliding_window_view(self.grey, (size, size))[tops, lefts])

    def chosen_atom(self, page: Page, patch: int) -> int:
        if page.view["atom"] >= 0:
            return entry(page, "atom", len(self.codebook))
        return int(next(iter(self.strongest(patch)[0]), 0))


class PatchStudy(Study):
    choices: ClassVar = ("descriptor", "coding", "learner")

    def sliders(self, page: Page) -> Collection[str]:
        return "atoms", *OWN_SLIDERS[page.view["coding"]], "patch_size", "patch_step", "longest_side"

    def compute(self, page: Page, photo: Photo, stages: Stages) -> tuple[CodedPhoto, tuple[str, ...]]:
        coded = coded_photo(page, photo, stages)
        count = coded.codes.shape[0]
        return coded, (f"{count:,} patches", f"{coded.codes.nnz / count:.1f} of {len(coded.codebook):,} atoms each")

    def table(self, page: Page, findings: CodedPhoto) -> Rows:
        codes = findings.codes.tocoo()
        yield "left", "top", "atom", "coefficient"
        yield from zip(*findings.patches.corners[codes.row].T, codes.col, codes.data, strict=True)


def coded_photo(page: Page, photo: Photo, stages: Stages) -> CodedPhoto:
    recipe = recipe_of(page).checked()
    grey = stages.run(_grey, photo, recipe.longest_side)
    patches = stages.run(patches_of, grey, recipe.for_describing)
    if (count := len(patches.descriptors)) < 2:
        raise ValueError(f"{photo.source.label} has room for only one patch. Use a smaller patch or a larger photo.")
    recipe = recipe._replace(atoms=min(recipe.atoms, count), neighbours=min(recipe.neighbours, count))
    sparsity = recipe.sparsity if recipe.learner == "dictionary" else 1
    return stages.run(
        _coded, recipe, grey, patches, stages.run(_learnt, patches, recipe.atoms, recipe.learner, sparsity)
    )


def _grey(photo: Photo, longest_side: int) -> np.ndarray:
    return as_grey(as_shown(photo), longest_side)


def _learnt(patches: Patches, atoms: int, learner: str, sparsity: float) -> np.ndarray:
    chosen = np.random.default_rng(0).permutation(len(patches.descriptors))[: _DESCRIPTORS_AN_ATOM * atoms]
    return learn_codebook(patches.descriptors[chosen], atoms, learner, sparsity=sparsity)


def _coded(recipe: Recipe, grey: np.ndarray, patches: Patches, codebook: np.ndarray) -> CodedPhoto:
    return CodedPhoto(recipe, grey, patches, codebook, recipe.coder(codebook)(patches.descriptors))
