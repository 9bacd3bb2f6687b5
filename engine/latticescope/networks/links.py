"""Which rows feed which: the form in which both networks get their geometry."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np


class Links(NamedTuple):
    """Row i is linked to rows `indices[i]` of another array."""

    indices: Any  # (n, k) int32. Among taps, −1 stands for a row of zeros
    sources: int  # how many rows that array has
    weights: Any = None  # (n, k) float32


def converted(graph: Any, convert: Callable[[Any], Any]) -> Any:
    """Nested tuples, with every array in them converted."""
    if isinstance(graph, tuple):
        return _like(graph, [converted(each, convert) for each in graph])
    return convert(graph) if hasattr(graph, "shape") else graph


def joined(graphs: Sequence[Any]) -> Any:
    """Several clouds' nested tuples as those of one batch, in which no link leads from one cloud to another."""
    first = graphs[0]
    if isinstance(first, Links):
        return _joined_links(graphs)
    if isinstance(first, tuple):
        return _like(first, [joined(parts) for parts in zip(*graphs, strict=True)])
    return np.concatenate(graphs) if isinstance(first, np.ndarray) else first


def _like(model: Any, items: list[Any]) -> Any:
    return type(model)(*items) if hasattr(model, "_fields") else tuple(items)


def _joined_links(parts: Sequence[Links]) -> Links:
    """Where k differs, weighted links are padded with weights of 0, and others are cut to the fewest."""
    weighted, firsts = parts[0].weights is not None, np.cumsum([0, *(part.sources for part in parts)]).tolist()
    k = (max if weighted else min)(part.indices.shape[1] for part in parts)

    def fitted(table: np.ndarray) -> np.ndarray:
        return np.pad(table[:, :k], [(0, 0), (0, max(k - table.shape[1], 0))])

    moved = [np.where(part.indices < 0, -1, part.indices + first) for part, first in zip(parts, firsts, strict=False)]
    indices = np.concatenate([fitted(table) for table in moved])
    return Links(indices, firsts[-1], np.concatenate([fitted(part.weights) for part in parts]) if weighted else None)
