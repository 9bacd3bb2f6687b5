import json
from pathlib import Path

import numpy as np
import pytest

import latticescope as ls
from latticescope.points.classes import PointClass
from latticescope_app.document.files import VERSION, load_document, save_document
from latticescope_app.document.page import Document, Page, Source
from latticescope_app.document.strokes import Strokes
from latticescope_app.workspaces import workspaces

SAVED = Path(__file__).with_name("saved")


def test_later_paint_covers_earlier_and_zero_erases():
    strokes = Strokes().painted(np.array([5, 1, 3]), 2).painted(np.array([3, 4, 4]), 7).painted(np.array([1, 0]), 0)
    assert strokes.dense(7).tolist() == [0, 0, 0, 7, 7, 2, 0]
    assert strokes == Strokes.from_dense(strokes.dense(7))


def test_there_is_a_saved_file_of_every_version():
    assert {each.name for each in SAVED.glob("*.lscope")} == {f"version-{n}.lscope" for n in range(1, VERSION + 1)}


def test_version_1_opens_whole():
    document = load_document(SAVED / "version-1.lscope")
    pages = {
        name: workspaces()[name].reopened(page, workspaces()[name].load(page.source))
        for name, page in document.pages.items()
    }
    assert document.workspace == "cloud"
    assert pages["filter"].parameters.items() >= {"sigma_space": 5.5, "sigma_color": 0.2}.items()
    assert pages["filter"].view["filter"] == "Bilateral"
    assert (pages["filter"].source.sample, pages["filter"].probe, pages["filter"].view["zoom"]) == ("coffee", 1234, 2.5)
    assert pages["cloud"].classes == (PointClass(1, "Ground", 2), PointClass(7, "Toits, «é»", 64))
    assert pages["cloud"].strokes.dense(12).tolist() == [1, 1, 0, 0, 0, 7, 0, 0, 0, 0, 1, 7]
    assert pages["cloud"].parameters["iterations"] == 3
    assert pages["cloud"].view["orbit"] == [10, 20, 3, 0.1, 0.2, 0.3]


def test_saving_and_opening_changes_nothing(tmp_path):
    document = load_document(SAVED / "version-1.lscope").with_page(
        "filter", Page(Source(path=str(tmp_path / "a.png"), digest="ab"))
    )
    save_document(tmp_path / "a.lscope", document)
    assert load_document(tmp_path / "a.lscope") == document
    with pytest.raises(FileExistsError):
        save_document(tmp_path / "a.lscope", Document("filter"))


def test_a_document_saved_again_by_notepad_opens(tmp_path):
    text = (SAVED / "version-1.lscope").read_text(encoding="utf-8").replace("\n", "\r\n")
    for encoding in "utf-8-sig", "utf-16":
        (tmp_path / "a.lscope").write_bytes(text.encode(encoding))
        assert load_document(tmp_path / "a.lscope") == load_document(SAVED / "version-1.lscope")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 99', "version 99.*Upgrade"),
        ('"latticescope"', '"other"', "not a LatticeScope document"),
        ("[0, 1, 10]", "[0, 1.5]", "damaged"),
        ("[0, 1, 10]", "[-1]", "does not have"),
        ("[0, 1, 10]", "[999999]", "does not have"),
        ('"number": 7', '"number": 1', "same number"),
        ('"iterations": 3', '"iterations": -3', "iterations must be"),
    ],
)
def test_a_damaged_document_is_refused_with_the_cause(tmp_path, old, new, message):
    text = (SAVED / "version-1.lscope").read_text(encoding="utf-8")
    assert old in text
    (tmp_path / "a.lscope").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises((OSError, ValueError), match=message):
        page, cloud = load_document(tmp_path / "a.lscope").pages["cloud"], workspaces()["cloud"]
        cloud.reopened(page, cloud.load(page.source))


def test_strokes_fit_a_reclassified_scan_and_no_other(tmp_path, rng):
    cloud, path, xyz = workspaces()["cloud"], tmp_path / "scan.ply", rng.random((20, 3))
    ls.write_cloud(path, ls.Cloud(xyz))
    page = Page(
        cloud.load(Source.of_file(path)).source,
        classes=(PointClass.asprs(2),),
        strokes=Strokes().painted(np.array([3]), 2),
    )
    ls.write_cloud(path, ls.Cloud(xyz), classification=np.full(20, 6), overwrite=True)
    assert cloud.reopened(page, cloud.load(page.source)).strokes == page.strokes
    ls.write_cloud(path, ls.Cloud(xyz[::-1]), overwrite=True)
    with pytest.raises(ValueError, match="other points"):
        cloud.reopened(page, cloud.load(page.source))


def test_the_file_is_plain_json_with_a_version(tmp_path):
    save_document(tmp_path / "a.lscope", Document("filter"))
    assert json.loads((tmp_path / "a.lscope").read_text()) == {
        "format": "latticescope",
        "version": VERSION,
        "workspace": "filter",
        "pages": {},
    }


def test_attachments_are_saved_and_move_with_the_document(tmp_path):
    (tmp_path / "here").mkdir()
    (tmp_path / "here/truth.png").write_bytes(b"abc")
    truth = Source.of_file(tmp_path / "here/truth.png").hashed()
    assert truth.digest.startswith("ba7816bf")
    page = Page(Source(sample="coffee"), attachments={"truth": truth, "guide": Source(sample="coffee")})
    save_document(tmp_path / "here/a.lscope", Document("filter", {"filter": page}))
    (tmp_path / "here").rename(tmp_path / "there")
    moved = load_document(tmp_path / "there/a.lscope").pages["filter"]
    assert moved == page.with_attachment("truth", Source(path=str(tmp_path / "there/truth.png"), digest=truth.digest))
    with pytest.raises(ValueError, match=r"cannot take truth\.png as its truth"):
        workspaces()["filter"].reopened(moved, workspaces()["filter"].load(moved.source))
