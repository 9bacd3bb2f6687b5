"""A page as a Python script on the public library. Each script leaves what is on screen in `result`."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from string import Template
from textwrap import dedent, fill
from typing import Any, NamedTuple

import numpy as np

from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Input, Outcome, Workspace

_WIDTH = 100
_ALIASES = {"ls": "latticescope as ls", "np": "numpy as np"}
_ON_THE_GPU = "# The window used the GPU. A function with no `device` does too if it is given CuPy arrays."
_UNPACKING = """
    import os, shutil, tempfile
    unpacked = tempfile.TemporaryDirectory()
    shutil.unpack_archive($lecture, unpacked.name, "zip")
"""


class Code(str):
    """Text that goes into a script as it is. Never make one of a user's text."""


class Archive(NamedTuple):
    """A ZIP file, and the folder that holds its members only while it is open."""

    path: Path
    folder: Path


def literal(value: Any) -> str:
    """Source text for a value. Whatever a string holds, it stays a string, and on one line."""
    match value:
        case Code():
            return value
        case np.ndarray() | np.generic():
            return literal(value.tolist())
        case str() | PurePath():
            quoted = repr(str(value))
            return quoted if '"' in quoted or "'" in quoted[1:-1] else f'"{quoted[1:-1]}"'
        case Mapping():
            return "{" + ", ".join(f"{literal(key)}: {literal(each)}" for key, each in value.items()) + "}"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case tuple():
            return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    return repr(value)


def keywords(values: Mapping[str, Any] | None = None, /, **more: Any) -> Code:
    return Code(", ".join(f"{name}={literal(each)}" for name, each in {**(values or {}), **more}.items()))


@dataclass(eq=False)
class Script:
    """One that is being written. A workspace offers scripts by defining `write(script, page, given)` in `script.py`."""

    workspace: Workspace
    page: Page
    given: Input
    stages: Stages
    shown: Outcome | None = None
    _imports: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # "" for whole modules
    _lines: list[str] = field(default_factory=list)

    @cached_property
    def outcome(self) -> Any:
        """For what "auto" came to. It is the one on screen, unless that lags behind the page."""
        shown, wanted = self.shown, self.workspace.wanted
        if shown and not shown.is_draft and wanted(shown.page) == wanted(self.page):
            return shown
        return self.workspace.compute(self.page, self.given, self.stages)

    @property
    def device(self) -> str:
        return "cuda" if self.page.resolved.get("device") == "cuda" else "cpu"

    def add(self, template: str, /, **values: Any) -> None:
        """Append code, with each `$name` replaced by that value's `literal`. Its imports move to the top.

        `ls` and `np` need no import. A template that starts on a new line starts a paragraph.
        """
        texts = {name: literal(each) for name, each in values.items()}
        code = " ".join([template, *(each for each in values.values() if isinstance(each, Code))])
        self._imports[""] |= {each for alias, each in _ALIASES.items() if re.search(rf"\b{alias}\.", code)}
        for line in dedent(template).rstrip().split("\n"):
            if imported := re.fullmatch(r"(?:from (\S+) )?import (.+)", line):
                self._imports[imported[1] or ""] |= set(imported[2].split(", "))
            elif line or self._lines[-1:] not in ([], [""]):
                self._lines.append(_wrapped(Template(line).substitute(texts)))

    def has(self, name: str) -> bool:
        """Whether an earlier line assigns to this name."""
        return any(line.startswith(f"{name} = ") for line in self._lines)

    def text(self) -> str:
        lines = [f"import {each}" for each in sorted(self._imports[""])]
        lines += [f"from {key} import {', '.join(sorted(each))}" for key, each in sorted(self._imports.items()) if key]
        groups = ("\n".join(each for each in lines if _group_of(each) == group) for group in range(3))
        title = f'"""From the {self.workspace.title} workspace of LatticeScope. `result` is what was on screen."""'
        body = "\n".join(self._lines).strip()
        return "\n\n".join(filter(None, [title, *groups, _ON_THE_GPU * (self.device == "cuda"), body])) + "\n"


def script_of(
    workspace: Workspace,
    page: Page,
    given: Input,
    stages: Stages,
    shown: Outcome | None = None,
    archive: Archive | None = None,
) -> str:
    """Raises `ValueError` if the workspace has no script, or the page no result. It may compute, so use a worker."""
    if (module := workspace.module("script")) is None:
        raise ValueError(f"The {workspace.title} workspace has no Python script. File ▸ Export saves its result.")
    script = Script(workspace, page, given, stages, shown)
    if archive:
        script.add(_UNPACKING, lecture=archive.path)
    module.write(script, page, given)
    return _reading_unpacked(script.text(), archive.folder) if archive else script.text()


def _reading_unpacked(text: str, folder: Path) -> str:
    values = (each.value for each in ast.walk(ast.parse(text)) if isinstance(each, ast.Constant))
    for value in {each for each in values if isinstance(each, str) and Path(each).is_relative_to(folder)}:
        member = literal(Path(value).relative_to(folder).as_posix())
        text = text.replace(literal(value), f"os.path.join(unpacked.name, {member})")
    return text


def _group_of(line: str) -> int:
    """Python's own modules come first, and LatticeScope's last."""
    package = line.split()[1].partition(".")[0]
    return 0 if package in sys.stdlib_module_names else 2 if package == "latticescope" else 1


def _wrapped(line: str) -> str:
    """A long call or list gets a line for each of its items, or fills its lines if it has many."""
    if len(line) <= _WIDTH or not re.match(r"\w+ = |ls\.", line):
        return line
    value = getattr(ast.parse(line).body[0], "value", None)
    match value:
        case ast.Call(args=first, keywords=rest):
            items: list[Any] = [*first, *rest]
        case ast.List(elts=elements):
            items = list(elements)
        case _:
            return line
    if len(items) < 2:
        return line
    source = line.encode()  # the offsets count bytes
    texts = [source[each.col_offset : each.end_col_offset].decode() + "," for each in items]
    is_numbers = not re.search(r"[^-\d.,e]", "".join(texts))
    inner = fill(" ".join(texts), _WIDTH, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
    inner = inner if is_numbers else "\n".join(f"    {each}" for each in texts)
    return f"{source[: items[0].col_offset].decode()}\n{inner}\n{source[items[-1].end_col_offset :].decode()}"
