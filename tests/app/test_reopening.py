"""A document whose inputs have moved, changed or gone."""

import json
import os
import shutil
from itertools import islice

import numpy as np
import pytest

import latticescope as ls
from latticescope_app.cli import main
from latticescope_app.document.files import load_document, save_document
from latticescope_app.document.page import Document, Page, Source
from latticescope_app.document.strokes import Strokes
from latticescope_app.shell.reopening import reopen
from tests.app import driver, fuzz


@pytest.fixture
def work(tmp_path):
    return shutil.copytree(fuzz.SAVED / "version-1-with-files", tmp_path / "moved") / "work.lscope"


def contents(folder):
    return {each: each.is_file() and each.read_bytes() for each in folder.rglob("*")}


def rewrite(path, change):
    change((stored := json.loads(path.read_text()))["pages"])
    path.write_text(json.dumps(stored))


def test_version_1_with_attachments_and_columns_opens_whole_and_writes_nothing(start, work):
    before = contents(work.parent)
    window = start(files=[work])
    pages = window.session.document.pages
    assert pages["segment"].attachments["truth"].path == str(work.parent / "inputs" / "truth.png")
    assert pages["segment"].strokes.indices.tolist() == [17, 30, 33, 46]
    assert window.session.shown.outcome.score.now.counts.sum(1).tolist() == [96, 96]
    assert pages["cloud"].source.columns == ("", "y", "x", "z")
    assert pages["cloud"].strokes.indices.tolist() == [0, 1, 2, 30, 39]
    assert window.session.given_to("cloud").count == 40
    assert pages["coding"].view["folder"] == str(work.parent / "inputs")
    assert contents(work.parent) == before


def test_inputs_gathered_beside_the_document_are_found(work):
    for each in list(work.parent.glob("inputs/*")):
        each.rename(work.with_name(each.name))
    assert reopen(work, fuzz.read).notices == []


def test_missing_files_are_named_and_asked_for(start, work, answers):
    saved = load_document(work).pages["cloud"].strokes
    truth = (work.parent / "inputs/truth.png").rename(work.with_name("mask.png"))
    points = (work.parent / "inputs/points.txt").rename(work.with_name("scan.txt"))
    window = start(files=[work])
    message = driver.take_message(window)
    assert "truth.png is missing" in message
    assert "points.txt is missing" in message
    answers += [truth, points]
    driver.click(window.desk.attachments["truth"].finder)
    assert window.session.shown.outcome.score
    assert not window.desk.attachments["truth"].finder.isVisible()
    driver.go_to(window, "cloud")
    driver.click(window.desk.finder)
    assert (window.session.shown.outcome.page.strokes, window.session.page.source.label) == (saved, "scan.txt")


def test_changed_files_are_named_and_strokes_stay_off_other_points(start, work, answers):
    saved = load_document(work).pages["cloud"]
    ls.io.write_labels(work.parent / "inputs/truth.png", np.ones((12, 16), np.uint8), overwrite=True)
    points = work.parent / "inputs/points.txt"
    points.write_text("".join(points.read_text().splitlines(keepends=True)[::-1]))
    window = start(files=[work])
    message = driver.take_message(window)
    assert "truth.png has changed" in message
    assert "points.txt is no longer" in message
    driver.go_to(window, "cloud")
    answers.append(points)
    driver.click(window.desk.finder)
    assert "other points" in driver.take_message(window)
    assert window.session.page == saved


def test_render_draws_a_changed_photo_and_says_so(qapp, work, capfd):
    page = Page(Source(path=str(work.parent / "inputs/photo.png"), digest="of an earlier photo"))
    save_document(work, Document("filter", {"filter": page}), overwrite=True)
    assert main(["render", str(work), str(work.with_name("out.png"))]) == 0
    assert "photo.png has changed" in capfd.readouterr().err


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="There are no named pipes")
def test_a_pipe_in_a_file_s_place_is_missing_and_is_not_read(work):
    for name in "truth.png", "photo.png":
        os.mkfifo(work.with_name(name))
    rewrite(work, lambda pages: pages["segment"]["source"].update(path=str(work.with_name("photo.png"))))
    rewrite(work, lambda pages: pages["segment"]["attachments"]["truth"].update(path=str(work.with_name("truth.png"))))
    shutil.rmtree(work.parent / "inputs")
    assert sum("is missing" in each for each in reopen(work, fuzz.read).notices) == 3


@pytest.mark.parametrize("value", [float("nan"), {"a": 1}, json.loads("[" * 300 + "]" * 300)], ids=type)
def test_a_page_with_no_input_and_a_malformed_view_can_be_saved(work, value):
    rewrite(work, lambda pages: pages["cloud"]["view"].update(brush=value))
    (work.parent / "inputs/points.txt").unlink()
    assert fuzz.check(work)


def test_a_parameter_beyond_any_float_is_damage(work):
    rewrite(work, lambda pages: pages["cloud"]["parameters"].update(weight=10**400))
    assert not fuzz.check(work)


def test_many_strokes_are_written_as_plain_json(tmp_path, rng, work):
    page = load_document(work).pages["segment"]
    marks = rng.integers(0, 3, 100_000)
    document = Document("segment", {"segment": Page(page.source, {}, page.classes, Strokes.from_dense(marks))})
    save_document(work, document, overwrite=True)
    stored = json.loads(work.read_text())["pages"]["segment"]["classes"]
    assert [each["strokes"] for each in stored] == [np.flatnonzero(marks == number).tolist() for number in (1, 2)]
    assert load_document(work) == document


def test_damaged_documents_open_or_are_refused(tmp_path):
    assert set(islice(fuzz.trials(tmp_path, seed=0), 200)) == {True, False}
