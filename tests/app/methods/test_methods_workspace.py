import csv
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from skimage.measure import points_in_poly

import latticescope as ls
from latticescope.gauss import METHODS
from latticescope.gauss.race import Finish, race
from latticescope.operators import Stages, checkpoint
from latticescope_app.cli.arguments import UsageError
from latticescope_app.cli.overrides import overridden
from latticescope_app.document.page import Source
from latticescope_app.shell import session
from latticescope_app.shell.snapshot import settle
from latticescope_app.workspaces.methods import WORKSPACE, winners
from latticescope_app.workspaces.methods.chart import verdict
from latticescope_app.workspaces.methods.comparison import compare
from latticescope_app.workspaces.methods.measuring import MAPS, Maps
from latticescope_app.workspaces.methods.winners import CELLS, DECIBELS, WinnerMap
from tests import reference
from tests.app import driver
from tests.app.legibility import faults


@pytest.fixture(autouse=True)
def own_map(monkeypatch, tmp_path):
    """Keeps the user's own map out of the tests."""
    monkeypatch.setattr(Maps, "path", tmp_path / "own.json")
    monkeypatch.setattr(session, "_QUIET_SECONDS", 0)
    vars(MAPS).pop("own", None)
    yield
    vars(MAPS).pop("own", None)


@pytest.fixture
def window(start):
    return start("methods")


def choose(window, key, option):
    driver.click(window.desk.panel.choices[key].buttons[option])


def exported(window, path):
    WORKSPACE.export(window.session.page, window.session.shown.given, Stages(), path, overwrite=False)
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("sample", "sigma", "effort"), [("clumps", 6, 3), ("astronaut", 2, 1), ("even", 200, 5)])
def test_every_point_lies_in_the_cell_that_is_drawn_for_it(sample, sigma, effort):
    comparison = compare(WORKSPACE.load(Source(sample=sample)), sigma, effort)
    for name, entry in comparison.entries.items():
        cells = entry.structure.cells[entry.structure.homes]
        middles = cells.mean(1, keepdims=True)
        for cell, point in zip(middles + (cells - middles) * 1.01, comparison.positions, strict=True):
            is_flat = np.ptp(cell, axis=0).min() < 1e-4
            assert is_flat or points_in_poly([point], cell)[0], name


def test_it_opens_on_every_methods_own_weights_time_and_error(window):
    given, probe = window.session.shown.given, window.session.shown.explanation
    truth = reference.gaussian_means(given.places / 6, given.values)[:, 0]
    assert list(probe.weights) == list(METHODS)
    for name, entry in probe.comparison.entries.items():
        result = ls.gauss_transform(given.places / 6, given.values[:, 0], method=name)
        assert probe.weights[name] @ given.values[:, 0] == pytest.approx(result[probe.index], abs=1e-5)
        assert entry.decibels == pytest.approx(reference.psnr(result, truth), abs=0.01)
        assert entry.seconds > 0


def test_the_probe_follows_the_pointer_in_any_pane(window):
    canvas = window.desk.panel.canvas
    places = canvas.topic.on_screen(canvas.topic.frames(canvas.area)["kdtree"], canvas.topic.comparison.positions)
    leftmost, rightmost = int(places[:, 0].argmin()), int(places[:, 0].argmax())
    driver.click(canvas, places[leftmost].round().astype(int))
    assert window.session.page.probe == canvas.topic.probe.index == leftmost
    driver.press(window, "Esc")
    driver.move(canvas, driver.QPointF(*places[rightmost]))
    settle(window)
    assert (window.session.page.probe, canvas.topic.probe.index) == (None, rightmost)


def test_a_width_that_cannot_be_drawn_gets_a_message_and_undo_brings_back_the_picture(window):
    window.session.edit("Change", parameters={"sigma": 1e-7, "effort": 3})
    assert "Use 1 to 200" in driver.take_message(window)
    driver.press(window, "Ctrl+Z")
    assert window.desk.panel.canvas.topic.comparison.sigma == 6


def test_every_view_is_legible(fonts, window):
    lecture = SimpleNamespace(window=window, canvas=window.desk.panel.canvas, sheet=window.desk.panel.sheet)
    window.resize(1280, 720)
    for key, option in ("colour", "Error"), ("method", "IFGT"), ("topic", "Winner map"), ("map", "Yours"):
        choose(window, key, option)
        assert list(faults(lecture)) == []


