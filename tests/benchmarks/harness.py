"""What the benchmarks share. Each module's `rows()` yields its figures beside their targets."""

import time
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool | None = None


def best_seconds(function, repeats=5):
    """The shortest of several runs, after one that may compile."""
    function()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)
