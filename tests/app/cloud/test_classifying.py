"""“Classifying a survey”: starts, locks, doubts, saving, and the next tile."""

import laspy
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import latticescope as ls
from latticescope.io import CLOUDS
from latticescope.networks import relabelled
from latticescope.segment.doubts import uncertain_points
from latticescope_app.cli import main
from latticescope_app.views import scene
from tests.app import driver
from tests.app.cloud.surveyor import EYE, LOCK, Surveyor


def paint_over(surveyor, old, new):
    """One dab, well inside what is seen of the code `old`."""
    seen = surveyor.seen()
    pixels, is_old = surveyor.pixels(seen), surveyor.codes[seen] == old
    deepest = ls.knn(pixels[~is_old], 1, queries=pixels[is_old])[1].argmax()
    surveyor.click_class(new)
    surveyor.drag(tuple(pixels[is_old][deepest].round().astype(int)))


def test_the_file_s_classes_are_corrected_and_saving_changes_nothing_else(start, scan, answers, tmp_path, monkeypatch):
    monkeypatch.setattr(scene, "MOST_SHOWN", 8000)
    surveyor = Surveyor(start(files=[scan]))
    surveyor.start_from("The file's classes")
    assert surveyor.export(answers, tmp_path / "same.las").read_bytes() == scan.read_bytes()
    paint_over(surveyor, 6, 1)
    changed = surveyor.codes != surveyor.own
    assert changed.sum() > 1.5 * len(surveyor.page.strokes) > 0
    assert np.ptp(surveyor.cloud.xyz[changed], axis=0).max() < 20
    written, source = laspy.read(surveyor.export(answers, tmp_path / "out.laz")), laspy.read(scan)
    assert_array_equal(written.classification, surveyor.codes)
    written.classification = source.classification
    assert written.points.array.tobytes() == source.points.array.tobytes()
    surveyor.press("Ctrl+Z")
    assert surveyor.export(answers, tmp_path / "undone.las").read_bytes() == scan.read_bytes()
    surveyor.press("Ctrl+Shift+Z")

    answers.append(tmp_path / "work.lscope")
    surveyor.press("Ctrl+S")
    assert main(["segment", str(scan), str(tmp_path / "again.npy"), "--strokes", str(tmp_path / "work.lscope")]) == 0
    assert_array_equal(np.load(tmp_path / "again.npy"), surveyor.codes)


def test_a_class_of_the_start_keeps_its_points_when_recoded_and_gives_them_up_when_removed(begun):
    classes = begun.panel.strokes.classes
    classes.tree.topLevelItem(0).setText(1, "11")
    expected = np.where(begun.own == 2, 11, begun.own)
    assert_array_equal(begun.codes, expected)
    begun.click_class(9)
    driver.click(classes.remove)
    classes.menu.aboutToShow.emit()
    classes.menu.actions()[0].trigger()
    assert_array_equal(begun.codes[begun.own != 9], expected[begun.own != 9])
    assert set(begun.codes[begun.own == 9]) <= {1, 4, 5, 6, 11}
    for _ in range(2):
        begun.press("Ctrl+Z")
    assert_array_equal(begun.codes, expected)


def test_a_network_s_classes_can_be_corrected(surveyor):
    surveyor.start_from("SPLATNet-3D")
    model = ls.load_model("splatnet")
    predicted = relabelled(surveyor.cloud, model.predict(surveyor.cloud), model.description)
    assert_array_equal(surveyor.codes, predicted)
    paint_over(surveyor, 6, 5)
    assert (surveyor.codes[surveyor.page.strokes.indices] == 5).all()
    assert 0.9 < np.mean(surveyor.codes == predicted) < 1


def test_a_locked_class_keeps_its_points_through_strokes_sliders_and_saving(cloud_window, start, answers, tmp_path):
    surveyor = Surveyor(cloud_window)
    buildings = surveyor.codes == 6
    surveyor.click_class(6, LOCK)
    surveyor.press("X")
    surveyor.drag((150, 150), (500, 450))
    driver.click(cloud_window.desk.sliders["weight"].track, (250, 9))
    assert (surveyor.codes[buildings] == 6).all()
    assert not buildings[surveyor.page.strokes.of(1)].any()
    answers.append(tmp_path / "locked.lscope")
    surveyor.press("Ctrl+S")
    reopened = Surveyor(start(files=[tmp_path / "locked.lscope"]))
    assert_array_equal(reopened.codes, surveyor.codes)
    reopened.look(locked=reopened.page.view["locked"][:-9])
    assert "Unlock" in driver.take_message(reopened.window)
    reopened.click_class(6, LOCK)
    assert (reopened.codes[buildings] != 6).any()


def test_next_doubt_goes_from_place_to_place_and_passes_over_hidden_classes(surveyor):
    surveyor.press("U")
    assert "no labels" in driver.take_message(surveyor.window)
    surveyor.start_from("The file's classes")
    doubts = uncertain_points(surveyor.outcome.segmentation)
    for point in doubts[:2]:
        surveyor.press("U")
        assert surveyor.page.probe == point
        assert surveyor.pixels([point])[0] == pytest.approx(np.array(surveyor.canvas.size().toTuple()) / 2, abs=0.1)
    surveyor.click_class(hidden := surveyor.codes[doubts[2]], EYE)
    surveyor.push("Next doubt")
    assert surveyor.codes[surveyor.page.probe] != hidden


def test_the_strokes_model_labels_the_next_tile_with_and_without_the_window(cloud_window, scan, answers, tmp_path):
    surveyor = Surveyor(cloud_window)
    surveyor.pick(surveyor.panel.strokes.products, "A model for other tiles")
    surveyor.export(answers, tmp_path / "taught")
    model, out = tmp_path / "taught.lsmodel", tmp_path / "next.laz"
    assert main(["segment", str(scan), str(out), "--model", str(model)]) == 0
    source, codes = laspy.read(scan), np.array(laspy.read(out).classification)
    own = np.array(source.classification)
    assert_array_equal(codes[kept := (own == 9) | np.array(source.withheld, bool)], own[kept])
    assert np.mean(codes == own) > 0.95

    driver.drop(cloud_window, scan)
    surveyor.start_from("A saved model")
    answers.append(model)
    surveyor.pick(cloud_window.desk.attachments["model"].list, "Open…")
    assert_array_equal(surveyor.codes, codes)

    surveyor.start_from("Nothing")
    surveyor.pick(surveyor.panel.task.tasks, "Smooth")
    driver.drop(cloud_window, model)
    assert_array_equal(surveyor.codes, codes)


def test_the_next_tile_starts_from_its_own_classes_too(begun, tmp_path):
    town = CLOUDS["town"]()
    codes = np.where(town.xyz[::9, 0] > 0, 17, town.fields["classification"][::9])
    ls.write_cloud(tmp_path / "next.las", ls.Cloud(town.xyz[::9]), classification=codes)
    ls.write_cloud(tmp_path / "raw.las", ls.Cloud(town.xyz[::7]))
    driver.drop(begun.window, tmp_path / "next.las")
    assert_array_equal(begun.codes, codes)
    driver.drop(begun.window, tmp_path / "raw.las")
    assert begun.panel.strokes.starts.currentText() == "Nothing"
