"""The pipeline as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from latticescope.coding.model import Images, as_images, pyramids
from latticescope.coding.recipe import Recipe
from latticescope.coding.training import Examples, train

_USUAL = Recipe()


class PyramidClassifier(ClassifierMixin, BaseEstimator):
    """Dense descriptors, coded on a codebook, pooled in a spatial pyramid and classified by an SVM.

    X is a list of images of any sizes, each an array or a file's path. The parameters are a `Recipe`'s. After `fit`,
    `model_` is the `ImageModel`, which can be saved.
    """

    def __init__(
        self,
        coding: str = _USUAL.coding,
        *,
        descriptor: str = _USUAL.descriptor,
        learner: str = _USUAL.learner,
        pooling: str = _USUAL.pooling,
        kernel: str = _USUAL.kernel,
        atoms: int = _USUAL.atoms,
        neighbours: int = _USUAL.neighbours,
        sparsity: float = _USUAL.sparsity,
        locality: float = _USUAL.locality,
        patch_size: int = _USUAL.patch_size,
        patch_step: int = _USUAL.patch_step,
        longest_side: int = _USUAL.longest_side,
        cost: float = _USUAL.cost,
        random_state: int | np.random.RandomState | None = _USUAL.seed,
    ) -> None:
        self.coding, self.descriptor, self.learner, self.pooling = coding, descriptor, learner, pooling
        self.atoms, self.neighbours, self.sparsity, self.locality = atoms, neighbours, sparsity, locality
        self.patch_size, self.patch_step, self.longest_side = patch_size, patch_step, longest_side
        self.kernel, self.cost, self.random_state = kernel, cost, random_state

    def fit(self, X: Images, y: ArrayLike) -> Self:
        check_classification_targets(y)
        settings = self.get_params()
        if (seed := settings.pop("random_state")) is None or isinstance(seed, np.random.RandomState):
            seed = np.random.default_rng(seed).integers(1 << 31)
        self.model_ = train(Examples.of(X, y), Recipe(**settings, seed=seed)).model
        self.classes_ = self.model_.classes
        return self

    def decision_function(self, X: Images) -> np.ndarray:
        """(n, classes), or for two classes the (n,) scores of the second."""
        check_is_fitted(self)
        scores = self.model_.scores(X)
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self.classes_) == 2 else scores

    def predict(self, X: Images) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict(X)

    def pyramids(self, X: Images) -> np.ndarray:
        """(n, 21·atoms) features, as the SVM sees them."""
        check_is_fitted(self)
        return pyramids(as_images(X), self.model_.coder, self.model_.recipe)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array, tags.input_tags.string = False, True, True
        return tags
