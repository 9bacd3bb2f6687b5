"""Results as CSV."""

import csv
from collections.abc import Iterable

from latticescope.io import replacing
from latticescope.io.errors import AnyPath
from latticescope.io.text import as_text_cell


def write_table(path: AnyPath, rows: Iterable[Iterable[object]], *, overwrite: bool = False) -> None:
    """In UTF-8 with the mark that Excel needs, and with names of files and classes kept as text."""
    with (
        replacing(path, overwrite=overwrite) as temporary,
        temporary.open("w", encoding="utf-8-sig", errors="surrogateescape", newline="") as file,
    ):
        csv.writer(file).writerows(
            [as_text_cell(each) if isinstance(each, str) else each for each in row] for row in rows
        )
