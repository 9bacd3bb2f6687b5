"""The lattice's blur for rows of many labels, on the CPU, where it waits on memory.

Along one direction the vertices lie in lines. Walking each line blurs it in place, reading every row once. With
the weights [½ 1 ½] a vertex that has no neighbour stays as it is, so only the last direction visits it, to scale it.
"""

import numpy as np

from latticescope.backend import common_sizes, cpu, kernel
from latticescope.backend.lanes import LANES, multiply_add, prefetch, span
from latticescope.lattice.table import ABSENT
from latticescope.operators import checkpoint

_STOPS_AHEAD = 24
_NUMBERS_WORTH_A_THREAD = 1 << 17


def walks_of(neighbours: np.ndarray) -> list[np.ndarray]:
    """For each direction its stops, line by line. A stop is twice a vertex, plus 1 if the next is its neighbour."""
    _, axes, rows = neighbours.shape
    cpu.require_memory(8.0 * axes * rows, f"A lattice of {rows - 1:,} vertices")

    def walk(axis: int) -> np.ndarray:
        heads, stops = cpu.empty((rows,), np.uint32), cpu.empty((rows,), np.uint32)
        return stops[: cpu.compiled(_trace)(1, rows, *neighbours[:, axis], axis == axes - 1, heads, stops)]

    return cpu.each(walk, range(axes))


def blur_lines(grid: np.ndarray, walks: list[np.ndarray]) -> np.ndarray:
    """What `lattice.blur` gives, in `grid` itself, whose rows are whole packs."""
    width, run = grid.shape[1], cpu.compiled(_blur)
    for stops in walks:
        checkpoint()
        gain = np.float32(0.5 ** len(walks) if stops is walks[-1] else 1)

        def work(part: range, stops: np.ndarray = stops, gain: np.float32 = gain) -> None:
            run(part.start, part.stop, (width,), stops, gain, np.zeros(width, np.float32), grid)

        cpu.each(work, cpu.split(len(stops), _NUMBERS_WORTH_A_THREAD // width + 1))
    return grid


@kernel
def _trace(
    start: int, stop: int, ahead: np.ndarray, behind: np.ndarray, lone: bool, heads: np.ndarray, stops: np.ndarray
) -> int:
    """Returns the number of stops. `lone` vertices are lines too."""
    lines = count = 0
    for vertex in range(np.uint32(start), np.uint32(stop)):
        heads[lines] = vertex
        lines += (behind[vertex] == ABSENT) & ((ahead[vertex] != ABSENT) | lone)
    for line in range(lines):
        vertex = heads[line]
        while vertex != ABSENT:
            stops[count] = 2 * vertex + (ahead[vertex] != ABSENT)
            vertex, count = ahead[vertex], count + 1
    return count


@kernel
@common_sizes((16,), (32,))
def _blur(
    start: int, stop: int, sizes: tuple[int], stops: np.ndarray, gain: np.float32, carried: np.ndarray, grid: np.ndarray
) -> None:
    """The lines that begin in this range. `carried` is what the last stop gives to the next."""
    (width,) = sizes
    while start and stops[start - 1] & 1:
        start += 1
    while stop and stops[stop - 1] & 1:
        stop += 1
    for place in range(np.uint32(start), np.uint32(stop)):
        soon = stops[min(place + _STOPS_AHEAD, stop - 1)] >> 1
        is_joined = stops[place] & 1
        vertex, following = stops[place] >> 1, stops[place + is_joined] >> 1
        link = np.float32(is_joined) * np.float32(0.5)
        for column in range(0, width, LANES):
            prefetch(grid, soon * width + column)
            own = grid[vertex, span(column)]
            sides = multiply_add(grid[following, span(column)], link, carried[span(column)])
            carried[span(column)] = own * link
            grid[vertex, span(column)] = (own + sides) * gain
