"""What can be exported. No Qt, so that a command can refuse a mistake before it starts a display."""

from collections.abc import Callable
from importlib.util import find_spec

Progress = Callable[[str, float], object]  # hears a step and its fraction, and may stop the export by raising

VIEWS = {
    "picture": "The picture alone, without its buttons.",
    "explanation": "The panel on the right, with all that it scrolls through.",
    "both": "The picture beside its explanation.",
    "window": "The whole window, with its controls.",
}
FIGURES = {
    ".png": "Pixels, at any size.",
    ".svg": "Paths and text, to edit or to put on a web page.",
    ".pdf": "Paths and text with their fonts, for papers and slides.",
}
CLIPS = {".gif": "Plays anywhere, in a loop.", ".mp4": "Smaller, and in full colour."}
RATE = 25  # frames a second
SECONDS = 0.2, 600  # the shortest clip and the longest
SIDES = range(64, 32_001)  # Qt paints no further than 32,767
_MOST_MEGAPIXELS = {".png": 300, ".gif": 9, ".mp4": 9}  # 9 holds a 4K frame


def check_format(suffix: str) -> None:
    if suffix == ".mp4" and not find_spec("imageio_ffmpeg"):
        raise OSError('MP4 needs the `video` extra. Install it with: pip install "latticescope[video]"')


def check_size(suffix: str, width: int, height: int) -> None:
    most = _MOST_MEGAPIXELS.get(suffix)
    if max(width, height) > SIDES[-1] or (most and width * height > most * 1e6):
        limit = f"{SIDES[-1]:,} pixels a side" + f" and {most} megapixels" * bool(most)
        raise ValueError(f"{width} × {height} is too large for {suffix[1:].upper()}, which may have {limit}.")
