import shutil
import sqlite3
from contextlib import closing
from contextvars import ContextVar
from dataclasses import replace

import numpy as np
import pytest

import latticescope as ls
from latticescope.backend import cpu
from latticescope.metrics import miou
from latticescope.operators import Cancelled, Stages, resolve
from latticescope.operators.arrays import as_unit_floats
from latticescope.segment import crf
from latticescope.tuning.cases import Case
from latticescope.tuning.collection import collect
from latticescope.tuning.evaluation import Bench
from latticescope.tuning.exports import python_script
from latticescope.tuning.folding import folded_unary, refined_labels
from latticescope.tuning.pictures import thumbnail
from latticescope.tuning.problem import Problem
from latticescope.tuning.search import search
from latticescope.tuning.study import read_study, writing_study
from latticescope.tuning.sweep import sweep
from latticescope.tuning.tasks import TASKS
from latticescope.tuning.verdict import judge
from tests.tuning.sets import classes, crf_folders, flags, scans


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("sets")
    return flags(root) | scans(root) | {"classes": classes(root / "classes")}


@pytest.fixture(scope="module")
def problem(folders):
    return Problem("crf", collect("crf", crf_folders(folders)).split().items)


def plain(findings):
    return [each[:3] for each in findings.trials], findings.verdict


def direct_miou(items, settings):
    found = [
        ls.dense_crf(np.moveaxis(np.load(output), 0, 2), ls.read_image(photo), kind="logits", **settings).argmax(2)
        for photo, output, _ in (each.paths for each in items)
    ]
    return miou([ls.read_labels(each.paths[2]) for each in items], found, ignore=255)


def test_a_search_scores_what_the_library_gives_and_is_judged_on_the_rest(problem, tmp_path):
    found = search(problem, tmp_path / "a ?#%.study", 12)
    assert found.trials[0].settings == {each.name: each.default for each in crf.PARAMETERS}
    assert len({each.settings["temperature"] for each in found.trials}) == 12
    for trial in found.trials[::5]:
        assert trial.score == pytest.approx(direct_miou(problem.searched_items, trial.settings))
    assert found.verdict.scores["Tuned"].value == pytest.approx(direct_miou(problem.held_out, found.best.settings))
    assert found.verdict.scores["Nothing"].value == pytest.approx(direct_miou(problem.held_out, {"iterations": 0}))
    assert found.verdict.gains["Nothing"].value > 0.3
    assert sum(found.importance.values()) == pytest.approx(1)
    assert read_study(tmp_path / "a ?#%.study")[1] == found
    assert [each.name for each in tmp_path.iterdir()] == ["a ?#%.study"]


def test_stopping_anywhere_changes_no_trial(problem, tmp_path):
    def stop(trial):
        if trial.number in (1, 17):
            raise Cancelled

    for _ in range(2):
        with pytest.raises(Cancelled):
            search(problem, tmp_path / "a.study", 21, on_trial=stop)
    assert len(search(problem, tmp_path / "a.study", 19).trials) == 19
    assert plain(search(problem, tmp_path / "a.study", 23)) == plain(search(problem, tmp_path / "b.study", 23))


def test_a_round_builds_each_items_lattice_once(problem, tmp_path, monkeypatch):
    """On one thread: a second that overtakes the first by a whole trial would build what is not yet remembered."""
    monkeypatch.setattr(cpu, "_threads", ContextVar("threads", default=1))
    built, build = [], crf.appearance_of
    judge(problem, problem.first)  # the first use of an operator is rehearsed
    monkeypatch.setattr(crf, "appearance_of", lambda *given: built.append(given) or build(*given))
    search(replace(problem, items=problem.searched_items), tmp_path / "a.study", 8, bench=Bench(stages=Stages()))
    assert len(built) == 2 * len(problem.searched_items)


def test_it_can_say_that_the_crf_does_not_help(tmp_path):
    problem = Problem("crf", collect("crf", crf_folders(flags(tmp_path, is_perfect=True))).split().items)
    verdict = judge(problem, problem.first | {"sigma_smooth": 20, "weight_smooth": 30})
    assert verdict.headline == "It does not help"
    assert len(verdict.regressions) == 2
    assert verdict.changes[0].after <= verdict.changes[1].after < verdict.changes[1].before == 1


def test_a_study_follows_its_files_and_refuses_others(problem, folders, tmp_path):
    path, moved = tmp_path / "a.study", {role: tmp_path / role for role in ("inputs", "outputs", "truth")}
    search(problem, path, 1)
    for role, folder in crf_folders(folders).items():
        shutil.copytree(folder, moved[role])
    assert len(search(replace(problem, items=collect("crf", moved).split().items), path, 2).trials) == 2
    np.save(moved["outputs"] / "FLAG0_logits.npy", np.load(moved["outputs"] / "FLAG1_logits.npy"))
    others = {
        "other data": replace(problem, items=collect("crf", moved).split().items),
        "another split": replace(problem, items=collect("crf", crf_folders(folders)).split(0.5).items),
        "another score": replace(problem, score_name="accuracy"),
        "other ranges": replace(problem, ranges={"weight": (1, 2)}),
    }
    for cause, other in others.items():
        with pytest.raises(ValueError, match=cause):
            search(other, path, 3)
    assert len(search(problem, path, 1, overwrite=True).trials) == 2
    assert len(search(others["other data"], path, 1, overwrite=True).trials) == 1


