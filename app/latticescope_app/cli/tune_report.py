"""What `latticescope tune` prints."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence

from latticescope.tuning.collection import LeftOver
from latticescope.tuning.findings import Findings
from latticescope.tuning.problem import Problem
from latticescope.tuning.sweep import Sweep
from latticescope.tuning.verdict import NOTHING, Verdict

_MOST_LISTED = 5


def print_left_over(left_over: Iterable[LeftOver]) -> None:
    for each in left_over:
        print(f"latticescope: Left out {each.name}, of the {each.role}. {each.reason}", file=sys.stderr)


def print_problem(problem: Problem) -> None:
    print(
        f"{problem.task.title}: {len(problem.searched_items):,} items to search on, {len(problem.held_out):,} held out"
    )
    remarks = Counter(each.remark for each in problem.items if each.remark and not problem.task.learns)
    for remark, count in remarks.most_common(_MOST_LISTED):
        print(f"  {count:,} read as {remark}")
    sys.stdout.flush()


def print_findings(problem: Problem, found: Findings) -> None:
    best, score, failed = found.best, problem.score, len(found.trials) - len(found.scored)
    assert best is not None
    trials = f"{len(found.trials):,} trials" + f", of which {failed:,} failed" * bool(failed)
    print(f"\nBest of {trials}: trial {best.number + 1}, with {score.label} {score.text(best.score or 0)}")
    shares = {name: f"{share:.0%}" for name, share in found.importance.items()}
    rows = [(name, f"{value:g}", shares.get(name, "")) for name, value in best.settings.items()]
    _print_table([("", "value", "importance" * bool(shares)), *rows])
    if found.verdict:
        _print_verdict(problem, found.verdict)
    else:
        print("\nNo item is held out, so there is no verdict, and this score flatters the best trial.")


def _print_verdict(problem: Problem, verdict: Verdict) -> None:
    score = problem.score
    print(f"\n{verdict.headline}. {verdict.reason}")
    gains = {name: score.interval_text(each, "+") for name, each in verdict.gains.items()}
    names = {NOTHING: f"{NOTHING} ({problem.task.nothing})"}
    rows = [
        (names.get(name, name), score.interval_text(it), gains.get(name, "")) for name, it in verdict.scores.items()
    ]
    _print_table([("Held out, with 95% intervals", score.label, "tuned gains"), *rows])
    if worst := verdict.regressions[:_MOST_LISTED]:
        print()
        _print_table(
            [("Worst regressions", "before", "after"), *((n, score.text(a), score.text(b)) for n, a, b in worst)]
        )


def print_sweep(problem: Problem, swept: Sweep) -> None:
    score, (across, *down), columns = problem.score, swept.axes.values(), swept.shape[1]
    texts = ["failed" if each is None else score.text(each) for each in swept.scores]
    names = [f"{each:g}" for each in down[0]] if down else [score.label]
    print(f"\n{score.label} on the searched items. Doing nothing gives {score.text(swept.nothing)}.")
    rows = [(name, *texts[place * columns : (place + 1) * columns]) for place, name in enumerate(names)]
    _print_table([(" \\ ".join(reversed(swept.axes)), *(f"{each:g}" for each in across)), *rows])
    print("Best: " + ", ".join(f"{name} {swept.cells[swept.best][name]:g}" for name in swept.axes))


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        print("  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)]).rstrip())
