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


def print_table(title, groups):
    """Each row as it comes. Returns how many missed their targets."""
    print(f"{title}\n\n{'':<62}{'Measured':<44}Target")
    missed = 0
    for rows in groups:
        for row in rows:
            verdict = "" if row.met is None else "met" if row.met else "MISSED"
            print(f"{row.what:<61} {row.measured:<43} {row.target:<20} {verdict}".rstrip(), flush=True)
            missed += verdict == "MISSED"
        print()
    return missed
