"""Checks that a file holds the records that its header declares, made before a library decodes them.

The libraries trust the header: given a damaged file, they return fewer points, or shifted values.
"""

import os
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

import numpy as np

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


def require_bytes(file: BinaryIO, size: int) -> None:
    if file.tell() + size > os.fstat(file.fileno()).st_size:
        raise Unreadable(CUT_SHORT)


def text_rows(file: BinaryIO, count: int, width: int | None = None) -> Iterator[bytes]:
    """The next `count` lines that are not blank, each of `width` values, with single spaces between them."""
    found = 0
    for found, words in enumerate(islice(filter(None, map(bytes.split, file)), count), start=1):
        if width is not None and len(words) != width:
            raise ValueError(f"row {found:,} has {len(words)} values, not {width}")
        yield b" ".join(words)
    if found < count:
        raise Unreadable(CUT_SHORT)


def as_declared(name: str, values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """A column of text that was decoded at full precision, in its declared type if that can hold it."""
    if name.lower() in ("x", "y", "z"):
        return values  # text may hold millimetres that its declared float32 cannot
    with np.errstate(over="ignore"):
        declared = values.astype(dtype) if dtype.kind == "f" else exactly_as(values, dtype)
    return values if declared is None else declared
