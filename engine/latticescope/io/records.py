"""The body of a PLY or PCD file: fixed records, as text or as bytes, which NumPy reads and writes.

Open3D is not used for these formats: it pads a truncated file with made-up points and drops some fields.
"""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from latticescope.io.columns import Columns, require_room_for_points
from latticescope.io.errors import CUT_SHORT, Unreadable
from latticescope.io.values import exactly_as

_LONGEST_HEADER_LINE = 1 << 20


def header_lines(file: BinaryIO, last_keyword: str) -> Iterator[list[str]]:
    """The words of each line that has any, up to and including the line that starts with `last_keyword`."""
    while line := file.readline(_LONGEST_HEADER_LINE):
        if words := line.decode("utf-8-sig", errors="replace").split():
            yield words
            if words[0] == last_keyword:
                return
    raise Unreadable("its header never ends, so it is cut short or misnamed. Copy or export it again.")


def text_rows(file: BinaryIO, count: int) -> Iterator[bytes]:
    """The next `count` lines that are not blank."""
    found = 0
    for row in islice(filter(bytes.strip, file), count):
        found += 1
        yield row
    if found < count:
        raise Unreadable(CUT_SHORT)


def require_bytes(file: BinaryIO, size: int) -> None:
    if file.tell() + size > os.fstat(file.fileno()).st_size:
        raise Unreadable(CUT_SHORT)


def read_binary(file: BinaryIO, record: np.dtype, count: int) -> Columns:
    require_bytes(file, count * record.itemsize)
    require_room_for_points(count, record.itemsize)
    records = np.frombuffer(file.read(count * record.itemsize), record)
    return {name: records[name].astype(record[name].base.newbyteorder("=")) for name in record.names or ()}


def read_text(file: BinaryIO, record: np.dtype, count: int) -> Columns:
    names = record.names or ()
    doubles = np.dtype([(name, np.float64, record[name].shape) for name in names])
    require_bytes(file, count)
    require_room_for_points(count, doubles.itemsize)
    records = np.loadtxt(text_rows(file, count), doubles, ndmin=1, encoding="latin-1")
    return {name: _as_declared(name, records[name], record[name].base) for name in names}


def _as_declared(name: str, values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    if name.lower() in ("x", "y", "z"):
        return values  # text may hold millimetres that its declared float32 cannot
    with np.errstate(over="ignore"):
        declared = values.astype(dtype) if dtype.kind == "f" else exactly_as(values, dtype)
    return values.copy() if declared is None else declared


def write_binary(header: list[str], columns: Columns, path: Path) -> None:
    """The header's lines, and then one little-endian record for each point."""
    record = [(name, values.dtype.newbyteorder("<"), values.shape[1:]) for name, values in columns.items()]
    with path.open("wb") as file:
        file.write("".join(f"{line}\n" for line in header).encode())
        file.write(np.rec.fromarrays(list(columns.values()), dtype=np.dtype(record)).data)
