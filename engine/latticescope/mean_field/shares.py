"""How the CPU's threads divide a sweep, and add to one array of sums without meeting.

Vertices are numbered as the points first touch them. So each share of the points owns a run of rows, and sets aside
only its votes for earlier shares' vertices. In an image those are few.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from latticescope.backend import cpu
from latticescope.mean_field.pairwise import Pairwise

POINTS_WORTH_A_THREAD = 4096
_POINTS_IN_A_SUM = 1 << 18  # float32 would lose the last of many more votes for one vertex


class Claim(NamedTuple):
    """A share's rows for one kernel."""

    first_row: int  # the kernel's
    own: range  # of vertices
    borrowed: range  # the earlier vertices that it may touch
    aside: int  # how many rows further on its sums for those lie

    def rows(self, vertices: range, further: int = 0) -> slice:
        return slice(self.first_row + further + vertices.start, self.first_row + further + vertices.stop)


class Share(NamedTuple):
    points: range
    claims: list[Claim]


def shares_of(count: int, kernels: Sequence[Pairwise], rows: Sequence[int]) -> tuple[list[Share], int]:
    """With the number of rows of the sums. `rows` are where each kernel's begin, and where the last's end."""
    parts = _split(count, rows[-1]) if kernels and kernels[0].device is cpu else [range(count)]

    def touched(part: range) -> list[tuple[int, int]]:
        own = [each.vertices[part.start : part.stop] for each in kernels]
        return [
            (int(vertices.min()) if part.start else 0, int(vertices.max()) + 1 if part.stop < count else stop - first)
            for vertices, first, stop in zip(own, rows, rows[1:], strict=False)
        ]

    shares, taken, height = [], [0] * len(kernels), rows[-1]
    for part, ends in zip(parts, cpu.each(touched, parts), strict=True):
        claims = []
        for first, free, (low, high) in zip(rows, taken, ends, strict=False):
            borrowed = range(low, min(free, high))
            claims.append(Claim(first, range(free, max(free, high)), borrowed, height - first - low))
            height += len(borrowed)
        shares.append(Share(part, claims))
        taken = [each.own.stop for each in claims]
    return shares, height


def _split(count: int, vertices: int) -> list[range]:
    """At worst each has sums of its own for every vertex, so it must hold enough points to be worth them."""
    parts = cpu.split(count, max(POINTS_WORTH_A_THREAD, min(vertices, count // 2)))
    most = max(_POINTS_IN_A_SUM, 32 * cpu.LANES * math.ceil(vertices / cpu.LANES))
    return [part[first : first + most] for part in parts for first in range(0, len(part), most)]
