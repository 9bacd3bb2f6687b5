"""One or two parameters, stepped across their ranges while the rest stay."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from latticescope.operators import report
from latticescope.operators.parameters import one_of
from latticescope.tuning.collection import Item
from latticescope.tuning.evaluation import Bench
from latticescope.tuning.problem import Problem
from latticescope.tuning.tasks import Settings

STEPS = 5


@dataclass(frozen=True, eq=False)
class Sweep:
    axes: dict[str, list[float]]  # across, and perhaps down
    cells: list[dict[str, float]]  # the whole settings of each, row by row
    scores: list[float | None]  # None where the operator refused
    nothing: float  # the score of doing nothing

    @property
    def shape(self) -> tuple[int, int]:
        across = len(next(iter(self.axes.values())))
        return len(self.cells) // across, across

    @property
    def best(self) -> int:
        return int(np.argmax([-np.inf if each is None else each for each in self.scores]))


def sweep(
    problem: Problem,
    names: Sequence[str],
    settings: Settings | None = None,
    *,
    steps: int = STEPS,
    items: Sequence[Item] | None = None,
    bench: Bench | None = None,
) -> Sweep:
    """The others have these `settings`, or the defaults. It is scored on `items`, or on all that are not held out."""
    if not 1 <= len(set(names)) == len(names) <= 2:
        raise ValueError(f"A sweep takes one parameter or two that differ, not {', '.join(names) or 'none'}.")
    chosen = [one_of("A swept parameter", each, problem.parameters) for each in names]
    axes = {name: _steps(problem, name, steps) for name in chosen}
    rest = {**problem.first, **(settings or {})}
    cells = [rest | dict(zip(chosen, values[::-1], strict=True)) for values in product(*[*axes.values()][::-1])]
    step = partial(report, "Sweeping")
    nothing, *measured = (bench or Bench()).measure(problem, items or problem.searched_items, [None, *cells], step)
    if all(each.trouble for each in measured):
        raise ValueError(f"Every cell failed. {measured[0].trouble}")
    scores = [None if each.trouble else problem.score.of(each.tallies) for each in measured]
    return Sweep(axes, cells, scores, problem.score.of(nothing.tallies))


def _steps(problem: Problem, name: str, count: int) -> list[float]:
    low, high, is_log = problem.span(name)
    values = (np.geomspace if is_log else np.linspace)(low, high, count).tolist()
    return list(dict.fromkeys(problem.rounded(name, each) for each in values))
