"""The rows of a table, as columns. NumPy reads them in batches; one that it refuses is read cell by cell."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from latticescope.io.errors import CUT_SHORT, Unreadable
from latticescope.io.layout import GROUPED, LONGEST_LINE, Layout, count_in, is_missing
from latticescope.io.limits import require_room_for_points
from latticescope.io.text import SPACES, cells_of, is_blank, is_comment, number_in, open_text
from latticescope.operators.progress import report

_BATCH_CHARACTERS = 1 << 18
_EMPTY = "+nAn"  # stands in for an empty cell, which NumPy does not take


@dataclass
class _Reader:
    layout: Layout
    declared_count: int | None
    line: int  # the number of the batch's first, from 1
    first_words: dict[int, str] = field(default_factory=dict)  # by column: where it first holds no number

    def quickly(self, lines: list[str]) -> list[np.ndarray] | None:
        """None unless every line is regular."""
        separator, wordy = self.layout.separator, self.first_words.keys()
        dtype = np.dtype([("", object if place in wordy else float) for place in range(len(self.layout.names))])
        if not any(map(str.strip, lines)):  # NumPy would warn
            return None
        try:
            table = np.loadtxt(
                lines, dtype, comments=None, delimiter=separator.strip(SPACES) or None, quotechar='"', ndmin=1
            )
        except ValueError:
            return None
        if len(table) != len(lines) - lines.count(""):  # a quote that is never closed takes rows in
            return None
        return [table[name].copy() for name in dtype.names or ()]

    def once_mended(self, text: str) -> list[np.ndarray] | None:
        """`quickly`, for rows that have decimal commas or empty cells."""
        separator, has_commas = self.layout.separator, self.layout.decimal_mark == ","
        if has_commas and ("." in text or separator == ","):
            return None
        mended = f"\n{text.replace(',', '.') if has_commas else text}\n"
        if separator != SPACES and '"' not in text:
            if f"\n{separator * (len(self.layout.names) - 1)}\n" in mended:  # an empty row, and no point
                return None
            for left, right in [(separator, separator)] * 2 + [("\n", separator), (separator, "\n")]:
                mended = mended.replace(left + right, left + _EMPTY + right)
        if (columns := self.quickly(mended.split("\n"))) is None:
            return None
        for place in self.first_words:
            cells = (cell.replace(".", ",") if has_commas else cell for cell in columns[place])
            columns[place][:] = ["" if cell == _EMPTY else cell for cell in cells]
        return columns

    def batch(self, text: str) -> list[np.ndarray]:
        lines = text.split("\n")
        as_it_is = self.quickly(lines) if self.layout.decimal_mark == "." else None
        columns = as_it_is or self.once_mended(text) or self.slowly(lines)
        self.line += len(lines) - 1
        return columns

    def slowly(self, lines: list[str]) -> list[np.ndarray]:
        rows = dict(self._rows(lines))
        columns = zip(*rows.values(), strict=True)
        return [self._column(place, dict(zip(rows, cells, strict=True))) for place, cells in enumerate(columns)]

    def _rows(self, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
        width = len(self.layout.names)
        needed = max(place + 1 for row in self.layout.rows[:20] for place, cell in enumerate(row) if _is_number(cell))
        for number, line in enumerate(lines, self.line):
            if is_blank(line) or is_comment(line):
                continue
            if self.declared_count is not None and (count := count_in(line)) is not None:
                self.declared_count += count  # PTS puts one above each scan
                continue
            cells = cells_of(line[:LONGEST_LINE], self.layout.separator)
            if len(cells) < needed or any(cells[width:]) or "\0" in line:
                raise Unreadable(
                    f"line {number:,} has {len(cells)} values, not {width}, so it is cut short or damaged. "
                    "Mend that line, or export it again."
                )
            yield number, cells[:width] + [""] * (width - len(cells))

    def _column(self, place: int, cells: dict[int, str]) -> np.ndarray:
        numbers, other_mark = [], "," if self.layout.decimal_mark == "." else "."
        for line, cell in cells.items():
            if (number := number_in(cell)) is None and not is_missing(cell):
                self.first_words.setdefault(place, f"line {line:,} has {cell[:40]!r} in column {place + 1}")
            if place in self.first_words:
                return np.array(list(cells.values()), object)
            if other_mark in cell and GROUPED.fullmatch(cell):
                raise Unreadable(
                    f"{cell!r} in line {line:,} may have a decimal mark or a thousands mark. "
                    "Save its numbers without thousands marks."
                )
            numbers.append(number)
        return np.array(numbers, float)


def _is_number(cell: str) -> bool:
    return number_in(cell) is not None


def read_rows(path: Path, layout: Layout) -> tuple[list[np.ndarray], dict[int, str]]:
    """Each column as floats, with NaN for what is missing, or as text. Also where each of the latter first has some."""
    size = path.stat().st_size
    require_room_for_points(int(size / layout.row_characters) + 1, 8 * len(layout.names))
    reader, batches, done = _Reader(layout, layout.declared_count, layout.skipped_lines + 1), [], 0
    with open_text(path) as file:
        for _ in range(layout.skipped_lines):
            file.readline()
        wanted = 1 << 12  # the first is short, as finding the columns of text takes reading it cell by cell
        while text := file.read(wanted) + file.readline():
            report("Reading", min(done / size, 1))
            batches.append(reader.batch(text))
            done, wanted = done + len(text), _BATCH_CHARACTERS
    parts = [list(each) for each in zip(*filter(None, batches), strict=True)]
    del batches
    columns = [_joined(parts.pop(0), place in reader.first_words) for place in range(len(parts))]
    _require_declared_count(len(columns[0]), reader.declared_count)
    return columns, reader.first_words


def _joined(parts: list[np.ndarray], is_text: bool) -> np.ndarray:
    if not is_text:
        return np.concatenate(parts)
    cells = (cell for part in parts for cell in part.tolist())
    return np.array([each.strip() if isinstance(each, str) else as_cell(each) for each in cells], object)


def as_cell(number: float) -> str:
    return "" if np.isnan(number) else repr(number).removesuffix(".0")


def _require_declared_count(found: int, declared: int | None) -> None:
    if declared is not None and found < declared:
        raise Unreadable(f"it declares {declared:,} points and has {found:,}: {CUT_SHORT}")
    if declared is not None and found > declared:
        raise Unreadable(f"it declares {declared:,} points and has {found:,}. Correct or delete its count line.")
