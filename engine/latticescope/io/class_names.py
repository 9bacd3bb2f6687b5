"""Files that name a data set's classes, and may give their numbers and colours."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from latticescope.io.errors import AnyPath, Unreadable, reading
from latticescope.io.labels import Colour
from latticescope.io.text import SPACES, cells_of, from_text_cell, is_blank, json_in, read_text, whole_letters

NAME_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".names")

_MOST_CLASSES = 65_536
_LARGEST_NUMBER = 2**31 - 1
_SEPARATORS = ("\t", ";", ",", "|", SPACES)
_HEADINGS = {
    "name": ("name", "names", "class", "classes", "classname", "classnames", "label", "labels", "labelname"),
    "number": ("id", "idx", "index", "number", "value", "classid", "labelid", "code"),
    "red": ("r", "red"),
    "green": ("g", "green"),
    "blue": ("b", "blue"),
    "colour": ("color", "colour", "rgb", "hex"),
}
_WHOLE = re.compile(r"-?\d+(\.0)?")
_HEX = re.compile(r"#([0-9a-f]{2})([0-9a-f]{2})([0-9a-f]{2})", re.IGNORECASE)


class NamedClass(NamedTuple):
    number: int
    name: str
    colour: Colour | None = None


def read_class_names(path: AnyPath) -> tuple[NamedClass, ...]:
    """A line for each class, with its name and perhaps a number and a colour; or JSON. Numbers count from 0."""
    path = Path(path)
    with reading(path, NAME_SUFFIXES):
        text = read_text(path)
        classes = _of_json(json_in(text)) if path.suffix.lower() == ".json" else _of_lines(text.splitlines())
        if not classes:
            raise Unreadable("it names no class. Put one name on each line.")
        if (commonest := Counter(each.number for each in classes).most_common(1)[0])[1] > 1:
            raise Unreadable(f"two classes have the number {commonest[0]}. Give each its own.")
        return tuple(classes)


def _of_json(stored: Any) -> list[NamedClass]:
    if isinstance(stored, list):
        return [_of_entry(place, [], each) for place, each in enumerate(stored)]
    if not isinstance(stored, dict):
        raise Unreadable('it must hold a list of names, or names by their numbers, as in {"0": "sky"}.')
    for key in ("id2label", "names", "classes", "labels", "categories"):
        if isinstance(stored.get(key), list | dict):
            return _of_json(stored[key])
    return [_of_entry(place, [key], each) for place, (key, each) in enumerate(stored.items())]


def _of_entry(place: int, keys: list[str], entry: Any) -> NamedClass:
    """`keys` has its key, if it is in a mapping. That is its name or its number, unless it states them itself."""
    if isinstance(entry, dict):
        cells = [" ".join(_texts(value)) for value in entry.values()]
        return _of_record(place, [*entry, "label"], cells + keys)
    if keys or isinstance(entry, list):
        return _of_cells(place, keys + _texts(entry))
    return _named(place, str(entry), [])


def _texts(value: Any) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list) else [str(value)]


def _of_lines(given: Sequence[str]) -> list[NamedClass]:
    if len(given) > 2 * _MOST_CLASSES:  # with an empty line after each
        raise Unreadable(f"it has {len(given):,} lines, and so is not a list of classes. Choose another.")
    # labelme lists the label −1 first.
    lines = [line.strip() for line in given if not is_blank(line) and not re.match(r"\s*(# |//|__ignore__|sep=)", line)]
    lines = [re.sub(r"^(\d+):|:(?=\d+,\d+,\d+:*$)|(?<=\d):+$", r"\1,", line) for line in lines]  # YAML's, and CVAT's
    for separator in _SEPARATORS:
        rows = [cells_of(line, separator) for line in lines]
        has_heading = bool(rows) and sum(bool(_role_of(cell)) for cell in rows[0]) > 1 and not _has_numbers(rows[0])
        if has_heading:
            return [_of_record(place, rows[0], row) for place, row in enumerate(rows[1:])]
        if rows and all(map(_has_numbers, rows)):
            classes = [_of_cells(place, row) for place, row in enumerate(rows)]
            if separator != SPACES or len({each.name for each in classes}) == len(classes):  # unlike "Zone 1"
                return classes
    names = [cells_of(line, "\t")[0].rstrip(",;") for line in lines]
    names = names[1:] if names and _role_of(names[0]) == "name" else names
    return [_named(place, name, []) for place, name in enumerate(names)]


def _role_of(heading: str) -> str:
    letters = re.sub(r"[\W_]", "", heading.lower())
    return next((role for role, names in _HEADINGS.items() if letters in names), "")


def _numbers_in(cell: str) -> list[int]:
    """One, or a colour's three; or none if it is a name."""
    if found := _HEX.fullmatch(cell):
        return [int(each, 16) for each in found.groups()]
    parts = re.split(r"[\s,]+", cell.strip("()[] "))
    return [_whole(each) for each in parts] if all(map(_WHOLE.fullmatch, parts)) else []


def _whole(text: str) -> int:
    """Any that is too large stays so."""
    return int(min(max(float(text), -_LARGEST_NUMBER - 1), _LARGEST_NUMBER + 1))


def _has_numbers(cells: Sequence[str]) -> bool:
    return any(map(_numbers_in, cells)) and not all(map(_numbers_in, cells))


def _of_record(place: int, headings: Sequence[str], cells: Sequence[str]) -> NamedClass:
    known: dict[str, str] = {}
    for heading, cell in zip(headings, cells, strict=False):
        is_number = _role_of(heading) == "name" and heading.lower() != "name" and _WHOLE.fullmatch(cell)
        known.setdefault("number" if is_number else _role_of(heading), cell)
    numbers = [known.get(role, "") for role in ("number", "red", "green", "blue", "colour")]
    return _named(place, known.get("name", ""), [each for cell in numbers for each in _numbers_in(cell)])


def _of_cells(place: int, cells: Sequence[str]) -> NamedClass:
    name = " ".join(cell for cell in cells if cell and not _numbers_in(cell))
    return _named(place, name, [each for cell in cells for each in _numbers_in(cell)])


def _named(place: int, name: str, numbers: list[int]) -> NamedClass:
    """`numbers` are a class's number, its colour, or both in that order."""
    if (
        not name
        or len(numbers) not in (0, 1, 3, 4)
        or (len(numbers) > 1 and not all(0 <= n < 256 for n in numbers[-3:]))
    ):
        raise Unreadable(f"class {place + 1} is not a name with a number, an RGB colour or both. Correct its line.")
    if numbers and abs(numbers[0]) > _LARGEST_NUMBER:
        raise Unreadable(f"the number of class {place + 1} is beyond {_LARGEST_NUMBER:,}. Correct its line.")
    colour = (numbers[-3], numbers[-2], numbers[-1]) if len(numbers) > 1 else None
    return NamedClass(numbers[0] if len(numbers) in (1, 4) else place, from_text_cell(whole_letters(name)), colour)
