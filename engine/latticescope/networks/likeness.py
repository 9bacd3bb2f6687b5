"""Tell when a cloud is unlike those that a model learned from."""

from collections.abc import Sequence

import numpy as np

from latticescope.neighbours import voxels_of
from latticescope.networks.nodes import Survey
from latticescope.networks.settings import Description

MEASURES = ("width", "unevenness", "spacing")
_PATCH_VOXELS = 8
_SLACK = (4.0, 2.0, 4.0)  # how many times beyond the training range each measure may lie
_VIEW_CELLS, _VIEW_NODES = 32, 20_000
_SIDE_VIEW_RATIO = 2
_CROWDED_SHARE = 0.15  # of the plan, with half of the points in it


def measures_of(survey: Survey) -> tuple[float, ...]:
    """The diagonal of the plan and the usual gap between points, in voxels; and how uneven the points' density is."""
    counts, width = _patch_counts(survey), np.hypot(*np.ptp(survey.nodes.xyz[:, :2], axis=0))
    # The mean over points of their patch's count, over the median patch's. A scanner on the ground crowds its feet.
    unevenness = np.square(counts).sum() / counts.sum() / np.median(counts)
    return float(width), float(unevenness), float(_PATCH_VOXELS / np.sqrt(np.median(counts)))


def _patch_counts(survey: Survey) -> np.ndarray:
    """The points in each square of the plan that has any."""
    patches = voxels_of(survey.nodes.xyz * np.array([1, 1, 0], np.float32), _PATCH_VOXELS)
    return np.bincount(patches.owners, np.bincount(survey.owners[survey.used]))


def _is_crowded(survey: Survey) -> bool:
    """Water returns few points, so an airborne scan of a river is uneven too. But its land is no small place."""
    totals = np.sort(_patch_counts(survey))[::-1].cumsum()
    return bool(np.searchsorted(totals, totals[-1] / 2) < _CROWDED_SHARE * len(totals))


def usual_ranges(measures: Sequence[tuple[float, ...]]) -> tuple[tuple[float, float], ...]:
    return tuple((min(each), max(each)) for each in zip(*measures, strict=True))


def _lies_on_its_side(xyz: np.ndarray) -> bool:
    """Whether it covers far more area as seen along x or y than from above, which no landscape does."""
    sample = xyz[:: len(xyz) // _VIEW_NODES + 1]
    low, high = np.quantile(sample, [0.01, 0.99], axis=0)
    cells = ((sample.clip(low, high) - low) * _VIEW_CELLS / max((high - low).max(), 1)).astype(np.intp)
    *sides, above = (len(np.unique(np.delete(cells, axis, 1) @ [_VIEW_CELLS + 1, 1])) for axis in range(3))
    return max(sides) > _SIDE_VIEW_RATIO * above


def notice_of(survey: Survey, measures: tuple[float, ...], description: Description) -> str | None:
    """A sentence for the user, or None if the cloud is like the training data."""
    if not description.usual:
        return None
    (width, unevenness, spacing), metres = measures, description.voxel_size
    widths, evenness, spacings = description.usual
    if width < widths[0] / _SLACK[0]:
        reason = f"it is only {width * metres:.2g} m across" if width else "its points are all in one spot"
    elif unevenness > evenness[1] * _SLACK[1] and _is_crowded(survey):
        reason = "its points crowd into a few places, as they do around a scanner on the ground"
    elif not spacings[0] / _SLACK[2] <= spacing <= min(spacings[1] * _SLACK[2], max(spacings[1], _PATCH_VOXELS - 1)):
        reason = (
            f"its points are far {'closer together' if spacing < spacings[0] else 'further apart'}, or not in metres"
        )
    elif _lies_on_its_side(survey.nodes.xyz):
        reason = "it is far larger from the side than from above, so z may not be up"
    else:
        return None
    scans = description.scans or "clouds"
    return f"This cloud is unlike the {scans} that the model learned from: {reason}. Expect poor labels."
