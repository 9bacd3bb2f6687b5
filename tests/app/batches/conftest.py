from pathlib import Path

import numpy as np
import pytest

import latticescope as ls
from latticescope.io import CLOUDS, PHOTOS
from latticescope_app.cli import main


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    """Three small ones under `in`, with a network's outputs for them under `net`."""
    monkeypatch.chdir(tmp_path)
    names, cat = ["a.png", "b.tif", "sub/deep/c.png"], PHOTOS["chelsea"]()
    for place, name in enumerate(names):
        for folder in "in", "net":
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        ls.write_image(Path("in", name), cat[60 * place :, 100:][:40, :50])
        chances = np.random.default_rng(place).dirichlet(np.ones(4), (40, 50)).astype(np.float32)
        np.save(Path("net", name).with_name(f"{Path(name).stem.upper()}_probs.npy"), chances)
    return names


@pytest.fixture
def tiles():
    """Two parts of the town under `tiles`, with strokes for them under `marks`."""
    town, names = CLOUDS["town"](), ["east.las", "west.ply"]
    Path("tiles").mkdir()
    Path("marks").mkdir()
    for name, centre in zip(names, (0, 8), strict=True):
        chosen = np.argsort(np.abs(town.xyz[:, :2] - centre).max(1))[:4000]
        ls.write_cloud(Path("tiles", name), ls.Cloud(town.xyz[chosen], town.rgb[chosen]))
        np.save(
            Path("marks", Path(name).stem), np.where(np.arange(4000) % 20, 0, town.fields["classification"][chosen])
        )
    return names


@pytest.fixture
def run(capsys):
    """A command's status, its last line, and all that it said on standard error."""

    def run(line, *more):
        status, (out, err) = main([*line.split(), *more]), capsys.readouterr()
        return status, "".join(out.splitlines()[-1:]), err

    return run
