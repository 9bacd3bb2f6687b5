import struct

import laspy
import numpy as np
import pytest
from laspy.vlrs.vlrlist import VLRList

from latticescope.io import check_cloud_output, noticing, read_cloud, write_cloud
from latticescope.operators import Cancelled, Watcher, watched
from latticescope.points.cloud import Cloud

COUNT = 50


@pytest.fixture
def survey(tmp_path, rng):
    """Makes a file whose records are random bytes, so that every flag and extra byte is in use."""

    def survey(version="1.4", point_format=7):
        header = laspy.LasHeader(version=version, point_format=point_format)
        header.scales, header.offsets = np.array([0.01, 0.01, 0.001]), np.array([770_000, 6_277_000, 0.0])
        header.add_extra_dim(laspy.ExtraBytesParams("depth", "i2", scales=[0.1], offsets=[5]))
        header.vlrs.append(laspy.VLR("Surveyor", 7, "Notes", b"windy"))
        las = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(COUNT, header=header))
        las.points.array.view(np.uint8)[:] = rng.integers(0, 256, las.points.array.nbytes)
        if version == "1.4":
            las.evlrs = VLRList([laspy.VLR("Surveyor", 8, "More notes", b"cold" * 20)])
        las.write(tmp_path / "source.las")
        return tmp_path / "source.las"

    return survey


def patch(path, offset, replacement):
    content = bytearray(path.read_bytes())
    content[offset : offset + len(replacement)] = replacement
    path.write_bytes(content)


@pytest.mark.parametrize(("version", "point_format"), [("1.2", 0), ("1.2", 3), ("1.4", 1), ("1.4", 6), ("1.4", 8)])
def test_a_trip_through_laz_changes_the_classification_and_no_other_byte(tmp_path, survey, version, point_format):
    source = survey(version, point_format)
    patch(source, 90, bytes(4))  # no creation date
    patch(source, 107, struct.pack("<6I", COUNT, 1, 2, 3, 4, 5))  # legacy counts
    patch(source, 179, struct.pack("<d", 1e9))  # loose bounds
    cloud, codes = read_cloud(source), np.arange(COUNT) % 32
    write_cloud(tmp_path / "labelled.laz", cloud, classification=codes)
    labelled = read_cloud(tmp_path / "labelled.laz")
    assert labelled.header.are_points_compressed
    np.testing.assert_array_equal(laspy.read(tmp_path / "labelled.laz").classification, codes)
    write_cloud(tmp_path / "restored.las", labelled, classification=cloud.fields["classification"])
    write_cloud(tmp_path / "untouched.las", cloud)
    assert (tmp_path / "restored.las").read_bytes() == source.read_bytes()
    assert (tmp_path / "untouched.las").read_bytes() == source.read_bytes()


def described(las):
    header = las.header
    records = [each for each in [*header.vlrs, *(header.evlrs or [])] if each.user_id != "copc"]
    return (
        [
            header.version,
            header.point_format.id,
            header.creation_date,
            header.generating_software,
            header.uuid,
        ],
        np.concatenate([header.scales, header.offsets, header.mins, header.maxs]).tolist(),
        header.number_of_points_by_return.tolist(),
        [(each.user_id, each.record_id, each.record_data_bytes()) for each in records],
    )


def test_real_files_keep_all_but_their_classification(data, tmp_path, subtests):
    town = data / "clouds/labelled/ign_lidarhd/town_77050_627755.laz"
    for source in [town, *(data / "clouds/formats").glob("*.la?")]:
        original = laspy.read(source)
        for suffix in (".las", ".laz") if len(original) else ():
            with subtests.test(source.name, suffix=suffix):
                codes = np.arange(len(original), dtype=np.uint32) % 7
                write_cloud(tmp_path / f"a{suffix}", read_cloud(source), classification=codes, overwrite=True)
                saved = laspy.read(tmp_path / f"a{suffix}")
                original.classification = codes
                assert saved.points.array.tobytes() == original.points.array.tobytes()
                assert described(saved) == described(original)


