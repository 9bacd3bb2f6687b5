"""Farthest points, n to n/4, tree included, against the fastest of fpsample's bucket methods."""

from functools import partial

from latticescope.neighbours import farthest_points
from tests import peers
from tests.benchmarks.harness import Row, best_seconds
from tests.benchmarks.knn import scanned_points

TARGET = 2
HEIGHTS = {100_000: (5, 7, 9), 1_000_000: (9, 11)}  # of fpsample's tree, around its best


def rows():
    fpsample = peers.load("fpsample")
    for count, heights in HEIGHTS.items():
        points, what, target = scanned_points(count), f"farthest points, {count:,} to a quarter", f"{TARGET}× fpsample"
        ours = best_seconds(partial(farthest_points, points, count // 4), 3)
        if fpsample is None:
            yield Row(what, f"{ours * 1e3:.0f} ms; fpsample is not installed", target)
            continue
        runs = {f"kdline h={each}": partial(fpsample.bucket_fps_kdline_sampling, h=each) for each in heights}
        runs["kdtree"] = fpsample.bucket_fps_kdtree_sampling
        theirs, name = min((best_seconds(partial(run, points, count // 4), 1), name) for name, run in runs.items())
        yield Row(what, f"{ours * 1e3:.0f} ms, {theirs / ours:.1f}× {name}", target, theirs / ours >= TARGET)
