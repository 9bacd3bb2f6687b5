"""Sparse coding against SPAMS, LLC against its matrix product, fifteen scenes, and a drag in the window."""

import os
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from functools import partial
from pathlib import Path

import numpy as np

from latticescope.backend import cpu
from latticescope.coding import describe, encode, learn_codebook
from latticescope.io import PHOTOS
from tests import peers
from tests.benchmarks.harness import Row, best_seconds
from tests.benchmarks.window import Stopwatch

COUNT, ATOMS, PENALTY = 10_000, 1024, 0.15
SEEDS = 0, 1, 2
RUNS = {
    "LLC": [],
    "sparse coding": ["--coding=sparse"],
    "VQ, intersection SVM": ["--coding=vq", "--pooling=average", "--kernel=intersection"],
    "VQ, linear SVM": ["--coding=vq", "--pooling=average"],
}


def problems():
    rng = np.random.default_rng(0)
    sift = rng.permutation(np.vstack([describe(photo(), patch_step=3).descriptors for photo in PHOTOS.values()]))
    yield "SIFT", sift[:COUNT], learn_codebook(sift[COUNT:], ATOMS, "dictionary", rounds=6)
    noise = rng.standard_normal((COUNT + ATOMS, 128), np.float32)
    yield "random", *np.split(noise / np.linalg.norm(noise, axis=1, keepdims=True), [COUNT])


def rested_seconds(function, repeats=5):
    time.sleep(0.3)  # until the last library's threads have stopped spinning
    return best_seconds(function, repeats)


def objectives(descriptors, codes, codebook):
    return np.square(descriptors - codes @ codebook.astype(float)).sum(axis=1) / 2 + PENALTY * abs(codes).sum(axis=1)


def coding_rows():
    spams = peers.load("spams")
    for name, descriptors, codebook in problems():
        what, code = f"sparse coding, {COUNT:,} × 128 on {ATOMS:,}, {name}", partial(encode, descriptors, codebook)
        ours = rested_seconds(partial(code, "sparse"))
        if spams:
            columns = np.asfortranarray(descriptors.T), np.asfortranarray(codebook.T)
            lasso = partial(spams.lasso, *columns, lambda1=PENALTY, numThreads=cpu.THREADS)
            ratio = rested_seconds(lasso, 3) / ours
            yield Row(what, f"{ours * 1e3:.0f} ms, {ratio:.1f}× SPAMS", "2× SPAMS", ratio >= 2)
            both = (objectives(descriptors, each, codebook) for each in (code("sparse"), lasso().T.toarray()))
            excess = np.subtract(*both).max()
            yield Row("  the worst objective above SPAMS's", f"{excess:.1e}", "1e-4", excess <= 1e-4)
        else:
            yield Row(what, f"{ours * 1e3:.0f} ms; SPAMS is not installed", "2× SPAMS")
        ours, room = rested_seconds(partial(code, "llc"), 15), np.empty((COUNT, ATOMS), np.float32)
        ratio = ours / rested_seconds(partial(np.matmul, descriptors, codebook.T, out=room), 15)
        yield Row(f"LLC, the same, {name}", f"{ours * 1e3:.1f} ms, {ratio:.2f} of the product", "1.5", ratio <= 1.5)


def train(folder, *flags):
    """The command's accuracy, seconds and peak gigabytes."""
    words, began = ["train", folder, f"{folder}/model.safetensors", "--overwrite", *flags], time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "latticescope_app", *words], stdout=subprocess.PIPE, text=True) as run:
        said, usage = run.stdout.read(), os.wait4(run.pid, 0)[2]
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return float(re.search(r"Accuracy ([\d.]+)%", said)[1]), time.perf_counter() - began, gigabytes


def scene_rows():
    if not (data := os.environ.get("LATTICESCOPE_DATA")):
        yield Row("fifteen scenes", "LATTICESCOPE_DATA is not set")
        return
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(Path(data, "images/scenes/scene15.zip")) as archive:
        archive.extractall(folder)
        for name, flags in RUNS.items():
            scores, seconds, gigabytes = np.transpose([train(folder, *flags, f"--seed={seed}") for seed in SEEDS])
            measured = f"{scores.mean():.1f}% ({', '.join(map(str, scores))})"
            target = () if name.startswith("VQ") else ("81%", scores.mean() >= 81)
            yield Row(f"fifteen scenes, {name}", measured, *target)
            target = ("60 s, 2 GB", seconds.max() <= 60 and gigabytes.max() < 2) if name == "LLC" else ()
            yield Row(
                "  from files to score, the slowest seed", f"{seconds.max():.0f} s, {gigabytes.max():.2f} GB", *target
            )


def drag_row(watch, what, **view):
    """The pointer circles, with an event every 8 ms. Only frames with new codes count."""
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest

    from tests.app import driver

    watch.window.session.look(**view)
    watch.rest()
    canvas = watch.window.desk.panel.canvas
    area, began = canvas.spots[0].area, time.perf_counter()
    QTest.mousePress(canvas, driver.LEFT, pos=area.center().toPoint())
    watch.frames.clear()
    while (seconds := time.perf_counter() - began) < 1.5:
        place = 0.3 * area.width() * np.exp(4j * seconds)
        driver.move(canvas, area.center().toPoint() + QPoint(round(place.real), round(place.imag)), driver.LEFT)
        watch.wait(0.008)
    rate = len({outcome for _, outcome in watch.frames}) / seconds
    QTest.mouseRelease(canvas, driver.LEFT)
    return Row(f"dragging a descriptor, {what}", f"{rate:.0f} frames a second", "30", rate >= 30)


def window_rows():
    from latticescope_app.shell.application import application
    from tests.app import driver

    application()
    with tempfile.TemporaryDirectory() as folder:
        window = driver.open_window(Path(folder), "coding")
        watch = Stopwatch(window)
        watch.timer.stop()
        yield drag_row(watch, "spiral")
        window.desk.sliders["plane_atoms"].changed.emit(256, None)
        yield drag_row(watch, "Swiss roll, 256 atoms", shape="Swiss roll")
        yield drag_row(watch, "with the function's fits", topic="Function")
        window.session.history.stack.setClean()
        window.close()


def rows():
    yield from coding_rows()
    yield from window_rows()
    yield from scene_rows()
