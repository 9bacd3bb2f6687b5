"""Every choice that the pipeline makes."""

from numbers import Integral
from typing import NamedTuple

import numpy as np

from latticescope.coding.codebooks import LEARNERS
from latticescope.coding.codes import METHODS, Coder, require_choice
from latticescope.coding.descriptors import LAYOUTS
from latticescope.coding.parameters import (
    ATOMS,
    COST,
    LOCALITY,
    LONGEST_SIDE,
    NEIGHBOURS,
    PARAMETERS,
    PATCH_SIZE,
    PATCH_STEP,
    SPARSITY,
)
from latticescope.coding.pooling import POOLINGS
from latticescope.coding.svm import KERNELS

CHOICES = {
    "descriptor": tuple(LAYOUTS),
    "coding": METHODS,
    "learner": ("auto", *LEARNERS),
    "pooling": ("auto", *POOLINGS),
    "kernel": KERNELS,
}


class Recipe(NamedTuple):
    descriptor: str = "sift"
    coding: str = "llc"
    learner: str = "auto"  # a dictionary for sparse coding, and otherwise k-means
    pooling: str = "auto"  # max for sparse coding, whose signs mean nothing, and otherwise signed-max
    kernel: str = "linear"
    atoms: int = int(ATOMS.default)
    neighbours: int = int(NEIGHBOURS.default)
    sparsity: float = SPARSITY.default
    locality: float = LOCALITY.default
    patch_size: int = int(PATCH_SIZE.default)
    patch_step: int = int(PATCH_STEP.default)
    longest_side: int = int(LONGEST_SIDE.default)
    cost: float = COST.default
    seed: int = 0

    def checked(self) -> "Recipe":
        """In plain Python values, with `auto` resolved."""
        values = self._asdict()
        for name, options in CHOICES.items():
            require_choice(name, values[name], options)
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise ValueError(f"seed must be a whole number from 0, not {self.seed!r}.")
        values |= {each.name: each.check(values[each.name]) for each in PARAMETERS} | {"seed": int(self.seed)}
        if self.coding == "llc" and self.neighbours > self.atoms:
            raise ValueError(f"LLC cannot take {self.neighbours} neighbours from {self.atoms} atoms. Take fewer.")
        if self.learner == "auto":
            values["learner"] = "dictionary" if self.coding == "sparse" else "k-means"
        if self.pooling == "auto":
            values["pooling"] = "max" if self.coding == "sparse" else "signed-max"
        return Recipe(**values)

    @property
    def for_describing(self) -> "Recipe":
        """With all else at its default, so that recipes which describe alike are equal."""
        return Recipe(
            self.descriptor, patch_size=self.patch_size, patch_step=self.patch_step, longest_side=self.longest_side
        )

    def coder(self, codebook: np.ndarray) -> Coder:
        penalty = {"sparse": self.sparsity, "lcc": self.locality}.get(self.coding)
        return Coder(codebook, self.coding, penalty=penalty, neighbours=self.neighbours)
