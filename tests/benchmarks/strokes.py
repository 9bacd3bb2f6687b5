"""Segmenting clouds from strokes: how well, and how soon after a stroke."""

import json
import os
from itertools import count, pairwise
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from latticescope.io import read_cloud
from latticescope.io.samples import CLOUDS, example_strokes
from latticescope.metrics import miou
from latticescope.operators import Stages
from latticescope.points.cloud import Cloud
from latticescope.segment import SEGMENT_CLOUD, segment_cloud
from latticescope.segment.doubts import uncertain_points
from latticescope.segment.model import StrokeModel
from tests.benchmarks.harness import Row, best_seconds

TARGET_MIOU = 0.76
TARGET_SECONDS = {"town": 0.06, "town, tiled": 0.3}
_HEADINGS = 37, 90, 211
_NEXT_TILES = "ign_lidarhd", "ahn", "oakland"  # whose scenes share their classes


def labelled_cloud(path):
    """A scan, and its true labels."""
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            return Cloud(arrays["xyz"], arrays.get("rgb")), arrays["label"]
    cloud = read_cloud(path)
    return cloud, cloud.fields["classification"]


def stroked_scenes(folder):
    """(name, cloud, strokes, truth) of every scored scene. The truth is 0 where it is not scored."""
    scenes = json.loads(Path(folder, "clouds/strokes.json").read_text(encoding="utf-8"))
    for name, scene in scenes.items():
        cloud, labels = labelled_cloud(Path(folder, "clouds/labelled", name))
        strokes, truth = np.zeros((2, len(cloud)), np.int32)
        for number, members in scene["classes"].items():
            truth[np.isin(labels, members)] = int(number)
        for number, indices in scene["strokes"].items():
            strokes[indices] = int(number)
        yield name, cloud, strokes, truth


def accuracy_rows(folder):
    plain, full, turned = {}, [], []
    for name, cloud, strokes, truth in stroked_scenes(folder):
        score = miou(truth, segment_cloud(Cloud(cloud.xyz, cloud.rgb), strokes), ignore=0)
        plain.setdefault(name.partition("/")[0], []).append(score)
        full.append(miou(truth, segment_cloud(cloud, strokes), ignore=0) if cloud.fields else score)
        headings = Rotation.from_euler("z", np.reshape(_HEADINGS, (-1, 1)), degrees=True).as_matrix()
        views = [Cloud(cloud.xyz @ each.T, cloud.rgb) for each in headings]
        turned.append([miou(truth, segment_cloud(each, strokes), ignore=0) for each in views])
    for source, scores in plain.items():
        yield Row(f"segment_cloud, mIoU on {source} ({len(scores)} scenes)", f"{np.mean(scores):.3f}")
    means = {
        "coordinates and colour": np.concatenate([*plain.values()]).mean(),
        "the worst of three headings": np.mean(turned, axis=0).min(),
        "also intensity and returns": np.mean(full),
    }
    for inputs, mean in means.items():
        yield Row(
            f"segment_cloud, mIoU on {len(full)} scenes, {inputs}",
            f"{mean:.3f}",
            f"{TARGET_MIOU:.2f}",
            bool(mean >= TARGET_MIOU),
        )


def corrections(cloud, truth, labels, random):
    """15 dabs of the true class, each on the 30 of its points that are nearest to a mistake."""
    strokes = np.zeros_like(truth)
    for wrong in random.choice(np.flatnonzero((labels != truth) & (truth > 0)), 15):
        alike = np.flatnonzero(truth == truth[wrong])
        strokes[alike[np.square(cloud.xyz[alike] - cloud.xyz[wrong]).sum(axis=1).argsort()[:30]]] = truth[wrong]
    return strokes


def survey_rows(folder):
    """Each scene's strokes make a model for the next scene of its source, whose labels are then corrected."""
    scenes, random, found = list(stroked_scenes(folder)), np.random.default_rng(0), []
    for (name, cloud, strokes, truth), (next_name, tile, _, wanted) in pairwise(scenes):
        if (source := name.partition("/")[0]) in _NEXT_TILES and next_name.startswith(source):
            result, scored = SEGMENT_CLOUD.run(cloud, strokes), wanted > 0
            is_wrong, doubts = result.labels != truth, uncertain_points(result, 10)
            start = StrokeModel.taught(cloud, result).predict(tile)
            after = segment_cloud(tile, corrections(tile, wanted, start, random), start=start)
            was_right, is_right = (start == wanted)[scored], (after == wanted)[scored]
            changes = np.sum(is_right & ~was_right), np.sum(was_right & ~is_right)
            scores = [miou(wanted, each, ignore=0) for each in (start, after)]
            found.append((*scores, *changes, is_wrong[doubts[truth[doubts] > 0]].mean(), is_wrong[truth > 0].mean()))
    model, corrected, fixed, broken, at_doubts, anywhere = np.mean(found, axis=0)
    yield Row(f"A model from strokes, mIoU on the next scene ({len(found)} pairs)", f"{model:.3f}")
    yield Row("  after 15 corrections", f"{corrected:.3f} ({fixed:,.0f} points fixed, {broken:,.0f} broken)")
    yield Row("Labels that are wrong at the first ten doubts", f"{at_doubts:.0%} ({anywhere:.0%} of all points)")


def seconds_after_a_stroke(cloud, strokes):
    """Each run paints one more point, so that no stage that follows the strokes is remembered."""
    stages, painted, turns = Stages(), strokes.copy(), count(1)

    def stroke():
        painted[next(turns) * 997] = strokes.max()
        SEGMENT_CLOUD.run(cloud, painted, stages=stages)

    return best_seconds(stroke)


def tiled(cloud, strokes, side):
    """`side` × `side` copies, with the strokes on the first."""
    shifts = np.array([(row, column, 0) for row, column in np.ndindex(side, side)]) * np.ptp(cloud.xyz, axis=0)
    large = Cloud(np.vstack(cloud.xyz + shifts[:, None]), np.tile(cloud.rgb, (side * side, 1)))
    return large, np.pad(strokes, (0, len(large) - len(strokes)))


def speed_rows():
    scenes = {name: (load(), example_strokes(name)[0]) for name, load in CLOUDS.items()}
    scenes["town, tiled"] = tiled(*scenes["town"], 3)
    for name, (cloud, strokes) in scenes.items():
        what, seconds = f"{name}, {len(cloud):,} points", seconds_after_a_stroke(cloud, strokes)
        target = (f"{most * 1e3:.0f} ms", seconds <= most) if (most := TARGET_SECONDS.get(name)) else ()
        yield Row(f"Stroke to new labels, {what}", f"{seconds * 1e3:.0f} ms", *target)
        seconds = best_seconds(lambda scene=scenes[name]: segment_cloud(*scene), repeats=2)
        yield Row(f"segment_cloud from nothing, {what}", f"{seconds * 1e3:.0f} ms")


def rows():
    yield from speed_rows()
    if folder := os.environ.get("LATTICESCOPE_DATA"):
        yield from accuracy_rows(folder)
        yield from survey_rows(folder)
    else:
        yield Row("segment_cloud, mIoU on real scans", "skipped: LATTICESCOPE_DATA is not set", f"{TARGET_MIOU:.2f}")
