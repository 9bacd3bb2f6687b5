"""The Gaussian KD-tree: cells halved until they are small, and samples that fall through them at random."""

import math
from typing import NamedTuple

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.lanes import (
    ALL,
    LANES,
    Pack,
    any_lane,
    cast,
    exp,
    floor,
    lane_sum,
    largest_lane,
    maximum,
    minimum,
    numbered,
    smallest_lane,
    span,
    spread,
    where,
)
from latticescope.gauss.kernels.window import gaussian

FIRST, STOP, CHILD, AXIS, PARENT, DEPTH, LEAF = range(7)  # a node's links. A leaf's CHILD is 0
SPLAT, SLICE = 0, 1
_SLOPE = 1.702  # of the logistic curve that is closest to a unit Gaussian's integral
_ZERO, _ONE, _LEAST_CHANCE, _STEEPEST = np.float32(0), np.float32(1), np.float32(1e-20), np.float32(40)
_FURTHEST = np.float32(60)  # a squared distance. Beyond it a point would lose even its own leaf


class Nodes(NamedTuple):
    coordinates: np.ndarray  # (d, slots), each node's points together
    order: np.ndarray  # (n,) the row that each slot came from
    links: np.ndarray  # (nodes, 7) int32. The second child follows the first
    cuts: np.ndarray  # (nodes,)
    bounds: np.ndarray  # (nodes, 2, 2) float32: for SPLAT and SLICE, the two constants of `chance_below`
    variances: tuple[float, float]  # of SPLAT's and SLICE's Gaussians, which together make 1


@formula
def longest_side(nodes: Nodes, first: int, stop: int) -> tuple[int, float, float]:
    """The axis, the length and the middle of the longest side of some points' bounding box."""
    real = nodes.coordinates.dtype
    longest, length, middle = 0, cast(0, real), cast(0, real)
    for axis in range(len(nodes.coordinates)):
        own = nodes.coordinates[axis, first]
        low, high = spread(own), spread(own)
        for slot in range(first, stop, LANES):
            values = where(numbered(span(slot)) < stop, nodes.coordinates[axis, span(slot)], own)
            low, high = minimum(values, low), maximum(values, high)
        lowest, highest = smallest_lane(low), largest_lane(high)
        if highest - lowest > length:
            longest, length, middle = axis, highest - lowest, (lowest + highest) * cast(0.5, real)
    return longest, length, middle


@formula
def exchange(values: np.ndarray, strays: np.ndarray, first: int, middle: int, count: int) -> None:
    for stray in range(count):
        low, high = strays[np.uint64(first + stray)], strays[np.uint64(middle + stray)]
        values[low], values[high] = values[high], values[low]


@formula
def partition(nodes: Nodes, first: int, stop: int, axis: int, cut: float, strays: np.ndarray) -> int:
    """Swap the points that lie on the wrong side, with no branch to mispredict. Returns where the sides meet."""
    values, middle = nodes.coordinates[axis], first
    for slot in range(np.uint32(first), np.uint32(stop)):
        middle += values[slot] < cut
    low, high = first, middle
    for slot in range(np.uint32(first), np.uint32(middle)):
        strays[np.uint64(low)] = slot
        low += values[slot] >= cut
    for slot in range(np.uint32(middle), np.uint32(stop)):
        strays[np.uint64(high)] = slot
        high += values[slot] < cut
    exchange(nodes.order, strays, first, middle, low - first)
    for each in range(len(nodes.coordinates)):
        exchange(nodes.coordinates[each], strays, first, middle, low - first)
    return middle


@formula
def describe_cut(nodes: Nodes, node: int, axis: int, cut: float) -> None:
    """A cell ends at its ancestors' cuts along the same axis, or else nowhere."""
    below, above, ancestor = math.inf, math.inf, node
    while ancestor:
        ancestor = nodes.links[ancestor, PARENT]
        if nodes.links[ancestor, AXIS] == axis:
            gap = nodes.cuts[ancestor] - cut
            below, above = (min(below, -gap), above) if gap < 0 else (below, min(above, gap))
    nodes.links[node, AXIS], nodes.cuts[node] = axis, cut
    for stage in SPLAT, SLICE:
        slope = _SLOPE / math.sqrt(nodes.variances[stage])
        nodes.bounds[node, stage, 0] = math.expm1(-slope * below) / math.expm1(-slope * (below + above))
        nodes.bounds[node, stage, 1] = math.exp(-slope * above)


@formula
def split(nodes: Nodes, node: int, free: int, side: float, strays: np.ndarray) -> int:
    """Halve a node that is longer than `side`, with its children from `free` on. Returns the next free node."""
    links = nodes.links
    first, stop = links[node, FIRST], links[node, STOP]
    axis, length, cut = longest_side(nodes, first, stop)
    if length <= side:
        return free
    middle = partition(nodes, first, stop, axis, cut, strays)
    describe_cut(nodes, node, axis, cut)
    links[node, CHILD] = free
    for child in range(free, free + 2):
        links[child, FIRST], links[child, STOP] = (first, middle) if child == free else (middle, stop)
        links[child, CHILD], links[child, PARENT], links[child, DEPTH] = 0, node, links[node, DEPTH] + 1
    return free + 2


