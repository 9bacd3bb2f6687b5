"""Files whose headers lie, and what fuzzing has found."""

import struct
import tracemalloc
from itertools import islice

import numpy as np
import pytest
import tifffile

from latticescope.io import errors, limits, read_cloud, read_image, write_image
from tests.io import fuzz
from tests.io.specimens import RGB, XYZ, write_specimen


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    return path


def patch(path, offset, replacement):
    with path.open("rb+") as file:
        file.seek(offset, 2 * (offset < 0))
        file.write(replacement)
    return path


def assert_refused_without_allocating(read, path, cause):
    with pytest.raises(OSError, match=cause):  # which also imports the format's library
        read(path)
    tracemalloc.start()
    try:
        with pytest.raises(OSError):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("suffix", "old", "new", "cause"),
    [
        (".ply", b"vertex 42", b"vertex 42000000", "cut short"),
        (".pcd", b"POINTS 42", b"POINTS 42000000", "cut short"),
        (".pcd", b"COUNT 1", b"COUNT 100000000", "the limit is 4,096"),
        (".npy", b"(42,), }      ", b"(42000000,), }", "cut short"),
        (".off", b"42 80", b"42000000 80", "cut short"),
        (".pts", b"42\n", b"42000000000000\n", "cut short"),
        (".las", struct.pack("<Q", 42), struct.pack("<Q", 42_000_000), "cut short"),
        (".laz", struct.pack("<Q", 42), struct.pack("<Q", 4_200_000), "disagree"),
        (".laz", struct.pack("<Q", 42), struct.pack("<Q", 41), "disagree"),
        (".stl", struct.pack("<I", 80), struct.pack("<I", 2**31), "cut short"),
    ],
)
def test_a_cloud_whose_header_claims_too_much(tmp_path, suffix, old, new, cause):
    assert_refused_without_allocating(read_cloud, edit(write_specimen(tmp_path / f"a{suffix}"), old, new), cause)


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        (".exr", struct.pack("<4i", 0, 0, 6, 5), struct.pack("<4i", 0, 0, 900_000, 5_000_000)),
        (".bmp", struct.pack("<2i", 7, 6), struct.pack("<2i", 900_000, 900_000)),
        (".jpg", struct.pack(">2H", 6, 7), struct.pack(">2H", 65_000, 65_000)),
        (".npy", b"(6, 7, 3), }        ", b"(60000, 70000, 3), }"),
    ],
)
def test_an_image_whose_header_claims_too_much(tmp_path, suffix, old, new):
    write_image(path := tmp_path / f"a{suffix}", RGB.reshape(6, 7, 3))
    assert_refused_without_allocating(read_image, edit(path, old, new), "GB of memory|the limit is|cut short")


def test_the_limits_hold_however_much_memory_is_free(monkeypatch):
    monkeypatch.setattr(errors, "require_memory", lambda *_: None)
    limits.require_room_for_pixels(40_000, 50_000, 4, 4)
    limits.require_room_for_points(2_000_000_000, 40)
    with pytest.raises(errors.Unreadable, match="50001×40000 pixels, and the limit is 2,000,000,000"):
        limits.require_room_for_pixels(40_000, 50_001, 1, 1)
    with pytest.raises(errors.Unreadable, match="2,000,000,001 points, and the limit is 2,000,000,000"):
        limits.require_room_for_points(2_000_000_001, 12)


def test_a_table_too_long_for_memory_is_refused_from_its_first_lines(tmp_path):
    with (tmp_path / "a.csv").open("w") as file:
        file.write("1,2,3\n" * 1000)
        file.truncate(10**12)  # sparse
    assert_refused_without_allocating(read_cloud, tmp_path / "a.csv", "GB of memory")


