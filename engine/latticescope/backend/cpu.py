"""The CPU as a device: kernels compiled by Numba, run on ranges by a pool of threads.

The kernels release the GIL and the threads are Python's own. Numba's threading layers are not used, so calls
from several threads at once, and from forked processes, are safe everywhere. Numba is imported for the
first kernel, so reading a file or printing a command's help does not wait for it.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from latticescope.backend import memory, pool, registers
from latticescope.backend.cache import caching
from latticescope.backend.linker import Linker

Item = TypeVar("Item")
Result = TypeVar("Result")

NAME = "cpu"
LANES = registers.LANES
CHANNEL_LANES = registers.CHANNEL_LANES
_PROCESSORS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = max(int(os.environ.get("NUMBA_NUM_THREADS") or _PROCESSORS), 1)

xp = np
empty, zeros, require_memory = pool.empty, pool.zeros, memory.require_memory

# Kernels allocate nothing, so they need no reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_threads = ContextVar("threads", default=THREADS)  # how many the current work may use


@cache
def _linker() -> Linker:
    import numba

    from latticescope.backend import simd

    return Linker(vars(simd), numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS))


@cache
def compiled(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """`kernel`, ready to call on this thread."""
    import numba

    with caching():
        return numba.njit(nogil=True, cache=True, **_OPTIONS)(_linker().link(kernel))


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS - 1, "latticescope")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def each(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`function` of every item, shared among the threads. The caller works too, so it never queues."""
    if (threads := min(_threads.get(), len(items))) <= 1:
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))

    def work() -> None:
        _threads.set(1)
        for index in waiting:
            results[index] = function(items[index])

    helpers = [_pool().submit(copy_context().run, work) for _ in range(threads - 1)]
    try:
        copy_context().run(work)
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return results


def split(count: int, grain: int, per_thread: int = 1) -> list[range]:
    """Ranges that cover `count` items, begin on whole packs, and hold at least about `grain` items each."""
    threads = _threads.get()
    parts = max(1, min(threads * per_thread, count // grain)) if threads > 1 else 1
    starts = sorted({count * part // parts // LANES * LANES for part in range(parts)})
    return [range(*ends) for ends in pairwise([*starts, count])]


def launch(kernel: Callable[..., Result], count: int, *arguments: Any, grain: int = 8192) -> list[Result]:
    """Run `kernel` over `count` items. `grain` is how many are worth waking a thread for, some 50 µs of work."""
    run = compiled(kernel)
    return each(lambda part: run(part.start, part.stop, *arguments), split(count, grain, per_thread=4))


def put(array: Any) -> np.ndarray:
    return np.asarray(array)


def describe() -> str:
    return f"CPU, {THREADS} thread{'s' * (THREADS != 1)}"
