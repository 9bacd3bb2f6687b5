"""The scripts of the workspaces that have topics."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import save_file

import latticescope as ls
from latticescope.gauss import race
from latticescope.io.pictures import write_png
from latticescope.io.profiles import linear_profile
from latticescope.lattice.basis import basis
from latticescope.tuning.search import search
from latticescope.tuning.verdict import judge
from latticescope_app.workspaces import workspaces
from latticescope_app.workspaces.dilation.studies import STUDIES
from latticescope_app.workspaces.lattice import studies
from latticescope_app.workspaces.methods.winners import contest
from tests.app.scripts.copying import Case
from tests.convolution.hub import with_no_hub
from tests.tuning import sets

COLUMNS = {"table": ("id", "y", "x", "z")}


def case_of(workspace, files, name):
    return Case(workspace, files.get(name, name), COLUMNS.get(name, ()))


def test_every_workspace_has_a_script():
    assert all(each.module("script") for each in workspaces().values())


@pytest.mark.parametrize("name", ["curve", "scatter", "portrait", "retina", "grey", "heights", "table"])
def test_lattice_signals(files, name):
    case = case_of("lattice", files, name)
    for topic, d in ("Signal", 2), ("Any d", 1), ("Any d", 6):
        study, script = case.run(topic=topic, dimensions=d, sigma_space=5, sigma_value=0.2, row=60)
        assert_allclose(script.positions, study.positions[:, :d])
        assert_allclose(script.result, ls.Lattice(study.positions[:, :d]).filter(study.signal.values), atol=1e-6)


def test_lattice_topics():
    case = Case("lattice", "curve")
    assert_array_equal(case.run(topic="Basis")[1].result, basis(2))
    for topic, space, d in ("Embedding", "d = 1", 1), ("Embedding", "d = 3", 3), ("One point", "d = 3", 2):
        study, script = case.run(topic=topic, space=space)
        assert_array_equal(script.result.weights, ls.locate(study.positions[[case.page.probe], :d]).weights)
    assert_allclose(case.run(topic="Kernel", free=1, p0=0.3, p1=-2)[1].result, studies.kernel(0.3, -2).lattice)
    for onto in "Samples", "Grid":
        study, script = case.run(topic="Convolution", onto=onto, reach=2, tap0=-3, tap5=2)
        assert_allclose(script.result, study.findings.result, atol=1e-6)


@pytest.mark.parametrize("name", ["clumps", "even", "chelsea", "grey", "table"])
def test_methods(files, name):
    outcome, script = case_of("methods", files, name).run(sigma=9, effort=2)
    assert script.result.keys() == outcome.comparison.entries.keys()
    for method, entry in outcome.comparison.entries.items():
        assert_allclose(script.result[method], entry.result, atol=1e-5)


@pytest.mark.parametrize("cell", [[1, 4], [2, 1], [5, 16]])
def test_the_winner_map_races_on_the_same_data(monkeypatch, cell):
    """A real race takes seconds, and gives other times on each run."""
    monkeypatch.setattr(race, "race", lambda positions, values, decibels: (positions, values))
    monkeypatch.setattr(race, "warm_up", lambda: None)
    _, script = Case("methods", "even").run(topic="Winner map", cell=cell)
    for ours, theirs in zip(script.result, contest(*cell), strict=True):
        assert_allclose(ours, theirs, atol=1e-4)


def check_picture(case, atol=1e-5, **changes):
    outcome, script = case.run(**changes)
    picture = STUDIES[changes["topic"]].picture(outcome.page, case.given, case.stages)
    assert_allclose(script.result.clip(0, 1), picture.clip(0, 1), atol=atol)
    return outcome, script


@pytest.mark.parametrize("name", ["colour", "grey", "heights"])
def test_dilation_pictures(files, name):
    case = Case("dilation", files[name])
    outcome, script = check_picture(case, topic="Stack", stack="B", b2_kind=1, b2_stride=2, channels=7)
    assert script.table[-1].operations == outcome.findings[1].costs[-1].operations
    check_picture(case, atol=1e-4, topic="Stack", show="Grain")
    check_picture(case, topic="Presets", preset="1-2-9", object="Cross", object_x=5)
    for module in "ASPP v2", "ASPP v3", "PSP":
        check_picture(case, topic="Context", module=module, aspp_rate=2, map_side=120 if module == "PSP" else 33)
    for method in STUDIES["Upsampling"].choices["up_method"]:
        check_picture(case, topic="Upsampling", up_method=method, up_factor=3, up_corners="Centres", up_kernel=5)


def test_dilation_on_a_large_sample_and_on_a_photo_with_a_profile(files, tmp_path):
    check_picture(Case("dilation", "retina"), topic="Context")
    write_png(tmp_path / "linear.png", (ls.read_image(files["colour"]) * 255).astype(np.uint8), linear_profile())
    check_picture(Case("dilation", tmp_path / "linear.png"), atol=0.01, topic="Stack")  # the window's has 8 bits


def test_dilation_tables(files):
    case = Case("dilation", files["colour"])
    outcome, script = case.run(topic="Gridding", grid_rate2=4, grid_kernel=2)
    assert_allclose(script.result / script.result.max(), outcome.findings.field.shares)
    outcome, script = case.run(topic="Arithmetic", sum_rate=2, sum_stride=2, x010=-7, w111=2.5)
    assert_allclose(script.result, outcome.findings.sums.outputs)
    with pytest.raises(ValueError, match="no output"):
        case.text(topic="Arithmetic", sum_rate=3, padding="VALID")
    outcome, script = case.run(topic="Shifts", shift_layers="Stride", shift_y=2)
    assert_allclose(script.result, STUDIES["Shifts"].table(outcome.page, case.given, case.stages)[1:], atol=1e-6)


def test_the_network_needs_its_weights(files, tmp_path, monkeypatch):
    with_no_hub(monkeypatch, tmp_path / "hub")
    case = Case("dilation", files["colour"])
    with pytest.raises(ValueError, match="no weights yet"):
        case.text(topic="Network")
    save_file(pytest.importorskip("tests.convolution.reference").random_tensors(), tmp_path / "model.safetensors")
    check_picture(case, atol=1e-4, topic="Network", net_folder=str(tmp_path), net_side=96, net_stride="16", net_stage=4)


@pytest.mark.parametrize("shape", ["Spiral", "Swiss roll", "Patches"])
def test_coding_on_a_shape(files, shape):
    case, changes = Case("coding", files["colour"]), {"shape": shape, "plane_atoms": 9, "plane_neighbours": 3}
    outcome, script = case.run(topic="Plane", point=[0.1, -0.4, 0.2], **changes)
    for name, code in outcome.findings.codes.items():
        codes, atoms = script.result[name]
        assert_allclose((codes @ atoms)[0], code.rebuilt, atol=1e-6)
        assert_allclose(np.sort(codes.data), np.sort(code.weights), atol=1e-5)
    outcome, script = case.run(topic="Function", waves=2, **changes)
    assert script.result == pytest.approx({name: fit.error for name, fit in outcome.findings.fits.items()}, rel=1e-3)
    outcome, script = case.run(topic="Codebook", **changes)
    for name, course in outcome.findings.courses.items():
        assert_allclose(script.result[name], course.losses, rtol=1e-4)


def test_coding_a_photo(files):
    case, changes = Case("coding", files["grey"]), {"atoms": 12, "descriptor": "HOG", "patch_size": 12}
    outcome, script = case.run(topic="Patch", coding="Sparse", **changes)
    assert_allclose(script.result.toarray(), outcome.findings.codes.toarray(), atol=1e-6)
    outcome, script = case.run(topic="Pyramid", shift=5, **changes)
    assert_allclose(script.result, outcome.findings.pooled[5], atol=1e-6)


def test_the_reports_on_a_classifier(files, tmp_path):
    case = Case("coding", files["colour"])
    changes = {"topic": "Classifier", "folder": str(sets.classes(tmp_path / "classes")), "atoms": 6, "patch_step": 16}
    outcome, script = case.run(report="Confusion", **changes)
    assert_array_equal(script.result, outcome.findings.scored.counts)
    for subject in "Held out", "Photo":
        outcome, script = case.run(report="Decision", subject=subject, example=2, **changes)
        assert_allclose(script.result.evidence, outcome.findings.decision.evidence, atol=1e-6)
    outcome, script = case.run(report="Compare", **changes)
    assert [each[:2] for each in script.result] == [each[:2] for each in outcome.findings.trials]
    outcome, script = case.run(report="Speed", **changes)
    for kernel, timings in outcome.findings.timings.items():
        assert [each[:2] for each in script.result[kernel]] == [each[:2] for each in timings]


def test_tuning_on_folders_and_from_a_study(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    case = Case("tune", "your folders")
    with pytest.raises(ValueError, match="Drop the folders"):
        case.text()
    for folder in sets.crf_folders(sets.flags(tmp_path, 13)).values():
        case.page = case.workspace.attach(case.page, case.given, "dropped", case.workspace.source_named(folder), None)
    changes = {"seed": 3, "held_out": 20, "dense_crf_weight": 2, "fixed": "dense_crf_iterations", "down": ""}
    outcome, script = case.run(topic="Pairs", **changes)
    assert script.problem.fingerprint == outcome.problem.fingerprint
    assert script.score == outcome.preview.scores[1]
    outcome, script = case.run(topic="Sweep", **changes)
    assert script.result.scores == case.workspace.complete(outcome, case.given, case.stages).swept.sweep.scores
    with pytest.raises(ValueError, match="no verdict"):
        case.text(topic="Verdict", **changes)
    outcome.study.parent.mkdir(parents=True)
    found, before = search(outcome.problem, outcome.study, 3), outcome.study.read_bytes()
    assert [each[:3] for each in case.run(topic="Search", **changes)[1].result.trials] == [e[:3] for e in found.trials]
    assert outcome.study.read_bytes() == before
    assert case.run(topic="Verdict", **changes)[1].result == judge(outcome.problem, found.best.settings)
    assert Case("tune", outcome.study).run()[1].result.trials == found.trials


def test_tuning_an_example():
    outcome, script = Case("tune", "noisy photos, generated").run(topic="Pairs")
    assert script.score == outcome.preview.scores[1]
