"""Bind a kernel, and every formula that it calls, to one device's compiler and vocabulary."""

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


class Linker:
    """`vocabulary` holds a device's replacements for names in `lanes.py`; `inline` compiles a formula for it."""

    def __init__(self, vocabulary: Mapping[str, Any], inline: Callable[[Any], Any]) -> None:
        self._vocabulary, self._inline = vocabulary, inline
        self._inlined: dict[Callable[..., Any], Any] = {}

    def link(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """A copy of `function` that sees the device's version of each global name."""
        names = function.__globals__
        bound = {name: self._resolve(name, names[name]) for name in function.__code__.co_names if name in names}
        return FunctionType(function.__code__, names | bound, function.__name__)

    def _resolve(self, name: str, value: Any) -> Any:
        in_vocabulary = name in vars(lanes) and vars(lanes)[name] is value
        if in_vocabulary:
            value = self._vocabulary.get(name, value)
        if not isinstance(value, FunctionType) or not (in_vocabulary or value in _FORMULAS):
            return value
        if value not in self._inlined:
            self._inlined[value] = self._inline(self.link(value))
        return self._inlined[value]
