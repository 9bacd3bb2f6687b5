"""Every format in the window and the commands, tables that need their columns assigned, and colour profiles."""

from io import BytesIO

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageCms

import latticescope as ls
from latticescope import io
from latticescope.backend.devices import to_host
from latticescope.operators import Parameter
from latticescope_app.cli import main
from latticescope_app.document.files import load_document
from latticescope_app.document.page import Source
from latticescope_app.views.columns_dialog import ColumnsDialog
from latticescope_app.views.photo import Photo
from latticescope_app.views.picture import Picture
from latticescope_app.views.shown_range import NO_TABLES, in_srgb
from tests.app import driver
from tests.io.specimens import RGB, XYZ, write_specimen

ADOBE = imagecodecs.cms_profile("adobergb")


@pytest.fixture
def numbered(tmp_path):
    """A surveyor's point number, northing, easting and height."""
    np.savetxt(tmp_path / "survey.txt", np.column_stack([np.arange(42) + 1, XYZ[:, [1, 0, 2]]]), "%g")
    return tmp_path / "survey.txt"


@pytest.fixture
def assignments(monkeypatch):
    """The titles that the user will choose in the next dialogs, or None to cancel. All must be asked for."""
    waiting = []

    def choose(dialog):
        titles = waiting.pop(0)
        for roles, title in zip(dialog.roles, titles or (), strict=False):
            roles.setCurrentText(title)
        return bool(titles) and dialog.confirm.isEnabled()

    monkeypatch.setattr(ColumnsDialog, "exec", choose)
    yield waiting
    assert not waiting


def test_each_kind_of_format_opens_in_its_workspace(window, tmp_path):
    for suffix in ".exr", ".heic", ".npy":
        ls.write_image(tmp_path / f"photo{suffix}", RGB.reshape(6, 7, 3))
        driver.drop(window, tmp_path / f"photo{suffix}")
        assert (window.session.workspace.name, window.session.page.source.label) == ("filter", f"photo{suffix}")
    for suffix in ".e57", ".csv", ".pts", ".npy", ".npz", ".bin", ".glb":
        driver.drop(window, write_specimen(tmp_path / f"scan{suffix}"))
        assert (window.session.workspace.name, window.session.page.source.label) == ("cloud", f"scan{suffix}")
        assert window.session.shown.given.count == 42


def test_assigned_columns_are_kept_in_the_document(start, assignments, answers, numbered, tmp_path):
    window = start("cloud")
    assignments.append(None)
    driver.drop(window, numbered)
    assert window.session.page.source.sample
    assignments.append(["Other field", "y", "x", "z"])
    driver.drop(window, numbered)
    answers.append(tmp_path / "a.lscope")
    driver.press(window, "Ctrl+S")
    assert load_document(tmp_path / "a.lscope").pages["cloud"].source.columns == ("", "y", "x", "z")
    again = start(files=[tmp_path / "a.lscope"])
    np.testing.assert_array_equal(again.session.shown.given.cloud.xyz, XYZ)


def test_the_columns_of_a_table_that_is_open_can_be_assigned(start, assignments, tmp_path):
    np.savetxt(tmp_path / "a.xyz", np.column_stack([XYZ, np.arange(42) % 3]))
    window = start(files=[tmp_path / "a.xyz"])
    assert list(window.session.shown.given.cloud.fields) == ["column_4"]
    assignments.append(["x", "y", "z", "Class"])
    window.filing.assign_columns()
    driver.settle(window)
    assert list(window.session.shown.given.cloud.fields) == ["classification"]


def test_the_dialog_wants_each_coordinate_once(qtbot, numbered):
    with pytest.raises(OSError) as refusal:
        ls.read_cloud(numbered)
    qtbot.addWidget(dialog := ColumnsDialog("<b>a</b>", io.AmbiguousColumns.behind(refusal.value), None))
    assert (dialog.columns, dialog.confirm.isEnabled()) == (("", "x", "y", "z"), True)
    dialog.roles[1].setCurrentText("y")
    assert (dialog.columns, dialog.confirm.isEnabled()) == (("", "y", "", "z"), False)


