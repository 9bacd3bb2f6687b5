"""Sixteen nearest neighbours, tree included, against the faster of pgeof and pykdtree."""

import os
from functools import partial
from pathlib import Path

import numpy as np

from latticescope.io import read_cloud
from latticescope.io.samples import CLOUDS
from latticescope.neighbours import knn
from tests import peers
from tests.benchmarks.harness import Row, best_seconds

K = 16
TARGET = 2


def scanned_points(count):
    """A real survey if there is one, or else the town, laid side by side until there are enough points."""
    folder = os.environ.get("LATTICESCOPE_DATA")
    cloud = read_cloud(Path(folder, "clouds/labelled/ahn/delft_centre_1.laz")) if folder else CLOUDS["town"]()
    tile = cloud.xyz - cloud.xyz.min(axis=0)
    tiles = [tile + np.array([each * tile[:, 0].max(), 0, 0]) for each in range(-(-count // len(tile)))]
    return np.vstack(tiles)[:count].astype(np.float32)


def peer_searches():
    searches = {}
    if pgeof := peers.load("pgeof"):
        searches["pgeof"] = lambda points: pgeof.knn_search(points, points, K)
    if pykdtree := peers.load("pykdtree.kdtree"):
        searches["pykdtree"] = lambda points: pykdtree.KDTree(points).query(points, K)
    return searches


def rows():
    searches = peer_searches()
    for count in 100_000, 1_000_000:
        scanned = scanned_points(count)
        for order, points in (
            ("as scanned", scanned),
            ("shuffled", np.random.default_rng(0).permutation(scanned)),
        ):
            what = f"knn, k={K}, {count:,} points {order}"
            ours = best_seconds(partial(knn, points, K))
            if not searches:
                yield Row(what, f"{ours * 1e3:.0f} ms; no peer is installed", f"{TARGET}× the faster peer")
                continue
            repeats = 5 if count < 1_000_000 else 2
            theirs, name = min((best_seconds(partial(run, points), repeats), name) for name, run in searches.items())
            measured = f"{ours * 1e3:.0f} ms, {theirs / ours:.1f}× {name}"
            yield Row(what, measured, f"{TARGET}× the faster peer", theirs / ours >= TARGET)
