"""`--set KEY=VALUE`: change a page's parameters, view or probe from the command line."""

from collections.abc import Mapping, Sequence

from latticescope.filters.custom import WIDTHS
from latticescope_app.cli.arguments import UsageError
from latticescope_app.cli.settings import OPERATORS
from latticescope_app.document.overrides import with_settings
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Input, Workspace
from latticescope_app.workspaces.cloud.smoothing import settings as smoothing
from latticescope_app.workspaces.filter.studies import STUDIES


def as_overrides(settings: Mapping[str, str]) -> list[str]:
    """A settings file names things as the commands do, and a page has its own names for a few of them."""
    texts = dict(settings)
    if (operator := texts.pop("operator", "")) == "bilateral_cloud":
        texts = {smoothing.WIDTHS[key].name if key in smoothing.WIDTHS else key: each for key, each in texts.items()}
        texts[smoothing.TASK.name] = "smooth"
    elif operator in OPERATORS:
        texts = {**OPERATORS[operator][1], **texts}
    if "filter" in texts:
        texts["filter"] = {each.word: each.name for each in STUDIES.values()}.get(texts["filter"], texts["filter"])
    if features := [name for name, each in WIDTHS.items() if each.name in texts]:
        texts.setdefault("features", " ".join(features))
    return [f"{key}={each}" for key, each in texts.items()]


def split_settings(settings: Sequence[str]) -> dict[str, str]:
    """The values by key. The last for each key wins."""
    texts = {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, such as zoom=2, not {setting!r}.")
        texts[key.strip().replace("-", "_")] = text.strip()
    return texts


def overridden(texts: dict[str, str], workspace: Workspace, page: Page, given: Input) -> Page:
    try:
        return with_settings(texts, workspace, page, given)
    except ValueError as error:
        raise UsageError(f"--set {error}") from None
