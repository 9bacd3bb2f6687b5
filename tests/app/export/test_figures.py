"""PNG, SVG and PDF of every workspace, held against each other through other programs' eyes."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

import latticescope as ls
from latticescope.io import PHOTOS
from latticescope_app.document.page import Source
from latticescope_app.shell.export import figures
from latticescope_app.shell.export.shot import Shot, extent_of
from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.views import canvas, point_buffer
from latticescope_app.views.colours import image_of
from latticescope_app.views.figures import SHEET_WIDTH
from latticescope_app.views.sketch import Sketch
from latticescope_app.views.tracing import Tracer
from latticescope_app.workspaces import workspaces
from tests.app.export import readers

NAME = '<b>&"x'
SLOW = {("coding", "Classifier"), ("tune", "Sweep"), ("dilation", "Network")}  # to compute. They draw as others do
SCENES = [
    *(
        (name, {"topic": topic} if topic else {})
        for name, each in workspaces().items()
        for topic in (each.choices.get("topic", [""]) if name != "cloud" else [""])
        if (name, topic) not in SLOW
    ),
    ("lattice", {"space": "d = 3"}),
    ("lattice", {"cells": "Permutohedra", "camera": "Flat", "zoom": 0.3}),
]
# How many photos and clouds each shows. All else must be paths. A new workspace is allowed any number.
PHOTOS_IN = {
    "lattice": {"Signal": 1, "Convolution": 1},
    "filter": {"": 3},
    "methods": {},
    "segment": {"": 1},
    "cloud": {"": 1},
    "dilation": {"Stack": 1, "Presets": 4, "Gridding": 1, "Context": 10, "Upsampling": 1, "Shifts": 5},
    "coding": {"Patch": 1, "Pyramid": 1},
    "tune": {"Pairs": 1, "Verdict": 6},
}


def written(window, path, view="both", width=None):
    shot = Shot.of(window, view, width or extent_of(window, view).width())
    figures.write_figure(shot, path, lambda *_: None, overwrite=False)
    return path


@pytest.fixture
def small_photos(monkeypatch):
    monkeypatch.setattr(figures, "_EMBEDDED_RATIOS", (1, 1))


@pytest.mark.parametrize(
    ("name", "view"), SCENES, ids=lambda each: "-".join(map(str, each.values())) if isinstance(each, dict) else each
)
def test_vectors_match_the_png_and_hold_only_photos_as_bitmaps(studio, small_photos, monkeypatch, tmp_path, name, view):
    """Each program draws letters its own way, so the words are compared as words, and the rest as pixels."""
    lines = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(QPainter, "drawText", lambda painter, *given: painter.opacity() and lines.append(given[-1]))
        patch.setattr(QPainter, "drawStaticText", lambda *_: None)
        window = studio(name, **view)
        lines.clear()
        expected = readers.pixels(written(window, tmp_path / "out.png"))
    assert expected.std() > 5
    monkeypatch.delattr(Tracer, "setFont")  # whose narrower digits would move what lies beside them
    svg, pdf = (written(window, tmp_path / f"out.{suffix}") for suffix in ("svg", "pdf"))
    words = "".join(readers.text(svg).split())
    assert [line for line in lines if "".join(line.split()) not in words] == []
    assert len(lines) > 5
    assert len(readers.text(pdf)) > 0.8 * len(words)
    for path in svg, pdf:
        assert readers.apart(readers.pixels(path, expected.shape[1::-1], with_text=False), expected, 3) < 36
        if name in PHOTOS_IN:
            assert readers.bitmaps(path) == PHOTOS_IN[name].get(view.get("topic", ""), 0)


@pytest.mark.parametrize("view", [{}, {"cells": "Permutohedra"}, {"camera": "Flat", "zoom": 0.1}, {"topic": "Signal"}])
def test_the_traced_tiling_is_the_shader_s(studio, tmp_path, monkeypatch, view):
    window = studio("lattice", **view)
    monkeypatch.setattr(window.desk.panel.canvas, "annotate", lambda painter: None)
    shaded = readers.pixels(written(window, tmp_path / "out.png", "picture"))
    assert (
        readers.apart(readers.pixels(written(window, tmp_path / "out.svg", "picture"), with_text=False), shaded, 2) < 24
    )


def test_what_qt_s_vector_devices_get_wrong_is_put_right(studio, tmp_path, monkeypatch):
    """Each of these was once missing or misdrawn."""

    def annotate(painter):
        sketch, photo = Sketch(painter, window.theme, QRectF()), image_of(PHOTOS["coffee"]() / 255)
        with sketch.clipped(QRectF(0, 0, 10, 10)):
            sketch.box(QRectF(0, 0, 50, 50), "text")
        for opacity in 0, 1:
            with sketch.faded(opacity):
                sketch.polygon(np.array([[100, 0], [200, 0], [100, 100]]), "text")
        sketch.box(QRectF(0, 100, 50, 50), sketch.colour("text", 0.3))
        sketch.text(np.array([500, 100]), "███")
        painter.drawImage(QRectF(200, 0, 200, 200), photo, QRectF(200, 100, 100, 100))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(pen)
        painter.translate(0, 300)
        painter.scale(40, 40)
        painter.drawPath(square)

    window, pen, square = studio("methods"), QPen(QColor("red"), 4), QPainterPath()
    pen.setCosmetic(True)
    square.addRect(1, 1, 3, 3)
    monkeypatch.setattr(window.desk.panel.canvas, "annotate", annotate)
    expected = readers.pixels(written(window, tmp_path / "out.png", "picture"))
    for suffix in "svg", "pdf":
        path = written(window, tmp_path / f"out.{suffix}", "picture")
        found = readers.pixels(path, expected.shape[1::-1])
        assert readers.apart(found[:, :450], expected[:, :450], 3) < 30
        assert found[90:110, 480:520].max() > 220  # the text, which is as opaque as its pen


def test_the_whole_window_is_the_screen_s_and_keeps_its_controls_text(studio, tmp_path):
    window = studio("lattice", topic="Basis")
    expected = pixels_of(window)
    for suffix in "png", "svg", "pdf":
        path = written(window, tmp_path / f"out.{suffix}", "window")
        assert readers.apart(readers.pixels(path, (1280, 720)), expected, 5) < 30
    assert "astronaut" in readers.text(tmp_path / "out.svg")


@pytest.mark.parametrize(("name", "limit"), [("lattice", 8192), ("lattice", 700), ("cloud", 8192), ("filter", 700)])
def test_a_large_png_is_the_same_figure_sharper_even_beyond_opengl(studio, tmp_path, monkeypatch, name, limit):
    window = studio(name)
    monkeypatch.setattr(canvas, "largest_side", lambda: limit)
    small = readers.pixels(written(window, tmp_path / "small.png"))
    large = readers.pixels(written(window, tmp_path / "large.png", width=2 * small.shape[1]))
    assert readers.apart(np.array(Image.fromarray(large).reduce(2)), small, 5) < 30
    enlarged = np.array(Image.fromarray(small).resize(large.shape[1::-1], Image.Resampling.BICUBIC))
    sharpness = [
        np.square(np.diff(each[:, : -2 * SHEET_WIDTH].astype(float), 2, axis=1)).mean() for each in (large, enlarged)
    ]
    assert sharpness[0] > 2 * sharpness[1] or name == "filter"  # whose photo has no more pixels to give
    assert window.desk.panel.canvas.devicePixelRatioF() == 1


def test_an_explanation_has_all_that_it_scrolls_through(studio, tmp_path):
    window = studio("lattice", topic="One point")
    whole = readers.pixels(written(window, tmp_path / "whole.png", "explanation"))
    window.setFixedSize(1280, 400)
    settle(window)
    bar = window.desk.panel.sheet.verticalScrollBar()
    bar.setValue(bar.maximum())
    assert bar.value() > 200
    scrolled = readers.pixels(written(window, tmp_path / "scrolled.png", "explanation"))
    window.setFixedSize(1280, 720)
    assert np.array_equal(scrolled, whole)


def test_a_pdf_s_numbers_can_be_copied(studio, tmp_path):
    assert "−1.574" in readers.text(written(studio("lattice"), tmp_path / "out.pdf", "explanation"))


def test_names_stay_text(studio, small_photos, tmp_path):
    ls.write_image(photo := tmp_path / f"{NAME}\x01.png", PHOTOS["coffee"]()[:40])
    window = studio("cloud")
    first, *others = window.session.page.classes
    window.session.edit("Rename", classes=(replace(first, name=NAME), *others))
    settle(window)
    for suffix in "svg", "pdf":
        found = readers.text(written(window, tmp_path / f"class.{suffix}", "picture"))
        assert NAME in found.replace("\r\n", "")
    window.filing.open_input(workspaces()["lattice"], Source.of_file(photo))
    settle(window)
    assert f"of {NAME}" in readers.text(written(window, tmp_path / "file.svg", "window"))


def test_a_large_cloud_is_drawn_whole_even_under_a_message(studio, monkeypatch):
    monkeypatch.setattr(point_buffer, "_BATCH", 20_000)
    monkeypatch.setattr(point_buffer.PointBuffer, "_affordable", 1)
    window = studio("cloud")
    view = window.desk.panel.canvas
    view.show_scene(view.scene, view.note)
    window.banner.show()
    with Shot.of(window, "picture", 300).focused(0.5):
        window.banner.hide()
        assert view.points_drawn == len(view.scene.shown) > 20_000
