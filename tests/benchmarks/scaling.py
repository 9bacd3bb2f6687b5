"""Time and peak memory of the bilateral filter as photos grow, each size in a process of its own."""

import json
import subprocess
import sys

from tests.benchmarks.harness import Row

# A noisy mosaic of the astronaut is as busy at every size.
SCRIPT = """if True:
    import json, sys, numpy as np, psutil, latticescope as ls
    from latticescope.io import PHOTOS
    from tests.benchmarks.harness import best_seconds
    height, width, sigma = map(int, sys.argv[1:])
    tile = (PHOTOS["astronaut"]() + np.random.default_rng(0).normal(0, 4, (512, 512, 3))).clip(0, 255).astype(np.uint8)
    image = np.tile(tile, (8, 12, 1))[:height, :width].copy()
    seconds = best_seconds(lambda: ls.bilateral(image, sigma, 0.125), 3)
    if sys.platform == "win32":
        peak = psutil.Process().memory_info().peak_wset
    else:
        import resource
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([seconds, peak]))
"""


def measure(height, width, sigma_space):
    command = [sys.executable, "-c", SCRIPT, str(height), str(width), str(sigma_space)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def rows():
    for sigma_space in 1, 4, 16, 64, 256:
        (small, _), (large, peak) = measure(2000, 3000, sigma_space), measure(4000, 6000, sigma_space)
        what = f"24 megapixels, σs {sigma_space}"
        yield Row(f"{what}, the process's peak memory", f"{peak / 1e9:.2f} GB", "2 GB", peak < 2e9)
        measured = f"{large / small / 4:.2f}× ({large * 1e3:.0f} ms, against {small * 1e3:.0f})"
        yield Row(f"{what}, time per pixel against 6", measured, "about 1×", large / small / 4 < 1.5)
