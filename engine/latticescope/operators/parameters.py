"""A parameter is declared once: its slider, flag, validation and saved value all come from here."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """One number that a user may tune.

    `low` and `high` are the ends of the slider. A `log` parameter is a width, and accepts any positive
    number; the others accept only what lies between the ends.
    """

    name: str
    label: str
    symbol: str = ""
    unit: str = ""
    low: float
    high: float
    scale: Literal["linear", "log", "integer"]
    default: float
    help: str  # one sentence that says what raising it does

    def check(self, value: object) -> float:
        """Return `value` as a plain number, or raise `ValueError` saying what it must be."""
        if isinstance(value, bool) or not isinstance(value, Real):
            raise ValueError(f"{self.name} must be a number, not {value!r}.")
        number = float(value)
        if self.scale == "log":
            if not 0 < number < math.inf:
                raise ValueError(f"{self.name} must be a finite number above 0, not {number:g}.")
        elif not self.low <= number <= self.high:
            raise ValueError(f"{self.name} must be from {self.low:g} to {self.high:g}, not {number:g}.")
        elif self.scale == "integer":
            if not number.is_integer():
                raise ValueError(f"{self.name} must be a whole number, not {number:g}.")
            return int(number)
        return number

    def parse(self, text: str) -> float:
        """Read a value as a user types it, with a decimal point or a decimal comma."""
        typed = text.strip().removesuffix(self.unit).strip().replace("−", "-")
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", typed) and float(whole := typed.replace(",", "")) <= self.high:
            raise ValueError(f"{self.name} {typed} could be {whole} or {float(whole) / 1000:g}. Type one of those.")
        try:
            number = float(typed.replace(",", "."))
        except ValueError:
            raise ValueError(f"{self.name} must be a number, not {text!r}.") from None
        return self.check(number)


def resolve(parameters: Iterable[Parameter], values: Mapping[str, object]) -> dict[str, float]:
    """Every parameter's checked value: the one in `values`, or else its default."""
    declared = {parameter.name: parameter for parameter in parameters}
    for name in values.keys() - declared.keys():
        raise ValueError(f"There is no parameter {name!r}. The parameters are {', '.join(declared)}.")
    return {name: each.check(values.get(name, each.default)) for name, each in declared.items()}


def one_of(name: str, value: object, options: Collection[str]) -> str:
    """`value` as the option that it names, in whatever case."""
    for option in options:
        if isinstance(value, str) and value.lower() == option.lower():
            return option
    raise ValueError(f"{name} must be one of {', '.join(options)}, not {value!r}.")
