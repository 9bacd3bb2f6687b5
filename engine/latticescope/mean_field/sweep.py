"""The mean-field's kernels. One sweep slices, takes the softmax and splats again while a point is in the cache."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.devices import Device
from latticescope.backend.lanes import (
    CHANNEL_LANES,
    LANES,
    accumulate,
    channel_span,
    exp,
    lane_sum,
    largest_lane,
    maximum,
    multiply_add,
    numbered,
    prefetch,
    span,
    where,
)
from latticescope.lattice.footprints import Footprints, entry_of
from latticescope.lattice.positions import COLOUR_AXES

IMPOSSIBLE = np.float32(1e30)  # stands in for an infinite cost, and can be subtracted from itself
_NEGLIGIBLE = np.float32(-40)  # in log-odds. Smaller beliefs become 0, since subnormal numbers are slow to filter
_LEAST_MASS = np.float32(1e-20)
_PLANE_AXES = 3
_POINTS_AHEAD = 64
_LINE_NUMBERS = 16  # in a line of the cache
_SURE = np.float32(1e-7)  # a belief this near 0 adds nothing to an entropy

Span = Callable[[Any], Any]
Block = tuple[int, int, int, int, int]  # its first point, their count, their first row of work, lanes and width


class Voice(NamedTuple):
    """One kernel, as a sweep needs it."""

    vertices: np.ndarray  # (n, d+1) uint32
    weights: np.ndarray  # (n, d+1) barycentric weights times ν
    heard: np.ndarray  # (vertices + 1, width) the last sweep's votes, blurred
    strength: np.float32  # of `heard`; 0 before the first sweep
    first_row: int  # of its vertices among the sums of all kernels
    first_own: int  # an earlier thread may be adding to the vertices before this one,
    aside: int  # so their sums are put this many rows further on


class Task(NamedTuple):
    """What a sweep starts from, and what it leaves."""

    costs: np.ndarray  # (n·L,) flat and finite
    labels: int
    sharpness: np.float32  # 1 / temperature
    beliefs: np.ndarray  # (n, L) to be written, or empty
    speaks: bool  # whether to splat the new beliefs


def padded_width(labels: int, device: Device) -> int:
    """Few labels share a short pack, and more take whole long ones."""
    return device.CHANNEL_LANES if labels <= device.CHANNEL_LANES else -(-labels // device.LANES) * device.LANES


@kernel
def sweep(start: int, stop: int, voices: tuple[Voice, ...], task: Task, work: np.ndarray, sums: np.ndarray) -> None:
    """`work` has a row for each point of a pack, or on a GPU for every point. Constant widths unroll the loops."""
    width = work.shape[1]
    if width == CHANNEL_LANES:
        _sweep(start, stop, channel_span, CHANNEL_LANES, CHANNEL_LANES, voices, task, work, sums)
    elif width == 2 * LANES:
        _sweep(start, stop, span, LANES, 2 * LANES, voices, task, work, sums)
    else:
        _sweep(start, stop, span, LANES, width, voices, task, work, sums)


@formula
def _sweep(
    start: int,
    stop: int,
    at: Span,
    lanes: int,
    width: int,
    voices: tuple[Voice, ...],
    task: Task,
    work: np.ndarray,
    sums: np.ndarray,
) -> None:
    for first in range(start, stop, LANES):
        block = first, min(stop - first, LANES), first % len(work), lanes, width
        _look_ahead(first + _POINTS_AHEAD, voices, task)
        _prior(block, at, task, work)
        for voice in voices:
            axes = voice.vertices.shape[1] if voice.strength else 0
            if axes == COLOUR_AXES:
                _hear(block, at, COLOUR_AXES, voice, work)
            elif axes == _PLANE_AXES:
                _hear(block, at, _PLANE_AXES, voice, work)
            elif axes:
                _hear(block, at, axes, voice, work)
        _softmax(block, at, work)
        for voice in voices:
            axes = voice.vertices.shape[1] if task.speaks and len(voice.vertices) else 0
            if axes == COLOUR_AXES:
                _speak(block, at, COLOUR_AXES, voice, work, sums)
            elif axes == _PLANE_AXES:
                _speak(block, at, _PLANE_AXES, voice, work, sums)
            elif axes:
                _speak(block, at, axes, voice, work, sums)
        if len(task.beliefs):
            _write(block, work, task.beliefs)


@formula
def _look_ahead(first: int, voices: tuple[Voice, ...], task: Task) -> None:
    """The streams are read in bursts, which the processor does not foresee."""
    for offset in range(0, LANES * task.labels, _LINE_NUMBERS):
        prefetch(task.costs, first * task.labels + offset)
    for voice in voices:
        axes = voice.vertices.shape[1]
        for offset in range(0, LANES * axes, _LINE_NUMBERS):
            prefetch(voice.vertices, first * axes + offset)
            prefetch(voice.weights, first * axes + offset)


@formula
def _prior(block: Block, at: Span, task: Task, work: np.ndarray) -> None:
    """−U, padded with labels that cost too much to be believed."""
    first, count, row, lanes, width = block
    labels = task.labels
    if (first + count) * labels + width <= len(task.costs):  # a pack may read on into the next point
        for each in range(count):
            for column in range(0, width, lanes):
                logits = task.costs[at((first + each) * labels + column)] * -task.sharpness
                work[row + each, at(column)] = where(numbered(at(column)) < labels, logits, -IMPOSSIBLE)
        return
    for each in range(count):
        for label in range(width):
            cost = task.costs[(first + each) * labels + min(label, labels - 1)]
            work[row + each, label] = cost * -task.sharpness if label < labels else -IMPOSSIBLE


@formula
def _hear(block: Block, at: Span, axes: int, voice: Voice, work: np.ndarray) -> None:
    """Add the message w·ν·K(ν·Q)."""
    first, count, row, lanes, width = block
    for each in range(count):
        point = np.uint64(first + each)
        for column in range(0, width, lanes):
            message = voice.heard[voice.vertices[point, 0], at(column)] * voice.weights[point, 0]
            for remainder in range(1, axes):
                heard = voice.heard[voice.vertices[point, remainder], at(column)]
                message = multiply_add(heard, voice.weights[point, remainder], message)
            work[row + each, at(column)] = multiply_add(message, voice.strength, work[row + each, at(column)])


@formula
def _softmax(block: Block, at: Span, work: np.ndarray) -> None:
    """In three short loops, so that the processor can overlap the points."""
    _, count, row, lanes, width = block
    for each in range(row, row + count):
        largest = work[each, at(0)]
        for column in range(lanes, width, lanes):
            largest = maximum(largest, work[each, at(column)])
        best = largest_lane(largest)
        for column in range(0, width, lanes):
            work[each, at(column)] -= best
    for column in range(0, count * width, LANES):  # on into the next rows, so that narrow ones share a pack
        log_odds = work[row, span(column)]
        work[row, span(column)] = where(log_odds > _NEGLIGIBLE, exp(log_odds), np.float32(0))
    for each in range(row, row + count):
        odds = work[each, at(0)]
        for column in range(lanes, width, lanes):
            odds += work[each, at(column)]
        share = np.float32(1) / lane_sum(odds)
        for column in range(0, width, lanes):
            work[each, at(column)] *= share


@formula
def _speak(block: Block, at: Span, axes: int, voice: Voice, work: np.ndarray, sums: np.ndarray) -> None:
    """Splat ν·Q."""
    first, count, row, lanes, width = block
    for each in range(count):
        point = np.uint64(first + each)
        for column in range(0, width, 2 * lanes):  # two packs for each look at a vertex
            second = min(column + lanes, width - lanes)
            belief, more = work[row + each, at(column)], work[row + each, at(second)]
            for remainder in range(axes):
                vertex, weight = np.int64(voice.vertices[point, remainder]), voice.weights[point, remainder]
                is_borrowed = (vertex - voice.first_own) >> 63  # all ones or none: a branch would be mispredicted
                place = np.uint64(voice.first_row + vertex + (voice.aside & is_borrowed))
                accumulate(sums, (place, at(column)), belief * weight)
                if second > column:
                    accumulate(sums, (place, at(second)), more * weight)


@formula
def _write(block: Block, work: np.ndarray, beliefs: np.ndarray) -> None:
    first, count, row, _, _ = block
    labels = beliefs.shape[1]
    whole = labels - labels % CHANNEL_LANES
    for each in range(count):
        for column in range(0, whole, CHANNEL_LANES):
            beliefs[first + each, channel_span(column)] = work[row + each, channel_span(column)]
        for column in range(CHANNEL_LANES - 1):
            if whole + column < labels:
                label = np.uint64(whole + column)
                beliefs[np.uint64(first + each), label] = work[np.uint64(row + each), label]


@kernel
def normalise(
    start: int,
    stop: int,
    footprints: Footprints,
    names: np.ndarray,
    mass: np.ndarray,
    vertices: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Write out each point's vertices, and its weights times ν = (K1)^−½. `mass` is the blurred splat of ones."""
    if vertices.shape[1] == COLOUR_AXES:
        _normalise(start, stop, COLOUR_AXES, footprints, names, mass, vertices, weights)
    elif vertices.shape[1] == _PLANE_AXES:
        _normalise(start, stop, _PLANE_AXES, footprints, names, mass, vertices, weights)
    else:
        _normalise(start, stop, vertices.shape[1], footprints, names, mass, vertices, weights)


