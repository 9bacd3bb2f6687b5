"""A Tune page as a script: the problem, and then one item's result, the sweep, the search or the verdict."""

from latticescope.tuning.cases import Options
from latticescope_app.document.page import Page
from latticescope_app.document.script import Script, keywords
from latticescope_app.workspaces.tune import settings
from latticescope_app.workspaces.tune.outcome import Tuned
from latticescope_app.workspaces.tune.sets import Sets
from latticescope_app.workspaces.tune.settings import HELD_OUT, PAIRS, SEARCH, SHARE, SWEEP

_PREVIEW = """\
    from latticescope.tuning.evaluation import Bench
    item = next(each for each in problem.items if each.name == $item)
    case, result = Bench(device=$device).result(problem, item, settings)
    score = problem.score.of([problem.score.tally(case.truth, result, case.ignored)])
    print(item.name, problem.score.label, score)
"""
_SWEEP = """\
    from latticescope.tuning.evaluation import Bench
    from latticescope.tuning.sweep import sweep
    items = problem.searched_items[::$step]
    result = sweep(problem, $names, settings, items=items, bench=Bench(device=$device))
    print(result.axes, result.scores, sep="\\n")
"""
_SEARCH = """
    import tempfile
    from latticescope.tuning.evaluation import Bench
    from latticescope.tuning.search import search
    # The same trials again, in a study of their own.
    with tempfile.TemporaryDirectory() as folder:
        result = search(problem, f"{folder}/again.study", $trials, bench=Bench(device=$device))
"""
_VERDICT = """\
    from latticescope.tuning.evaluation import Bench
    from latticescope.tuning.verdict import judge
    result = judge(problem, settings, Bench(device=$device))
    print(result.headline, result.reason, sep="\\n")
"""
_MOST_SWEPT = 8


def write(script: Script, page: Page, given: Sets) -> None:
    outcome: Tuned = script.outcome
    if (problem := outcome.problem) is None:
        raise ValueError(outcome.trouble)
    _problem(script, page, given, outcome)
    topic, device, best = page.view["topic"], outcome.device, outcome.findings.best
    if topic == SEARCH:
        if given.stored:
            script.add("result = findings")
        else:
            script.add(_SEARCH, trials=len(outcome.findings.trials) or int(page.parameters["trials"]), device=device)
        return script.add("print(result.best)")
    if topic == PAIRS and problem.task.learns:
        return script.add('result = problem.items\nprint(len(result), "items")')
    if topic in (PAIRS, SWEEP):
        if outcome.preview is None:
            raise ValueError(outcome.trouble)
        _settings(script, settings.values_of(page))
        step = 1 if problem.task.learns else -(-len(problem.searched_items) // _MOST_SWEPT)
        names, item = settings.axes_of(page), outcome.preview.item.name
        return script.add(_PREVIEW if topic == PAIRS else _SWEEP, item=item, names=names, step=step, device=device)
    if best is None or not problem.held_out:
        raise ValueError("There is no verdict to write a script for. It needs a search, and items that are held out.")
    _settings(script, dict(best.settings))
    return script.add(_VERDICT, device=device)


def _settings(script: Script, values: dict[str, float]) -> None:
    script.add("\nsettings = dict($values)", values=keywords(values))


def _problem(script: Script, page: Page, given: Sets, outcome: Tuned) -> None:
    if given.stored:
        return script.add(
            "from pathlib import Path\nfrom latticescope.tuning.study import read_study\n"
            "problem, findings = read_study(Path($path))",
            path=given.source.path,
        )
    problem = outcome.problem
    assert problem is not None
    if given.folders:
        script.add(
            "import tempfile\nfrom pathlib import Path\nfrom latticescope.tuning.samples import sample_folders\n"
            "home = tempfile.TemporaryDirectory()\nfolders = sample_folders($sample, Path(home.name))",
            sample=given.source.sample,
        )
    else:
        folders = given.folders_of(page)
        script.add("folders = dict($folders)", folders=keywords({role: folders[role] for role in problem.task.roles}))
    chosen = {name: each for name, each in problem.options._asdict().items() if each != getattr(Options(), name)}
    listed, share = page.attachments.get(HELD_OUT), page.parameters[SHARE.name]
    return script.add(
        """\
        from latticescope.tuning.cases import Options
        from latticescope.tuning.collection import collect
        from latticescope.tuning.problem import Problem
        options = Options($options)
        items = collect($task, folders, options).split($held_out, seed=$seed).items
        ranges = dict($ranges)
        problem = Problem($task, items, $score, options, fixed=$fixed, ranges=ranges, seed=$seed)
        """,
        options=keywords(chosen),
        task=problem.task_name,
        held_out=listed.path if listed else None if share == SHARE.default else share / 100,
        score=problem.score.name,
        fixed=dict(problem.fixed),
        ranges=keywords(problem.ranges),
        seed=problem.seed,
    )
