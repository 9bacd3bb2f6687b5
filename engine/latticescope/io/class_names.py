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
_MOST_TITLES = 5  # lines above the headings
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
_WHOLE = re.compile(r"-?\d+(\.0+|(\.\d+)?e\+\d+)?", re.IGNORECASE)
_HEX = re.compile(r"#([0-9a-f]{2})([0-9a-f]{2})([0-9a-f]{2})", re.IGNORECASE)
_TITLE_WORDS = re.compile(r"\b(classes|labels|categories|names|list|legend|data ?set)\b", re.IGNORECASE)
_CVAT = re.compile(r":(\d+,\d+,\d+):*$")
_UNDERLINE = re.compile(r"[-=~*_]{3,}")
_REMARK = re.compile(r"\s*(# |//|```|sep=|__ignore__)")  # labelme lists the label −1 first


class NamedClass(NamedTuple):
    number: int
    name: str
    colour: Colour | None = None


class _Entry(NamedTuple):
    """A class as its file gives it."""

    name: str
    number: Sequence[int] = ()  # one or none
    colour: Sequence[int] = ()  # three or none


def read_class_names(path: AnyPath) -> tuple[NamedClass, ...]:
    """A line for each class, with its name and perhaps a number and a colour; or JSON. Numbers count from 0."""
    path = Path(path)
    with reading(path, NAME_SUFFIXES):
        lines = ["" if _REMARK.match(line) else line for line in read_text(path).split("\n")]
        entries = _of_json(json_in("\n".join(lines))) if path.suffix.lower() == ".json" else _of_lines(lines)
        if not entries:
            raise Unreadable("it names no class. Put one name on each line.")
        is_numbered = any(each.number for each in entries)
        classes = tuple(_checked(place, each, is_numbered) for place, each in enumerate(entries))
        ((number, uses),) = Counter(each.number for each in classes).most_common(1)
        if uses > 1:
            raise Unreadable(f"two classes have the number {number}. Give each its own.")
        return classes


def _checked(place: int, entry: _Entry, is_numbered: bool) -> NamedClass:
    name, numbers, colour = entry
    if not name.strip() or len(numbers) > 1 or len(colour) not in (0, 3) or not all(0 <= n < 256 for n in colour):
        raise Unreadable(f"class {place + 1} is not a name with a number, an RGB colour or both. Correct its line.")
    if is_numbered and not numbers:
        raise Unreadable(f"{name[:40]!r} has no number, and other classes have. Give it one.")
    if abs(number := numbers[0] if numbers else place) > _LARGEST_NUMBER:
        raise Unreadable(f"the number of class {place + 1} is beyond {_LARGEST_NUMBER:,}. Correct its line.")
    rgb = (colour[0], colour[1], colour[2]) if colour else None
    return NamedClass(number, from_text_cell(whole_letters(name.strip())), rgb)


def _of_json(stored: Any) -> list[_Entry]:
    if isinstance(stored, list):
        return [_of_item([], each) for each in stored]
    if not isinstance(stored, dict):
        raise Unreadable('it must hold a list of names, or names by their numbers, as in {"0": "sky"}.')
    for key in ("id2label", "names", "classes", "labels", "categories"):
        if isinstance(stored.get(key), list | dict):
            return _of_json(stored[key])
    return [_of_item([key], each) for key, each in stored.items()]


def _of_item(keys: list[str], item: Any) -> _Entry:
    """`keys` has its key, if it is in a mapping. That is its name or its number, unless it states them itself."""
    if isinstance(item, dict):
        return _of_record([*item, "label"], [" ".join(_texts(value)) for value in item.values()] + keys)
    return _of_cells(keys + _texts(item)) if keys or isinstance(item, list) else _Entry(_texts(item)[0])


def _texts(value: Any) -> list[str]:
    return ["" if each is None else str(each) for each in (value if isinstance(value, list) else [value])]


