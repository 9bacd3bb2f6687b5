"""A cloud as an aerial photo. Lengths are in metres, and north is up."""

import numpy as np

from latticescope.neighbours import knn

PIXEL = 0.25

_BLENDED = 8  # points in a pixel
_FOOTPRINT, _BLUR, _DEPTH = 0.36, 0.22, 0.7  # how far a point hides those under it, and fades across and downwards
_GAP = 3  # from the nearest point, beyond which a pixel is black
_COSTLIEST = 60  # subnormal shares are slow to multiply


def overhead_frame(xyz: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """The (2,) north-west corner of the image of these points, and its height and width."""
    width, height = np.ceil(np.ptp(xyz[:, :2], axis=0) / PIXEL).clip(1).astype(int).tolist()
    return np.array([xyz[:, 0].min(), xyz[:, 1].max()]), (height, width)


def overhead_image(xyz: np.ndarray, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(H, W, C) float32 from (n, C) colours in 0..1, and (H, W) the point that each pixel shows most of.

    Each pixel blends the highest of the points around it.

    >>> overhead_image(np.array([[0, 0, 0], [0.5, 0, 0], [0.5, 0, 9]]), np.eye(3))[1].tolist()
    [[0, 2]]
    """
    corner, shape = overhead_frame(xyz)
    plan, middles = np.zeros((len(xyz), 3), np.float32), np.zeros((*shape, 3), np.float32)
    plan[:, :2] = (xyz[:, :2] - corner) * [1, -1]
    middles[..., 1], middles[..., 0] = (np.indices(shape) + 0.5) * PIXEL
    near, distances = knn(plan, min(_BLENDED, len(xyz)), queries=middles.reshape(-1, 3))
    nearest, heights = distances[:, :1], xyz[:, 2].astype(np.float32)[near]
    top = np.where(distances <= np.maximum(nearest, _FOOTPRINT), heights, -np.inf).max(1, keepdims=True)
    costs = np.square(distances / _BLUR) + np.square((heights - top) / _DEPTH)
    shares = np.exp((costs.min(1, keepdims=True) - costs).clip(-_COSTLIEST) / 2)
    image = (shares[:, None] @ colours.take(near, axis=0))[:, 0] / shares.sum(1, keepdims=True)
    image = (image.clip(0, 1) * (nearest < _GAP)).astype(np.float32)
    return image.reshape(*shape, -1), near[np.arange(len(near)), costs.argmin(1)].reshape(shape)
