import os
from pathlib import Path, PurePath

import pytest

from latticescope.tuning.batch import Task, run_batch
from latticescope.tuning.folders import listing_of, output_names
from latticescope.tuning.ledger import LEDGER_FOLDER, ledger_of


def shout(task, path):
    path.write_text(Path(task.inputs["input"]).read_text().upper() + task.settings["end"])
    return []


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "a", "b":
        Path(name).write_text(name)


def run(source="a", end="!", job="shout", work=shout, **options):
    (receipt,) = run_batch(work, [Task(job, source, "deep/a", {"input": source}, {"end": end})], Path("out"), **options)
    return receipt.trouble or receipt.state


def result():
    return Path("out/deep/a").read_text()


def test_it_goes_by_contents_and_not_by_times():
    assert [run(), run(), run(overwrite=True)] == ["written", "skipped", "skipped"]
    before = Path("a").stat()
    Path("a").write_text("c")
    os.utime("a", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (run(), result()) == ("written", "C!")
    Path("a").touch()
    assert [run(), run(end="?"), run()] == ["skipped", "written", "written"]
    Path("out/deep/a").unlink()
    assert (run(), result()) == ("written", "C!")


def test_it_replaces_only_what_this_job_made_from_this_input():
    run()
    assert "another input" in run("b")
    assert "another command" in run(job="other")
    Path("a").rename("moved")
    assert [run("moved"), run("moved", "?")] == ["skipped", "written"]
    Path("out/deep/a").write_text("edited")
    assert "has been changed" in run("moved")
    assert result() == "edited"
    assert (run("b", overwrite=True), result()) == ("written", "B!")


def test_a_file_that_appears_meanwhile_is_kept():
    def slowly(task, path):
        Path("out/deep").mkdir()
        Path("out/deep/a").write_text("mine")
        return shout(task, path)

    assert "while the batch ran" in run(work=slowly)
    assert "no batch wrote it" in run()
    assert result() == "mine"


def test_a_failure_keeps_the_old_output_and_leaves_nothing_behind():
    def broken(task, path):
        path.write_text("half")
        raise KeyError("odd")

    run()
    assert "KeyError" in run(end="?", work=broken)
    assert (result(), run()) == ("A!", "skipped")
    assert [each.name for each in Path("out", LEDGER_FOLDER).iterdir()] == ["outputs.sqlite"]


@pytest.mark.parametrize("is_moved", [False, True])
def test_an_end_just_before_or_after_the_move_leaves_an_output_that_is_on_record(monkeypatch, is_moved):
    def die(staged, target):
        if is_moved:
            os.replace(staged, target)  # noqa: PTH105
        raise KeyboardInterrupt

    run()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", die)
        run(end="?")
    assert (run(end="?"), result()) == ("skipped" if is_moved else "written", "A?")


def test_two_batches_cannot_share_a_folder_and_a_damaged_record_is_named():
    run()
    with ledger_of(Path("out")), pytest.raises(OSError, match="Another batch"):
        run()
    Path("out", LEDGER_FOLDER, "outputs.sqlite").write_text("not a database at all")
    with pytest.raises(OSError, match="record is damaged"):
        run()


def test_results_that_would_meet_keep_their_old_suffixes():
    names = output_names(dict.fromkeys(map(PurePath, ["a.jpg", "A.PNG", "b.jpg", "sub/b.jpg"]), ".png"))
    assert [each.as_posix() for each in names.values()] == ["a.jpg.png", "A.PNG", "b.png", "sub/b.png"]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_a_listing_follows_links_but_not_loops(tmp_path):
    for name in "in/sub/x", "in/.hidden", "elsewhere/y":
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    Path("in/sub/loop").symlink_to(tmp_path / "in")
    Path("in/link").symlink_to(tmp_path / "elsewhere")
    assert listing_of(Path("in"), Path("out")).files == [Path("in/link/y"), Path("in/sub/x")]
