import numpy as np

import latticescope as ls
from latticescope.operators import Stages
from latticescope_app.document.page import Source
from latticescope_app.workspaces.segment import WORKSPACE
from latticescope_app.workspaces.segment.settings import OUTPUT


def test_a_class_that_is_lost_in_fitting_is_not_explained(tmp_path, rng):
    coarse, stages = np.zeros((96, 128), np.uint8), Stages()
    coarse[:, 64:], coarse[0, 0] = 1, 2
    ls.write_image(tmp_path / "photo.png", rng.random((24, 32, 3)))
    ls.write_labels(tmp_path / "coarse.png", coarse)
    given = WORKSPACE.load(Source.of_file(tmp_path / "photo.png"))
    page = WORKSPACE.new_page(given, None)
    page = WORKSPACE.attach(page, given, OUTPUT, Source.of_file(tmp_path / "coarse.png"), stages)
    outcome = WORKSPACE.compute(page, given, stages)
    shown = WORKSPACE.explain(outcome, given, 5, stages)
    assert (shown.labels.tolist(), shown.beliefs.shape[1]) == ([0, 1], 2)
