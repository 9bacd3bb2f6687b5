"""All the points at once, on a GPU. Its threads share one table, and claim slots by compare-and-swap."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from latticescope.backend import formula, kernel, on_gpu
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import ALL, accumulate, compare_and_swap, fetch_and_add
from latticescope.lattice.footprints import Footprints, empty_footprints, entry_of, place
from latticescope.lattice.parts import CpuPart
from latticescope.lattice.positions import Positions
from latticescope.lattice.table import NO_KEY, Table, empty_table, home_slot, insert_all, next_slot
from latticescope.lattice.transfer import Values, slice_, value_of
from latticescope.operators import checkpoint
from latticescope.operators.stages import size_bytes

_LEAST_CAPACITY = 1 << 16
_POINTS_PER_VERTEX = 8  # the first guess; a photo at the default σ has about this many
_GROWTH = 4
_CROWDED = 128  # points for each vertex
_RUN_POINTS, _CROWDED_RUN_POINTS = 64, 256
_MOST_PROBES = 128  # only a table that is far beyond its capacity has a run this long


class GpuPart:
    """The counterpart of `CpuPart`. Given a `table`, the points only look their vertices up in it."""

    def __init__(self, positions: Positions, multipliers: np.ndarray, table: Table | None = None) -> None:
        self._gpu: Any = device_of(positions.features)
        self.points, self.positions = range(len(positions.features)), positions
        self._axes, self._multipliers = len(multipliers), self._gpu.put(multipliers)
        self._footprints = empty_footprints(0, len(self.points), self._axes, self._gpu)
        if table is None:
            self.table, self.vertex_count = self._fill_table()
        else:
            self._launch_place(table, grow=False)
            self.table, self.vertex_count = table, table.size

    def _fill_table(self) -> tuple[Table, int]:
        """A table that fills up is thrown away, and all the points go again into a larger one."""
        most = (len(self.points) + 1) * self._axes
        capacity = min(max(len(self.points) // _POINTS_PER_VERTEX, _LEAST_CAPACITY), most)
        while True:
            checkpoint()
            table = empty_table(capacity, self._gpu)
            self._launch_place(table, grow=True)
            if (size := table.size) + self._axes <= table.capacity:  # then no thread can have found it full
                break
            capacity = max(min(table.capacity * _GROWTH, most), table.capacity + 1)
        vertices = self._footprints.vertices
        self._gpu.launch(_slots_to_vertices, len(vertices), table.slots, vertices)
        return table._replace(claims=table.claims[:1].copy()), size

    def _launch_place(self, table: Table, *, grow: bool) -> None:
        arguments = (self._axes,), self.positions, self._multipliers, table, grow, self._footprints
        self._gpu.launch(place, len(self.points), *arguments)

    def place(self) -> None:
        """Its points are placed from the start."""

    def visit(self, kernel: Callable[..., Any], *arguments: Any) -> None:
        self._gpu.launch(kernel, len(self.points), self._footprints, *arguments)

    def names(self) -> np.ndarray:
        return self._gpu.xp.arange(self.vertex_count + 1, dtype=np.uint32)

    def splat(self, values: Values, width: int) -> np.ndarray:
        sums = self._gpu.zeros((self.vertex_count + 1, width), np.float32)
        crowded = len(self.points) > _CROWDED * self.vertex_count
        run = _CROWDED_RUN_POINTS if crowded else _RUN_POINTS
        strands, sizes = -(-len(self.points) // run) * self._axes * width, (self._axes, width, run)
        self._gpu.launch_summing(splat_strands, strands, sizes, self._footprints, values, sums=sums, crowded=crowded)
        return sums

    def collect(self, sums: np.ndarray, grid: np.ndarray) -> None:
        grid += sums

    def slice(self, grid: np.ndarray, normalize: bool, out: Values, only: range) -> None:
        sizes = self._axes, grid.shape[1]
        self._gpu.launch(slice_, len(only), sizes, self._footprints, grid, bool(normalize), out, first=only.start)

    @property
    def nbytes(self) -> int:
        return size_bytes([self.table, self._footprints])


Part: TypeAlias = CpuPart | GpuPart


@formula
def claim(table: Table, key: np.uint64) -> np.uint32:
    """The slot that holds this key. The thread that wins an empty one gives the vertex its number."""
    slot = home_slot(table, key)
    for _ in range(_MOST_PROBES):
        held = table.claims[slot]
        if held == NO_KEY:
            held = compare_and_swap(table.claims, slot, NO_KEY, key)
        if held == NO_KEY:
            vertex = fetch_and_add(table.filled, 0, 1) + 1
            if vertex < len(table.keys):
                table.keys[vertex], table.slots[slot] = key, vertex
            return slot
        if held == key:
            return slot
        slot = next_slot(table, slot)
    fetch_and_add(table.filled, 0, len(table.keys))  # as good as full
    return slot


@on_gpu(insert_all)
def claim_all(table: Table, rows: int, keys: np.ndarray, vertices: np.ndarray) -> None:
    """Gives slots in place of vertices, since another thread may not have written the number yet."""
    for row in range(rows):
        vertices[row, ALL] = claim(table, keys[row, ALL])


@kernel
def splat_strands(
    start: int, stop: int, sizes: tuple[int, int, int], footprints: Footprints, values: Values, sums: np.ndarray
) -> None:
    """A strand is one channel and one remainder of a run of points. It adds in a register while the vertex stays."""
    axes, width, run = sizes
    for strand in range(start, stop):
        column, remainder, first = strand % width, strand // width % axes, strand // width // axes * run
        vertex, total = footprints.vertices[entry_of(axes, first, remainder)], np.float32(0)
        for point in range(first, min(first + run, len(values.rows))):
            entry = entry_of(axes, point, remainder)
            if footprints.vertices[entry] != vertex:
                accumulate(sums, (vertex, column), total)
                vertex, total = footprints.vertices[entry], np.float32(0)
            total += value_of(values, point, column) * footprints.weights[entry]
        accumulate(sums, (vertex, column), total)


@kernel
def _slots_to_vertices(start: int, stop: int, slots: np.ndarray, vertices: np.ndarray) -> None:
    for entry in range(start, stop):
        vertices[entry] = slots[vertices[entry]]
