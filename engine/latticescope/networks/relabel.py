"""Merge a network's labels into the classes that a file already has."""

import numpy as np

from latticescope.networks.settings import Description
from latticescope.points.cloud import Cloud

UNSCORED = -1
_LAST_RELABELLED = 6
_VEGETATION, _LOWER_VEGETATION = 5, (3, 4)


def relabelled(
    cloud: Cloud, labels: np.ndarray, description: Description | None = None, *, everything: bool = False
) -> np.ndarray:
    """(n,) `labels` where the file has a class from 0 to 6, and the file's own elsewhere, such as water and noise.

    Low and medium vegetation stay as they are where the label is vegetation. With the model's `description`, its own
    codes are relabelled too, and nothing is if it `spares` the cloud. Withheld points and those that are not finite
    never change. With `everything`, every other point takes its label.
    """
    if (own := cloud.fields.get("classification")) is None or own.ndim != 1:
        own = np.zeros(len(cloud), np.uint8)
    kept = _untouchable(cloud)
    if not everything:
        foreign = (own < 0) | (own > _LAST_RELABELLED) | ((labels == _VEGETATION) & np.isin(own, _LOWER_VEGETATION))
        if description is not None:
            foreign &= ~np.isin(own, [each.code for each in description.classes])
            kept |= spares(description, cloud)
        kept |= foreign
    return np.where(kept, own, labels)


def spares(description: Description, cloud: Cloud) -> bool:
    """Whether it is a classifier, whose codes only number its folders, and the cloud has classes to lose."""
    return description.task == "classification" and bool(np.any(cloud.fields.get("classification", 0)))


def truth_of(cloud: Cloud, codes: np.ndarray) -> np.ndarray | None:
    """(n,) the file's own classes as a model's `codes`, or None unless it holds two of them.

    Low and medium vegetation count as vegetation. Other codes, and points that `relabelled` never changes, are
    `UNSCORED`.
    """
    if (own := cloud.fields.get("classification")) is None or own.ndim != 1:
        return None
    truth = np.full(len(cloud), UNSCORED, np.int32)
    if _VEGETATION in codes:
        truth[np.isin(own, _LOWER_VEGETATION)] = _VEGETATION
    for code in codes.tolist():
        truth[own == code] = code
    truth[_untouchable(cloud)] = UNSCORED
    return truth if sum((truth == code).any() for code in codes.tolist()) > 1 else None


def withheld_of(cloud: Cloud) -> np.ndarray:
    """(n,) bool: the points that the file says to treat as deleted."""
    flags = cloud.fields.get("withheld")
    return flags != 0 if flags is not None and flags.ndim == 1 else np.zeros(len(cloud), bool)


def _untouchable(cloud: Cloud) -> np.ndarray:
    return ~np.isfinite(cloud.xyz).all(axis=1) | withheld_of(cloud)
