import json
import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import OpenEXR
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps

from latticescope.io import check_image_output, noticing, read_encoding, read_image, read_labels, write_image

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture
def photo(rng):
    return rng.integers(0, 256, (24, 40, 3), np.uint8)


def profile_of(path):
    with Image.open(path) as picture:
        return picture.info.get("icc_profile")


def test_real_files_match_an_independent_reader(data, subtests, capfd):
    folder = data / "images/formats"
    answers = json.loads((folder / "expected.json").read_text())
    assert len(answers) >= 59
    for name, expected in answers.items():
        with subtests.test(name):
            assert (read_encoding(folder / name).dtype.itemsize > 1) == (expected["bit_depth"] > 8)
            if "label_values" in expected:
                assert np.unique(read_labels(folder / name)).tolist() == expected["label_values"]
            image = np.atleast_3d(read_image(folder / name))
            height, width, channels = image.shape
            assert (height, width, channels in (2, 4)) == (
                expected["height"],
                expected["width"],
                expected["alpha"],
            )
            colours = image[..., : 3 if channels >= 3 else 1].clip(0, 1)
            quadrants = [part for half in np.split(colours, [height // 2]) for part in np.split(half, [width // 2], 1)]
            means = np.broadcast_to([part.mean(axis=(0, 1), dtype=float) for part in quadrants], (4, 3))
            lossy = name.endswith((".jpg", ".webp", ".avif", ".heic", ".heif", "jpeg.tif", "565.bmp"))
            np.testing.assert_allclose(means, expected["quadrant_mean_rgb"], atol=0.01 if lossy else 3e-5)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("suffix", [".png", ".TIF"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(5, 3), (3, 7, 2), (4, 8, 3), (1, 1, 3), (300, 401, 4)])
def test_every_depth_and_layout_survives_being_read_and_written_like_itself(tmp_path, rng, suffix, dtype, shape):
    top = np.iinfo(dtype).max
    samples = rng.integers(0, top + 1, shape, dtype)
    first, second = tmp_path / f"été 1{suffix}", tmp_path / f"second{suffix}"
    write_image(str(first), np.asfortranarray(samples))
    image = read_image(str(first))
    assert (image.dtype, image.flags.writeable, image.flags.c_contiguous) == (np.float32, True, True)
    np.testing.assert_array_equal(np.rint(image * top), samples)
    write_image(second, image, like=first)
    assert second.read_bytes() == first.read_bytes()


def test_floats_stay_unscaled_in_tiff_and_are_rounded_and_clipped_in_png(tmp_path):
    image = np.array([[-3, 0.4 / 255, 0.6 / 255, 254.6 / 255, 700]])
    write_image(tmp_path / "a.tif", image)
    write_image(tmp_path / "a.png", image)
    write_image(tmp_path / "deep.png", image, like=tmp_path / "a.tif")
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), image.astype(np.float32))
    assert np.rint(read_image(tmp_path / "a.png") * 255).tolist() == [[0, 0, 1, 255, 255]]
    assert np.rint(read_image(tmp_path / "deep.png") * 65535)[0, 1] == 103


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_images_come_upright(tmp_path, photo, suffix, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(photo).save(tmp_path / f"a{suffix}", exif=exif)
    with Image.open(tmp_path / f"a{suffix}") as picture:
        expected = np.asarray(ImageOps.exif_transpose(picture))
    np.testing.assert_allclose(read_image(tmp_path / f"a{suffix}"), expected / 255, atol=1e-6)


@pytest.mark.parametrize("suffix", [".png", ".gif"])
def test_a_palette_with_a_clear_entry_gives_rgba(tmp_path, suffix):
    picture = Image.fromarray(np.uint8([[0, 1]]))
    picture.putpalette([255, 0, 0, 0, 0, 255])
    picture.save(tmp_path / f"a{suffix}", transparency=1)
    assert read_image(tmp_path / f"a{suffix}").tolist() == [[[1, 0, 0, 1], [0, 0, 1, 0]]]


@pytest.mark.parametrize(
    ("samples", "options", "expected"),
    [
        (np.uint8([[0, 51]]), {"photometric": "miniswhite"}, [[1, 0.8]]),
        (np.array([[True, False]]), {"photometric": "miniswhite"}, [[0, 1]]),
        (np.uint8([[3, 15]]), {"bitspersample": 4}, [[0.2, 1]]),
        (np.uint16([[819, 4095]]), {"bitspersample": 12}, [[0.2, 1]]),
        (np.int16([[-20, 900]]), {"byteorder": ">"}, [[-20, 900]]),
        (np.uint8([[[255, 0, 51, 51]]]), {"photometric": "separated"}, [[[0, 0.8, 0.64]]]),
        (
            np.uint8([[[51]], [[0]], [[255]]]),
            {"photometric": "rgb", "planarconfig": "separate"},
            [[[0.2, 0, 1]]],
        ),
        (
            np.uint8([[[51, 0, 255]]]),
            {"photometric": "minisblack", "planarconfig": "contig"},
            [[[0.2, 0, 1]]],
        ),
        (
            np.uint8([[[51, 0, 0, 51]]]),
            {"photometric": "rgb", "extrasamples": ["assocalpha"]},
            [[[1, 0, 0, 0.2]]],
        ),
        (
            np.uint8([[[51, 0, 0, 9]]]),
            {"photometric": "rgb", "extrasamples": ["unspecified"]},
            [[[0.2, 0, 0]]],
        ),
        (np.uint8([[7]]), {"colormap": np.uint16([[65535], [0], [13107]]).repeat(256, 1)}, [[[1, 0, 0.2]]]),
    ],
)
def test_tiff_samples_mean_what_their_tags_say(tmp_path, samples, options, expected):
    tifffile.imwrite(tmp_path / "a.tif", samples, **options)
    np.testing.assert_allclose(read_image(tmp_path / "a.tif"), expected, atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"planarconfig": "contig", "tile": (16, 16)}])
