import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.io import write_labels


def files_in(folder):
    found = (path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())
    return sorted(name for name in found if not name.startswith("."))


def tally(written, skipped=0, failed=0):
    return f"{written} written, {skipped} up to date, {failed} failed."


def test_filter_keeps_the_structure_and_gives_each_file_s_own_result(run, photos):
    assert run("filter in out/new --sigma-space 3") == (0, tally(3), "")
    assert files_in("out/new") == photos
    for name in photos:
        expected = ls.bilateral(ls.read_image(f"in/{name}"), 3, 0.125)
        assert_allclose(ls.read_image(f"out/new/{name}"), expected, atol=0.51 / 255)


@pytest.mark.parametrize("flags", ["", "--colors lab --method lattice --format png"])
def test_each_kind_of_image_gets_the_bytes_that_it_would_alone(run, rng, flags):
    Path("kinds").mkdir()
    noise = rng.random((20, 30, 4), np.float32)
    kinds = {
        "grey": noise[..., 0],
        "alpha": noise,
        "deep": (noise * 65535).astype(np.uint16),
        "bright": noise[..., :3] * 9,
    }
    for name, image in kinds.items():
        ls.write_image(f"kinds/{name}.tif", image)
    run(f"filter kinds out {flags}")
    for name in kinds:
        alone = Path(f"{name}.png" if flags else f"{name}.tif")
        if run(f"filter kinds/{name}.tif {alone} {flags.removesuffix('--format png')}")[0]:
            assert (name, Path("out", alone).exists()) == ("bright", False)
        else:
            assert Path("out", alone).read_bytes() == alone.read_bytes()


def test_a_second_run_does_only_what_is_outdated(run):
    run("filter in out")
    assert run("filter in out --sigma-space 8,0 --filter bilateral --device cpu") == (0, tally(0, 3), "")
    shutil.copy("in/a.png", "in/sub/deep/c.png")
    assert run("filter in out")[1] == tally(1, 2)
    assert run("filter in out --colors lab")[1] == tally(3)


def test_it_carries_on_past_bad_files_and_what_is_not_its_own(run):
    Path("in/0 broken.png").write_bytes(Path("in/a.png").read_bytes()[:200])
    Path("in/notes.txt").write_text("Holiday")
    Path("out").mkdir()
    Path("out/a.png").write_text("precious")
    status, last, errors = run("filter in out")
    assert (status, last) == (1, tally(2, 0, 2))
    assert "Failed: 0 broken.png, a.png." in errors
    assert "Left out 1 file of another type: .txt" in errors
    assert Path("out/a.png").read_text() == "precious"
    assert run("filter in out --overwrite")[:2] == (1, tally(1, 2, 1))


def test_results_inside_the_input_never_become_inputs(run, photos):
    assert [run("filter in in/out")[1] for _ in range(2)] == [tally(3), tally(0, 3)]
    assert "as a batch writes there" in run("filter in in/other")[2]
    assert files_in("in/out") == files_in("in/other") == photos


def test_not_even_overwrite_replaces_an_input(run):
    Path("in/in").mkdir()
    shutil.copy("in/sub/deep/c.png", "in/in/a.png")
    before = Path("in/a.png").read_bytes()
    assert "would replace the input" in run("filter in . --overwrite")[2]
    assert Path("in/a.png").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("filter empty out", 1, "holds no image and no cloud"),
        ("filter missing out", 1, "no folder missing"),
        ("filter in in --overwrite", 2, "a folder of its own"),
        ("filter in out.png", 2, "OUT must be one"),
        ("filter in out --sigma-space -1", 2, "--sigma-space must be"),
        ("filter in out --format las", 2, "--format must be one of"),
        ("filter in out --smooth colour", 2, "is for clouds"),
        ("filter in out --guide gone.png", 1, "gone.png"),
        ("filter in out --workers 0", 2, "from 1 to"),
        ("filter in out --workers 2 --scheduler 127.0.0.1:1", 2, "not allowed with"),
        ("filter in out --scheduler nonsense", 1, "must be like"),
        ("filter in/a.png out.png --workers 2", 2, "is for a folder"),
        ("segment in out --model splatnet", 2, "labels clouds"),
        ("segment in net --probabilities net", 2, "a folder of its own"),
        ("segment in out --probabilities empty", 1, "is named like an input"),
        ("segment in out --probabilities net/A_probs.npy", 2, "must be a folder"),
        ("segment in out --probabilities net --locality 2", 2, "does not apply"),
    ],
)
def test_what_is_wrong_for_every_file_is_said_once_and_writes_nothing(run, tmp_path, line, status, cause):
    Path("empty").mkdir()
    before = set(tmp_path.rglob("*"))
    found, _, errors = run(line)
    assert (found, errors.count("\n")) == (status, 1)
    assert cause in errors
    assert set(tmp_path.rglob("*")) == before