@formula
def _normalise(
    start: int,
    stop: int,
    axes: int,
    footprints: Footprints,
    names: np.ndarray,
    mass: np.ndarray,
    vertices: np.ndarray,
    weights: np.ndarray,
) -> None:
    for point in range(start, stop):
        total = _LEAST_MASS
        for remainder in range(axes):
            entry = entry_of(axes, point - footprints.first, remainder)
            vertex = vertices[np.uint64(point), remainder] = names[footprints.vertices[entry]]
            total += mass[vertex, 0] * footprints.weights[entry]
        scale = np.float32(1) / math.sqrt(total)
        for remainder in range(axes):
            entry = entry_of(axes, point - footprints.first, remainder)
            weights[np.uint64(point), remainder] = footprints.weights[entry] * scale


@kernel
def subtract_least(start: int, stop: int, costs: np.ndarray, relative: np.ndarray) -> None:
    """So that a message is not lost in rounding where all a point's costs are vast."""
    for point in range(np.uint32(start), np.uint32(stop)):
        least = costs[point, 0]
        for label in range(costs.shape[1]):
            least = min(least, costs[point, label])
        for label in range(costs.shape[1]):
            relative[point, label] = costs[point, label] - least


@kernel
def summarise(
    start: int, stop: int, beliefs: np.ndarray, costs: np.ndarray, best: np.ndarray, figures: np.ndarray
) -> None:
    """Each point's likeliest label, and in the rows of `figures` its expected cost and its entropy."""
    for point in range(np.uint32(start), np.uint32(stop)):
        label_of_most, most, cost, entropy = 0, np.float32(-1), np.float32(0), np.float32(0)
        for label in range(beliefs.shape[1]):
            belief = beliefs[point, label]
            if belief > _SURE:
                cost += belief * costs[point, label]
                entropy -= belief * math.log(belief)
                if belief > most:
                    label_of_most, most = label, belief
        best[point], figures[0, point], figures[1, point] = label_of_most, cost, entropy
