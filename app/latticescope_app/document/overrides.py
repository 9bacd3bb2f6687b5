"""Change a page's parameters, view or probe by their names, as `--set` and the lessons do."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Input, Workspace


def with_settings(texts: Mapping[str, str], workspace: Workspace, page: Page, given: Input) -> Page:
    """Each value is as a user types it. A `ValueError` begins with the key that it refuses."""
    parameters = {each.name: each for each in workspace.operator.parameters}
    for key, text in texts.items():
        if key in parameters:
            page = replace(page, parameters={**page.parameters, key: parameters[key].parse(text)})
        elif key in page.view:
            page = _with_view(workspace, page, given, key, text)
        elif key == "probe":
            page = replace(page, probe=_probe(text, given.count))
        else:
            usual = ["probe", *(each.name for each in workspace.sliders), *page.view]
            raise ValueError(f"{key} is unknown in {workspace.title}. {advice(key, usual)}")
    return page


def _with_view(workspace: Workspace, page: Page, given: Input, key: str, text: str) -> Page:
    default = workspace.default_view[key]
    value: Any = text
    if key in workspace.choices:
        value = _option(key, text, workspace.choices[key])
    elif not isinstance(default, str):
        with suppress(ValueError):  # what stays text is refused below
            value = [float(each) for each in text.split(",")] if isinstance(default, list) else type(default)(text)
    changed = replace(page, view={**page.view, key: value})
    if workspace.reopened(changed, given).view[key] != value:
        example = ",".join(f"{each:g}" for each in default) if isinstance(default, list) else default
        raise ValueError(f"{key} must be like {example}, not {text!r}.")
    return changed


def _option(key: str, text: str, options: Collection[str]) -> str:
    """Case, spaces and punctuation do not count, so that `one-point` and `d=3` need no quotes."""
    for option in options:
        if _letters(option) == _letters(text):
            return option
    raise ValueError(f"{key} must be one of {', '.join(options)}, not {text!r}.")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _probe(text: str, count: int) -> int | None:
    if text.lower() == "none":
        return None
    if not (text.isdecimal() and int(text) < count):
        raise ValueError(f"probe must be none, or a whole number from 0 to {count - 1}, not {text!r}.")
    return int(text)


def advice(key: str, keys: list[str]) -> str:
    close = get_close_matches(key, keys, 1, 0.7)
    return f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(keys)}."
