import json

import laspy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF

import latticescope as ls
from latticescope.io import CLOUDS, example_strokes
from latticescope.segment import SEGMENT_CLOUD, geometry_fields
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.views.theme import as_bytes, class_colours
from latticescope_app.workspaces.cloud.fields import GEOMETRY_FIELDS
from tests.app import driver


@pytest.fixture
def window(cloud_window):
    return cloud_window


def labels_shown(window):
    settle(window)
    return window.session.shown.outcome.segmentation.labels


def engine_labels(window):
    page, cloud = window.session.page, window.session.shown.given.cloud
    parameters = {each.name: page.parameters[each.name] for each in SEGMENT_CLOUD.parameters}
    return ls.segment_cloud(cloud, page.strokes.dense(len(cloud)), **parameters)


def place_of(window, point):
    canvas = window.desk.panel.canvas
    xyz = canvas.scene.place(window.session.shown.given.cloud.xyz[point])
    return tuple(round(each) for each in canvas.camera.project(xyz, canvas.width(), canvas.height())[:2])


def visible_points(window, step=9):
    """(point, x, y) on a grid over the canvas, clear of its captions."""
    canvas = window.desk.panel.canvas
    slots, pixels = canvas.slots_in(canvas.rect().adjusted(0, 50, 0, -130).toRectF())
    on_grid = ~(pixels % step).any(1)
    return canvas.scene.shown[slots[on_grid]], *pixels[on_grid].astype(int).T


def choose_class(window, place):
    tree = window.desk.panel.strokes.classes.tree
    driver.click(tree.viewport(), tree.visualItemRect(tree.topLevelItem(place)).center().toTuple())


def test_opens_on_the_labelled_town(window):
    town, (strokes, classes) = CLOUDS["town"](), example_strokes("town")
    assert_array_equal(labels_shown(window), ls.segment_cloud(town, strokes))
    codes = np.array([0, *(each.code for each in classes)])[labels_shown(window)]
    assert np.mean(codes == town.fields["classification"]) > 0.95
    assert window.session.shown.explanation.probe.index == window.session.page.probe
    assert "Generated" in window.desk.panel.canvas.note


def test_the_motorcycle_opens_finished_too(window):
    window.desk.inputs.setFocus()
    driver.press(window, "Down")
    assert window.session.shown.given.count == 343_274
    assert_array_equal(labels_shown(window), engine_labels(window))
    assert window.session.shown.explanation.label == 1


def test_each_pixel_shows_the_point_that_is_there_in_its_label_s_colour(window):
    driver.press(window, "Esc")
    points, x, y = visible_points(window)
    assert len(points) > 1000
    places = np.array([place_of(window, point) for point in points])
    assert np.hypot(places[:, 0] - x, places[:, 1] - y).max() < 6
    unpainted = ~np.isin(points, window.session.page.strokes.indices)
    screen = pixels_of(window.desk.panel.canvas)[y, x].astype(float)
    palette = as_bytes(class_colours(window.session.page.classes).values()).astype(float)
    # Lighting scales a colour and leaves its direction.
    nearest = (screen @ (palette / np.linalg.norm(palette, axis=1, keepdims=True)).T).argmax(1) + 1
    assert_array_equal(nearest[unpainted], labels_shown(window)[points][unpainted])


def test_eye_dome_lighting_darkens_what_lies_just_behind_an_edge(start, tmp_path):
    grid = np.indices((200, 200)).reshape(2, -1).T / 20
    step = np.c_[grid, grid[:, 0] < 5]
    ls.write_cloud(tmp_path / "step.ply", ls.Cloud(step, np.full(step.shape, 150, np.uint8)))
    window = start(files=[tmp_path / "step.ply"])
    window.session.look(orbit=[0, 90, 3.4, 0, 0, 0])
    settle(window)
    across = pixels_of(window.desk.panel.canvas)[330, 200:450, 0]
    assert np.ptp(np.r_[across[:100], across[-100:]]) <= 1
    assert 126 <= across.argmin() <= 132  # the edge is in the middle, at 126
    assert across.min() < 0.6 * across[0]


