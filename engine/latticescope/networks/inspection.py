"""Look inside a prediction: each layer's features, one point's attention, and its place on each lattice.

A *point* is a row of the cloud. A *node* is the mean of a voxel's points, and is what the network works on.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import NamedTuple

import numpy as np

from latticescope.backend.devices import to_host
from latticescope.neighbours import knn
from latticescope.networks.lattice_views import Scale
from latticescope.networks.layers import Attention
from latticescope.networks.plain import PlainLayers
from latticescope.networks.point_transformer import enter_block, receptive_field
from latticescope.networks.prediction import Pass, Prediction
from latticescope.networks.pyramid import Pyramid, stage_sizes
from latticescope.networks.raster import Raster, raster_of
from latticescope.networks.settings import SplatSettings, TransformerSettings
from latticescope.networks.tiles import Tile, patch_around

_PRINCIPAL_ROWS = 20_000


class Layer(NamedTuple):
    name: str
    stage: int  # from 0; it has about m/4^stage nodes
    width: int
    attends: bool


@dataclass(frozen=True, eq=False)
class Attended:
    """One node's attention in one block."""

    node: int  # in a deeper stage, the node of that stage nearest to the point
    neighbours: np.ndarray  # (k,) nodes, nearest first, beginning with `node`
    xyz: np.ndarray  # (k, 3) where they are, in the cloud's coordinates
    steps: Attention

    @property
    def channel_weights(self) -> np.ndarray:
        """(k, C) the weight that each channel gives to each neighbour."""
        return np.tile(self.steps.weights, len(self.steps.output) // self.steps.weights.shape[1])


class Inspection:
    """Safe to share between threads. Of a large cloud it holds one tile, and runs another when asked about it."""

    def __init__(self, prediction: Prediction) -> None:
        self.prediction, self._runner, self._layout = prediction, prediction.runner, prediction.layout
        self.survey, self._settings = self._layout.survey, self._layout.settings
        self._pass, self._lock = prediction.kept, Lock()
        self._scales: dict[int, tuple[Tile, Scale]] = {}

    def positions(self, nodes: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(..., 3) where nodes are, in the cloud's coordinates."""
        return self.survey.frame.to_cloud(self.survey.nodes.xyz[nodes])

    def node_of(self, point: int) -> int:
        if not 0 <= point < len(self.survey.owners):
            raise ValueError(f"There is no point {point} in a cloud of {len(self.survey.owners):,}.")
        if self.survey.owners[point] < 0:
            raise ValueError(f"Point {point} has no neighbours, since its coordinates are not finite.")
        return int(self.survey.owners[point])

    @cached_property
    def layers(self) -> dict[str, Layer]:
        """By name, in the order in which they run."""
        noted = (self._pass or self._pass_of(self._layout.tiles[0])).noted
        return {name: Layer(name, own.stage, own.output.shape[1], own.given is not None) for name, own in noted.items()}

    def features(self, layer: str) -> tuple[np.ndarray, np.ndarray]:
        """The nodes of the layer's stage, and their (len, width) features."""
        nodes, features = zip(*(self._core_of(tile, layer) for tile in self._tiles()), strict=True)
        return np.concatenate(nodes), np.concatenate(features)

    def latent(self, layer: str) -> np.ndarray:
        """(m, 3) in 0..1: the first three principal components. A node that its stage drops shows the nearest one's."""
        colours, axes = np.empty((len(self.survey.nodes), 3), np.float32), None
        known = np.zeros(len(colours), bool)
        for tile in self._tiles():
            nodes, features = self._core_of(tile, layer)
            if len(nodes):
                axes = _principal_axes(features) if axes is None else axes
                colours[nodes], known[nodes] = features @ axes, True
        low, high = np.quantile(colours[known][:: known.sum() // _PRINCIPAL_ROWS + 1], [0.02, 0.98], axis=0)
        if not known.all():
            xyz = self.survey.nodes.xyz
            colours = colours[known][knn(xyz[known], 1, queries=xyz)[0][:, 0]]
        return ((colours - low) / np.maximum(high - low, 1e-6)).clip(0, 1).astype(np.float32)

    def stage_nodes(self, stage: int) -> np.ndarray:
        """A Point Transformer's nodes at a stage. From stage 1, in the order of farthest-point sampling."""
        sizes, ranks = stage_sizes(len(self.survey.nodes), len(self._transformer.widths)), self._layout.ranks
        if ranks is None or not 0 <= stage < len(sizes):
            raise ValueError(f"stage must be from 0 to {len(sizes) - 1}, not {stage}.")
        kept = np.flatnonzero(ranks < sizes[stage])
        return kept[ranks[kept].argsort()] if stage else np.arange(len(ranks))

    def attention(self, point: int, layer: str) -> Attended:
        """Every step of a block's attention, worked out again for one node."""
        settings, stage = self._transformer, self._layer(layer).stage
        if not self._layer(layer).attends:
            raise ValueError(f"The layer {layer} has no attention. Choose a block.")
        node = self.node_of(point)
        done = self._pass_near(node, stage) if layer.startswith("encoder") else self._pass_of(self._tile_of(node))
        nodes, xyz = self._stage_of(done.tile, stage), self.survey.nodes.xyz
        row = nodes.searchsorted(node) if not stage else np.square(xyz.take(nodes, 0) - xyz[node]).sum(1).argmin()
        plain = PlainLayers(self._runner.weights, self._runner.perturbation)
        rows, given = plain.attended(_pyramid(done).stages[stage], settings)[int(row)], done.noted[layer].given
        assert given is not None
        neighbours, x = nodes[to_host(rows)], enter_block(plain, layer, to_host(given.take(rows, axis=0)))
        places = xyz[neighbours] / np.float32(self._layout.stretch)
        steps = plain.attention(f"{layer}.attention", x, places, np.arange(len(x))[None], stage, settings)
        return Attended(
            int(nodes[row]), neighbours, self.positions(neighbours), Attention(*(each[0] for each in steps))
        )

    def receptive_field(self, point: int) -> list[np.ndarray]:
        """For each stage of a Point Transformer, the nodes whose features reach the point's logits."""
        settings, done = self._transformer, self._pass_of(self._tile_of(node := self.node_of(point)))
        row = int(done.tile.rows.searchsorted(node))
        plain = PlainLayers(self._runner.weights, self._runner.perturbation)
        if self._runner.description.task == "classification":
            return [self._stage_of(done.tile, stage) for stage in range(len(settings.widths))]
        reached = receptive_field(plain, row, _pyramid(done), settings)
        return [self._stage_of(done.tile, stage)[own] for stage, own in enumerate(reached)]

    def scale(self, number: int, point: int) -> Scale:
        """SPLATNet's lattice at a scale from 0, over the tile that holds the point."""
        if not isinstance(self._settings, SplatSettings):
            raise ValueError("Only SPLATNet has lattices.")
        if not 0 <= number < len(self._settings.widths):
            raise ValueError(f"scale must be from 0 to {len(self._settings.widths) - 1}, not {number}.")
        tile, (held, scale) = self._tile_of(self.node_of(point)), self._scales.get(number, (None, None))
        if scale is None or held is not tile:
            weights = self._runner.weights[f"bcl{number + 1}.weight"]
            scale = Scale(self.survey, tile.rows, self._settings.sigmas[number], weights)
            self._scales[number] = tile, scale
        return scale

    @cached_property
    def raster(self) -> Raster:
        """SPLATNet 2D-3D's image, and the labels of its pixels."""
        pixels, classes = self._layout.pixels, self.prediction.pixel_classes
        if pixels is None or classes is None:
            raise ValueError("Only SPLATNet 2D-3D has an image.")
        return raster_of(
            pixels, self.prediction.codes[classes], self.survey.nodes.xyz, from_photo=self._layout.from_photo
        )

    def release(self) -> None:
        """Free the tile that it holds. The next question runs one again."""
        with self._lock:
            self._pass = self.prediction.kept
            self._scales.clear()

    @property
    def _transformer(self) -> TransformerSettings:
        if not isinstance(self._settings, TransformerSettings):
            raise ValueError("Only a Point Transformer has stages and attention.")
        return self._settings

    def _layer(self, name: str) -> Layer:
        if name not in self.layers:
            raise ValueError(f"There is no layer {name!r}. They are {', '.join(self.layers)}.")
        return self.layers[name]

    def _tiles(self) -> Iterator[Tile]:
        return self._runner.tiles("Gathering features")

    def _tile_of(self, node: int) -> Tile:
        return next(tile for tile in self._layout.tiles if tile.answers_for(node))

    def _pass_of(self, tile: Tile) -> Pass:
        with self._lock:
            if self._pass is None or self._pass.tile is not tile:
                self._pass = None  # frees its memory first
                self._pass = self._runner.run(tile, keep=True)
            return self._pass

    def _pass_near(self, node: int, stage: int) -> Pass:
        """Of the node's tile if that is at hand, or else of a patch, which serves the encoder up to this stage."""
        tile, held = self._tile_of(node), self._pass
        if held is not None and held.tile is tile:
            return held
        patch = patch_around(self.survey.nodes.xyz, tile, node, self._layout.spacing, stage)
        return self._runner.run(patch, keep=True, depth=stage + 1)

    def _stage_of(self, tile: Tile, stage: int) -> np.ndarray:
        """The nodes of a tile at a stage."""
        return tile.rows[self._layout.members(tile)[stage]] if stage else tile.rows

    def _core_of(self, tile: Tile, layer: str) -> tuple[np.ndarray, np.ndarray]:
        rows = self._layout.members(tile)[self._layer(layer).stage]
        return tile.rows[rows][tile.core[rows]], to_host(self._pass_of(tile).noted[layer].output)[tile.core[rows]]


def _pyramid(done: Pass) -> Pyramid:
    assert isinstance(done.inputs.graph, Pyramid)
    return done.inputs.graph


def _principal_axes(features: np.ndarray) -> np.ndarray:
    """(width, 3), each with its largest entry positive, so that colours do not flip from run to run."""
    some = features[:: len(features) // _PRINCIPAL_ROWS + 1].astype(np.float64)
    some -= some.mean(axis=0)
    axes = np.linalg.eigh(some.T @ some)[1][:, :-4:-1]
    return (axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(3)])).astype(np.float32)
