"""The most that a file may hold. Each is checked against the header, before anything is allocated."""

from latticescope.io.errors import Unreadable, require_room

MOST_PIXELS = 2_000_000_000  # indices are int32
MOST_POINTS = 2_000_000_000
MOST_COLUMNS = 4096  # values of one point; PCL's longest descriptor has 1,980

_CLOUD_BYTES_PER_POINT = 36  # xyz and rgb


def require_room_for_pixels(height: int, width: int, channels: int, sample_bytes: int) -> None:
    """The decoder's samples, a turned copy of them and the float32 result may all exist at once."""
    require_room(height * width * channels * (2 * sample_bytes + 4), f"A {width}×{height} image")
    if height * width > MOST_PIXELS:
        raise Unreadable(f"it has {width}×{height} pixels, and the limit is {MOST_PIXELS:,}. Cut it into tiles.")


def require_room_for_points(count: int, record_bytes: int) -> None:
    """The records, their columns and the cloud all exist at once."""
    if count <= 0:
        raise Unreadable("it holds no points. Export it again with some.")
    require_room(count * (2 * record_bytes + _CLOUD_BYTES_PER_POINT), f"A cloud of {count:,} points")
    if count > MOST_POINTS:
        raise Unreadable(f"it has {count:,} points, and the limit is {MOST_POINTS:,}. Cut it into tiles.")


def require_few_columns(count: int) -> None:
    if count > MOST_COLUMNS:
        raise Unreadable(f"each point has {count:,} values, and the limit is {MOST_COLUMNS:,}. Export fewer fields.")
