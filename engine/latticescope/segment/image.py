"""Segment a photo from strokes. It is solved on blocks of pixels, whose beliefs the lattice then upsamples."""

import math

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import Device, device_named, device_of, to_host
from latticescope.backend.memory import require_memory
from latticescope.lattice import Lattice
from latticescope.mean_field import Pairwise, mean_field
from latticescope.operators import report
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, colour_channels, value_range
from latticescope.segment.classifier import softmax
from latticescope.segment.geodesic import geodesic_distances, two_way_graph
from latticescope.segment.strokes import Seeds, checked_strokes, marks_of, seeds_of

_BLOCKS = 40_000
_ROUNDS = 3
_CHUNK_PIXELS = 1 << 20

# Widths in space, as a share of the picture's size, and in colour.
_DENSITY_SIGMAS = (0.25, 0.0175)
_AGREEMENT_SIGMAS = (0.1, 0.08)
_UPSAMPLING_SIGMAS = (0.012, 0.06)
_CHROMA_GAIN = 2.0  # shading changes brightness within an object, and hue hardly at all

_AGREEMENT_WEIGHT = 6.0
_DOUBT = 0.06  # of a density over a class's strokes, whose mean is 1
_CONCLUSIONS_WEIGHT = 0.25
_ANYWHERE_WEIGHT = 0.12  # of a colour's density over the whole picture, beside that nearby
_LENGTH_COST, _COLOUR_COST = 0.004, 5.0  # of a step, beside the change in the classes' probabilities
_NOISE = 4.0  # contrasts up to this many times the median cost nothing
_NEAREST, _FARTHEST, _TRUST_IN_PATHS = 0.02, 20.0, 6.0


def segment_image(image: ArrayLike, strokes: ArrayLike, *, device: str | None = None) -> np.ndarray:
    """(H, W) a class for every pixel, numbered as the strokes are.

    image: (H, W) or (H, W, C), grey or RGB, with or without alpha. Floats are on the 0..1 scale.
    strokes: (H, W) whole numbers, 0 where unmarked. Painted pixels keep their number.
    device: "cpu" or "cuda", for the lattices and the mean-field. By default, where the arrays are.

    >>> segment_image(np.array([[0, 9, 250, 255]], np.uint8), [[3, 0, 0, 7]]).tolist()
    [[3, 3, 7, 7]]
    """
    home, pixels = device_of(image, strokes), as_pixels(image)
    painted = checked_strokes(strokes, pixels.shape[:2])
    blocks = _Blocks(pixels, device_named(device or home.NAME))
    marks = marks_of(painted, blocks.owners)
    require_memory(40.0 * len(marks.numbers) * min(painted.size, _CHUNK_PIXELS), f"{len(marks.numbers)} classes")
    labels = marks.numbers[blocks.classes_of_pixels(_beliefs(blocks, seeds_of(marks.fingerprint(blocks.owners))))]
    labels[marks.places] = marks.numbers[marks.classes]
    return home.put(labels.reshape(painted.shape))


