"""Choosing a network: its labels, scores and colourings, the document, export, and bad input."""

import time
from pathlib import Path

import laspy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.backend import devices
from latticescope.networks import MODELS, Model
from latticescope.networks.model import FOLDER
from latticescope.networks.relabel import UNSCORED, truth_of
from latticescope.networks.weights import description_to_json, write_tensors
from latticescope.operators import report
from latticescope_app.cli import main
from latticescope_app.document.files import save_document
from latticescope_app.document.page import Document, Page, Source
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.views.theme import ROW
from latticescope_app.workspaces.cloud import WORKSPACE
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.outcome import ERROR, FEATURES
from tests.app import driver
from tests.app.networks.explorer import Explorer, nearest_hue
from tests.app.reading import lines_in, texts_in
from tests.conftest import has_gpu
from tests.networks.untrained import SMALL, corner_of, untrained


def test_every_shipped_network_is_offered_and_paints_the_engine_s_labels(explorer):
    assert set(MODELS) < set(settings.TITLES)
    for name in MODELS:
        explorer.label_with(settings.TITLES[name])
        labels = ls.load_model(name).run(explorer.cloud).labels
        points, seen = explorer.colours_seen()
        assert len(points) > 1000
        assert explorer.canvas.legend.names == ("Ground", "Vegetation", "Building", "Other")
        assert_array_equal(np.array([2, 5, 6, 1])[nearest_hue(seen, explorer.canvas.legend.colours)], labels[points])
        lines = lines_in(explorer.controls.scores)
        assert lines[0] == ["Classes", f"mIoU {explorer.miou(labels):.3f}"]
        assert lines[2][:2] == ["Ground", f"{np.sum(labels == 2):,}"]


def test_the_truth_is_the_file_s_classes_as_the_model_s():
    codes, withheld = [2, 3, 4, 5, 6, 9, 0, 2], [0] * 7 + [1]
    cloud = ls.Cloud(np.zeros((8, 3)), fields={"classification": codes, "withheld": withheld})
    assert truth_of(cloud, np.array([2, 5, 6, 1])).tolist() == [2, 5, 5, 5, 6, *[UNSCORED] * 3]
    assert truth_of(cloud, np.array([3, 5])).tolist()[:4] == [UNSCORED, 3, 5, 5]
    assert truth_of(ls.Cloud(np.zeros((2, 3)), fields={"classification": [1, 1]}), np.array([2, 1])) is None


def test_colour_by_confidence_error_and_features(explorer):
    explorer.label_with("Point Transformer")
    look, controls = explorer.engine(), explorer.controls
    explorer.pick(controls.fields, ERROR)
    points, seen = explorer.colours_seen()
    truth = truth_of(explorer.cloud, look.prediction.codes)[points]
    expected = np.where(truth == UNSCORED, 2, truth != look.prediction.labels[points])
    assert set(expected) == {0, 1, 2}
    assert_array_equal(nearest_hue(seen, explorer.canvas.legend.colours), expected)

    explorer.pick(controls.fields, "Confidence")
    (low, high), shown = explorer.canvas.legend.ends, explorer.canvas.scene.shown
    values = low + (explorer.outcome.colouring.levels - 1) / 254 * (high - low)
    assert_allclose(values, look.prediction.confidence[shown].clip(low, high), atol=1 / 254)

    explorer.pick(controls.fields, FEATURES)
    explorer.pick(controls.layers, "encoder3.block1")
    points, seen = explorer.colours_seen()
    latent = look.survey.to_points(look.latent("encoder3.block1"))[points]
    bright = (seen.max(1) > 60) & (seen.max(1) < 255)
    assert bright.sum() > 300
    assert_allclose(*(each[bright] / each[bright].sum(1, keepdims=True) for each in (seen, latent)), atol=0.03)
    assert "projected" in explorer.canvas.legend.title


def test_undo_brings_the_strokes_back_as_they_were(cloud_window):
    explorer = Explorer(cloud_window)
    page, picture = explorer.session.page, pixels_of(cloud_window.desk)
    explorer.label_with("SPLATNet-3D")
    assert "Generated scan" in texts_in(explorer.canvas)
    assert not any(each.isVisible() for each in [*cloud_window.desk.sliders.values(), explorer.panel.strokes.classes])
    explorer.press("B")
    driver.drag(explorer.canvas, (300, 300), (300, 301))
    assert explorer.session.page.strokes == page.strokes
    explorer.session.pin(page.probe)
    explorer.press("O")
    explorer.press("Ctrl+Z")
    assert explorer.session.page == page
    assert_array_equal(pixels_of(cloud_window.desk)[:, 280:], picture[:, 280:])


