"""Text as people save it: its lines, their cells and the numbers in those."""

import csv
import json
import re
from pathlib import Path
from typing import Any, TextIO

from latticescope.io.errors import Unreadable, require_room

SPACES = " "  # as a separator, any run of blanks
SEPARATORS = (";", "\t", "|", ",", SPACES)  # the likelier first, where several would do
COMMENT_MARKS = ("#", "//", "%", "```")

_NUMBER = re.compile(r"[-+]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
_WORD = re.compile(r'"((?:[^"]|"")*)"|(\S+)')
_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*[]}])')  # or else a string, to step over it
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MEMORY_PER_BYTE = 8  # of a file, once it is parsed


def open_text(path: Path) -> TextIO:
    """For files of numbers, where a stray byte in a title is no reason to stop."""
    return path.open(encoding="utf-8-sig", errors="replace")


def read_text(path: Path) -> str:
    """For files of names, every letter of which matters. Call it inside `reading`."""
    require_room(_MEMORY_PER_BYTE * path.stat().st_size, "This text")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8 text. Save it again as UTF-8.") from None


def json_in(text: str, **options: Any) -> Any:
    """Also with a comma after the last entry, or in single quotes, as Python prints it. Call it inside `reading`."""
    try:
        return json.loads(_LAST_COMMA.sub(r"\1", text if '"' in text else text.replace("'", '"')), **options)
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"line {error.lineno} is not JSON ({error.msg}). Correct it; a number there takes a decimal point."
        ) from None
    except (ValueError, RecursionError):
        raise Unreadable("its JSON is nested too deep, or has a number of thousands of digits. Correct it.") from None


def whole_letters(text: str) -> str:
    """JSON can spell half of a surrogate pair, which could be neither shown nor saved."""
    if re.search("[\ud800-\udfff]", text):
        raise Unreadable(f"{text!a:.40} has half of a character in it. Type it again.")
    return text


def number_in(cell: str) -> float | None:
    """With a decimal point or a decimal comma, and either minus sign. None if `cell` is anything else."""
    text = cell.strip().replace("−", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def cells_of(line: str, separator: str) -> list[str]:
    """Without their quotes, or the blanks around them."""
    if '"' not in line:
        cells = line.split(None if separator == SPACES else separator)
    elif separator == SPACES:
        cells = [quoted.replace('""', '"') or bare for quoted, bare in _WORD.findall(line)]
    else:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise Unreadable(f"the line that begins {line[:20]!r} is no row ({error}). Correct it.") from None
    return [cell.strip() for cell in cells]


def is_blank(line: str) -> bool:
    """Spreadsheets save an empty row as its separators."""
    return not line.strip(' \t\n\xa0\x1a;,|"')


def is_comment(line: str) -> bool:
    """A spreadsheet's `#N/A` or `#DIV/0!` is a cell."""
    text = line.lstrip(' \t"')
    return text.startswith(COMMENT_MARKS) and not re.match(r"#(N/A|[A-Z/0]+[!?])", text)


def as_text_cell(text: str) -> str:
    """So that a spreadsheet does not run a name as a formula."""
    return f"'{text}" if text.lstrip("'").startswith(_FORMULA_STARTS) else text


def from_text_cell(cell: str) -> str:
    """The reverse of `as_text_cell`."""
    return cell.removeprefix("'") if cell.lstrip("'").startswith(_FORMULA_STARTS) else cell
