"""Merge a network's labels into the classes that a file already has."""

import numpy as np

from latticescope.points.cloud import Cloud

_LAST_RELABELLED = 6
_VEGETATION, _LOWER_VEGETATION = 5, (3, 4)


def relabelled(cloud: Cloud, labels: np.ndarray, *, everything: bool = False) -> np.ndarray:
    """(n,) `labels` where the file has a class from 0 to 6, and the file's own elsewhere, such as water and noise.

    Low and medium vegetation stay as they are where the label is vegetation. Withheld points and those that are not
    finite never change. With `everything`, every other point takes its label.
    """
    if (own := cloud.fields.get("classification")) is None or own.ndim != 1:
        own = np.zeros(len(cloud), np.uint8)
    kept = ~np.isfinite(cloud.xyz).all(axis=1)
    if (withheld := cloud.fields.get("withheld")) is not None and withheld.ndim == 1:
        kept |= withheld != 0
    if not everything:
        kept |= (own < 0) | (own > _LAST_RELABELLED) | ((labels == _VEGETATION) & np.isin(own, _LOWER_VEGETATION))
    return np.where(kept, own, labels)
