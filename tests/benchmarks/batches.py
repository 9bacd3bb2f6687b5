"""A batch against a plain loop that reads, computes and writes, and what each item costs the coordinator."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

import latticescope as ls
from latticescope.io import PHOTOS
from tests.benchmarks.harness import Row

COUNT = 1000
_LOOP = """if True:
    import sys, pathlib, latticescope as ls, latticescope.filters
    (out := pathlib.Path(sys.argv[2])).mkdir()
    for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
        ls.write_image(out / path.name, {}, like=path)
"""
_CALLS = {
    "bilateral": "ls.bilateral(ls.read_image(path), 8, 0.125)",
    "gaussian": "ls.filters.gaussian(ls.read_image(path), 8)",
}


def fill(folder, count, height, width, suffix):
    folder.mkdir()
    rng, photos = np.random.default_rng(0), [PHOTOS[name]() for name in ("astronaut", "coffee", "rocket")]
    for number in range(count):
        photo = photos[number % len(photos)]
        top, left = (rng.integers(side - own + 1) for side, own in zip(photo.shape, (height, width), strict=False))
        ls.write_image(folder / f"{number:04}{suffix}", photo[top : top + height, left : left + width])


def measured(*words):
    """Of a new process, with its start: seconds, and its memory after each line that it prints."""
    start, sizes = time.perf_counter(), []
    with psutil.Popen([sys.executable, *map(str, words)], stdout=subprocess.PIPE) as process:
        for number, _ in enumerate(process.stdout):
            with contextlib.suppress(psutil.Error):
                sizes += [process.memory_info().rss] if number % 20 == 0 else []
    assert process.returncode == 0
    return time.perf_counter() - start, sizes


def against_a_loop(height, width, suffix, kind="bilateral"):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fill(folder / "in", COUNT, height, width, suffix)
        command = "-m", "latticescope_app", "filter", "--device=cpu", f"--filter={kind}"
        measured(*command, folder / "in" / f"0000{suffix}", folder / f"warm{suffix}")
        loop, _ = measured("-c", _LOOP.format(_CALLS[kind]), folder / "in", folder / "loop")
        batch, sizes = measured(*command, folder / "in", folder / "batch")
        again, _ = measured(*command, folder / "in", folder / "batch")
    what = f"{kind}, {COUNT:,} {suffix[1:].upper()}s of {width} × {height}"
    growth = max(sizes) / max(sizes[: len(sizes) // 5])
    yield Row(
        f"{what}: against a loop", f"{batch / loop:.2f}× ({batch:.1f} s, {loop:.1f} s)", "≤ 1.2×", batch <= 1.2 * loop
    )
    yield Row(
        "  peak memory, against the first 200", f"{growth:.2f}× ({max(sizes) / 1e6:.0f} MB)", "≤ 1.05×", growth <= 1.05
    )
    yield Row("  again, with nothing to do", f"{again:.1f} s")


def _touch(task, path):
    path.write_bytes(b"x")
    return []


def coordination():
    """Processor time for each item in the two places that a cluster has only one of."""
    from latticescope.tuning.batch import Task, run_batch
    from latticescope.tuning.cluster import crew
    from tests.tuning.clusters import real_cluster

    os.environ["PYTHONPATH"] = os.pathsep.join([str(Path.cwd()), os.environ.get("PYTHONPATH", "")])
    with tempfile.TemporaryDirectory() as name, real_cluster() as cluster, crew(cluster.address) as team:
        tasks = [Task("touch", str(each), str(each), {"input": __file__}) for each in range(COUNT)]
        list(run_batch(_touch, tasks[:20], Path(name, "warm"), team=team))
        processes = {"coordinator": psutil.Process(), "scheduler": psutil.Process(cluster.scheduler.pid)}
        before = {role: sum(each.cpu_times()[:2]) for role, each in processes.items()}
        assert {each.state for each in run_batch(_touch, tasks, Path(name, "out"), team=team)} == {"written"}
        for role, each in processes.items():
            yield Row(
                f"The {role}'s time for each item", f"{(sum(each.cpu_times()[:2]) - before[role]) / COUNT * 1e3:.1f} ms"
            )


def rows():
    yield from against_a_loop(96, 128, ".png")
    yield from against_a_loop(96, 128, ".png", "gaussian")
    yield from against_a_loop(375, 500, ".jpg")
    yield from coordination()
