"""Compile kernels for NVIDIA GPUs."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from cuda.core import Program, ProgramOptions  # type: ignore[import-untyped]
from numba import cuda
from numba.cuda import cudadecl, libdevice, types
from numba.cuda.extending import intrinsic, overload
from numba.cuda.typing.typeof import typeof

from latticescope.backend import threads
from latticescope.backend.counting import with_counting
from latticescope.backend.linker import Linker

# numba-cuda knows `cuda.local.array` only when it is spelt out. This lets kernels call it `scratch`.
cudadecl.registry.register_global(cuda.local.array, types.Function(cudadecl.Cuda_local_array))


@intrinsic
def _cast(typing_context: Any, value: Any, dtype: Any) -> Any:
    return dtype.dtype(dtype.dtype, dtype), lambda context, builder, signature, arguments: arguments[0]


def _unfused_product(first: Any, second: Any) -> Any:
    """Stands for the overload below."""


@overload(_unfused_product, target="cuda", strict=False)
def _rounded_multiply(first: Any, second: Any) -> Any:
    multiply = libdevice.fmul_rn if first == types.float32 else libdevice.dmul_rn
    return lambda first, second: multiply(first, second)


@cache
def _linker() -> Linker:
    own = {"scratch": cuda.local.array, "cast": _cast, "unfused_product": _unfused_product}
    inline = cuda.jit(device=True, forceinline=True)
    return Linker(threads.VOCABULARY | own, lambda each: inline(with_counting(each)), on_gpu=True, cuda=cuda)


def compile_ptx(entry: Callable[..., Any], kernel: Callable[..., Any], arguments: Any, capability: int) -> str:
    """For arguments like these, with NumPy's arrays for the GPU's. It needs no GPU. `capability` 90 is sm_90."""
    linked = threads.linked(_linker(), entry, kernel)
    ptx = cuda.compile_ptx(linked, tuple(map(typeof, arguments)), cc=divmod(capability, 10))[0]
    name = re.findall(r"\.entry (\S+?)\(", ptx)[0]
    return ptx.replace(name, threads.entry_name(entry, kernel))


def assemble(ptx: str, capability: int) -> bytes:
    """Machine code, since a driver refuses PTX from a compiler that is newer than itself."""
    return bytes(Program(ptx, "ptx", ProgramOptions(arch=f"sm_{capability}")).compile("cubin").code)
