"""What a GPU's threads do around a kernel, and those words of `lanes.py` that differ there.

`cuda` and `KERNEL` stand for the compiler's module and for one kernel. `linked` binds them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from latticescope.backend.linker import Linker, bound, formula

cuda: Any = None
KERNEL: Any = None

BLOCK_THREADS = 128
_CELLS = 1024  # of a block's partial sums: 12 kB of shared memory
_FREE = -1


def entry_name(entry: Callable[..., Any], kernel: Callable[..., Any]) -> str:
    return f"{entry.__name__}_{kernel.__module__.rpartition('.')[2]}_{kernel.__name__}"


def linked(linker: Linker, entry: Callable[..., Any], kernel: Callable[..., Any]) -> Callable[..., Any]:
    """`entry`, which is one of the next two, around `kernel`."""
    return linker.link(bound(entry, entry_name(entry, kernel), KERNEL=linker.inlined(kernel)))


def each_item(first: int, count: int, arguments: tuple[Any, ...]) -> None:
    item = first + cuda.grid(1)
    if item < first + count:
        KERNEL(item, item + 1, *arguments)


def each_sum(count: int, arguments: tuple[Any, ...], sums: np.ndarray, width: int, crowded: bool) -> None:
    """If `crowded`, gather the block's sums in shared memory, and only then add them to the flat `sums`."""
    owners = cuda.shared.array(_CELLS, np.int64)
    partial = cuda.shared.array(_CELLS, np.float32)
    cells = _CELLS if crowded else 0
    for cell in range(cuda.threadIdx.x, cells, BLOCK_THREADS):
        owners[cell], partial[cell] = _FREE, 0
    cuda.syncthreads()
    item = cuda.grid(1)
    if item < count:
        KERNEL(item, item + 1, *(arguments + ((owners, partial, sums, width, crowded),)))  # noqa: RUF005
    cuda.syncthreads()
    for cell in range(cuda.threadIdx.x, cells, BLOCK_THREADS):
        if owners[cell] != _FREE:
            cuda.atomic.add(sums, owners[cell], partial[cell])


@formula
def accumulate(block: tuple[Any, ...], index: tuple[int, int], value: np.float32) -> None:
    """The first sum to want a cell owns it. Any other that falls on that cell goes straight to global memory."""
    owners, partial, sums, width, crowded = block
    element = np.int64(index[0]) * width + index[1]
    if not crowded:
        cuda.atomic.add(sums, element, value)
        return
    cell = element & (_CELLS - 1)
    owner = owners[cell]
    if owner == _FREE:
        owner = cuda.atomic.cas(owners, cell, _FREE, element)
    if owner == _FREE or owner == element:  # noqa: SIM109
        cuda.atomic.add(partial, cell, value)
    else:
        cuda.atomic.add(sums, element, value)


@formula
def compare_and_swap(array: np.ndarray, index: int, expected: Any, new: Any) -> Any:
    return cuda.atomic.cas(array, index, expected, new)


@formula
def fetch_and_add(array: np.ndarray, index: int, amount: Any) -> Any:
    return cuda.atomic.add(array, index, amount)


VOCABULARY = {"accumulate": accumulate, "compare_and_swap": compare_and_swap, "fetch_and_add": fetch_and_add}
