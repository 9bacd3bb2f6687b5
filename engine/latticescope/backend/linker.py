"""Bind a kernel, and every formula that it calls, to one device's compiler and vocabulary."""

import dis
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, TypeVar

from latticescope.backend import lanes

Function = TypeVar("Function", bound=Callable[..., Any])

_FORMULAS: set[Callable[..., Any]] = set()
KERNELS: list[Callable[..., Any]] = []


def formula(function: Function) -> Function:
    """Mark a function that kernels call. It is inlined into them, on whichever device they run."""
    _FORMULAS.add(function)
    return function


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
            general = formula(_copy(_choose, names, "_".join(map(str, (name, *sizes)))))
        general.__doc__, general.__name__ = function.__doc__, f"{name}_sized"
        return general

    return specialise


COMMON: Any
body: Any
general: Any


def _choose(start: int, stop: int, sizes: tuple[int, ...], *arguments: Any) -> Any:
    """A template: `common_sizes` binds its three global names."""
    if sizes == COMMON:  # noqa: F821
        return body(start, stop, COMMON, *arguments)  # noqa: F821
    return general(start, stop, sizes, *arguments)  # noqa: F821


def _copy(function: Callable[..., Any], names: dict[str, Any], name: str) -> FunctionType:
    copy = FunctionType(function.__code__, names, name)
    copy.__qualname__ = name  # Numba's cache tells functions apart by it
    return copy


class Linker:
    """`vocabulary` holds a device's replacements for names in `lanes.py`; `inline` compiles a formula for it."""

    def __init__(self, vocabulary: Mapping[str, Any], inline: Callable[[Any], Any]) -> None:
        self._vocabulary, self._inline = vocabulary, inline
        self._inlined: dict[Callable[..., Any], Any] = {}

    def link(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """A copy of `function` that sees the device's version of each global name."""
        names = function.__globals__
        used = {step.argval for step in dis.get_instructions(function) if step.opname == "LOAD_GLOBAL"}
        bound = {name: self._resolve(name, names[name]) for name in used & names.keys()}
        return _copy(function, names | bound, function.__name__)

    def _resolve(self, name: str, value: Any) -> Any:
        if name in vars(lanes) and vars(lanes)[name] is value:
            value = self._vocabulary.get(name, value)
        if not isinstance(value, FunctionType) or not (value in _FORMULAS or value.__module__ == lanes.__name__):
            return value
        if value not in self._inlined:
            self._inlined[value] = self._inline(self.link(value))
        return self._inlined[value]
