"""Whole commands, from starting Python to the written file, on small and large inputs."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import latticescope as ls
from latticescope.io import CLOUDS, PHOTOS, example_strokes
from tests.benchmarks.harness import Row, best_seconds


def command_row(what, *arguments):
    command = [sys.executable, "-m", "latticescope_app", *map(str, arguments), "--overwrite"]
    return Row(what, f"{best_seconds(lambda: subprocess.run(command, check=True), 2):.2f} s")


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder, astronaut, town = Path(name), PHOTOS["astronaut"](), CLOUDS["town"]()
        for size, tiles in ("0.3", (1, 1, 1)), ("25", (8, 12, 1)):
            ls.write_image(folder / "in.jpg", np.tile(astronaut, tiles), overwrite=True)
            yield command_row(f"filter, JPEG of {size} megapixels", "filter", folder / "in.jpg", folder / "out.jpg")
            for name in "nl-means", "tone-map", "saliency":
                files = folder / "in.jpg", folder / "out.jpg"
                yield command_row(f"filter {name}, {size} megapixels", "filter", *files, "--filter", name)
        for side in 1, 5:
            shifts = np.indices((side, side, 1)).reshape(3, -1).T * np.ptp(town.xyz, axis=0)
            cloud = ls.Cloud((shifts[:, None] + town.xyz).reshape(-1, 3), np.tile(town.rgb, (side**2, 1)))
            ls.write_cloud(folder / "in.laz", cloud, overwrite=True)
            np.save(folder / "strokes.npy", np.pad(example_strokes("town")[0], (0, len(cloud) - len(town))))
            files = folder / "in.laz", folder / "out.laz", "--strokes", folder / "strokes.npy"
            yield command_row(f"segment, LAZ of {len(cloud):,} points", "segment", *files)
        yield command_row("render filter", "render", "filter", folder / "out.png")