def test_a_stroke_relabels_is_one_step_of_undo_and_can_be_erased(window):
    canvas, before, original = window.desk.panel.canvas, labels_shown(window), window.session.page.strokes
    points, x, y = visible_points(window)
    roof = np.flatnonzero(before[points] == 3)[20]
    path = [(int(x[roof]) + step, int(y[roof])) for step in (0, 3, 6)]
    choose_class(window, 3)
    driver.drag(canvas, *path)
    after = labels_shown(window)
    assert after[points[roof]] == 4
    assert np.sum(after == 4) > np.sum(before == 4) + len(window.session.page.strokes) - len(original)
    assert_array_equal(after, engine_labels(window))
    for point in np.setdiff1d(window.session.page.strokes.indices, original.indices):
        assert np.hypot(*np.subtract(place_of(window, point), path[1])) < 18

    driver.press(window, "Ctrl+Z")
    assert_array_equal(labels_shown(window), before)
    driver.press(window, "Ctrl+Y")
    driver.press(window, "E")
    driver.drag(canvas, *path)
    assert window.session.page.strokes.of(4).tolist() == original.of(4).tolist()


def test_the_brush_skips_what_shows_through_gaps(start, tmp_path):
    grid = np.indices((120, 120)).reshape(2, -1).T / 12
    fence = np.c_[grid[(grid % 0.5 < 0.2).any(1)], np.full(np.sum((grid % 0.5 < 0.2).any(1)), 6.0)]
    ls.write_cloud(tmp_path / "fence.ply", ls.Cloud(np.vstack([fence, np.c_[grid, np.zeros(len(grid))]])))
    window = start(files=[tmp_path / "fence.ply"])
    window.session.look(orbit=[0, 90, 3.4, 0, 0, 0], point_size=0.5, brush=20)
    settle(window)
    assert (visible_points(window, 1)[0] >= len(fence)).any()
    driver.drag(window.desk.panel.canvas, (300, 300), (360, 340))
    assert 0 < window.session.page.strokes.indices.max() < len(fence)


def test_labels_follow_every_slider(window):
    for slider in window.desk.sliders.values():
        before = labels_shown(window)
        driver.click(slider.track, (3, 9))
        assert_array_equal(labels_shown(window), engine_labels(window))
        assert (labels_shown(window) != before).any(), slider.parameter.name
        driver.click(slider.reset)


def test_the_probe_s_numbers_are_the_engine_s(window):
    points, x, y = visible_points(window)
    driver.click(window.desk.panel.canvas, (int(x[500]), int(y[500])))
    index, panel, town = points[500], window.desk.panel, window.session.shown.given.cloud
    assert window.session.page.probe == index
    strokes = window.session.page.strokes.dense(len(town))
    probe, solved = SEGMENT_CLOUD.probe(town, strokes, index), SEGMENT_CLOUD.run(town, strokes)
    assert_array_equal(panel.strokes.neighbours.explanation.probe.sources, probe.sources)
    assert_allclose(panel.strokes.simplex.weights, ls.locate([probe.position]).weights[0])
    for opinion in panel.strokes.opinions.opinions:
        assert opinion.belief == pytest.approx(solved.belief_of(index)[opinion.number - 1])
        assert opinion.classifier == pytest.approx(solved.unary_of(index)[opinion.number - 1])
    assert sum(opinion.neighbours for opinion in panel.strokes.opinions.opinions) == pytest.approx(1, abs=1e-4)


def test_with_a_brush_the_hint_names_the_button_that_pins(window):
    points, x, y = visible_points(window)
    driver.press(window, "B")
    driver.click(window.desk.panel.canvas, (int(x[500]), int(y[500])), driver.RIGHT)
    assert window.session.page.probe == points[500]
    assert "Right-click" in window.desk.panel.sheet._heading.hint


