import struct

import imagecodecs
import numpy as np
import pytest

from latticescope.io import read_cloud, write_cloud
from latticescope.points.cloud import Cloud

XYZ = "property float x\nproperty float y\nproperty float z\n"
FACES = "element face 3\nproperty list uchar int vertex_indices\n"


@pytest.fixture
def read(tmp_path):
    def read(suffix, header, body=b""):
        (tmp_path / f"a{suffix}").write_bytes(header.encode() + body)
        return read_cloud(tmp_path / f"a{suffix}")

    return read


def test_a_text_ply_keeps_its_digits_and_gets_laspys_names(read):
    names = [
        "diffuse_red",
        "diffuse_green",
        "diffuse_blue",
        "scalar_Classification",
        "scalar_GpsTime",
        "scalar_Dip",
    ]
    properties = "".join(f"property float {name}\n" for name in names)
    text = f"ply\nformat ascii 1.0\ncomment é\nelement vertex 1\n{XYZ}{properties}end_header\n"
    cloud = read(".ply", text.replace("\n", "\r\n"), b"770500.123  6277550.456\t7 1 0.5 0 6 12 30 \r\n")
    assert cloud.xyz.tolist() == [[770500.123, 6277550.456, 7]]
    assert cloud.rgb.tolist() == [[1, 0.5, 0]]
    assert {name: values[0] for name, values in cloud.fields.items()} == {
        "classification": 6,
        "gps_time": 12,
        "Dip": 30,
    }
    assert cloud.fields["classification"].dtype == np.uint8


@pytest.mark.parametrize(("order", "encoding"), [("<", "little"), (">", "big")])
@pytest.mark.parametrize("corners", [(3, 3, 3), (3, 4, 3), (4, 3, 3)])
@pytest.mark.parametrize("faces_first", [False, True])
def test_a_binary_mesh_gives_its_vertices_if_it_is_whole(read, order, encoding, corners, faces_first):
    vertices = (f"element vertex 2\n{XYZ}", struct.pack(f"{order}6f", *range(6)))
    faces = (FACES, b"".join(struct.pack(f"{order}B{count}i", count, *[1] * count) for count in corners))
    first, second = (faces, vertices) if faces_first else (vertices, faces)
    header = f"ply\nformat binary_{encoding}_endian 1.0\n{first[0]}{second[0]}end_header\n"
    body = first[1] + second[1]
    assert read(".ply", header, body).xyz.tolist() == [[0, 1, 2], [3, 4, 5]]
    for size in range(len(body)):
        with pytest.raises(OSError, match="cut short"):
            read(".ply", header, body[:size])


@pytest.mark.parametrize(
    ("elements", "body", "cause"),
    [
        (f"element vertex 2\n{XYZ}", b"1 2 3\n", "cut short"),
        (f"element vertex 2\n{XYZ}", b"1 2 3\n4 5", "damaged"),
        (f"element vertex 2\n{XYZ}", b"1 2 3\n4 5 .5 6\n", "row 2 has 4 values, not 3"),
        (f"element vertex 2\n{XYZ}", b"1 2 3\n4 5 6x\n", "damaged"),
        (f"element vertex 1\n{XYZ}{FACES}", b"1 2 3\n3 0 0 0\n", "cut short"),
        (f"element vertex 9000000000000\n{XYZ}", b"1 2 3\n", "cut short"),
        (f"element vertex -1\n{XYZ}", b"1 2 3\n", "bad header line"),
        (f"element vertex 0\n{XYZ}", b"", "no points"),
        ("element vertex 1\nproperty float x\n", b"1\n", "no x, y and z"),
        (f"element vertex 1\n{XYZ}property list uchar int views\n", b"1 2 3 1 0\n", "lists"),
        (f"element vertex 1\n{XYZ}property 9float w\n", b"1 2 3 4\n", "unknown type"),
        (FACES, b"", "no vertices"),
    ],
)
def test_flawed_plys_are_refused(read, elements, body, cause):
    with pytest.raises(OSError, match=cause):
        read(".ply", f"ply\nformat ascii 1.0\n{elements}end_header\n", body)


