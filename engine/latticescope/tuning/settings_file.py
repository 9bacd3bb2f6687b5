"""Settings files: names and their values, as a search exports them or as people type them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any

from latticescope.io.atomic import replacing
from latticescope.io.errors import AnyPath, Unreadable, output_suffix, reading
from latticescope.io.pydensecrf import SCRIPT_SUFFIXES, read_pydensecrf
from latticescope.io.text import (
    SEPARATORS,
    SPACES,
    cells_of,
    from_text_cell,
    is_blank,
    is_comment,
    json_in,
    number_in,
    read_text,
    whole_letters,
)

OPERATOR = "operator"  # the setting that says whose parameters the rest are
SETTINGS_WRITE_SUFFIXES = (".toml", ".json", ".txt")
SETTINGS_SUFFIXES = (*SETTINGS_WRITE_SUFFIXES, ".csv", ".tsv", ".yaml", ".yml", ".ini", ".cfg", ".conf", "", ".py")

_MOST_BYTES = 1 << 20
_LONGEST_LINE = 2000
_NAME = r"[^\W\d][\w-]*(?: [^\W\d][\w-]*)*"
_HEADING = re.compile(r"(name|key|setting|param|parameter|option|flag)s? (value|setting|best)s?", re.IGNORECASE)
_ORNAMENT = re.compile(r"\[.*\]|-{3,}|\.{3}|;.*|sep=.")  # sections, YAML's rules, INI's comments, Excel's hint
_PAIR = re.compile(rf"""["']?(?:- )?({_NAME})["']?\s*[=:]\s*(.*)""")
_SPACED = re.compile(rf"({_NAME})\s+([-+−.]?\d[\d.,e+-]*(?: ?[^\d\s:]+)?)|([^\W\d][\w-]*)\s+(\S+)")
_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*')[\s,;]*((#|//).*)?""")


def write_settings(path: AnyPath, settings: Mapping[str, Any], *, note: str = "", overwrite: bool = False) -> None:
    """As JSON if `path` ends so, and otherwise as TOML, where `note` becomes a comment."""
    plain = {name: _plain(value) for name, value in settings.items()}
    if output_suffix(path, SETTINGS_WRITE_SUFFIXES) == ".json":
        lines = [json.dumps(plain, indent=2, ensure_ascii=False)]
    else:
        lines = [f"# {line}" for line in note.splitlines()]
        lines += [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in plain.items()]
    with replacing(path, overwrite=overwrite) as temporary:
        temporary.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _plain(value: Any) -> str | bool | float:
    if isinstance(value, str | bool | Path):
        return value if isinstance(value, bool) else str(value)
    return int(value) if isinstance(value, Integral) else float(value)


def read_settings(path: AnyPath) -> dict[str, str]:
    """Each value as it was typed, for `Parameter.parse`, by its name in lower case with underscores."""
    path = Path(path)
    if path.suffix.lower() in SCRIPT_SUFFIXES:
        return {OPERATOR: "dense_crf"} | {name: repr(value) for name, value in read_pydensecrf(path).items()}
    with reading(path, SETTINGS_SUFFIXES):
        if path.stat().st_size > _MOST_BYTES:
            raise Unreadable("it is over 1 MB, and so is not a settings file. Choose another.")
        settings: dict[str, str] = {}
        for typed, value in _pairs(read_text(path), is_json=path.suffix.lower() == ".json"):
            if not value:
                raise Unreadable(f"{typed} has no value. Give it one, or remove it.")
            if (first := settings.setdefault(setting_name(whole_letters(typed)), whole_letters(value))) != value:
                raise Unreadable(f"{typed} is both {first} and {value}. Keep one.")
        if not settings:
            raise Unreadable("it holds no setting. Put one on each line, as in sigma_space = 4.")
        return settings


def setting_name(typed: str) -> str:
    """`--Sigma-Colour` and `sigma color` are both `sigma_color`."""
    return re.sub(r"[\s-]+", "_", typed.strip().lstrip("-").lower()).replace("colour", "color")


def _pairs(text: str, *, is_json: bool) -> Iterator[tuple[str, str]]:
    every = ["" if is_blank(line) or is_comment(line) else line.rstrip() for line in text.splitlines()]
    if is_json or "".join(every).lstrip().startswith("{"):
        return _of_json("\n".join(every))
    for number in (number for number, line in enumerate(every, 1) if len(line) > _LONGEST_LINE):
        raise Unreadable(f"line {number} has over {_LONGEST_LINE:,} characters. Put one setting on each line.")
    lines = {number: line for number, line in enumerate(every, 1) if line and not _ORNAMENT.fullmatch(line.strip())}
    for (number, line), following in zip(list(lines.items()), list(lines.values())[1:], strict=False):
        if re.fullmatch(rf"\s*{_NAME}:", line) and _indent(following) > _indent(line):  # a section of YAML
            del lines[number]
    lines = {number: line.strip() for number, line in lines.items()}
    return _of_columns(list(lines.values())) or _of_lines(lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _of_json(text: str) -> Iterator[tuple[str, str]]:
    stored = json_in(text, object_pairs_hook=tuple)
    if not isinstance(stored, tuple):
        raise Unreadable('it must hold names and values, as in {"sigma_space": 4}.')
    return _flattened(stored)


def _flattened(pairs: tuple[tuple[str, Any], ...]) -> Iterator[tuple[str, str]]:
    for name, value in pairs:
        if isinstance(value, tuple):
            yield from _flattened(value)
        elif value is not None:
            yield name, ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _of_columns(lines: list[str]) -> Iterator[tuple[str, str]] | None:
    """A row of names above a row of values, perhaps under a title."""
    for separator, start in product(SEPARATORS, (0, 1)):
        rows = [[cell for cell in cells_of(line, separator) if cell] for line in lines[start:]]
        if len(rows) < 2 or len({len(row) for row in rows}) > 1 or _is_heading(rows[0]):
            continue
        is_wide = len(rows[0]) > 2 and separator != SPACES
        if all(re.fullmatch(_NAME, each) for each in rows[0]) and (is_wide or number_in(rows[1][0]) is not None):
            if start and any(number_in(each) is not None for each in re.split(r"[=:;\t]", lines[0])):
                continue  # no title, but a setting
            if len(rows) > 2:
                raise Unreadable(f"it has {len(rows) - 1} rows of values. Keep the one that you mean.")
            return zip(rows[0], map(from_text_cell, rows[1]), strict=True)
    return None


def _of_lines(lines: Mapping[int, str]) -> Iterator[tuple[str, str]]:
    """A title, a count and the columns' headings may come before the first setting."""
    has_begun = False
    for place, (number, line) in enumerate(lines.items()):
        pairs = _pairs_in(line)
        is_title = place == 0 and (not pairs or _is_title(line, pairs[0]))
        if not has_begun and (is_title or line.rstrip(";,").isdecimal() or (pairs and _is_heading(pairs[0]))):
            continue
        if not pairs:
            raise Unreadable(f"line {number} is not a name and a value. Write it like sigma_space = 4.")
        has_begun = True
        yield from pairs


def _pairs_in(line: str) -> list[tuple[str, str]]:
    if line.startswith("--"):
        flags = (re.split(r"[=\s]+", each, maxsplit=1) for each in re.split(r"\s+(?=--[a-zA-Z])", line.rstrip(" \\")))
        return [(name, _unquoted(value[0]) if value else "true") for name, *value in flags]
    if pair := _PAIR.fullmatch(line):
        return [(pair[1], _unquoted(pair[2]))]
    line = re.sub(r"\s+(#|//).*", "", line)
    if not (mark := re.match(rf'"?{_NAME}"? *([;\t|,])', line)):
        spaced = _SPACED.fullmatch(line)
        return [(spaced[1] or spaced[3], _unquoted(spaced[2] or spaced[4]))] if spaced else []
    cells = [cell for cell in cells_of(line, mark[1]) if cell]  # any after the second are remarks
    if mark[1] == "," and len(cells) > 2 and cells[1].lstrip("-").isdecimal() and cells[2].isdecimal():
        raise Unreadable(f"{line} has a comma both after the name and in the number. Use a decimal point.")
    return [(cells[0], from_text_cell(cells[1]))] if len(cells) > 1 else []


def _is_heading(cells: Sequence[str]) -> bool:
    return bool(_HEADING.fullmatch(" ".join(cells[:2])))


def _is_title(line: str, pair: tuple[str, str]) -> bool:
    """Of a first line that could be a setting. In doubt it is one, so that a misspelt name is never passed over."""
    says_so = re.search(r"\b(title|best|settings|parameters|params|config|configuration)\b", line, re.IGNORECASE)
    return (line.endswith(":") and " " in line) or bool(says_so and (says_so[0] in pair[0] or not _PAIR.match(line)))


def _unquoted(text: str) -> str:
    """Without a comment or a comma after it."""
    if not (quoted := _QUOTED.fullmatch(text.strip())):
        return re.sub(r"(^|\s+)(#|//|; ).*", "", text).strip().rstrip(",;\t")
    return re.sub(r'\\([\\"])', r"\1", quoted[1][1:-1]) if quoted[1].startswith('"') else quoted[1][1:-1]
