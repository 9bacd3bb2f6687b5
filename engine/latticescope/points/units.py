"""The unit of a cloud's coordinates, from the CRS of its LAS file."""

from typing import Any

import numpy as np

from latticescope.points.cloud import Cloud

_HORIZONTAL_KEY, _VERTICAL_KEY = 3076, 4099  # GeoTIFF's
_EPSG_METRES = {9001: 1.0, 9002: 0.3048, 9003: 1200 / 3937}
_NAMES = dict(zip(("m", "ft", "US ft"), _EPSG_METRES.values(), strict=True))


def metres_per_unit(cloud: Cloud) -> np.ndarray:
    """(3,) along each axis of `Cloud.cartesian`. It is 1 where the file does not say."""
    if cloud.header is None:
        return np.ones(3)
    keys = {key.id: key.value_offset for each in cloud.header.vlrs for key in getattr(each, "geo_keys", [])}
    crs, axes = _crs_of(cloud.header), {}
    if crs is not None and not crs.is_geographic:
        axes = {axis.direction == "up": axis.unit_conversion_factor for axis in crs.axis_info}
    across = _EPSG_METRES.get(keys.get(_HORIZONTAL_KEY, 0), axes.get(False, 1.0))
    return np.array([across, across, _EPSG_METRES.get(keys.get(_VERTICAL_KEY, 0), axes.get(True, across))])


def unit_name(cloud: Cloud) -> str:
    """The horizontal unit of `Cloud.cartesian`."""
    metres = metres_per_unit(cloud)[0]
    return next((name for name, size in _NAMES.items() if abs(metres / size - 1) < 1e-7), f"× {metres:.4g} m")


def _crs_of(header: Any) -> Any:
    from pyproj.exceptions import CRSError

    try:
        return header.parse_crs()
    except CRSError:
        return None
