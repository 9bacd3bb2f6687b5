"""The shipped models, as a user meets them."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
import safetensors.numpy
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.io import CLOUDS
from latticescope.metrics import confusion
from latticescope.networks import MODELS, Inspection, Perturbation, Photo, UnlikeTrainingData, relabelled, weights
from latticescope.networks.model import FOLDER
from latticescope.networks.terrain import ground_level
from latticescope.operators import Cancelled, Stages, Watcher, watched
from tests.benchmarks import airborne
from tests.networks.untrained import rows_of

each_model = pytest.mark.parametrize("name", MODELS)
both_kinds = pytest.mark.parametrize("name", ["point-transformer", "splatnet-2d3d"])


def truth_of(cloud):
    codes = cloud.fields["classification"]
    return np.where(np.isin(codes, (3, 4)), 5, codes)


def test_the_shipped_models_are_small_and_carry_their_credit(shipped):
    assert sorted(path.stem for path in FOLDER.iterdir()) == sorted(MODELS)
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 20e6
    for description in (shipped(name).description for name in MODELS):
        assert [each.code for each in description.classes] == [2, 5, 6, 1]
        assert "IGN, LiDAR HD" in description.credit and "AHN" in description.credit


@each_model
def test_labels_the_generated_town_with_or_without_echoes(shipped, town, name):
    for cloud in town, ls.Cloud(town.xyz):
        other, ground, vegetation, building = confusion(truth_of(town), shipped(name).predict(cloud)).iou
        assert min(ground, building) > 0.95 and vegetation > 0.75 and other > 0.25


@pytest.mark.parametrize(("name", "least"), [("point-transformer", 0.77), ("splatnet", 0.70)])
def test_reaches_its_target_on_the_held_out_town(shipped, data, name, least):
    assert airborne.scores(shipped(name), data, "IGN town").miou >= least


@each_model
def test_scores_what_its_card_says_on_the_held_out_town(shipped, data, name):
    card = (Path(__file__).parents[2] / "docs/networks.md").read_text(encoding="utf-8")
    cells = next(line for line in card.splitlines() if line.startswith(f"| `{name}` |")).split("|")
    for fields, stated in (airborne.FIELDS, cells[6]), ((), cells[8]):
        assert airborne.scores(shipped(name), data, "IGN town", fields).miou == pytest.approx(float(stated), abs=0.005)


@each_model
def test_outputs_follow_shuffled_points_and_ignore_the_files_classes(shipped, block, rng, name):
    order = rng.permutation(len(block))
    shuffled = rows_of(block, order)
    shuffled.fields["classification"][:] = 9
    assert_allclose(shipped(name).run(shuffled).probabilities, shipped(name).run(block).probabilities[order], atol=1e-4)


@both_kinds
def test_the_origin_does_not_matter(shipped, block, name):
    moved = ls.Cloud(block.xyz + np.array([770_500.25, 6_277_550.5, 812]), block.rgb, block.fields)
    assert (shipped(name).predict(moved) == shipped(name).predict(block)).mean() > 0.998


@pytest.mark.parametrize(("crs", "version"), [("EPSG:2263", "1.2"), ("EPSG:2263+6360", "1.4")])
def test_a_survey_in_feet_is_measured_in_metres(shipped, block, tmp_path, crs, version):
    header = laspy.LasHeader(point_format=6 if version == "1.4" else 1, version=version)
    header.add_crs(pyproj.CRS(crs))
    header.scales = np.full(3, 1e-4)
    scan = laspy.LasData(header)
    scan.xyz = block.xyz * 3937 / 1200
    scan.write(tmp_path / "feet.las")
    in_feet, in_metres = (
        shipped("splatnet").run(each) for each in (ls.read_cloud(tmp_path / "feet.las"), ls.Cloud(block.xyz))
    )
    assert_allclose(in_feet.layout.survey.frame.voxel, 0.5 * 3937 / 1200)
    assert (in_feet.labels == in_metres.labels).mean() > 0.995


@each_model
def test_tiles_leave_no_seams(shipped, town, name):
    whole, tiled = shipped(name).run(town), shipped(name).run(town, tile_nodes=20_000)
    assert len(tiled.layout.tiles) == 4
    assert max(len(tile.rows) for tile in tiled.layout.tiles) < 0.7 * len(whole.beliefs)
    assert_array_equal(
        np.sort(np.concatenate([tile.rows[tile.core] for tile in tiled.layout.tiles])), range(len(whole.beliefs))
    )
    assert (whole.labels == tiled.labels).mean() > 0.999
    assert np.quantile(np.abs(whole.beliefs - tiled.beliefs), 0.999) < 0.03
    if whole.pixel_classes is not None:
        assert (whole.pixel_classes == tiled.pixel_classes).mean() > 0.999


@both_kinds
def test_reports_progress_and_can_be_cancelled(shipped, town, name):
    heard = []

    def hear(step, fraction):
        heard.append((step, fraction))
        if (step, fraction) == ("Running the network", 0.25):
            watcher.cancelled.set()

    with watched(watcher := Watcher(hear)), pytest.raises(Cancelled):
        shipped(name).run(town, tile_nodes=20_000, smoothing=1)
    assert heard[0] == ("Thinning the cloud", 0)
    assert heard[-2:] == [("Running the network", 0), ("Running the network", 0.25)]


@each_model
def test_odd_clouds_get_a_right_result(shipped, block, rng, name):
    run = shipped(name).run
    for xyz in [[1, 2, 3]], rng.random((5, 3)) * 4, np.ones((500, 3)), np.outer(np.arange(300), [0, 0, 0.2]):
        prediction = run(ls.Cloud(xyz))
        assert_allclose(prediction.probabilities.sum(axis=1), 1, atol=1e-5)
        assert "unlike" in prediction.notice
    assert (run(ls.Cloud(rng.random((20_000, 3)) * [40, 40, 0])).labels == 2).all()
    twice = run(rows_of(block, np.tile(np.arange(len(block)), 2))).labels.reshape(2, -1)
    assert_array_equal(*twice)
    assert (twice[0] == run(block).labels).mean() > 0.995


@each_model
def test_strays_and_points_that_are_not_finite_leave_the_rest_alone(shipped, block, name):
    xyz = block.xyz.copy()
    xyz[:5] = [np.nan, 0, 0], [0, np.inf, 0], [1e30, 0, 0], [3, 2, -300], [4e4, -2e4, 900]
    labels, usual = (shipped(name).run(ls.Cloud(each)).labels for each in (xyz, block.xyz))
    assert labels[:2].tolist() == [0, 0]
    assert (labels == usual).mean() > 0.98
    with pytest.raises(ValueError, match="no point with finite"):
        shipped(name).predict(np.full((3, 3), np.nan))


def test_the_ground_is_found_on_a_hillside_and_beside_a_ditch(town, rng):
    xyz, ground = (town.xyz * 2).astype(np.float32), truth_of(town) == 2
    xyz[:, 2] += 0.6 * xyz[:, 0]
    assert np.quantile(np.abs(xyz[:, 2] - ground_level(xyz))[ground], 0.9) < 0.5
    field = (rng.random((40_000, 3)) * [200, 200, 0]).astype(np.float32)
    field[np.abs(field[:, :2] - 100).max(axis=1) < 8, 2] = -4
    assert np.quantile(np.abs(field[:, 2] - ground_level(field)), 0.95) < 0.1


@pytest.mark.parametrize(("count", "depths"), [(100, (5, 20)), (40, (1, 4))])
def test_low_noise_does_not_cost_the_ground(shipped, block, rng, count, depths):
    xyz, ground = block.xyz.copy(), truth_of(block) == 2
    noise = rng.choice(np.flatnonzero(ground), count, replace=False)
    xyz[noise, 2] -= rng.uniform(*depths, count)
    ground[noise] = False
    noisy, clean = (shipped("point-transformer").run(ls.Cloud(each)).labels[ground] == 2 for each in (xyz, block.xyz))
    assert noisy.mean() > clean.mean() - 0.01


def test_withheld_points_play_no_part(shipped, block):
    model, xyz = shipped("splatnet"), np.vstack([block.xyz, block.xyz[::2] - [0, 0, 8]])
    withheld = np.arange(len(xyz)) >= len(block)
    prediction = model.run(ls.Cloud(xyz, fields={"withheld": withheld}))
    assert_array_equal(prediction.probabilities[~withheld], model.run(ls.Cloud(block.xyz)).probabilities)
    assert prediction.labels.all()
    with pytest.raises(ValueError, match="is withheld"):
        model.run(ls.Cloud(xyz, fields={"withheld": np.ones(len(xyz), bool)}))


def test_a_river_with_few_returns_is_not_taken_for_a_scanner_on_the_ground(shipped, rng):
    land, river = rng.uniform(0, [24, 60, 1], (70_000, 3)), rng.uniform([24, 0, 0], [60, 60, 0], (8_000, 3))
    assert shipped("splatnet").run(ls.Cloud(np.vstack([land, river]))).notice is None


def test_a_cloud_unlike_the_training_data_is_told_so(shipped, town, rng):
    model, bearings, ranges = shipped("splatnet"), rng.uniform(0, 7, 50_000), 2 / np.tan(rng.uniform(0.03, 0.5, 50_000))
    from_a_car = np.column_stack([ranges * np.cos(bearings), ranges * np.sin(bearings), 0 * ranges])
    cases = {"m across": CLOUDS["motorcycle"]().xyz[::20], "crowd": from_a_car, "not in metres": town.xyz[::9] * 1000}
    cases |= {"z may not be up": town.xyz[::3, [0, 2, 1]], "in one spot": np.ones((5, 3))}
    for reason, xyz in cases.items():
        with pytest.warns(UnlikeTrainingData, match=f"unlike the airborne scans.*{reason}"):
            model.predict(xyz)


def test_real_tabletops_and_cars_scans_are_told_so(shipped, data):
    for pattern in "mosd_tabletop/test*.npz", "semantickitti/*.npz":
        notices = [
            shipped("splatnet").run(ls.Cloud(np.load(path)["xyz"])).notice
            for path in (data / "clouds/labelled").glob(pattern)
        ]
        assert notices and all(notices)


def test_a_registered_photo_labels_its_pixels_and_informs_the_points(shipped, block):
    model = shipped("splatnet-2d3d")
    overhead = Inspection(model.run(block))
    xyz = np.where(overhead.raster.nodes[..., None] < 0, np.nan, overhead.positions(overhead.raster.nodes))
    bare = ls.Cloud(block.xyz)
    with_photo = model.run(bare, photo=Photo((overhead.raster.image * 255).astype(np.uint8), xyz))
    assert np.abs(with_photo.beliefs - model.run(bare).beliefs).max() > 0.01
    assert (Inspection(with_photo).raster.labels == overhead.raster.labels).mean() > 0.93
    corner = np.where(np.arange(len(xyz))[:, None, None] < 3, xyz, np.nan)
    tiled = model.run(
        ls.Cloud(np.vstack([block.xyz, block.xyz + 300])), photo=Photo(overhead.raster.image, corner), tile_nodes=9000
    )
    assert (tiled.labels[: len(block)] == with_photo.labels).mean() > 0.9


def test_a_perturbation_redoes_only_the_network(shipped, block):
    model, stages = shipped("point-transformer"), Stages()
    usual, changed = (model.run(block, stages=stages, keep=True, perturbation=Perturbation(k=k)) for k in (None, 2))
    assert changed.kept.inputs is usual.kept.inputs
    assert (changed.labels != usual.labels).any()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("splatnet", {"perturbation": Perturbation(k=3)}, "Only a Point Transformer"),
        ("splatnet", {"photo": Photo(np.zeros((2, 2, 3)), np.zeros((2, 2, 3)))}, "Only SPLATNet 2D-3D"),
        ("splatnet-2d3d", {"photo": Photo(np.zeros((2, 2, 3)), np.zeros((2, 3, 3)))}, r"both be \(H, W, 3\)"),
        ("splatnet", {"smoothing": np.nan}, "smoothing must be"),
        ("splatnet", {"device": "tpu"}, "device must be"),
    ],
)
def test_names_bad_options(shipped, name, options, message):
    with pytest.raises(ValueError, match=message):
        shipped(name).predict(np.eye(3), **options)


def test_relabelling_keeps_what_the_network_cannot_know():
    own = np.array([0, 1, 2, 3, 4, 4, 6, 7, 9, 64, 2, 2], np.uint8)
    xyz, labels = np.zeros((12, 3)), np.array([2, 6, 1, 5, 5, 6, 5, 2, 2, 6, 6, 0], np.uint8)
    xyz[11] = np.nan
    cloud = ls.Cloud(xyz, fields={"classification": own, "withheld": np.arange(12) == 10})
    assert relabelled(cloud, labels).tolist() == [2, 6, 1, 3, 4, 6, 5, 7, 9, 64, 2, 2]
    assert relabelled(cloud, labels, everything=True).tolist() == [*labels[:10], 2, 2]
    assert_array_equal(relabelled(ls.Cloud(xyz), labels), labels)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: b"", "damaged"),
        (lambda whole: whole[: len(whole) // 2], "damaged"),
        (lambda whole: whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], "checksum"),
        (lambda whole: whole.replace(b"Ground", b"Grouse"), "checksum"),
        (lambda whole: pickle.dumps({"weight": 1}), "not a safetensors file"),
        (lambda whole: safetensors.numpy.save({"weight": np.zeros(3)}), "no LatticeScope model"),
    ],
)
def test_a_damaged_file_is_one_clear_error(tmp_path, damage, message):
    (path := tmp_path / "model.safetensors").write_bytes(damage((FOLDER / "splatnet.safetensors").read_bytes()))
    with pytest.raises(OSError, match=f"model.safetensors.*{message}"):
        ls.load_model(path)


def test_files_that_do_not_fit_are_refused(tmp_path):
    tensors, header = weights.read_tensors(FOLDER / "splatnet.safetensors")

    def load(tensors, header):
        weights.write_tensors(tmp_path / "model.safetensors", tensors, header, overwrite=True)
        return ls.load_model(tmp_path / "model.safetensors")

    with pytest.raises(OSError, match="format 2, not 1"):
        load(tensors, header | {"format": 2})
    with pytest.raises(OSError, match="settings are damaged"):
        load(tensors, json.loads(json.dumps(header).replace('"stem_width": 32', '"stem_width": 33')))
    with pytest.raises(OSError, match="not finite"):
        load(tensors | {"logits.bias": np.full(4, np.nan)}, header)
    with pytest.raises(ValueError, match=r"need logits\.bias of shape \(4,\)"):
        load(tensors | {"logits.bias": np.zeros(5)}, header).predict(np.eye(3))
    with pytest.raises(ValueError, match=r"no model 'splat'.*splatnet-2d3d"):
        ls.load_model("splat")
    with pytest.raises(FileNotFoundError, match="no such file"):
        ls.load_model(tmp_path / "absent.safetensors")


def test_predicting_needs_no_pytorch():
    script = """if True:
        import sys
        sys.modules["torch"] = None
        import latticescope as ls, latticescope.torch
        print(ls.load_model("point-transformer").run(ls.Cloud([[0, 0, 0]])).labels.shape)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == "(1,)", done.stderr
