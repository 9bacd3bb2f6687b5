"""`.lslecture` files, with no window."""

import json
import shutil
import zipfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

from latticescope.operators import Cancelled
from latticescope_app.document import gathering, lectures
from latticescope_app.document.lectures import DATA, INDEX, open_lecture, save_lecture
from latticescope_app.document.lessons import Step
from latticescope_app.document.page import Page, Source
from latticescope_app.workspaces import workspaces
from tests.app.fuzz import read
from tests.app.teaching import fuzz


@pytest.fixture
def place(tmp_path):
    (folder := tmp_path / "student" / "place").mkdir(parents=True)
    return folder


def fresh(name, **view):
    workspace = workspaces()[name]
    return Page(Source(sample=workspace.samples[0]), view={**workspace.default_view, **view})


def gathered(name, page, place):
    workspace = workspaces()[name]
    parameters = {each.name: each.default for each in workspace.operator.parameters}
    return gathering.gathered(workspace, replace(page, parameters=parameters), place / DATA)


def names_in(folder):
    return sorted(each.relative_to(folder).as_posix() for each in Path(folder).rglob("*") if each.is_file())


def altered(tmp_path, change=lambda stored: None, **more):
    members = fuzz.members_of(fuzz.ORIGINAL)
    change(stored := json.loads(members[INDEX]))
    (path := tmp_path / "odd.lslecture").write_bytes(fuzz.zipped(members | {INDEX: json.dumps(stored)} | more))
    return path


def test_version_1_opens_whole(place):
    steps = open_lecture(fuzz.ORIGINAL, place).steps
    assert [each.title for each in steps] == ["A sample", "A photo and its truth", "A table, with strokes", "A folder"]
    words = "Edges <b>stay</b>: σ = 5.\nA second line.", "Raise Space.", "Space"
    assert (steps[0].text, steps[0].to_try, steps[0].highlight) == words
    pages = []
    for step in steps:
        workspace = workspaces()[step.workspace]
        pages.append(step.page_in(workspace, read(workspace, step.source_in(workspace))))
    sample, photo, table, folder = pages
    assert (sample.parameters["sigma_space"], sample.probe) == (5, 1234)
    assert photo.attachments == steps[1].page.attachments and photo.attachments["truth"].label == "truth.png"
    assert (len(photo.strokes.indices), len(table.strokes.indices)) == (4, 5)
    assert table.source.columns == ("", "y", "x", "z")
    assert names_in(folder.view["folder"]) == ["land/1.png", "sky/1.png"]


def test_a_file_is_stored_once_and_nothing_of_where_it_lay(tmp_path, inputs, place):
    photo = (inputs / "photo.png").rename(inputs / "what? é.png")
    page = replace(fresh("filter"), source=Source.of_file(photo).hashed())
    steps = [Step(workspace="filter", page=gathered("filter", page, place)) for _ in range(3)]
    save_lecture(path := tmp_path / "talk.lslecture", steps, place)
    members = fuzz.members_of(path)
    assert [name.rpartition("/")[2] for name in members] == [INDEX, "what_ é.png"]
    assert list(members.values())[1] == photo.read_bytes()
    for word in tmp_path.name, "teacher", "student":
        assert word.encode() not in members[INDEX] + path.read_bytes()


def test_a_folder_goes_only_if_the_step_reads_it_and_without_its_notes(inputs, place):
    for name in "grades.csv", "diary.docx", ".hidden.png", "model.safetensors":
        (inputs / name).write_text("private")
    assert gathered("coding", fresh("coding", folder=str(inputs)), place).view["folder"] == ""
    assert names_in(place) == []
    page = gathered("coding", fresh("coding", folder=str(inputs), topic="Classifier"), place)
    assert names_in(page.view["folder"]) == ["photo.png", "truth.png"]
    page = gathered("dilation", fresh("dilation", net_folder=str(inputs), topic="Network"), place)
    assert names_in(Path(page.view["net_folder"]).parent) == ["model.safetensors"]


def test_a_folder_within_another_stays_so(inputs, place):
    (inputs / "masks").mkdir()
    shutil.move(inputs / "truth.png", inputs / "masks")
    folders = {"truth": Source.of_file(inputs / "masks"), "inputs": Source.of_file(inputs)}
    copies = gathered("tune", replace(fresh("tune"), attachments=folders), place).attachments
    assert Path(copies["truth"].path) == Path(copies["inputs"].path, "masks") and len(names_in(place)) == 2


