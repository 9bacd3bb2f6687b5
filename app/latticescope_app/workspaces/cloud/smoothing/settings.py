"""What a page says about smoothing."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from latticescope.filters import clouds
from latticescope_app.document.page import Page
from latticescope_app.workspaces.cloud.network.settings import Option

TASK = Option(
    name="task",
    label="Task",
    names=("label", "smooth"),
    low=0,
    high=1,
    scale="integer",
    default=0,
    help="Give the points classes, or smooth their colours, a field or their positions.",
)
# The mean-field has a `sigma_space` of its own. These are by the filter's names for them.
WIDTHS = {each.name: replace(each, name=each.name.replace("sigma", "smooth")) for each in clouds.PARAMETERS}
PARAMETERS = (TASK, *WIDTHS.values())

BEFORE, AFTER, CHANGE = "Before", "After", "Change"
SIDES = {BEFORE: "As the file has it.", AFTER: "Smoothed, as Export writes it.", CHANGE: "How much each point changed."}
DEFAULT_VIEW: Mapping[str, Any] = {"smooth": clouds.RGB, "compare": AFTER}
TITLES = {clouds.RGB: "Colour", clouds.XYZ: "Positions"}


def smooths(page: Page) -> bool:
    return TASK.of(page) == "smooth"


def widths_of(page: Page) -> dict[str, float]:
    return {name: page.parameters[each.name] for name, each in WIDTHS.items()}