def test_jpeg_inside_tiff_gives_rgb(tmp_path, options):
    samples = np.full((32, 32, 3), (204, 51, 0), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", samples, compression="jpeg", **options)
    np.testing.assert_allclose(read_image(tmp_path / "a.tif"), samples / 255, atol=0.01)


def test_a_tiff_of_many_bands_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((4, 4, 6), np.uint8), planarconfig="contig")
    with pytest.raises(OSError, match="6 bands"):
        read_image(tmp_path / "a.tif")


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".webp", ".avif"])
def test_a_profile_is_kept_only_for_its_own_colour_space(tmp_path, photo, suffix):
    source = tmp_path / f"source{suffix}"
    Image.fromarray(photo).save(source, icc_profile=PROFILE)
    write_image(tmp_path / f"colour{suffix}", photo / 255, like=source)
    write_image(tmp_path / f"grey{suffix}", photo[..., 0], like=source)
    assert profile_of(tmp_path / f"colour{suffix}") == PROFILE
    assert profile_of(tmp_path / f"grey{suffix}") is None


def test_a_cmyk_jpeg_gives_rgb_and_keeps_its_profile_to_itself(tmp_path):
    Image.new("CMYK", (8, 8), (255, 0, 51, 51)).save(tmp_path / "a.jpg", icc_profile=PROFILE.replace(b"RGB ", b"CMYK"))
    image = read_image(tmp_path / "a.jpg")
    np.testing.assert_allclose(image[0, 0], [0, 0.8, 0.64], atol=0.01)
    write_image(tmp_path / "b.png", image, like=tmp_path / "a.jpg")
    assert profile_of(tmp_path / "b.png") is None


