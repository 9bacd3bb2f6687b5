"""The unit of a cloud's coordinates, from the CRS of its LAS file or as the user has stated it."""

from copy import copy
from typing import Any

import numpy as np

from latticescope.points.cloud import Cloud

UNITS = {"m": 1.0, "ft": 0.3048, "US ft": 1200 / 3937, "cm": 0.01, "mm": 0.001}  # in metres
_HORIZONTAL_KEY, _VERTICAL_KEY = 3076, 4099  # GeoTIFF's
_EPSG_METRES = {9001: UNITS["m"], 9002: UNITS["ft"], 9003: UNITS["US ft"]}


def metres_per_unit(cloud: Cloud) -> np.ndarray:
    """(3,) along each axis of `Cloud.cartesian`. It is 1 where neither the file nor the user says."""
    across, up = _metres_in_header(cloud.header)
    across = across or UNITS[cloud.stated_unit or "m"]
    return np.array([across, across, up or across])


def unit_name(cloud: Cloud) -> str:
    """The horizontal unit of `Cloud.cartesian`."""
    metres = metres_per_unit(cloud)[0]
    return next((name for name, size in UNITS.items() if abs(metres / size - 1) < 1e-7), f"× {metres:.4g} m")


def has_own_unit(cloud: Cloud) -> bool:
    """Whether its file has a CRS that tells, or it is in degrees."""
    return any(_metres_in_header(cloud.header)) or cloud.cartesian is not cloud.xyz


def in_unit(cloud: Cloud, unit: str) -> Cloud:
    """The same coordinates, taken to be in `unit`, for a cloud whose file does not say. It saves as it did.

    >>> metres_per_unit(in_unit(Cloud([[0, 0, 30]]), "ft")).tolist()
    [0.3048, 0.3048, 0.3048]
    """
    if unit not in UNITS:
        raise ValueError(f"The unit must be one of {', '.join(UNITS)}, not {unit!r}.")
    if has_own_unit(cloud):
        if not np.allclose(metres_per_unit(cloud)[0], UNITS[unit], rtol=1e-5):  # the two feet pass for each other
            raise ValueError(f"By its file, this cloud is measured in {unit_name(cloud)}. Leave out the unit, {unit}.")
        return cloud
    stated = copy(cloud)
    stated.stated_unit = unit
    return stated


def _metres_in_header(header: Any) -> tuple[float | None, float | None]:
    """To a horizontal and a vertical unit."""
    if header is None:
        return None, None
    keys = {key.id: key.value_offset for each in header.vlrs for key in getattr(each, "geo_keys", [])}
    crs, axes = _crs_of(header), {}
    if crs is not None and not crs.is_geographic:
        axes = {axis.direction == "up": axis.unit_conversion_factor for axis in crs.axis_info}
    return (
        _EPSG_METRES.get(keys.get(_HORIZONTAL_KEY, 0), axes.get(False)),
        _EPSG_METRES.get(keys.get(_VERTICAL_KEY, 0), axes.get(True)),
    )


def _crs_of(header: Any) -> Any:
    from pyproj.exceptions import CRSError

    try:
        return header.parse_crs()
    except CRSError:
        return None
