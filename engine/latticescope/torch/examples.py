"""What the trainer is fed: crops of labelled scenes, or whole shapes."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from latticescope.neighbours import components, knn
from latticescope.networks.network import Inputs, has_image, inputs_of
from latticescope.networks.nodes import Readings, node_voxels
from latticescope.networks.pixels import overhead_pixels
from latticescope.networks.pyramid import sampling_ranks, stage_members, stretch_of
from latticescope.networks.settings import Description, TransformerSettings
from latticescope.torch.augment import densified, heightened, kept_share, planted, resensed, reshaped
from latticescope.torch.scenes import Labelled, Scene

_VALIDATION_CROPS = 64
_THING_GAP, _THING_WIDTH, _THING_HEIGHT, _THING_POINTS = 1.6, 24, 7, 12  # in voxels; the fewest points
_PLANTINGS = 14
_SPARSEST = 5  # voxels between points, beyond which a crop is not thinned
_CHANCE_OF_TALLER, _CHANCE_OF_DENSER = 0.3, 0.4
_DENSE_SPACING = 0.4  # voxels; more points would fill no more of them


class Example(NamedTuple):
    inputs: Inputs
    xyz: np.ndarray
    allowed: np.ndarray  # the set of classes of each row of logits, as bits
    allowed_pixels: np.ndarray | None


class Examples(Protocol):
    description: Description

    def draw(self, rng: np.random.Generator) -> Example: ...

    @property
    def validation(self) -> list[Example]: ...


def example_of(nodes: Readings, allowed: np.ndarray, description: Description) -> Example:
    settings, members = description.settings, []
    if isinstance(settings, TransformerSettings):
        members = stage_members(sampling_ranks(nodes.xyz), len(nodes), len(settings.widths))
    pixels = overhead_pixels(nodes) if has_image(settings) else None
    inputs = inputs_of(nodes, settings, members, pixels, stretch=stretch_of(nodes.xyz))
    return Example(inputs, nodes.xyz, allowed, None if pixels is None else allowed[pixels.nodes])


class Crops:
    """Discs of `nodes` nodes, around points of each class equally often."""

    def __init__(self, scenes: Sequence[Scene], description: Description, nodes: int = 4096) -> None:
        self.scenes, self.description, self._nodes = scenes, description, nodes
        self._taught = self._centres([scene.taught for scene in scenes])
        self._held_out = self._centres([scene.held_out for scene in scenes])
        if not self._taught or not self._held_out:
            raise ValueError("Too few points are labelled to learn from some and validate on others. Add clouds.")

    def draw(self, rng: np.random.Generator) -> Example:
        scene, centre = self._place(self._taught, rng)
        return self._crop(scene, scene.taught, centre, rng, augment=True)

    @cached_property
    def validation(self) -> list[Example]:
        rng = np.random.default_rng(0)
        places = [self._place(self._held_out, rng) for _ in range(_VALIDATION_CROPS)]
        return [self._crop(scene, scene.held_out, centre, rng, augment=False) for scene, centre in places]

    def _centres(self, labels: list[np.ndarray]) -> list[list[np.ndarray]]:
        """For each class that occurs, its rows in each scene."""
        rows = ([np.flatnonzero(each == 1 << bit) for each in labels] for bit in range(len(self.description.classes)))
        return [each for each in rows if any(map(len, each))]

    def _place(self, centres: list[list[np.ndarray]], rng: np.random.Generator) -> tuple[Scene, np.ndarray]:
        rows = centres[rng.integers(len(centres))]
        odds = np.array([scene.weight * len(own) ** 0.5 for scene, own in zip(self.scenes, rows, strict=True)])
        chosen = rng.choice(len(rows), p=odds / odds.sum())
        return self.scenes[chosen], self.scenes[chosen].points.xyz[rng.choice(rows[chosen])]

    def _crop(
        self, scene: Scene, labels: np.ndarray, centre: np.ndarray, rng: np.random.Generator, *, augment: bool
    ) -> Example:
        share = max(kept_share(rng), min(scene.measures[2] / _SPARSEST, 1) ** 2) if augment else 1.0
        spacing = scene.measures[2] / share**0.5
        radius = 1.2 * max(spacing, 0.8) * (self._nodes / np.pi) ** 0.5
        centre = centre + np.array(
            rng.uniform(-0.3, 0.3, 3) * min(radius, scene.measures[0] / 2) * [1, 1, 0], np.float32
        )
        while True:  # widen the disc until it holds enough nodes
            rows = scene.around(centre, radius)
            whole, kept = len(rows) == len(labels), rng.random(len(rows)) < share
            rows = rows[kept] if kept.any() else rows
            if len(rows) > self._nodes or whole:
                crop = Labelled(scene.points.take(rows).about(centre), labels[rows])
                nodes = _thinned(self.augmented(crop, spacing, rng) if augment else crop, rng)
                if len(nodes.points) >= self._nodes or whole:
                    return self._middle_of(nodes)
            radius *= 1.4

    def _middle_of(self, nodes: Labelled) -> Example:
        middle = nodes.take(np.sort(np.square(nodes.points.xyz[:, :2]).sum(axis=1).argsort()[: self._nodes]))
        return example_of(middle.points, middle.allowed, self.description)

    def augmented(self, crop: Labelled, spacing: float, rng: np.random.Generator) -> Labelled:
        """A crop about the origin, as it might have been. A recipe that knows its classes can add to this."""
        for _ in range(rng.integers(_PLANTINGS) if self._things else 0):
            things = self._things[min(rng.geometric(0.55), len(self._things)) - 1]  # mostly of the rarest class
            thing, own_spacing = things[rng.integers(len(things))]
            if spacing < 2 * own_spacing:
                crop = planted(crop, thing, rng)
        if rng.random() < _CHANCE_OF_TALLER:
            crop = Labelled(heightened(crop.points, rng), crop.allowed)
        if spacing > _DENSE_SPACING and rng.random() < _CHANCE_OF_DENSER:
            crop = densified(crop, rng)
        return Labelled(resensed(reshaped(crop.points, rng), rng), crop.allowed)

    @cached_property
    def _things(self) -> list[list[tuple[Labelled, float]]]:
        """For each class but the commonest, its small, low objects, each with the spacing of its points.

        The rare classes need more examples. The others are planted too, or being planted would give a class away.
        """
        found = (
            [
                (thing, scene.measures[2])
                for scene, rows in zip(self.scenes, each, strict=True)
                for thing in _things_among(Labelled(scene.points, scene.taught).take(rows))
            ]
            for each in sorted(self._taught, key=lambda each: sum(map(len, each)))[:-1]
        )
        return [things for things in found if things]


class Objects:
    """Whole clouds of one class each. Every fifth of a class, from its second, is held out."""

    def __init__(self, by_class: Sequence[Sequence[Readings]], description: Description) -> None:
        self.description, self._by_class = description, by_class
        self._taught = [[shape for place, shape in enumerate(each) if place % 5 != 1] for each in by_class]

    def draw(self, rng: np.random.Generator) -> Example:
        bit = int(rng.integers(len(self._taught)))
        shape = self._taught[bit][rng.integers(len(self._taught[bit]))]
        return self._example(resensed(reshaped(shape, rng), rng), bit)

    @cached_property
    def validation(self) -> list[Example]:
        return [self._example(shape, bit) for bit, each in enumerate(self._by_class) for shape in each[1::5]]

    def _example(self, points: Readings, bit: int) -> Example:
        return example_of(points.averaged(node_voxels(points.xyz)), np.array([1 << bit]), self.description)


def _thinned(crop: Labelled, rng: np.random.Generator) -> Labelled:
    """Each node has the label of one of its points, drawn at random."""
    voxels, order = node_voxels(crop.points.xyz), rng.permutation(len(crop.allowed))
    allowed = np.zeros(voxels.count, np.int64)
    allowed[voxels.owners[order]] = crop.allowed[order]
    return Labelled(crop.points.averaged(voxels), allowed)


def _things_among(labelled: Labelled) -> list[Labelled]:
    if len(labelled.points) < _THING_POINTS:
        return []
    neighbours, distances = knn(labelled.points.xyz, _THING_POINTS)
    parts = components(neighbours, distances < _THING_GAP)
    groups = np.split(parts.argsort(kind="stable"), np.unique(parts, return_counts=True)[1].cumsum()[:-1])
    return [
        thing
        for thing in (labelled.take(rows) for rows in groups if len(rows) >= _THING_POINTS)
        if 1 < thing.points.height.max() < _THING_HEIGHT and np.ptp(thing.points.xyz, axis=0).max() < _THING_WIDTH
    ]
