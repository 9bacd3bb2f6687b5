"""Launch compiled kernels through CuPy, which takes a tenth of the time that numba-cuda's dispatcher does."""

import hashlib
import inspect
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from latticescope.backend import threads
from latticescope.backend.cache import cache_folder
from latticescope.backend.devices import is_on_gpu

Function = Callable[..., Any]


def flatten(arguments: tuple[Any, ...], array_type: type, words: list[Any], kinds: list[Any]) -> None:
    """Append `arguments` to `words` as Numba's calling convention has them, and what decides their types to `kinds`."""
    for each in arguments:
        if isinstance(each, array_type):
            array: Any = each
            # The first two stand for an owner on the host, which there is not.
            words += 0, 0, array.size, array.itemsize, array, *array.shape, *array.strides
            kinds += array.dtype, array.ndim, array.flags.c_contiguous
        elif isinstance(each, tuple):
            kinds += type(each), len(each)
            flatten(each, array_type, words, kinds)
        else:
            words.append(each)
            kinds.append(type(each))


def with_arrays(argument: Any, convert: Callable[[Any], Any]) -> Any:
    """`argument`, with each array in it converted."""
    if isinstance(argument, tuple):
        items = (with_arrays(each, convert) for each in argument)
        return type(argument)(*items) if hasattr(argument, "_fields") else tuple(items)
    return convert(argument) if hasattr(argument, "__dlpack__") else argument


def _of_the_same_type(array: Any) -> np.ndarray:
    if not is_on_gpu(array):
        raise TypeError("A GPU's kernel was given an array that is on the host.")
    return np.empty((1,) * (array.ndim - 1) + (4,), array.dtype)[..., :: 1 if array.flags.c_contiguous else 2]


class Launcher:
    """The tests put the simulator in its place."""

    def __init__(self, cupy: Any) -> None:
        self._cupy = cupy
        self._loaded: dict[tuple[Any, ...], Any] = {}

    def __call__(self, entry: Function, kernel: Function, blocks: int, arguments: tuple[Any, ...]) -> None:
        """On CuPy's current device and stream."""
        words: list[Any] = []
        kinds: list[Any] = []
        flatten(arguments, self._cupy.ndarray, words, kinds)
        key = entry, kernel, self._cupy.cuda.runtime.getDevice(), *kinds
        if (function := self._loaded.get(key)) is None:
            function = self._loaded[key] = self._load(entry, kernel, arguments, kinds)
        function((blocks,), (threads.BLOCK_THREADS,), tuple(words))

    def _load(self, entry: Function, kernel: Function, arguments: tuple[Any, ...], kinds: list[Any]) -> Any:
        name, capability = threads.entry_name(entry, kernel), int(self._cupy.cuda.Device().compute_capability)
        built_with = version("numba-cuda"), self._cupy.cuda.runtime.runtimeGetVersion(), capability
        source = inspect.getsource(sys.modules[kernel.__module__])  # the folder answers only for the engine
        digest = hashlib.sha256(repr((source, built_with, kinds)).encode()).hexdigest()[:16]
        kept = cache_folder() / f"{name}-{digest}.cubin"
        if not kept.exists():
            from latticescope.backend import cuda

            ptx = cuda.compile_ptx(entry, kernel, with_arrays(arguments, _of_the_same_type), capability)
            kept.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=kept.parent) as folder:  # so that no other process reads half of it
                fresh = Path(folder, kept.name)
                fresh.write_bytes(cuda.assemble(ptx, capability))
                fresh.replace(kept)
        return self._cupy.RawModule(path=str(kept)).get_function(name)
