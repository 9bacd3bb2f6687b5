"""Lessons: steps of a caption and a page to show. docs/teaching.md describes their files."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from latticescope_app.document.overrides import advice, with_settings
from latticescope_app.document.page import Page, Source
from latticescope_app.document.workspace import Input, Workspace
from latticescope_assets import FOLDER

SUFFIX = ".toml"
_BUILT_IN = FOLDER / "lessons"
_LESSON_KEYS = {"title": str, "place": int, "summary": str, "step": list}
_STEP_KEYS = {"title": str, "text": str, "try": str, "workspace": str, "input": str, "set": dict, "highlight": str}
_KINDS = {str: "text in quotes", int: "a whole number", list: "tables in double brackets", dict: "a table"}


@dataclass(frozen=True, kw_only=True)
class Step:
    """A lecture's step has the `page` that was captured. A lesson's has `settings` for a fresh one."""

    workspace: str
    title: str = ""
    text: str = ""
    to_try: str = ""
    highlight: str = ""  # a parameter's name, or the accessible name or the label of a control
    sample: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)  # as `--set` takes them
    page: Page | None = None

    def source_in(self, workspace: Workspace) -> Source:
        source = self.page.source if self.page else Source(sample=self.sample or workspace.samples[0])
        if source.sample and source.sample not in workspace.samples:
            raise ValueError(f"There is no sample {source.sample!r}. {advice(source.sample, list(workspace.samples))}")
        return source

    def page_in(self, workspace: Workspace, given: Input) -> Page:
        """given: what `source_in` names."""
        page = workspace.reopened(self.page, given) if self.page else workspace.new_page(given, None)
        return with_settings(self.settings, workspace, page, given)


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """Or a lecture."""

    title: str
    steps: tuple[Step, ...] = ()
    summary: str = ""
    place: int = 0  # in the list of lessons


def lessons() -> dict[str, Lesson]:
    """Those that are built in, by name and in order."""
    found = {path.stem: load_lesson(path) for path in _BUILT_IN.glob(f"*{SUFFIX}")}
    return dict(sorted(found.items(), key=lambda each: (each[1].place, each[0])))


def lesson_path(name: str) -> Path:
    """Of a built-in lesson, or of a file like theirs."""
    if name.lower().endswith(SUFFIX):
        return Path(name)
    if name not in (known := lessons()):
        raise ValueError(f"There is no lesson {name!r}. {advice(name, list(known))}")
    return _BUILT_IN / f"{name}{SUFFIX}"


def load_lesson(path: Path) -> Lesson:
    """What a step sets is checked when it is shown, as that takes its input."""
    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check(stored, _LESSON_KEYS, ("title", "step"), "The lesson")
        steps = tuple(_step(each, f"Step {number}") for number, each in enumerate(stored.pop("step"), 1))
        return Lesson(steps=steps, **stored)
    except OSError as error:
        raise OSError(f"Cannot open {path}: {error.strerror}. Check the name.") from None
    except (ValueError, RecursionError) as error:
        raise OSError(f"Cannot open {path} as a lesson. {error}") from None


def _step(stored: Any, name: str) -> Step:
    _check(stored, _STEP_KEYS, ("title", "text", "workspace"), name)
    settings = {key: _as_typed(value) for key, value in stored.pop("set", {}).items()}
    return Step(to_try=stored.pop("try", ""), sample=stored.pop("input", ""), settings=settings, **stored)


def _check(table: Any, kinds: Mapping[str, type], needed: tuple[str, ...], name: str) -> None:
    if not isinstance(table, dict):
        raise ValueError(f"{name} must be a table.")
    for key, value in table.items():
        if key not in kinds:
            raise ValueError(f"{name} has the unknown key {key!r}. {advice(key, list(kinds))}")
        if type(value) is not kinds[key]:
            raise ValueError(f"{name} must have {_KINDS[kinds[key]]} as its {key}.")
    for key in needed:
        if not table.get(key):
            raise ValueError(f"{name} has no {key}.")


def _as_typed(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_as_typed, value))
    return str(int(value) if isinstance(value, bool) else value)
