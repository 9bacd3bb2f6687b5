"""Find the taps of every vertex, and weigh the rows that they name."""

import numpy as np

from latticescope.backend import kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import ALL, LANES, ragged, scratch
from latticescope.lattice.basis import basis
from latticescope.lattice.products import padded_columns, product
from latticescope.lattice.structure import Structure
from latticescope.lattice.table import ABSENT, Table, find_all
from latticescope.operators.arrays import read_only

_TAPS_AT_ONCE = 16


def find_taps(structure: Structure, steps: np.ndarray) -> np.ndarray:
    """(m + 1, taps) int32: the vertex that (taps, d+1) `steps` along the directions lead to, or `ABSENT`."""
    device, rows = structure.device, structure.vertex_count + 1
    device.require_memory(4.0 * rows * len(steps), f"{len(steps):,} taps on each of {rows - 1:,} vertices")
    taps = device.empty((rows, len(steps)), np.int32)
    shifts = steps.astype(np.uint64) @ structure.multipliers  # keys are linear, modulo 2⁶⁴
    device.launch(_look_up, rows, structure.table, device.put(shifts), taps, grain=1024)
    if structure.hashed or steps.max() > 1:  # exact keys tell vertices apart only up to one step from those that exist
        offsets = device.put(steps @ basis(steps.shape[1] - 1))
        device.launch(_confirm, rows, structure.coordinates, offsets, taps, grain=1024)
    return taps


def convolve_rows(rows: np.ndarray, taps: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Σ_t rows[taps[:, t]]·W_t, where `weights` is (taps, c_in, c_out), or (taps,) to weigh every channel alike."""
    device = device_of(rows)
    if weights.ndim == 3:
        return product(rows, padded_columns(weights), taps=taps, absent=ABSENT)[:, : weights.shape[2]]
    out = device.empty((len(taps), rows.shape[1]), np.float32)
    device.launch(_weigh_alike, len(taps), read_only(rows, np.float32), taps, weights, out)
    return out


@kernel
def _look_up(start: int, stop: int, table: Table, shifts: np.ndarray, taps: np.ndarray) -> None:
    keys, vertices = scratch((_TAPS_AT_ONCE, LANES), np.uint64), scratch((_TAPS_AT_ONCE, LANES), np.uint32)
    for first in range(start, stop, LANES):
        own = table.keys[ragged(first, stop)]
        for first_tap in range(0, len(shifts), _TAPS_AT_ONCE):
            count = min(_TAPS_AT_ONCE, len(shifts) - first_tap)
            for tap in range(count):
                keys[tap, ALL] = own + shifts[first_tap + tap]
            find_all(table, count, keys, vertices)
            for tap in range(count):
                taps[ragged(first, stop), first_tap + tap] = vertices[tap, ALL]


@kernel
def _confirm(start: int, stop: int, coordinates: np.ndarray, offsets: np.ndarray, taps: np.ndarray) -> None:
    for vertex in range(start, stop):
        for tap in range(len(offsets)):
            for axis in range(offsets.shape[1]):
                if coordinates[taps[vertex, tap], axis] != coordinates[vertex, axis] + offsets[tap, axis]:
                    taps[vertex, tap] = ABSENT


@kernel
def _weigh_alike(
    start: int, stop: int, rows: np.ndarray, taps: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    for row in range(np.uint32(start), np.uint32(stop)):
        for channel in range(rows.shape[1]):
            total = np.float32(0)
            for tap in range(len(weights)):
                total += weights[tap] * rows[np.uint32(taps[row, tap]), channel]
            out[row, channel] = total