def test_only_a_free_study_of_a_known_version_is_opened(problem, tmp_path):
    path = tmp_path / "a.study"
    with writing_study(path, problem), pytest.raises(OSError, match="Another search"):
        search(problem, path, 1)
    for statement, cause in ("user_version = 2", "version 2"), ("application_id = 0", "not a LatticeScope study"):
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"PRAGMA {statement}")
        before = path.read_bytes()
        with pytest.raises(OSError, match=cause):
            search(problem, path, 1)
        assert path.read_bytes() == before


def test_a_sweep_scores_each_cell_on_either_device(problem, device):
    swept = sweep(problem, ["weight", "iterations"], {"weight_smooth": 0}, steps=3, bench=Bench(device=device.NAME))
    assert swept.axes == {"weight": [0, 15, 30], "iterations": [0, 15, 30]}
    assert swept.scores[:4] == [swept.nothing] * 4
    assert swept.cells[5] == problem.first | {"weight_smooth": 0, "weight": 30, "iterations": 15}
    assert swept.scores[5] == pytest.approx(direct_miou(problem.searched_items, swept.cells[5]), abs=2e-3)


FOLDERS = {
    "crf": "images logits truth",
    "strokes": "images strokes truth",
    "cloud-strokes": "scans marks clean",
    "cloud-colours": "scans clean",
    "joint": "noisy images images",
    "upsample": "coarse images images",
    "saliency": "images objects",
}


@pytest.mark.parametrize("name", [name for name, task in TASKS.items() if not task.learns])
def test_every_operator_is_tuned_and_its_python_gives_the_same(name, folders, tmp_path):
    task = TASKS[name]
    found = collect(
        name, dict(zip(task.roles, map(folders.get, FOLDERS.get(name, "noisy images").split()), strict=True))
    )
    assert not found.left_over
    problem = Problem(name, replace(found, items=found.items[:3]).split().items, task.scores[-1])
    findings = search(problem, tmp_path / "a.study", 3)
    assert len(findings.scored) == 3
    assert findings.verdict.settings == findings.best.settings
    settings, defined = findings.trials[2].settings, {}
    exec(python_script(problem, settings), defined)
    case, result = Bench().result(problem, problem.items[0], settings)
    inputs = (np.load(problem.items[0].paths[1]), case.subject) if name == "crf" else case.inputs
    own = defined["tuned"](*inputs[: len(task.roles) - 1], *[case.keywords.get("guide")] * (name == "joint"))
    own = own.argmax(2) if name == "crf" else (own > 0.5) * 1 if name == "saliency" else getattr(own, "rgb", own)
    np.testing.assert_allclose(case.comparable(as_unit_floats(own) if "colours" in name else own), result, atol=1e-5)
    assert thumbnail(problem, problem.items[0], settings, Bench()).std() > 0


@pytest.mark.parametrize("kind", ["logits", "probabilities", "labels"])
def test_a_crfs_python_takes_outputs_as_small_as_they_were_saved(kind, tmp_path):
    folders, defined = crf_folders(flags(tmp_path, 1)), {}
    (path,) = folders["outputs"].iterdir()
    logits = np.load(path)[:, ::2, ::2]
    odds = np.moveaxis(np.exp(logits) / np.exp(logits).sum(axis=0), 0, 2)
    np.save(path, {"logits": logits, "probabilities": odds, "labels": logits.argmax(axis=0)}[kind])
    problem, settings = Problem("crf", collect("crf", folders).items), resolve(crf.PARAMETERS, {"weight": 1})
    exec(python_script(problem, settings), defined)
    case, result = Bench().result(problem, problem.items[0], settings)
    np.testing.assert_array_equal(defined["tuned"](np.load(path), case.subject).argmax(2), result)


def test_a_classifier_is_tuned_and_a_refused_trial_is_only_a_failure(folders, tmp_path):
    items = collect("coding", {"inputs": folders["classes"]}).split().items
    problem = Problem("coding", items, fixed={"patch_size": 16}, ranges={"atoms": (8, 16)}, start={"neighbours": 17})
    found = search(problem, tmp_path / "a.study", 8)
    assert "17 neighbours" in found.trials[0].trouble
    assert found.verdict.scores["Nothing"].value == pytest.approx(1 / 3)
    defined = {}
    exec(python_script(problem, found.best.settings), defined)
    known, new = (
        [[each.paths[0] for each in some], [each.label for each in some]]
        for some in (problem.searched_items, problem.held_out)
    )
    assert defined["tuned"](*known).score(*new) == pytest.approx(found.verdict.scores["Tuned"].value)


@pytest.mark.parametrize(("temperature", "weight", "faint"), [(0.3, 1, 0), (10, 1, 0), (1, 12, 0), (1, 12, 1e-3)])
def test_leaving_out_the_classes_that_a_photo_lacks_changes_no_label(rng, temperature, weight, faint):
    odds = faint * rng.random((40, 50, 21), np.float32)
    odds[..., [2, 7, 8, 20]] = np.exp(crf.fitted(rng.normal(0, 2, (10, 12, 4)), (40, 50), "logits"))
    odds /= odds.sum(axis=2, keepdims=True)
    image, keywords = rng.random((40, 50, 3), np.float32), {"kind": "probabilities", "confidence": 0.7, "unknown": -1}
    settings = resolve(crf.PARAMETERS, {"temperature": temperature, "weight": weight, "weight_smooth": weight})
    whole = ls.dense_crf(odds, image, **settings).argmax(2)
    case = Case((odds, image), image, whole, whole, keywords=keywords)
    assert np.mean(refined_labels(case, settings, Stages(), "cpu") == whole) > 0.999
    assert np.mean(whole == odds.argmax(2)) < 0.999
    assert folded_unary(odds, (40, 50), tuple(keywords.items())).folded == (0 if faint else 17)
