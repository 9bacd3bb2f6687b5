"""The cost of the cheapest path from each class's strokes to every node."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu, formula, kernel, pool
from latticescope.operators import checkpoint
from latticescope.operators.arrays import read_only

_BUCKETS = 4096
_NONE = -1


class Graph(NamedTuple):
    """The edges of node i are `starts[i]` to `starts[i + 1]`. Each is there in both directions."""

    starts: np.ndarray
    ends: np.ndarray
    costs: np.ndarray


class Queue(NamedTuple):
    """Nodes that wait in buckets by distance, each bucket a linked list. A node may wait more than once."""

    heads: np.ndarray  # (buckets,)
    entries: np.ndarray  # (capacity, 2): a node, and the next entry
    settled: np.ndarray  # (m,)


def two_way_graph(neighbours: np.ndarray, costs: np.ndarray) -> Graph:
    """From (m, k) neighbours and the costs of going to them, which must be the same in both directions."""
    count, ends = len(neighbours), read_only(neighbours, np.int32)
    one_way = np.empty(ends.shape, np.bool_)
    cpu.launch(_find_one_way, count, ends, one_way)
    degrees = np.bincount(ends[one_way], minlength=count) + ends.shape[1]
    starts = np.concatenate([[0], degrees.cumsum()]).astype(np.uint32)
    graph = Graph(starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32))
    cpu.compiled(_fill_edges)(0, count, ends, read_only(costs, np.float32), one_way, starts[:-1].copy(), graph)
    return graph


def geodesic_distances(graph: Graph, sources: Sequence[np.ndarray], limit: float) -> np.ndarray:
    """(L, m) float32 from each group of distinct nodes, and `limit` wherever it would be more.

    Nodes are ordered only as far as their buckets, so a distance may be too long by `limit`/2000 an edge.
    """
    count = len(graph.starts) - 1
    distances = pool.empty((len(sources), count), np.float32)

    def search(row: int) -> None:
        checkpoint()
        entries = pool.empty((len(graph.ends) + count, 2), np.int32)
        queue = Queue(np.full(_BUCKETS + 1, _NONE, np.int32), entries, pool.zeros((count,), np.bool_))
        distances[row] = limit
        origins = read_only(sources[row], np.int64)
        cpu.compiled(_spread)(0, len(origins), origins, graph, np.float32(limit), queue, distances[row])

    cpu.each(search, range(len(sources)))
    return distances


@kernel
def _find_one_way(start: int, stop: int, neighbours: np.ndarray, one_way: np.ndarray) -> None:
    for node in range(start, stop):
        for place in range(neighbours.shape[1]):
            mutual = False
            for back in neighbours[neighbours[node, place]]:
                mutual |= back == node
            one_way[node, place] = not mutual


@formula
def add_edge(graph: Graph, filled: np.ndarray, node: int, other: int, cost: float) -> None:
    graph.ends[filled[node]], graph.costs[filled[node]] = other, cost
    filled[node] += 1


@kernel
def _fill_edges(
    start: int,
    stop: int,
    neighbours: np.ndarray,
    costs: np.ndarray,
    one_way: np.ndarray,
    filled: np.ndarray,
    graph: Graph,
) -> None:
    for node in range(start, stop):
        for place in range(neighbours.shape[1]):
            other = neighbours[node, place]
            add_edge(graph, filled, node, other, costs[node, place])
            if one_way[node, place]:
                add_edge(graph, filled, other, node, costs[node, place])


@formula
def enqueue(queue: Queue, entry: int, node: int, bucket: int) -> None:
    queue.entries[entry, 0], queue.entries[entry, 1] = node, queue.heads[bucket]
    queue.heads[bucket] = entry


@formula
def dequeue(queue: Queue, bucket: int) -> np.uint32:
    entry = queue.heads[bucket]
    queue.heads[bucket] = queue.entries[entry, 1]
    return np.uint32(queue.entries[entry, 0])


@kernel
def _spread(
    start: int,
    stop: int,
    origins: np.ndarray,
    graph: Graph,
    limit: float,
    queue: Queue,
    distances: np.ndarray,
) -> None:
    """Dijkstra's algorithm with Dial's buckets, which here are narrowest near the strokes."""
    used, buckets_squared = 0, _BUCKETS**2 / limit
    for each in range(start, stop):
        distances[origins[each]] = 0
        enqueue(queue, used, origins[each], 0)
        used += 1
    for bucket in range(len(queue.heads)):
        while queue.heads[bucket] != _NONE:
            node = dequeue(queue, bucket)
            if queue.settled[node]:
                continue
            queue.settled[node], here = True, distances[node]
            for edge in range(graph.starts[node], graph.starts[node + 1]):
                other, distance = graph.ends[edge], here + graph.costs[edge]
                if distance < distances[other]:
                    distances[other] = distance
                    enqueue(queue, used, other, max(bucket, int(math.sqrt(distance * buckets_squared))))
                    used += 1
