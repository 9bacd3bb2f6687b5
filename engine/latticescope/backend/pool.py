"""Working arrays whose memory is used again.

The system hands out fresh memory a page at a time, at a cost above that of filtering what the page holds.
A slider asks for the same sizes many times a second, so released blocks are kept, within a budget.
"""

import math
from collections.abc import Callable
from sys import is_finalizing
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

_IDLE_BUDGET_BYTES = 192 << 20
_LEAST_BYTES = 1 << 15  # the C library recycles smaller blocks itself
_ALIGNMENT = 64  # a cache line

# Oldest first. Blocks return whenever the collector runs, so this uses atomic operations and no lock.
_idle: list["_Block"] = []


class _Block:
    def __init__(self, size: int) -> None:
        self.size, self._memory = size, np.empty(size + _ALIGNMENT, np.uint8)
        self.address = -(-self._memory.ctypes.data // _ALIGNMENT) * _ALIGNMENT


class _Lease:
    """The base of an array and of all its views. It returns the block when the last of them goes."""

    def __init__(self, block: _Block, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self._block = block
        self.__array_interface__ = {
            "version": 3,
            "shape": shape,
            "typestr": dtype.str,
            "data": (block.address, False),
        }

    def __del__(self, finalizing: Callable[[], bool] = is_finalizing) -> None:
        if not finalizing():
            _release(self._block)


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    kind = np.dtype(dtype)
    size = math.prod(shape) * kind.itemsize
    if not _LEAST_BYTES <= size <= _IDLE_BUDGET_BYTES:
        return np.empty(shape, kind)
    lease: Any = _Lease(_take(size), shape, kind)
    return np.asarray(lease)


def zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    array = empty(shape, dtype)
    array.reshape(-1).view(np.uint8).fill(0)
    return array


def _take(size: int) -> _Block:
    """The smallest idle block that is large enough and not wastefully so, or else a new one."""
    fitting = [each for each in _idle[::-1] if size <= each.size <= 2 * size]
    for block in sorted(fitting, key=lambda each: each.size):
        if _claim(block):
            return block
    return _Block(size + size // 8)  # the next request is often a little larger


def _release(block: _Block) -> None:
    _idle.append(block)
    kept = 0
    for each in _idle[::-1]:
        kept += each.size
        if kept > _IDLE_BUDGET_BYTES:
            _claim(each)


def _claim(block: _Block) -> bool:
    try:
        _idle.remove(block)
    except ValueError:  # another thread was first
        return False
    return True
