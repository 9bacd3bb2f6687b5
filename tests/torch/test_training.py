import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import latticescope as ls
from latticescope.io import CLOUDS
from latticescope.operators import Cancelled
from latticescope.torch import Job, Plan, TrainingProcess, job
from latticescope.torch.plan import checkpoint_path
from latticescope_app.cli import main
from tests.networks.untrained import SMALL, corner_of

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def block():
    return corner_of(CLOUDS["town"](), 25_000)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, block):
    monkeypatch.chdir(tmp_path)
    Path("scans").mkdir()
    ls.write_cloud("scans/block.las", block)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # these networks are too small to share
    yield
    torch.set_num_threads(threads)


def small_job(name="scalar", steps=6, **options):
    plan = Plan(steps=steps, batch=2, learning_rate=0.02, validations=2)
    return Job(Path("scans"), Path("model.safetensors"), SMALL[name], plan, crop_nodes=256, **options)


@pytest.mark.parametrize("name", ["vector", "2d3d"])
def test_learns_the_folders_classes(block, name):
    history = small_job(name, steps=80, credit="Generated").run()
    model = ls.load_model("model.safetensors")
    assert [each.step for each in history if each.miou is not None] == [40, 80]
    assert np.mean([each.loss for each in history[-10:]]) < np.mean([each.loss for each in history[:10]]) / 2
    assert (model.predict(block) == block.fields["classification"]).mean() > 0.9
    assert [each.code for each in model.description.classes] == np.unique(block.fields["classification"]).tolist()
    assert (model.description.credit, model.validation["miou"] >= history[-1].miou) == ("Generated", True)
    assert not checkpoint_path("model.safetensors").exists()


def test_a_resumed_run_ends_as_an_unbroken_one():
    def interrupt(progress):
        if progress.step == 5:
            raise Cancelled

    unbroken = replace(small_job(), output=Path("unbroken.safetensors")).run()
    with pytest.raises(Cancelled):
        small_job().run(interrupt)
    with pytest.raises(FileExistsError, match="unfinished run"):
        small_job().run()
    with pytest.raises(OSError, match="checkpoint of an unfinished run"):
        ls.load_model(checkpoint_path("model.safetensors"))
    with pytest.raises(ValueError, match=r"steps \(6 then, 7 now\)"):
        small_job(steps=7, resume=True).run()
    heard = []
    assert small_job(resume=True).run(heard.append) == heard == unbroken
    for name, weight in ls.load_model("unbroken.safetensors").weights.items():
        assert_array_equal(ls.load_model("model.safetensors").weights[name], weight)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_batches_made_ahead_are_those_made_in_turn(monkeypatch):
    from latticescope.torch import batches
    from latticescope.torch.folders import examples_of

    monkeypatch.setattr(batches, "_WORTH_PROCESSES", 0)
    monkeypatch.setattr(batches.cpu, "THREADS", 2)
    examples = examples_of(small_job())
    ahead, in_turn = (list(batches.batches(examples, Plan(4, 2, device=name), 2)) for name in ("cuda", "cpu"))
    assert len(ahead) == 3
    for first, second in zip(ahead, in_turn, strict=True):
        assert_array_equal(first.inputs.features, second.inputs.features)


def test_the_overlap_loss_counts_points_of_one_class():
    from latticescope.torch.scoring import overlap_loss

    logits = torch.tensor([[40.0, 0]] * 3)
    assert overlap_loss(logits, np.array([1, 2, 3])).item() == pytest.approx(1 - (6 / 7 + 5 / 6) / 2)


def test_held_out_labels_are_never_taught():
    from latticescope.torch.folders import examples_of

    (scene,) = examples_of(small_job()).scenes
    assert not (scene.taught.astype(bool) & scene.held_out.astype(bool)).any()
    assert 0.08 < scene.held_out.astype(bool).mean() < 0.2


def test_a_class_with_no_held_out_points_is_named(block):
    from latticescope.torch.folders import examples_of
    from latticescope.torch.trainer import train

    examples = examples_of(small_job())
    for each in examples.validation:
        each.allowed[each.allowed == 1] = 0
    last = train(examples, "model.safetensors", Plan(steps=1))[-1]
    assert f"mIoU leaves out {examples.description.classes[0].name}" in str(last)


def test_a_set_of_classes_costs_nothing_if_one_of_them_is_given():
    from latticescope.torch.scoring import loss_of, scores_of

    logits, weights = torch.tensor([[0.0, 30, 0], [0, 0, 0], [50, 0, 0]]), np.ones(3, np.float32)
    assert loss_of(logits, np.array([0b110, 0, 0]), weights).item() == pytest.approx(0, abs=1e-6)
    assert loss_of(logits, np.array([0, 0b110, 0]), weights).item() == pytest.approx(np.log(1.5))
    scores = scores_of(np.array([2, 0, 0, 1]), np.array([0b110, 0b110, 0b001, 0]), 3)
    assert scores.counts.tolist() == [[1, 0], [1, 0]]


def shape(kind, rng):
    points = rng.normal(size=(400, 3))
    if kind == "ring":
        points[:, :2] *= 4 / np.linalg.norm(points[:, :2], axis=1, keepdims=True)
        points += rng.normal(size=(400, 3)) * 0.1 - points * [0, 0, 0.8]
    else:
        points /= np.linalg.norm(points, ord=2 if kind == "ball" else np.inf, axis=1, keepdims=True)
    return ls.Cloud(points * rng.uniform(0.1, 10) + rng.normal(size=3) * 50)