def test_orbit_pan_and_zoom_move_the_camera_and_not_the_work(window):
    canvas = window.desk.panel.canvas
    first = canvas.camera
    driver.drag(canvas, (300, 300), (340, 310), (400, 320))
    assert canvas.camera[:2] == pytest.approx(((first.azimuth - 35) % 360, first.elevation + 7))
    settle(window)
    point = canvas.point_at(QPointF(300, 330))
    place = place_of(window, point)
    driver.scroll(canvas, (300, 330), 4)
    assert canvas.camera.distance == pytest.approx(first.distance / 2)
    assert place_of(window, point) == pytest.approx(place, abs=1)
    assert not window.isWindowModified()
    driver.press(window, "F")
    assert canvas.camera == first


def test_every_field_colours_the_cloud_with_a_legend(window):
    panel, pictures = window.desk.panel, set()
    assert tuple(geometry_fields(window.session.shown.given.cloud)) == GEOMETRY_FIELDS
    panel.strokes.fields.setFocus()
    for _ in range(panel.strokes.fields.count() - 1):
        driver.press(window, "Down")
        name, legend = panel.strokes.fields.currentText(), panel.canvas.legend
        assert legend is None if name == "Colour" else legend.title == name
        pictures.add(pixels_of(panel.canvas)[:500].tobytes())
    assert len(pictures) == panel.strokes.fields.count() - 1 > 10


def test_classes_can_be_added_renamed_recoded_and_removed(window, answers, tmp_path):
    classes = window.desk.panel.strokes.classes
    classes.menu.aboutToShow.emit()
    next(each for each in classes.menu.actions() if each.text().startswith("Water")).trigger()
    assert (window.session.page.classes[-1].name, window.session.page.classes[-1].code) == ("Water", 9)
    classes.tree.topLevelItem(2).setText(0, "<b>Roofs</b> & walls")
    classes.tree.topLevelItem(2).setText(1, "70")
    classes.tree.topLevelItem(1).setText(1, "300")
    assert "from 0 to 255" in driver.take_message(window)
    assert classes.tree.topLevelItem(1).text(1) == "5"
    assert "<b>Roofs</b> & walls" in window.desk.panel.canvas.legend.names
    choose_class(window, 3)
    driver.click(classes.remove)
    assert set(labels_shown(window)) == {1, 2, 3}
    answers.append(tmp_path / "town.laz")
    driver.click(window.desk.export)
    assert_array_equal(laspy.read(tmp_path / "town.laz").classification, np.array([0, 2, 5, 70])[labels_shown(window)])


def test_exporting_without_strokes_says_so(start, answers, tmp_path, rng):
    xyz = rng.random((50, 3))
    xyz[7] = np.nan
    ls.write_cloud(tmp_path / "few.pcd", ls.Cloud(xyz))
    window = start(files=[tmp_path / "few.pcd"])
    assert "paint" in window.desk.panel.canvas.hint
    answers.append(tmp_path / "out.ply")
    driver.click(window.desk.export)
    assert "stroke" in driver.take_message(window)
    assert not (tmp_path / "out.ply").exists()


def test_segments_the_real_town_from_painted_strokes(window, data, answers, tmp_path):
    path = data / "clouds/labelled/ign_lidarhd/town_77050_627755.laz"
    driver.drop(window, path)
    source, (points, x, y) = laspy.read(path), visible_points(window, 3)
    truth, canvas = np.array(source.classification), window.desk.panel.canvas
    window.session.look(brush=4)
    for key, code in ("1", 2), ("2", 5), ("3", 6):
        driver.press(window, key)
        for dab in np.random.default_rng(0).choice(np.flatnonzero(truth[points] == code), 8):
            driver.drag(canvas, (int(x[dab]), int(y[dab])))
    answers += [tmp_path / "out.laz", tmp_path / "work.lscope"]
    driver.press(window, "Ctrl+E")
    driver.press(window, "Ctrl+S")
    written = laspy.read(tmp_path / "out.laz")
    assert_array_equal(written.classification, labels_shown(window))
    assert np.mean(written.classification == truth) > 0.8
    written.classification = truth
    assert written.points.array.tobytes() == source.points.array.tobytes()
    assert json.loads((tmp_path / "work.lscope").read_text())["version"] == 1
