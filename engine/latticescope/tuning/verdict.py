"""Whether tuned settings help, by items that the search never saw."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from latticescope.operators import report, resolve
from latticescope.tuning.evaluation import Bench
from latticescope.tuning.problem import Problem
from latticescope.tuning.scores import Estimate
from latticescope.tuning.tasks import Settings

NOTHING, DEFAULTS, TUNED = "Nothing", "Defaults", "Tuned"


class Change(NamedTuple):
    """One held-out item's own score."""

    name: str
    before: float  # doing nothing
    after: float


@dataclass(frozen=True)
class Verdict:
    settings: Settings
    scores: dict[str, Estimate]  # of NOTHING, TUNED and, unless the operator refuses them, DEFAULTS
    gains: dict[str, Estimate]  # of the tuned settings over each of the others
    changes: list[Change]  # the worst first

    @property
    def headline(self) -> str:
        gain = self.gains[NOTHING]
        return "It helps" if gain.is_positive else "It does not help" if gain.value <= 0 else "It may not help"

    @property
    def reason(self) -> str:
        gain, beyond, count = self.gains[NOTHING], self.gains.get(DEFAULTS), len(self.changes)
        items = f"On {count:,} held-out item{'s' * (count > 1)}"
        if gain.value <= 0:
            return f"{items}, the best trial is no better than doing nothing."
        if not gain.is_positive:
            return f"{items}, the gain over doing nothing could be chance. More items would tell."
        if beyond is None or beyond.is_positive:
            return f"{items}, the best trial beats doing nothing{' and the defaults' * bool(beyond)}."
        return f"{items}, the best trial beats doing nothing, but is not shown to beat the defaults."

    @property
    def regressions(self) -> list[Change]:
        return [each for each in self.changes if each.after < each.before]


def judge(problem: Problem, settings: Settings, bench: Bench | None = None) -> Verdict | None:
    """None if no item is held out."""
    if not (items := problem.held_out):
        return None
    rivals, score = {NOTHING: None, DEFAULTS: resolve(problem.parameters.values(), {}), TUNED: settings}, problem.score
    measured = (bench or Bench()).measure(problem, items, [*rivals.values()], partial(report, "Judging the best trial"))
    if trouble := measured[-1].trouble:
        raise ValueError(f"The best trial fails on a held-out item. {trouble}")
    tallies = {name: each.tallies for name, each in zip(rivals, measured, strict=True) if not each.trouble}
    pairs = zip(items, tallies[NOTHING], tallies[TUNED], strict=True)
    changes = [Change(item.name, score.of([before]), score.of([after])) for item, before, after in pairs]
    return Verdict(
        settings,
        {name: score.estimate(each) for name, each in tallies.items()},
        {name: score.estimate(tallies[TUNED], each) for name, each in tallies.items() if name != TUNED},
        sorted(changes, key=lambda each: (each.after - each.before, each.after)),
    )