def test_the_command_fits_a_classifier_to_subfolders(rng, capsys):
    kinds = ["ball", "box", "ring"]
    for kind in kinds:
        Path("shapes", kind).mkdir(parents=True)
        for number in range(7):
            ls.write_cloud(f"shapes/{kind}/{number}.ply", shape(kind, rng))
    assert main("train shapes shapes.safetensors --widths 16,32 --steps 80 --batch 4".split()) == 0  # noqa: SIM905
    printed = capsys.readouterr().out
    assert "step 80/80" in printed and "The task is classification" in printed
    model = ls.load_model("shapes.safetensors")
    right = [(model.predict(shape(kind, rng)) == code).all() for code, kind in enumerate(kinds, 1) for _ in range(7)]
    assert np.mean(right) > 0.9
    assert main(["segment", "shapes/ring/1.ply", "ring.npy", "--model", "shapes.safetensors"]) == 0
    assert capsys.readouterr().out.startswith("ring (")
    words = ["segment", "scans/block.las", "out.npy", "--model", "shapes.safetensors", "--overwrite"]
    assert main(words) == 0
    assert "keep their classes" in capsys.readouterr().err
    assert_array_equal(np.load("out.npy"), ls.read_cloud("scans/block.las").fields["classification"])
    assert main([*words, "--relabel-all"]) == 0
    assert len(np.unique(np.load("out.npy"))) == 1


@pytest.mark.parametrize("chosen", [False, True])
def test_labelled_scans_in_subfolders_are_segmented(block, capsys, chosen):
    for year, code in ("2023", 2), ("2024", 6):
        Path("two", year).mkdir(parents=True)
        ls.write_cloud(f"two/{year}/a.las", block, classification=np.full(len(block), code) if chosen else None)
    words = "train two m.safetensors --widths 16 --steps 1 --crop 200" + " --classes 2,6" * chosen
    assert main(words.split()) == 0
    assert "The task is segmentation" in capsys.readouterr().out
    assert ls.load_model("m.safetensors").description.task == "segmentation"


def test_a_models_own_codes_are_relabelled(block):
    own = block.fields["classification"]
    ls.write_cloud("scans/block.las", block, classification=np.where(own == 2, 20, 21), overwrite=True)
    small_job(steps=40).run()
    ls.write_cloud("new.las", block, classification=np.where(own == 6, 9, 21))
    assert main(["segment", "new.las", "out.npy", "--model", "model.safetensors"]) == 0
    labels = ls.load_model("model.safetensors").run(ls.read_cloud("new.las")).labels
    assert (labels[own != 6] == 20).any()
    assert_array_equal(np.load("out.npy"), np.where(own == 6, 9, labels))


def test_the_command_gathers_classes():
    words = "train scans model.safetensors --model splatnet --widths 16 --steps 2 --crop 200 --classes 2,6=6+1"
    assert main(words.split()) == 0
    assert main(["segment", "scans/block.las", "out.npy", "--model", "model.safetensors", "--relabel-all"]) == 0
    assert [each.name for each in ls.load_model("model.safetensors").description.classes] == ["Ground", "Building"]
    assert set(np.load("out.npy")) <= {2, 6}


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("nowhere m.safetensors", 1, "not a folder"),
        ("empty m.safetensors", 1, "holds no cloud"),
        ("bare m.safetensors", 1, "has no labels"),
        ("scans m.pt", 1, "must end in .safetensors"),
        ("scans m.safetensors --resume", 1, "to resume from"),
        ("scans m.safetensors --classes 2", 1, "two classes or more"),
        ("scans m.safetensors --classes 2,40", 1, "is of class 40"),
        ("scans m.safetensors --classes 2,x", 2, "whole numbers"),
        ("scans m.safetensors --widths 30", 2, "multiple of 16"),
        ("scans m.safetensors --steps 0", 2, "steps must be"),
        ("scans m.safetensors --voxel-size -1", 1, "positive number"),
        ("scans m.safetensors --task classification", 1, "a folder of clouds for each"),
    ],
)
def test_the_command_refuses_in_one_line(capsys, words, status, message):
    Path("empty").mkdir(), Path("bare").mkdir()
    ls.write_cloud("bare/points.ply", ls.Cloud(np.eye(3)))
    assert main(["train", *words.split()]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(Path().glob("m.*"))


def test_without_pytorch_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(job, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r"\./run train.*\.\[train\]"):
        small_job().run()


def follow(process, until):
    deadline = time.monotonic() + 300
    while process.running and not until() and time.monotonic() < deadline:
        process.poll(1)


def test_a_process_can_be_followed_stopped_and_resumed():
    long_job = replace(small_job(), plan=Plan(steps=120, batch=1, validations=6))
    first = TrainingProcess(long_job)
    follow(first, lambda: len(first.history) >= 20)
    first.stop()
    assert (first.running, first.finished, first.error) == (False, False, None)
    second = TrainingProcess(replace(long_job, resume=True))
    follow(second, lambda: False)
    assert (second.finished, second.error, second.fraction) == (True, None, 1)
    assert second.history[:20] == first.history[:20] and len(second.history) == 120
    assert ls.load_model(long_job.output).validation["iou"].keys() == second.history[-1].iou.keys()


def test_a_process_tells_why_it_failed():
    process = TrainingProcess(replace(small_job(), folder=Path("nowhere")))
    follow(process, lambda: False)
    assert (process.running, process.finished) == (False, False)
    assert "not a folder" in process.error
