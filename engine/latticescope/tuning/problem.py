"""All that a search's trials depend on."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from latticescope.operators import Parameter, resolve
from latticescope.operators.parameters import one_of
from latticescope.tuning.cases import Options
from latticescope.tuning.collection import Item
from latticescope.tuning.scores import SCORES, Score
from latticescope.tuning.stored import record_of
from latticescope.tuning.tasks import TASKS, Settings, Task

# Their far ends only trade time for accuracy, and would make one trial take hours.
UNSEARCHED = ("patch_step", "longest_side")
_WIDE = 100  # whole numbers that span this factor are searched by their logarithm


@dataclass(frozen=True, eq=False)
class Problem:
    """Every parameter is searched over its slider's range, unless it is `fixed` or has other `ranges`."""

    task_name: str
    items: tuple[Item, ...]
    score_name: str = ""  # by default the task's first
    options: Options = field(default_factory=Options)
    fixed: Settings = field(default_factory=dict)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    start: Settings = field(default_factory=dict)  # for the first trial, in place of the defaults
    seed: int = 0

    def __post_init__(self) -> None:
        one_of("The score", self.score.name, self.task.scores)
        _ = self.first
        for name, (low, high) in self.ranges.items():
            parameter = self.parameters[one_of("A range's parameter", name, self.parameters)]
            if name in self.fixed or not parameter.check(low) < parameter.check(high):
                raise ValueError(f"The range of {name} must rise, and {name} must not be fixed as well.")
        if any(len(each.paths) != len(self.task.roles) for each in self.items):
            raise ValueError(f"Each item needs a path for each of {', '.join(self.task.roles)}.")
        if not self.searched_items:
            raise ValueError("There is no item to search on. Hold fewer out.")

    @property
    def task(self) -> Task:
        return TASKS[self.task_name]

    @property
    def score(self) -> Score:
        return SCORES[one_of("The score", self.score_name or self.task.scores[0], SCORES)]

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return self.task.parameters(self.options)

    @property
    def first(self) -> dict[str, float]:
        return resolve(self.parameters.values(), {**self.start, **self.fixed})

    @property
    def searched(self) -> list[str]:
        skipped = {*self.fixed, *UNSEARCHED} - {*self.ranges}
        return [name for name in self.parameters if name not in skipped]

    @property
    def searched_items(self) -> tuple[Item, ...]:
        return tuple(each for each in self.items if not each.is_held_out)

    @property
    def held_out(self) -> tuple[Item, ...]:
        return tuple(each for each in self.items if each.is_held_out)

    def span(self, name: str) -> tuple[float, float, bool]:
        """A parameter's ends, and whether its steps between them are factors."""
        parameter = self.parameters[name]
        low, high = self.ranges.get(name, (parameter.low, parameter.high))
        return low, high, parameter.scale == "log" or (parameter.scale == "integer" and 0 < _WIDE * low <= high)

    def rounded(self, name: str, value: float) -> float:
        """As a slider would set it, so that what is shown and exported is what was scored."""
        return round(value) if self.parameters[name].scale == "integer" else float(f"{value:.3g}")

    @cached_property
    def aspects(self) -> dict[str, str]:
        """A digest of each thing that two searches must share to be one. Where the files lie is not among them."""
        plain = {
            "another operator": self.task_name,
            "other data": [(each.digest, each.label) for each in self.items],
            "another split": [each.is_held_out for each in self.items],
            "another score": self.score.name,
            "other options": [getattr(self.options, name) for name in self.task.options],
            "other ranges, fixed values or starting values": [
                [float(each) for each in (value, *self.span(name) * (name in self.searched))]
                for name, value in self.first.items()
            ],
            "another seed": self.seed,
        }
        return {name: _digest(each) for name, each in plain.items()}

    @property
    def fingerprint(self) -> str:
        return _digest(self.aspects)

    def as_json(self) -> dict[str, Any]:
        own = {"task_name": self.task_name, "score_name": self.score.name, "seed": self.seed}
        maps = {name: dict(getattr(self, name)) for name in ("fixed", "ranges", "start")}
        return own | maps | {"options": self.options._asdict(), "items": [each._asdict() for each in self.items]}

    @classmethod
    def of_json(cls, stored: dict[str, Any]) -> "Problem":
        return record_of(cls, stored)


def _digest(plain: object) -> str:
    return hashlib.sha256(json.dumps(plain).encode()).hexdigest()[:16]
