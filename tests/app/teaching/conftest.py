import shutil

import pytest

from tests.app.fuzz import SAVED

LESSON = """
title = "A <s>R&D tour"

[[step]]
title = "Width"
text = "Wider <b>blurs</b> more."
try = "Raise it."
workspace = "filter"
input = "chelsea"
highlight = "sigma_space"
[step.set]
sigma_space = 4
centre = [0.25, 0.5]
probe = 5

[[step]]
title = "Colour"
text = "It keeps edges."
workspace = "filter"
input = "chelsea"
highlight = "Difference"
set.sigma_color = 0.05

[[step]]
title = "Stages"
text = "One at a time."
workspace = "lattice"
highlight = "Permutohedra"
"""


@pytest.fixture
def tour(tmp_path):
    (path := tmp_path / "tour.toml").write_text(LESSON)
    return path


@pytest.fixture
def inputs(tmp_path):
    """A teacher's photo.png, truth.png and points.txt."""
    return shutil.copytree(SAVED / "version-1-with-files/inputs", tmp_path / "teacher's home")
