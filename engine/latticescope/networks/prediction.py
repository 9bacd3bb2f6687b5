"""Run a network over a cloud, tile by tile."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from latticescope.backend.devices import device_named, to_host
from latticescope.networks.features import NEIGHBOURS
from latticescope.networks.fused import FusedLayers, Noted
from latticescope.networks.layout import Layout, tile_inputs
from latticescope.networks.likeness import notice_of
from latticescope.networks.network import Inputs, Logits, forward
from latticescope.networks.settings import Description, Perturbation
from latticescope.networks.smoothing import smoothed
from latticescope.networks.tiles import Tile
from latticescope.networks.weights import Tensors
from latticescope.operators import Stages, report
from latticescope.operators.progress import hushed
from latticescope.operators.stages import size_bytes


class Pass(NamedTuple):
    """The network on one tile. Arrays are on its device."""

    tile: Tile
    inputs: Inputs
    logits: Logits
    noted: dict[str, Noted]


@dataclass(frozen=True, eq=False)
class Runner:
    description: Description
    weights: Tensors
    layout: Layout
    perturbation: Perturbation
    device: str

    def run(self, tile: Tile, *, keep: bool, stages: Stages | None = None, depth: int | None = None) -> Pass:
        """With a `depth`, a Point Transformer stops after so many stages of its encoder, and gives no logits."""
        arguments = self.layout, tile, max(self.perturbation.k or 0, NEIGHBOURS), self.device, depth
        inputs = tile_inputs(*arguments) if stages is None else stages.run(tile_inputs, *arguments)
        layers = FusedLayers(self.weights, self.perturbation, device_named(self.device), keep=keep)
        return Pass(tile, inputs, forward(layers, inputs, self.description), layers.noted)

    def tiles(self, step: str) -> Iterator[Tile]:
        """Reporting each."""
        for number, tile in enumerate(self.layout.tiles):
            report(step, number / len(self.layout.tiles))
            yield tile


@dataclass(frozen=True, eq=False)
class Prediction:
    """On the CPU. A point that is not finite has code 0 and probabilities 0."""

    runner: Runner
    beliefs: np.ndarray  # (m, L) for each node, in the order of the model's classes
    pixel_classes: np.ndarray | None  # (p,) the index of each pixel's class, from SPLATNet 2D-3D
    kept: Pass | None = field(repr=False)

    @property
    def layout(self) -> Layout:
        return self.runner.layout

    @property
    def codes(self) -> np.ndarray:
        """(L,) the code of each class."""
        codes = [each.code for each in self.runner.description.classes]
        return np.array(codes, np.uint8 if max(codes) < 256 else np.int64)

    @cached_property
    def labels(self) -> np.ndarray:
        """(n,) a class code for each point."""
        return self.layout.survey.to_points(self.codes[self.beliefs.argmax(axis=1)])

    @cached_property
    def confidence(self) -> np.ndarray:
        """(n,) the probability of each point's label."""
        return self.layout.survey.to_points(self.beliefs.max(axis=1))

    @property
    def probabilities(self) -> np.ndarray:
        """(n, L)."""
        return self.layout.survey.to_points(self.beliefs)

    @cached_property
    def notice(self) -> str | None:
        """A sentence for the user, if the cloud is unlike the training data."""
        return notice_of(self.layout.survey, self.layout.measures, self.runner.description)

    @property
    def nbytes(self) -> int:
        arrays = [] if self.kept is None else [self.kept.inputs, [each.output for each in self.kept.noted.values()]]
        return size_bytes([self.beliefs, self.layout, arrays]) + 5 * len(self.layout.survey.owners)


def predicted(runner: Runner, smoothing: float, *, keep: bool, stages: Stages | None) -> Prediction:
    layout, single = runner.layout, len(runner.layout.tiles) == 1
    beliefs = np.empty((len(layout.survey.nodes), len(runner.description.classes)), np.float32)
    pixel_classes = None if layout.pixels is None else np.empty(len(layout.pixels.nodes), np.uint8)
    kept = None
    for tile in runner.tiles("Running the network"):
        done = runner.run(tile, keep=keep and single, stages=stages if single else None)
        xyz = device_named(runner.device).put(layout.survey.nodes.xyz.take(tile.rows, axis=0))
        with hushed():
            own = to_host(smoothed(done.logits.points, xyz, done.inputs.features, smoothing))
        if single:
            beliefs[:] = own  # a classifier's one row serves every node
        else:
            beliefs[tile.rows[tile.core]] = own[tile.core]
        if pixel_classes is not None and (inside := layout.pixels_in(tile.rows[tile.core])).any():
            pixel_classes[inside] = to_host(done.logits.pixels).argmax(axis=1)[inside[layout.pixels_in(tile.rows)]]
        kept = done if keep and single else None
        del done
    return Prediction(runner, beliefs, pixel_classes, kept)
