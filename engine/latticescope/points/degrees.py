"""Longitude and latitude, which cannot be measured against heights as they are."""

from typing import Any

import numpy as np

_METRES_PER_DEGREE = 111_195  # on the mean sphere, within 0.6% of the ellipsoid


def is_in_degrees(header: Any) -> bool:
    """By the CRS of a `laspy.LasHeader`. One that cannot be understood counts as none."""
    # Some writers keep a geographic CRS on projected coordinates. This also spares most files the import.
    if (np.abs([header.mins[:2], header.maxs[:2]]) > [360, 90]).any():
        return False
    from pyproj.exceptions import CRSError

    try:
        crs = header.parse_crs()
    except CRSError:
        return False
    return crs is not None and crs.is_geographic


def in_metres(degrees: np.ndarray) -> np.ndarray:
    """(n, 3) east and north of the first point, and height."""
    east, north, _ = (degrees - degrees[:1]).T
    east = ((east + 180) % 360 - 180) * np.cos(np.radians(degrees[:1, 1]))
    return np.column_stack([east * _METRES_PER_DEGREE, north * _METRES_PER_DEGREE, degrees[:, 2]])


def metres_per_degree(degrees: np.ndarray) -> np.ndarray:
    """(3,) what `in_metres` multiplies each axis by."""
    return np.array([_METRES_PER_DEGREE * np.cos(np.radians(degrees[0, 1])), _METRES_PER_DEGREE, 1])
