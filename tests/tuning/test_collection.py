import shutil

import numpy as np
import pytest
from PIL import Image, ImageFilter

from latticescope.io import write_labels
from latticescope.tuning.collection import collect
from tests.tuning.sets import classes, crf_folders, flags


@pytest.fixture
def folders(tmp_path):
    return crf_folders(flags(tmp_path))


def held(collection):
    return {each.name for each in collection.items if each.is_held_out}


def test_what_is_unpaired_damaged_or_of_another_size_is_left_over_with_its_cause(folders):
    (folders["outputs"] / "FLAG0_logits.npy").rename(folders["outputs"] / "other.npy")
    write_labels(folders["truth"] / "flag1_gt.png", np.zeros((5, 7), int), overwrite=True)
    (folders["inputs"] / "Flag2.png").write_bytes(b"no picture")
    (folders["inputs"] / "._Flag3.png").write_bytes(b"from macOS")
    found = collect("crf", folders)
    reasons = {each.name: each.reason for each in found.left_over}
    assert [each.name for each in found.items] == [f"Flag{number}.png" for number in range(3, 8)]
    assert reasons.keys() == {"Flag0.png", "other.npy", "Flag1.png", "Flag2.png"}
    assert "7 × 5" in reasons["Flag1.png"]
    assert found.items[0].remark == "3 classes, logits, classes first"


def test_most_pairs_must_be_usable(folders):
    for number in range(5):
        collect("crf", folders).require_items()
        (folders["truth"] / f"flag{number}_gt.png").write_bytes(b"no picture")
    with pytest.raises(ValueError, match=r"Most pairs cannot be used.*flag0_gt"):
        collect("crf", folders).require_items()


def test_one_folder_can_hold_every_role(folders):
    for path in *folders["outputs"].iterdir(), *folders["truth"].iterdir():
        shutil.copy(path, folders["inputs"])
    root = folders["inputs"]
    found = collect("crf", {"inputs": root, "outputs": root / "*.npy", "truth": root / "*_gt.png"})
    assert (len(found.items), found.left_over) == (8, ())


def test_the_truth_may_lie_inside_the_inputs(folders):
    folders["truth"] = folders["truth"].rename(folders["inputs"] / "masks")
    found = collect("crf", folders)
    assert (len(found.items), found.left_over) == (8, ())


def test_a_seeded_split_repeats_and_leaves_something_on_each_side(folders):
    found = collect("crf", folders)
    assert held(found.split()) == held(found.split(0.3, 0)) != held(found.split(0.3, 1))
    assert [len(held(found.split(share))) for share in (0, 0.01, 0.5, 0.99)] == [0, 2, 4, 7]


@pytest.mark.parametrize(
    "text",
    ["flag1\nflag4\n", "\ufeffFLAG1.PNG\r\n\r\nflag4.png", "name,x\nFlag1.png,3\nFlag4.png,2", "a\\Flag1.jpg b\nflag4"],
)
def test_a_list_names_what_is_held_out(folders, tmp_path, text):
    (tmp_path / "val.txt").write_text(text, encoding="utf-8")
    assert held(collect("crf", folders).split(tmp_path / "val.txt")) == {"Flag1.png", "Flag4.png"}


def test_a_folder_named_val_is_held_out(folders):
    (folders["inputs"] / "Val").mkdir()
    (folders["inputs"] / "Flag5.png").rename(folders["inputs"] / "Val/Flag5.png")
    assert held(collect("crf", folders).split()) == {"Val/Flag5.png"}


def test_every_class_is_split_alike(tmp_path):
    found = collect("coding", {"inputs": classes(tmp_path)}).split()
    assert sorted(each.label for each in found.items if each.is_held_out) == sorted(["dots", "rings", "stripes"] * 2)


def test_strokes_on_a_white_sheet_are_read_as_on_black_and_smoothed_ones_are_left_over(tmp_path):
    folders = flags(tmp_path, 3)
    for number, sheet in enumerate([0, 255, 255]):
        strokes = np.full((32, 40, 3), sheet, np.uint8)
        strokes[14:18, 2:6], strokes[14:18, 18:22] = (0, 0, 255), (255, 0, 0)
        picture = Image.fromarray(strokes).filter(ImageFilter.BoxBlur(number // 2))
        picture.save(folders["strokes"] / f"flag{number}.png")
    found = collect("strokes", {"inputs": folders["images"], "strokes": folders["strokes"], "truth": folders["truth"]})
    assert [each.remark for each in found.items] == ["stroke 1 is label 0, stroke 2 is label 1"] * 2
    assert "smoothed" in found.left_over[0].reason
