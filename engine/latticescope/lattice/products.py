"""Many rows times a small matrix, or times one matrix for each tap.

A GPU leaves the product to CuPy. On the CPU a kernel skips absent taps, which are about half of a surface's,
and finishes each block of rows while it is in the cache.
"""

from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu, formula, kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import ALL, LANES, PACKS_AT_ONCE, Pack, maximum, multiply_add, scratch, span
from latticescope.operators import checkpoint
from latticescope.operators.arrays import read_only

_BLOCK_ROWS = 128
_LIST_ROWS = _BLOCK_ROWS + 8  # room to fill up the last group
_GATHERED_VALUES = 1 << 26  # at a time, on a GPU


class Ending(NamedTuple):
    shift: np.ndarray  # (c_out,)
    adds: bool
    added: np.ndarray  # (n, c_out), read only if it `adds`
    least: np.float32  # 0 for ReLU


def padded_columns(weights: np.ndarray) -> np.ndarray:
    """Float32, with zeros added along the last axis up to whole packs."""
    width = weights.shape[-1]
    padded = device_of(weights).zeros((*weights.shape[:-1], -(-width // cpu.LANES) * cpu.LANES), np.float32)
    padded[..., :width] = weights
    return padded


def product(
    rows: np.ndarray,
    weights: np.ndarray,
    *,
    taps: np.ndarray | None = None,
    absent: int = -1,
    shift: np.ndarray | None = None,
    added: np.ndarray | None = None,
    relu: bool = False,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """Σ_t rows[taps[:, t]]·weights[t] + shift + added, leaving out the taps that are `absent`.

    weights: (taps, c_in, c_out), as `padded_columns` gives them. With no `taps`, each row is its own one tap.
    out: where to write, which may be `added`.
    """
    checkpoint()
    device, width = device_of(rows), weights.shape[2]
    rows, count = read_only(rows, np.float32), len(rows if taps is None else taps)
    out = device.empty((count, width), np.float32) if out is None else out
    shift = device.zeros((width,), np.float32) if shift is None else shift
    ending = Ending(shift, added is not None, out if added is None else added, np.float32(0 if relu else -np.inf))
    if device is cpu:
        table = np.empty((0, 1), np.int32) if taps is None else taps
        cpu.launch(_multiply, count, rows, table, absent, weights, ending, out, grain=4_000_000 // weights.size + 16)
    else:
        sums = device.xp.matmul(rows, weights[0]) if taps is None else _gathered_product(rows, taps, absent, weights)
        device.launch(_finish, count, sums, ending, out)
    return out


def _gathered_product(rows: np.ndarray, taps: np.ndarray, absent: int, weights: np.ndarray) -> np.ndarray:
    device, matrix = device_of(rows), weights.reshape(-1, weights.shape[2])
    sums, block = device.empty((len(taps), matrix.shape[1]), np.float32), max(_GATHERED_VALUES // len(matrix), 1)
    for start in range(0, len(taps), block):
        some = taps[start : start + block]
        near = rows.take(some.clip(0, None), axis=0) * (some != absent)[:, :, None]
        sums[start : start + block] = device.xp.matmul(near.reshape(len(some), -1), matrix)
    return sums


@formula
def add_products(rows: np.ndarray, chosen: np.ndarray, matrix: np.ndarray, column: int, totals: np.ndarray) -> None:
    """Add a pack of columns of `rows[chosen] @ matrix` to (PACKS_AT_ONCE, LANES) `totals`, which stay in registers."""
    for inner in range(np.uint32(len(matrix))):
        weights = matrix[inner, span(column)]
        for each in range(PACKS_AT_ONCE):
            totals[each, ALL] = multiply_add(rows[chosen[each], inner], weights, totals[each, ALL])


@formula
def add_to_rows(
    rows: np.ndarray, sources: np.ndarray, matrix: np.ndarray, targets: np.ndarray, out: np.ndarray
) -> None:
    totals = scratch((PACKS_AT_ONCE, LANES), np.float32)
    for column in range(0, out.shape[1], LANES):
        for each in range(PACKS_AT_ONCE):
            totals[each, ALL] = out[targets[each], span(column)]
        add_products(rows, sources, matrix, column, totals)
        for each in range(PACKS_AT_ONCE):
            out[targets[each], span(column)] = totals[each, ALL]


@formula
def list_present(
    first: int, stop: int, taps: np.ndarray, tap: int, absent: int, sources: np.ndarray, targets: np.ndarray
) -> int:
    """The rows that have this tap. The last is repeated to fill its group, and so is given one result many times."""
    count = 0
    for row in range(first, stop):
        source = taps[np.uint32(row), tap] if len(taps) else row
        sources[count], targets[count] = source, row
        count += source != absent
    for spare in range(count, count + PACKS_AT_ONCE if count else 0):
        sources[spare], targets[spare] = sources[count - 1], targets[count - 1]
    return count


@formula
def beginning(ending: Ending, row: int, column: int) -> Pack:
    shift = ending.shift[span(column)]
    return shift + ending.added[row, span(column)] if ending.adds else shift


@kernel
def _multiply(
    start: int,
    stop: int,
    rows: np.ndarray,
    taps: np.ndarray,
    absent: int,
    weights: np.ndarray,
    ending: Ending,
    out: np.ndarray,
) -> None:
    sources, targets = scratch(_LIST_ROWS, np.uint32), scratch(_LIST_ROWS, np.uint32)
    for first in range(start, stop, _BLOCK_ROWS):
        last = min(first + _BLOCK_ROWS, stop)
        for row in range(first, last):
            for column in range(0, out.shape[1], LANES):
                out[row, span(column)] = beginning(ending, row, column)
        for tap in range(len(weights)):
            for group in range(0, list_present(first, last, taps, tap, absent, sources, targets), PACKS_AT_ONCE):
                add_to_rows(rows, sources[group:], weights[tap], targets[group:], out)
        for row in range(first, last):
            for column in range(0, out.shape[1], LANES):
                out[row, span(column)] = maximum(out[row, span(column)], ending.least)


@kernel
def _finish(start: int, stop: int, sums: np.ndarray, ending: Ending, out: np.ndarray) -> None:
    for row in range(start, stop):
        for column in range(0, out.shape[1], LANES):
            out[row, span(column)] = maximum(sums[row, span(column)] + beginning(ending, row, column), ending.least)
