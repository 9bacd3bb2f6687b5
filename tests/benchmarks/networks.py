"""The shipped networks: held-out scores, speed against PyTorch, a click's delay, and ten million points."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import numpy as np

import latticescope as ls
from latticescope.networks import MODELS, Inspection, network, pyramid
from latticescope.networks.fused import FusedLayers
from latticescope.networks.nodes import survey_of
from latticescope.networks.pixels import overhead_pixels
from latticescope.networks.settings import TransformerSettings
from latticescope.operators import Watcher, watched
from tests import peers
from tests.benchmarks import airborne
from tests.benchmarks.harness import Row, best_seconds
from tests.benchmarks.knn import scanned_points

TARGETS = {"point-transformer": 0.77, "splatnet": 0.70}
SPEED_TARGET, CLICK_SECONDS, MOST_BYTES = 2, 0.05, 4e9
NAMES = {airborne.GROUND: "G", airborne.VEGETATION: "V", airborne.BUILDING: "B", airborne.OTHER: "O"}


def score_rows(data):
    cases = [(each, airborne.FIELDS) for each in airborne.SETS] + [("IGN town", ())]
    for name in MODELS:
        for scans, fields in cases:
            scores = airborne.scores(ls.load_model(name), data, scans, fields)
            iou = dict(zip(scores.labels.tolist(), scores.iou, strict=True))
            measured = " ".join(
                [f"{scores.miou:.3f}:", *(f"{NAMES[code]} {iou[code]:.3f}" for code in NAMES if code in iou)]
            )
            what = f"{name}, mIoU on {scans}{'' if fields else ', xyz alone'}"
            target = TARGETS.get(name) if (scans, fields) == ("IGN town", airborne.FIELDS) else None
            yield Row(what, measured) if target is None else Row(what, measured, f"{target:.2f}", scores.miou >= target)


def logits_of(nodes, description, run):
    """From nodes on: sampling, neighbours, features, lattices and the network."""
    settings, members = description.settings, []
    if isinstance(settings, TransformerSettings):
        members = pyramid.stage_members(pyramid.sampling_ranks(nodes.xyz), len(nodes), len(settings.widths))
    pixels = overhead_pixels(nodes) if network.has_image(settings) else None
    return run(network.inputs_of(nodes, settings, members, pixels))


def peer_searches():
    def with_pgeof(points, k, queries=None):
        indices, squared = peers.load("pgeof").knn_search(points, points if queries is None else queries, k)
        return indices.view(np.int32), np.sqrt(squared)

    def with_pykdtree(points, k, queries=None):
        distances, indices = (
            peers.load("pykdtree.kdtree").KDTree(points).query(points if queries is None else queries, k)
        )
        return indices.view(np.int32), distances

    return with_pgeof, with_pykdtree


def seconds_in_pytorch(nodes, model):
    """With the faster peer's neighbours and fpsample. No peer builds SPLATNet's lattices, so it is given ours."""
    import torch

    from latticescope.torch.layers import TorchLayers
    from latticescope.torch.sums import as_tensors

    def run(inputs):
        with torch.inference_mode():
            return network.forward(layers, as_tensors(inputs), model.description)

    layers = TorchLayers(model.weights)
    search = min(peer_searches(), key=lambda each: best_seconds(partial(each, nodes.xyz, 16), 1))
    with ExitStack() as stack:
        stack.enter_context(
            patch.object(pyramid, "farthest_points", partial(peers.load("fpsample").bucket_fps_kdline_sampling, h=7))
        )
        for module in network, pyramid:
            stack.enter_context(patch.object(module, "knn", search))
        return best_seconds(partial(logits_of, nodes, model.description, run), 3)


def speed_rows():
    cloud = ls.Cloud(scanned_points(200_000))
    has_peers = find_spec("torch") and all(map(peers.load, ("fpsample", "pgeof", "pykdtree")))
    for name in MODELS:
        model = ls.load_model(name)
        nodes, layers = survey_of(cloud, model.description).nodes, FusedLayers(model.weights)
        run = partial(network.forward, layers, description=model.description)
        ours, target = best_seconds(partial(logits_of, nodes, model.description, run), 3), f"{SPEED_TARGET}× PyTorch"
        what = f"{name}, {len(nodes):,} voxels to logits"
        if has_peers:
            ratio = seconds_in_pytorch(nodes, model) / ours
            yield Row(what, f"{ours * 1e3:.0f} ms, {ratio:.1f}× PyTorch", target, ratio >= SPEED_TARGET)
        else:
            yield Row(what, f"{ours * 1e3:.0f} ms; PyTorch or a peer is not installed", target)


def click_rows():
    look = Inspection(ls.load_model("point-transformer").run(ls.Cloud(scanned_points(600_000)), keep=True))
    blocks = [layer.name for layer in look.layers.values() if layer.attends]
    delays = {
        "attention, in the slowest block": max(best_seconds(partial(look.attention, 1234, each)) for each in blocks),
        "receptive field": best_seconds(partial(look.receptive_field, 1234)),
    }
    for what, seconds in delays.items():
        yield Row(f"a point's {what}, 600,000 points", f"{seconds * 1e3:.1f} ms", "50 ms", seconds <= CLICK_SECONDS)


def label_ten_million(name):
    """In a process of its own. Prints the seconds, the peak bytes, and the longest wait for a chance to cancel."""
    tile, count = scanned_points(625_000), 10_000_000
    xyz = np.vstack([tile + np.array([*place, 0]) * np.ptp(tile, axis=0).astype(float) for place in np.ndindex(4, 4)])
    rng, model, watcher, asked = np.random.default_rng(0), ls.load_model(name), Watcher(), []
    tops = {"intensity": 4000, "return_number": 2, "number_of_returns": 3}
    cloud = ls.Cloud(xyz, fields={field: rng.integers(1, top + 1, count, np.uint16) for field, top in tops.items()})
    model.run(ls.Cloud(xyz[:9999], fields={field: values[:9999] for field, values in cloud.fields.items()}))
    start = time.perf_counter()
    with patch.object(watcher.cancelled, "is_set", lambda: asked.append(time.perf_counter())), watched(watcher):
        assert len(model.predict(cloud)) == count
    end, status = time.perf_counter(), Path("/proc/self/status").read_text()
    print(end - start, int(status.split("VmHWM:")[1].split()[0]) * 1024, np.diff([start, *sorted(asked), end]).max())


def size_rows(names=("point-transformer", "splatnet-2d3d")):
    for name in names if sys.platform == "linux" else ():
        script = f"from {__name__} import label_ten_million; label_ten_million({name!r})"
        seconds, peak, wait = map(float, subprocess.check_output([sys.executable, "-c", script], text=True).split())
        measured = f"{peak / 1e9:.1f} GB, {seconds:.0f} s; cancels within {wait:.1f} s"
        yield Row(f"{name}, ten million points", measured, "4 GB", peak < MOST_BYTES)


def rows():
    if folder := os.environ.get("LATTICESCOPE_DATA"):
        yield from score_rows(Path(folder))
    yield from speed_rows()
    yield from click_rows()
    yield from size_rows()
