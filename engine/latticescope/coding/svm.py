"""One-versus-rest support vector machines. scikit-learn trains them, and is not needed to use them."""

from dataclasses import dataclass, replace

import numpy as np

from latticescope.backend import cpu
from latticescope.coding.products import intersections
from latticescope.operators import checkpoint, report

KERNELS = ("linear", "intersection")

_FOLDS = 5
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Svm:
    """Class c scores Σ_i duals[i, c]·κ(z, vectors[i]) + biases[c]."""

    kernel: str
    vectors: np.ndarray  # (s, features)
    duals: np.ndarray  # (s, classes)
    biases: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(n, classes); the highest wins."""
        return self.likeness(features) @ self.duals + self.biases

    def likeness(self, features: np.ndarray) -> np.ndarray:
        """(n, s) κ. For a few images, waking the BLAS's threads would cost more than the products."""
        if self.kernel == "linear":
            return np.einsum("ij,kj->ik", features, self.vectors)
        return intersections(features, self.vectors)

    def compact(self) -> "Svm":
        """The same scores from the fewest vectors: the support vectors, or if linear each class's w = Σ a_i·z_i."""
        if self.kernel == "linear":
            return replace(self, vectors=self.duals.T @ self.vectors, duals=np.eye(len(self.biases), dtype=np.float32))
        supports = self.duals.any(axis=1)
        return replace(self, vectors=self.vectors[supports], duals=self.duals[supports])

    def evidence(self, features: np.ndarray, chosen: int) -> np.ndarray:
        """Each feature's part in one image's score for a class. With the bias, they sum to it."""
        duals = self.duals[:, chosen]
        if self.kernel == "linear":
            return features * (duals @ self.vectors)
        return duals[duals != 0] @ np.minimum(features, self.vectors[duals != 0])


def gram_matrix(features: np.ndarray, kernel: str) -> np.ndarray:
    """κ of every pair, each worked out once."""
    count = len(features)
    cpu.require_memory(24.0 * count**2, f"An SVM on {count:,} images")
    gram = np.empty((count, count))
    for first in range(0, count, _ROWS_AT_ONCE):
        report("Comparing the images", (first / count) ** 2)
        stop = first + _ROWS_AT_ONCE
        rows, earlier = features[first:stop], features[:stop]
        gram[first:stop, :stop] = rows @ earlier.T if kernel == "linear" else intersections(rows, earlier)
        gram[:stop, first:stop] = gram[first:stop, :stop].T
    return gram


def train_svm(features: np.ndarray, gram: np.ndarray, targets: np.ndarray, kernel: str, cost: float) -> Svm:
    """`targets` number the classes from 0."""
    report("Training the SVM", 0)
    return Svm(kernel, features, *_fit(gram, targets, cost))


def cross_validated(gram: np.ndarray, targets: np.ndarray, cost: float) -> np.ndarray:
    """Each image's class by an SVM that did not train on it, or −1 where it is its class's only image."""
    ranks = np.argsort(np.argsort(targets, kind="stable"))
    folds, predicted = np.where(np.bincount(targets)[targets] > 1, ranks % _FOLDS, -1), np.full(len(targets), -1)
    for fold in np.unique(folds[folds >= 0]):
        report("Cross-validating", fold / _FOLDS)
        held = folds == fold
        duals, biases = _fit(gram[np.ix_(~held, ~held)], targets[~held], cost)
        predicted[held] = (gram[np.ix_(held, ~held)] @ duals + biases).argmax(axis=1)
    return predicted


def _fit(gram: np.ndarray, targets: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.svm import SVC

    classes = targets.max() + 1
    duals, biases = np.zeros((len(targets), classes), np.float32), np.zeros(classes, np.float32)
    for chosen in range(classes):
        checkpoint()
        machine = SVC(C=cost, kernel="precomputed").fit(gram, targets == chosen)
        duals[machine.support_, chosen], biases[chosen] = machine.dual_coef_[0], machine.intercept_[0]
    return duals, biases