def test_waveforms_inside_the_file_are_kept(tmp_path, survey):
    source = survey("1.3", 4)
    patch(source, 6, struct.pack("<H", 2))
    patch(source, 227, struct.pack("<Q", source.stat().st_size))
    patch(source, source.stat().st_size, b"waveforms" * 10)
    write_cloud(tmp_path / "a.laz", read_cloud(source))
    start = laspy.read(tmp_path / "a.laz").header.start_of_waveform_data_packet_record
    assert (tmp_path / "a.laz").read_bytes()[start:] == b"waveforms" * 10


def test_las_1_0_and_names_outside_ascii_can_be_saved(tmp_path, survey):
    source = survey("1.1", 1)
    patch(source, 25, b"\0" + "Géomètre".encode("latin-1"))
    write_cloud(tmp_path / "a.las", read_cloud(source))
    assert (tmp_path / "a.las").read_bytes() == source.read_bytes()


def test_records_and_names_that_laspy_would_tidy_stay_as_they_were(tmp_path, survey):
    las = laspy.read(source := survey())
    las.vlrs.append(laspy.VLR("LASF_Projection", 2112, "d" * 31, b'LOCAL_CS["site"]\0\0\0\0'))
    las.write(source)
    patch(source, 26, b"s" * 32 + b"laspy\0left over")
    patch(source, 375, b"\xbb\xaa")
    patch(source, source.read_bytes().index(b"d" * 31), b"d" * 32)
    write_cloud(tmp_path / "a.laz", read_cloud(source))
    write_cloud(tmp_path / "a.las", read_cloud(tmp_path / "a.laz"))
    assert (tmp_path / "a.las").read_bytes() == source.read_bytes()


def test_real_las_files_are_saved_byte_for_byte(data, tmp_path):
    for source in (data / "clouds/formats").glob("*.las"):
        if len(laspy.read(source)):
            write_cloud(tmp_path / source.name, read_cloud(source))
            assert (tmp_path / source.name).read_bytes() == source.read_bytes(), source.name


def test_copc_is_saved_without_its_index_and_says_so(data, tmp_path):
    cloud = read_cloud(data / "clouds/formats/simple.copc.laz")
    with noticing() as notices:
        write_cloud(tmp_path / "a.laz", cloud)
    assert notices == ["a.laz is plain LAZ, without the index of a COPC file."]
    assert b"copc" not in (tmp_path / "a.laz").read_bytes()


def test_a_name_that_promises_copc_gets_a_warning(tmp_path, caplog):
    write_cloud(tmp_path / "a.copc.laz", Cloud(np.eye(3)))
    assert caplog.messages == ["a.copc.laz is plain LAZ, without the index of a COPC file."]


def test_other_programs_see_a_point_that_is_not_finite_as_withheld(tmp_path):
    write_cloud(tmp_path / "a.las", Cloud([[np.nan, 0, np.inf], [1, 2, 3], [4, 5, 6]]))
    las = laspy.read(tmp_path / "a.las")
    assert (list(las.withheld), las.header.mins.tolist()) == ([1, 0, 0], [1, 2, 3])
    with pytest.raises(ValueError, match="no finite point"):
        write_cloud(tmp_path / "b.las", Cloud([[np.nan] * 3]))


def test_other_edits_are_saved_too(tmp_path, survey):
    source = survey()
    cloud = read_cloud(source)
    cloud.xyz[:, 2] = np.arange(COUNT)
    cloud.rgb[0] = (1, 0, 0)
    cloud.fields |= {"depth": np.full(COUNT, 7.5), "entropy": np.linspace(0, 1, COUNT)}
    write_cloud(tmp_path / "a.las", cloud)
    saved, original = laspy.read(tmp_path / "a.las"), laspy.read(source)
    assert (saved.header.z_max, saved.red[0], saved.depth[0], saved.entropy[-1]) == (COUNT - 1, 65535, 7.5, 1)
    np.testing.assert_array_equal(saved.X, original.X)
    np.testing.assert_array_equal(saved.green[1:], original.green[1:])
    assert cloud.source.points.array.tobytes() == original.points.array.tobytes()
    assert list(cloud.header.point_format.extra_dimension_names) == ["depth"]


