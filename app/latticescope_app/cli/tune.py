"""`latticescope tune`."""

import sys
from argparse import Namespace
from pathlib import Path
from shlex import quote
from typing import Any

from latticescope import io
from latticescope.coding.codes import METHODS
from latticescope.io.class_names import read_class_names
from latticescope.io.errors import output_suffix
from latticescope.io.outputs import AXES, KINDS
from latticescope.operators import Parameter
from latticescope.operators.parameters import one_of
from latticescope.segment.given import CONFIDENCE, IGNORED
from latticescope.tuning import exports, pictures
from latticescope.tuning.cases import Options
from latticescope.tuning.cluster import Crew, crew
from latticescope.tuning.collection import collect, require_unchanged
from latticescope.tuning.evaluation import Bench
from latticescope.tuning.problem import Problem
from latticescope.tuning.scores import SCORES
from latticescope.tuning.search import TRIALS, search
from latticescope.tuning.settings_file import SETTINGS_WRITE_SUFFIXES
from latticescope.tuning.study import STUDY_SUFFIXES, read_study
from latticescope.tuning.sweep import STEPS, sweep
from latticescope.tuning.tasks import GUIDES, INPUTS, OUTPUTS, STROKES, TASKS, TRUTH, Settings, Task
from latticescope_app.cli import cluster, tune_report
from latticescope_app.cli.arguments import Parser, UsageError, given_parameters
from latticescope_app.cli.progress import progress_bar
from latticescope_app.document.placement import device_for
from latticescope_app.workspaces.tune.dropping import folders_within

TAKES_ANY_SETTING = True

_FOLDER_FLAGS = {OUTPUTS: "probabilities", STROKES: "strokes", GUIDES: "guide", TRUTH: "truth"}
_OPTION_FLAGS = {"ignore": "ignore", "kind": "kind", "axes": "axes", "confidence": "confidence", "coding": "coding"}
_OPTION_FLAGS |= {"colours": "names"}
_PROBLEM_FLAGS = (
    *_FOLDER_FLAGS.values(), *_OPTION_FLAGS.values(),
    "operator", "score", "held_out", "search", "fix", "range", "seed", "settings",
)  # fmt: skip
_EXPORTS = {
    "export": SETTINGS_WRITE_SUFFIXES,
    "csv": (".csv",),
    "python": (".py",),
    "pydensecrf": (".py",),
    "contact_sheet": (".png", ".jpg", ".jpeg", ".webp"),
}


def declare(parser: Parser) -> None:
    add = parser.add_argument
    add("input", metavar="IN", type=Path, help="a folder of inputs, or a study to go on with")
    add("study", metavar="STUDY", type=Path, nargs="?", help="the file that keeps the trials, such as crf.study")
    add("--overwrite", action="store_true", help="replace the exports, and STUDY if it is of other files or choices")
    add = parser.add_argument_group("the files, paired by name. A folder may end in a pattern").add_argument
    add("--truth", metavar="DIR", type=Path, help="true masks, clean images or labelled clouds")
    add("--probabilities", metavar="DIR", type=Path, help="a network's outputs, to tune the dense CRF")
    add("--strokes", metavar="DIR", type=Path, help="strokes, to tune segmenting from them")
    add("--guide", metavar="DIR", type=Path, help="guides, for joint and upsample")
    purpose = "By default as the folders imply: bilateral with only --truth, and coding with none."
    add("--operator", "--filter", metavar="NAME", help=f"one of {', '.join(TASKS)}. {purpose}")
    add("--kind", choices=KINDS, help="what the outputs hold. Default auto.")
    add("--axes", choices=AXES, help="where their classes come. Default auto.")
    add("--names", metavar="FILE", type=Path, help="the classes' colours, for masks that are colour-coded")
    add("--coding", choices=METHODS, help="of the classifier. Default llc.")
    parser.add_parameters((IGNORED, CONFIDENCE))
    add = parser.add_argument_group("the search").add_argument
    add(
        "--trials",
        metavar="N",
        type=int,
        help=f"how many the study is to hold in all. Default: as last asked, or {TRIALS}.",
    )
    add("--score", choices=SCORES, type=str.lower, help="Default miou, psnr for filters and accuracy for coding.")
    add("--held-out", metavar="SHARE|FILE", help="a share, or a list of names. Default: val and test folders, or 0.3.")
    add("--search", metavar="A,B", help="only these parameters. The rest keep their defaults, or those of --settings.")
    add("--fix", metavar="NAME=N", action="append", help="hold a parameter at a value. May be repeated.")
    add("--range", metavar="NAME=LOW:HIGH", action="append", help="in place of its slider's. May be repeated.")
    add("--seed", metavar="N", type=int, help="of the split and the trials. Default 0.")
    add("--sweep", metavar="A[,B]", help="score a grid of one or two parameters, and do not search")
    add("--steps", metavar="N", type=int, default=STEPS, help=f"along each side of a sweep. Default {STEPS}.")
    add = parser.add_argument_group("exports, of the best trial or cell").add_argument
    add("--export", metavar="FILE", type=Path, help="a TOML or JSON file for any command's --settings")
    add("--csv", metavar="FILE", type=Path, help="every trial")
    add("--python", metavar="FILE", type=Path, help="a function that calls LatticeScope")
    add("--pydensecrf", metavar="FILE", type=Path, help="a function that calls pydensecrf")
    add("--contact-sheet", metavar="FILE", type=Path, help="a picture of a sweep's cells, on the first item")
    cluster.declare(parser)


