"""Every Python example of the README and the manual runs, each by itself in an empty folder."""

import doctest
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import latticescope as ls
from latticescope import io
from latticescope.convolution.weights import fetched_weights
from tests.conftest import has_gpu
from tests.docs.pages import EXAMPLES
from tests.tuning import sets

pytestmark = pytest.mark.filterwarnings("ignore::latticescope.networks.UnlikeTrainingData")


@cache
def photo():
    return io.PHOTOS["chelsea"]()[::3, ::3]


@cache
def cloud():
    town, rows = io.CLOUDS["town"](), slice(None, None, 40)
    codes = np.where(town.xyz[rows, 2] > np.median(town.xyz[:, 2]), 6, 2).astype(np.uint8)
    return ls.Cloud(town.xyz[rows], town.rgb[rows], {"classification": codes})


def random(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


def strokes_on(labels):
    return np.where(random(*labels.shape) < 0.02, labels, 0)


# What the examples take for granted. One that uses another name or file needs it added here.
NAMES = {
    "ls": lambda: ls,
    "photo": photo,
    "image": photo,
    "coarse_depth": lambda: random(25, 38),
    "output": lambda: random(25, 38, 3),
    "probabilities": lambda: random(*photo().shape),
    "images": lambda: [photo()[:84, left : left + 84] for left in range(0, 64, 16)],
    "labels": lambda: ["left", "left", "right", "right"],
    "positions": lambda: 5 * random(200, 3),
    "other_positions": lambda: 5 * random(50, 3),
    "values": lambda: random(200, 8),
    "sigma": lambda: 2,
    "cloud": cloud,
    "next_tile": cloud,
    "point": lambda: 7,
    "model": lambda: ls.load_model("point-transformer"),
    "is_ground": lambda: cloud().fields["classification"] == 2,
    "strokes": lambda: strokes_on(cloud().fields["classification"]),
}
FILES = {
    r"(photo|room|new)\.(jpg|png)": lambda path: ls.write_image(path, photo()),
    r"scan\.la[sz]": lambda path: ls.write_cloud(path, cloud()),
    r"survey\.txt": lambda path: np.savetxt(path, np.column_stack([np.arange(len(cloud())), cloud().xyz])),
    "masks": lambda path: sets.flags(path.parent, 3)["truth"].rename(path),  # with "images" and "logits"
}


class StandIns(dict):
    """Each is made when an example first asks for it."""

    def __missing__(self, name):
        return self.setdefault(name, NAMES[name]())


def tensors():
    torch = pytest.importorskip("torch")
    return {
        **{name: torch.tensor(NAMES[name]()) for name in ("positions", "other_positions", "values")},
        "images": torch.rand(1, 3, 16, 16),
        "truth": torch.zeros(1, 16, 16, dtype=torch.long),
        "network": torch.nn.Conv2d(3, 21, 1),
        "cross_entropy": torch.nn.functional.cross_entropy,
    }


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda each: f"{each.page}:{each.line}")
def test_it_runs(example, tmp_path, monkeypatch):
    code, names = example.code, StandIns()
    if "cupy" in code and not has_gpu():
        pytest.skip("it needs an NVIDIA GPU")
    if "fetch_weights" in code and not fetched_weights():
        pytest.skip("it would download ResNet-18's weights")
    if "latticescope.torch" in code:
        names |= tensors()
    if "segment_image" in code:
        names["strokes"] = strokes_on(1 + (photo()[..., 0] > 150))
    monkeypatch.chdir(tmp_path)
    for pattern, write in FILES.items():
        for name in {found[1] for found in re.finditer(f'"({pattern})"', code)}:
            write(Path(name).absolute())
    if code.startswith(">>>"):
        session = doctest.DocTestParser().get_doctest(code, {"ls": ls}, example.page, example.page, example.line)
        assert doctest.DocTestRunner().run(session) == (0, code.count(">>>"))
    else:
        exec(compile("\n" * (example.line - 1) + code, example.page, "exec"), names)
