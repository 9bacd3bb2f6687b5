"""The records that a header declares, checked against the file and decoded by NumPy.

The formats' own libraries trust the header: given a damaged file, they return fewer points, or shifted values.
"""

import math
import os
import warnings
from collections.abc import Iterator
from itertools import filterfalse, islice
from typing import BinaryIO

import numpy as np

from latticescope.io.errors import CUT_SHORT, Unreadable
from latticescope.io.limits import require_room_for_points
from latticescope.io.values import exactly_as
from latticescope.operators.progress import report

_LONGEST_HEADER_LINE = 1 << 20
_BATCH_ROWS = 20_000


def header_lines(file: BinaryIO, last_keyword: str) -> Iterator[list[str]]:
    """The words of each line that has any, up to and including the line that starts with `last_keyword`."""
    while line := file.readline(_LONGEST_HEADER_LINE):
        if words := line.decode("utf-8-sig", errors="replace").split():
            yield words
            if words[0] == last_keyword:
                return
    raise Unreadable("its header never ends, so it is cut short or misnamed. Copy or export it again.")


def require_bytes(file: BinaryIO, size: int) -> None:
    if file.tell() + size > os.fstat(file.fileno()).st_size:
        raise Unreadable(CUT_SHORT)


def text_lines(file: BinaryIO, count: int) -> Iterator[list[bytes]]:
    """The next `count` lines that are not blank, in batches."""
    while count > 0:
        if not (batch := list(islice(file, min(count, _BATCH_ROWS)))):
            raise Unreadable(CUT_SHORT)
        if lines := list(filterfalse(bytes.isspace, batch)):
            count -= len(lines)
            yield lines


def text_records(file: BinaryIO, count: int, record: np.dtype) -> np.ndarray:
    require_bytes(file, count)
    require_room_for_points(count, record.itemsize)
    table, done = np.empty(count, record), 0
    for lines in text_lines(file, count):
        report("Reading", done / count)
        table[done : done + len(lines)] = _decoded(lines, record, done + 1)
        done += len(lines)
    return table


def _decoded(lines: list[bytes], record: np.dtype, first_row: int) -> np.ndarray:
    try:
        with warnings.catch_warnings(action="ignore"):  # of lines that only NumPy takes for blank
            return np.loadtxt(lines, record, comments=None, ndmin=1).reshape(len(lines))
    except ValueError:
        width = sum(math.prod(record[name].shape) for name in record.names or ())
        for row, found in enumerate((len(line.split()) for line in lines), first_row):
            if found != width:
                raise ValueError(f"row {row:,} has {found} values, not {width}") from None
        raise


def binary_records(file: BinaryIO, count: int, record: np.dtype) -> np.ndarray:
    require_bytes(file, count * record.itemsize)
    require_room_for_points(count, record.itemsize)
    table = np.empty(count, record)
    file.readinto(table.view(np.uint8))  # type: ignore[attr-defined]
    return table


def as_declared(name: str, values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """A column of text that was decoded at full precision, in its declared type if that can hold it."""
    if name.lower() in ("x", "y", "z"):
        return values  # text may hold millimetres that its declared float32 cannot
    with np.errstate(over="ignore"):
        declared = values.astype(dtype) if dtype.kind == "f" else exactly_as(values, dtype)
    return values if declared is None else declared
