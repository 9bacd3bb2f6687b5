"""The Kernels tab, worked with the mouse and the keys."""

from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF

from latticescope import io
from latticescope_app.shell import session
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.workspaces import workspace_for, workspaces
from latticescope_app.workspaces.kernels.cards import CARD_PX, deal
from tests.app import driver, legibility
from tests.app.kernels.test_weights import part_of_the_town
from tests.app.reading import lines_in, numbers_in, texts_in


@pytest.fixture
def desk(start, monkeypatch):
    monkeypatch.setattr(session, "_QUIET_SECONDS", 0)
    window = start("kernels")
    panel = window.desk.panel
    return SimpleNamespace(window=window, panel=panel, canvas=panel.canvas, sheet=panel.sheet.widget())


def spot(canvas, pane, across=0, down=0):
    return (canvas.lenses[pane].area.center() + QPointF(across, down)).toPoint().toTuple()


def pictures(canvas):
    pixels, areas = pixels_of(canvas), [each.area.toRect() for each in canvas.lenses]
    return [pixels[each.top() : each.bottom(), each.left() : each.right()].copy() for each in areas]


def changed(before, after):
    return [bool((one != two).any()) for one, two in zip(before, after, strict=True)]


def test_it_opens_pinned_and_legible_with_the_sums_that_it_draws(fonts, desk):
    assert list(workspaces())[-1] == "kernels"
    assert desk.window.session.page.probe == desk.canvas.comparison.index == 67_909
    assert not list(legibility.faults(desk))
    texts, lines = texts_in(desk.canvas), lines_in(desk.sheet)
    assert "Generated town" in texts
    weights, products = ([numbers_in(line) for line in lines if line[0] == name] for name in ("w", "w·v"))
    for each, shown, multiplied in zip(desk.canvas.comparison.weighings, weights, products, strict=True):
        assert {each.kernel.name, each.kernel.who, each.kernel.how} <= set(texts)
        assert f"{len(each.weights):,} {each.kernel.inputs} · reach {each.reach:.1f} m" in " ".join(texts)
        assert (shown[0], sum(shown[:-1]), shown[-1]) == pytest.approx((each.weights.max(), 1, 1), abs=3e-3)
        assert [sum(multiplied[:-1]), multiplied[-1]] == pytest.approx([each.products.sum()] * 2, rel=3e-3, abs=3e-3)


def test_one_probe_and_one_camera_serve_all_panes(desk):
    canvas, window = desk.canvas, desk.window
    for pane in range(4):
        before = pictures(canvas)
        driver.click(canvas, place := spot(canvas, pane, 25 * pane - 40, 30))
        assert canvas.comparison.index == window.session.page.probe == canvas.pixel_at(QPointF(*place))
        assert canvas.comparison.index == canvas.pixel_at(QPointF(*spot(canvas, 0, 25 * pane - 40, 30)))
        assert all(changed(before, pictures(canvas)))
    pinned, width = canvas.comparison.index, canvas.site.shape[1]
    for keys, step in ("Right", 1), ("Up", -width), ("Shift+Left", -8):
        driver.press(window, keys)
        assert canvas.comparison.index == (pinned := pinned + step)

    place = spot(canvas, 1, 60, -40)
    held = canvas.pixel_at(QPointF(*place))
    driver.scroll(canvas, place, 3)
    assert (window.session.page.view["span"], canvas.pixel_at(QPointF(*place))) == (12, held)
    driver.drag(canvas, place, spot(canvas, 1, 30, 0), spot(canvas, 1, -20, 10))
    assert (canvas.pixel_at(QPointF(*spot(canvas, 3, -20, 10))), window.session.page.probe) == (held, pinned)
    for _ in range(6):
        driver.press(window, "Shift+Down")
    assert canvas.lenses[0].area.contains(*canvas.lenses[0].to_screen(canvas.site.places_of(canvas.comparison.index)))
    driver.click(desk.panel.overview, desk.panel.overview.lens.area.center().toPoint().toTuple())
    assert window.session.page.view["centre"] == pytest.approx([0.5, 0.5], abs=0.01)

    driver.press(window, "Esc")
    driver.move(canvas, QPointF(*spot(canvas, 2)))
    settle(window)
    assert (window.session.page.probe, canvas.comparison.index) == (None, canvas.pixel_at(QPointF(*spot(canvas, 2))))


def test_each_slider_changes_its_own_pane_alone_and_can_be_undone(desk):
    first = pictures(desk.canvas)
    for name, text, pane in (
        *(("sigma_space", "1,5 m", 0), ("sigma_color", "0.5", 0), ("rate", "3", 1), ("layers", "5", 1)),
        *(("neighbours", "10", 2), ("block", "3", 3), ("channel", "5", 3)),
    ):
        before = pictures(desk.canvas)
        driver.type_into(desk.panel.sliders[name].field, text)
        settle(desk.window)
        assert changed(before, pictures(desk.canvas)) == [each == pane for each in range(4)]
    desk.window.session.history.stack.setIndex(0)
    settle(desk.window)
    assert not any(changed(first, pictures(desk.canvas)))

    driver.press(desk.window, "H")
    assert len({each.area.top() for each in desk.canvas.lenses}) == 1


def test_it_takes_a_dropped_scan_only_while_in_front_and_keeps_its_own_on_a_refusal(desk, tmp_path):
    io.write_cloud(path := tmp_path / "part.laz", part_of_the_town())
    assert [workspace_for(path, each).name for each in ("filter", "cloud")] == ["cloud"] * 2
    driver.drop(desk.window, path)
    assert desk.canvas.site.shape == (140, 140)
    assert "Image made from the points" in texts_in(desk.canvas)
    np.save(tmp_path / "small.npy", part_of_the_town().xyz / 10)
    driver.drop(desk.window, tmp_path / "small.npy")
    assert "needs an airborne scan" in driver.take_message(desk.window)
    assert desk.canvas.site.source.label == "part.laz"


def test_ten_cards_do_not_cover_each_other_wherever_their_atoms_lie(rng):
    area = QRectF(12, 369, 308, 241)
    probe = np.array(area.center().toTuple())
    for spread in (0, 20, 500) * 5:
        cards = deal(probe + rng.normal(0, spread, (10, 2)), rng.random(10), probe, 28, area)
        assert (np.abs(cards[:, None] - cards) < CARD_PX - 1).all(2).sum() == 10
