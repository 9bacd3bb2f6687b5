"""What a Tune page holds."""

from dataclasses import replace
from typing import Any

from latticescope.coding.codes import METHODS
from latticescope.io.class_names import NAME_SUFFIXES
from latticescope.io.outputs import AXES, KINDS
from latticescope.operators import Parameter
from latticescope.segment.given import CONFIDENCE, IGNORED
from latticescope.tuning import search
from latticescope.tuning.cases import Options
from latticescope.tuning.collection import HELD_OUT_SHARE
from latticescope.tuning.problem import UNSEARCHED
from latticescope.tuning.scores import SCORES
from latticescope.tuning.settings_file import SETTINGS_WRITE_SUFFIXES
from latticescope.tuning.study import STUDY_SUFFIXES
from latticescope.tuning.tasks import GUIDES, INPUTS, OUTPUTS, STROKES, TASKS, TRUTH, Settings, Task
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Role

OWN = "your folders"  # in the list of inputs
PAIRS, SWEEP, SEARCH, VERDICT = "Pairs", "Sweep", "Search", "Verdict"
HELD_OUT, NAMES, DROPPED = "held_out", "names", "dropped"
FOLDERS = {
    INPUTS: Role(
        label="Inputs", help="The photos or clouds. For a classifier, a subfolder for each class.", suffixes=()
    ),
    OUTPUTS: Role(label="Outputs", help="A network's probabilities, logits or labels for each photo.", suffixes=()),
    STROKES: Role(label="Strokes", help="Strokes for each input, with 0 where it is unmarked.", suffixes=()),
    GUIDES: Role(label="Guides", help="The image whose colours decide, for each input.", suffixes=()),
    TRUTH: Role(label="Truth", help="The right labels, or the clean image, for each input.", suffixes=()),
}
FILES = {
    HELD_OUT: Role(
        label="Split",
        help="A list of names to hold out. Without one, those in folders named val or test, or else a seeded share.",
        suffixes=(".txt", ".csv"),
        absence="Automatic",
    ),
    NAMES: Role(label="Names", help="The classes' colours, for masks that are colour-coded.", suffixes=NAME_SUFFIXES),
}

TRIALS = Parameter(
    name="trials", label="Trials", low=1, high=100_000, scale="integer", default=search.TRIALS,
    help="Raising it searches for longer. The trials that are done are kept.",
)  # fmt: skip
SHARE = Parameter(
    name="held_out", label="Held out", unit="%", low=0, high=90, scale="integer", default=round(100 * HELD_OUT_SHARE),
    help="Raising it makes the verdict surer, and leaves fewer items to search on.",
)  # fmt: skip
SEED = Parameter(
    name="seed", label="Seed", low=0, high=1e9, scale="integer", default=0, help="It draws the split and the trials."
)


def key_of(task: Task, name: str) -> str:
    """A parameter's name on the page. Operators share names, and not their meanings."""
    return f"{task.operator.name}_{name}"


_TUNED = {key_of(task, each.name): each for task in TASKS.values() for each in task.operator.parameters}
UNTUNED = {key: each.check(each.default) for key, each in _TUNED.items()}
PARAMETERS = (*(replace(each, name=key) for key, each in _TUNED.items()), IGNORED, CONFIDENCE, TRIALS, SHARE, SEED)

# With the suffixes of each, of which the first is the usual one.
EXPORTS = {
    "settings": SETTINGS_WRITE_SUFFIXES,
    "trials": (".csv",),
    "python": (".py",),
    "pydensecrf": (".py",),
    "study": STUDY_SUFFIXES,
    "sweep": (".png",),
}
STRIPS = {
    "topic": {
        PAIRS: "Which files belong together, and what was left over",
        SWEEP: "One or two parameters, stepped across their ranges",
        SEARCH: "Optuna's trials",
        VERDICT: "Whether the best trial helps, on items that the search never saw",
    },
    "list": {"Paired": "The items in use", "Left over": "The files that are not, and why"},
    "grid": {"Contact sheet": "Each cell's result on one item", "Score map": "Each cell's score"},
    "values": {"Best trial": "Export the best trial's settings", "Sliders": "Export the settings of the sliders"},
}
CHOICES: dict[str, Any] = {
    **STRIPS,
    **{"task": tuple(TASKS), "score": ("", *SCORES), "kind": KINDS, "axes": AXES, "coding": METHODS, "export": EXPORTS},
}
DEFAULT_VIEW: dict[str, Any] = {
    **{key: next(iter(options)) for key, options in CHOICES.items()},
    "topic": SEARCH,
    "coding": Options().coding,
    "across": "sigma_color",
    "down": "weight",
    "item": "",  # the name of the one in view
    "fixed": " ".join(key_of(TASKS["coding"], name) for name in UNSEARCHED),  # the parameters that are not searched
    "reading": 0,  # counts the times that the folders were asked for, so that they are read again
    "run": 0,  # counts changes to the study, likewise
}


def task_of(page: Page) -> Task:
    return TASKS[page.view["task"]]


def declared(page: Page) -> dict[str, Parameter]:
    return task_of(page).parameters(Options(coding=page.view["coding"]))


def values_of(page: Page) -> dict[str, float]:
    """Of the sliders, by the operator's names."""
    return {name: page.parameters[key_of(task_of(page), name)] for name in declared(page)}


def with_values(page: Page, settings: Settings) -> dict[str, float]:
    """The page's parameters, with the sliders at these settings."""
    return {**page.parameters, **{key_of(task_of(page), name): value for name, value in settings.items()}}


def is_fixed(page: Page, name: str) -> bool:
    return key_of(task_of(page), name) in page.view["fixed"].split()


def axes_of(page: Page) -> list[str]:
    """The one or two parameters to sweep. Those of another operator give way to this one's first."""
    names, across, down = list(declared(page)), page.view["across"], page.view["down"]
    across = across if across in names else next(each for each in [*names, down] if each != down or len(names) == 1)
    others = [each for each in names if each != across]
    return [across, *([down] if down in others else others[: bool(down)])]
