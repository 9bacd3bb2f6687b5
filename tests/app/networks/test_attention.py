"""What the window shows of a Point Transformer is what the engine computes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF, QRectF

from latticescope.networks import Model
from latticescope_app.shell.snapshot import pixels_of
from latticescope_app.views.colours import by_value
from latticescope_app.views.overlay import LOUPE_PX, Lines, loupe_centre
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.outcome import ORDER
from latticescope_app.workspaces.cloud.network.overlays import WIDEST_LINE_PX
from tests.app import driver
from tests.app.reading import lines_in, numbers_in, texts_in


def table_in(explorer):
    """The rows of arithmetic, and their sum."""
    lines = lines_in(explorer.sheet)
    (head,) = [place for place, line in enumerate(lines) if "product" in line]
    return [numbers_in(line) for line in lines[head + 1 : -1]], numbers_in(lines[-1])[-1]


def assert_shows(explorer, attended, channel):
    steps, weights = attended.steps, attended.channel_weights[:, channel]
    columns = [steps.relation[:, channel], steps.encoding[:, channel], steps.logits[:, channel % steps.logits.shape[1]]]
    columns += [weights, steps.values[:, channel], weights * steps.values[:, channel]]
    rows, total = table_in(explorer)
    assert_allclose(rows, np.column_stack([range(len(weights)), *columns]), atol=0.0051)
    assert total == pytest.approx(steps.output[channel], abs=0.00051)
    assert total == pytest.approx(sum(row[-1] for row in rows), abs=0.01)


def test_the_arithmetic_follows_the_stage_block_and_channel(transformer):
    look, point, strips = transformer.engine(), transformer.session.page.probe, transformer.panel.network.strips
    assert_shows(transformer, look.attention(point, "encoder2.block1"), 0)
    transformer.push("N/16")
    transformer.pick(strips.blocks, "decoder3.block1")
    transformer.pick(strips.channels, "Channel 43")
    assert_shows(transformer, look.attention(point, "decoder3.block1"), 43)
    transformer.press("Left")
    transformer.press("Left")
    assert_shows(transformer, look.attention(point, "decoder1.block1"), 31)
    transformer.label_with("Scalar attention")
    assert_shows(transformer, transformer.engine("point-transformer-scalar").attention(point, "decoder1.block1"), 31)


def test_lines_go_to_the_neighbours_and_are_sized_by_weight(transformer):
    canvas = transformer.canvas
    attended = transformer.engine().attention(transformer.session.page.probe, "encoder2.block1")
    weights, near = attended.channel_weights[:, 0], canvas.overlay.near
    lines = {tuple(each.ends[0, 1]): each for each in near.marks if isinstance(each, Lines)}
    assert len(lines) == len(weights) - 1
    for xyz, weight in zip(attended.xyz[1:], weights[1:], strict=True):
        assert_array_equal(lines[tuple(xyz)].ends[0, 0], attended.xyz[0])
        assert lines[tuple(xyz)].width == pytest.approx(max(WIDEST_LINE_PX * weight / weights.max(), 0.5))

    def assert_drawn_at(places):
        screen, glow = pixels_of(canvas), canvas.theme["glow"].getRgb()[:3]
        for x, y in places.round().astype(int):
            assert (screen[y - 7 : y + 8, x - 7 : x + 8] == glow).all(-1).any()

    x, y, scale = canvas.camera.project(canvas.scene.place(near.centre), *canvas.size().toTuple())
    centre = loupe_centre(QPointF(x, y), near.radius / canvas.scene.radius * scale, QRectF(canvas.rect()))
    offsets = (attended.xyz[1:] - attended.xyz[0]) @ canvas.camera.axes[:2].T * [1, -1]
    assert_drawn_at(centre.toTuple() + offsets * (LOUPE_PX - 3) / near.radius)
    transformer.press("Z")
    assert not any(text.startswith("Ring") for text in texts_in(canvas))
    assert_drawn_at(canvas.camera.project_all(canvas.scene.place(attended.xyz[1:]), *canvas.size().toTuple())[:, :2])


def test_the_heat_map_has_both_models_weights_and_a_click_chooses_a_channel(transformer):
    point, heat_map = transformer.session.page.probe, transformer.panel.network.figures.heat_map
    vector = transformer.engine().attention(point, "encoder2.block1").channel_weights
    scalar = transformer.engine("point-transformer-scalar").attention(point, "encoder2.block1").steps.weights
    screen = pixels_of(transformer.sheet)

    def middle(area, weights, j, channel):
        shares = (channel + 0.5) / weights.shape[1], (j + 0.5) / len(weights)
        place = heat_map.pos() + area.topLeft() + QPointF(area.width() * shares[0], area.height() * shares[1])
        return int(place.x()), int(place.y())

    for area, weights, channels in (heat_map.map_area, vector, range(3, 64, 5)), (heat_map.column_area, scalar, [0]):
        for channel in channels:
            x, y = np.array([middle(area, weights, j, channel) for j in range(16)]).T
            assert_allclose(screen[y, x], 255 * by_value(weights[:, channel] / weights.max()), atol=3)
    driver.click(transformer.sheet.viewport(), middle(heat_map.map_area, vector, 4, 21))
    assert transformer.session.page.view["channel"] == 21


def test_each_perturbation_moves_the_labels_and_the_score_as_in_the_engine(transformer):
    plain, point, changes = transformer.engine().prediction.labels, transformer.session.page.probe, {}
    steps = [
        (lambda: transformer.type(settings.K, "5"), {"k": 5}),
        (lambda: transformer.push("In weights"), {"position_in_attention": False}),
        (lambda: transformer.push("In values"), {"position_in_values": False}),
        (lambda: transformer.push("Nadaraya–Watson"), {"bandwidth": 1}),
        (lambda: transformer.type(settings.BANDWIDTH, "0,3"), {"bandwidth": 0.3}),
    ]
    for act, change in steps:
        before = transformer.outcome.labelling.labels
        act()
        look = transformer.engine(**(changes := changes | change))
        labels = look.prediction.labels
        assert_array_equal(transformer.outcome.labelling.labels, labels)
        assert (labels != before).any()
        scores = [transformer.miou(labels), transformer.miou(labels) - transformer.miou(plain)]
        assert_allclose(numbers_in([transformer.controls.scores.miou.text()]), scores, atol=0.00051)
        assert_shows(transformer, look.attention(point, "encoder2.block1"), 0)
    assert "Perturbed model" in texts_in(transformer.canvas)
    transformer.push("Reset")
    assert_array_equal(transformer.outcome.labelling.labels, plain)
    transformer.press("Ctrl+Z")
    assert_array_equal(transformer.outcome.labelling.labels, labels)


def test_many_neighbours_still_add_up(transformer):
    transformer.type(settings.K, "64")
    rows, total = table_in(transformer)
    assert (len(rows), rows[-1][0]) == (16, 49)
    assert sum(row[-3] for row in rows[:-1]) + rows[-1][1] == pytest.approx(1, abs=0.01)
    assert sum(row[-1] for row in rows) == pytest.approx(total, abs=0.01)


def test_shuffled_points_are_really_given_to_the_network_and_keep_their_labels(transformer, monkeypatch):
    given, run, before = [], Model.run, lines_in(transformer.sheet)
    monkeypatch.setattr(
        Model, "run", lambda model, cloud, **options: given.append(cloud) or run(model, cloud, **options)
    )
    transformer.pick(transformer.controls.fields, ORDER)
    labels, picture = transformer.outcome.labelling.labels, pixels_of(transformer.canvas)
    transformer.push("Shuffle the points")
    (shuffled,) = given
    assert np.mean(shuffled.xyz == transformer.cloud.xyz) < 0.01
    assert_array_equal(transformer.outcome.labelling.labels, labels)
    assert transformer.controls.followed.text() == "16,000 of 16,000 kept their label"
    assert np.mean(pixels_of(transformer.canvas) != picture) > 0.1
    assert_allclose(
        numbers_in(map(" ".join, lines_in(transformer.sheet))), numbers_in(map(" ".join, before)), atol=0.011
    )


def assert_lit(explorer, look, nodes):
    points, seen = explorer.colours_seen()
    is_lit = np.isin(look.survey.owners[points], nodes)
    assert 0 < is_lit.mean() < 1
    assert np.quantile(seen[~is_lit].max(1), 0.99) < 85 < np.quantile(seen[is_lit].max(1), 0.15)


def test_sampling_shows_each_stage_and_plays_in_the_engine_s_order(transformer, qtbot):
    look = transformer.engine()
    transformer.push("Sampling")
    sizes = [len(look.stage_nodes(stage)) for stage in range(5)]
    assert [line[:2] for line in lines_in(transformer.sheet)[3:8]] == [
        [name, f"{size:,}"] for name, size in zip(["N", "N/4", "N/16", "N/64", "N/256"], sizes, strict=True)
    ]
    assert_lit(transformer, look, look.stage_nodes(1))
    transformer.push("N/64")
    picks = look.positions(look.stage_nodes(3))
    assert_array_equal(transformer.canvas.overlay.marks[0].xyz, picks)
    transformer.push("Watch it")
    qtbot.waitUntil(lambda: 2 < len(transformer.canvas.overlay.marks[0].xyz) < len(picks))
    transformer.press("P")
    so_far = transformer.canvas.overlay.marks[0].xyz
    assert_array_equal(so_far, picks[: len(so_far)])
    assert f"{len(so_far)} of {len(picks)} nodes picked." in texts_in(transformer.sheet)
    assert not transformer.panel.network.strips.timer.isActive()


def test_the_receptive_field_is_lit_and_counted(transformer):
    transformer.type(settings.K, "2")
    transformer.push("Receptive field")
    look = transformer.engine(k=2)
    field = look.receptive_field(transformer.session.page.probe)
    counts = [line[1] for line in lines_in(transformer.sheet) if line[0] == "N" or line[0].startswith("N/")]
    assert counts == [f"{len(each):,}" for each in field]
    assert_array_equal(transformer.canvas.overlay.marks[0].xyz, look.positions(field[1]))
    transformer.push("N")
    transformer.canvas.show_overlay(None)
    assert_lit(transformer, look, field[0])
