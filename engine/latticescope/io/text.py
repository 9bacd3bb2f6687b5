"""Text as people save it: its lines, their cells and the numbers in those."""

import csv
import re
from pathlib import Path
from typing import TextIO

from latticescope.io.errors import Unreadable

SPACES = " "  # as a separator, any run of blanks
SEPARATORS = (";", "\t", "|", ",", SPACES)  # the likelier first, where several would do
COMMENT_MARKS = ("#", "//", "%", "```")

_NUMBER = re.compile(r"[-+]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
_WORD = re.compile(r'"((?:[^"]|"")*)"|(\S+)')
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def open_text(path: Path) -> TextIO:
    """For files of numbers, where a stray byte in a title is no reason to stop."""
    return path.open(encoding="utf-8-sig", errors="replace")


def read_text(path: Path) -> str:
    """For files of names, every letter of which matters. Call it inside `reading`."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8 text. Save it again as UTF-8.") from None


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
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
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
