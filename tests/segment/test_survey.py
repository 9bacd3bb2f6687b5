"""Correcting given labels, doubts, units, and models for the next tile."""

import json

import laspy
import numpy as np
import pyproj
import pytest
from numpy.testing import assert_array_equal

import latticescope as ls
from latticescope.io import CLOUDS, example_strokes, noticing
from latticescope.metrics import miou
from latticescope.operators import Stages
from latticescope.points.classes import PointClass, codes_of
from latticescope.points.units import unit_name
from latticescope.segment import SEGMENT_CLOUD
from latticescope.segment.doubts import uncertain_points
from latticescope.segment.model import StrokeModel

ROOF = (25.8, 31.2, 15.7)
FOOT = 0.3048


@pytest.fixture(scope="module")
def town():
    return CLOUDS["town"]()


@pytest.fixture(scope="module")
def truth(town):
    return town.fields["classification"]


@pytest.fixture(scope="module")
def strokes():
    return codes_of(*example_strokes("town"))


@pytest.fixture(scope="module")
def stages():
    return Stages()


@pytest.fixture(scope="module")
def house(town, truth):
    return (truth == 6) & (np.linalg.norm(town.xyz - ROOF, axis=1) < 4)


def dab(town, where, number):
    strokes, inside = np.zeros(len(town), int), np.flatnonzero(where)
    strokes[inside[np.linalg.norm(town.xyz[inside] - ROOF, axis=1).argsort()[:30]]] = number
    return strokes


def test_a_start_with_no_strokes_comes_back_point_for_point(town, truth, rng):
    start = np.where(rng.random(len(town)) < 0.01, 7, truth)
    assert_array_equal(ls.segment_cloud(town, 0 * truth, start=start), start)


def test_a_dab_corrects_its_patch_and_leaves_every_other_mistake(town, truth, house, stages, device):
    start = np.where(house | ((truth == 6) & (town.xyz[:, 0] < -20)), 5, truth)
    start[noise := np.flatnonzero(house)[::40]] = 7
    strokes = dab(town, start == 5, 6)
    labels = SEGMENT_CLOUD.run(town, strokes, start=start, stages=stages, device=device.NAME).labels
    assert np.mean(labels[house] == 6) > 0.9
    assert (labels[noise] == 7).all()
    assert_array_equal(labels[~house], start[~house])


def test_a_stroke_can_bring_a_class_that_the_start_lacks(town, truth, stages):
    cars = np.flatnonzero(truth == 1)
    distances = np.linalg.norm(town.xyz[cars] - town.xyz[cars[town.xyz[cars, 2].argmax()]], axis=1)
    strokes, start = np.zeros(len(town), int), np.where(truth == 1, 2, truth)
    strokes[cars[distances.argsort()[:15]]] = 64
    labels = SEGMENT_CLOUD.run(town, strokes, start=start, stages=stages).labels
    assert np.mean(labels[cars[distances < 1.5]] == 64) > 0.9
    assert np.mean(truth[labels == 64] == 1) > 0.9


def test_points_with_no_start_are_labelled_afresh(town, truth, strokes, stages):
    labels = SEGMENT_CLOUD.run(town, strokes, start=2 * (truth == 2), stages=stages).labels
    assert (labels[truth == 2] == 2).all()
    assert miou(truth, labels) > 0.9


def test_kept_points_keep_their_label_unless_they_are_painted(town, strokes, stages, house):
    plain, kept = (SEGMENT_CLOUD.run(town, strokes, keep=keep, stages=stages) for keep in (None, 9 * house))
    assert_array_equal(kept.labels, np.where(house & (strokes == 0), 9, plain.labels))
    assert (kept.confidence[house] == 1).all()


@pytest.mark.parametrize("classes", [1, 200])
def test_a_start_of_one_class_or_200_and_points_that_are_not_finite(rng, classes):
    xyz, start, strokes = rng.random((900, 3)), np.arange(900) % classes + 1, np.zeros(900, int)
    xyz[5] = np.nan
    assert_array_equal(ls.segment_cloud(xyz, strokes, start=start), start)
    strokes[:3] = 500, 1, 2
    labels = ls.segment_cloud(xyz, strokes, start=start)
    assert labels[[0, 1, 2, 5]].tolist() == [500, 1, 2, start[5]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"start": [1, 2]}, r"start must have shape \(3,\)"),
        ({"start": [1, -2, 0]}, "start must not be negative"),
        ({"start": [1, np.nan, 0]}, r"start\[1\] is NaN"),
        ({"start": [0, 0, 0]}, "no strokes"),
        ({"keep": [1]}, r"keep must have shape \(3,\)"),
    ],
)
def test_refuses_a_bad_start(given, message):
    with pytest.raises(ValueError, match=message):
        ls.segment_cloud(np.eye(3), [0, 0, 0], **given)


def test_the_first_doubt_is_the_mistake_in_a_file_s_classes(town, truth, house, stages):
    start = np.where(house, 2, truth)
    doubts = uncertain_points(SEGMENT_CLOUD.run(town, 0 * truth, start=start, stages=stages), 8)
    assert house[doubts[0]]
    gaps = np.linalg.norm(town.xyz[doubts, None] - town.xyz[doubts], axis=2)
    assert gaps[np.triu_indices(8, 1)].min() > 3
    settled = SEGMENT_CLOUD.run(town, 6 * house, start=start, stages=stages)
    assert not house[uncertain_points(settled)].any()


