import numpy as np
import pypcd4
import pytest
import trimesh

import latticescope as ls
from latticescope.filters.clouds import bilateral_cloud
from latticescope.io import noticing
from tests.io.specimens import XYZ, write_specimen
from tests.io.test_damage import edit


def smoothed_and_saved(source, target):
    with noticing() as notices:
        ls.write_cloud(target, bilateral_cloud(ls.read_cloud(source), "xyz"))
    return notices


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".off", ".stl", ".glb"])
def test_saving_a_mesh_says_that_its_faces_are_left_out(tmp_path, suffix):
    trimesh.creation.icosphere(1).export(mesh := tmp_path / f"a{suffix}")
    assert smoothed_and_saved(mesh, tmp_path / "b.ply") == [
        "b.ply has the mesh's vertices, in their order, and none of its faces."
    ]


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".glb"])
def test_bare_points_in_a_format_for_meshes_lose_nothing(tmp_path, suffix):
    trimesh.PointCloud(XYZ).export(points := tmp_path / f"a{suffix}")
    assert smoothed_and_saved(points, tmp_path / "b.ply") == []


def test_an_organised_pcd_keeps_its_grid_and_its_viewpoint_or_says_that_it_does_not(tmp_path):
    path = edit(write_specimen(tmp_path / "a.pcd"), b"WIDTH 42\nHEIGHT 1", b"WIDTH 7\nHEIGHT 6")
    edit(path, b"VIEWPOINT 0.0 0.0", b"VIEWPOINT 2.5 -1")
    assert smoothed_and_saved(path, tmp_path / "b.pcd") == []
    saved = pypcd4.PointCloud.from_path(tmp_path / "b.pcd")
    assert (saved.metadata.width, saved.metadata.height, saved.metadata.viewpoint[:3]) == (7, 6, (2.5, -1, 0))
    np.testing.assert_allclose(saved.numpy(("x", "y", "z")), XYZ, atol=2)
    assert smoothed_and_saved(path, tmp_path / "b.ply") == [
        "b.ply lacks the points' grid of 7 × 6. A PCD would keep it."
    ]