def test_codes_over_31_need_a_newer_point_format(tmp_path, survey):
    cloud = read_cloud(survey("1.2", 3))
    refusal = r"format 3 cannot hold the class code 64.*from 0 to 31"
    with pytest.raises(ValueError, match=refusal):
        check_cloud_output(tmp_path / "a.laz", cloud, {2, 64})
    with pytest.raises(ValueError, match=refusal):
        write_cloud(tmp_path / "a.laz", cloud, classification=np.full(COUNT, 64))
    check_cloud_output(tmp_path / "a.ply", cloud, [64])
    cloud.fields["classification"][0] = 64
    with pytest.raises(ValueError, match="from 0 to 31"):
        write_cloud(tmp_path / "a.laz", cloud)


@pytest.mark.parametrize(("stored", "expected"), [(255, 1), (51, 0.2), (13107, 0.2), (0, None)])
def test_colour_is_scaled_by_the_depth_that_it_uses(survey, stored, expected):
    path = survey()
    las = laspy.read(path)
    las.red[:] = las.green[:] = las.blue[:] = stored
    las.write(path)
    rgb = read_cloud(path).rgb
    assert rgb is None if expected is None else rgb == pytest.approx(expected)


@pytest.mark.parametrize(("version", "missing_bytes"), [("1.2", 36), ("1.4", 1), ("1.4", 140)])
def test_a_file_cut_at_a_record_or_in_its_evlrs_is_refused(survey, version, missing_bytes):
    path = survey(version, 3)
    path.write_bytes(path.read_bytes()[:-missing_bytes])
    with pytest.raises(OSError, match="cut short"):
        read_cloud(path)


def test_a_header_that_claims_too_much_is_refused_before_allocating(tmp_path):
    write_cloud(tmp_path / "a.laz", Cloud(np.eye(3)))
    patch(tmp_path / "a.laz", 247, struct.pack("<Q", 10**13))
    with pytest.raises(OSError, match=r"points needs .* GB"):
        read_cloud(tmp_path / "a.laz")


@pytest.mark.parametrize(
    ("origin", "extent", "tolerance"),
    [
        ((7e5, 6e6, 0), (3e6, 1e3, 9e3), 5.1e-4),
        ((0, 0, 0), (0.2, 0.2, 0.1), 1e-7),
        ((4.3, 52.1, 0), (0.01, 0.01, 300), (1e-8, 1e-8, 1e-4)),
        ((7e5 + 0.123, 6e6, 9), (0, 0, 0), 1e-8),
    ],
)
def test_a_new_file_is_las_1_4_at_a_scale_that_suits_it(tmp_path, rng, origin, extent, tolerance):
    xyz = origin + rng.random((COUNT, 3)) * extent
    write_cloud(tmp_path / "a.las", Cloud(xyz))
    las = laspy.read(tmp_path / "a.las")
    assert (str(las.header.version), las.point_format.id, las.return_number.min()) == ("1.4", 6, 1)
    assert (abs(las.xyz - xyz) <= tolerance).all()


def test_a_field_that_does_not_fit_its_standard_dimension_is_kept_beside_it(tmp_path):
    write_cloud(tmp_path / "a.las", Cloud(np.eye(3), fields={"intensity": [0.1, 0.5, 1], "user_data": [1.0, 2, 3]}))
    fields = read_cloud(tmp_path / "a.las").fields
    assert (fields["source_intensity"].tolist(), fields["user_data"].tolist()) == ([0.1, 0.5, 1], [1, 2, 3])


def test_reading_and_writing_can_be_cancelled(tmp_path, survey):
    source = survey()
    cloud, watcher = read_cloud(source), Watcher()
    watcher.cancelled.set()
    with watched(watcher):
        with pytest.raises(Cancelled):
            read_cloud(source)
        with pytest.raises(Cancelled):
            write_cloud(tmp_path / "a.laz", cloud)
    assert list(tmp_path.iterdir()) == [source]