class _Blocks:
    """Squares of pixels. A *look* is a place, as a share of the picture's size, and then a colour."""

    def __init__(self, pixels: np.ndarray, device: Device) -> None:
        self._device = device
        height, self._width = pixels.shape[:2]
        self._colours = _checked_colours(pixels).reshape(height * self._width, -1)
        self._size = math.sqrt(height * self._width)
        side = max(1, round(self._size / math.sqrt(_BLOCKS)))
        rows, columns = np.arange(0, height, side), np.arange(0, self._width, side)
        self.shape = len(rows), len(columns)
        self.owners = np.add.outer(np.arange(height) // side * len(columns), np.arange(self._width) // side).ravel()
        # One real pixel stands for each block: a mean across an edge is a colour of neither side.
        middle_rows, middle_columns = (
            (rows + side // 2).clip(max=height - 1),
            (columns + side // 2).clip(max=self._width - 1),
        )
        middles = np.add.outer(middle_rows * self._width, middle_columns)
        self.looks = self._looks_of(middles.ravel())

    def _looks_of(self, pixels: np.ndarray) -> np.ndarray:
        colours = as_unit_floats(self._colours.take(pixels, axis=0)).T
        if len(colours) == 3:
            red, green, blue = colours
            chroma = _CHROMA_GAIN * (red - green) / 2, _CHROMA_GAIN * (red + green - 2 * blue) / 4
            colours = np.array([(red + green + blue) / 3, *chroma])
        places = np.array(np.divmod(pixels, self._width), np.float32) / np.float32(self._size)
        return np.ascontiguousarray(np.vstack([places, colours]).T)

    def positions(self, sigmas: tuple[float, float]) -> np.ndarray:
        return self._device.put(_positions(self.looks, sigmas))

    def neighbours(self) -> np.ndarray:
        """(m, 4) the blocks that share a side. At the border a block stands in for its missing neighbour."""
        numbers = np.pad(np.arange(len(self.looks)).reshape(self.shape), 1, mode="edge")
        sides = numbers[:-2, 1:-1], numbers[2:, 1:-1], numbers[1:-1, :-2], numbers[1:-1, 2:]
        return np.stack(sides, axis=-1).reshape(-1, 4)

    def classes_of_pixels(self, beliefs: np.ndarray) -> np.ndarray:
        """A pixel near a boundary asks the nearby blocks of its colour, and otherwise follows its own block."""
        best = beliefs.argmax(axis=1)
        classes = best[self.owners]
        if len(classes) == len(best):
            return classes
        neighbours = self.neighbours()
        on_boundary = (best[neighbours] != best[:, None]).any(axis=1)
        disputed = np.flatnonzero(on_boundary[neighbours].any(axis=1)[self.owners])
        lattice = Lattice(self.positions(_UPSAMPLING_SIGMAS))
        for start in range(0, len(disputed), _CHUNK_PIXELS):
            pixels = disputed[start : start + _CHUNK_PIXELS]
            votes = to_host(lattice.filter(beliefs, at=_positions(self._looks_of(pixels), _UPSAMPLING_SIGMAS)))
            classes[pixels] = np.where(votes.any(axis=1), votes.argmax(axis=1), classes[pixels])
        return classes


def _checked_colours(pixels: np.ndarray) -> np.ndarray:
    channels, (low, high) = colour_channels(pixels), value_range(pixels)
    if channels not in (1, 3):
        raise ValueError(f"image must be grey or RGB, with the channels last, not {pixels.shape}.")
    if low < -1 or high > 2:
        raise ValueError(f"image runs from {low:g} to {high:g}, but floats must lie in 0..1. Pass 0..255 as uint8.")
    return pixels[..., :channels]


def _positions(looks: np.ndarray, sigmas: tuple[float, float]) -> np.ndarray:
    return looks / np.array([sigmas[0]] * 2 + [sigmas[1]] * (looks.shape[1] - 2), np.float32)


def _beliefs(blocks: _Blocks, seeds: Seeds) -> np.ndarray:
    """(m, L). Each round learns the classes' colours from the strokes and from the last round's conclusions."""
    density, neighbours = Lattice(blocks.positions(_DENSITY_SIGMAS)), blocks.neighbours()
    palette = Lattice(blocks.positions(_DENSITY_SIGMAS)[:, 2:])
    agreement = Pairwise(blocks.positions(_AGREEMENT_SIGMAS))
    contrasts = _squared_changes(blocks.looks.T[2:], neighbours)
    step_costs = _LENGTH_COST + _COLOUR_COST * (contrasts - _NOISE * np.median(contrasts)).clip(0)
    painted = np.zeros((len(neighbours), seeds.class_count), np.float32)
    painted[seeds.nodes, seeds.classes] = 1 / np.bincount(seeds.classes)[seeds.classes]
    examples = painted
    for done in range(_ROUNDS):
        report("Learning from the strokes", done / _ROUNDS)
        densities = np.ascontiguousarray(
            to_host(density.filter(examples) + _ANYWHERE_WEIGHT * palette.filter(examples)).T
        )
        logits = np.log(densities * len(neighbours) + _DOUBT)
        graph = two_way_graph(neighbours, step_costs + _squared_changes(softmax(logits), neighbours))
        logits -= _TRUST_IN_PATHS * np.log(geodesic_distances(graph, seeds.by_class(), _FARTHEST) + _NEAREST)
        unary = np.negative(logits.T, order="C")
        seeds.enforce(unary)
        beliefs = to_host(mean_field(unary, [(agreement, _AGREEMENT_WEIGHT)], iterations=3))
        examples = painted + beliefs * (_CONCLUSIONS_WEIGHT / np.einsum("ml->l", beliefs).clip(1))
    return beliefs


def _squared_changes(rows: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    return np.sum([np.square(row.take(neighbours) - row[:, None]) for row in rows], axis=0)
