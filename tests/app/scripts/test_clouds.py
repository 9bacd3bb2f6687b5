"""The scripts of the Cloud workspace."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope import io
from latticescope.points.classes import PointClass, codes_of
from latticescope_app.document.page import Source
from latticescope_app.document.strokes import Strokes
from latticescope_app.workspaces.cloud import guards, start
from latticescope_app.workspaces.cloud.network.settings import INPUT, NETWORK
from tests.app.scripts.copying import AWKWARD, Case

pytestmark = pytest.mark.filterwarnings("ignore::latticescope.networks.UnlikeTrainingData")


def painted(case):
    order = case.given.cloud.xyz[:, 2].argsort()
    classes = PointClass(1, AWKWARD, 2), PointClass(2, "Roof", 6)
    case.page = replace(case.page, classes=classes, strokes=Strokes.from_classes({1: order[:90], 2: order[-40:]}))
    return case


def check_strokes(case, **changes):
    outcome, script = case.run(**changes)
    assert_array_equal(script.result, codes_of(outcome.segmentation.labels, outcome.page.classes))
    assert len(np.unique(script.result)) > 1
    return script


def test_strokes_on_a_table_with_assigned_columns_a_unit_and_a_lock(files):
    case = Case("cloud", files["table"], columns=("id", "y", "x", "z"))
    with pytest.raises(ValueError, match="Paint at least two classes"):
        case.text()
    locked = guards.with_lock(painted(case).page, 2, np.arange(case.given.count) % 7 == 0)
    script = check_strokes(case, unit="ft", weight=3, iterations=2, locked=locked)
    assert (script.result[::7] == 6).mean() > 0.9
    (saved,) = Path.cwd().iterdir()
    assert_array_equal(ls.read_cloud(saved).fields["classification"], script.result)


def test_strokes_from_each_kind_of_start(files, tmp_path):
    case, model = painted(Case("cloud", files["scan"])), tmp_path / f"{AWKWARD}.lsmodel"
    case.workspace.export(case.page, case.given, case.stages, model, overwrite=False)
    for name in "file", "splatnet":
        case.page = start.starting_from(case.page, name, case.given)
        assert 9 in check_strokes(case).result
    case.page = case.workspace.attach(case.page, case.given, "model", Source.of_file(model), case.stages)
    assert "StrokeModel" in check_strokes(case).text


@pytest.mark.parametrize("what", ["rgb", "xyz"])
def test_smoothing(files, what):
    outcome, script = Case("cloud", files["scan"]).run(task=1, smooth=what, smooth_space=3, smooth_value=0.3)
    assert_array_equal(getattr(script.result, what), getattr(outcome.cloud, what))


def run_network(case, name, **changes):
    case.page = replace(case.page, probe=123)
    outcome, script = case.run(network=NETWORK.parse(name), **changes)
    assert_array_equal(script.result, outcome.labelling.labels)
    return outcome, script


def test_the_topics_of_a_point_transformer_that_is_perturbed_and_shuffled(files):
    case, changes = Case("cloud", files["scan"]), {"k": 5, "position_in_values": 0, "shuffle": 1}
    outcome, script = run_network(case, "point-transformer", topic="Attention", block=2, **changes)
    assert_allclose(script.detail, case.explain(outcome).detail.attended.channel_weights)
    outcome, script = run_network(case, "point-transformer", topic="Sampling", colour="Features", **changes)
    assert_allclose(script.detail[: len(outcome.whole.first)], outcome.whole.first)
    assert_allclose(script.features, outcome.look.latent(outcome.layer))
    outcome, script = run_network(case, "point-transformer", topic="Receptive field", **changes)
    assert tuple(map(len, script.detail)) == case.explain(outcome).detail.counts
    (saved,) = Path.cwd().iterdir()
    assert (ls.read_cloud(saved).fields["classification"][::50] == 9).all()


def test_the_topics_of_splatnet(files):
    case = Case("cloud", files["scan"])
    outcome, script = run_network(case, "splatnet-2d3d", topic="Lattice", stage=3)
    assert script.detail.sigma == case.explain(outcome).detail.sigma
    outcome, script = run_network(case, "splatnet-2d3d", topic="Image")
    assert_array_equal(script.detail.labels, outcome.look.raster.labels)
    for place in range(len(INPUT.names)):
        changes = {"input": place, "by_colour": place < 2, "onto_others": place % 2, "sigma_position": 4}
        outcome, script = run_network(case, "splatnet", topic="Sandbox", **{k: int(v) for k, v in changes.items()})
        assert_allclose(script.detail, outcome.whole.output, atol=1e-4)


@pytest.mark.parametrize("has_colour", [True, False])
def test_the_four_kernels(tmp_path, has_colour):
    town = io.CLOUDS["town"]()
    rows = np.flatnonzero((abs(town.xyz[:, :2] - [25, 10]) < 12).all(1))
    xyz = np.vstack([town.xyz[rows], [[900, 900, 0]]])  # a stray, which is not in the middle
    ls.write_cloud(tmp_path / "site.ply", ls.Cloud(xyz, town.rgb[[*rows, 0]] if has_colour else None))
    case = Case("kernels", tmp_path / "site.ply")
    outcome, script = case.run(sigma_space=2, rate=3, layers=2, neighbours=4, block=2, channel=5)
    for weighing in case.explain(outcome).weighings:
        sources, weights = script.result[weighing.kernel.name]
        assert_array_equal(sources, weighing.sources)
        assert_allclose(weights, weighing.weights, atol=1e-6)


def test_a_result_from_the_gpu_is_repeated_there(files):
    case = painted(Case("cloud", files["scan"]))
    case.page = replace(case.page, resolved={"device": "cuda"})
    assert 'device="cuda"' in case.text()
