from pathlib import PurePosixPath

import pytest

from latticescope.tuning.pairing import partners


@pytest.mark.parametrize(
    ("inputs", "files", "expected"),
    [
        ("A.jpg b.JPG", "a.png B.png", "a.png B.png"),
        ("1.jpg 10.jpg 100.jpg", "10_mask.png 100_mask.png", "- 10_mask.png 100_mask.png"),
        ("a_1.jpg a_2.jpg", "a_1_2.png a_2.png", "- a_2.png"),
        ("12.jpg 13.jpg", "12a.png 13mask.png", "- 13mask.png"),
        ("a.jpg b.jpg", "a.jpg.npy b.jpg.npy", "a.jpg.npy b.jpg.npy"),
        ("x1_leftImg8bit.png x2_leftImg8bit.png", "x1_gt_ids.png x2_gt_ids.png", "x1_gt_ids.png x2_gt_ids.png"),
        ("img_01.jpg img_02.jpg", "mask_02.png mask_01.png", "mask_01.png mask_02.png"),
        ("cat.jpg dog.jpg", "gt_cat.png gt_dog.png", "gt_cat.png gt_dog.png"),
        ("cat_left.jpg dog_right.jpg", "cat_right.png dog_right.png", "- dog_right.png"),
        ("cat.jpg a.jpg b.jpg", "cat_big_gt.png a_gt.png b_gt.png", "- a_gt.png b_gt.png"),
        ("cat.jpg cat_big.jpg", "cat_gt.png cat_big_gt.png", "cat_gt.png cat_big_gt.png"),
        ("p/1.jpg q/1.jpg", "P/1.png q/1.png", "P/1.png q/1.png"),
        ("p/1.jpg q/2.jpg", "q/1.png q/2.png", "- q/2.png"),
        ("p/1.jpg q/2.jpg", "1.png 2.png", "1.png 2.png"),
        ("a.jpg a.png", "a.npy", "- -"),
        ("a.jpg", "a.npy a.npz", "a.npy+a.npz"),
        ("caf\u00e9.jpg", "cafe\u0301.png", "cafe\u0301.png"),
        ("a.jpg", "", "-"),
    ],
)  # fmt: skip
def test_files_are_paired_as_people_name_them(inputs, files, expected):
    found = partners(*([PurePosixPath(each) for each in names.split()] for names in (inputs, files)))
    assert " ".join("+".join(map(str, each)) or "-" for each in found.values()) == expected
