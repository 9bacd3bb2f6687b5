"""A real scan: the motorcycle of the Middlebury 2014 stereo benchmark, from its true disparities."""

import numpy as np

from latticescope.points.cloud import Cloud

_FOCAL_LENGTH_PIXELS = 994.978
_PRINCIPAL_COLUMN, _PRINCIPAL_ROW = 311.193, 254.877
_DISPARITY_OFFSET_PIXELS = 31.086
_BASELINE_METRES = 0.193001

# The camera looked down by 15°. These two come from a plane fitted to the floor.
_VERTICAL = (0.0061, -0.2583, 0.9660)  # as (right, ahead, up) from the camera
_CAMERA_HEIGHT_METRES = 1.082


def motorcycle() -> Cloud:
    """343,274 coloured points in metres. z is up from the floor, and the camera looks along +y."""
    from skimage.data import stereo_motorcycle

    photo, _, disparity = stereo_motorcycle()
    rows, columns = np.nonzero(np.isfinite(disparity))
    metres_per_pixel = _BASELINE_METRES / (disparity[rows, columns].astype(float) + _DISPARITY_OFFSET_PIXELS)
    right = (columns - _PRINCIPAL_COLUMN) * metres_per_pixel
    ahead = _FOCAL_LENGTH_PIXELS * metres_per_pixel
    up = (_PRINCIPAL_ROW - rows) * metres_per_pixel
    return Cloud(_levelled(np.column_stack([right, ahead, up])), photo[rows, columns])


def _levelled(seen: np.ndarray) -> np.ndarray:
    x_axis = np.cross((0, 1, 0), _VERTICAL)
    axes = np.array([x_axis, np.cross(_VERTICAL, x_axis), _VERTICAL])
    return seen @ (axes.T / np.linalg.norm(axes, axis=1)) + (0, 0, _CAMERA_HEIGHT_METRES)
