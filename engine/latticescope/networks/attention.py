"""`Layers.attend` as one kernel, which stores nothing for a neighbour. A pack holds channels here.

Neighbours come in groups, and the softmax is kept up to date as they do (Milakov and Gimelshein 2018).
"""

from typing import NamedTuple

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.lanes import (
    ALL,
    LANES,
    PACKS_AT_ONCE,
    Pack,
    exp,
    lane_sum,
    maximum,
    multiply_add,
    scratch,
    span,
    spread,
    where,
)
from latticescope.lattice.products import add_products
from latticescope.networks.settings import WIDEST

VECTOR, SCALAR, DISTANCE = range(3)  # where the logits come from
_MOST_GROUPS = WIDEST // 8
_ZERO, _NEVER = np.float32(0), np.float32(-1e30)
_NEGLIGIBLE = np.float32(-40)  # in log-odds; subnormal weights are slow to multiply


class AttentionWeights(NamedTuple):
    """With batch normalisation folded in. The last row of each matrix is its bias."""

    theta1: np.ndarray  # (4, 3)
    theta2: np.ndarray  # (4, C)
    gamma0: np.ndarray  # (2, C) a scale and a shift
    gamma1: np.ndarray  # (C + 1, G in whole packs)
    gamma2: np.ndarray  # (G + 1, G repeated until it makes whole packs)
    ending: np.ndarray  # (2, C) a scale and a shift


class Rule(NamedTuple):
    source: int
    k: int
    in_attention: np.float32  # 1, or 0 to leave the position encoding out
    in_values: np.float32
    sharpness: np.float32


@formula
def encode_position(xyz: np.ndarray, point: int, other: int, weights: AttentionWeights, encoding: np.ndarray) -> float:
    """δ = θ(p_i − p_j). Returns the squared distance."""
    x, y, z = xyz[point, 0] - xyz[other, 0], xyz[point, 1] - xyz[other, 1], xyz[point, 2] - xyz[other, 2]
    first, second = weights.theta1, weights.theta2
    a = max(x * first[0, 0] + y * first[1, 0] + z * first[2, 0] + first[3, 0], _ZERO)
    b = max(x * first[0, 1] + y * first[1, 1] + z * first[2, 1] + first[3, 1], _ZERO)
    c = max(x * first[0, 2] + y * first[1, 2] + z * first[2, 2] + first[3, 2], _ZERO)
    for column in range(0, second.shape[1], LANES):
        at = span(column)
        total = multiply_add(b, second[1, at], multiply_add(a, second[0, at], second[3, at]))
        encoding[at] = multiply_add(c, second[2, at], total)
    return x * x + y * y + z * z


@formula
def map_group(rows: np.ndarray, matrix: np.ndarray, least: np.float32, out: np.ndarray) -> None:
    """A linear layer on a group's rows, with no result under `least`."""
    totals, order = scratch((PACKS_AT_ONCE, LANES), np.float32), scratch(PACKS_AT_ONCE, np.uint32)
    for column in range(0, matrix.shape[1], LANES):
        for each in range(PACKS_AT_ONCE):
            totals[each, ALL], order[each] = matrix[len(matrix) - 1, span(column)], each
        add_products(rows, order, matrix[: len(matrix) - 1], column, totals)
        for each in range(PACKS_AT_ONCE):
            out[each, span(column)] = maximum(totals[each, ALL], least)


@formula
def vector_logits(
    mapped: np.ndarray,
    point: int,
    others: np.ndarray,
    encoding: np.ndarray,
    weights: AttentionWeights,
    rule: Rule,
    logits: np.ndarray,
) -> None:
    """γ(q_i − k_j + δ)."""
    hidden, width = scratch((PACKS_AT_ONCE, _MOST_GROUPS), np.float32), weights.theta2.shape[1]
    for column in range(0, width, LANES):
        at = span(column)
        query, scale, shift = mapped[point, at], weights.gamma0[0, at], weights.gamma0[1, at]
        for each in range(PACKS_AT_ONCE):
            relation = query - mapped[others[each], span(width + column)]
            placed = multiply_add(encoding[each, at], rule.in_attention, relation)
            logits[each, at] = maximum(multiply_add(placed, scale, shift), _ZERO)
    map_group(logits, weights.gamma1, _ZERO, hidden)
    map_group(hidden, weights.gamma2, _NEVER, logits)


