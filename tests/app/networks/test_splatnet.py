"""What the window shows of SPLATNet is what the engine computes."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF

import latticescope as ls
from latticescope_app.shell.snapshot import pixels_of
from latticescope_app.views.overlay import Dots
from latticescope_app.workspaces.cloud.network import settings
from tests.app import driver
from tests.app.reading import lines_in, numbers_in, rows_under, texts_in


def test_each_scale_shows_the_probe_s_simplex_and_taps(explorer):
    explorer.label_with("SPLATNet-3D")
    look, point = explorer.engine("splatnet"), explorer.click_a_point()
    for number in range(5):
        explorer.push(f"Scale {number + 1}")
        scale, overlay = look.scale(number, point), explorer.canvas.overlay
        footing, heard = scale.footing(look.node_of(point)), scale.reach(look.node_of(point))[0]
        assert_allclose(rows_under(explorer.sheet, "Its simplex", 4), np.c_[range(4), footing.weights], atol=0.00051)
        assert f"{len(scale.vertices):,} vertices; the point hears {len(heard):,} nodes" in texts_in(explorer.sheet)
        dots = [each for each in overlay.near.marks if isinstance(each, Dots)]
        assert_array_equal([each.xyz[0] for each in dots if each.text], footing.corners)
        heaviest = footing.weights.argmax()
        assert_array_equal(dots[1].xyz, footing.taps[heaviest, 1:][footing.present[heaviest, 1:]])
        edges = {tuple(each) for each in scale.vertices[scale.edges].reshape(-1, 6).tolist()}
        assert set() < {tuple(each) for each in overlay.marks[0].ends.reshape(-1, 6).tolist()} <= edges


def test_the_sandbox_keeps_lattice_features_apart_from_input_features(explorer):
    explorer.label_with("SPLATNet-3D")
    explorer.push("Sandbox")
    point, scene = explorer.click_a_point(), explorer.canvas.scene
    xyz, rgb, slot = explorer.cloud.xyz[scene.shown], scene.colours / 255, scene.slots[point]
    position = (xyz - scene.centre) / 1.5
    assert explorer.outcome.whole.lattice.dimensions == 6
    explorer.push("Normal")
    explorer.push("Position")  # the last one stays on
    expected = ls.Lattice(position).filter(rgb)
    assert_allclose(explorer.outcome.colouring.colours / 255, expected, atol=0.004)
    assert_allclose(rows_under(explorer.sheet, "Input features", 2), [rgb[slot], expected[slot]], atol=0.001)

    explorer.push("Colour")
    explorer.type(list(settings.LATTICE_FEATURES.values())[1], "0.4")
    explorer.pick(explorer.controls.inputs, "Height")
    explorer.push("Slice onto other points")
    positions, count = np.c_[position, rgb / 0.4], len(xyz) // 32
    expected, sandbox = ls.Lattice(positions[:count]).filter(xyz[:count, 2], at=positions), explorer.outcome.whole
    assert np.mean(np.abs(sandbox.output[:, 0] - expected) < 0.01) > 0.999
    assert ["Splatted", f"{count} points"] in lines_in(explorer.sheet)
    probe = explorer.session.shown.explanation.detail.probe
    assert_allclose(probe.weights @ xyz[probe.sources, 2], expected[slot], atol=0.01)
    bright = np.mean(explorer.colours_seen()[1].max(1) > 85)
    explorer.push("Input")
    assert np.mean(explorer.colours_seen()[1].max(1) > 85) < 0.1 < bright


def test_image_and_cloud_are_linked_by_the_probe(explorer):
    explorer.label_with("SPLATNet 2D-3D")
    explorer.push("Image")
    look, point, figures = explorer.engine("splatnet-2d3d"), explorer.click_a_point(), explorer.panel.network.figures
    raster = look.raster
    (line,) = [line for line in lines_in(explorer.sheet) if line[0].startswith("Image")]
    assert numbers_in(line) == raster.pixels[look.node_of(point)].tolist()

    def place(figure, row, column):
        pitch = figure.area.width() / raster.labels.shape[1]
        at = figure.pos() + figure.area.topLeft() + QPointF(column + 0.5, row + 0.5) * pitch
        return int(at.x()), int(at.y())

    screen = pixels_of(explorer.sheet)
    colours = dict(zip([2, 5, 6, 1], explorer.canvas.legend.colours, strict=True))
    pixels = np.argwhere(raster.nodes >= 0)[::37]
    for row, column in pixels[np.abs(pixels - figures.image.pixel).max(1) > 5]:
        assert_allclose(screen[place(figures.image, row, column)[::-1]], raster.image[row, column] * 255, atol=1)
        assert_array_equal(screen[place(figures.pixel_labels, row, column)[::-1]], colours[raster.labels[row, column]])
    driver.click(explorer.sheet.viewport(), place(figures.image, *pixels[9]))
    assert look.node_of(explorer.session.page.probe) == raster.nodes[tuple(pixels[9])]
    assert_array_equal(explorer.canvas.overlay.marks[0].xyz[0], explorer.cloud.xyz[explorer.session.page.probe])
