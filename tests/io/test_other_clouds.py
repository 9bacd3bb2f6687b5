"""E57, NumPy's files, KITTI and meshes."""

import numpy as np
import pytest
import trimesh

from latticescope.io import CLOUD_SUFFIXES, clouds_among, images_among, is_cloud, is_image, read_cloud
from tests.io.specimens import INTENSITY, RGB, XYZ, cartesian, colours, write_e57, write_specimen


@pytest.mark.parametrize("suffix", CLOUD_SUFFIXES)
def test_every_format_gives_the_same_points(tmp_path, suffix):
    cloud = read_cloud(write_specimen(tmp_path / f"relevé{suffix}"))
    order = np.lexsort if suffix == ".stl" else lambda _: slice(None)
    np.testing.assert_allclose(cloud.xyz[order(cloud.xyz.T)], XYZ[order(XYZ.T)], atol=1e-9)
    if suffix not in (".bin", ".stl", ".off"):
        np.testing.assert_array_equal(np.rint(cloud.rgb * 255), RGB)


def test_e57_scans_are_moved_by_their_poses_and_keep_their_fields(tmp_path):
    half = 0.5**0.5  # a quarter turn about z, with its parts in an unusual order
    pose = {"pose/rotation/z": half, "pose/rotation/y": 0, "pose/rotation/x": 0, "pose/rotation/w": half}
    pose |= {"pose/translation/x": 770_000.001, "pose/translation/y": 6e6, "pose/translation/z": 1}
    normals = {"nor:normalX": [1.0], "nor:normalY": [0.0], "nor:normalZ": [0.0]}
    turned = cartesian([[2, 0, 0]]) | colours([[65535, 13107, 256]]) | normals | {"timeStamp": [1e9 + 0.5]}
    spherical = {
        "sphericalRange": [2.0, 9],
        "sphericalAzimuth": [np.pi / 2, 0],
        "sphericalElevation": [np.pi / 6, 0],
        "sphericalInvalidState": [0, 2],
    }
    limits = {
        f"colorLimits/color{name}{end}": top
        for name in ("Red", "Green", "Blue")
        for end, top in (("Minimum", 0), ("Maximum", 65535))
    }
    cloud = read_cloud(write_e57(tmp_path / "a.e57", (turned, pose | limits), (spherical, {})))
    np.testing.assert_allclose(cloud.xyz, [[770_000.001, 6e6 + 2, 1], [0, 3**0.5, 1]], rtol=0, atol=1e-9)
    np.testing.assert_allclose(cloud.rgb[0], [1, 0.2, 256 / 65535], atol=1e-6)
    assert [cloud.fields[name][0] for name in ("nx", "ny", "time")] == pytest.approx([0, 1, 1e9 + 0.5], abs=1e-6)
    assert cloud.fields["scan"].tolist() == [1, 2]


def test_an_e57_longer_than_a_batch_is_read_whole_and_one_with_no_scan_is_refused(tmp_path, rng):
    xyz = rng.random((70_000, 3))
    np.testing.assert_array_equal(read_cloud(write_e57(tmp_path / "a.e57", (cartesian(xyz), {}))).xyz, xyz)
    with pytest.raises(OSError, match="no points"):
        read_cloud(write_e57(tmp_path / "b.e57"))