@kernel
def grow(root: int, free: int, most: int, nodes: Nodes, side: float, strays: np.ndarray) -> tuple[int, int]:
    """Split `root`, and then up to `most` of its descendants in turn. Returns the range of those left unsplit."""
    node, stop = free, split(nodes, root, free, side, strays)
    while node < min(stop, free + most):
        stop = split(nodes, node, stop, side, strays)
        node += 1
    return node, stop


@kernel
def place_leaves(start: int, stop: int, nodes: Nodes, leaves: np.ndarray, centres: np.ndarray) -> None:
    for leaf in range(start, stop):
        node = leaves[leaf]
        first, last, nodes.links[node, LEAF] = nodes.links[node, FIRST], nodes.links[node, STOP], leaf
        for axis in range(len(nodes.coordinates)):
            total = 0.0
            for slot in range(np.uint32(first), np.uint32(last)):
                total += nodes.coordinates[axis, slot]
            centres[leaf, axis] = total / (last - first)


@formula
def chance_below(nodes: Nodes, node: int, stage: int, first: int) -> Pack:
    """The share below the cut of each point's Gaussian in this cell. A guess that is off adds noise, and no bias."""
    beyond = cast(nodes.coordinates[nodes.links[node, AXIS], span(first)] - nodes.cuts[node], np.float32)
    odds = exp(minimum(beyond * np.float32(_SLOPE / math.sqrt(nodes.variances[stage])), _STEEPEST))
    return (odds * nodes.bounds[node, stage, 1] + _ONE) * nodes.bounds[node, stage, 0] / (odds + _ONE)


@formula
def uniform(slots: Pack, seed: int) -> Pack:
    """From 0 to 1, and the same on every run."""
    bits = cast(slots, np.uint32) * np.uint32(0x9E3779B1) + np.uint32(seed * 0x85EBCA6B)
    bits = (bits ^ (bits >> np.uint32(15))) * np.uint32(0x2C1B3C6D)
    bits = (bits ^ (bits >> np.uint32(13))) * np.uint32(0x297A2D39)
    return cast(cast(bits >> np.uint32(16), np.int32), np.float32) * np.float32(2.0**-16)


@formula
def leaf_weight(nodes: Nodes, centres: np.ndarray, leaf: int, stage: int, first: int) -> Pack:
    squared = spread(_ZERO)
    for axis in range(centres.shape[1]):
        gap = cast(nodes.coordinates[axis, span(first)] - centres[leaf, axis], np.float32)
        squared += gap * gap
    return gaussian(minimum(squared * np.float32(1 / nodes.variances[stage]), _FURTHEST))


@kernel
def send_samples(
    start: int,
    stop: int,
    nodes: Nodes,
    centres: np.ndarray,
    samples: int,
    stage: int,
    to_leaves: bool,
    columns: np.ndarray,
    at_leaves: np.ndarray,
    waiting: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Carry `columns` to the leaves that each point's samples reach, or back. Its own leaf is always counted in full.

    For each node that waits, `shares` has two rows: the samples that got there, and how many were expected to.
    """
    links = nodes.links
    for first in range(start, stop, LANES):
        slots, count = numbered(span(first)), 1
        waiting[0] = 0
        shares[0, ALL] = shares[1, ALL] = where(slots < stop, np.float32(samples), _ZERO)
        while count:
            count -= 1
            node, arrived, expected = waiting[count], shares[2 * count, ALL], shares[2 * count + 1, ALL]
            child = links[node, CHILD]
            if child:
                chance = chance_below(nodes, node, stage, first)
                below = minimum(floor(arrived * chance + uniform(slots, 2 * links[child, STOP] + stage)), arrived)
                for side in range(2):
                    sent = arrived - below if side else below
                    waiting[count], shares[2 * count, ALL] = child + side, sent
                    shares[2 * count + 1, ALL] = expected * (_ONE - chance if side else chance)
                    is_home = (links[child + side, FIRST] < first + LANES) & (links[child + side, STOP] > first)
                    count += is_home | any_lane(sent > _ZERO)
                continue
            leaf, is_own = links[node, LEAF], (slots >= links[node, FIRST]) & (slots < links[node, STOP])
            weight = where(is_own, _ONE, arrived / maximum(expected, _LEAST_CHANCE))
            weight *= leaf_weight(nodes, centres, leaf, stage, first)
            for channel in range(len(columns)):
                if to_leaves:
                    at_leaves[leaf, channel] += lane_sum(weight * columns[channel, span(first)])
                else:
                    columns[channel, span(first)] += weight * np.float32(at_leaves[leaf, channel])
