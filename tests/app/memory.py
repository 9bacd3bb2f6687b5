"""Whether memory grows, told apart from caches that fill and from what the allocator keeps. It needs glibc."""

import ctypes
import gc
from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch
from weakref import WeakSet

import psutil

from latticescope.backend import pool
from latticescope.operators import Stages

_BUDGET_BYTES = 32 << 20
# What the first use of a rare feature may still load, late in a run. Less is not called growth.
_SLACK_MB = {"held": 30, "resident": 100}


class _Heap(ctypes.Structure):
    """`struct mallinfo2`."""

    _fields_ = [("_", ctypes.c_size_t * 4), ("mapped", ctypes.c_size_t), ("__", ctypes.c_size_t * 2)]
    _fields_ += [("in_use", ctypes.c_size_t), ("___", ctypes.c_size_t * 2)]


class Reading(NamedTuple):
    """In MB. Whatever a cache holds and does not count against its budget is in the first two."""

    held: int  # allocated and not freed
    resident: int  # of the process's own pages, once the allocator has given back all that it can
    cached: int  # counted by the stages and the pool of arrays, and left out of the others


@contextmanager
def small_caches():
    """Yields every `Stages` that is made meanwhile. Each has a small budget, so that it is soon full."""
    caches, make = WeakSet(), Stages.__init__

    def make_small(stages, budget_bytes=_BUDGET_BYTES):
        make(stages, min(budget_bytes, _BUDGET_BYTES))
        caches.add(stages)

    with patch.object(Stages, "__init__", make_small):
        yield caches


def reading_of(caches):
    gc.collect()
    library = ctypes.CDLL(None)
    library.mallinfo2.restype = _Heap
    library.malloc_trim(0)
    heap, pages = library.mallinfo2(), psutil.Process().memory_info()
    cached = sum(each.used_bytes for each in caches) + sum(each.size for each in pool._idle)
    return Reading((heap.in_use + heap.mapped - cached) >> 20, (pages.rss - pages.shared - cached) >> 20, cached >> 20)


def growth_of(readings):
    """By measure, from the lowest of the second quarter to the lowest of the last. A leak raises even the lowest."""
    quarter = len(readings) // 4
    early, late = readings[quarter : 2 * quarter], readings[-quarter:]
    return {name: min(getattr(it, name) for it in late) - min(getattr(it, name) for it in early) for name in _SLACK_MB}


def has_grown(readings):
    return any(growth > _SLACK_MB[name] for name, growth in growth_of(readings).items())