def test_jpeg_is_of_high_quality_and_refuses_real_transparency(tmp_path, photo):
    rgba = np.dstack([photo / 255, np.full(photo.shape[:2], 0.9999)])
    write_image(tmp_path / "a.jpg", rgba)
    assert abs(read_image(tmp_path / "a.jpg") - rgba[..., :3]).mean() < 0.02
    rgba[0, 0, 3] = 0.5
    for attempt in (check_image_output, write_image):
        with pytest.raises(ValueError, match=r"transparency.*PNG"):
            attempt(tmp_path / "b.jpg", rgba)
    assert not (tmp_path / "b.jpg").exists()


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros(5), "shape"),
        (np.zeros((2, 2, 5)), "shape"),
        (np.zeros((0, 2)), "shape"),
        (np.full((2, 2), np.nan), "NaN"),
        (np.full((2, 2), 200), "uint8"),
        (np.zeros((1, 70_000)), "65,500"),
    ],
)
def test_bad_images_are_refused(tmp_path, image, cause):
    with pytest.raises(ValueError, match=cause):
        write_image(tmp_path / "a.jpg", image)


def test_an_image_can_replace_its_own_source_when_told_to(tmp_path, photo):
    path = tmp_path / "a.png"
    write_image(path, photo)
    with pytest.raises(FileExistsError):
        write_image(path, 255 - photo)
    write_image(path, 255 - photo, like=path, overwrite=True)
    np.testing.assert_array_equal(np.rint(read_image(path) * 255), 255 - photo)


def test_a_misnamed_image_is_read_by_its_content(tmp_path, photo):
    Image.fromarray(photo).save(tmp_path / "a.jpg", "TIFF")
    np.testing.assert_array_equal(np.rint(read_image(tmp_path / "a.jpg") * 255), photo)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".webp", ".bmp", ".gif", ".avif"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9])
def test_a_truncated_image_is_one_line_and_no_other_noise(tmp_path, photo, capfd, suffix, kept):
    path = tmp_path / f"cut{suffix}"
    Image.fromarray(photo).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(OSError, match=r"^Cannot read .*cut.*: .*again\.$"):
        read_image(path)
    assert capfd.readouterr() == ("", "")


def test_paths_that_hold_no_image_are_named(tmp_path, photo):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(FileNotFoundError, match=r"gone\.png: there is no such file"):
        read_image(tmp_path / "gone.png")
    with pytest.raises(OSError, match="is a folder"):
        read_image(tmp_path)
    with pytest.raises(OSError, match=r"notes\.txt.*Convert it to one of \.png"):
        read_image(tmp_path / "notes.txt")
    with pytest.raises(OSError, match=r"a\.gif.*one of \.png"):
        write_image(tmp_path / "a.gif", photo)


@pytest.mark.parametrize("suffix", [".avif", ".heic"])
def test_more_than_8_bits_and_alpha_survive_in_avif_and_heic(tmp_path, suffix):
    ramp = np.linspace(0.4, 0.42, 64)[:, None, None] * np.ones((64, 64, 4))
    write_image(tmp_path / f"a{suffix}", np.rint(ramp * 65535).astype(np.uint16))
    write_image(tmp_path / f"b{suffix}", read_image(tmp_path / f"a{suffix}"), like=tmp_path / f"a{suffix}")
    image = read_image(tmp_path / f"b{suffix}")
    np.testing.assert_allclose(image, ramp, atol=0.002)
    assert len(np.unique(image[..., 1])) > 15  # 8 bits would give 6


def test_heic_keeps_its_profile_and_without_the_extra_names_it(tmp_path, photo, monkeypatch):
    Image.fromarray(photo).save(tmp_path / "a.png", icc_profile=PROFILE)
    write_image(tmp_path / "a.heic", photo, like=tmp_path / "a.png")
    assert read_encoding(tmp_path / "a.heic").profile == PROFILE
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(OSError, match=r"a\.heic: .*latticescope\[heic\]"):
        read_image(tmp_path / "a.heic")
    with pytest.raises(OSError, match=r"b\.heic: .*latticescope\[heic\]"):
        check_image_output(tmp_path / "b.heic", photo)


