"""Score several settings on many items. Each item is read once for all of them, and shares what they leave alone."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import psutil

from latticescope.backend import cpu
from latticescope.coding import Examples, Recipe, train
from latticescope.mean_field import Pairwise
from latticescope.operators import Stages, checkpoint, report
from latticescope.operators.progress import hushed
from latticescope.tuning.cases import Case, Options
from latticescope.tuning.cluster import Crew
from latticescope.tuning.collection import Item
from latticescope.tuning.problem import Problem
from latticescope.tuning.scores import SCORES, Tally
from latticescope.tuning.tasks import TASKS, Settings

Result = TypeVar("Result")

_MOST_CACHED_BYTES = 2 << 30
_SIZE_AT_ONCE = 2_000_000  # in pixels or points: so many stay in the cache from one setting to the next
_SIZE_FOR_ONE_THREAD = 1_000_000

_rehearsed: set[tuple[str, str]] = set()  # in this process, so that no trial's time includes loading the kernels


class Measured(NamedTuple):
    """Of one setting."""

    tallies: list[Tally]  # by item
    seconds: float  # that the items would take with nothing remembered
    trouble: str = ""  # why the operator refused it


@dataclass(frozen=True)
class Bench:
    """Where trials run."""

    team: Crew = field(default_factory=Crew)
    device: str = "cpu"
    stages: Stages | None = None  # by default each process has its own

    def measure(
        self, problem: Problem, items: Sequence[Item], settings: Sequence[Settings | None], step: "Step | None" = None
    ) -> list[Measured]:
        """For each of the settings, of which None does nothing. `step` hears what share is done."""
        stages, step = None if self.team.is_remote else self.stages, step or partial(report, "Scoring")
        if problem.task.learns:
            learn = partial(_learn, problem.options.coding, problem.searched_items, tuple(items), stages)
            return self._gathered(learn, settings, step)
        job = _Job(problem.task_name, problem.score.name, problem.options, settings, self.device, stages)
        groups = [(each,) for each in items] if self.team.is_remote else list(_groups(items))
        by_item = [row for rows in self._gathered(job.on_group, groups, step) for row in rows]
        return [
            Measured(
                [tally for each in column for tally in each.tallies],
                sum(each.seconds for each in column),
                next((each.trouble for each in column if each.trouble), ""),
            )
            for column in zip(*by_item, strict=True)
        ]

    def result(self, problem: Problem, item: Item, settings: Settings | None) -> tuple[Case, np.ndarray]:
        """One item's, in this process."""
        stages = self.stages or _own_stages()
        case = stages.run(_case, problem.task_name, problem.options, item.paths, item.digest)
        with hushed():
            return case, problem.task.run(case, settings, _Metered(stages), self.device)

    def _gathered(self, function: Callable[[Any], Result], parts: Sequence[Any], step: "Step") -> list[Result]:
        found: dict[int, Result] = {}
        step(0)
        for (place, _), result in self.team.map(partial(_on_second, function), enumerate(parts)):
            found[place] = result
            step(len(found) / len(parts))
        return [found[place] for place in range(len(parts))]


Step = Callable[[float], object]


def _on_second(function: Callable[[Any], Result], pair: tuple[int, Any]) -> Result:
    return function(pair[1])


@cache
def _own_stages() -> Stages:
    return Stages(min(psutil.virtual_memory().total // 8, _MOST_CACHED_BYTES))


class _Metered(Stages):
    """Shares a cache, and times work as if that had been empty."""

    def __init__(self, shared: Stages) -> None:
        super().__init__()
        self._shared, self._began = shared, time.perf_counter()

    def run(self, stage: Callable[..., Result], *inputs: Any) -> Result:
        began = time.perf_counter()
        result, seconds = self._shared.run(_Timed(stage), *inputs)
        self._began -= max(seconds - (time.perf_counter() - began), 0)
        return result

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began


@dataclass(frozen=True)
class _Timed:
    stage: Callable[..., Any]

    def __call__(self, *inputs: Any) -> tuple[Any, float]:
        began = time.perf_counter()
        return self.stage(*inputs), time.perf_counter() - began


def _groups(items: Sequence[Item]) -> Iterator[list[Item]]:
    group: list[Item] = []
    for item in items:
        if group and (sum(each.size for each in group) + item.size > _SIZE_AT_ONCE or _is_large(item, group[0])):
            yield group
            group = []
        group.append(item)
    yield group


def _is_large(*items: Item) -> bool:
    return any(each.size > _SIZE_FOR_ONE_THREAD for each in items)


def _case(task: str, options: Options, paths: tuple[str, ...], digest: str) -> Case:
    load = TASKS[task].load
    assert load is not None
    return load(options, *paths)


@dataclass(frozen=True)
class _Job:
    task: str
    score: str
    options: Options
    settings: Sequence[Settings | None]
    device: str
    stages: Stages | None

    def on_group(self, items: Sequence[Item]) -> list[list[Measured]]:
        """By item and then by setting. Small items get a thread each, so that every machine rounds its sums alike."""
        work: list[Any] = [partial(self._on_item, item, each) for each in self.settings for item in items]
        if _is_large(*items) or self.device != cpu.NAME:
            found = [each() for each in work]
        else:  # with nothing beside it, a job would spread over the threads
            found = cpu.each(lambda each: each and each(), [*work, None])[:-1]
        # Other trials will have other widths.
        (self.stages or _own_stages()).forget(lambda each: isinstance(each, tuple) and Pairwise in map(type, each))
        return [found[place :: len(items)] for place in range(len(items))]

    def _on_item(self, item: Item, settings: Settings | None) -> Measured:
        checkpoint()
        stages = self.stages or _own_stages()
        case = stages.run(_case, self.task, self.options, item.paths, item.digest)
        try:
            if settings and (self.task, self.device) not in _rehearsed:
                TASKS[self.task].run(case, settings, Stages(), self.device)
                _rehearsed.add((self.task, self.device))
            meter = _Metered(stages)
            result, seconds = TASKS[self.task].run(case, settings, meter, self.device), meter.seconds
            return Measured([SCORES[self.score].tally(case.truth, result, case.ignored)], seconds)
        except (ValueError, MemoryError) as error:
            return Measured([], 0, f"{item.name}: {error}")


def _examples(items: tuple[Item, ...]) -> Examples:
    return Examples.of([each.paths[0] for each in items], [each.label for each in items])


def _learn(
    coding: str, known: tuple[Item, ...], items: tuple[Item, ...], stages: Stages | None, settings: Settings | None
) -> Measured:
    """Held-out images are labelled by a model of the rest, and the rest by cross-validation."""
    stages = stages or _own_stages()
    examples, meter = stages.run(_examples, known), _Metered(stages)
    found = [Counter(examples.labels.tolist()).most_common(1)[0][0]] * len(items)
    try:
        if settings is not None:
            training = train(examples, Recipe(coding=coding, **settings), meter)  # type: ignore[arg-type]
            if items[0].is_held_out:
                found = training.model.predict([each.paths[0] for each in items]).tolist()
            else:
                targets = dict(zip(known, training.cross_validated().tolist(), strict=True))
                found = [str(examples.classes[targets[each]]) if targets[each] >= 0 else "" for each in items]
    except (ValueError, MemoryError) as error:
        return Measured([], 0, str(error))
    return Measured([{(item.label, label): 1} for item, label in zip(items, found, strict=True)], meter.seconds)
