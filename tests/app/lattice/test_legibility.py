"""At 1280×720 no text is cut off, shortened or written over other text."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QPushButton, QScrollArea

from latticescope_app.views.figures import shared_font
from latticescope_app.views.theme import TOKENS
from latticescope_app.workspaces.lattice.lettering import typeset
from latticescope_app.workspaces.lattice.settings import TOUR
from tests.app.lattice.lecture import Lecture
from tests.app.lattice.reading import words_in

EMBEDDINGS = [
    {"topic": "Embedding", "space": space, "cells": cells}
    for space in ("d = 1", "d = 3", "d = 2")
    for cells in ("Permutohedra", "Simplices")
]


@pytest.fixture(params=[TOKENS["fonts"], ["DejaVu Sans"]], ids=["the usual font", "the widest font"])
def lecture(request, start, monkeypatch):
    monkeypatch.setitem(TOKENS, "fonts", request.param)
    for cache in shared_font, typeset:
        cache.cache_clear()
        request.addfinalizer(cache.cache_clear)
    return Lecture(start("lattice"))


def faults(lecture):
    for widget in lecture.canvas, lecture.sheet:
        # The vertices' digits belong to the picture: it runs on under the caption and off the sides.
        words = [word for word in words_in(widget) if widget is lecture.sheet or len(word.text) > 1]
        for word in words:
            if not QRectF(widget.rect()).contains(word.area) or "…" in word.text or word.size < 8:
                yield f"{word.text!r} is cut or tiny"
        boxes = np.array([word.area.getCoords() for word in words])
        shared = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
        for first, second in np.argwhere(np.triu(shared.min(-1) > 1, 1)):
            yield f"{words[first].text!r} meets {words[second].text!r}"
    for area in lecture.window.desk.findChildren(QScrollArea):
        if area.verticalScrollBar().maximum():
            yield f"a panel scrolls by {area.verticalScrollBar().maximum()}"
    for button in lecture.window.desk.findChildren(QPushButton):
        if button.isVisible() and button.width() < button.fontMetrics().horizontalAdvance(button.text()) + 8:
            yield f"the button {button.text()!r} is squeezed"


def test_every_stage_of_every_topic_fits(lecture):
    assert lecture.window.size().toTuple() == (1280, 720)
    found = []
    for view in *EMBEDDINGS, *TOUR:
        lecture.look(**view)
        found += [f"{view}: {fault}" for fault in faults(lecture)]
    lecture.set(reach=2)
    lecture.choose("Grid")
    found += faults(lecture)
    lecture.choose("Any d")
    lecture.set(dimensions=20)
    for stage in "Simplex", "Neighbours ahead":
        lecture.choose(stage)
        found += faults(lecture)
    assert not found, "\n".join(found)
