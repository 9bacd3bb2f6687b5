"""Measurements that compare recipes: accuracy against the time to code, and the time to predict."""

import time
from timeit import timeit
from typing import Any, NamedTuple

import numpy as np

from latticescope.backend import cpu
from latticescope.coding.model import over_images, patches_of
from latticescope.coding.pooling import CELLS, pyramid_vector
from latticescope.coding.recipe import Recipe
from latticescope.coding.svm import gram_matrix, train_svm
from latticescope.coding.training import Examples, Training

_SIZES, _QUERIES, _REPEATS = 5, 16, 9


class Trial(NamedTuple):
    recipe: Recipe
    accuracy: float
    coding_seconds: float  # for an image, on one thread


class Timing(NamedTuple):
    training_images: int
    vectors: int  # that a prediction meets
    seconds: float  # for an image, from its pyramid to its scores


def try_poolings(
    examples: Examples, held_out: Examples, codebook: np.ndarray, recipe: Recipe, poolings: tuple[str, ...]
) -> list[Trial]:
    """Each image is coded once for all `poolings`."""
    recipes = [recipe._replace(pooling=each).checked() for each in poolings]
    coder, images, seconds = recipe.coder(codebook), examples.images + held_out.images, []

    def pyramids(image: Any) -> list[np.ndarray]:
        patches, began = patches_of(image, recipe), time.thread_time()
        codes = coder(patches.descriptors)
        seconds.append(time.thread_time() - began)
        return [pyramid_vector(codes, patches.places, each.pooling, recipe.kernel) for each in recipes]

    shape, trials = (len(poolings), CELLS * len(codebook)), []
    cpu.require_memory(4.0 * len(images) * np.prod(shape), f"Pooling {len(images):,} images")
    features = np.fromiter(over_images("Coding the images", pyramids, images), (np.float32, shape), len(images))
    for place, tried in enumerate(recipes):
        known, new = np.split(features[:, place], [len(examples.images)])
        svm = train_svm(known, gram_matrix(known, recipe.kernel), examples.targets, recipe.kernel, recipe.cost)
        accuracy = float(np.mean(svm.compact().scores(new).argmax(axis=1) == held_out.targets))
        trials.append(Trial(tried, accuracy, float(np.mean(seconds))))
    return trials


def time_predictions(training: Training) -> list[Timing]:
    """With SVMs trained on more and more of each class's images."""
    examples, features, recipe, timings = training.examples, training.svm.vectors, training.recipe, []
    ranks, queries = examples.ranks, features[:_QUERIES]
    for each_class in np.unique(np.linspace(1, ranks.max() + 1, _SIZES).round()):
        used = ranks < each_class
        gram = training.gram[np.ix_(used, used)]
        svm = train_svm(features[used], gram, examples.targets[used], recipe.kernel, recipe.cost).compact()
        best = min(timeit(lambda svm=svm: svm.scores(queries), number=1) for _ in range(_REPEATS))  # type: ignore[misc]
        timings.append(Timing(int(used.sum()), len(svm.vectors), best / len(queries)))
    return timings