@pytest.mark.parametrize(("name", "cause"), [("gone.png", "is no longer in"), ("a.study", "names files elsewhere")])
def test_what_cannot_travel_is_refused(inputs, place, name, cause):
    (inputs / "a.study").touch()
    with pytest.raises(ValueError, match=cause):
        gathered("tune", replace(fresh("tune"), source=Source.of_file(inputs / name)), place)


def test_a_save_that_is_cut_short_leaves_the_old_file(tmp_path, place, monkeypatch):
    def stop(*_):
        raise Cancelled

    path = Path(shutil.copy(fuzz.ORIGINAL, place.parent))
    steps = open_lecture(path, place).steps
    monkeypatch.setattr(gathering, "pour", stop)
    with pytest.raises(Cancelled):
        save_lecture(path, steps[:2], place, overwrite=True)
    assert path.read_bytes() == fuzz.ORIGINAL.read_bytes() and sorted(place.parent.iterdir()) == [place, path]


@pytest.mark.parametrize("name", ["../up", "data/../../up", "data/..\\..\\up", "{}/up", "data/C:up", "data/a.study"])
def test_no_member_lands_outside_its_place(tmp_path, place, name):
    path = altered(tmp_path, **{name.format(tmp_path): b"x"})
    with pytest.raises(OSError, match="it is damaged"):
        open_lecture(path, place)
    assert names_in(tmp_path) == [path.name]


def test_a_link_becomes_a_plain_file(tmp_path, place):
    with zipfile.ZipFile(path := altered(tmp_path), "a") as archive:
        (link := zipfile.ZipInfo("data/link")).external_attr = 0o120777 << 16
        archive.writestr(link, str(tmp_path))
    open_lecture(path, place)
    assert (place / "data/link").lstat().st_mode & 0o170111 == 0o100000


def test_a_step_reads_nothing_outside_the_lecture(tmp_path, inputs, place):
    def unlisted(stored):
        stored["steps"][3]["page"]["view"]["folder"], stored["steps"][3]["files"] = str(inputs), []

    assert "folder" not in open_lecture(altered(tmp_path, unlisted), place).steps[3].page.view
    shutil.rmtree(place / DATA)
    photo = {"path": str(inputs / "photo.png")}
    with pytest.raises(OSError, match="it is damaged"):
        open_lecture(altered(tmp_path, lambda stored: stored["steps"][1]["page"]["source"].update(photo)), place)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda stored: stored.update(version=2, steps=None), "version 2, and this release reads 1. Upgrade"),
        (lambda stored: stored.update(format="latticescope"), "not a LatticeScope lecture"),
        (lambda stored: stored.update(steps=[]), "It has no steps"),
        (lambda stored: stored.update(steps=[0] * 1001), "1,001 steps"),
        (lambda stored: stored["steps"][0].update(text="a" * 2001), "2,001 characters"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, place, change, cause):
    with pytest.raises(OSError, match=cause):
        open_lecture(altered(tmp_path, change), place)


@pytest.mark.parametrize(
    ("module", "limit"), [(gathering, "MOST_BYTES"), (gathering, "MOST_FILES"), (lectures, "MOST_INDEX_BYTES")]
)
def test_too_much_is_neither_saved_nor_unpacked(tmp_path, place, monkeypatch, module, limit):
    steps = open_lecture(fuzz.ORIGINAL, place).steps
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(ValueError, match="a lecture holds"):
        save_lecture(tmp_path / "big.lslecture", steps, place)
    shutil.rmtree(place / DATA)
    with pytest.raises(OSError, match="a lecture holds"):
        open_lecture(fuzz.ORIGINAL, place)
    assert names_in(tmp_path) == []


def test_a_flipped_bit_in_a_photo_is_noticed(tmp_path, place):
    content = bytearray(fuzz.ORIGINAL.read_bytes())
    content[content.index(b"IDAT") + 20] ^= 1
    (path := tmp_path / "worn.lslecture").write_bytes(content)
    with pytest.raises(OSError, match="it is damaged"):
        open_lecture(path, place)


def test_damaged_lectures_are_refused_or_survive(tmp_path):
    assert set(islice(fuzz.trials(tmp_path, 1), 150)) == {True, False}
