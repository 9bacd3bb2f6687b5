"""Tell when a cloud is unlike those that a model learned from."""

from collections.abc import Sequence

import numpy as np

from latticescope.neighbours import voxels_of
from latticescope.networks.nodes import Survey
from latticescope.networks.settings import Description

MEASURES = ("width", "unevenness", "spacing")
_PATCH_VOXELS = 8
_SLACK = (4.0, 2.0, 4.0)  # how many times beyond the training range each measure may lie


def measures_of(survey: Survey) -> tuple[float, ...]:
    """The diagonal of the plan and the usual gap between points, in voxels; and how uneven the points' density is."""
    plan = survey.nodes.xyz * np.array([1, 1, 0], np.float32)
    patches = voxels_of(plan, _PATCH_VOXELS)
    counts = np.bincount(patches.owners, np.bincount(survey.owners[survey.used]))
    width = np.hypot(*np.ptp(plan[:, :2], axis=0))
    # The mean over points of their patch's count, over the median patch's. A scanner on the ground crowds its feet.
    unevenness = np.square(counts).sum() / counts.sum() / np.median(counts)
    return float(width), float(unevenness), float(_PATCH_VOXELS / np.sqrt(np.median(counts)))


def usual_ranges(measures: Sequence[tuple[float, ...]]) -> tuple[tuple[float, float], ...]:
    return tuple((min(each), max(each)) for each in zip(*measures, strict=True))


def notice_of(measures: tuple[float, ...], description: Description) -> str | None:
    """A sentence for the user, or None if the cloud is like the training data."""
    if not description.usual:
        return None
    (width, unevenness, spacing), metres = measures, description.voxel_size
    widths, evenness, spacings = description.usual
    if width < widths[0] / _SLACK[0]:
        reason = f"it is only {width * metres:.2g} m across"
    elif unevenness > evenness[1] * _SLACK[1]:
        reason = "its points crowd into a few places, as they do around a scanner on the ground"
    elif not spacings[0] / _SLACK[2] <= spacing <= min(spacings[1] * _SLACK[2], max(spacings[1], _PATCH_VOXELS - 1)):
        reason = (
            f"its points are far {'closer together' if spacing < spacings[0] else 'further apart'}, or not in metres"
        )
    else:
        return None
    scans = description.scans or "clouds"
    return f"This cloud is unlike the {scans} that the model learned from: {reason}. Expect poor labels."
