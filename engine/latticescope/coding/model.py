"""A trained classifier: from images to pyramids to classes, and its file."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import scipy

from latticescope import io
from latticescope.backend import cpu
from latticescope.coding.codes import Coder
from latticescope.coding.descriptors import LAYOUTS, Patches, describe
from latticescope.coding.pooling import CELLS, cells_of, features_of, pool, pyramid_vector
from latticescope.coding.recipe import Recipe
from latticescope.coding.svm import Svm
from latticescope.io.errors import AnyPath, output_suffix
from latticescope.operators import checkpoint, report
from latticescope.operators.progress import hushed

Result = TypeVar("Result")
Images = Sequence[Any]  # each an array or a file's path

SUFFIX = ".safetensors"
VERSION = 1  # of what the file's numbers mean, the descriptors included

_KIND = "image_classifier"
_SVM_TENSORS = ("vectors", "duals", "biases")
_IMAGES_AT_ONCE = 64
_NAMED = 10  # files in one message


def pixels_of(image: Any) -> np.ndarray:
    return io.read_image(image) if _is_file(image) else image


def _is_file(image: Any) -> bool:
    return isinstance(image, str | os.PathLike)


def patches_of(image: Any, recipe: Recipe) -> Patches:
    checkpoint()
    try:
        return describe(
            pixels_of(image),
            recipe.descriptor,
            patch_size=recipe.patch_size,
            patch_step=recipe.patch_step,
            longest_side=recipe.longest_side,
        )
    except ValueError as error:
        raise ValueError(f"Cannot use {image}. {error}" if _is_file(image) else str(error)) from None


def over_images(step: str, function: Callable[[Any], Result], images: Images) -> Iterator[Result]:
    """An image for each thread, so that only a few are in memory at a time."""
    for first in range(0, len(images), _IMAGES_AT_ONCE):
        report(step, first / len(images))
        yield from cpu.each(function, images[first : first + _IMAGES_AT_ONCE])


@contextmanager
def naming_the_unusable(images: Images, recipe: Recipe) -> Iterator[None]:
    """If a file fails the block, the error names the others that would, so that each does not cost another run."""

    def fault(path: AnyPath) -> str:
        try:
            patches_of(path, recipe)
        except (OSError, ValueError) as error:
            return str(error)
        return ""

    try:
        yield
    except (OSError, ValueError) as error:
        paths = [each for each in images if _is_file(each)]
        if any(str(path) in str(error) for path in paths):
            faults = zip(paths, over_images("Checking the other images", fault, paths), strict=True)
            if others := [str(path) for path, each in faults if each not in ("", str(error))]:
                names = ", ".join(others[:_NAMED]) + ", …" * (len(others) > _NAMED)
                raise type(error)(f"{error} {len(others):,} more cannot be used either: {names}") from None
        raise


def pyramids(images: Images, coder: Coder, recipe: Recipe) -> np.ndarray:
    """(n, 21·atoms) float32."""

    def pyramid(image: Any) -> np.ndarray:
        patches = patches_of(image, recipe)
        return pyramid_vector(coder(patches.descriptors), patches.places, recipe.pooling, recipe.kernel)

    width = CELLS * len(coder.atoms)
    cpu.require_memory(4.0 * len(images) * width, f"Pooling {len(images):,} images")
    return np.fromiter(over_images("Coding the images", pyramid, images), (np.float32, width), len(images))


@dataclass(frozen=True, eq=False)
class Decision:
    patches: Patches
    scores: np.ndarray  # (classes,)
    chosen: int  # the class that `evidence` is about
    evidence: np.ndarray  # (patches,) each one's part in that class's score


@dataclass(frozen=True, eq=False)
class ImageModel:
    recipe: Recipe
    classes: np.ndarray  # their names, or whatever the labels were
    codebook: np.ndarray
    svm: Svm

    @cached_property
    def coder(self) -> Coder:
        return self.recipe.coder(self.codebook)

    def scores(self, images: Images) -> np.ndarray:
        """(n, classes). Above 0, a class's SVM takes the image for its own."""
        given, scores = as_images(images), [np.empty((0, len(self.classes)), np.float32)]
        for first in range(0, len(given), _IMAGES_AT_ONCE):
            report("Labelling the images", first / len(given))
            with hushed():
                scores.append(
                    self.svm.scores(pyramids(given[first : first + _IMAGES_AT_ONCE], self.coder, self.recipe))
                )
        return np.vstack(scores)

    def predict(self, images: Images) -> np.ndarray:
        return self.classes[self.scores(images).argmax(axis=1)]

    def decide(self, image: Any, chosen: int | None = None) -> Decision:
        """Hands each feature's evidence for a class, by default the winner, back to the patches that made it."""
        patches, pooling = patches_of(image, self.recipe), self.recipe.pooling
        codes, places = self.coder(patches.descriptors), patches.places
        features = pyramid_vector(codes, places, pooling, self.recipe.kernel)
        scores = self.svm.scores(features[None])[0]
        chosen = int(scores.argmax()) if chosen is None else chosen
        slots, values = features_of(codes, cells_of(places)), np.abs(codes.data) if pooling == "max" else codes.data
        parts = np.abs(values) if pooling == "average" else values == pool(codes, places, pooling).ravel()[slots]
        parts = np.broadcast_to(parts, slots.shape)
        totals = np.bincount(slots.ravel(), parts.ravel(), len(features))
        given = parts * (self.svm.evidence(features, chosen) / np.where(totals, totals, 1))[slots]
        evidence = scipy.sparse.csr_array((given.sum(axis=0), codes.indices, codes.indptr), codes.shape).sum(axis=1)
        return Decision(patches, scores, chosen, evidence)

    def save(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """As safetensors, with a JSON header and a checksum. Nothing is pickled."""
        from latticescope.networks.weights import write_tensors

        check_model_output(path, overwrite)
        tensors = {"codebook": self.codebook} | {name: getattr(self.svm, name) for name in _SVM_TENSORS}
        header = {"version": VERSION, "classes": self.classes.tolist(), "recipe": self.recipe._asdict()}
        write_tensors(path, tensors, {_KIND: header}, overwrite=overwrite)


def check_model_output(path: AnyPath, overwrite: bool) -> None:
    """Raise what `ImageModel.save` would, before any training."""
    output_suffix(path, (SUFFIX,))
    io.check_writable(path, overwrite)


def load_classifier(path: AnyPath) -> ImageModel:
    """What `latticescope train` or `ImageModel.save` wrote. Raises `OSError` for any other file."""
    from latticescope.networks.weights import read_tensors

    tensors, header = read_tensors(path)
    if _KIND not in header:
        raise OSError(f"Cannot use {path}: it is a model for clouds. Give it to `latticescope segment --model`.")
    try:
        if (version := header[_KIND]["version"]) != VERSION:
            raise OSError(f"Cannot read {path}: it has version {version}, not {VERSION}. Update LatticeScope.")
        recipe, classes = Recipe(**header[_KIND]["recipe"]).checked(), np.array(header[_KIND]["classes"])
        svm = Svm(recipe.kernel, *(tensors[name] for name in _SVM_TENSORS))
        shapes = [each.shape for each in (tensors["codebook"], svm.vectors, svm.duals, svm.biases)]
        count, length = len(svm.vectors), LAYOUTS[recipe.descriptor].length
        if shapes != [(recipe.atoms, length), (count, CELLS * recipe.atoms), (count, len(classes)), classes.shape]:
            raise ValueError("its arrays do not fit its settings")
    except (KeyError, TypeError, ValueError) as error:
        raise OSError(f"Cannot read {path}: it is damaged ({error}). Train it again.") from None
    return ImageModel(recipe, classes, tensors["codebook"], svm)


def as_images(images: Images) -> list[Any]:
    """A lone image would otherwise pass for a list of its rows."""
    is_array = isinstance(images, np.ndarray) and images.dtype.kind in "biuf"
    if _is_file(images) or (is_array and _is_one_image(np.shape(images))):
        raise ValueError("images must be a list of arrays or of paths, even if there is only one.")
    return list(images)


def _is_one_image(shape: tuple[int, ...]) -> bool:
    return len(shape) < 3 or (len(shape) == 3 and shape[-1] <= 4)
