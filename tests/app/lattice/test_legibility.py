"""At 1280×720 no text is cut off, shortened or written over other text."""

import pytest

from latticescope_app.workspaces.lattice.settings import TOUR
from tests.app.lattice.lecture import Lecture
from tests.app.legibility import faults

EMBEDDINGS = [
    {"topic": "Embedding", "space": space, "cells": cells}
    for space in ("d = 1", "d = 3", "d = 2")
    for cells in ("Permutohedra", "Simplices")
]


@pytest.fixture
def lecture(fonts, start):
    return Lecture(start("lattice"))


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
