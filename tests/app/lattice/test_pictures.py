"""Each view against its reference picture. `LATTICESCOPE_UPDATE_PICTURES=1` writes the references afresh.

Fonts differ from one machine to the next, so text is left out and given fixed sizes. `test_numbers.py` reads it.
"""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QSizeF
from PySide6.QtGui import QFontMetrics, QPainter, QStaticText

from latticescope_app.shell.snapshot import pixels_of, settle
from latticescope_app.views.figures import SHEET_WIDTH
from tests.app.lattice.lecture import Lecture

REFERENCES = Path(__file__).with_name("pictures")
CANVAS = 600, 640
LEVELS, STRAY_PIXELS = 10, 8  # of 255, and of 150,000: what another version of Mesa or Qt may move
VIEWS = {
    "plane": {},
    "cells": {"camera": "Flat", "cells": "Permutohedra"},
    "line": {"space": "d = 1"},
    "tetrahedra": {"space": "d = 3"},
    "octahedra": {"space": "d = 3", "cells": "Permutohedra"},
    "basis": {"topic": "Basis"},
    "mend": {"topic": "One point", "step": "Mend"},
    "weights": {"topic": "One point"},
    "blur": {"topic": "Signal", "stage": "Blur 1"},
    "simplex": {"topic": "Any d"},
    "neighbours": {"topic": "Any d", "table": "Neighbours ahead"},
    "kernel": {"topic": "Kernel", "map": "Difference"},
    "convolution": {"topic": "Convolution"},
}


@pytest.fixture
def lecture(start, monkeypatch):
    monkeypatch.setattr(QPainter, "drawText", lambda *_: None)
    monkeypatch.setattr(QPainter, "drawStaticText", lambda *_: None)
    monkeypatch.setattr(QFontMetrics, "horizontalAdvance", lambda _, text: 6 * len(text))
    monkeypatch.setattr(QStaticText, "size", lambda text: QSizeF(min(6 * len(text.text()), 300), 15))
    made = Lecture(start("lattice"))
    made.canvas.setFixedSize(*CANVAS)
    for strip in made.canvas.findChildren(type(made.panel.controls), "strip"):
        strip.hide()
    return made


def picture_of(lecture):
    """The canvas and the sheet, at half their size."""
    whole = np.hstack([pixels_of(lecture.canvas), pixels_of(lecture.sheet)[: CANVAS[1], :SHEET_WIDTH]])
    return np.asarray(Image.fromarray(whole).reduce(2))


def mismatch(picture, name, folder):
    """Nothing, or else where to find the reference, the picture and their difference, one above another."""
    with Image.open(REFERENCES / f"{name}.webp") as stored:
        reference = np.asarray(stored.convert("RGB"))
    difference = np.abs(picture.astype(int) - reference)
    if (count := np.count_nonzero(difference.max(2) > LEVELS)) <= STRAY_PIXELS:
        return None
    path = folder / f"{name}-difference.png"
    Image.fromarray(np.vstack([reference, picture, (8 * difference).clip(0, 255).astype(np.uint8)])).save(path)
    return f"{count} pixels differ: see {path}"


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_each_view_matches_its_reference(lecture, tmp_path, theme):
    lecture.window.show_theme(theme)
    first, mismatches = dict(lecture.view), []
    for name, view in VIEWS.items():
        lecture.look(**first | view)
        picture = picture_of(lecture)
        if os.environ.get("LATTICESCOPE_UPDATE_PICTURES"):
            coarse = picture // 4 * 4 + 2  # which halves the file
            Image.fromarray(coarse).save(REFERENCES / f"{name}-{theme}.webp", lossless=True, quality=100)
        mismatches.append(mismatch(picture, f"{name}-{theme}", tmp_path))
    assert not any(mismatches), "\n".join(filter(None, mismatches))


def test_moving_the_point_by_a_hundredth_of_a_sigma_fails_and_writes_the_difference(lecture, tmp_path):
    position = lecture.position
    for moved, fails in (0, False), (0.01, True):
        parameters = {**lecture.session.page.parameters, "free": 1, "p0": position[0] + moved, "p1": position[1]}
        page = replace(lecture.session.page, parameters=parameters)
        lecture.session.history.set(lecture.session.document.with_page("lattice", page))
        settle(lecture.window)
        assert bool(mismatch(picture_of(lecture), "plane-dark", tmp_path)) == fails
        assert (tmp_path / "plane-dark-difference.png").exists() == fails
