"""`latticescope segment` on images."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import latticescope as ls
from latticescope.io.masks import read_mask
from latticescope.io.pydensecrf import read_pydensecrf
from latticescope.metrics import miou
from latticescope.operators import Stages
from latticescope.segment import fitted
from latticescope_app.cli import main
from latticescope_app.document.files import save_document
from latticescope_app.document.page import Document, Source
from latticescope_app.workspaces import workspaces

pytestmark = pytest.mark.usefixtures("flag")


def segment(arguments):
    assert main(["segment", "flag.png", *arguments.split()]) == 0


def expected(**parameters):
    logits = fitted(np.moveaxis(np.load("logits.npy"), 0, 2), (60, 90), "logits")
    return ls.dense_crf(logits, ls.read_image("flag.png"), kind="logits", **parameters)


def test_it_writes_the_engine_s_probabilities_and_prints_the_scores(capsys):
    segment("out.npz --probabilities logits.npy --weight 1 --temperature 0,5 --truth truth.png --names names.txt")
    assert_allclose(np.load("out.npz")["prob"], found := expected(weight=1, temperature=0.5), atol=1e-6)
    lines = {line.split()[0]: line.split()[1:] for line in capsys.readouterr().out.splitlines()}
    truth = ls.read_labels("truth.png")
    scores = (miou(truth, each.argmax(2), ignore=255) for each in (expected(iterations=0), found))
    assert lines["mIoU"] == [f"{each:.3f}" for each in scores]
    assert "white" in lines


def test_coarse_labels_keep_their_numbering_and_palette(flag):
    numbers, palette = np.array([0, 7, 40]), {0: (1, 2, 3), 7: (9, 99, 199), 40: (250, 0, 9)}
    coarse = numbers[flag]
    coarse[20:24, 10:14], coarse[:, 48:52] = 40, 255
    ls.write_labels("coarse.png", coarse, palette=palette)
    segment("out.png --probabilities coarse.png")
    written = read_mask("out.png")
    assert_array_equal(written.labels, numbers[flag])
    assert {each: written.palette[each] for each in palette} == palette


@pytest.mark.parametrize("sheet", [0, 255])
def test_strokes_in_colours_give_labels_in_those_colours(flag, sheet):
    colours, strokes = np.uint8([[0, 0, 255], [255, 255, 0], [255, 0, 0]]), np.full((60, 90, 3), sheet, np.uint8)
    strokes[30, [20, 60, 80]] = colours
    Image.fromarray(strokes).save("strokes.png")
    segment("out.png --strokes strokes.png --locality 9")
    with Image.open("out.png") as picture:
        assert_array_equal(picture.convert("RGB"), colours[flag])


def test_a_cut_out_holds_nothing_of_the_rest(flag):
    photo = ls.read_image("flag.png")
    for name, flags, kept in ("red.png", "--keep 2", flag == 2), ("front.png", "--write cut-out", flag > 0):
        segment(f"{name} --probabilities logits.npy {flags}")
        assert_array_equal(ls.read_image(name), np.dstack([photo, kept]) * kept[..., None])


def test_an_overlay_is_half_the_photo_and_half_the_class_s_colour():
    segment("out.png --probabilities logits.npy --write overlay --truth truth.png")
    assert_allclose(ls.read_image("out.png")[30, 80] * 255, [100, 120, 65], atol=0.6)


def test_settings_go_to_pydensecrf_and_back():
    segment("crf.py --probabilities logits.npy --sigma-color 0.2 --weight 1")
    assert "srgb=51," in Path("crf.py").read_text()
    segment("out.npz --probabilities logits.npy --pydensecrf crf.py --iterations 1")
    assert_allclose(np.load("out.npz")["prob"], expected(**read_pydensecrf("crf.py") | {"iterations": 1}), atol=1e-6)


def test_a_document_runs_again_without_the_window(tmp_path, capsys):
    workspace = workspaces()["segment"]
    given = workspace.load(Source.of_file("flag.png"))
    page = workspace.attach(workspace.new_page(given, None), given, "output", Source.of_file("logits.npy"), Stages())
    page = replace(page, parameters={"weight": 0.5, "weight_smooth": 0})
    save_document(tmp_path / "a.lscope", Document("segment", {"segment": page}))
    segment("out.npy --probabilities a.lscope")
    assert_array_equal(np.load("out.npy"), expected(weight=0.5, weight_smooth=0).argmax(2))
    assert main(["segment", "coffee", "other.png", "--probabilities", "a.lscope"]) != 0
    assert "was made for flag.png" in capsys.readouterr().err


def test_a_large_photo_gets_a_draft_once(rng):
    workspace, stages = workspaces()["segment"], Stages()
    given = workspace.load(Source(sample="retina"))
    np.save("square.npy", rng.random((9, 9), np.float32))
    page = workspace.attach(workspace.new_page(given, None), given, "output", Source.of_file("square.npy"), stages)
    page = replace(page, parameters={**page.parameters, "iterations": 1})
    draft = workspace.draft(page, given)
    assert (draft.is_draft, draft.picture.step, draft.picture.levels[0].shape[0]) == (True, 3, 471)
    assert workspace.compute(page, given, stages).columns.shape == (1411, 1411)
    assert workspace.draft(replace(page, view={**page.view, "step": 0}), given) is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("flag.png out.png --probabilities logits.npy --sigma-color 13", "divide it by 255"),
        ("flag.png out.png --probabilities logits.npy --kind probabilities", "Try logits"),
        ("flag.png out.png --probabilities logits.npy --locality 3", "--locality does not apply"),
        ("flag.png out.png --probabilities logits.npy --truth small.png", "small.png is 3 × 2"),
        ("flag.png out.png --probabilities logits.npy --keep 9", "label 9"),
        ("flag.png out.png --probabilities logits.npy --write probabilities", "End it in one of .npy"),
        ("flag.png out.png --probabilities missing.npz", "no such file"),
        ("flag.png out.png --probabilities logits.npy --strokes small.png", "one of"),
        ("flag.png out.png --strokes small.png", "(60, 90)"),
        ("flag.png out.png --strokes one.npy", "Only one class"),
        ("flag.png out.png --strokes truth.png --axes first", "--axes does not apply"),
        ("flag.png out.py --strokes truth.png", "network's output"),
        ("town out.las --probabilities logits.npy", "does not apply to a cloud"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, capfd, arguments, cause):
    ls.write_labels("small.png", [[0, 1, 2]] * 2)
    np.save("one.npy", np.eye(60, 90, dtype=int))
    assert main(["segment", *arguments.split()]) != 0
    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.glob("out*"))
