import laspy
import numpy as np
import pyproj
import pytest
from numpy.testing import assert_allclose

import latticescope as ls
from latticescope.io import CLOUDS, example_strokes


def written(path, xyz, crs):
    header = laspy.LasHeader(point_format=6, version="1.4")
    header.scales = [1e-7, 1e-7, 1e-3]
    header.add_crs(pyproj.CRS(crs))
    scan = laspy.LasData(header)
    scan.xyz = xyz
    scan.write(path)
    return ls.read_cloud(path)


@pytest.mark.parametrize("longitude", [5, 180])
def test_a_scan_in_degrees_is_measured_in_metres(tmp_path, longitude):
    metres, strokes = CLOUDS["town"]().xyz, example_strokes("town")[0]
    place = pyproj.Proj(proj="aeqd", lon_0=longitude, lat_0=52)(*metres.T[:2], inverse=True)
    cloud = written(tmp_path / "a.las", np.column_stack([*place, metres[:, 2]]), "EPSG:4326+3855")
    assert_allclose(cloud.xyz[:, 1], place[1], atol=1e-7)
    assert_allclose(np.ptp(cloud.cartesian, axis=0), np.ptp(metres, axis=0), rtol=0.006)
    assert np.mean(ls.segment_cloud(cloud, strokes) == ls.segment_cloud(metres, strokes)) > 0.97


def test_small_projected_coordinates_are_left_alone(tmp_path, rng):
    cloud = written(tmp_path / "a.las", rng.random((9, 3)), "EPSG:2154")
    assert cloud.cartesian is cloud.xyz