@formula
def scalar_logit(mapped: np.ndarray, point: int, other: int, encoding: np.ndarray, rule: Rule) -> float:
    """q_i·k_j + Σδ."""
    total, width = spread(_ZERO), mapped.shape[1] // 3
    for column in range(0, width, LANES):
        relation = mapped[point, span(column)] * mapped[other, span(width + column)]
        total += multiply_add(encoding[span(column)], rule.in_attention, relation)
    return lane_sum(total)


@formula
def odds_of(log_odds: Pack) -> Pack:
    return where(log_odds > _NEGLIGIBLE, exp(maximum(log_odds, _NEGLIGIBLE)), _ZERO)


@formula
def add_group(
    mapped: np.ndarray,
    others: np.ndarray,
    encoding: np.ndarray,
    logits: np.ndarray,
    period: int,
    rule: Rule,
    softmax: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the weighted v_j + δ. `softmax` holds the largest logit so far, and the sum of the odds against it."""
    odds, width = scratch((PACKS_AT_ONCE, LANES), np.float32), len(sums)
    for first in range(0, period, LANES):
        at = span(first)
        largest = softmax[0, at]
        for each in range(PACKS_AT_ONCE):
            largest = maximum(largest, logits[each, at])
        fading = odds_of(softmax[0, at] - largest)
        total = softmax[1, at] * fading
        for each in range(PACKS_AT_ONCE):
            odds[each, ALL] = odds_of(logits[each, at] - largest)
            total += odds[each, ALL]
        softmax[0, at], softmax[1, at] = largest, total
        for column in range(first, width, period):
            running = sums[span(column)] * fading
            for each in range(PACKS_AT_ONCE):
                value = mapped[others[each], span(2 * width + column)]
                placed = multiply_add(encoding[each, span(column)], rule.in_values, value)
                running = multiply_add(odds[each, ALL], placed, running)
            sums[span(column)] = running


@kernel
def attend(
    start: int,
    stop: int,
    mapped: np.ndarray,
    xyz: np.ndarray,
    neighbours: np.ndarray,
    weights: AttentionWeights,
    rule: Rule,
    out: np.ndarray,
) -> None:
    """`mapped` is (n, 3C): queries, keys and values side by side."""
    encoding, logits = scratch((PACKS_AT_ONCE, WIDEST), np.float32), scratch((PACKS_AT_ONCE, WIDEST), np.float32)
    others, softmax = scratch(PACKS_AT_ONCE, np.uint32), scratch((2, WIDEST), np.float32)
    width, period = out.shape[1], weights.gamma2.shape[1] if rule.source == VECTOR else LANES
    for point in range(np.uint32(start), np.uint32(stop)):
        for column in range(0, width, LANES):
            at = span(column)
            softmax[0, at], softmax[1, at], out[point, at] = spread(_NEVER), spread(_ZERO), spread(_ZERO)
        for first in range(0, rule.k, PACKS_AT_ONCE):
            for each in range(PACKS_AT_ONCE):
                others[each] = neighbours[point, min(first + each, rule.k - 1)]
                squared_distance = encode_position(xyz, point, others[each], weights, encoding[each])
                if rule.source == DISTANCE:
                    logits[each, ALL] = spread(-rule.sharpness * squared_distance)
                elif rule.source == SCALAR:
                    logits[each, ALL] = spread(scalar_logit(mapped, point, others[each], encoding[each], rule))
            if rule.source == VECTOR:
                vector_logits(mapped, point, others, encoding, weights, rule, logits)
            for spare in range(rule.k - first, PACKS_AT_ONCE):
                for column in range(0, period, LANES):
                    logits[spare, span(column)] = spread(_NEVER)
            add_group(mapped, others, encoding, logits, period, rule, softmax, out[point])
        for first in range(0, period, LANES):
            for column in range(first, width, period):
                at = span(column)
                mean = out[point, at] / softmax[1, span(first)]
                out[point, at] = maximum(multiply_add(mean, weights.ending[0, at], weights.ending[1, at]), _ZERO)
