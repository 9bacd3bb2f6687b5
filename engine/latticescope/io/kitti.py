"""KITTI's `.bin`: float32 x, y, z and reflectance, with no header. nuScenes adds the laser's number."""

from pathlib import Path

import numpy as np

from latticescope.io.errors import Unreadable
from latticescope.io.limits import require_room_for_points
from latticescope.points.cloud import Cloud

_FIELDS = ("intensity", "ring")
_JUDGED_POINTS = 4096
_FARTHEST_METRES = 10_000


def read(path: Path) -> Cloud:
    size, start = path.stat().st_size, np.fromfile(path, "<f4", 5 * _JUDGED_POINTS)
    widths = [each for each in (4, 5) if len(start) >= each and _is_a_sweep(start[: len(start) // each * each], each)]
    if not widths:
        raise Unreadable("its numbers are not those of a KITTI scan, so it is misnamed. Export it as LAS or PLY.")
    width = next((each for each in widths if size % (4 * each) == 0), None)
    if width is None:
        raise Unreadable("it ends within a point, so it was cut short. Copy or download it again.")
    require_room_for_points(size // (4 * width), 4 * width)
    table = np.fromfile(path, "<f4").reshape(-1, width)
    with np.errstate(invalid="ignore"):  # widening a signalling NaN would warn
        return Cloud(table[:, :3], fields=dict(zip(_FIELDS, table[:, 3:].T.copy(), strict=False)))


def _is_a_sweep(numbers: np.ndarray, width: int) -> bool:
    """Other bytes, taken for floats, are huge, tiny or negative where a scan's are not."""
    table = numbers.reshape(-1, width)
    table = table[np.isfinite(table).all(axis=1)]
    reach, others = abs(table[:, :3]).max(axis=1), table[:, 3:]
    if not reach.any() or reach.max() > _FARTHEST_METRES or np.median(reach[reach > 0]) < 0.01:
        return False
    return bool(others.min() >= 0 and others.max() <= 65535 and (others[:, 1:] % 1 == 0).all())
