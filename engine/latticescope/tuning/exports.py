"""A search's results for use elsewhere: a settings file, a table of trials, and Python."""

import csv
from typing import Any

from latticescope.io import replacing
from latticescope.io.errors import AnyPath, output_suffix
from latticescope.io.pydensecrf import pydensecrf_script
from latticescope.io.text import as_text_cell
from latticescope.tuning.cases import Options
from latticescope.tuning.findings import Findings
from latticescope.tuning.problem import Problem
from latticescope.tuning.settings_file import OPERATOR, write_settings
from latticescope.tuning.tasks import Settings

# For each task: its import, the function's arguments, and the call that the settings complete.
_CALLS = {
    "crf": ("latticescope", "probabilities, image", "dense_crf(probabilities, image"),
    "strokes": ("latticescope", "image, strokes", "segment_image(image, strokes"),
    "cloud-strokes": ("latticescope", "cloud, strokes", "segment_cloud(cloud, strokes"),
    "joint": ("latticescope", "image, guide", "bilateral(image, guide=guide"),
    "upsample": ("latticescope", "coarse, guide", "joint_upsample(coarse, guide"),
    "cloud-colours": ("latticescope.filters.clouds", "cloud", "bilateral_cloud(cloud"),
    "coding": ("latticescope.coding", "images, labels", "PyramidClassifier("),
}


def write_tuned_settings(path: AnyPath, problem: Problem, settings: Settings, *, overwrite: bool = False) -> None:
    """For the `--settings` of any command."""
    chosen = {
        name: value
        for name, value in problem.options._asdict().items()
        if name in problem.task.options and value != getattr(Options(), name) and name != "colours"
    }
    if problem.task_name == "cloud-strokes":
        chosen = {}  # only its score ignores a label
    entries = {OPERATOR: problem.task.operator.name, **settings, **chosen}
    write_settings(path, entries, note=f"{problem.task.title}, tuned for {problem.score.label}", overwrite=overwrite)


def write_trials(path: AnyPath, problem: Problem, findings: Findings, *, overwrite: bool = False) -> None:
    output_suffix(path, (".csv",))
    with replacing(path, overwrite=overwrite) as temporary, temporary.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["trial", problem.score.name, "seconds", *problem.parameters, "failure"])
        for each in findings.trials:
            values = (each.settings[name] for name in problem.parameters)
            table.writerow([each.number + 1, each.score, f"{each.seconds:.4g}", *values, as_text_cell(each.trouble)])


def python_script(problem: Problem, settings: Settings) -> str:
    """Defines `tuned`, which takes the operator's inputs. A network's output keeps its own size and axes."""
    task, keywords, imports, opening = problem.task, dict[str, Any](settings), "", ""
    module, arguments, call = _CALLS.get(task.name, ("latticescope.filters", "image", f"{task.operator.name}(image"))
    if task.name == "custom":
        keywords = {"sigmas": {name.removeprefix("sigma_"): value for name, value in settings.items()}}
    elif task.name == "nl-means":
        keywords["noise"] = settings["noise"] or None
    elif task.name == "crf" and (kind := _kind_of(problem)) != "probabilities":
        arguments, call = (each.replace("probabilities", kind) for each in (arguments, call))
        keywords["kind"] = kind
        keywords |= (
            {"confidence": problem.options.confidence, "unknown": problem.options.ignore} if kind == "labels" else {}
        )
    elif task.learns:
        keywords["coding"] = problem.options.coding
    if task.name == "crf":
        kind, is_first = _kind_of(problem), "classes first" in problem.items[0].remark
        output = f"np.moveaxis({kind}, 0, -1)" if is_first else kind
        shape = "(h, w)" if kind == "labels" else "(L, h, w)" if is_first else "(h, w, L)"
        imports = "import numpy as np\n" * is_first + "from latticescope.segment import fitted\n"
        opening = (
            f'    """(H, W, L) probabilities, from {shape} {kind} of any size and an (H, W, C) image."""\n'
            f"    {kind} = fitted({output}, image.shape[:2], {kind!r})\n"
        )
    function, _, first = call.partition("(")
    lines = "".join(
        f"        {each},\n" for each in [*[first] * bool(first), *(f"{k}={v!r}" for k, v in keywords.items())]
    )
    return (
        f"from {module} import {function}\n{imports}\n\ndef tuned({arguments}):\n{opening}"
        f"    return {function}(\n{lines}    ){'.fit(images, labels)' * task.learns}\n"
    )


def _kind_of(problem: Problem) -> str:
    """What the outputs were read as."""
    return next(each for each in ("probabilities", "logits", "labels") if each in problem.items[0].remark)


def write_python(
    path: AnyPath, problem: Problem, settings: Settings, *, pydensecrf: bool = False, overwrite: bool = False
) -> None:
    if pydensecrf and problem.task_name != "crf":
        raise ValueError(f"pydensecrf has no {problem.task.title.lower()}. Export LatticeScope's Python.")
    output_suffix(path, (".py",))
    with replacing(path, overwrite=overwrite) as temporary:
        temporary.write_text(pydensecrf_script(settings) if pydensecrf else python_script(problem, settings), "utf-8")
