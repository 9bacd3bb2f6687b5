"""Whole commands, from starting Python to the written file, on small and large inputs."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import latticescope as ls
from latticescope.io import CLOUDS, PHOTOS, example_strokes
from latticescope_app.cli.arguments import COMMANDS
from latticescope_app.workspaces import workspaces
from tests.benchmarks.crf import blotchy
from tests.benchmarks.harness import Row, best_seconds


def python_seconds(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return best_seconds(lambda: subprocess.run(command, check=True, capture_output=True), 2)


def command_row(what, *arguments):
    return Row(what, f"{python_seconds('-m', 'latticescope_app', *arguments, '--overwrite'):.2f} s")


def start_rows():
    helps = [python_seconds("-m", "latticescope_app", *name.split(), "--help") for name in ("", *COMMANDS)]
    for what, seconds in (
        ("import latticescope", python_seconds("-c", "import latticescope")),
        ("--help", helps[0]),
        ("the slowest command's --help", max(helps)),
    ):
        yield Row(what, f"{seconds:.2f} s", "0.5 s", seconds < 0.5)


def photo_rows(folder):
    files = folder / "in.jpg", folder / "out.jpg"
    for size, tiles in ("0.3", (1, 1, 1)), ("25", (8, 12, 1)):
        ls.write_image(files[0], photo := np.tile(PHOTOS["astronaut"](), tiles), overwrite=True)
        for name in "bilateral", "nl-means", "tone-map", "saliency":
            yield command_row(f"filter {name}, JPEG of {size} megapixels", "filter", *files, "--filter", name)
        strokes = np.zeros(photo.shape[:2], np.uint8)
        strokes[100:110, 200:250], strokes[20:30, 400:500] = 1, 2
        np.save(folder / "strokes.npy", strokes)
        np.save(folder / "beliefs.npy", blotchy((64, 64 * tiles[1] // tiles[0]), 4))
        for flag, name in ("--strokes", "strokes.npy"), ("--probabilities", "beliefs.npy"):
            yield command_row(
                f"segment {flag}, {size} megapixels", "segment", files[0], folder / "out.png", flag, folder / name
            )


def cloud_rows(folder):
    town, files = CLOUDS["town"](), (folder / "in.laz", folder / "out.laz")
    for side in 1, 5:
        shifts = np.indices((side, side, 1)).reshape(3, -1).T * np.ptp(town.xyz, axis=0)
        cloud = ls.Cloud((shifts[:, None] + town.xyz).reshape(-1, 3), np.tile(town.rgb, (side**2, 1)))
        ls.write_cloud(files[0], cloud, overwrite=True)
        np.save(folder / "strokes.npy", np.pad(example_strokes("town")[0], (0, len(cloud) - len(town))))
        for command, flag, value in (
            ("segment", "--strokes", folder / "strokes.npy"),
            ("segment", "--model", "point-transformer"),
            ("filter", "--smooth", "positions"),
        ):
            yield command_row(f"{command} {flag}, LAZ of {len(cloud):,} points", command, *files, flag, value)


def rows():
    yield from start_rows()
    with tempfile.TemporaryDirectory() as folder:
        yield from photo_rows(Path(folder))
        yield from cloud_rows(Path(folder))
        for name in workspaces():
            yield command_row(f"render {name}", "render", name, Path(folder, "out.png"))
