"""Clouds as tables of text: CSV, TXT, XYZ, PTS and their like."""

import csv
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from latticescope.io.columns import AXES, CHANNELS, Columns, cloud_from, flattened, joined, standard_name
from latticescope.io.errors import Unreadable
from latticescope.io.layout import layout_of
from latticescope.io.roles import ASK_COLUMNS, DEGREES, AmbiguousColumns, guessed_roles, named_roles
from latticescope.io.rows import read_rows
from latticescope.io.text import as_text_cell, from_text_cell, number_in
from latticescope.io.values import exactly_as, quantised
from latticescope.operators.progress import report
from latticescope.points.cloud import Cloud
from latticescope.points.degrees import in_metres

PREVIEWED_ROWS = 12

_SEPARATORS = {".csv": ",", ".tsv": "\t"}  # otherwise a space
_BATCH_ROWS = 20_000


class TableCloud(Cloud):
    """With what only a table has: columns of text, and coordinates that are named as degrees."""

    def __init__(self, cloud: Cloud, texts: Columns, in_degrees: bool) -> None:
        super().__init__(cloud.xyz, cloud.rgb, cloud.fields)
        self.texts, self.in_degrees = texts, in_degrees

    @cached_property
    def cartesian(self) -> np.ndarray:
        return in_metres(self.xyz) if self.in_degrees else super().cartesian


def read(path: Path, chosen: Sequence[str] = ()) -> Cloud:
    layout = layout_of(path)
    columns, first_words = read_rows(path, layout)
    try:
        if layout.doubt and not chosen:
            raise AmbiguousColumns(layout.doubt, [*AXES, *[""] * (len(columns) - 3)])
        return cloud_of(columns, layout.names, chosen, first_words, intensity_first=path.suffix.lower() == ".pts")
    except AmbiguousColumns as doubt:
        doubt.names, doubt.rows = layout.names, layout.rows[:PREVIEWED_ROWS]
        raise


def cloud_of(
    columns: list[np.ndarray],
    names: Sequence[str],
    chosen: Sequence[str],
    first_words: Mapping[int, str],
    *,
    intensity_first: bool = False,
) -> Cloud:
    """`chosen` are the user's names, which replace the header's. `first_words` says why a column is text."""
    used = [place for place, each in enumerate(columns) if place in first_words or not _is_empty(each)]
    roles = _roles(columns, used, names, chosen, first_words, intensity_first)
    in_degrees = "x" not in roles
    roles = [dict(zip(DEGREES, "xy", strict=True)).get(role, role) if in_degrees else role for role in roles]
    numbers: Columns = {}
    texts: Columns = {}
    for place, (role, values) in enumerate(zip(roles, columns, strict=True)):
        name = role or f"column_{place + 1}"
        while name in numbers or name in texts:
            name += "_"
        if place not in first_words:
            if place in used or name in AXES:
                numbers[name] = values if name in (*AXES, *CHANNELS) else _narrowed(values)
        elif name in (*AXES, *CHANNELS) or (standard_name(name) and any(map(number_in, values[:1000]))):
            raise Unreadable(f"{first_words[place]}, where its {name} should be. Make that a plain number.")
        else:
            texts[name] = np.array([from_text_cell(cell) for cell in values], object)
    cloud = cloud_from(numbers)
    return TableCloud(cloud, texts, in_degrees) if texts or in_degrees else cloud


def _is_empty(values: np.ndarray) -> bool:
    return bool(np.isnan(values[0]) and np.isnan(values).all())


def _roles(
    columns: list[np.ndarray],
    used: list[int],
    names: Sequence[str],
    chosen: Sequence[str],
    first_words: Mapping[int, str],
    intensity_first: bool,
) -> list[str]:
    width = len(columns)
    if tuple(chosen[-1:]) == ASK_COLUMNS:
        roles = _roles(columns, used, names, chosen[:-1], first_words, intensity_first)
        raise AmbiguousColumns(f"they are read as {', '.join(each or 'a field' for each in roles)}", roles)
    if chosen:
        if len(chosen) > width:
            raise AmbiguousColumns(f"it has {width} columns, and {len(chosen)} were named", chosen[:width])
        return named_roles([*chosen, *[""] * (width - len(chosen))])
    if any(names):
        return named_roles(names)
    numeric = [place for place in used if place not in first_words]

    def spread(roles: Sequence[str]) -> list[str]:
        return [dict(zip(numeric, roles, strict=False)).get(place, "") for place in range(width)]

    for place in first_words.keys() & used[:3]:
        raise AmbiguousColumns(f"{first_words[place]}, where a coordinate would be", spread(AXES))
    if len(numeric) < 3:
        raise Unreadable("it has fewer than three columns of numbers. Export it again with x, y and z.")
    try:
        return spread(guessed_roles([columns[place] for place in numeric], intensity_first=intensity_first))
    except AmbiguousColumns as doubt:
        raise AmbiguousColumns(doubt.cause, spread(doubt.guess)) from None


def _narrowed(values: np.ndarray) -> np.ndarray:
    """Text has no types, so a column of whole numbers is taken for integers."""
    whole = exactly_as(values, np.int32) if values.dtype == float and float(values[0]).is_integer() else None
    return values if whole is None else whole


def writer(cloud: Cloud, fields: Columns) -> Callable[[Path], None]:
    axes = (*DEGREES, "z") if getattr(cloud, "in_degrees", False) else AXES
    coordinates = {name: _as_stored(cloud, axis) for axis, name in enumerate(axes)}
    colours = {} if cloud.rgb is None else dict(zip(CHANNELS, quantised(cloud.rgb, np.uint8).T, strict=True))
    texts = {
        name: np.array(list(map(as_text_cell, each)), object) for name, each in getattr(cloud, "texts", {}).items()
    }
    return partial(_write, joined(coordinates, colours, *(flattened(*each) for each in fields.items()), texts))


def _as_stored(cloud: Cloud, axis: int) -> np.ndarray:
    """A LAS coordinate in the decimals of its scale, without the noise of having been multiplied by that."""
    values = cloud.xyz[:, axis]
    for decimals in range(10 if cloud.header is not None else 0):
        if all(round(each[axis], decimals) == each[axis] for each in (cloud.header.scales, cloud.header.offsets)):
            rounded = values.round(decimals)
            return np.where(
                abs(rounded - values) <= 4 * np.spacing(abs(values) + abs(cloud.header.offsets[axis])), rounded, values
            )
    return values


def _write(columns: Columns, path: Path) -> None:
    count, suffix = len(next(iter(columns.values()))), path.suffix.lower()
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter=_SEPARATORS.get(suffix, " "), lineterminator="\n")
        file.write("# " * (suffix == ".xyz"))  # many readers of XYZ take no header, but pass over a comment
        table.writerow(map(as_text_cell, columns))
        for start in range(0, count, _BATCH_ROWS):
            report("Writing", start / count)
            parts = (each[start : start + _BATCH_ROWS] for each in columns.values())
            # As Python's floats, float32 would show digits that it does not have.
            cells = [(part.astype(str) if part.dtype == np.float32 else part).tolist() for part in parts]
            table.writerows(zip(*cells, strict=True))
