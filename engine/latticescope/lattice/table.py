"""The vertex table: numbers the keys 1, 2, 3… in order of first sight. Vertex 0 stands for every absent one."""

from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu, formula, kernel, pool
from latticescope.backend.devices import Device
from latticescope.backend.lanes import (
    ALL,
    LANES,
    Pack,
    any_lane,
    cast,
    gather,
    prefetch,
    ragged,
    scratch,
    where,
)
from latticescope.lattice.positions import MAX_AXES

ABSENT = 0
NO_KEY = np.uint64(1)  # keys are even
_SLOTS_PER_VERTEX = 4  # at least; a mispredicted second look costs more than the empty slots do
_CACHED_SLOTS = 1 << 18  # a table beyond this is worth prefetching
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio
_BYTES_PER_VERTEX = 64  # key and slots, and a share of the arrays that follow


class Table(NamedTuple):
    """Open addressing. Slots hold vertex numbers, so the keys stay in order and near their neighbours'."""

    slots: np.ndarray  # (a power of two,) uint32
    keys: np.ndarray  # (capacity + 1,) uint64, by vertex; the absent vertex's is `NO_KEY`
    filled: np.ndarray  # (1,) how many vertices there are
    claims: np.ndarray  # by slot, the key that holds it. Only a GPU needs it, and only while filling
    shift: np.uint64  # leaves as many bits of a hash as address a slot

    @property
    def size(self) -> int:
        return int(self.filled[0])

    @property
    def capacity(self) -> int:
        return len(self.keys) - 1


def empty_table(capacity: int, device: Device = cpu) -> Table:
    """A table with room for at least `capacity` vertices."""
    device.require_memory(capacity * _BYTES_PER_VERTEX, f"A lattice of {capacity:,} vertices")
    bits = (capacity * _SLOTS_PER_VERTEX - 1).bit_length()
    keys = device.empty(((1 << bits) // _SLOTS_PER_VERTEX + 1,), np.uint64)
    keys[ABSENT] = NO_KEY
    claims = device.xp.full(0 if device is cpu else 1 << bits, NO_KEY, np.uint64)
    return Table(
        device.zeros((1 << bits,), np.uint32), keys, device.zeros((1,), np.int64), claims, np.uint64(64 - bits)
    )


def with_room(table: Table, capacity: int) -> Table:
    """`table` or a larger copy, with the same numbering and room for `capacity` vertices in all."""
    if capacity <= table.capacity:
        return table
    larger = empty_table(capacity)
    absorb(larger, table)
    return larger


def absorb(table: Table, other: Table) -> np.ndarray:
    """Add `other`'s keys to `table`, which must have room. Returns what each of its vertices is called there."""
    renamed = pool.empty((other.size + 1,), np.uint32)
    renamed[ABSENT] = ABSENT
    cpu.compiled(_absorb)(1, other.size + 1, table, other.keys, renamed)
    return renamed


@formula
def home_slot(table: Table, key: Pack) -> Pack:
    # Folding first breaks up the regular spacing of linear keys, which would otherwise collide in step.
    return cast(((key ^ (key >> np.uint64(32))) * _MIXER) >> table.shift, np.uint32)


@formula
def next_slot(table: Table, slot: Pack) -> Pack:
    return cast((slot + 1) & (len(table.slots) - 1), np.uint32)


@formula
def has_room(table: Table, new_vertices: int) -> bool:
    return table.filled[0] + new_vertices < len(table.keys)


@formula
def home_slots(table: Table, rows: int, keys: np.ndarray, slots: np.ndarray) -> None:
    for row in range(rows):
        slots[row, ALL] = home_slot(table, keys[row, ALL])
    if len(table.slots) > _CACHED_SLOTS:
        for row in range(rows):
            for lane in range(LANES):
                prefetch(table.slots, slots[row, lane])


@formula
def insert(table: Table, key: np.uint64, home: np.uint32) -> np.uint32:
    """The vertex with this key, which is added if it is new."""
    slot, vertex = home, table.slots[home]
    if table.keys[vertex] == key:
        return vertex
    while vertex != ABSENT and table.keys[vertex] != key:
        slot = next_slot(table, slot)
        vertex = table.slots[slot]
    if vertex == ABSENT:
        vertex = np.uint32(table.filled[0] + 1)
        table.filled[0] = vertex
        table.keys[vertex] = key
    # The next points will want this vertex too, so it moves to the first place that they look.
    table.slots[slot] = table.slots[home]
    table.slots[home] = vertex
    return vertex


@formula
def insert_all(table: Table, rows: int, keys: np.ndarray, vertices: np.ndarray) -> None:
    """Turn (rows, LANES) keys into vertices, adding those that are new."""
    home_slots(table, rows, keys, vertices)
    for row in range(rows):
        for lane in range(LANES):
            vertices[row, lane] = insert(table, keys[row, lane], vertices[row, lane])


@formula
def find_all(table: Table, rows: int, keys: np.ndarray, vertices: np.ndarray) -> None:
    """Turn (rows, LANES) keys into vertices, or `ABSENT`. The lanes search in step, so few branches are taken."""
    slots = scratch((MAX_AXES, LANES), np.uint32)
    home_slots(table, rows, keys, slots)
    for row in range(rows):
        slot, key = slots[row, ALL], keys[row, ALL]
        while True:
            vertex = gather(table.slots, slot)
            collided = (vertex != ABSENT) & (gather(table.keys, vertex) != key)
            if not any_lane(collided):
                break
            slot = where(collided, next_slot(table, slot), slot)
        vertices[row, ALL] = vertex


@kernel
def _absorb(start: int, stop: int, table: Table, source: np.ndarray, renamed: np.ndarray) -> None:
    keys = scratch((1, LANES), np.uint64)
    vertices = scratch((1, LANES), np.uint32)
    for first in range(start, stop, LANES):
        keys[0, ALL] = source[ragged(first, stop)]
        insert_all(table, 1, keys, vertices)
        renamed[ragged(first, stop)] = vertices[0, ALL]