def run(arguments: Namespace) -> None:
    is_resumed = arguments.input.suffix.lower() in STUDY_SUFFIXES and not arguments.input.is_dir()
    _check(arguments, is_resumed)
    with crew(arguments.scheduler, arguments.workers) as team:
        with progress_bar("Reading the pairs"):
            problem = _stored(arguments.input) if is_resumed else _problem(arguments, team)
        if arguments.pydensecrf and problem.task_name != "crf":
            raise UsageError("--pydensecrf is for the dense CRF. Use --python.")
        tune_report.print_problem(problem)
        is_elsewhere = team.is_remote and arguments.device != "auto"
        size = 0 if team.is_remote else max(each.size for each in problem.items)
        bench = Bench(team, arguments.device if is_elsewhere else device_for(size).NAME)
        if arguments.sweep:
            best = _sweep(arguments, problem, bench)
        else:
            best = _search(arguments, problem, bench, arguments.input if is_resumed else arguments.study)
    if arguments.export:
        exports.write_tuned_settings(arguments.export, problem, best, overwrite=arguments.overwrite)
    for path, is_peer in (arguments.python, False), (arguments.pydensecrf, True):
        if path:
            exports.write_python(path, problem, best, pydensecrf=is_peer, overwrite=arguments.overwrite)


def _check(arguments: Namespace, is_resumed: bool) -> None:
    """All that can be refused before any work."""
    if is_resumed:
        _refuse(arguments, _PROBLEM_FLAGS, "a study that has begun. Name the folders to start another")
    if (arguments.study is None) != (is_resumed or bool(arguments.sweep)):
        wanted = "Leave STUDY out" if arguments.study else "Name a STUDY file after IN, such as crf.study"
        raise UsageError(f"{wanted}. See `latticescope tune --help`.")
    unused = ("trials", "csv", "search") if arguments.sweep else ("contact_sheet",)
    _refuse(arguments, unused, "a sweep" if arguments.sweep else "a search")
    for flag, least in ("trials", 1), ("steps", 2), ("seed", 0):
        if (number := getattr(arguments, flag)) is not None and number < least:
            raise UsageError(f"--{flag} must be at least {least}, not {number}.")
    if arguments.study:
        output_suffix(arguments.study, STUDY_SUFFIXES)
        io.check_writable(arguments.study, overwrite=True)
    paths = {flag: path for flag in _EXPORTS if (path := getattr(arguments, flag))}
    for flag, path in paths.items():
        output_suffix(path, _EXPORTS[flag])
        io.check_writable(path, arguments.overwrite)
    if len({each.resolve() for each in paths.values()}) < len(paths):
        raise UsageError("Two exports have the same name. Give each its own.")


def _refuse(arguments: Namespace, flags: tuple[str, ...], job: str) -> None:
    for flag in (each for each in flags if getattr(arguments, each) is not None):
        raise UsageError(f"--{flag.replace('_', '-')} does not apply to {job}.")


def _stored(path: Path) -> Problem:
    problem = read_study(path)[0]
    require_unchanged(problem.items)
    return problem


def _task(arguments: Namespace) -> Task:
    if arguments.operator is None:
        implied = "crf" if arguments.probabilities else "strokes" if arguments.strokes else "bilateral"
        name = implied if arguments.truth or implied != "bilateral" or arguments.guide else "coding"
        if name == "coding" and arguments.input.is_dir() and (inner := folders_within(arguments.input)):
            flags = (f"--{flag} {quote(str(inner[role]))}" for role, flag in _FOLDER_FLAGS.items() if role in inner)
            raise UsageError(
                f"{arguments.input} seems to hold inputs and their truth. In its place, give "
                f"{quote(str(inner[INPUTS]))} {' '.join(flags)}. If its folders are classes, add --operator coding."
            )
    else:
        known = {each.operator.name.replace("_", "-"): name for name, each in reversed(TASKS.items())}
        word = arguments.operator.lower().replace("_", "-")
        name = known.get(word) or one_of("--operator", word, TASKS)
    if name == "strokes" and arguments.input.is_dir() and not io.images_among(arguments.input.rglob("*")):
        name = "cloud-strokes" if io.clouds_among(arguments.input.rglob("*")) else name
    return TASKS["joint" if name == "bilateral" and arguments.guide else name]


