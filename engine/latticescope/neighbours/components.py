"""The connected parts of a neighbour graph."""

import numpy as np

from latticescope.backend import cpu, formula, kernel
from latticescope.operators.arrays import read_only


def components(neighbours: np.ndarray, linked: np.ndarray) -> np.ndarray:
    """(n,) the lowest index in each point's part, where (n, k) `neighbours` are joined if `linked`."""
    parents = np.arange(len(neighbours), dtype=np.int32)
    cpu.compiled(_join)(0, len(parents), read_only(neighbours, np.int32), read_only(linked, np.bool_), parents)
    return parents


@formula
def root_of(parents: np.ndarray, point: int) -> int:
    while parents[point] != point:
        parents[point] = parents[parents[point]]  # halve the path for the next search
        point = parents[point]
    return point


@kernel
def _join(start: int, stop: int, neighbours: np.ndarray, linked: np.ndarray, parents: np.ndarray) -> None:
    for point in range(start, stop):
        for place in range(neighbours.shape[1]):
            if linked[point, place]:
                one, other = root_of(parents, point), root_of(parents, neighbours[point, place])
                parents[max(one, other)] = min(one, other)
    for point in range(start, stop):
        parents[point] = parents[parents[point]]