def test_segment_pairs_outputs_by_name_and_redoes_one_that_changes(run):
    assert run("segment in out --probabilities net --weight 2") == (0, tally(3), "")
    expected = ls.dense_crf(np.load("net/B_probs.npy"), ls.read_image("in/b.tif"), weight=2).argmax(2)
    assert_array_equal(ls.read_labels("out/b.png"), expected)
    shutil.copy("net/A_probs.npy", "net/B_probs.npy")
    assert run("segment in out --probabilities net --weight 2")[1] == tally(1, 2)
    assert run("segment in out --probabilities net --format npz")[1] == tally(3)
    assert next(iter(dict(np.load("out/a.npz")).values())).shape == (40, 50, 4)


def test_unpaired_files_and_mismatched_sizes_are_named(run):
    Path("marks").mkdir()
    strokes = np.zeros((40, 50), np.uint8)
    strokes[0], strokes[-1] = 1, 2
    for name, marks in ("a.png", strokes), ("b.png", strokes[:, :20]), ("stray.png", strokes):
        write_labels(Path("marks", name), marks)
    status, last, errors = run("segment in out --strokes marks")
    assert (status, last, files_in("out")) == (1, tally(1, 0, 2), ["a.png"])
    assert all(each in errors for each in ("stray.png", "c.png: No file in", "b.tif: ", "20"))
    assert_array_equal(ls.read_labels("out/a.png"), ls.segment_image(ls.read_image("in/a.png"), strokes))


def test_outputs_may_lie_beside_their_images(run):
    shutil.copytree("net", "in", dirs_exist_ok=True)
    assert run("segment in out --probabilities in") == (0, tally(3), "")


def test_clouds_are_smoothed_and_labelled(run, tiles):
    shutil.copy("in/a.png", "tiles/preview.png")
    assert run("filter tiles smooth --smooth positions")[:2] == (0, tally(2))
    assert run("filter tiles both")[:2] == (0, tally(3))
    assert run("segment tiles network --model splatnet --format laz")[:2] == (0, tally(2))
    assert run("segment tiles network --model splatnet --format laz")[:2] == (0, tally(0, 2))
    Path("tiles/preview.png").unlink()
    assert run("segment tiles painted --strokes marks") == (0, tally(2), "")
    cloud = ls.read_cloud("tiles/west.ply")
    assert 0 < np.abs(ls.read_cloud("smooth/west.ply").xyz - cloud.xyz).max() < 2
    assert_array_equal(
        ls.read_cloud("network/west.laz").fields["classification"], ls.load_model("splatnet").predict(cloud)
    )
    expected = ls.segment_cloud(cloud, np.load("marks/west.npy"))
    assert_array_equal(ls.read_cloud("painted/west.ply").fields["classification"], expected)


@pytest.mark.skipif(sys.platform != "linux", reason="others refuse such names")
def test_odd_names_neither_stop_it_nor_forge_its_lines(run):
    for name in b"caf\xe9.png", b"two\nlines.png":
        shutil.copy("in/a.png", Path("in", os.fsdecode(name)))
    assert [run("filter in out")[:2] for _ in range(2)] == [(0, tally(5)), (0, tally(0, 5))]
