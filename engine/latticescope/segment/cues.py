"""What strokes say about each block of a photo: its colour, its texture, its place, and the paths that lead to it."""

from dataclasses import dataclass

import numpy as np

from latticescope.backend.devices import to_host
from latticescope.lattice import Lattice
from latticescope.mean_field import Pairwise, mean_field
from latticescope.operators import report
from latticescope.segment.blocks import Blocks
from latticescope.segment.classifier import softmax
from latticescope.segment.geodesic import geodesic_distances, two_way_graph
from latticescope.segment.strokes import Seeds

_COLOUR_SIGMAS = (0.18, 0.02)
_PATCH_BLOCKS = 5
_PATCH_COLOUR_SIGMA, _ROUGHNESS_SIGMA, _SMOOTH = 0.03, 0.25, 0.01

_DOUBT = 0.06  # of a density over a class's strokes, whose mean is 1
_CONCLUSIONS_WEIGHT = 0.25
_LENGTH_COST, _COLOUR_COST = 0.004, 5.0  # of a step, beside the change in the classes' probabilities
_NOISE = 7.0  # contrasts up to this many times the median cost nothing
_NEAREST, _FARTHEST = 0.02, 20.0
# Each multiplies the logarithm of a density or of a distance.
_TRUST_IN_COLOUR, _TRUST_IN_DISTANCE, _TRUST_IN_FRAME = 1.2, 1.5, 2.0
_TEXTURE_IN_PATHS = 1 / 3  # of the trust in it
_LEARNING_ITERATIONS = 3


@dataclass(frozen=True, eq=False)
class Appearance:
    """All that does not depend on the strokes."""

    colours: Lattice  # place and colour
    textures: Lattice  # the mean colour and the roughness of the patch around a block
    step_costs: np.ndarray  # (m, 4)


def appearance_of(blocks: Blocks) -> Appearance:
    from scipy.ndimage import uniform_filter

    colours = np.ascontiguousarray(blocks.looks.T[2:])
    contrasts = blocks.changes(colours)
    planes = np.vstack([colours, np.sqrt(contrasts @ np.full(4, 0.25, np.float32))]).reshape(-1, *blocks.shape)
    patches = uniform_filter(planes, _PATCH_BLOCKS, axes=(1, 2)).reshape(len(planes), -1)
    textures = np.vstack([patches[:-1] / _PATCH_COLOUR_SIGMA, np.log(patches[-1] + _SMOOTH) / _ROUGHNESS_SIGMA])
    noise = _NOISE * np.median(contrasts[:: 1 + len(contrasts) // 4000])
    return Appearance(
        Lattice(blocks.positions(_COLOUR_SIGMAS)),
        Lattice(blocks.device.put(np.ascontiguousarray(textures.T))),
        _LENGTH_COST + _COLOUR_COST * (contrasts - noise).clip(0),
    )


def layout_logits(blocks: Blocks, seeds: Seeds) -> np.ndarray:
    """(L, m). A class is likelier near its strokes, and near the frame too if its strokes lie around the others."""
    from scipy.ndimage import distance_transform_edt

    count, unit = len(blocks.looks), np.float32(blocks.side / blocks.size)
    is_bare = np.ones((seeds.class_count, count), bool)
    is_bare[seeds.classes, seeds.nodes] = False
    distances = np.array([distance_transform_edt(each.reshape(blocks.shape)).ravel() for each in is_bare], np.float32)
    rows, columns = (np.minimum(np.arange(side), np.arange(side)[::-1]).astype(np.float32) for side in blocks.shape)
    inset = np.minimum.outer(rows, columns).ravel()
    nearest = distances[:, inset == 0].argmin(axis=0)
    frame_shares = (np.bincount(nearest, minlength=seeds.class_count) / len(nearest)).astype(np.float32)
    by_frame = np.outer(frame_shares, np.log(inset * unit + _NEAREST))
    return -_TRUST_IN_DISTANCE * np.log(distances * unit + _NEAREST) - _TRUST_IN_FRAME * by_frame


def unary_of(
    blocks: Blocks,
    appearance: Appearance,
    seeds: Seeds,
    term: tuple[Pairwise, float],
    locality: float,
    texture: float,
    rounds: int,
) -> np.ndarray:
    """(m, L). Each round learns the classes' looks from the strokes and from the last round's conclusions."""
    count, layout = len(blocks.looks), layout_logits(blocks, seeds)
    painted = np.zeros((count, seeds.class_count), np.float32)
    painted[seeds.nodes, seeds.classes] = 1 / np.bincount(seeds.classes)[seeds.classes]

    def learn(examples: np.ndarray) -> np.ndarray:
        by_colour, by_texture = (
            np.log(np.ascontiguousarray(to_host(lattice.filter(examples)).T) * count + _DOUBT)
            for lattice in (appearance.colours, appearance.textures)
        )
        changes = blocks.changes(softmax(by_colour + _TEXTURE_IN_PATHS * texture * by_texture))
        graph = two_way_graph(blocks.neighbours, appearance.step_costs + changes)
        by_path = np.log(geodesic_distances(graph, seeds.by_class(), _FARTHEST) + _NEAREST)
        logits = layout + _TRUST_IN_COLOUR * by_colour + texture * by_texture - locality * by_path
        unary = np.negative(logits.T, order="C")
        seeds.enforce(unary)
        return unary

    unary = learn(painted)
    for done in range(1, rounds):
        report("Learning from the strokes", done / rounds)
        beliefs = to_host(mean_field(unary, [term], _LEARNING_ITERATIONS))
        unary = learn(painted + beliefs * (_CONCLUSIONS_WEIGHT / np.einsum("ml->l", beliefs).clip(1)))
    return unary
