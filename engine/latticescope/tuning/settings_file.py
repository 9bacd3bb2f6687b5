"""Settings files: names and their values, as a search exports them or as people type them."""

import json
import re
from collections.abc import Iterator, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from latticescope.io.atomic import replacing
from latticescope.io.errors import AnyPath, Unreadable, output_suffix, reading
from latticescope.io.pydensecrf import SCRIPT_SUFFIXES, read_pydensecrf
from latticescope.io.text import SEPARATORS, cells_of, from_text_cell, is_blank, is_comment, number_in, read_text

OPERATOR = "operator"  # the setting that says whose parameters the rest are
SETTINGS_WRITE_SUFFIXES = (".toml", ".json", ".txt")
SETTINGS_SUFFIXES = (*SETTINGS_WRITE_SUFFIXES, ".csv", ".tsv", ".yaml", ".yml", ".ini", ".cfg", ".conf", "", ".py")

_MOST_BYTES = 1 << 20
_NAME_HEADINGS = {"name", "names", "key", "setting", "settings", "parameter", "parameters", "param", "option", "flag"}
_VALUE_HEADINGS = {"value", "values", "best", "setting"}
_ORNAMENT = re.compile(r"\[.*\]|-{3,}|\.{3}|[{}],?|;.*|sep=.|\d+[;,\t]*")  # sections, INI's comments, a count
_PAIR = re.compile(r"""["']?(?:--|- )?([^\W\d][\w -]*?)["']?\s*[=:]\s*(.*)""")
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
            if (first := settings.setdefault(setting_name(typed), value)) != value:
                raise Unreadable(f"{typed} is both {first} and {value}. Keep one.")
        if not settings:
            raise Unreadable("it holds no setting. Put one on each line, as in sigma_space = 4.")
        return settings


def setting_name(typed: str) -> str:
    """`--Sigma-Colour` and `sigma color` are both `sigma_color`."""
    return re.sub(r"[\s-]+", "_", typed.strip().lstrip("-").lower()).replace("colour", "color")


def _pairs(text: str, *, is_json: bool) -> Iterator[tuple[str, str]]:
    lines = {number: line.strip() for number, line in enumerate(text.splitlines(), 1)}
    lines = {number: line for number, line in lines.items() if not is_blank(line) and not is_comment(line)}
    if is_json or next(iter(lines.values()), "").startswith("{"):
        return _of_json("\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1)))
    lines = {number: line for number, line in lines.items() if not _ORNAMENT.fullmatch(line)}
    return _of_columns(list(lines.values())) or _of_lines(lines)


def _of_json(text: str) -> Iterator[tuple[str, str]]:
    try:
        stored = json.loads(re.sub(r",(?=\s*}[\s,}]*$)", "", text), object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"line {error.lineno} is not JSON ({error.msg}). Correct it; a number there takes a decimal point."
        ) from None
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
    for separator in SEPARATORS:
        rows = [[cell for cell in cells_of(line, separator) if cell] for line in lines]
        rows = rows[1:] if len(rows) > 2 and len(rows[0]) != len(rows[1]) and _is_title(lines[0]) else rows
        if (
            len(rows) < 2
            or len(rows[0]) != len(rows[1])
            or not all(re.fullmatch(r"[^\W\d][\w -]*", n) for n in rows[0])
        ):
            continue
        is_values = number_in(rows[1][0]) is not None or (len(rows[0]) > 2 and setting_name(rows[0][1]) != "value")
        if is_values and not any(map(_has_digit, rows[0])) and not _is_heading(rows[0]):
            if len(rows) > 2:
                raise Unreadable(f"it has {len(rows) - 1} rows of values. Keep the one that you mean.")
            return zip(rows[0], map(from_text_cell, rows[1]), strict=True)
    return None


def _of_lines(lines: Mapping[int, str]) -> Iterator[tuple[str, str]]:
    for place, (number, line) in enumerate(lines.items()):
        if line.startswith("--"):
            for flag in re.split(r"(?:^|\s+)(?=--[a-zA-Z])", line.rstrip(" \\"))[1:]:
                name, value = [*re.split(r"[=\s]+", flag, maxsplit=1), "true"][:2]
                yield name, _unquoted(value)
        elif re.fullmatch(r"[\w -]+:", line) and setting_name(line[:-1]) in _NAME_HEADINGS | {"params"}:
            continue  # YAML's heading of a section
        elif (pair := _PAIR.fullmatch(line)) and (pair[2] or place):
            yield pair[1], _unquoted(pair[2])
        elif _is_heading(cells := _cells(line)) or (place == 0 and _is_title(line)):
            continue
        elif len(cells) > 1:
            yield cells[0], from_text_cell(cells[1])
        else:
            raise Unreadable(f"line {number} is not a name and a value. Write it like sigma_space = 4.")


def _cells(line: str) -> list[str]:
    """The name, the value and any remarks. The first mark after the name is the separator."""
    line = re.sub(r"\s+(#|//).*", "", line)
    mark = re.match(r'(?:"[^"]*"|[^\W\d][\w-]*(?: [^\W\d][\w-]*)*) *([;\t|,])', line)
    if not mark:
        words = re.fullmatch(r"(\D+?)\s+([-+−.]?\d.*)", line)
        return list(words.groups()) if words else cells_of(line, " ")[:2] if len(line.split()) == 2 else [line]
    cells = [cell for cell in cells_of(line, mark[1]) if cell]
    if mark[1] == "," and len(cells) > 2 and cells[1].lstrip("-").isdecimal() and cells[2].isdecimal():
        raise Unreadable(f"{line} has a comma both after the name and in the number. Use a decimal point.")
    return cells


def _is_heading(cells: list[str]) -> bool:
    return len(cells) > 1 and setting_name(cells[0]) in _NAME_HEADINGS and setting_name(cells[1]) in _VALUE_HEADINGS


def _is_title(line: str) -> bool:
    """Words with no value after them. A misspelt setting must not pass for one."""
    cells = _cells(line)
    return len(cells) == 1 or (not _has_digit(cells[1]) and line[0].isupper() and " " in line and len(cells) == 2)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _unquoted(text: str) -> str:
    """Without a comment or a comma after it."""
    if not (quoted := _QUOTED.fullmatch(text.strip())):
        return re.sub(r"(^|\s+)(#|//|; ).*", "", text).strip().rstrip(",;\t")
    return re.sub(r'\\([\\"])', r"\1", quoted[1][1:-1]) if quoted[1].startswith('"') else quoted[1][1:-1]
