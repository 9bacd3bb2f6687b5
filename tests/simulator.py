"""A stand-in for a GPU: numba-cuda's simulator runs the real kernels and launches, on a strict imitation of CuPy.

Like CuPy's, its arrays do not mix with NumPy's or turn into them unasked. It offers only the calls listed here, each
of which has been read against CuPy's documentation.
"""

import operator
from functools import cache
from types import SimpleNamespace

import numba
import numpy as np
from numba.cuda import simulator
from numba.cuda.simulator.kernel import _get_kernel_context

from latticescope.backend import simd, threads
from latticescope.backend.launcher import with_arrays
from latticescope.backend.linker import Linker

FUNCTIONS = (
    "add arange argsort ascontiguousarray concatenate empty exp full isfinite isinf isnan log matmul maximum ones sqrt "
    "where zeros"
)
METHODS = "all any astype clip copy max min reshape sum take transpose view"
ATTRIBUTES = "dtype nbytes ndim shape size"
ARITHMETIC = "add sub mul truediv"


class DeviceArray:
    __array_ufunc__ = None

    def __init__(self, data):
        self.data = np.asarray(data)

    def __array__(self, *_, **__):
        raise TypeError("A device array was used as a NumPy array.")

    def __dlpack__(self, **_):
        raise NotImplementedError

    def __dlpack_device__(self):
        return 2, 0

    def __getattr__(self, name):
        if name in METHODS.split():
            return on_device(getattr(self.data, name))
        if name in ATTRIBUTES.split():
            return getattr(self.data, name)
        raise AttributeError(name)

    def __getitem__(self, index):
        return DeviceArray(self.data[index.data if isinstance(index, DeviceArray) else index])

    def __setitem__(self, index, value):
        self.data[index.data if isinstance(index, DeviceArray) else index] = unwrapped(value)


def unwrapped(value):
    if isinstance(value, np.ndarray):
        raise TypeError("A NumPy array was used on the device.")
    if isinstance(value, list):
        return [unwrapped(each) for each in value]
    return value.data if isinstance(value, DeviceArray) else value


def on_device(function):
    def call(*arguments, **keywords):
        named = {name: unwrapped(value) for name, value in keywords.items()}
        return DeviceArray(function(*map(unwrapped, arguments), **named))

    return call


for name in [
    *ARITHMETIC.split(),
    *("i" + each for each in ARITHMETIC.split()),
    "neg",
    "lt",
    "gt",
    "ne",
    "or",
    "matmul",
]:
    setattr(DeviceArray, f"__{name}__", on_device(getattr(operator, f"__{name}__")))
for name in ARITHMETIC.split():
    setattr(DeviceArray, f"__r{name}__", on_device(lambda own, other, name=name: getattr(operator, name)(other, own)))
for convert in len, bool, int, float:
    setattr(DeviceArray, f"__{convert.__name__}__", lambda own, convert=convert: convert(own.data))


class ImitatedCupy:
    ndarray = DeviceArray

    def __init__(self):
        self.downloaded, self.uploaded = [], []  # sizes, in elements
        self.free_bytes, self.stream = 1 << 34, SimpleNamespace(synchronize=lambda: None)
        for name in FUNCTIONS.split():
            setattr(self, name, on_device(getattr(np, name)))
        # Fresh memory on a GPU holds anything.
        self.empty = lambda shape, dtype: DeviceArray(np.full(shape, 123, dtype))
        runtime = SimpleNamespace(
            memGetInfo=lambda: (self.free_bytes, 1 << 34),
            getDevice=lambda: 0,
            getDeviceProperties=lambda number: {"name": b"Simulator"},
        )
        self.cuda = SimpleNamespace(runtime=runtime, get_current_stream=lambda: self.stream)

    def get_default_memory_pool(self):
        return SimpleNamespace(free_bytes=lambda: 0, free_all_blocks=lambda: None)

    def asarray(self, array):
        self.uploaded.append(array.size)
        return DeviceArray(array.copy())

    def asnumpy(self, array):
        self.downloaded.append(array.size)
        return array.data.copy()

    def from_dlpack(self, foreign):
        return DeviceArray(foreign.memory)


class CurrentThread:
    """`cuda`, as the simulated thread that asks sees it."""

    def __getattr__(self, name):
        return getattr(_get_kernel_context(), name)


class SimulatedLauncher:
    """Notes each kernel's arguments, so that it can be compiled for a real GPU with the same types."""

    def __init__(self):
        self.launches = []
        self._linker = Linker(threads.VOCABULARY, lambda function: function, on_gpu=True, cuda=CurrentThread())

    def __call__(self, entry, kernel, blocks, arguments):
        linked, arguments = threads.linked(self._linker, entry, kernel), with_arrays(arguments, unwrapped)
        self.launches.append((entry, kernel, arguments))

        def wrapping_around(*arguments):
            with np.errstate(all="ignore"):  # keys are meant to overflow
                linked(*arguments)

        simulator.jit(wrapping_around)[blocks, threads.BLOCK_THREADS](*arguments)


class SerialLauncher:
    """The GPU's versions of the kernels, compiled for one CPU thread. It has no races, and takes full-sized inputs."""

    def __init__(self):
        words = {"scratch": simd.scratch, "cast": simd.cast}
        linker = Linker(words, numba.njit(forceinline=True, error_model="numpy"), on_gpu=True)
        self._compiled = cache(lambda kernel: numba.njit(error_model="numpy")(linker.link(kernel)))

    def __call__(self, entry, kernel, blocks, arguments):
        getattr(self, entry.__name__)(self._compiled(kernel), *with_arrays(arguments, unwrapped))

    def each_item(self, run, first, count, arguments):
        run(first, first + count, *arguments)

    def each_sum(self, run, count, arguments, sums, width, crowded):
        total = sums.reshape(-1, width)
        step = max(threads.BLOCK_THREADS, len(total))  # a block's sums are gathered apart, as on a GPU
        for start in range(0, count, step):
            partial = np.zeros_like(total)
            run(start, min(start + step, count), *arguments, partial)
            total += partial
