"""Segmenting from strokes: how well, and how soon after a stroke."""

import json
import os
from itertools import count
from pathlib import Path

import numpy as np

from latticescope.io import read_cloud, read_image, read_labels
from latticescope.io.samples import CLOUDS, example_strokes
from latticescope.metrics import confusion, miou
from latticescope.operators import Stages
from latticescope.points.cloud import Cloud
from latticescope.segment import SEGMENT_CLOUD, segment_cloud, segment_image
from tests.benchmarks.harness import Row, best_seconds

TARGET_MIOU = 0.70
TARGET_SECONDS = 0.06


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
    plain, full = {}, []
    for name, cloud, strokes, truth in stroked_scenes(folder):
        score = miou(truth, segment_cloud(Cloud(cloud.xyz, cloud.rgb), strokes), ignore=0)
        plain.setdefault(name.partition("/")[0], []).append(score)
        full.append(miou(truth, segment_cloud(cloud, strokes), ignore=0) if cloud.fields else score)
    for source, scores in plain.items():
        yield Row(f"segment_cloud, mIoU on {source} ({len(scores)} scenes)", f"{np.mean(scores):.3f}")
    means = {
        "coordinates and colour": np.concatenate([*plain.values()]).mean(),
        "also intensity and returns": np.mean(full),
    }
    for inputs, mean in means.items():
        yield Row(
            f"segment_cloud, mIoU on {len(full)} scenes, {inputs}",
            f"{mean:.3f}",
            f"{TARGET_MIOU:.2f}",
            bool(mean >= TARGET_MIOU),
        )


def photo_scores(folder, scribbles):
    """The object's IoU in each photo. Strokes call it 1; the truth calls it 255, and its uncertain edge 128."""
    root, scores = Path(folder, "images/strokes"), []
    for path in sorted(root.glob("images/*.jpg")):
        strokes, truth = (read_labels(root / each / f"{path.stem}.png") for each in (scribbles, "truth"))
        found = segment_image(read_image(path), strokes) == 1
        scores.append(confusion(truth, found * 255, ignore=128).iou[-1])
    return scores


def photo_rows(folder):
    for scribbles, kind, grabcut in ("scribbles1", "sparse", 0.685), ("scribbles2", "detailed", 0.890):
        mean = float(np.mean(photo_scores(folder, scribbles)))
        yield Row(f"segment_image, IoU with {kind} strokes", f"{mean:.3f}", f"GrabCut's {grabcut:.3f}", mean > grabcut)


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
        target = (f"{TARGET_SECONDS * 1e3:.0f} ms", seconds <= TARGET_SECONDS) if name == "town" else ()
        yield Row(f"Stroke to new labels, {what}", f"{seconds * 1e3:.0f} ms", *target)
        seconds = best_seconds(lambda scene=scenes[name]: segment_cloud(*scene), repeats=2)
        yield Row(f"segment_cloud from nothing, {what}", f"{seconds * 1e3:.0f} ms")


def rows():
    yield from speed_rows()
    if folder := os.environ.get("LATTICESCOPE_DATA"):
        yield from accuracy_rows(folder)
        yield from photo_rows(folder)
    else:
        yield Row("segment_cloud, mIoU on real scans", "skipped: LATTICESCOPE_DATA is not set", f"{TARGET_MIOU:.2f}")