@pytest.mark.parametrize(
    "array",
    [XYZ, XYZ.T, XYZ.astype(">f4"), np.asfortranarray(XYZ), XYZ.reshape(6, 7, 3), np.hstack([XYZ, RGB])],
    ids=["plain", "transposed", "big-endian", "Fortran", "organised", "with colour"],
)
def test_an_array_of_points_in_any_layout(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    np.savez_compressed(tmp_path / "a.npz", array)
    for name in ("a.npy", "a.npz"):
        cloud = read_cloud(tmp_path / name)
        np.testing.assert_array_equal(cloud.xyz, XYZ)
        assert (cloud.rgb is not None) == (array.shape[1] == 6)


def test_an_archive_s_arrays_are_known_by_their_names(tmp_path):
    np.savez(tmp_path / "a.npz", normals=XYZ / 4, Points=XYZ, colors=RGB, Intensity=INTENSITY, pose=np.eye(4), site="a")
    cloud = read_cloud(tmp_path / "a.npz")
    np.testing.assert_array_equal(np.hstack([cloud.xyz, np.rint(cloud.rgb * 255)]), np.hstack([XYZ, RGB]))
    assert {name: each.shape for name, each in cloud.fields.items()} == {"normals": (42, 3), "intensity": (42,)}
    np.savez(tmp_path / "a.npz", before=XYZ, after=XYZ)
    with pytest.raises(OSError, match=r"\(before, after\) is clearly the points"):
        read_cloud(tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("array", "cause"),
    [(np.array([{}]), "could run code"), (np.zeros(9), r"shape \(9,\)"), (np.zeros((0, 3)), "no points")],
)
def test_arrays_that_are_no_points_are_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(OSError, match=cause):
        read_cloud(tmp_path / "a.npy")


def test_an_array_is_an_image_or_a_cloud_by_its_shape_and_counts_in_a_folder_only_among_its_like(tmp_path):
    arrays = {"points": XYZ, "grey": np.zeros((30, 40)), "colour": np.zeros((9, 9, 3)), "strip": RGB}
    paths = [tmp_path / f"{name}.npy" for name in arrays]
    for path, array in zip(paths, arrays.values(), strict=True):
        np.save(path, array)
    assert [(is_cloud(each), is_image(each)) for each in paths] == [(True, False), *[(False, True)] * 3]
    assert (clouds_among(paths), images_among(paths)) == (paths[:1], paths[1:])
    mixed = [*paths, *(tmp_path / name for name in ("README.txt", "a.LAZ", "b.jpg"))]
    assert (clouds_among(mixed), images_among(mixed)) == ([tmp_path / "a.LAZ"], [tmp_path / "b.jpg"])


def test_a_sweep_has_four_values_or_five_and_other_bytes_are_refused(tmp_path, rng):
    path, sweep = tmp_path / "a.bin", np.column_stack([XYZ, INTENSITY % 256, INTENSITY % 32]).astype("<f4")[:40]
    sweep.tofile(path)
    assert read_cloud(path).fields["ring"].tolist() == sweep[:, 4].tolist()
    path.write_bytes(sweep[:, :4].tobytes()[:-4])
    with pytest.raises(OSError, match="cut short"):
        read_cloud(path)
    for content in (
        rng.bytes(1600),
        XYZ.tobytes(),
        XYZ[:40].astype("<f4").tobytes(),
        b"1.5 2.5 3.5 4.5\n" * 50,
        bytes(160),
    ):
        path.write_bytes(content)
        with pytest.raises(OSError, match="not those of a KITTI scan"):
            read_cloud(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.obj",
            "\ufeffv 1 2 3 # first\r\nvn 0 0 1\r\nvt 0 0\r\n  v\t4 5 6.001 1\r\nv 1 2 3\r\nf 2/1/1 3/1/1 2/1/1\r\n",
        ),
        ("a.off", "# a part\nOFF\n\n3 1 0\n1 2 3\n4 5 6.001\n1 2 3\n3 0 1 2\n"),
        ("a.off", "OFF3 0 0\n1 2 3\n4 5 6.001\n1 2 3"),
    ],
)
def test_a_mesh_s_vertices_keep_their_order_whatever_its_faces_use(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_cloud(tmp_path / name).xyz.tolist() == [[1, 2, 3], [4, 5, 6.001], [1, 2, 3]]


def test_a_glb_s_nodes_place_its_meshes_and_points(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.PointCloud(XYZ, RGB), transform=trimesh.transformations.translation_matrix([9, 0, 0]))
    scene.export(tmp_path / "a.glb")
    np.testing.assert_array_equal(read_cloud(tmp_path / "a.glb").xyz, XYZ + np.array([9, 0, 0]))
