"""Compile and launch kernels for NVIDIA GPUs. The only file that imports numba-cuda."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba import cuda
from numba.cuda import cudadecl, libdevice, types
from numba.cuda.extending import intrinsic, overload
from numba.cuda.typing.typeof import typeof

from latticescope.backend import threads
from latticescope.backend.cache import caching
from latticescope.backend.linker import Linker, bound

# numba-cuda knows `cuda.local.array` only when it is spelt out. This lets kernels call it `scratch`.
cudadecl.registry.register_global(cuda.local.array, types.Function(cudadecl.Cuda_local_array))
# It warns of every launch of under 128 blocks, which any small lattice needs.
numba.config.CUDA_LOW_OCCUPANCY_WARNINGS = 0


@intrinsic
def _cast(typing_context: Any, value: Any, dtype: Any) -> Any:
    return dtype.dtype(dtype.dtype, dtype), lambda context, builder, signature, arguments: arguments[0]


def _unfused_product(first: Any, second: Any) -> Any:
    """Stands for the overload below."""


@overload(_unfused_product, target="cuda", strict=False)
def _rounded_multiply(first: Any, second: Any) -> Any:
    multiply = libdevice.fmul_rn if first == types.float32 else libdevice.dmul_rn
    return lambda first, second: multiply(first, second)


class Launcher:
    """The tests put the simulator in place of `api`, and override the three methods that it has no need of."""

    def __init__(self, api: Any = cuda) -> None:
        self._api, self._linker = api, self.linker()
        self._compiled = cache(self._compile)

    def linker(self) -> Linker:
        own = {"scratch": cuda.local.array, "cast": _cast, "unfused_product": _unfused_product}
        return Linker(threads.VOCABULARY | own, cuda.jit(device=True, forceinline=True), on_gpu=True, cuda=cuda)

    def stream(self, pointer: int) -> Any:
        return cuda.external_stream(pointer) if pointer else 0

    def array(self, array: Any) -> Any:
        # CuPy's work and ours are on one stream, and so already in order.
        return cuda.as_cuda_array(array, sync=False)

    def each_item(self, kernel: Callable[..., Any], stream: int, first: int, count: int, arguments: Any) -> None:
        self.start(threads.each_item, kernel, stream, count, (first, count, arguments))

    def each_run(self, kernel: Callable[..., Any], stream: int, count: int, *arguments: Any) -> None:
        self.start(threads.each_run, kernel, stream, -(-count // threads.RUN_ITEMS), (count, *arguments))

    def start(
        self, entry: Callable[..., Any], kernel: Callable[..., Any], stream: int, thread_count: int, arguments: Any
    ) -> None:
        blocks = -(-thread_count // threads.BLOCK_THREADS)
        self._compiled(entry, kernel)[blocks, threads.BLOCK_THREADS, self.stream(stream)](*self.wrapped(arguments))

    def wrapped(self, argument: Any) -> Any:
        """`argument`, with each array in it as numba-cuda takes them."""
        if isinstance(argument, tuple):
            items = map(self.wrapped, argument)
            return type(argument)(*items) if hasattr(argument, "_fields") else tuple(items)
        return self.array(argument) if hasattr(argument, "__dlpack__") else argument

    def linked(self, entry: Callable[..., Any], kernel: Callable[..., Any]) -> Callable[..., Any]:
        name = f"{entry.__name__}_{kernel.__module__.rpartition('.')[2]}_{kernel.__name__}"
        return self._linker.link(bound(entry, name, KERNEL=self._linker.inlined(kernel)))

    def _compile(self, entry: Callable[..., Any], kernel: Callable[..., Any]) -> Any:
        with caching():
            return self._api.jit(self.linked(entry, kernel), cache=True)


def compile_ptx(linked: Callable[..., Any], arguments: Any, capability: tuple[int, int]) -> str:
    """What `Launcher.linked` gave, as PTX for these arguments' types. It needs no GPU."""
    return cuda.compile_ptx(linked, tuple(map(typeof, arguments)), cc=capability)[0]
