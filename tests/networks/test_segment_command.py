import laspy
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import latticescope as ls
from latticescope_app.cli import main


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch, block):
    monkeypatch.chdir(tmp_path)
    scan, place = laspy.create(point_format=1, file_version="1.2"), np.arange(len(block))
    scan.xyz, scan.intensity = block.xyz, block.fields["intensity"]
    scan.classification, scan.withheld = np.array([0, 1, 3, 7, 9])[place % 5], place % 7 == 0
    scan.write("scan.las")
    return scan


def test_only_the_classes_that_it_knows_change(scan, shipped, capsys):
    assert main(["segment", "scan.las", "out.laz", "--model", "point-transformer"]) == 0
    assert capsys.readouterr() == ("", "")
    saved, own = laspy.read("out.laz"), np.array(scan.classification)
    labels = shipped("point-transformer").predict(ls.read_cloud("scan.las"))
    kept = np.array(scan.withheld, bool) | (own > 6) | ((own == 3) & (labels == 5))
    assert_array_equal(saved.classification, np.where(kept, own, labels))
    saved.classification = own
    assert saved.points.array.tobytes() == scan.points.array.tobytes()


def test_can_relabel_everything_into_an_array(scan):
    assert main(["segment", "scan.las", "out.npy", "--model", "splatnet", "--relabel-all"]) == 0
    assert set(np.load("out.npy")[~np.array(scan.withheld, bool)]) == {1, 2, 5, 6}


def test_takes_the_unit_of_a_cloud_with_no_crs(shipped):
    metres = ls.read_cloud("scan.las")
    ls.write_cloud("feet.npz", ls.Cloud(metres.xyz / 0.3048, fields=metres.fields))
    assert main(["segment", "feet.npz", "out.npy", "--model", "splatnet", "--relabel-all", "--unit", "ft"]) == 0
    assert (
        np.mean(np.load("out.npy") == shipped("splatnet").predict(metres), where=metres.fields["withheld"] == 0) > 0.995
    )


def test_says_when_the_cloud_is_unlike_the_training_data(capsys):
    assert main(["segment", "motorcycle", "out.npy", "--model", "splatnet"]) == 0
    assert "unlike the airborne scans" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("scan.las out.las", 2, "one of --strokes, --probabilities and --model"),
        ("scan.las out.las --model splatnet --strokes a.npy", 2, "one of --strokes, --probabilities and --model"),
        ("scan.las out.las --model splatnet --weight 3", 2, "only to --strokes"),
        ("scan.las out.las --strokes a.npy --unit ft", 2, "only to --model"),
        ("scan.las out.las --model unet", 1, "There is no model 'unet'"),
        ("scan.las out.las --model scan.las", 1, "not a safetensors file"),
        ("scan.las scan.las --model splatnet", 1, "--overwrite"),
        ("astronaut out.png --model splatnet", 1, "labels clouds"),
    ],
)
def test_refuses_in_one_line_and_writes_nothing(tmp_path, capsys, words, status, message):
    assert main(["segment", *words.split()]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.name for path in tmp_path.iterdir()] == ["scan.las"]
