"""From labelled images to a model: sample descriptors, learn a codebook, pool the codes and train the SVM."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from latticescope.coding.codebooks import learn_codebook
from latticescope.coding.model import (
    ImageModel,
    Images,
    as_images,
    naming_the_unusable,
    over_images,
    patches_of,
    pyramids,
)
from latticescope.coding.parameters import PARAMETERS, SPARSITY
from latticescope.coding.recipe import Recipe
from latticescope.coding.svm import Svm, cross_validated, gram_matrix, train_svm
from latticescope.operators import Operator, Probe, Stages, register
from latticescope.operators.stages import size_bytes

_SAMPLED_IMAGES, _SAMPLED_DESCRIPTORS = 500, 200_000
_DESCRIPTORS_AN_ATOM = 200


@dataclass(frozen=True, eq=False)
class Examples:
    images: list[Any]  # each an array or a file's path
    classes: np.ndarray
    targets: np.ndarray  # each image's place in `classes`

    @classmethod
    def of(cls, images: Images, labels: ArrayLike) -> "Examples":
        given, names = as_images(images), np.asarray(labels)
        if names.shape != (len(given),):
            raise ValueError(f"There are {len(given)} images, so labels must be ({len(given)},), not {names.shape}.")
        return cls(given, *np.unique(names, return_inverse=True))

    @cached_property
    def nbytes(self) -> int:
        """So that `Stages` need not walk the list each time that it counts."""
        return size_bytes(self.images)

    @property
    def labels(self) -> np.ndarray:
        return self.classes[self.targets]

    @property
    def ranks(self) -> np.ndarray:
        """Each image's place among those of its class."""
        order = np.argsort(self.targets, kind="stable")
        return np.argsort(order) - np.searchsorted(self.targets[order], self.targets)

    def split(self) -> tuple["Examples", "Examples"]:
        """Three quarters of each class to train on, and the rest to score on. Every class keeps an image to train."""
        held = self.ranks % 4 == 1
        if not held.any():
            raise ValueError("Each class has only one image, so none is left to score on. Add images.")
        return self._only(~held), self._only(held)

    def _only(self, chosen: np.ndarray) -> "Examples":
        return Examples([self.images[each] for each in np.flatnonzero(chosen)], self.classes, self.targets[chosen])


@dataclass(frozen=True, eq=False)
class Training:
    """A model, and what it took to make it."""

    examples: Examples
    recipe: Recipe
    codebook: np.ndarray
    gram: np.ndarray
    svm: Svm  # with a vector for each training image

    @cached_property
    def model(self) -> ImageModel:
        return ImageModel(self.recipe, self.examples.classes, self.codebook, self.svm.compact())

    def cross_validated(self) -> np.ndarray:
        """Each example's target by five-fold cross-validation of the SVM, or −1 for the only image of a class."""
        return cross_validated(self.gram, self.examples.targets, self.recipe.cost)


def train(examples: Examples, recipe: Recipe, stages: Stages | None = None) -> Training:
    """With `stages`, another recipe redoes only what it changes."""
    recipe, stages = recipe.checked(), stages or Stages()
    if len(examples.classes) < 2:
        raise ValueError(f"Training needs images of two classes or more, and there are {len(examples.classes)}.")
    with naming_the_unusable(examples.images, recipe):
        codebook = codebook_for(examples, recipe, stages)
        features = stages.run(_pooled, examples, codebook, recipe._replace(cost=0))
    gram = stages.run(gram_matrix, features, recipe.kernel)
    svm = train_svm(features, gram, examples.targets, recipe.kernel, recipe.cost)
    return Training(examples, recipe, codebook, gram, svm)


def codebook_for(examples: Examples, recipe: Recipe, stages: Stages) -> np.ndarray:
    recipe = recipe.checked()
    sample = stages.run(_sampled, examples, recipe.for_describing, recipe.seed)
    sparsity = recipe.sparsity if recipe.learner == "dictionary" else SPARSITY.default
    return stages.run(_learnt, sample, recipe.atoms, recipe.learner, sparsity, recipe.seed)


def _sampled(examples: Examples, recipe: Recipe, seed: int) -> np.ndarray:
    """Shuffled descriptors, about as many from each of some of the images."""
    rng = np.random.default_rng(seed)
    images = [examples.images[each] for each in rng.permutation(len(examples.images))[:_SAMPLED_IMAGES]]
    described = over_images("Describing the images", lambda image: patches_of(image, recipe).descriptors, images)
    share = _SAMPLED_DESCRIPTORS // len(images)
    return rng.permutation(np.vstack([each[rng.permutation(len(each))[:share]] for each in described]))


def _learnt(sample: np.ndarray, atoms: int, learner: str, sparsity: float, seed: int) -> np.ndarray:
    if atoms > len(sample):
        raise ValueError(
            f"{atoms:,} atoms need as many patches, and these images have {len(sample):,}. "
            "Use a smaller codebook, a smaller patch step or more images."
        )
    return learn_codebook(sample[: _DESCRIPTORS_AN_ATOM * atoms], atoms, learner, sparsity=sparsity, seed=seed)


def _pooled(examples: Examples, codebook: np.ndarray, recipe: Recipe) -> np.ndarray:
    return pyramids(examples.images, recipe.coder(codebook), recipe)


def classify_images(
    examples: Examples, queries: Images, *, stages: Stages | None = None, **settings: Any
) -> np.ndarray:
    """The labels of `queries`, having trained on `examples`. `settings` are those of a `Recipe`."""
    return train(examples, Recipe(**settings), stages).model.predict(queries)


def probe_decision(examples: Examples, queries: Images, index: int, **settings: Any) -> Probe:
    """The training images that spoke for the label of query `index`. Its position is each class's score."""
    training = train(examples, Recipe(**settings))
    svm, features = training.svm, pyramids([queries[index]], training.model.coder, training.recipe)
    terms = svm.likeness(features).T * svm.duals
    scores = terms.sum(axis=0) + svm.biases
    return Probe.from_response(index, terms[:, scores.argmax()], scores, tuple(map(str, examples.classes)))


CLASSIFY_IMAGES = register(
    Operator(name="classify_images", parameters=PARAMETERS, run=classify_images, probe=probe_decision)
)
