"""What a GPU's threads do around a kernel, and those words of `lanes.py` that differ there.

`cuda` and `KERNEL` stand for the compiler's module and for one kernel. `cuda.py` binds them.
"""

from typing import Any

import numpy as np

from latticescope.backend.linker import formula

cuda: Any = None
KERNEL: Any = None

BLOCK_THREADS = 128
RUN_ITEMS = 8  # for each thread that sums, so that neighbouring threads seldom add to one cell at once
_CELLS = 2048  # of a block's partial sums: 24 kB of shared memory
_FREE = -1


def each_item(first: int, count: int, arguments: tuple[Any, ...]) -> None:
    item = first + cuda.grid(1)
    if item < first + count:
        KERNEL(item, item + 1, *arguments)


def each_run(count: int, arguments: tuple[Any, ...], sums: np.ndarray, width: int) -> None:
    """Gather the block's sums in shared memory, and only then add them to the flat `sums`."""
    owners = cuda.shared.array(_CELLS, np.int64)
    partial = cuda.shared.array(_CELLS, np.float32)
    for cell in range(cuda.threadIdx.x, _CELLS, BLOCK_THREADS):
        owners[cell], partial[cell] = _FREE, 0
    cuda.syncthreads()
    start = min(cuda.grid(1) * RUN_ITEMS, count)
    KERNEL(start, min(start + RUN_ITEMS, count), *(arguments + ((owners, partial, sums, width),)))  # noqa: RUF005
    cuda.syncthreads()
    for cell in range(cuda.threadIdx.x, _CELLS, BLOCK_THREADS):
        if owners[cell] != _FREE:
            cuda.atomic.add(sums, owners[cell], partial[cell])


@formula
def accumulate(block: tuple[Any, ...], index: tuple[int, int], value: np.float32) -> None:
    """The first sum to want a cell owns it. Any other that falls on that cell goes straight to global memory."""
    owners, partial, sums, width = block
    element = np.int64(index[0]) * width + index[1]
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