def test_a_document_keeps_the_network_and_a_command_still_takes_its_strokes(start, answers, tmp_path):
    explorer = Explorer(start("cloud"))
    strokes = explorer.outcome.segmentation.labels
    explorer.label_with("Point Transformer")
    explorer.type(settings.K, "5")
    explorer.push("N/16")
    answers.append(tmp_path / "work.lscope")
    explorer.press("Ctrl+S")
    explorer.window.hide()
    again = Explorer(start(files=[tmp_path / "work.lscope"]))
    assert again.session.page == explorer.session.page
    assert_array_equal(again.outcome.labelling.labels, explorer.outcome.labelling.labels)
    assert lines_in(again.sheet) == lines_in(explorer.sheet)
    assert main(["segment", "town", str(tmp_path / "out.npy"), "--strokes", str(tmp_path / "work.lscope")]) == 0
    assert_array_equal(np.load(tmp_path / "out.npy"), np.array([0, 2, 5, 6, 1])[strokes])


def test_a_page_from_before_networks_opens_on_its_strokes():
    given = WORKSPACE.load(Source(sample="town"))
    page = WORKSPACE.reopened(given.example, given)
    assert not settings.uses_network(page)
    assert page.view.keys() == WORKSPACE.default_view.keys()


def test_export_writes_what_the_command_does(explorer, scan, answers, tmp_path):
    explorer.label_with("SPLATNet-3D")
    answers.append(tmp_path / "window.las")
    driver.click(explorer.window.desk.export)
    assert main(["segment", str(scan), str(tmp_path / "command.las"), "--model", "splatnet"]) == 0
    written, own = laspy.read(tmp_path / "window.las"), np.array(laspy.read(scan).classification)
    assert written.points.array.tobytes() == laspy.read(tmp_path / "command.las").points.array.tobytes()
    assert set(written.classification[own == 9]) == {9}
    assert (written.classification != own).any()


