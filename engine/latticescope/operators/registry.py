"""Operators by name: what a slider, a command or a search needs to know to run one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from latticescope.operators.parameters import Parameter
from latticescope.operators.probe import Probe


@dataclass(frozen=True, kw_only=True)
class Operator:
    """A computation with declared parameters that can explain each of its outputs.

    Both functions take the inputs first, and then one keyword for each parameter:
    `run(*inputs, **parameters)` and `probe(*inputs, index, **parameters)`.
    """

    name: str
    parameters: tuple[Parameter, ...]
    run: Callable[..., Any]
    probe: Callable[..., Probe]


OPERATORS: dict[str, Operator] = {}


def register(operator: Operator) -> Operator:
    OPERATORS[operator.name] = operator
    return operator