def test_a_format_that_cannot_hold_the_profile_says_so(tmp_path, photo):
    Image.fromarray(photo).save(tmp_path / "a.png", icc_profile=imagecodecs.cms_profile("adobergb"))
    with noticing() as notices:
        write_image(tmp_path / "a.bmp", photo, like=tmp_path / "a.png")
    assert notices[0].startswith("a.bmp cannot hold the colour profile")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("B G R Z", [2, 1, 0]),
        ("A Y", [1, 0]),
        ("Z", [0]),
        ("View.Albedo.B View.Albedo.G View.Albedo.R View.Combined.B View.Combined.G View.Combined.R", [5, 4, 3]),
    ],
)
def test_an_exr_gives_its_main_layer_and_stays_half(tmp_path, names, expected):
    channels = {name: np.full((2, 3), place * 10.5, np.float16) for place, name in enumerate(names.split())}
    aces = (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767)
    OpenEXR.File({"chromaticities": aces}, channels).write(str(tmp_path / "a.exr"))
    image = read_image(tmp_path / "a.exr")
    assert (np.atleast_3d(image)[1, 2] / 10.5).tolist() == expected
    write_image(tmp_path / "b.exr", image, like=tmp_path / "a.exr")
    saved = OpenEXR.File(str(tmp_path / "b.exr"))
    assert [each.pixels.dtype for each in saved.channels().values()] == [np.float16] * (1 + (len(expected) == 2))
    assert saved.header()["chromaticities"] == pytest.approx(aces)


@pytest.mark.parametrize("suffix", [".exr", ".heic", ".npy"])
def test_other_truncated_images_are_refused(tmp_path, photo, suffix):
    write_image(path := tmp_path / f"cut{suffix}", photo)
    content = path.read_bytes()
    for size in 20, len(content) // 2, len(content) - 9:
        path.write_bytes(content[:size])
        with pytest.raises(OSError, match=r"^Cannot read .*cut.*: .*again\.$"):
            read_image(path)


def test_an_array_is_an_image_with_its_channels_first_or_last(tmp_path, photo):
    for array in photo, photo.transpose(2, 0, 1)[None], (photo * np.uint16(257)).astype(">u2"), photo / 255:
        np.save(tmp_path / "a.npy", array)
        np.testing.assert_allclose(read_image(tmp_path / "a.npy"), photo / 255, atol=1e-7)
    np.save(tmp_path / "a.npy", np.zeros((9, 9, 21)))
    with pytest.raises(OSError, match=r"shape \(9, 9, 21\)"):
        read_image(tmp_path / "a.npy")


def png_claiming(path, width, height):
    write_image(path, np.zeros((1, 1), np.uint8))
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    return path


def test_a_header_that_claims_too_much_is_refused_before_allocating(tmp_path):
    with pytest.raises(OSError, match=r"900000×900000 image needs .* GB"):
        read_image(png_claiming(tmp_path / "a.png", 900_000, 900_000))
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((1, 1), np.uint8))
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            file.pages.first.tags[tag].overwrite(900_000)
    with pytest.raises(OSError, match=r"900000×900000 image needs .* GB"):
        read_image(tmp_path / "a.tif")


def test_pillows_own_limit_neither_applies_nor_changes(tmp_path, photo, monkeypatch):
    write_image(tmp_path / "a.jpg", photo)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert read_image(tmp_path / "a.jpg").shape == photo.shape
    assert Image.MAX_IMAGE_PIXELS == 10


def test_importing_loads_no_file_library():
    script = "import sys, latticescope.io; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {
        "PIL",
        "imagecodecs",
        "tifffile",
        "laspy",
        "open3d",
        "skimage",
        "pypcd4",
        "pye57",
        "OpenEXR",
        "trimesh",
    } & set(loaded)