def test_strokes_do_not_pile_up_in_memory(town, strokes):
    stages, painted, used = Stages(), strokes.copy(), []
    for turn in range(6):
        painted[997 * turn] = 2
        SEGMENT_CLOUD.run(town, painted, stages=stages)
        used.append(stages.used_bytes)
    assert used[-1] < 1.001 * used[1]


def as_las(path, town, crs, metres):
    header = laspy.LasHeader(point_format=6, version="1.4")
    header.scales, header.offsets = 1e-3 / np.array(metres), [0, 0, 0]
    header.add_crs(pyproj.CRS(crs))
    scan = laspy.LasData(header)
    scan.X, scan.Y, scan.Z = np.rint(town.xyz * 1e3).astype(int).T
    scan.write(path)
    return ls.read_cloud(path)


@pytest.mark.parametrize(
    ("crs", "metres", "unit"),
    [
        ("EPSG:2222", [FOOT] * 3, "ft"),
        ("EPSG:2222+5703", [FOOT, FOOT, 1], "ft"),
        ("EPSG:26912+8228", [1, 1, FOOT], "m"),
    ],
    ids=["feet", "heights in metres", "heights in feet"],
)
def test_a_scan_in_feet_gets_the_labels_that_it_gets_in_metres(tmp_path, town, strokes, crs, metres, unit):
    metric, other = (
        as_las(tmp_path / "m.las", town, "EPSG:26912", [1] * 3),
        as_las(tmp_path / "f.las", town, crs, metres),
    )
    result = SEGMENT_CLOUD.run(metric, strokes)
    assert unit_name(other) == unit
    assert_array_equal(ls.segment_cloud(other, strokes), result.labels)
    model = StrokeModel.taught(metric, result)
    assert_array_equal(model.predict(other), model.predict(metric))


def part(cloud, rows):
    return ls.Cloud(cloud.xyz[rows], cloud.rgb[rows], {name: each[rows] for name, each in cloud.fields.items()})


@pytest.fixture(scope="module")
def model(town, strokes):
    west = part(town, rows := town.xyz[:, 0] < 5)
    classes = [PointClass(code, f"Class <{code}>", code) for code in (1, 2, 5, 6)]
    return StrokeModel.taught(west, SEGMENT_CLOUD.run(west, strokes[rows]), classes)


def test_a_saved_model_labels_the_next_tile_wherever_it_lies(tmp_path, town, model, device):
    east = part(town, town.xyz[:, 0] >= 5)
    model.save(tmp_path / "a.lsmodel")
    loaded = StrokeModel.load(tmp_path / "a.lsmodel")
    assert loaded.classes == model.classes
    moved = ls.Cloud(east.xyz[:, [1, 0, 2]] * [-1, 1, 1] + [7e5, 6e6, 90], east.rgb, east.fields)
    assert miou(east.fields["classification"], loaded.predict(moved, device=device.NAME)) > 0.85
    assert_array_equal(loaded.predict(east), model.predict(east))


def test_a_model_does_without_the_colour_and_fields_that_a_tile_lacks(town, model):
    east = part(town, town.xyz[:, 0] >= 5)
    bare = model.predict(ls.Cloud(east.xyz))
    assert miou(east.fields["classification"], bare) > 0.8
    blank = {name: np.zeros(len(east), int) for name in ("intensity", "return_number", "number_of_returns")}
    assert np.mean(model.predict(ls.Cloud(east.xyz, fields=blank)) == bare) > 0.9999


def test_one_class_makes_no_model(town, strokes, stages):
    with pytest.raises(ValueError, match="two classes"):
        StrokeModel.taught(town, SEGMENT_CLOUD.run(town, strokes == 2, stages=stages))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"format": "other"}, "not a model"),
        ({"voxel_metres": 0}, "damaged"),
        ({"classes": []}, "damaged"),
        ({"classifiers": []}, "damaged"),
        ({"smoothing": {"weight": 1}}, "damaged"),
    ],
)
def test_refuses_a_damaged_or_later_model(tmp_path, model, change, message):
    model.save(path := tmp_path / "a.lsmodel")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(OSError, match=message):
        StrokeModel.load(path)


def test_refuses_a_coefficient_that_would_overflow(tmp_path, model):
    model.save(path := tmp_path / "a.lsmodel")
    stored = json.loads(path.read_text())
    stored["classifiers"][0]["coefficients"][0][0] = 1e308
    path.write_text(json.dumps(stored))
    with pytest.raises(OSError, match="damaged"):
        StrokeModel.load(path)


def test_refuses_a_voxel_that_would_underflow(tmp_path, model):
    model.save(path := tmp_path / "a.lsmodel")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"voxel_metres": 1e-300}))
    with pytest.raises(OSError, match="damaged"):
        StrokeModel.load(path)


def test_a_model_tells_of_a_tile_that_is_far_sparser(town, strokes, stages):
    model = StrokeModel.taught(town, SEGMENT_CLOUD.run(town, strokes, stages=stages), stages=stages)
    corner = town.xyz[(town.xyz[:, :2] > 10).all(axis=1)]
    with noticing() as notices:
        model.predict(ls.Cloud(corner[::2]))
        assert notices == []
        model.predict(ls.Cloud(corner * 100))
    assert "another unit" in notices[0]