def test_sizes_inside_a_laz_never_reach_the_decoder_unchecked(tmp_path):
    """lazrs would end the process."""
    content = write_specimen(tmp_path / "a.laz").read_bytes()
    (start,), record = struct.unpack_from("<I", content, 96), struct.unpack_from("<H", content, 105)[0]
    (table,) = struct.unpack_from("<Q", content, start)
    chunk_size = content.index(struct.pack("<I", 50_000))
    for place in start, table + 4, chunk_size, start + 8 + record + 4:
        (tmp_path / "a.laz").write_bytes(content)
        patch(tmp_path / "a.laz", place, b"\xfe\xff\xff\xfe")
        assert_refused_without_allocating(read_cloud, tmp_path / "a.laz", "disagree|cut short|GB of memory")


def test_a_lone_chunk_of_a_laz_gets_no_room_for_the_points_that_it_could_hold(tmp_path, monkeypatch):
    """The parallel decoder would clear 700 MB."""
    path = edit(write_specimen(tmp_path / "a.laz"), struct.pack("<I", 50_000), struct.pack("<I", 20_000_000))
    monkeypatch.setattr(errors, "require_memory", lambda *_: None)
    monkeypatch.delattr("lazrs.ParLasZipDecompressor")
    np.testing.assert_array_equal(read_cloud(path).xyz, XYZ)


def test_a_length_inside_an_npy_or_a_glb_is_not_trusted(tmp_path):
    array = patch(write_specimen(tmp_path / "a.npy"), 6, b"\x02\x00\xff\xff\xff\xff")
    assert_refused_without_allocating(read_cloud, array, "cut short")
    scene = write_specimen(tmp_path / "a.glb")
    patch(scene, scene.read_bytes().index(b"BIN\0") - 4, b"\xff\xff\xff\xff")
    assert_refused_without_allocating(read_cloud, scene, "damaged")


def test_an_npy_from_python_2_is_read_with_no_warning(tmp_path):
    np.save(tmp_path / "a.npy", XYZ)
    np.testing.assert_array_equal(read_cloud(edit(tmp_path / "a.npy", b"(42, 3), }  ", b"(42L, 3L), }")).xyz, XYZ)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_tiff_taller_than_its_strips_is_not_filled_with_black(tmp_path, compression):
    tifffile.imwrite(tmp_path / "a.tif", RGB.reshape(6, 7, 3), compression=compression)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as file:
        file.pages.first.tags["ImageLength"].overwrite(600_000)
    assert_refused_without_allocating(read_image, tmp_path / "a.tif", "cut short")


def test_a_png_that_is_cut_short_never_reaches_the_decoder(tmp_path, monkeypatch):
    """It would leak the file's bytes and its pixels, for each such file in a batch."""
    write_image(path := tmp_path / "a.png", RGB.reshape(6, 7, 3))
    path.write_bytes(path.read_bytes()[:-40])
    monkeypatch.setattr("imagecodecs.png_decode", None)
    with pytest.raises(OSError, match="cut short"):
        read_image(path)


def test_a_pcd_type_that_only_numpy_knows_is_refused(tmp_path):
    with pytest.raises(OSError, match="unknown type"):
        read_cloud(edit(write_specimen(tmp_path / "a.pcd"), b"TYPE F", b"TYPE A"))


def test_a_huge_number_in_a_first_column_gives_no_warning(tmp_path):
    np.save(tmp_path / "a.npy", [[1e300, 0.5, 0.5, 1], [3, 0.5, 0.5, 1]])
    with pytest.raises(OSError, match="first column may be x"):
        read_cloud(tmp_path / "a.npy")


def test_a_header_with_numbers_in_it_is_no_point(tmp_path):
    (tmp_path / "a.csv").write_text("x,y,z,red,3.375,207,235,31\n-2.125,-3.375,")
    with pytest.raises(OSError, match="no points"):
        read_cloud(tmp_path / "a.csv")


@pytest.mark.parametrize("parser", fuzz.PARSERS)
def test_a_short_run_of_the_fuzzer_finds_nothing(tmp_path, parser):
    tried = islice(fuzz.faults(parser, tmp_path), 40 if parser == "stored" else 150)
    assert [wrong for _, wrong in tried if wrong not in (None, "over a second")] == []
