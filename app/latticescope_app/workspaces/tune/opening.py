"""One item, as a page of the workspace that explains its operator."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from latticescope.points.classes import PointClass
from latticescope.tuning.collection import Item
from latticescope.tuning.evaluation import Bench
from latticescope.tuning.problem import Problem
from latticescope.tuning.tasks import GUIDES, INPUTS, OUTPUTS, STROKES, TRUTH, Settings, Task
from latticescope_app.document.page import Page, Source
from latticescope_app.document.strokes import Strokes

_HOMES = {
    "crf": "segment",
    "strokes": "segment",
    "cloud-strokes": "cloud",
    "cloud-colours": "cloud",
    "coding": "coding",
}
_CODINGS = {"llc": "LLC", "lcc": "LCC", "sparse": "Sparse", "vq": "VQ"}
_MOST_ATOMS = 2048  # that the Coding workspace trains


def home_of(task: Task) -> str:
    return _HOMES.get(task.name, "filter")


def opening(
    problem: Problem, item: Item, settings: Settings, names: Source | None = None
) -> tuple[str, Source, Callable[[Page], Page]]:
    """The arguments of `Editor.open_page`. `names` is the file of class names."""
    files = dict(zip(problem.task.roles, map(Source.of_file, item.paths), strict=True))
    source = files[GUIDES if problem.task_name == "upsample" else INPUTS]
    return home_of(problem.task), source, partial(_changed, problem, item, settings, files, names)


def _changed(
    problem: Problem, item: Item, settings: Settings, files: dict[str, Source], names: Source | None, page: Page
) -> Page:
    task, options, values, view = problem.task, problem.options, dict(settings), {}
    attachments = {"output": files.get(OUTPUTS), "truth": files.get(TRUTH), "names": names}
    if home_of(task) == "segment":
        values |= {"ignore": options.ignore, "confidence": options.confidence}
        view = {"show": "Changes" if task.name == "crf" else "Labels", "kind": options.kind, "axes": options.axes}
    elif home_of(task) == "filter":
        attachments = {"coarse": files[INPUTS]} if task.name == "upsample" else {"guide": files.get(GUIDES)}
        view = {"filter": task.title}
    elif task.learns:
        folder = Path(item.paths[0]).parents[len(Path(item.name).parts) - 1]
        attachments, values["atoms"] = {}, min(values["atoms"], _MOST_ATOMS)
        view = {"topic": "Classifier", "report": "Decision", "subject": "Photo", "folder": str(folder)}
        view["coding"] = _CODINGS.get(options.coding, "LLC")
    else:
        attachments = {}
        if task.name == "cloud-colours":
            values = {name.replace("sigma", "smooth"): value for name, value in values.items()} | {"task": 1}
    if STROKES in files:
        case = Bench().result(problem, item, None)[0]
        strokes = Strokes.from_dense(case.inputs[1].ravel())
        assert case.labels is not None
        codes = {number: int(case.labels[number]) for number in sorted(set(strokes.numbers.tolist()))}
        classes = tuple(PointClass(number, f"Class {code}", code) for number, code in codes.items())
        page = replace(page, strokes=strokes, classes=classes)
    return replace(
        page,
        parameters={**page.parameters, **values},
        view={**page.view, **view},
        attachments={role: each for role, each in attachments.items() if each},
    )
