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


def looks_like_degrees(xyz: np.ndarray) -> bool:
    """With no CRS to say so: at a place on the globe, and far too tall for its width to be all in one unit."""
    some = xyz[:: max(1, len(xyz) // 10_000)]
    some = some[np.isfinite(some).all(axis=1)]
    if len(some) < 3 or (abs(some[:, :2]) > [360, 90]).any():
        return False
    extents, is_off_the_axis = np.ptp(some, axis=0), abs(some[0, :2]).max() > 1
    return bool(is_off_the_axis and extents[:2].min() > 0 and extents[2] > 500 * extents[:2].max())


def in_metres(degrees: np.ndarray) -> np.ndarray:
    """(n, 3) east and north of the first finite point, and height."""
    origin = _origin(degrees)
    with np.errstate(invalid="ignore"):
        east, north, _ = (degrees - origin).T
        east = ((east + 180) % 360 - 180) * np.cos(np.radians(origin[1]))
    return np.column_stack([east * _METRES_PER_DEGREE, north * _METRES_PER_DEGREE, degrees[:, 2]])


def metres_per_degree(degrees: np.ndarray) -> np.ndarray:
    """(3,) what `in_metres` multiplies each axis by."""
    return np.array([_METRES_PER_DEGREE * np.cos(np.radians(_origin(degrees)[1])), _METRES_PER_DEGREE, 1])


def _origin(degrees: np.ndarray) -> np.ndarray:
    return degrees[np.isfinite(degrees[:, :2]).all(axis=1).argmax()]