def test_the_commands_take_columns_and_pass_notices_on(numbered, tmp_path, capsys):
    np.save(tmp_path / "strokes.npy", np.r_[2, [0] * 40, 6])
    command = ["segment", str(numbered), str(tmp_path / "a.copc.laz"), "--strokes", str(tmp_path / "strokes.npy")]
    assert main(command) == 1
    assert "--columns" in capsys.readouterr().err
    assert main([*command, "--columns", "id,y,x,z"]) == 0
    assert "latticescope: a.copc.laz is plain LAZ" in capsys.readouterr().err
    labelled = ls.read_cloud(tmp_path / "a.copc.laz")
    np.testing.assert_allclose(labelled.xyz, XYZ, atol=1e-6)
    assert (set(labelled.fields["classification"]), labelled.fields["id"][-1]) == ({2, 6}, 42)


def test_highlights_survive_the_filter_in_exr_and_are_refused_in_png(tmp_path, capsys):
    ls.write_image(tmp_path / "a.exr", np.full((9, 9, 3), 40.0))
    assert main(["filter", str(tmp_path / "a.exr"), str(tmp_path / "b.exr")]) == 0
    np.testing.assert_allclose(ls.read_image(tmp_path / "b.exr"), 40, rtol=1e-5)
    assert main(["filter", str(tmp_path / "a.exr"), str(tmp_path / "b.png")]) == 1
    assert "TIFF, EXR or NPY" in capsys.readouterr().err


def tagged(path, samples, profile):
    Image.fromarray(samples).save(path, icc_profile=profile)
    return Photo.read(Source.of_file(path))


def test_a_photo_and_its_results_are_drawn_through_its_profile(tmp_path, rng, device):
    samples = rng.integers(0, 256, (30, 40, 3), np.uint8)
    photo = tagged(tmp_path / "a.png", samples, ADOBE)
    srgb = ImageCms.createProfile("sRGB")
    expected = np.asarray(ImageCms.profileToProfile(Image.fromarray(samples), BytesIO(ADOBE), srgb), int)
    assert abs(expected - samples).max() > 40
    result = Picture.of(device.put(photo.image), photo.shown_range)
    for drawn in photo.picture.levels[0], to_host(result.levels[0]), in_srgb(photo.image, photo.shown_range) * 255:
        assert abs(drawn[..., :3] - expected).max() <= 2
    assert abs(photo.shown_colours() * 255 - expected).max() <= 2.001
    np.testing.assert_array_equal(np.rint(photo.image * 255), samples)


def test_linear_light_is_drawn_as_the_eye_expects(tmp_path):
    grey = tagged(tmp_path / "a.png", np.uint8([[0, 46, 255]]), imagecodecs.cms_profile("gray", gamma=1.0))
    ls.write_image(tmp_path / "a.exr", np.float32([[0, 0.18, 50]])[..., None].repeat(3, 2))
    for photo in grey, Photo.read(Source.of_file(tmp_path / "a.exr")):
        assert photo.picture.levels[0][0, :, 1].tolist() == [0, 118, 255]


@pytest.mark.parametrize("profile", [imagecodecs.cms_profile("srgb"), ADOBE[:150]], ids=["sRGB", "damaged"])
def test_a_profile_that_can_change_nothing_costs_nothing(tmp_path, profile):
    assert tagged(tmp_path / "a.jpg", RGB.reshape(6, 7, 3), profile).shown_range.tables is NO_TABLES


def test_a_typed_comma_is_a_decimal_mark_unless_it_could_mark_thousands():
    width = Parameter(name="width", label="Width", unit="m", low=-5, high=5000, scale="linear", default=1, help="")
    assert [width.parse(each) for each in ("1,5 m", "0,125", "−2,25", "12,345")] == [1.5, 0.125, -2.25, 12.345]
    with pytest.raises(ValueError, match=r"could be 1500 or 1\.5"):
        width.parse("1,500")


def test_degrees_are_measured_in_metres_in_a_format_with_no_crs(tmp_path):
    ls.write_cloud(tmp_path / "a.ply", ls.Cloud([[np.nan] * 3, [10, 60, 0], [10.002, 60.001, 30], [10, 60.001, 5]]))
    np.testing.assert_allclose(ls.read_cloud(tmp_path / "a.ply").cartesian[2], [111.4, 111.4, 30], rtol=0.01)
    pole = ls.Cloud([[10, 60, 0], [10.1, 60.1, 12], [10, 60.1, 5]])
    assert pole.cartesian is pole.xyz
