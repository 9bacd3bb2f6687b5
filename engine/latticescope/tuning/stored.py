"""Records from the JSON that they were stored as, held against their annotations."""

from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Record = TypeVar("Record")


def record_of(kind: type[Record], stored: Any) -> Record:
    """A dataclass or a named tuple, from a mapping or a list. Raises `TypeError` or the like if they do not fit."""
    kinds = get_type_hints(kind)
    fields = stored if isinstance(stored, dict) else dict(zip(kinds, _typed(list, stored), strict=True))
    return kind(**{name: _typed(kinds[name], each) for name, each in fields.items()})


def _typed(kind: Any, stored: Any) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if stored is None and NoneType in parts else _typed(parts[0], stored)
    if origin in (dict, Mapping):
        return {name: _typed(parts[1], each) for name, each in _typed(dict, stored).items()}
    if origin in (list, tuple):
        items = _typed(list, stored)
        kinds = parts[:1] * len(items) if origin is list or ... in parts else parts
        return origin(_typed(*each) for each in zip(kinds, items, strict=True))
    if kind not in (bool, int, float, str, list, dict):
        return record_of(kind, stored)
    is_whole = {kind, type(stored)} == {int, float} and abs(stored) < 2**53 and stored % 1 == 0
    if type(stored) is not kind and not is_whole:
        raise TypeError(f"{stored!r:.40} is no {kind.__name__}")
    return stored
