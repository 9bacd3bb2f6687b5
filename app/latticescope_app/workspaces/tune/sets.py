"""From a page to its problem, and to the study of that problem."""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from latticescope.backend.cache import cache_folder
from latticescope.io.class_names import NamedClass
from latticescope.tuning.cases import Options
from latticescope.tuning.collection import Collection, collect
from latticescope.tuning.findings import Findings
from latticescope.tuning.problem import Problem
from latticescope.tuning.samples import COLLAGES, SAMPLES, sample_folders
from latticescope.tuning.study import STUDY_SUFFIXES, read_study
from latticescope_app.document.page import Page, Source
from latticescope_app.document.workspace import Input
from latticescope_app.workspaces.tune import settings
from latticescope_app.workspaces.tune.settings import FOLDERS, HELD_OUT, OWN, SHARE, task_of
from latticescope_assets import FOLDER

Result = TypeVar("Result")

_REMEMBERED = 4  # of each kind


@dataclass(frozen=True, eq=False, kw_only=True)
class Sets(Input):
    """An example, a study file, or neither, when the page's attachments name the folders."""

    folders: dict[str, Path] = field(default_factory=dict)
    stored: Problem | None = None
    _memory: dict[str, dict[Hashable, Any]] = field(default_factory=dict)

    @classmethod
    def read(cls, source: Source) -> "Sets":
        if source.sample == OWN:
            return cls(source=source, count=0, summary="")
        if source.sample:
            home = cache_folder() / "tuning-samples"
            return cls(source=source, count=0, summary="an example", folders=sample_folders(source.sample, home))
        problem = read_study(Path(source.path))[0]
        return cls(
            source=Source(path=source.path, digest=problem.fingerprint), count=0, summary="a study", stored=problem
        )

    def remembered(self, kind: str, key: Hashable, make: Callable[[], Result]) -> Result:
        kept = self._memory.setdefault(kind, {})
        if key not in kept:
            kept[key] = make()
            for old in list(kept)[:-_REMEMBERED]:
                kept.pop(old, None)
        return kept[key]

    def folders_of(self, page: Page) -> dict[str, Path]:
        return self.folders or {role: Path(each.path) for role, each in page.attachments.items() if role in FOLDERS}


def collection_of(page: Page, given: Sets, options: Options) -> Collection:
    if given.stored:
        return Collection(given.stored.items)
    task, folders = task_of(page), given.folders_of(page)
    if missing := [role for role in task.roles if role not in folders]:
        if given.folders:
            raise ValueError(f"This example has no {missing[0]}. It is for {SAMPLES[given.source.sample]}.")
        *others, last = missing
        wanted = f"folders of {', '.join(others)} and {last}" if others else f"folder of {last}"
        raise ValueError(f"Drop the {wanted} here, or choose at the left.")
    key = task.name, tuple(folders[role] for role in task.roles), options, page.view["reading"]
    return given.remembered("pairs", key, lambda: collect(task.name, folders, options))


def options_of(page: Page, names: Sequence[NamedClass]) -> Options:
    chosen: dict[str, Any] = {name: page.parameters[name] for name in ("ignore", "confidence")}
    chosen |= {name: page.view[name] for name in ("kind", "axes", "coding")}
    chosen["colours"] = tuple((each.number, each.colour) for each in names if each.colour)
    return Options(**{name: chosen[name] for name in task_of(page).options})


def problem_of(page: Page, given: Sets, found: Collection, options: Options) -> Problem:
    if given.stored:
        return given.stored
    found.require_items()
    task, seed, share = task_of(page), int(page.parameters["seed"]), page.parameters[SHARE.name]
    listed = page.attachments.get(HELD_OUT)
    items = found.split(listed.path if listed else None if share == SHARE.default else share / 100, seed).items
    fixed = {name: value for name, value in settings.values_of(page).items() if settings.is_fixed(page, name)}
    ranges = {name: (each.low, each.high) for name, each in settings.declared(page).items() if name not in fixed}
    score = page.view["score"] if page.view["score"] in task.scores else ""
    return Problem(task.name, items, score, options, fixed, ranges, seed=seed)


def study_path(problem: Problem, given: Sets) -> Path:
    """Named after the problem, so that the same files and choices always find their trials again."""
    if given.stored:
        return Path(given.source.path)
    home = platformdirs.user_data_path("latticescope", appauthor=False) / "studies"
    return home / f"{problem.task_name}-{problem.fingerprint}{STUDY_SUFFIXES[0]}"


def stamp_of(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def findings_of(problem: Problem, given: Sets) -> Findings:
    path = study_path(problem, given)
    if stamp := stamp_of(path):
        return given.remembered("findings", (path, stamp), lambda: read_study(path)[1])
    if given.source.sample == COLLAGES:
        shipped = json.loads((FOLDER / "example-study.json").read_text(encoding="utf-8"))
        # Another release of a codec may write the same pixels as other bytes.
        if shipped["aspects"] | {"other data": ""} == problem.aspects | {"other data": ""}:
            return Findings.of_json(shipped["findings"])
    return Findings()
