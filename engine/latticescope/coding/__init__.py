"""Codes on a codebook (VQ, sparse coding, LCC and LLC), and image classification with them."""

from typing import TYPE_CHECKING, Any

from latticescope.coding.codebooks import learn_codebook
from latticescope.coding.codes import encode, lattice_code
from latticescope.coding.descriptors import describe
from latticescope.coding.folders import read_classes
from latticescope.coding.generated import textures
from latticescope.coding.model import ImageModel, load_classifier
from latticescope.coding.pooling import pool
from latticescope.coding.recipe import Recipe
from latticescope.coding.training import CLASSIFY_IMAGES, Examples, train

if TYPE_CHECKING:
    from latticescope.coding.estimator import PyramidClassifier

__all__ = [
    "CLASSIFY_IMAGES",
    "Examples",
    "ImageModel",
    "PyramidClassifier",
    "Recipe",
    "describe",
    "encode",
    "lattice_code",
    "learn_codebook",
    "load_classifier",
    "pool",
    "read_classes",
    "textures",
    "train",
]


def __getattr__(name: str) -> Any:
    """Importing scikit-learn takes most of a second."""
    if name != "PyramidClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from latticescope.coding.estimator import PyramidClassifier

    return PyramidClassifier
