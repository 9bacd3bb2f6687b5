"""Where arrays live and kernels run. Work goes to the device that its arrays are on."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike

from latticescope.backend import cpu

_DLPACK_CUDA = (2, 13)  # device memory, and managed memory


class Device(Protocol):
    """The module `cpu` is one, and a `gpu.Gpu` is the other. Arrays of either are annotated `np.ndarray`."""

    NAME: str
    LANES: int
    CHANNEL_LANES: int

    @property
    def xp(self) -> Any:
        """NumPy or CuPy."""

    def put(self, array: Any) -> np.ndarray:
        """`array` on this device, with no copy if it is there."""

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray: ...

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray: ...

    def require_memory(self, size_bytes: float, what: str) -> None: ...

    def launch(self, kernel: Callable[..., Any], count: int, *arguments: Any, grain: int = ...) -> object: ...

    def describe(self) -> str: ...


class NoGpu(ValueError):
    pass


@cache
def gpu() -> Any:
    """The `Gpu`. Nothing imports CuPy until this is called."""
    try:
        import cupy
    except ImportError:
        raise NoGpu(
            "CUDA needs an NVIDIA GPU and the extra cuda12 or cuda13, which is not installed. Use the CPU."
        ) from None
    if not cupy.is_available():
        raise NoGpu("CUDA finds no NVIDIA GPU with a working driver. Use the CPU.")
    if find_spec("numba_cuda") is None:
        raise NoGpu("CUDA needs numba-cuda beside CuPy. Install the extra cuda12 or cuda13.")
    from latticescope.backend.gpu import Gpu
    from latticescope.backend.launcher import Launcher

    return Gpu(cupy, Launcher(cupy))


def is_on_gpu(array: Any) -> bool:
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return False
    return array.__dlpack_device__()[0] in _DLPACK_CUDA


def device_of(*arrays: Any) -> Device:
    """The GPU if any of these is on it."""
    return gpu() if any(map(is_on_gpu, arrays)) else cpu


def device_named(name: str) -> Device:
    if name not in ("cpu", "cuda"):
        raise ValueError(f"device must be 'cpu' or 'cuda', not {name!r}.")
    return gpu() if name == "cuda" else cpu


def to_host(array: Any) -> np.ndarray:
    return gpu().get(array) if is_on_gpu(array) else np.asarray(array)
