from dataclasses import replace

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from PySide6.QtCore import QSettings

import latticescope as ls
from latticescope.io import CLOUDS, PHOTOS, write_labels
from latticescope.io.profiles import encoded, in_linear_srgb
from latticescope.metrics import miou
from latticescope.networks import Photo, load_model, relabelled
from latticescope.operators import Stages
from latticescope_app.cli import main
from latticescope_app.document.page import Source
from latticescope_app.document.strokes import Strokes
from latticescope_app.shell.application import first_workspace
from latticescope_app.shell.snapshot import settle
from latticescope_app.shell.window import Window
from latticescope_app.views.controls import Dropdown
from latticescope_app.workspaces.cloud import WORKSPACE as CLOUD
from latticescope_app.workspaces.methods.scatter import load_scatter
from tests.app import driver


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("filter chelsea out.png --filter nl-means --noise-kind shot", "--amount"),
        ("train scenes.zip out.safetensors", "Unpack it"),
        ("segment town out.ply --model splatnet --photo scenes.zip", "reads no image"),
        ("segment town out.ply --model splatnet-2d3d --photo other.npz", "image and xyz"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, capsys, words, cause):
    (tmp_path / "scenes.zip").write_bytes(b"PK")
    np.savez("other.npz", np.zeros(3))
    assert main(words.split())
    assert cause in capsys.readouterr().err and not list(tmp_path.glob("out.*"))


def test_a_batch_is_scored_as_one_set(tmp_path, capsys):
    rng, truths = np.random.default_rng(0), []
    for folder in "in", "outputs", "truth":
        (tmp_path / folder).mkdir()
    for name, (width, classes) in {"a": (24, (0, 1)), "b": (40, (1, 2))}.items():
        truths.append(np.repeat(classes, width // 2)[None].repeat(16, 0))
        ls.write_image(f"in/{name}.png", rng.random((16, width, 3), np.float32))
        write_labels(f"truth/{name}.png", truths[-1])
        np.save(f"outputs/{name}.npy", np.eye(3)[truths[-1]] + rng.normal(0, 2, (16, width, 3)))
    words = ["segment", "in", "out", "--probabilities", "outputs", "--truth", "truth", "--iterations", "1"]
    assert main(words) == 0
    found = np.hstack([ls.read_labels(f"out/{name}.png") for name in "ab"])
    first = np.hstack([np.load(f"outputs/{name}.npy").argmax(2) for name in "ab"])
    before, after = (miou(np.hstack(truths), each) for each in (first, found))
    assert f"Over all 2, mIoU goes from {before:.3f} to {after:.3f}" in capsys.readouterr().out
    (tmp_path / "out/a.png").unlink()
    assert main(words) == 0
    assert "Over only the 1 written now" in capsys.readouterr().out


def test_a_registered_photo_reaches_the_network():
    town, rng = CLOUDS["town"](), np.random.default_rng(0)
    ls.write_cloud("part.npz", ls.Cloud(town.xyz[::40], town.rgb[::40]))
    cloud, model = ls.read_cloud("part.npz"), load_model("splatnet-2d3d")
    photo = Photo(rng.integers(256, size=(40, 50, 3), dtype=np.uint8), cloud.xyz[:2000].reshape(40, 50, 3))
    np.savez("photo.npz", **vars(photo))
    assert main(["segment", "part.npz", "out.npy", "--model", "splatnet-2d3d", "--photo", "photo.npz"]) == 0
    with_it, without = (relabelled(cloud, model.run(cloud, photo=each).labels) for each in (photo, None))
    assert_array_equal(np.load("out.npy"), with_it)
    assert (with_it != without).any()


def test_methods_sees_a_photo_through_its_profile():
    samples, profile = PHOTOS["coffee"]()[:9], imagecodecs.cms_profile("adobergb")
    Image.fromarray(samples).save("tagged.png", icc_profile=profile)
    Image.fromarray(samples).save("bare.png")
    np.save("shown.npy", encoded(in_linear_srgb(samples / np.float32(255), profile)))
    tagged, bare, shown = (load_scatter(Source.of_file(each)) for each in ("tagged.png", "bare.png", "shown.npy"))
    assert_allclose(tagged.values, shown.values, atol=1e-4)
    assert abs(tagged.values - bare.values).max() > 0.01
    assert tagged.source.digest == bare.source.digest  # as stored documents have it


def test_a_small_photo_opens_with_no_probe_over_it(start, tmp_path):
    ls.write_image("small.png", PHOTOS["chelsea"]()[:90, :120])
    window = start("filter", files=[tmp_path / "small.png"])
    assert window.desk.panel.canvas.probe_circle() is None
    driver.click(window.desk.panel.canvas, (200, 300))
    assert window.desk.panel.canvas.probe_circle()


def test_a_cloud_is_waited_for_in_its_own_tab_with_no_blank_controls(qtbot, tmp_path, scan):
    window = Window(QSettings("window.ini", QSettings.Format.IniFormat), first_workspace([tmp_path / "x.bad", scan]))
    window.start([scan])
    window.show()
    desk = window.desks["cloud"]
    parts = desk.export, desk.panel.canvas, desk.panel.sheet
    assert desk.wait.isVisible() and not any(each.isVisible() for each in parts)
    settle(window)
    assert not desk.wait.isVisible() and all(each.isVisible() for each in parts)
    window.session.close()
    window.hide()
    window.deleteLater()


def test_a_model_opens_from_any_tab(start, answers, tmp_path, scan):
    given, model = CLOUD.load(Source.of_file(scan)), tmp_path / "taught.lsmodel"
    codes = given.cloud.fields["classification"]
    marks = codes * np.isin(codes, (2, 6)) * (np.arange(given.count) % 9 == 0)
    page = replace(CLOUD.new_page(given, None), strokes=Strokes.from_dense(marks))
    CLOUD.export(page, given, Stages(), model, overwrite=False)
    window = start("filter")
    driver.drop(window, scan, model)
    assert (window.session.page.source.path, window.session.page.view["start"]) == (str(scan), "model")
    driver.press(window, "Ctrl+Z")
    assert not window.session.page.attachments
    driver.go_to(window, "filter")
    answers.append(model)
    driver.press(window, "Ctrl+O")
    assert window.session.page.attachments["model"].path == str(model)


def test_a_narrow_dropdown_lists_its_entries_whole(qtbot):
    qtbot.addWidget(choices := Dropdown("Write"))
    choices.addItem(text := "The study, to go on elsewhere")
    choices.setFixedWidth(90)
    choices.show()
    choices.showPopup()
    assert choices.view().viewport().width() > choices.fontMetrics().horizontalAdvance(text)
    choices.hidePopup()
