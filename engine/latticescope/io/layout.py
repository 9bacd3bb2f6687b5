"""How a table of points is laid out, worked out from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from latticescope.io.errors import Unreadable
from latticescope.io.limits import require_few_columns
from latticescope.io.roles import axes_named
from latticescope.io.text import (
    SEPARATORS,
    SPACES,
    cells_of,
    from_text_cell,
    is_blank,
    is_comment,
    number_in,
    open_text,
)

GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be a thousand and more, or one and a bit
LONGEST_LINE = 1 << 17

_NO_POINTS = "it holds no points: no row has three numbers. Export it again with x, y and z."
_SAMPLED_LINES, _SAMPLED_CHARACTERS = 300, 1 << 17
_MISSING = re.compile(r"|-|na|n/a|null|none|#n/a|#[a-z/0]+[!?]|-?(1\.#(qnan|ind)0*|nan\(ind\))", re.IGNORECASE)
_THREE_DECIMALS = re.compile(r"\s*(-?(0|[1-9]\d*),\d+(,|\s*$)){3}")
_HEADER_START = re.compile(r"^\s*(#+|//|%+)\s*(\w+:\s+)?")  # such as "# columns: "


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal_mark: str
    skipped_lines: int  # above the first row
    names: tuple[str, ...]  # of the columns; empty where a header gives none
    doubt: str  # why a header cannot be used, if it cannot
    declared_count: int | None  # of rows, from a count line
    rows: list[list[str]]  # the first ones
    row_characters: float  # on average


def is_missing(cell: str) -> bool:
    return _MISSING.fullmatch(cell) is not None


def count_in(line: str) -> int | None:
    """If `line` holds one whole number and nothing else."""
    found = re.fullmatch(r'[\s"]*(\d{1,18})[\s";,|]*', line)
    return int(found[1]) if found else None


def layout_of(path: Path) -> Layout:
    lines = _first_lines(path)
    content = {place: line for place, line in lines.items() if not is_comment(line)}
    separator = max(SEPARATORS, key=partial(_fitness, list(content.values())))
    cells = {place: cells_of(line, separator) for place, line in content.items()}
    width, fitting = _commonest_width(list(cells.values()))
    if not fitting:
        raise Unreadable(_NO_POINTS)
    require_few_columns(width)
    if next(iter(cells)) == next(iter(lines)) and _is_numbering(list(cells.values())):
        del lines[next(iter(cells))], cells[next(iter(cells))]
    first = next((place for place, row in cells.items() if _is_row(row, width)), max(lines) + 1)
    above = [line for place, line in lines.items() if place < first]
    rows = {place: row for place, row in cells.items() if place >= first and len(row) == width}
    if not rows:
        raise Unreadable(_NO_POINTS)
    if separator == "," and _are_cut_at_decimals([line for place, line in content.items() if place >= first]):
        raise Unreadable("it has decimal commas, and commas between its values. Put semicolons between them.")
    counts = [count for line in above if (count := count_in(line)) is not None]
    return Layout(
        separator,
        _decimal_mark(list(rows.values())),
        first,
        *_names(above, separator, list(rows.values())),
        counts[-1] if counts else None,
        list(rows.values()),
        sum(len(lines[place]) for place in rows) / len(rows),
    )


def _first_lines(path: Path) -> dict[int, str]:
    """Those that are not blank, by their place in the file."""
    lines, characters = {}, 0
    with open_text(path) as file:
        numbered = enumerate(iter(partial(file.readline, LONGEST_LINE), ""))
        for place, line in islice(((place, line) for place, line in numbered if not is_blank(line)), _SAMPLED_LINES):
            if "\0" in line or len(line) == LONGEST_LINE:
                raise Unreadable("it is not a table in UTF-8 text. Give it its true suffix, or save it again as UTF-8.")
            lines[place], characters = line, characters + len(line)
            if characters > _SAMPLED_CHARACTERS:
                break
    if re.match(r"\s*(ply\s*$|ncols\s|# \.PCD|[CN]*OFF\s*$|<)", next(iter(lines.values()), ""), re.IGNORECASE):
        raise Unreadable("it is not a table of points, but another format. Give it its true suffix.")
    return lines


def _numbers(row: list[str]) -> int:
    return sum(number_in(cell) is not None for cell in row)


def _commonest_width(rows: list[list[str]]) -> tuple[int, int]:
    """Among the rows that could be points, and how many have it."""
    widths = Counter(len(row) for row in rows if len(row) >= 3 and _numbers(row) >= 3)
    return max(widths.items(), key=lambda each: (each[1], each[0]), default=(0, 0))


def _fitness(lines: list[str], separator: str) -> tuple[int, float]:
    """How many lines it makes into like rows, and what share of their cells are then numbers or empty."""
    rows = [cells_of(line, separator) for line in lines]
    width, fitting = _commonest_width(rows)
    alike = [row for row in rows if len(row) == width][-5:] if fitting else []
    return fitting, sum(_numbers(row) + row.count("") for row in alike) / max(width * len(alike), 1)


def _is_numbering(rows: list[list[str]]) -> bool:
    """pandas heads columns that have no names with 0, 1, 2. Its floats below them all have a point."""
    first = rows[0][rows[0][:1] == [""] :]
    is_counting = first == list(map(str, range(len(first)))) and len(rows) > 2 and len(rows[1]) == len(rows[0])
    return is_counting and (first != rows[0] or all("." in cell for row in rows[1:] for cell in row[:3]))


def _is_row(cells: list[str], width: int) -> bool:
    """Also a flawed one, which must be reported and not passed over as a title."""
    if set(cells) <= {"", "-"} or (len(cells) == width and _names_coordinates(cells, 3)):  # units, or a header
        return False
    filled = [cell for cell in cells if not is_missing(cell)]
    with_digits = sum(re.match(r"[-+−(.,]*\d", cell) is not None or number_in(cell) is not None for cell in filled)
    if len(cells) == width and (_numbers(cells) >= 3 or not filled or (with_digits and len(filled) == with_digits)):
        return len(filled) != 1 or any(cells[1:])  # a count line may be padded with separators
    return with_digits >= 2 and 3 * with_digits >= 2 * len(filled)


def _are_cut_at_decimals(lines: list[str]) -> bool:
    """As in `1,5, 2,5, 3,5`; or in `1,50,2,05,3,50`, where only every second number ever begins with a zero."""
    if all(re.match(r"\s*-?\d+,\d+, ", line) for line in lines):
        return True
    found = [_THREE_DECIMALS.match(line) for line in lines]
    return all(found) and any(re.search(r",0\d", each[0]) for each in found if each)


def _decimal_mark(rows: list[list[str]]) -> str:
    numbers = [[cell for cell in column if number_in(cell) is not None] for column in zip(*rows, strict=True)]
    sure = "".join(cell for column in numbers for cell in column if not GROUPED.fullmatch(cell))
    if "," in sure or "." in sure:
        return max(".,", key=sure.count)
    # Where 1,234 stands beside 987, its comma may well mark thousands.
    commas = [["," in cell for cell in column] for column in numbers]
    return "," if any(map(any, commas)) and all(all(each) or not any(each) for each in commas) else "."


def _names(above: list[str], separator: str, rows: list[list[str]]) -> tuple[tuple[str, ...], str]:
    """From the nearest line that names coordinates, or else one that has a name for each column. Also any doubt."""
    width = len(rows[0])
    used = max(place + 1 for place, column in enumerate(zip(*rows, strict=True)) if any(column))
    headers = [_header_cells(line, each) for line in reversed(above) for each in (separator, *SEPARATORS)]
    naming = [each for each in headers if _names_coordinates(each, 2)]
    # Words between spaces, or in a comment, are more likely a title.
    plain = [_header_cells(line, separator) for line in reversed(above) if separator != SPACES and not is_comment(line)]
    for names in (*naming, *plain):
        if used <= len(names) <= width:
            return (*names, *[""] * (width - len(names))), ""
    for names in naming:
        axes = [role for _, role in sorted(axes_named(names).items())]
        is_prose = axes == ["x", "y", "z"] and len(names) > width and separator == SPACES
        if len(axes) == 3 and not is_prose:
            hint = ", as if they had decimal commas" * (separator == "," and len(names) < used <= 2 * len(names))
            return ("",) * width, f"its header names {len(names)} columns, and its rows have {used}{hint}"
    return ("",) * width, ""


def _names_coordinates(cells: list[str], least: int) -> bool:
    """Unlike `offset x 500 y 300`, which gives them values."""
    places = axes_named(cells)
    valued = [place for place in places for cell in cells[place + 1 : place + 2] if re.match(r"[-+=\d]", cell)]
    return len(places) >= least and len(valued) < 2


def _header_cells(line: str, separator: str) -> list[str]:
    text = _HEADER_START.sub("", line)
    if separator == SPACES:
        text = re.sub(r"\s+(?=[\[(])", "", text)  # a unit belongs to the name before it
    cells = [from_text_cell(cell) for cell in cells_of(text, separator)]
    while cells and not cells[-1]:
        cells.pop()
    return [_HEADER_START.sub("", cell) for cell in cells[:1]] + cells[1:]
