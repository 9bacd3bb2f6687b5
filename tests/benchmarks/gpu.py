"""The GPU's times, with the data already on it, and its distance from the CPU. The targets are for an H100."""

import numpy as np

import latticescope as ls
from latticescope.backend import devices
from latticescope.backend.devices import to_host
from latticescope.io import PHOTOS
from latticescope.mean_field import Pairwise, mean_field
from tests.benchmarks.harness import Row, best_seconds
from tests.benchmarks.knn import scanned_points


def jobs():
    """(what, function, inputs, target in milliseconds)."""
    retina, points = PHOTOS["retina"](), scanned_points(1_000_000)
    for photo, target in (retina, 2), (np.tile(retina, (3, 5, 1))[:4000, :6000], 20):
        what = f"bilateral, σs 16, {photo[..., 0].size / 1e6:.0f} megapixels"
        yield what, lambda image: ls.bilateral(image, 16, 0.125), [photo], target

    def spread(positions, unary):
        return mean_field(unary, [(Pairwise(positions), 3)], 5)

    unary = np.random.default_rng(0).random((len(points), 8), np.float32)
    yield "mean-field, a million points, 8 labels, 5 iterations", spread, [points, unary], 10
    yield "knn, a million points, k=16", lambda points: ls.knn(points, 16)[1], [points], 10


def compare(gpu, what, function, inputs, target):
    resident = [gpu.put(each) for each in inputs]
    milliseconds = 1e3 * best_seconds(lambda: (function(*resident), gpu.synchronize()))
    on_cpu = 1e3 * best_seconds(lambda: function(*inputs), 1)
    yield Row(what, f"{milliseconds:.2f} ms (the CPU {on_cpu:.0f})", f"{target} ms", milliseconds <= target)
    gap = np.abs(to_host(function(*resident)) - function(*inputs)).max()
    yield Row("    its largest difference from the CPU's", f"{gap:.1e}", "1e-04", gap <= 1e-4)


def rows():
    try:
        gpu = devices.gpu()
    except devices.NoGpu:
        yield Row("GPU", "skipped: there is none")
        return
    for job in jobs():
        yield from compare(gpu, *job)
