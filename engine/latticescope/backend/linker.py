"""Bind a kernel, and every formula that it calls, to one device's compiler and vocabulary."""

import dis
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, TypeVar

from latticescope.backend import lanes

Function = TypeVar("Function", bound=Callable[..., Any])

_FORMULAS: set[Callable[..., Any]] = set()
_GPU_VERSIONS: dict[Callable[..., Any], Callable[..., Any]] = {}
KERNELS: list[Callable[..., Any]] = []


def formula(function: Function) -> Function:
    """Mark a function that kernels call. It is inlined into them, on whichever device they run."""
    _FORMULAS.add(function)
    return function


def on_gpu(replaced: Callable[..., Any]) -> Callable[[Function], Function]:
    """Mark a formula that stands in for `replaced` on a GPU. For tables and traversal, never for arithmetic."""

    def mark(function: Function) -> Function:
        _GPU_VERSIONS[replaced] = formula(function)
        return function

    return mark


def kernel(function: Function) -> Function:
    """Mark a function of `(start, stop, ...)` that a device launches over ranges of items."""
    KERNELS.append(function)
    return function


def common_sizes(*common: tuple[int, ...]) -> Callable[[Function], Function]:
    """For a kernel of `(start, stop, sizes, ...)`: compile extra copies in which `sizes` is a constant.

    Their loops unroll, which saves about a third. The kernel still has one signature and takes any sizes.
    """

    def specialise(function: Any) -> Any:
        name = function.__name__
        body = general = formula(function)
        for sizes in common:
            names = {"__name__": function.__module__, "COMMON": sizes, "body": body, "general": general}
            general = formula(bound(_choose, "_".join(map(str, (name, *sizes))), **names))
        general.__doc__, general.__name__ = function.__doc__, f"{name}_sized"
        return general

    return specialise


COMMON: Any = None
body: Any = None
general: Any = None


def _choose(start: int, stop: int, sizes: tuple[int, ...], *arguments: Any) -> Any:
    """A template: `common_sizes` binds its three global names."""
    if sizes == COMMON:
        return body(start, stop, COMMON, *arguments)
    return general(start, stop, sizes, *arguments)


def bound(function: Callable[..., Any], name: str, /, **names: Any) -> FunctionType:
    """A copy of `function` that sees these globals."""
    copy = FunctionType(function.__code__, function.__globals__ | names, name)
    copy.__qualname__ = name  # Numba's cache tells functions apart by it
    return copy


class Linker:
    """`vocabulary` holds a device's replacements for names in `lanes.py`; `inline` compiles a formula for it.

    `given` are further globals, bound in any function that uses their names.
    """

    def __init__(
        self, vocabulary: Mapping[str, Any], inline: Callable[[Any], Any], *, on_gpu: bool = False, **given: Any
    ) -> None:
        self._vocabulary, self._inline, self._given = vocabulary, inline, given
        self._versions = _GPU_VERSIONS if on_gpu else {}
        self._inlined: dict[Callable[..., Any], Any] = {}

    def link(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """A copy of `function` that sees the device's version of each global name."""
        names = function.__globals__ | self._given
        used = {step.argval for step in dis.get_instructions(function) if step.opname == "LOAD_GLOBAL"}
        return bound(
            function, function.__name__, **{name: self._resolve(name, names[name]) for name in used & names.keys()}
        )

    def inlined(self, function: Callable[..., Any]) -> Any:
        if function not in self._inlined:
            self._inlined[function] = self._inline(self.link(self._versions.get(function, function)))
        return self._inlined[function]

    def _resolve(self, name: str, value: Any) -> Any:
        if name in vars(lanes) and vars(lanes)[name] is value:
            value = self._vocabulary.get(name, value)
        is_formula = isinstance(value, FunctionType) and (value in _FORMULAS or value.__globals__ is vars(lanes))
        return self.inlined(value) if is_formula else value
