"""Between a cloud and the named columns of a table-like file, under whatever names its writer used."""

import numpy as np

from latticescope.io.errors import Unreadable
from latticescope.io.values import exactly_as, side_by_side, unit_colours
from latticescope.points.cloud import Cloud

Columns = dict[str, np.ndarray]  # each (n,) or (n, k)

AXES = ("x", "y", "z")
CHANNELS = ("red", "green", "blue")
NORMALS = ("nx", "ny", "nz")
NO_COORDINATES = "it has no x, y and z. Export it again with its coordinates."

_LAS_NAMES = (
    "intensity", "return_number", "number_of_returns", "scan_direction_flag", "edge_of_flight_line",
    "classification", "scan_angle", "scan_angle_rank", "user_data", "point_source_id", "gps_time", "nir",
)  # fmt: skip
_STANDARD_NAMES = {name.replace("_", ""): name for name in (*AXES, *CHANNELS, *_LAS_NAMES)}
_STANDARD_NAMES |= {spelling: name for name in CHANNELS for spelling in (name[0], f"diffuse{name}")}


def standard_name(name: str) -> str | None:
    """laspy's name for a field that has one, whatever its case and underscores."""
    return _STANDARD_NAMES.get(name.lower().replace("_", ""))


def cloud_from(columns: Columns) -> Cloud:
    fields = renamed(columns)
    if not all(axis in fields for axis in AXES):
        raise Unreadable(NO_COORDINATES)
    return cloud_at(side_by_side([fields.pop(axis) for axis in AXES], np.float64), fields)


def cloud_at(xyz: np.ndarray, fields: Columns, rgb: np.ndarray | None = None) -> Cloud:
    """`fields` have their standard names. Any colour is taken out of them."""
    if all(channel in fields for channel in CHANNELS):
        rgb = unit_colours(*(fields.pop(channel) for channel in CHANNELS))
    if "classification" in fields and (codes := exactly_as(fields["classification"], np.uint8)) is not None:
        fields["classification"] = codes  # CloudCompare saves them as floats
    # A view of the file's records would keep them all alive.
    own = {name: np.require(each, each.dtype.newbyteorder("="), ["C", "W", "A"]) for name, each in fields.items()}
    return Cloud(xyz, rgb, own)


def renamed(columns: Columns) -> Columns:
    """Under laspy's names: `scalar_Intensity` is `intensity`, and `GpsTime` is `gps_time`."""
    result: Columns = {}
    for name, values in columns.items():
        bare = name.removeprefix("scalar_") or name
        standard = standard_name(bare) or bare
        lone_letter = bare in ("r", "g", "b") and not {"r", "g", "b"} <= columns.keys()
        result[name if standard in columns or standard in result or lone_letter else standard] = values
    return result


def coordinate_columns(xyz: np.ndarray) -> Columns:
    """float32, which every program reads, where that loses nothing."""
    single = exactly_as(xyz, np.float32)
    return dict(zip(AXES, (xyz if single is None else single).T, strict=True))


def storable(fields: Columns) -> Columns:
    """In types that files have: none has booleans, half floats or long doubles."""
    nearest = {"?": np.uint8, "e": np.float32, "g": np.float64}
    return {
        name: values.astype(nearest.get(values.dtype.char, values.dtype.name), copy=False)
        for name, values in fields.items()
    }


def flattened(name: str, values: np.ndarray) -> Columns:
    """An (n, k) field as k columns, `name_0` and so on."""
    return {name: values} if values.ndim == 1 else {f"{name}_{k}": column for k, column in enumerate(values.T)}


def joined(*parts: Columns) -> Columns:
    """All the columns, under names that are one word each and distinct."""
    columns: Columns = {}
    for part in parts:
        for name, values in part.items():
            word = "_".join(name.split())
            while not word or word in columns:
                word += "_"
            columns[word] = values
    return columns
