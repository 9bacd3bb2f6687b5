"""A search of 100 CRF trials, beside the same trials with pydensecrf2."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from latticescope.metrics import miou
from latticescope.operators import Stages
from latticescope.tuning.collection import collect
from latticescope.tuning.evaluation import Bench
from latticescope.tuning.problem import Problem
from latticescope.tuning.search import search
from tests import peers
from tests.benchmarks.crf import peer_crf, scored_outputs
from tests.benchmarks.harness import Row

TRIALS = 100


def problem_of(folder):
    root = Path(folder, "images/crf/voc")
    found = collect("crf", {"inputs": root / "images", "outputs": root / "prob", "truth": root / "truth"})
    return Problem("crf", found.split(0).items)


def peer_seconds(items, trials):
    """Each trial on one photo, in turn, times the number of photos. They are read and resized beforehand."""
    seconds = 0
    for trial in trials:
        probabilities, image, truth = items[trial.number % len(items)]
        began = time.perf_counter()
        miou(truth, peer_crf(probabilities, image, **trial.settings).argmax(2), ignore=255)
        seconds += time.perf_counter() - began
    return seconds * len(items)


def as_bytes(folder):
    return [(each[0], (each[1] * 255).round().astype(np.uint8), each[2]) for each in scored_outputs(folder, "voc")]


def rows():
    if not (folder := os.environ.get("LATTICESCOPE_DATA")):
        yield Row("100 CRF trials", "skipped: LATTICESCOPE_DATA is not set")
        return
    with tempfile.TemporaryDirectory() as scratch:
        search(problem_of(folder), Path(scratch, "warm.study"), 1, bench=Bench(stages=Stages()))
        began = time.perf_counter()
        found = search(problem_of(folder), Path(scratch, "voc.study"), TRIALS)
        ours = time.perf_counter() - began
    yield Row("The best of 100 CRF trials, mIoU on voc", f"{found.best.score:.3f}", "0.61", found.best.score >= 0.61)
    if peers.load("pydensecrf.densecrf") is None:
        yield Row("The search beside pydensecrf2", f"{ours:.0f} s; skipped: it is not installed", "10×")
        return
    ratio = peer_seconds(as_bytes(folder), found.trials) / ours
    yield Row("The search, from the files to the study", f"{ours:.0f} s, {ratio:.1f}× pydensecrf2", "10×", ratio >= 10)
