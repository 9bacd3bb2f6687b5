"""What a study has found, as plain data."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from latticescope.tuning.stored import record_of
from latticescope.tuning.tasks import Settings
from latticescope.tuning.verdict import Verdict


class Trial(NamedTuple):
    number: int
    settings: Settings
    score: float | None  # on the searched items. None if the operator refused the settings
    seconds: float  # for an item, with nothing remembered
    trouble: str = ""


@dataclass(frozen=True)
class Findings:
    trials: list[Trial] = field(default_factory=list)
    importance: dict[str, float] = field(default_factory=dict)  # shares of 1, the greatest first
    verdict: Verdict | None = None  # on the best trial, once that has been judged

    @property
    def scored(self) -> list[Trial]:
        return [each for each in self.trials if each.score is not None]

    @property
    def best(self) -> Trial | None:
        """The earliest, of equals."""
        return max(self.scored, key=lambda each: each.score or 0, default=None)

    @property
    def front(self) -> list[Trial]:
        """Those that nothing faster beats, the fastest first."""
        front: list[Trial] = []
        for each in sorted(self.scored, key=lambda each: each.seconds):
            front += [each] * (not front or (each.score or 0) > (front[-1].score or 0))
        return front

    @classmethod
    def of_json(cls, stored: dict[str, Any]) -> "Findings":
        """From `dataclasses.asdict`."""
        return record_of(cls, stored)
