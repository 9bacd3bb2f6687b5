"""Compile kernels for NVIDIA GPUs, where a pack is one point. The only file that imports numba-cuda."""

from collections.abc import Callable
from typing import Any

from numba import cuda
from numba.cuda import cudadecl, types
from numba.cuda.extending import intrinsic
from numba.cuda.typing.typeof import typeof

from latticescope.backend.linker import Linker, formula

# numba-cuda knows `cuda.local.array` only when it is spelt out. This lets kernels call it `scratch`.
cudadecl.registry.register_global(cuda.local.array, types.Function(cudadecl.Cuda_local_array))


@formula
def _accumulate(array: Any, index: Any, value: Any) -> None:
    cuda.atomic.add(array, index, value)


@intrinsic
def _cast(typing_context: Any, value: Any, dtype: Any) -> Any:
    return dtype.dtype(dtype.dtype, dtype), lambda context, builder, signature, arguments: arguments[0]


_VOCABULARY = {"scratch": cuda.local.array, "accumulate": _accumulate, "cast": _cast}
_linker = Linker(_VOCABULARY, cuda.jit(device=True, forceinline=True))


def compile_ptx(kernel: Callable[..., Any], *arguments: Any, capability: tuple[int, int] = (9, 0)) -> str:
    """The PTX of `kernel(start, stop, *arguments)`. Only the arguments' types matter, and no GPU is needed."""
    body = cuda.jit(_linker.link(kernel), device=True, forceinline=True)

    def one_item_a_thread(count: int, arguments: tuple[Any, ...]) -> None:
        item = cuda.grid(1)
        if item < count:
            body(item, item + 1, *arguments)

    return cuda.compile_ptx(one_item_a_thread, (types.int64, typeof(arguments)), cc=capability)[0]
