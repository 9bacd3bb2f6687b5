"""Hidden and locked classes, as the page's view holds them."""

import base64
import re
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from latticescope_app.document.page import Page

# "hidden" lists class numbers. "locked" has "number:points" for each, where the points are those that had the class
# when it was locked: a bit for each, deflated, in base 64. Later strokes could not say which they were.
# A network has classes of its own, which are hidden by their codes.
HIDDEN, HIDDEN_CODES = "hidden", "hidden_codes"
DEFAULT_VIEW: Mapping[str, Any] = {HIDDEN: "", HIDDEN_CODES: "", "locked": ""}


def hidden_of(page: Page, entry: str = HIDDEN) -> set[int]:
    return set(map(int, re.findall(r"\d+", page.view[entry])))


def with_hidden(page: Page, number: int, is_hidden: bool, entry: str = HIDDEN) -> str:
    return " ".join(map(str, sorted(hidden_of(page, entry) - {number} | ({number} if is_hidden else set()))))


def locked_of(page: Page) -> set[int]:
    return set(_locks(page.view["locked"]))


def with_lock(page: Page, number: int, points: np.ndarray | None) -> str:
    """`points` is (n,) bool, or None to unlock."""
    locks = {each: text for each, text in _locks(page.view["locked"]).items() if each != number}
    if points is not None:
        locks[number] = base64.b64encode(zlib.compress(np.packbits(points).tobytes(), 1)).decode()
    return " ".join(f"{each}:{text}" for each, text in sorted(locks.items()))


def kept_labels(locked: str, count: int, numbers: tuple[int, ...]) -> np.ndarray | None:
    """(count,) the number of each point that one of these classes holds locked, and 0 for the rest."""
    locks = {number: text for number, text in _locks(locked).items() if number in numbers}
    kept = np.zeros(count, np.int32) if locks else None
    for number, text in locks.items():
        try:
            bits = zlib.decompressobj().decompress(base64.b64decode(text), count // 8 + 2)
        except (ValueError, zlib.error):
            bits = b""
        if kept is None or len(bits) != (count + 7) // 8:
            raise ValueError("A class's lock is damaged, or was made on other points. Unlock the class.")
        kept[np.unpackbits(np.frombuffer(bits, np.uint8), count=count).view(bool)] = number
    return kept


def _locks(locked: str) -> dict[int, str]:
    pairs = (each.partition(":") for each in locked.split(" "))
    return {int(number): text for number, _, text in pairs if number.isdecimal()}