@pytest.mark.parametrize("shape", [(1, 1), (5, 1, 3), (9, 2000, 4)])
def test_any_image_opens(window, tmp_path, shape):
    ls.write_image(tmp_path / "flat.png", np.full(shape, 7, np.uint8))
    driver.drop(window, tmp_path / "flat.png")
    rows = exported(window, tmp_path / "out.csv")
    assert len(rows) == {1: 1, 2000: 500}[shape[1]]
    assert {float(row[name]) for row in rows for name in METHODS} == {0}


def test_a_square_of_the_map_shows_its_race_and_the_map_exports(window, tmp_path):
    choose(window, "topic", "Winner map")
    canvas = window.desk.panel.canvas
    driver.click(canvas, canvas.topic.square(canvas.area, (12, 4)).center().toPoint().toTuple())
    driver.press(window, "Right")
    assert canvas.topic.cell == (13, 4)
    rows = exported(window, tmp_path / "map.csv")
    assert len(rows) == 6 * len(CELLS)
    assert next(row["method"] for row in rows if (row["d"], row["sigma_space"]) == ("13", "4")) == MAPS.shipped.winner(
        (13, 4)
    )


def test_only_a_square_that_the_map_has_can_be_asked_for():
    given = WORKSPACE.load(Source(sample="clumps"))
    page = WORKSPACE.new_page(given, None)
    assert overridden({"cell": "12,4"}, WORKSPACE, page, given).view["cell"] == [12, 4]
    with pytest.raises(UsageError, match="cell must be like"):
        overridden({"cell": "12,5"}, WORKSPACE, page, given)


@pytest.mark.parametrize("how", ["the button", "the status bar", "leaving"])
def test_measuring_fills_in_and_can_be_stopped_and_resumed(window, qtbot, monkeypatch, how):
    raced = []

    def two_races(positions, values, decibels):
        raced.append(positions.shape[1])
        while len(raced) % 3 == 0:
            checkpoint()
            Event().wait(0.005)
        return race(positions[:300], values[:300], decibels)

    monkeypatch.setattr(winners, "race", two_races)
    panel = window.desk.panel
    choose(window, "topic", "Winner map")
    for count in 2, 4:
        QTest.mouseClick(panel.measure, Qt.MouseButton.LeftButton)
        qtbot.waitUntil(lambda count=count: len(panel.canvas.topic.winners.races) == count, timeout=60_000)
        qtbot.waitUntil(lambda: len(raced) % 3 == 0)
        assert panel.measure.text() == "Stop"
        if how == "leaving":
            choose(window, "topic", "Structures")
            choose(window, "topic", "Winner map")
        else:
            (panel.measure if how == "the button" else window.statusBar().cancel).click()
        settle(window)
        qtbot.waitUntil(lambda: panel.measure.text() == "Go on")
    assert Maps().own.races == MAPS.own.races
    driver.click(panel.clear)
    assert panel.canvas.topic.winners.races == Maps().own.races == {}


def test_the_shipped_map_is_whole_and_at_equal_accuracy():
    shipped = MAPS.shipped
    assert set(shipped.races) == set(CELLS)
    assert "EPYC" in shipped.hardware
    for finishes in shipped.races.values():
        assert sorted(each.method for each in finishes) == sorted(METHODS)
        assert finishes[0].seconds == min(each.seconds for each in finishes if each.state == "finished")
        assert all(each.decibels >= DECIBELS for each in finishes if each.state == "finished")


def test_the_verdict_and_the_lead_come_from_the_races():
    def won_by(method):
        return [
            Finish(method, "finished", 1, 50, 1),
            Finish("fgt", "inaccurate", 0.1, 20, 5),
            Finish("ifgt", "stopped", 3),
        ]

    drawn = WinnerMap("", {(d, 1): won_by("exact" if d in (7, 9) else "lattice") for d in range(4, 11)})
    drawn.races[7, 1].append(Finish("lattice", "inaccurate", 0.5, 33, 3))
    assert drawn.lead((4, 1)) == 3
    assert verdict(drawn) == (
        "Here it wins 4 of the 6 races in that range (Exact 2). It takes most filter sizes at d = 4 to 6, 8, 10. "
        "In 1 more it takes the least time, but reaches only 33.0 to 33.0 dB."
    )
