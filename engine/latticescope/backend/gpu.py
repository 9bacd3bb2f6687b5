"""An NVIDIA GPU as a device: CuPy's arrays, and kernels on CuPy's current stream."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from latticescope.backend import threads
from latticescope.backend.devices import is_on_gpu

_ALWAYS_FITS_BYTES = 256 << 20  # asking the driver costs more than such a job does


class Gpu:
    NAME = "cuda"
    LANES = CHANNEL_LANES = 1

    def __init__(self, cupy: Any, launcher: Any) -> None:
        self.xp, self._launcher = cupy, launcher

    def put(self, array: Any) -> Any:
        if isinstance(array, self.xp.ndarray):
            return array
        if is_on_gpu(array):
            return self.xp.from_dlpack(array)
        on_host = np.asarray(array)
        return self.xp.asarray(on_host.astype(on_host.dtype.newbyteorder("="), copy=False))

    def get(self, array: Any) -> np.ndarray:
        return self.xp.asnumpy(self.put(array))

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Any:
        return self.xp.empty(shape, dtype)

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike) -> Any:
        return self.xp.zeros(shape, dtype)

    def require_memory(self, size_bytes: float, what: str) -> None:
        """Raise `MemoryError`, as CuPy's own allocations do, so that a caller can turn to the CPU."""
        if size_bytes <= _ALWAYS_FITS_BYTES:
            return
        free = self.xp.cuda.runtime.memGetInfo()[0] + self.xp.get_default_memory_pool().free_bytes()
        if size_bytes > free:
            raise MemoryError(
                f"{what} needs {size_bytes / 1e9:,.1f} GB of GPU memory, and {free / 1e9:,.1f} GB is free."
            )

    def launch(self, kernel: Callable[..., Any], count: int, *arguments: Any, grain: int = 0, first: int = 0) -> None:
        """One thread for each of `count` items from `first`. It returns at once, and what a kernel returns is lost."""
        if count:
            self._launcher(threads.each_item, kernel, _blocks(count), (first, count, arguments))

    def launch_summing(self, kernel: Callable[..., Any], count: int, *arguments: Any, sums: Any, crowded: bool) -> None:
        """For a kernel that only `accumulate`s into its last argument.

        crowded: many items share each sum, so each block adds up its own share first.
        """
        given = count, arguments, sums.reshape(-1), sums.shape[1], crowded
        self._launcher(threads.each_sum, kernel, _blocks(count), given)

    def synchronize(self) -> None:
        self.xp.cuda.get_current_stream().synchronize()

    def release_memory(self) -> None:
        self.xp.get_default_memory_pool().free_all_blocks()

    def describe(self) -> str:
        runtime = self.xp.cuda.runtime
        return f"CUDA, {runtime.getDeviceProperties(runtime.getDevice())['name'].decode()}"


def _blocks(count: int) -> int:
    return -(-count // threads.BLOCK_THREADS)
