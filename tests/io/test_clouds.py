import json

import numpy as np
import pytest

from latticescope.io import CLOUD_SUFFIXES, CLOUD_WRITE_SUFFIXES, check_cloud_output, read_cloud, write_cloud
from latticescope.points.cloud import Cloud
from tests.io.specimens import write_specimen

every_format = pytest.mark.parametrize("suffix", CLOUD_SUFFIXES)
every_writer = pytest.mark.parametrize("suffix", CLOUD_WRITE_SUFFIXES)


@pytest.fixture
def survey(rng):
    count = 200
    xyz = np.round(rng.random((count, 3)) * [3000, 2000, 90] + [770_500, 6_277_550, 20], 3)
    fields = {
        "intensity": rng.integers(0, 65536, count, np.uint16),
        "gps_time": rng.random(count) * 1e9,
        "height": rng.random(count, np.float32),
        "tree_id": rng.integers(-(2**40), 2**40, count),
        "is_wet": rng.random(count) > 0.5,
    }
    return Cloud(xyz, rng.integers(0, 256, (count, 3), np.uint8), fields)


def test_real_files_match_an_independent_reader(data, subtests, capfd):
    folder = data / "clouds/formats"
    answers = json.loads((folder / "expected.json").read_text())
    assert len(answers) >= 49
    for name, expected in answers.items():
        with subtests.test(name):
            if expected["points"] == 0:
                with pytest.raises(OSError, match="no points"):
                    read_cloud(folder / name)
            else:
                check_against(read_cloud(folder / name), expected)
    assert capfd.readouterr().err == ""


def check_against(cloud, expected):
    finite = np.isfinite(cloud.xyz).all(axis=1)
    assert (len(cloud), finite.sum()) == (expected["points"], expected["finite_points"])
    bounds = [cloud.xyz[finite].min(axis=0), cloud.xyz[finite].max(axis=0)]
    np.testing.assert_allclose(bounds, [expected["min"], expected["max"]], rtol=0, atol=1e-5)
    stored = [name for name in expected.get("fields", []) if name.lower() not in ("x", "y", "z", "_", "rgb", "rgba")]
    if columns := expected.get("columns") or (stored and "first_rgb" not in expected and 3 + len(stored)):
        assert 3 + 3 * (cloud.rgb is not None) + len(cloud.fields) == columns
    assert set(expected.get("extra_dims", [])) <= cloud.fields.keys()
    if "class_counts" in expected:
        codes, counts = np.unique(cloud.fields["classification"], return_counts=True)
        assert dict(zip(map(str, codes), counts, strict=True)) == expected["class_counts"]
    if "first_rgb" in expected:
        assert np.rint(cloud.rgb[finite][0] * 255).tolist() == expected["first_rgb"]


@every_writer
def test_millimetres_colours_and_fields_survive(tmp_path, survey, suffix):
    path = str(tmp_path / f"relevé 1{suffix.upper()}")
    write_cloud(path, survey, classification=np.arange(200))
    read = read_cloud(path)
    np.testing.assert_allclose(read.xyz, survey.xyz, rtol=0, atol=1e-8)
    np.testing.assert_array_equal(read.rgb, survey.rgb)
    for name, values in (survey.fields | {"classification": np.arange(200)}).items():
        np.testing.assert_array_equal(read.fields[name].astype(values.dtype), values, err_msg=name)
    assert "classification" not in survey.fields


@pytest.mark.parametrize("suffix", [".ply", ".pcd"])
def test_open3d_reads_what_is_written(tmp_path, survey, suffix):
    import open3d

    write_cloud(tmp_path / f"a{suffix}", survey, classification=np.arange(200))
    point = open3d.t.io.read_point_cloud(str(tmp_path / f"a{suffix}")).point
    np.testing.assert_array_equal(point.positions.numpy(), survey.xyz)
    np.testing.assert_array_equal(point.colors.numpy(), np.rint(survey.rgb * 255))
    np.testing.assert_array_equal(point.classification.numpy().ravel(), np.arange(200))


@pytest.mark.parametrize(
    ("suffix", "width", "names"),
    [(".pcd", 5, ["my_vector"]), (".ply", 2, ["my_vector_0", "my_vector_1"]), (".las", 3, ["my vector"])],
)
def test_a_field_of_several_columns_survives(tmp_path, rng, suffix, width, names):
    vectors = rng.random((4, width))
    write_cloud(tmp_path / f"a{suffix}", Cloud(np.zeros((4, 3)), fields={"my vector": vectors}))
    fields = read_cloud(tmp_path / f"a{suffix}").fields
    np.testing.assert_array_equal(np.column_stack([fields[name] for name in names]), vectors)


@every_writer
def test_points_that_are_not_finite_keep_their_place(tmp_path, suffix):
    cloud = Cloud([[np.nan] * 3, [1, 2, 3], [np.nan] * 3, [4, 5, 6]])
    write_cloud(tmp_path / f"a{suffix}", cloud, classification=[0, 2, 0, 6])
    read = read_cloud(tmp_path / f"a{suffix}")
    np.testing.assert_allclose(read.xyz, cloud.xyz)
    assert read.fields["classification"].tolist() == [0, 2, 0, 6]


@pytest.mark.parametrize(
    "suffix", [".las", ".laz", ".ply", ".pcd", ".e57", ".pts", ".npy", ".npz", ".off", ".stl", ".glb"]
)
def test_a_truncated_file_is_one_line_and_no_other_noise(tmp_path, capfd, suffix):
    path = write_specimen(tmp_path / f"cut{suffix}")
    content = path.read_bytes()
    for size in [*range(0, len(content) - 20, 97), len(content) - 20]:
        path.write_bytes(content[:size])
        with pytest.raises(OSError, match=r"^Cannot read .*cut.*: .*again\.$"):
            read_cloud(path)
    assert capfd.readouterr() == ("", "")


@every_format
def test_missing_and_misnamed_files_are_named(tmp_path, suffix):
    path = tmp_path / f"scan{suffix}"
    with pytest.raises(FileNotFoundError, match="scan"):
        read_cloud(path)
    path.write_text("<html>Not found</html>")
    with pytest.raises(OSError, match=r"scan.*(true suffix|misnamed)"):
        read_cloud(path)


@pytest.mark.parametrize("suffix", [".las", ".ply", ".csv"])
@pytest.mark.parametrize(
    ("codes", "cause"), [([2, 256], "code 256"), ([-1, 2], "code -1"), ([1.5, 2], "whole"), ([2], "shape")]
)
def test_bad_classifications_are_refused(tmp_path, suffix, codes, cause):
    with pytest.raises(ValueError, match=cause):
        write_cloud(tmp_path / f"a{suffix}", Cloud(np.eye(3)[:2]), classification=codes)
    assert not list(tmp_path.iterdir())


def test_outputs_that_cannot_be_made_are_refused(tmp_path, survey):
    with pytest.raises(OSError, match=r"a\.obj.*one of \.las"):
        check_cloud_output(tmp_path / "a.obj", survey, [2])
    with pytest.raises(ValueError, match="no points"):
        write_cloud(tmp_path / "a.ply", Cloud(np.zeros((0, 3))))
    with pytest.raises(ValueError, match="64-bit"):
        write_cloud(tmp_path / "a.ply", Cloud([[0, 0, 0]], fields={"time": [2**60 + 1]}))
    write_cloud(tmp_path / "a.ply", survey)
    with pytest.raises(FileExistsError):
        write_cloud(tmp_path / "a.ply", survey)
