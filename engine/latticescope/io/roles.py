"""What each column of a table is: from its name, or else from its place and its values."""

import re
from collections.abc import Sequence

import numpy as np

from latticescope.io.columns import AXES, CHANNELS, NORMALS, standard_name
from latticescope.io.errors import Unreadable

DEGREES = ("longitude", "latitude")
ASK_COLUMNS = ("?",)  # after any names: stop with the preview, although the table could be read

_OTHER_NAMES = (  # the surer first
    ("x", r"(point|pos|position|coord|coordinate)?x(coord|coordinate|m)?"),
    ("y", r"(point|pos|position|coord|coordinate)?y(coord|coordinate|m)?"),
    ("z", r"(point|pos|position|coord|coordinate)?z(coord|coordinate|m)?"),
    ("x", r"easting|east|e"),
    ("y", r"northing|north|n"),
    ("longitude", r"longitude|long|lon|lng"),
    ("latitude", r"latitude|lat"),
    ("z", r"elevation|elev|altitude|alt|up"),
    ("z", r"height|h"),
)
_AXIS_OF = {"x": 0, "y": 1, "z": 2, "longitude": 0, "latitude": 1}
_OTHER_FIELDS = {"class": "classification", "i": "intensity", "rf": "red", "gf": "green", "bf": "blue"}
MOST_UNNAMED = 16
_JUDGED_ROWS = 20_000


class AmbiguousColumns(Unreadable):
    """Only the user can say what a table's columns are. It carries what a preview needs."""

    def __init__(self, cause: str, guess: Sequence[str]) -> None:
        super().__init__(f"{cause}. Name its columns in a header line, or with --columns, such as id,x,y,z,r,g,b.")
        self.cause, self.guess = cause, tuple(guess)
        self.names: tuple[str, ...] = ()
        self.rows: list[list[str]] = []

    @classmethod
    def behind(cls, error: OSError) -> "AmbiguousColumns | None":
        """The doubt that made `read_cloud` raise `error`, if one did."""
        return error.__cause__ if isinstance(error.__cause__, cls) else None


def column_names(text: str) -> tuple[str, ...]:
    """From a list as it is typed, such as `id, x, y, z` or `id x y z`."""
    return tuple(name.strip() for name in (re.split("[,;]", text) if re.search("[,;]", text) else text.split()))


def _bare(name: str) -> str:
    """`Easting (m)` is `easting`."""
    return re.sub(r"[\[(].*|[\W_]", "", name.lower())


def axes_named(names: Sequence[str]) -> dict[int, str]:
    """The coordinates among `names`, by their place. One that two columns claim alike is left out."""
    found: dict[int, str] = {}
    bare, settled = [_bare(name) for name in names], set[int]()
    for role, pattern in _OTHER_NAMES:
        places = [place for place, name in enumerate(bare) if re.fullmatch(pattern, name)]
        if places and _AXIS_OF[role] not in settled:
            settled.add(_AXIS_OF[role])
            best = [place for place in places if names[place] == role] or places
            found |= {best[0]: role} if len(best) == 1 else {}
    return found


def named_roles(names: Sequence[str]) -> list[str]:
    axes, roles = axes_named(names), list(names)
    for place, name in enumerate(names):
        role = axes.get(place) or standard_name(_bare(name)) or _OTHER_FIELDS.get(_bare(name))
        is_lone_letter = _bare(name) in ("r", "g", "b") and not {"r", "g", "b"} <= set(map(_bare, names))
        if place in axes or (role and role not in (*AXES, *roles) and not is_lone_letter):
            roles[place] = role or name
    for axis, name in enumerate(AXES):
        if axis not in map(_AXIS_OF.get, axes.values()):
            raise AmbiguousColumns(f"no single column is named {name}", roles)
    if sum(role in DEGREES for role in axes.values()) == 1:
        raise AmbiguousColumns("it names only one of longitude and latitude", roles)
    return roles


def guessed_roles(columns: Sequence[np.ndarray], *, intensity_first: bool = False) -> list[str]:
    """For numbers with no header. An empty role leaves that column as a field with no special meaning."""
    some = [each[:: max(1, len(each) // _JUDGED_ROWS)].astype(float) for each in columns]
    roles = [*AXES, *[""] * (len(some) - 3)]
    if len(some) > MOST_UNNAMED:
        raise AmbiguousColumns(f"it has {len(some):,} columns and no header", roles)
    if len(some) > 3 and _may_number_the_points(some):
        raise AmbiguousColumns("its first column may be x, or the points' numbers", ["", *_best_guess(some[1:])])
    for start in _free_triples(roles):
        if _are_normals(some[start : start + 3]):
            roles[start : start + 3] = NORMALS
            break
    _place_colour(some, roles, intensity_first)
    if roles[3:4] == [""] and (intensity_first or not _are_whole(some[3], 255)):  # small whole numbers may be classes
        roles[3] = "intensity"
    return roles


def _best_guess(columns: list[np.ndarray]) -> Sequence[str]:
    try:
        return guessed_roles(columns)
    except AmbiguousColumns as doubt:
        return doubt.guess


def _are_whole(values: np.ndarray, highest: float | None = None) -> bool:
    known = values[np.isfinite(values)]
    return bool((known % 1 == 0).all() and (highest is None or ((known >= 0) & (known <= highest)).all()))


def _may_number_the_points(columns: list[np.ndarray]) -> bool:
    first = columns[0]
    is_counting = len(first) > 2 and first[0] in (0, 1) and (first[1:] > first[:-1]).all()
    fractions = [not _are_whole(each) for each in columns[:4]]
    return (
        len(first) > 1 and not fractions[0] and bool(is_counting or (all(fractions[1:3]) and first.min() < first.max()))
    )


def _free_triples(roles: list[str]) -> list[int]:
    return [start for start in range(len(roles) - 2) if not any(roles[start : start + 3])]


def _are_normals(triple: list[np.ndarray]) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        lengths = np.linalg.norm(triple, axis=0)
    known = lengths[lengths > 0]  # one that could not be estimated is 0 or NaN
    return bool(len(known) and (abs(known - 1) < 0.02).all())


def _place_colour(columns: list[np.ndarray], roles: list[str], intensity_first: bool) -> None:
    triples = {start: np.nan_to_num(columns[start : start + 3]) for start in _free_triples(roles)}
    possible = [
        start for start, each in triples.items() if _are_whole(each, 65535) or 0 <= each.min() <= each.max() <= 1
    ]
    likely = [start for start in possible if _looks_like_colour(triples[start])]
    if intensity_first and 4 in possible:
        likely = [4]
    elif len(likely) > 1 and (columns[likely[0] + 3] == 255).all():
        likely, roles[likely[0] + 3] = likely[:1], "alpha"
    if start := (likely or possible or [0])[0]:
        roles[start : start + 3] = CHANNELS
    if len(likely) > 1:
        raise AmbiguousColumns(f"its colour may begin in column {start + 1} or {likely[1] + 1}", roles)
    if possible and not likely:
        raise AmbiguousColumns(f"columns {start + 1} to {start + 3} may be colour, or other fields", roles)


def _looks_like_colour(triple: np.ndarray) -> bool:
    """Unlike an intensity, a return number and a class, the three reach about as high as each other."""
    peaks = np.where(triple.any(axis=1), triple.max(axis=1), triple.max())
    if peaks.max() <= 1:
        return not triple.any() or len({_are_whole(each) for each in triple if np.ptp(each)}) == 1
    return bool(peaks.min() > 31 and peaks.max() < 4 * peaks.min() and (peaks.max() <= 255 or peaks.min() > 255))
