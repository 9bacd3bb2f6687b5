"""Optuna's search, in rounds of trials that share their dearest stages.

A round is asked for at once, from the earlier rounds and the seed alone. So the trials are the same on any number of
machines, and however often the search is stopped.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from latticescope.io.errors import AnyPath
from latticescope.operators import report
from latticescope.tuning.evaluation import Bench
from latticescope.tuning.findings import Findings, Trial
from latticescope.tuning.problem import Problem
from latticescope.tuning.study import findings_of, record_verdict, trial_of, writing_study
from latticescope.tuning.verdict import judge

if TYPE_CHECKING:
    import optuna

TRIALS = 100
ROUND = 4
_RANDOM_TRIALS = 16


def search(
    problem: Problem,
    path: AnyPath,
    trials: int | None = None,
    *,
    bench: Bench | None = None,
    overwrite: bool = False,
    on_trial: Callable[[Trial], object] = lambda trial: None,
) -> Findings:
    """Bring the study at `path` up to so many trials, and judge the best. The first trial has the defaults.

    By default as many as were last asked for, or 100. Each trial is saved whole as it ends, so a search that is
    cancelled or killed goes on from there.
    """
    import optuna

    if not problem.searched:
        raise ValueError("Every parameter is fixed, so there is nothing to search. Free one.")
    bench = bench or Bench()
    with writing_study(Path(path), problem, overwrite=overwrite) as study:
        trials = trials or int(study.user_attrs.get("trials", TRIALS))
        study.set_user_attr("trials", trials)
        saved, memory = study.get_trials(), optuna.create_study(direction="maximize")
        memory.add_trials(saved[: len(saved) - len(saved) % ROUND])
        for first in range(len(saved) - len(saved) % ROUND, trials if trials > len(saved) else 0, ROUND):
            asked = _ask(problem, memory, first, min(ROUND, trials - first))
            chosen = [_settings_of(problem, each) for each in asked]
            step = partial(_report, first, len(asked), trials)
            measured = bench.measure(problem, problem.searched_items, chosen, step)
            for trial, settings, each in zip(asked, chosen, measured, strict=True):
                seconds = each.seconds / len(problem.searched_items)
                for name, note in {"settings": settings, "seconds": seconds, "trouble": each.trouble}.items():
                    trial.set_user_attr(name, note)
                state = optuna.trial.TrialState.FAIL if each.trouble else None
                told = memory.tell(trial, None if each.trouble else problem.score.of(each.tallies), state)
                if told.number >= len(saved):
                    study.add_trial(told)
                    on_trial(trial_of(told))
        found = findings_of(study)
        if found.trials and not found.best:
            raise ValueError(f"Every trial failed. {found.trials[0].trouble}")
        if found.best and not found.verdict and (verdict := judge(problem, found.best.settings, bench)):
            record_verdict(study, verdict)
            return replace(found, verdict=verdict)
        return found


def _report(first: int, count: int, trials: int, share: float) -> None:
    report(f"Trials {first + 1} to {first + count} of {trials}", (first + share * count) / trials)


def _ask(problem: Problem, memory: "optuna.Study", first: int, count: int) -> list["optuna.Trial"]:
    from optuna.distributions import FloatDistribution, IntDistribution
    from optuna.samplers import TPESampler

    seed = int(np.random.SeedSequence([problem.seed, first]).generate_state(1)[0])
    memory.sampler = TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
    space: dict[str, Any] = {}
    for name in problem.searched:
        kind: Any = IntDistribution if problem.parameters[name].scale == "integer" else FloatDistribution
        space[name] = kind(*problem.span(name))
    if not first:
        memory.enqueue_trial({name: min(max(problem.first[name], it.low), it.high) for name, it in space.items()})
    asked = [memory.ask(space)]
    shared = {name: value for name, value in asked[0].params.items() if name in problem.task.shared}
    while len(asked) < count:
        if 0 < len(shared) < len(space):
            memory.enqueue_trial(shared)
        asked.append(memory.ask(space))
    return asked


def _settings_of(problem: Problem, trial: "optuna.Trial") -> dict[str, float]:
    return problem.first | {name: problem.rounded(name, value) for name, value in trial.params.items()}
