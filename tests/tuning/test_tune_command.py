import csv
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import latticescope as ls
from latticescope.coding import load_classifier
from latticescope.io.pydensecrf import read_pydensecrf
from latticescope.tuning.study import read_study
from latticescope_app.cli import main
from tests.tuning.clusters import real_cluster, wait_until
from tests.tuning.sets import classes, crf_words, flags, scans


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return flags(tmp_path)


def test_a_search_exports_what_the_other_commands_take(folders, capsys):
    exports = ["--export", "a.toml", "--csv", "a.csv", "--python", "a.py", "--pydensecrf", "b.py"]
    (folders["images"] / "stray.png").write_bytes((folders["images"] / "Flag0.png").read_bytes())
    assert (
        main(["tune", "images", "a.study", *crf_words(folders), "--trials", "5", "--fix", "iterations=3", *exports])
        == 0
    )
    printed, best = capsys.readouterr(), read_study(Path("a.study"))[1].best
    assert "It helps" in printed.out or "It may not help" in printed.out
    assert "Left out stray.png" in printed.err
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert [each["iterations"] for each in rows] == ["3"] * 5
    assert float(rows[best.number]["miou"]) == best.score
    assert read_pydensecrf("b.py") == pytest.approx(best.settings)
    output = "logits/FLAG0_logits.npy"
    assert main(["segment", "images/Flag0.png", "out.npz", "--probabilities", output, "--settings", "a.toml"]) == 0
    expected = ls.dense_crf(
        np.moveaxis(np.load(output), 0, 2), ls.read_image("images/Flag0.png"), kind="logits", **best.settings
    )
    with np.load("out.npz") as stored:
        np.testing.assert_allclose(stored["prob"], expected, atol=1e-5)
    assert main(["tune", "a.study", "--trials", "6"]) == 0
    assert "Best of 6 trials" in capsys.readouterr().out
    assert main(["tune", "images", "b.study", *crf_words(folders), "--settings", "a.toml", "--trials", "1"]) == 0
    assert read_study(Path("b.study"))[1].trials[0][:3] == (0, best.settings, best.score)
    ls.write_image("images/Flag3.png", np.zeros((32, 40, 3)), overwrite=True)
    assert main(["tune", "a.study", "--trials", "7"]) == 1
    assert "Flag3.png have changed" in capsys.readouterr().err


def test_a_sweep_prints_its_map_and_draws_its_sheet(folders, capsys):
    words = "tune noisy --truth images --sweep sigma-space,sigma_color --steps 3 --contact-sheet a.png --export a.json"
    assert main(words.split()) == 0
    assert capsys.readouterr().out.count("dB") == 10
    assert ls.read_image("a.png").shape[1] > 3 * 256
    assert main(["filter", "noisy/flag0.png", "out.png", "--settings", "a.json"]) == 0
    before, after = (
        np.std(ls.read_image(each) - ls.read_image("images/Flag0.png")) for each in ("noisy/flag0.png", "out.png")
    )
    assert after < before / 3


@pytest.mark.parametrize(
    ("tuning", "using"),
    [
        ("noisy --truth images --filter nl-means --sweep strength", "filter noisy/flag0.png out.png"),
        ("noisy --truth images --filter custom --sweep sigma_x", "filter noisy/flag0.png out.png"),
        (
            "noisy --truth images --guide images --sweep sigma_space",
            "filter noisy/flag0.png out.png --guide images/Flag0.png",
        ),
        (
            "images --truth truth --strokes strokes --ignore 9 --sweep rounds",
            "segment images/Flag0.png out.png --strokes strokes/flag0.png",
        ),
        ("scans --truth clean --strokes marks --sweep weight", "segment scans/0.ply out.ply --strokes marks/0.npy"),
        ("scans --truth clean --operator bilateral_cloud --sweep sigma_value", "filter scans/0.ply out.ply"),
    ],
)
def test_each_command_takes_the_settings_of_its_operators(folders, tuning, using):
    scans(Path())
    assert main(["tune", *tuning.split(), "--steps", "2", "--export", "a.toml"]) == 0
    assert main([*using.split(), "--settings", "a.toml"]) == 0


def test_a_classifiers_settings_train_it(folders):
    classes(Path("classes"))
    assert (
        main(
            [
                "tune",
                "classes",
                "a.study",
                "--trials",
                "2",
                "--search",
                "cost",
                "--fix",
                "atoms=8",
                "--coding",
                "vq",
                "--export",
                "a.toml",
            ]
        )
        == 0
    )
    assert main(["train", "classes", "a.safetensors", "--settings", "a.toml"]) == 0
    recipe = load_classifier("a.safetensors").recipe
    assert (recipe.atoms, recipe.coding) == (8, "vq")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("empty a.study --truth truth", "empty holds no inputs"),
        ("nowhere a.study --truth truth", "nowhere is not a folder"),
        ("noisy a.study --truth coarse", "10 × 8"),
        ("images a.study --probabilities logits", "needs --truth"),
        ("images a.study --probabilities logits --truth truth --score psnr", "miou, accuracy"),
        ("images a.study --probabilities logits --truth truth --kind probabilities", "Try logits"),
        ("noisy --truth images", "Name a STUDY"),
        ("noisy a.png --truth images", ".study"),
        ("noisy a.study --truth images --fix sigma=3", "sigma_space, sigma_color"),
        ("noisy a.study --truth images --range sigma_space=9:2", "must rise"),
        ("noisy a.study --truth images --held-out 1", "share"),
        ("noisy a.study --truth images --held-out val.txt", "no file val.txt"),
        ("noisy a.study --truth images --trials 0", "at least 1"),
        ("noisy a.study --truth images --ignore 3", "does not apply"),
        ("noisy a.study --truth images --pydensecrf a.py", "dense CRF"),
        ("noisy a.study --truth images --csv nowhere/a.csv", "no folder"),
        ("a.study", "no study"),
    ],
)
def test_a_mistake_is_named_before_any_trial(folders, capsys, words, cause):
    Path("empty").mkdir()
    assert main(["tune", *words.split()]) in (1, 2)
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert not Path("a.study").exists()


def test_a_folder_of_inputs_and_truth_is_not_taken_for_classes(folders, capsys):
    assert main(["tune", ".", "a.study"]) == 2
    assert "--probabilities logits --strokes strokes --truth truth" in capsys.readouterr().err
    assert not Path("a.study").exists()


def trials_in(path):
    with suppress(FileNotFoundError):
        return len(read_study(path)[1].trials)
    return 0


def test_a_cluster_gives_the_local_results_though_a_worker_and_the_coordinator_are_killed(folders):
    pytest.importorskip("distributed")
    words, study = [*crf_words(folders), "--trials", "24"], Path("cluster.study")
    with real_cluster() as cluster:
        remote = ["tune", "images", str(study), *words, "--scheduler", cluster.address]
        with subprocess.Popen([sys.executable, "-m", "latticescope_app", *remote], stdout=subprocess.DEVNULL) as first:
            try:
                wait_until(lambda: trials_in(study) or first.poll() is not None)
                cluster.kill_worker()
                done = trials_in(study)
                wait_until(lambda: trials_in(study) > done + 4 or first.poll() is not None)
            finally:
                first.kill()
        assert 0 < trials_in(study) < 24
        assert main(remote) == 0
    assert main(["tune", "images", "local.study", *words]) == 0
    there, here = (read_study(each)[1] for each in (study, Path("local.study")))
    assert [each[:3] for each in there.trials] == [each[:3] for each in here.trials]
    assert there.verdict == here.verdict
