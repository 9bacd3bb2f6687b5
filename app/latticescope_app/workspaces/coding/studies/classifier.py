"""Training on the generated textures or the user's folder, and four reports on the result."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latticescope.coding import Examples, ImageModel, Recipe, read_classes, textures, train
from latticescope.coding.descriptors import as_grey
from latticescope.coding.folders import left_out
from latticescope.coding.model import Decision, pixels_of
from latticescope.coding.svm import KERNELS
from latticescope.coding.training import codebook_for
from latticescope.coding.trials import Timing, Trial, time_predictions, try_poolings
from latticescope.operators import Stages, report
from latticescope.operators.progress import hushed
from latticescope_app.document.page import Page
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.coding.settings import CODINGS, METHODS, OWN_SLIDERS, POOLINGS, entry, recipe_of
from latticescope_app.workspaces.coding.studies.study import Rows, Study, as_shown

GALLERY = 8  # images of the chosen cell of the confusion matrix

_THUMBNAIL_PX = 96


@dataclass(frozen=True, eq=False)
class ImageSet:
    name: str
    training: Examples
    held_out: Examples
    whole: Examples  # what an exported model learns from: all but a test folder's images
    notice: str = ""


@dataclass(frozen=True, eq=False)
class Scored:
    images: ImageSet
    model: ImageModel
    guesses: np.ndarray  # for each held-out image
    counts: np.ndarray  # (classes, classes); rows are the truth

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    def in_cell(self, truth: int, guess: int) -> np.ndarray:
        return np.flatnonzero((self.images.held_out.targets == truth) & (self.guesses == guess))


@dataclass(frozen=True, eq=False)
class Confused:
    scored: Scored
    example: int
    gallery: dict[int, np.ndarray]  # held-out images that share the example's cell


@dataclass(frozen=True, eq=False)
class Decided:
    scored: Scored
    example: int | None  # none for the photo
    grey: np.ndarray
    decision: Decision


@dataclass(frozen=True, eq=False)
class Compared:
    images: ImageSet
    trials: list[Trial]


@dataclass(frozen=True, eq=False)
class Timed:
    images: ImageSet
    timings: dict[str, list[Timing]]


class ClassifierStudy(Study):
    choices: ClassVar = ("descriptor", "coding", "learner", "pooling", "kernel")

    def sliders(self, page: Page) -> Collection[str]:
        return "atoms", *OWN_SLIDERS[page.view["coding"]], "patch_size", "patch_step", "longest_side", "cost"

    def wanted(self, page: Page) -> object:
        return training_of(page), [page.view[key] for key in ("report", "subject", "example")]

    def compute(self, page: Page, photo: Photo, stages: Stages) -> tuple[Any, tuple[str, ...]]:
        images, recipe = images_of(page, stages), recipe_of(page)
        facts: tuple[str, ...] = (
            f"{len(images.training.images):,} images to train on, {len(images.held_out.images):,} held out",
        )
        if page.view["report"] == "Compare":
            return Compared(images, _compare(images, recipe, stages)), facts
        if page.view["report"] == "Speed":
            recipes = {each: recipe._replace(kernel=each) for each in KERNELS}
            return Timed(
                images, {name: stages.run(_timed, images, each, stages) for name, each in recipes.items()}
            ), facts
        scored, example = (
            stages.run(_scored, images, recipe, stages),
            entry(page, "example", len(images.held_out.images)),
        )
        facts = (f"{scored.accuracy:.1%} right", *facts)
        if page.view["report"] == "Confusion":
            alike = scored.in_cell(images.held_out.targets[example], scored.guesses[example])
            shown = alike[np.searchsorted(alike, example) // GALLERY * GALLERY :][:GALLERY].tolist()
            gallery = {each: stages.run(_thumbnail, images.held_out, each) for each in shown}
            return Confused(scored, example, gallery), facts
        is_photo = page.view["subject"] == "Photo"
        pixels = photo.image if is_photo else pixels_of(images.held_out.images[example])
        # The label comes from the stored values, as in training and in `classify`.
        grey = as_grey(as_shown(photo) if is_photo else pixels, recipe.longest_side)
        return Decided(scored, None if is_photo else example, grey, scored.model.decide(pixels)), facts

    def table(self, page: Page, findings: Confused | Decided | Compared | Timed) -> Rows:
        match findings:
            case Confused(scored=scored):
                names = scored.model.classes.tolist()
                yield "truth", *names
                yield from ((name, *row) for name, row in zip(names, scored.counts, strict=True))
            case Decided(decision=decision):
                yield "left", "top", "evidence"
                yield from zip(*decision.patches.corners.T, decision.evidence, strict=True)
            case Compared(trials=trials):
                yield "coding", "pooling", "atoms", "accuracy", "seconds to code an image"
                yield from ((recipe.coding, recipe.pooling, recipe.atoms, *rest) for recipe, *rest in trials)
            case Timed(timings=timings):
                yield "kernel", "training images", "vectors", "seconds to score an image"
                yield from ((kernel, *each) for kernel in timings for each in timings[kernel])


def training_of(page: Page) -> object:
    """The parts of a page that its training depends on. Confusion and Decision are about the same classifier."""
    purpose = "Confusion" if page.view["report"] == "Decision" else page.view["report"]
    return page.view["folder"], page.view["reading"], recipe_of(page), purpose


def images_of(page: Page, stages: Stages) -> ImageSet:
    folder = page.view["folder"]
    return stages.run(_read, folder, page.view["reading"] if folder else 0)


def _read(folder: str, reading: int) -> ImageSet:
    if not folder:
        return ImageSet("generated textures", (whole := textures()), textures(seed=1), whole)
    report(f"Reading {Path(folder).name}", 0)
    whole, held_out = read_classes(folder)
    return ImageSet(Path(folder).name, *((whole, held_out) if held_out else whole.split()), whole, left_out(folder))


def _scored(images: ImageSet, recipe: Recipe, stages: Stages) -> Scored:
    model = train(images.training, recipe, stages).model
    guesses, counts = model.scores(images.held_out.images).argmax(axis=1), np.zeros((len(model.classes),) * 2, int)
    np.add.at(counts, (images.held_out.targets, guesses), 1)
    return Scored(images, model, guesses, counts)


def _thumbnail(examples: Examples, place: int) -> np.ndarray:
    return as_grey(pixels_of(examples.images[place]), _THUMBNAIL_PX)


def _timed(images: ImageSet, recipe: Recipe, stages: Stages) -> list[Timing]:
    return time_predictions(train(images.training, recipe, stages))


def _compare(images: ImageSet, recipe: Recipe, stages: Stages) -> list[Trial]:
    """Up to the slider's size. Each trial is remembered, so that they outlast a look at another topic."""
    sizes, trials = sorted({max(recipe.atoms // each, 2) for each in (16, 4, 1)}), []
    for done, (size, name) in enumerate(product(sizes, CODINGS)):
        report(f"Trying {name} on {size:,} atoms", done / (len(sizes) * len(CODINGS)))
        own = recipe._replace(coding=METHODS[name], pooling="auto", atoms=size, neighbours=min(recipe.neighbours, size))
        with hushed():
            codebook = codebook_for(images.training, own, stages)
            trials += stages.run(
                try_poolings, images.training, images.held_out, codebook, own, tuple(POOLINGS.values())
            )
    return trials