def _of_lines(given: Sequence[str]) -> list[_Entry]:
    if len(given) > 2 * _MOST_CLASSES:  # with an empty line after each
        raise Unreadable(f"it has over {2 * _MOST_CLASSES:,} lines, and so is not a list of classes. Choose another.")
    lines = [line.strip() for line in given if not is_blank(line.strip())]
    if len(lines) > 2 and _UNDERLINE.fullmatch(lines[1]):
        del lines[:2]
    above = 1 + bool(lines and not lines[0][0].isdecimal())  # a count, perhaps under a title
    if len(lines) > above and lines[above - 1].rstrip(",;") == str(len(lines) - above):
        del lines[:above]
    lines = [_CVAT.sub(r",\1", re.sub(r"^(\d+):", r"\1,", line)) for line in lines]  # the second is YAML's
    for separator in _SEPARATORS:
        if (entries := _of_rows([cells_of(line, separator) for line in lines], separator)) is not None:
            return entries
    names = [cells_of(line, "\t")[0].rstrip(",;") for line in lines]
    names = _under_title([each.strip() for each in cells_of(names[0], ",")] if len(names) == 1 else names)
    are_bullets = all(name.startswith("- ") for name in names)
    return [_Entry(name[2:] if are_bullets else name) for name in names]


def _under_title(names: list[str]) -> list[str]:
    """Bare names count by their place, so a title that is taken for one would shift all their numbers."""
    if names and _role_of(names[0]) == "name":
        return names[1:]
    if len(names) < 2:
        return names
    first, *rest = names
    if first.endswith(":") and not rest[0].endswith(":"):
        return _under_title(rest)
    stands_out = (
        " " in first and first[0].isupper() and all(each[:1].islower() for each in rest[_role_of(rest[0]) == "name" :])
    )
    if stands_out or _TITLE_WORDS.search(first):
        raise Unreadable(f"{first[:40]!r} may be a title or a class. Put '# ' before it, or number the classes.")
    return names


def _of_rows(rows: list[list[str]], separator: str) -> list[_Entry] | None:
    """None if they are only names. Titles are known by the headings or the numbers under them."""
    for place, row in enumerate(rows[: _MOST_TITLES + 1]):
        if _has_numbers(row) and separator != SPACES:
            break
        roles = set(map(_role_of, row)) - {""}
        if len(roles) > 1 and not _has_numbers(row) and (not place or any(map(_has_numbers, rows[place:]))):
            return [_of_record(row, each) for each in rows[place + 1 :]]
    has_title = len(rows) > 2 and not _has_numbers(rows[0]) and (separator != SPACES or rows[1][0].isdecimal())
    if rows and all(map(_has_numbers, rows[has_title:])):
        entries = list(map(_of_cells, rows[has_title:]))
        if separator != SPACES or len({each.name for each in entries}) == len(entries):  # unlike "Zone 1"
            return entries
    return None


def _role_of(heading: str) -> str:
    letters = re.sub(r"[\W_]", "", heading.lower())
    return next((role for role, names in _HEADINGS.items() if letters in names), "")


def _numbers_in(cell: str) -> list[int]:
    """One, or a colour's three; or none if it is a name. Any that is too large stays so."""
    if found := _HEX.fullmatch(cell):
        return [int(each, 16) for each in found.groups()]
    parts, beyond = re.split(r"[\s,]+", cell.strip("()[] ")), _LARGEST_NUMBER + 1
    return [int(min(max(float(each), -beyond), beyond)) for each in parts] if all(map(_WHOLE.fullmatch, parts)) else []


def _has_numbers(cells: Sequence[str]) -> bool:
    return any(map(_numbers_in, cells)) and not all(map(_numbers_in, cells))


def _of_record(headings: Sequence[str], cells: Sequence[str]) -> _Entry:
    known: dict[str, str] = {}
    for heading, cell in zip(headings, cells, strict=False):
        is_number = _role_of(heading) == "name" and heading.lower() != "name" and _WHOLE.fullmatch(cell)
        known.setdefault("number" if is_number else _role_of(heading), cell)
    number, *channels, colour = (_numbers_in(known.get(role, "")) for role in _HEADINGS if role != "name")
    return _Entry(known.get("name", ""), number, [n for each in channels for n in each] or colour[:3])


def _of_cells(cells: Sequence[str]) -> _Entry:
    """Its numbers are the class's, its colour, or both in that order."""
    name = " ".join(cell for cell in cells if cell and not _numbers_in(cell))
    numbers = [each for cell in cells for each in _numbers_in(cell)]
    return _Entry(name, numbers) if len(numbers) < 3 else _Entry(name, numbers[:-3], numbers[-3:])