@pytest.mark.parametrize("encoding", ["ascii", "binary", "binary_compressed"])
def test_each_pcd_encoding_gives_the_same_cloud_if_it_is_whole(read, encoding):
    header = "# .PCD v0.7\nFIELDS X Y Z _ rgb pair _\nSIZE 8 8 8 1 4 2 1\nTYPE F F F U U I U\n"
    header += f"COUNT 1 1 1 2 1 2 1\nWIDTH 1\nHEIGHT 2\nDATA {encoding}\n"
    rows = [(1, 2, 3, (0, 0), 0xFF0033, (-1, 2), 0), (np.nan, 5, 6, (0, 0), 0x00FF00, (3, 4), 0)]
    records = np.array(rows, "<f8,<f8,<f8,(2,)u1,<u4,(2,)<i2,u1")
    by_field = b"".join(records[name].tobytes() for name in records.dtype.names)
    packed = imagecodecs.lzf_encode(by_field)
    body = {
        "ascii": b"1 2 3 0 0 16711731 -1 2 0\nnan 5 6 0 0 65280 3 4 0\n",
        "binary": records.tobytes(),
        "binary_compressed": struct.pack("<II", len(packed), len(by_field)) + packed,
    }[encoding]
    cloud = read(".pcd", header, body)
    np.testing.assert_array_equal(cloud.xyz, [[1, 2, 3], [np.nan, 5, 6]])
    np.testing.assert_allclose(cloud.rgb, [[1, 0, 0.2], [0, 1, 0]])
    assert {name: values.tolist() for name, values in cloud.fields.items()} == {"pair": [[-1, 2], [3, 4]]}
    for size in range(len(body) - 1):
        with pytest.raises(OSError, match=r"cut short|damaged"):
            read(".pcd", header, body[:size])


def test_a_pcd_that_claims_too_much_is_refused_before_allocating(read):
    with pytest.raises(OSError, match=r"9,000,000,000,000 points needs .* GB"):
        read(
            ".pcd",
            "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 9000000000000\nDATA binary_compressed\n",
            bytes(99),
        )


def test_a_long_text_ply_keeps_its_order_and_its_points_that_are_not_finite(read):
    count = 50_001
    body = "".join(f"{index} nan\t-inf\n\n" for index in range(count)).encode()
    capitals = "".join(f"property float {axis}\n" for axis in "XYZ")
    cloud = read(".ply", f"ply\nformat ascii 1.0\nelement vertex {count}\n{capitals}end_header\n", body)
    np.testing.assert_array_equal(cloud.xyz, [[index, np.nan, -np.inf] for index in range(count)])


def test_a_text_pcd_of_one_point_keeps_its_digits_and_names(read):
    header = "FIELDS x y z range(m) stamp\r\nSIZE 4 4 4 4 8\r\nTYPE F F F F U\r\nPOINTS 1\r\nDATA ascii\r\n"
    cloud = read(".pcd", header, b" 770500.123  6277550.456\t7 2.5 1700000000123456789 \r\n")
    assert cloud.xyz.tolist() == [[770500.123, 6277550.456, 7]]
    assert {name: values.tolist() for name, values in cloud.fields.items()} == {
        "range(m)": [2.5],
        "stamp": [1700000000123456789],
    }


@pytest.mark.parametrize(
    ("names", "encoding", "body", "cause"),
    [
        ("x y z", "ascii", b"1 2 3\n#4 5 6\n", "damaged"),
        ("x y z", "ascii", b"1 2 3\n4 5 6 7\n", "row 2 has 4 values"),
        ("x y y", "ascii", b"1 2 3\n4 5 6\n", "same name"),
        ("x y z", "zipped", bytes(24), "unknown encoding"),
        ("x y z", "binary_compressed", struct.pack("<II", 13, 12) + b"\x0b" + bytes(12), "disagree"),
        ("x y z", "binary_compressed", struct.pack("<II", 13, 24) + b"\x0b" + bytes(12), "damaged"),
    ],
)
def test_flawed_pcds_are_refused(read, names, encoding, body, cause):
    with pytest.raises(OSError, match=cause):
        read(".pcd", f"FIELDS {names}\nSIZE 4 4 4\nTYPE F F F\nPOINTS 2\nDATA {encoding}\n", body)


@pytest.mark.parametrize("suffix", [".ply", ".pcd"])
def test_fields_keep_their_types_names_and_order(tmp_path, capfd, suffix):
    fields = {
        f"é/{dtype}": np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
        for dtype in ("int8", "uint8", "int16", "uint16", "int32", "uint32")
    }
    fields |= {"colors": np.array([np.inf, np.nan], "f4"), "swapped": np.array([0.1, 2], ">f8")}
    cloud = Cloud([[np.inf, 0, 1], [2, -np.inf, np.nan]], fields=fields)
    write_cloud(tmp_path / f"a{suffix}", cloud)
    read = read_cloud(tmp_path / f"a{suffix}")
    np.testing.assert_array_equal(read.xyz, cloud.xyz)
    assert list(read.fields) == list(fields)
    for name, values in fields.items():
        np.testing.assert_array_equal(read.fields[name], values.astype(values.dtype.name), strict=True)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("suffix", "header"),
    [
        (".ply", f"ply\nformat binary_little_endian 1.0\nelement vertex 1\n{XYZ}end_header\n"),
        (".pcd", "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 1\nDATA binary\n"),
    ],
)
def test_a_signalling_nan_is_read_without_a_warning(read, suffix, header):
    cloud = read(suffix, header, struct.pack("<Iff", 0x7F800001, 2, 3))
    np.testing.assert_array_equal(cloud.xyz, [[np.nan, 2, 3]])