def test_a_model_file_is_opened_and_a_damaged_one_loses_nothing(transformer, answers, tmp_path):
    explorer, whole = transformer, (FOLDER / "splatnet.safetensors").read_bytes()
    path, before = tmp_path / "<b>mine.safetensors", lines_in(explorer.sheet)
    path.write_bytes(whole[: len(whole) // 2])
    answers.append(path)
    explorer.label_with("Open a model…")
    assert "damaged" in driver.take_message(explorer.window)
    assert explorer.canvas.legend is explorer.canvas.overlay is None
    explorer.press("Ctrl+Z")
    assert lines_in(explorer.sheet) == before
    path.write_bytes(whole)
    answers.append(path)
    explorer.label_with("Open a model…")
    assert explorer.panel.chooser.dropdown.currentText() == path.name
    assert_array_equal(explorer.outcome.labelling.labels, explorer.engine("splatnet").prediction.labels)


def test_opening_another_model_is_a_step_of_undo_and_ends_perturbations(transformer, answers, tmp_path):
    session, paths = transformer.session, [tmp_path / f"{name}.safetensors" for name in "ab"]
    for path in paths:
        path.write_bytes((FOLDER / "point-transformer.safetensors").read_bytes())
        session.edit("Perturb", parameters={**session.page.parameters, "k": 3})
        session.history.stack.setClean()
        answers.append(path)
        transformer.label_with("Open a model…")
        assert transformer.window.isWindowModified()
        assert session.page.parameters["k"] == 0
    transformer.press("Ctrl+Z")
    assert (session.page.view["weights"], session.page.parameters["k"]) == (str(paths[0]), 3)
    assert WORKSPACE.new_page(session.shown.given, session.page).parameters["k"] == 0


@pytest.mark.parametrize("kind", ["one", "few", "duplicates", "flat"])
def test_small_and_flat_clouds_are_labelled_and_told_that_they_are_unlike(start, tmp_path, rng, kind):
    few = np.r_[rng.random((5, 3)) * 3, [[np.nan, 0, 0]]]
    xyz = {"one": few[:1], "few": few, "duplicates": np.ones((40, 3)), "flat": rng.random((900, 3)) * [4, 4, 0]}[kind]
    ls.write_cloud(tmp_path / "odd.pcd", ls.Cloud(xyz))
    explorer = Explorer(start(files=[tmp_path / "odd.pcd"]))
    explorer.session.pin(0)
    for name in "point-transformer", "splatnet-2d3d":
        explorer.label_with(settings.TITLES[name])
        prediction = explorer.engine(name).prediction
        assert explorer.panel.network.strips.notice.isVisible()
        assert explorer.panel.network.strips.notice.text() == prediction.notice
        assert "1 nodes" not in explorer.outcome.facts
        assert explorer.controls.scores.miou.text() == "No truth to score"
        for topic in settings.topics_of(prediction.layout.settings):
            explorer.look(topic=topic, stage=5, colour=FEATURES)
            assert_array_equal(explorer.outcome.labelling.labels, prediction.labels)
            assert explorer.session.shown.explanation.outcome.topic == topic
            assert pixels_of(explorer.window).any()
            assert not explorer.window.banner.isVisible(), explorer.window.message.text()


def test_a_long_run_shows_progress_and_can_be_cancelled(explorer, monkeypatch, qtbot):
    def endless(*_, **__):
        while True:
            report("Running the network", 0.25)
            time.sleep(0.01)

    status = explorer.window.status
    with monkeypatch.context() as slow:
        slow.setattr(Model, "run", endless)
        explorer.panel.chooser.dropdown.activated.emit(1)
        qtbot.waitUntil(status.progress.isVisible)
        assert (status.step.text(), status.bar.value()) == ("Running the network", 25)
        driver.click(status.cancel)
    assert explorer.canvas.legend is None
    explorer.label_with("SPLATNet-3D")
    assert explorer.canvas.legend.title == "Labels"


def test_the_real_town_is_labelled_as_it_is_dropped(transformer, data):
    path = Path(data, "clouds/labelled/ign_lidarhd/town_77050_627755.laz")
    driver.drop(transformer.window, path)
    settle(transformer.window)
    assert_array_equal(transformer.outcome.labelling.labels, ls.load_model(MODELS[0]).predict(ls.read_cloud(path)))
    assert transformer.outcome.labelling.scores.accuracy > 0.85
    assert not transformer.panel.network.strips.notice.isVisible()


def test_a_document_whose_scan_is_gone_opens_over_a_network(transformer, answers, tmp_path):
    save_document(tmp_path / "old.lscope", Document("cloud", {"cloud": Page(Source.of_file(tmp_path / "gone.las"))}))
    answers.append("Discard")
    driver.drop(transformer.window, tmp_path / "old.lscope")
    assert "is not loaded" in transformer.window.desk.absence.text()
    assert "no such file" in driver.take_message(transformer.window)


def show_every_topic(explorer):
    for topic in settings.topics_of(explorer.outcome.model.description.settings):
        explorer.push(topic)
        assert explorer.session.shown.explanation.outcome.topic == topic
        assert texts_in(explorer.sheet)


def test_a_classifier_gives_one_label_and_is_not_scored(transformer, answers, tmp_path):
    model, path = untrained(SMALL["vector"], "classification"), tmp_path / "shapes.safetensors"
    write_tensors(path, model.weights, {"description": description_to_json(model.description)})
    answers.append(path)
    transformer.label_with("Open a model…")
    assert sorted(transformer.outcome.labelling.counts.values()) == [0, 0, len(transformer.cloud)]
    assert transformer.outcome.labelling.scores is None
    assert transformer.controls.scores.tree.height() == 3 * ROW + 20
    assert transformer.outcome.blocks == ("encoder2.block1", "encoder2.block2")
    show_every_topic(transformer)


def test_a_cloud_of_several_tiles_is_explained_in_each(start, monkeypatch):
    run = Model.run
    monkeypatch.setattr(Model, "run", lambda *given, **options: run(*given, **options, tile_nodes=40_000))
    explorer = Explorer(start("cloud"))
    explorer.label_with("Point Transformer")
    look = explorer.engine()
    assert f"{len(look.prediction.layout.tiles)} tiles" in explorer.window.status.facts.text()
    for place in (100, 300), (560, 400):
        expected = look.attention(explorer.click_a_point(place), "encoder2.block1").channel_weights
        assert_allclose(explorer.panel.network.figures.heat_map.vector, expected)


def test_cuda_runs_the_networks_and_the_sandbox(start, request, scan, tmp_path):
    gpu = devices.gpu() if has_gpu() else request.getfixturevalue("stand_in")
    ls.write_cloud(tmp_path / "small.las", corner_of(ls.read_cloud(scan), 1500))
    explorer = Explorer(start(files=[tmp_path / "small.las"]))
    explorer.session.pin(7)
    explorer.session.choose_device("cuda")
    for name in "point-transformer", "splatnet-2d3d":
        explorer.label_with(settings.TITLES[name])
        assert explorer.outcome.labelling.prediction.runner.device == "cuda"
        assert gpu.describe() in explorer.window.status.facts.text()
        assert np.mean(explorer.outcome.labelling.labels == explorer.engine(name).prediction.labels) > 0.995
        show_every_topic(explorer)
