"""The Lattice workspace under the mouse and the keys."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint

import latticescope as ls
from latticescope.backend import cpu
from latticescope.backend.linker import KERNELS
from latticescope.io import PHOTOS
from latticescope.lattice.basis import lower
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.workspaces.lattice.settings import CHOICES, TOUR
from tests.app import driver
from tests.app.lattice.lecture import Lecture
from tests.app.reading import lines_in, numbers_in, rows_under, texts_in


def shows_the_point(lecture):
    """Whether the middle of its dot is where the lens puts it."""
    x, y = lecture.pixel_of(lecture.position)
    return tuple(pixels_of(lecture.canvas)[y, x]) == lecture.canvas.theme["glow"].getRgb()[:3]


def test_the_point_follows_a_drag_in_each_space_and_one_undo_takes_it_back(lecture):
    for space in "d = 3", "d = 2":
        lecture.choose(space)
        before, (x, y) = lecture.position, lecture.pixel_of(lecture.position)
        driver.drag(lecture.canvas, (x + 5, y), (x + 40, y - 10), (x + 125, y - 60))
        assert lecture.pixel_of(lecture.position) == (x + 120, y - 60)
        assert shows_the_point(lecture)
        vertices = [row[1:-1] for row in rows_under(lecture.sheet, "Its simplex", len(before) + 1)]
        assert vertices == ls.locate([lecture.position]).vertices[0].tolist()
        driver.press(lecture.window, "Ctrl+Z")
        assert_array_equal(lecture.position, before)


def test_the_camera_orbits_pans_and_zooms_and_f_finds_a_lost_point(lecture):
    first, position = dict(lecture.view), lecture.position
    driver.drag(lecture.canvas, (80, 200), (120, 220))
    assert_allclose(np.subtract(lecture.view["orbit"], first["orbit"]), [-14, 7])
    place = lecture.pixel_of([1, 1])
    driver.scroll(lecture.canvas, place, 3)
    assert lecture.view["zoom"] == 2
    assert_allclose(lecture.pixel_of([1, 1]), place, atol=1)
    driver.drag(lecture.canvas, (20, 200), (640, 200), button=driver.RIGHT)
    assert_allclose(lecture.pixel_of([1, 1]), np.add(place, [620, 0]), atol=1)
    assert "The point is out of view. F finds it." in texts_in(lecture.canvas)
    driver.press(lecture.window, "F")
    assert lecture.view == first
    assert_array_equal(lecture.position, position)
    assert lecture.session.history.stack.isClean()


def test_the_camera_glides_from_the_side_to_above(lecture):
    glide, elevations = lecture.canvas.glide, []
    glide.setDuration(400)
    lecture.panel.fields.choices["camera"].buttons["Flat"].click()
    for time in 0, 200, 400:
        glide.setCurrentTime(time)
        elevations.append(lecture.canvas.lens.pose.elevation)
    side = lecture.view["orbit"][1]
    assert_allclose(elevations, [side, (side + 90) / 2, 90])


def test_pointing_at_a_vertex_names_it(lecture):
    driver.move(lecture.canvas, QPoint(*lecture.pixel_of(lower([1, -2, 1]))))
    assert "(1, −2, 1), remainder 1" in texts_in(lecture.canvas)
    driver.move(lecture.canvas, QPoint(*lecture.pixel_of(lower([1, -1, 0]))))
    assert not [text for text in texts_in(lecture.canvas) if "), remainder" in text]


def test_the_arrow_keys_tour_every_stage_both_ways(lecture):
    visited = []
    for key in ["Right"] * len(TOUR) + ["Left"] * len(TOUR):
        driver.press(lecture.window, key)
        visited.append(lecture.canvas.topic.caption)
    assert len(set(visited)) == len(TOUR) == 25
    assert visited[: len(TOUR) - 2] == visited[len(TOUR) :][: len(TOUR) - 2][::-1]
    assert lecture.view["topic"] == "Embedding"


def test_space_plays_to_the_end_and_pauses(lecture, qtbot):
    lecture.choose("Signal", "Divide")
    timer, seen = lecture.panel.strips.player.timer, []
    lecture.session.page_changed.connect(lambda: seen.append(lecture.view["stage"]))
    for is_playing in True, False:
        driver.press(lecture.window, "Space")
        assert (lecture.view["stage"], timer.isActive()) == ("Samples", is_playing)
    timer.setInterval(1)
    driver.press(lecture.window, "Space")
    qtbot.waitUntil(lambda: not timer.isActive())
    assert seen == list(CHOICES["stage"])


def test_mass_is_on_its_way_between_two_stages(lecture):
    lecture.choose("Signal", "Samples")
    canvas = lecture.canvas
    for stage in list(CHOICES["stage"])[1:-1]:
        canvas.glide.setDuration(400)
        lecture.panel.strips.step(1)
        canvas.glide.setCurrentTime(200)
        moving, halfway = canvas.topic.discs(canvas.lens, canvas.theme), pixels_of(canvas)
        canvas.glide.setCurrentTime(400)
        settle(lecture.window)
        assert lecture.view["stage"] == stage
        sources = 3 * 512 if stage in ("Splat", "Slice") else 2 * len(canvas.topic.findings.trace.grid.vertices)
        assert len(moving[-1]) == sources
        assert np.count_nonzero((halfway != pixels_of(canvas)).any(2)) > 3000


def test_every_topic_follows_the_sample_that_is_pinned_and_hovering_previews_one(lecture):
    lecture.type_point([2, 2])
    lecture.choose("Signal")
    plane = lecture.canvas.topic.plane
    driver.click(lecture.canvas, lecture.pixel_of(plane[390]))
    pinned = lecture.session.page.probe
    assert np.linalg.norm(plane[pinned] - plane[390]) < 0.05
    for topic in CHOICES["topic"]:
        lecture.choose(topic)
        assert_array_equal(lecture.position[:2], plane[pinned])
    driver.press(lecture.window, "Esc")
    driver.move(lecture.canvas, QPoint(*lecture.pixel_of(plane[0])))
    settle(lecture.window)
    assert np.linalg.norm(lecture.position - plane[0]) < 0.05
    assert lines_in(lecture.sheet)[1][0].endswith("Click to pin it.")


def test_a_point_on_a_vertex_on_an_edge_or_far_away_is_drawn_in_every_topic(lecture):
    for position, weights in ([0, 0], [0, 0, 1]), ([0, 0.5], [0, 0.5, 0.5]), ([-1e8, 1e8], None):
        lecture.choose("Embedding")
        lecture.type_point(position)
        shown = [row[-1] for row in rows_under(lecture.sheet, "Its simplex", 3)]
        assert_allclose(sorted(shown), weights or sorted(ls.locate([position]).weights[0]), atol=5.1e-4)
        for view in *TOUR, {"topic": "Embedding", "space": "d = 1"}, {"space": "d = 3"}, {"space": "d = 2"}:
            lecture.look(**view)
            assert not lecture.canvas.topic.moves_point or shows_the_point(lecture), view
            assert not [text for text in texts_in(lecture.sheet) if "nan" in text or "…" in text], view


@pytest.mark.parametrize("shape", [(20, 30, 3), (1, 1)])
def test_a_constant_image_stays_constant(lecture, tmp_path, shape):
    ls.write_image(tmp_path / "flat.png", np.full(shape, 51, np.uint8))
    driver.drop(lecture.window, tmp_path / "flat.png")
    assert lecture.session.workspace.name == "lattice"
    for view in TOUR:
        lecture.look(**view)
        assert not [text for text in texts_in(lecture.sheet) if "nan" in text], view
    assert rows_under(lecture.sheet, "sliced", 1)[0][-1] == 0.2
    lecture.choose("Signal", "Divide")
    assert rows_under(lecture.sheet, "Divide", 1, skip=1)[0][2:] == [0.2, 0.2]
    assert "all samples: exact" in texts_in(lecture.sheet)
    assert shows_the_point(lecture)


def test_every_kind_of_input_is_filtered_and_says_what_it_is(lecture):
    lecture.choose("Signal", "Divide")
    for sample, note in (
        ("curve", "Generated data"),
        ("scatter", "Generated data"),
        ("portrait", "Place ÷ σs"),
        ("motorcycle", "Projected from above"),
    ):
        lecture.open_sample(sample)
        assert note in texts_in(lecture.canvas)
        assert numbers_in([text for text in texts_in(lecture.sheet) if "dB" in text])[0] > 40
        assert lecture.window.desk.sliders["sigma_value"].isVisible() == (sample == "curve")


def test_the_presets_blur_sharpen_and_find_edges(lecture):
    lecture.open_sample("portrait")
    lecture.choose("Convolution")
    image, results = lecture.session.shown.given.values.reshape(70, 70), {}
    for name in "Edge", "Sharpen", "Blur":
        lecture.choose(name)
        results[name] = lecture.canvas.topic.findings.result.reshape(70, 70)[5:-5, 5:-5]
    assert np.diff(results["Sharpen"]).std() > 1.3 * np.diff(results["Blur"]).std()
    assert results["Sharpen"].mean() == pytest.approx(results["Blur"].mean(), abs=0.005)
    assert np.corrcoef(results["Edge"].ravel(), np.gradient(image, axis=1)[5:-5, 5:-5].ravel())[0, 1] > 0.6
    driver.press(lecture.window, "Ctrl+Z")
    assert_array_equal(lecture.canvas.topic.findings.result.reshape(70, 70)[5:-5, 5:-5], results["Sharpen"])


def test_bad_typing_is_explained_and_changes_nothing(lecture):
    page, fields = lecture.session.page, lecture.panel.fields
    for text, message in (
        ("1", "The point needs 2 coordinates, not 1."),
        ("1, two", "A coordinate must be a number, not 'two'."),
        ("1, nan", "A coordinate must be from"),
        ("1e9 0", "A coordinate must be from"),
    ):
        before = fields.point.text()
        driver.type_into(fields.point, text)
        assert driver.take_message(lecture.window).startswith(message)
        assert (lecture.session.page, fields.point.text()) == (page, before)
    lecture.choose("Convolution")
    driver.type_into(fields.taps.fields["tap0"], "heavy")
    assert driver.take_message(lecture.window) == "A weight must be a number, not 'heavy'."
    assert (lecture.session.page.parameters, fields.taps.fields["tap0"].text()) == (page.parameters, "1")


def test_widths_beyond_the_sliders_are_drawn_or_refused_in_words(lecture):
    for topic in "Signal", "Any d", "Convolution", "Embedding":
        lecture.choose(topic)
        for sigma in 1e-6, 1e9:
            lecture.set(sigma_space=sigma, sigma_value=sigma)
            assert lecture.canvas.topic.study.page.parameters["sigma_value"] == sigma
            assert not [text for text in texts_in(lecture.sheet) if "nan" in text]
    lecture.set(sigma_space=1e-300)
    assert driver.take_message(lecture.window).endswith("spreads the samples too far. Use 5e-07 or more.")
    driver.press(lecture.window, "Ctrl+Z")
    assert lecture.session.page.parameters["sigma_space"] == 1e9


def test_no_change_of_d_compiles(lecture):
    def signatures():
        return sum(len(cpu.compiled(each).signatures) for each in KERNELS)

    lecture.session.workspace.rehearse()
    before = signatures()
    lecture.choose("d = 1", "d = 3", "Any d")
    for d in range(1, 21):
        lecture.set(dimensions=d)
        assert lines_in(lecture.sheet)[0] == ["What d costs", f"d = {d}"]
    assert signatures() == before


def test_a_saved_page_opens_as_it_was(lecture, start, answers, tmp_path):
    ls.write_image(tmp_path / "cat.png", PHOTOS["chelsea"]())
    driver.drop(lecture.window, tmp_path / "cat.png")
    lecture.type_point([0.4, -1.25])
    lecture.choose("Convolution", "Edge", "Grid")
    lecture.set(row=60, reach=2)
    driver.scroll(lecture.canvas, (200, 300), 2)
    lecture.canvas.setFocus()
    answers.append(tmp_path / "talk.lscope")
    driver.press(lecture.window, "Ctrl+S")
    page, picture = lecture.session.page, pixels_of(lecture.canvas)
    again = Lecture(start("filter", [tmp_path / "talk.lscope"]))
    assert again.session.page == page
    assert_array_equal(pixels_of(again.canvas), picture)


def test_earlier_documents_open_with_or_without_a_lattice_page(start, known, tmp_path):
    saved = Path(__file__).with_name("saved.lscope")
    lecture = Lecture(start("lattice", [saved]))
    assert (lecture.view["step"], lecture.session.page.parameters["tap0"]) == ("Mend", 2)
    assert rows_under(lecture.sheet, "5  Mend", 1) == [known["splat_d2_hneg"]["expected"]["rem0"]]
    (tmp_path / "odd.lscope").write_text(saved.read_text().replace('"One point"', '"No such topic"'))
    driver.drop(lecture.window, tmp_path / "odd.lscope")
    assert lecture.view["topic"] == "Embedding"
    driver.drop(lecture.window, saved.parents[1] / "saved" / "version-1.lscope")
    driver.go_to(lecture.window, "lattice")
    assert lecture.session.page.source.sample == "astronaut"
    assert shows_the_point(lecture)


def test_export_writes_the_result_of_the_topic_in_view(lecture, answers, tmp_path):
    def exported(*buttons):
        lecture.choose(*buttons)
        answers.append(tmp_path / f"{buttons[-1]}.csv")
        driver.click(lecture.window.desk.export)
        table = np.genfromtxt(tmp_path / f"{buttons[-1]}.csv", delimiter=",", names=True)
        return table, np.column_stack([table[name] for name in table.dtype.names if name[0] == "p"])

    for topic, d in ("Signal", 2), ("Any d", 5):
        table, positions = exported(topic)
        assert positions.shape == (512, d)
        assert_allclose(table["value"], PHOTOS["astronaut"]()[123].mean(1) / 255, atol=1e-6)
        assert_allclose(table["result"], ls.Lattice(positions).filter(table["value"]), atol=1e-5)
    table, positions = exported("Convolution", "Edge", "Grid")
    assert table.dtype.names == ("p0", "p1", "result")
    assert_allclose(table["result"], lecture.canvas.topic.findings.result, atol=1e-6)