def _problem(arguments: Namespace, team: Crew) -> Problem:
    task, folders, seed = _task(arguments), {INPUTS: arguments.input}, arguments.seed or 0
    for role, flag in _FOLDER_FLAGS.items():
        if role in task.roles and getattr(arguments, flag) is None:
            raise UsageError(f"Tuning {task.name} needs --{flag}, a folder of {role}.")
        folders[role] = getattr(arguments, flag)
    unused = [flag for role, flag in _FOLDER_FLAGS.items() if role not in task.roles]
    _refuse(
        arguments, (*unused, *(flag for name, flag in _OPTION_FLAGS.items() if name not in task.options)), task.name
    )
    options = _options(arguments)
    values = _values(arguments, task.parameters(options))
    found = collect(task.name, folders, options, team)
    tune_report.print_left_over(found.left_over)
    found.require_items()
    items = found.split(_held_out(arguments.held_out), seed).items
    return Problem(task.name, items, arguments.score or "", options, seed=seed, **values)


def _options(arguments: Namespace) -> Options:
    named = read_class_names(arguments.names) if arguments.names else ()
    chosen = {name: value for name in ("kind", "axes", "coding") if (value := getattr(arguments, name))}
    chosen |= given_parameters((IGNORED, CONFIDENCE), arguments)
    return Options(**chosen, colours=tuple((each.number, each.colour) for each in named if each.colour))


def _held_out(text: str | None) -> float | Path | None:
    try:
        return text and float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)  # type: ignore[return-value]
    except ValueError:
        return Path(text or "")


def _values(arguments: Namespace, parameters: dict[str, Parameter]) -> dict[str, Any]:
    """The problem's `start`, `fixed` and `ranges`."""

    def named(text: str) -> Parameter:
        return parameters[one_of("A parameter", text.strip().replace("-", "_"), parameters)]

    def split(entries: list[str] | None) -> list[tuple[Parameter, str]]:
        return [(named(name), value) for name, _, value in (each.partition("=") for each in entries or ())]

    try:
        start = {named(name).name: named(name).parse(text) for name, text in arguments.other_settings.items()}
        fixed = {each.name: each.parse(text) for each, text in split(arguments.fix)}
        ranges = {each.name: tuple(map(each.parse, text.partition(":")[::2])) for each, text in split(arguments.range)}
        if arguments.search:
            free = {named(each).name for each in arguments.search.split(",")}
            ranges = {name: (parameters[name].low, parameters[name].high) for name in free} | ranges
            fixed = {
                name: start.get(name, each.default) for name, each in parameters.items() if name not in ranges
            } | fixed
    except ValueError as error:
        raise UsageError(str(error)) from None
    return {"start": start, "fixed": fixed, "ranges": ranges}


def _search(arguments: Namespace, problem: Problem, bench: Bench, study: Path) -> Settings:
    try:
        with progress_bar("Searching"):
            found = search(problem, study, arguments.trials, bench=bench, overwrite=arguments.overwrite)
    except KeyboardInterrupt:
        print(
            f"latticescope: Stopped. The finished trials are kept. Go on with: latticescope tune {study}",
            file=sys.stderr,
        )
        raise
    tune_report.print_findings(problem, found)
    if arguments.csv:
        exports.write_trials(arguments.csv, problem, found, overwrite=arguments.overwrite)
    assert found.best is not None
    return found.best.settings


def _sweep(arguments: Namespace, problem: Problem, bench: Bench) -> Settings:
    names = [each.strip().replace("-", "_") for each in arguments.sweep.split(",")]
    with progress_bar("Sweeping"):
        swept = sweep(problem, names, steps=arguments.steps, bench=bench)
        if arguments.contact_sheet:
            cells = pictures.thumbnails(problem, problem.searched_items[0], swept, bench)
            sheet = pictures.contact_sheet(problem, swept, cells)
            io.write_image(arguments.contact_sheet, sheet, overwrite=arguments.overwrite)
    tune_report.print_sweep(problem, swept)
    return swept.cells[swept.best]
