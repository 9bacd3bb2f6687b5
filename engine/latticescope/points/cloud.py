"""A point cloud: where its points are, and what else is known of each."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from latticescope.operators.arrays import as_numbers, as_unit_floats, require_finite
from latticescope.points.degrees import in_metres, is_in_degrees, looks_like_degrees


class Cloud:
    """Points in the file's own coordinates, in metres if there is no CRS.

    Arrays that already have the right form are shared, not copied, and are never written to.
    A point whose coordinates are not finite keeps its place, so that indices match the file's.

    xyz: (n, 3), kept as float64.
    rgb: (n, 3) or None, kept as float32. Like an image, uint8 and uint16 are scaled to 0..1.
    fields: raw arrays of n rows under laspy's names, such as `intensity` and `return_number`.
    source: the `header` and `points` of the LAS file that it was read from, so that a save can keep them.

    >>> len(Cloud([[0, 0, 0], [1, 0, 2]], fields={"intensity": [310, 95]}))
    2
    """

    stated_unit: str | None = None  # see `units.in_unit`

    def __init__(
        self,
        xyz: ArrayLike,
        rgb: ArrayLike | None = None,
        fields: Mapping[str, ArrayLike] | None = None,
        *,
        source: Any = None,
    ) -> None:
        self.xyz = _as_coordinates(xyz)
        self.rgb = None if rgb is None else _as_colours(rgb, len(self))
        self.fields = {name: _as_field(name, values, len(self)) for name, values in (fields or {}).items()}
        if source is not None and len(source.points) != len(self):
            raise ValueError(f"source has {len(source.points)} points and xyz {len(self)}. Leave source out.")
        self.source = source

    def replaced(self, xyz: ArrayLike, rgb: ArrayLike | None, fields: Mapping[str, ArrayLike]) -> "Cloud":
        """The same points with other values. It keeps all else that was read with them, for saving."""
        changed = copy(self)
        vars(changed).pop("cartesian", None)
        Cloud.__init__(changed, xyz, rgb, fields, source=self.source)
        return changed

    def __len__(self) -> int:
        return len(self.xyz)

    def __repr__(self) -> str:
        contents = ["xyz", *([] if self.rgb is None else ["rgb"]), *self.fields]
        return f"<Cloud of {len(self):,} points: {', '.join(contents)}>"

    @property
    def header(self) -> Any:
        """The `laspy.LasHeader` of the file that the cloud was read from, or None."""
        return None if self.source is None else self.source.header

    @cached_property
    def cartesian(self) -> np.ndarray:
        """(n, 3) for measuring: `xyz` itself, unless it is in degrees, which become local metres."""
        in_degrees = (self.header is not None and is_in_degrees(self.header)) or looks_like_degrees(self.xyz)
        return in_metres(self.xyz) if in_degrees else self.xyz

    @property
    def nbytes(self) -> int:
        """The memory that the cloud keeps alive."""
        records = np.zeros(0) if self.source is None else self.source.points.array
        arrays = [each for each in (self.xyz, self.rgb, *self.fields.values()) if each is not None]
        return records.nbytes + sum(each.nbytes for each in arrays if not np.may_share_memory(each, records))


def _as_coordinates(xyz: ArrayLike) -> np.ndarray:
    coordinates = as_numbers(xyz, "xyz")
    if coordinates.ndim != 2 or coordinates.shape[1] != 3:
        raise ValueError(f"xyz must have shape (n, 3), not {coordinates.shape}.")
    return np.ascontiguousarray(coordinates, np.float64)


def _as_colours(rgb: ArrayLike, count: int) -> np.ndarray:
    given = as_numbers(rgb, "rgb")
    if given.shape != (count, 3):
        raise ValueError(f"rgb must have shape ({count}, 3), like xyz, not {given.shape}.")
    require_finite(given, "rgb")
    colours = as_unit_floats(given)
    # The slack admits the rounding of a filter's weighted mean.
    if count and not (colours.min() > -1e-3 and colours.max() < 1 + 1e-3):
        raise ValueError(
            f"rgb runs from {given.min():g} to {given.max():g}, but {given.dtype} colours must lie in 0..1. "
            "Pass 0..255 as uint8, or 0..65535 as uint16."
        )
    return colours


def _as_field(name: str, values: ArrayLike, count: int) -> np.ndarray:
    if not isinstance(name, str) or not name:
        raise ValueError(f"A field's name must be text, not {name!r}.")
    field = as_numbers(values, f"The field {name!r}")
    if field.ndim not in (1, 2) or len(field) != count:
        raise ValueError(f"The field {name!r} must have shape ({count},) or ({count}, k), not {field.shape}.")
    return field
