import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import latticescope as ls
from latticescope.coding import load_classifier
from latticescope.torch import Job
from latticescope_app.cli import main
from tests.coding.samples import write_classes

NAMES = {"checks": "=1+1", "rings": "Ringe, grün"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_classes(Path("photos"), 8, names=NAMES)


def run(capsys, words, status=0):
    assert main(words.split()) == status
    return capsys.readouterr()


def test_train_then_classify(capsys):
    Path("photos/README.txt").write_text("Three classes")
    Path("photos/stripes/IMG_1.CR2").write_text("raw")
    said = run(capsys, "train photos m.safetensors --atoms 32 --coding Sparse --sparsity 0,2").out
    assert "24 images of 3 classes. Left out 1 file of another type: .cr2." in said
    assert "on 24 images, by cross-validation" in said
    assert load_classifier("m.safetensors").recipe[1:3] == ("sparse", "dictionary")
    write_classes(Path("new"), 2, seed=1, names=NAMES)
    said = run(capsys, "classify m.safetensors new")
    assert [label == Path(path).parent.name for path, label in csv.reader(said.out.splitlines(), delimiter="\t")] == [
        True
    ] * 6
    assert said.err == "100.0% of 6 match their folders.\n"
    assert "already exists" in run(capsys, "train photos m.safetensors", 1).err


def test_classify_names_what_it_cannot_use_and_keeps_text_as_text(capsys):
    run(capsys, "train photos m.safetensors --atoms 32")
    shutil.copy("photos/=1+1/0.png", "@home.png")
    ls.write_image("tiny.png", np.eye(9))
    errors = run(capsys, "classify m.safetensors tiny.png @home.png gone.png --csv out.csv", 1).err.splitlines()
    assert "tiny.png" in errors[0]
    assert "smaller than a patch" in errors[0]
    assert "no such file" in errors[1]
    header, row = csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert header == ["image", "label", "'=1+1", "Ringe, grün", "stripes"]
    assert row[:2] == ["'@home.png", "'=1+1"]
    assert float(row[2]) > 0 > float(row[3])
    assert "already exists" in run(capsys, "classify m.safetensors @home.png --csv out.csv", 1).err


def test_a_split_folder_is_scored_on_its_test_images(capsys):
    write_classes(Path("set/train"), 4), write_classes(Path("set/test"), 2, seed=1)
    Path("set/train/lone").mkdir()
    ls.write_image("set/train/lone/eye.png", np.eye(40))
    said = run(capsys, "train set m.safetensors --atoms 32").out
    assert "13 images of 4 classes" in said
    assert "on 6 held-out images" in said
    assert "seldom be recognised: lone." in said


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("photos m.pkl", 1, ".safetensors"),
        ("photos m.safetensors --steps 3", 2, "--steps applies only to clouds"),
        ("photos m.safetensors --atoms 4", 2, "5 neighbours from 4 atoms"),
        ("photos m.safetensors --atoms many", 2, "--atoms must be a number"),
        ("photos m.safetensors --atoms 8000", 1, "need as many patches"),
        ("photos/stripes m.safetensors", 1, "each of two or more classes"),
        ("nowhere m.safetensors --coding vq", 1, "not a folder"),
    ],
)
def test_train_refuses_in_one_line(capsys, words, status, message):
    (line,) = run(capsys, f"train {words}", status).err.splitlines()
    assert message in line
    assert not list(Path().glob("m.*"))


def test_previews_beside_clouds_do_not_make_it_an_image_folder(monkeypatch):
    ls.write_cloud("photos/points.ply", ls.Cloud(np.eye(3)))
    jobs = []
    monkeypatch.setattr(Job, "run", lambda job, *_: jobs.append(job))
    assert main(["train", "photos", "m.safetensors"]) == 0
    assert [job.folder.name for job in jobs] == ["photos"]
