import numpy as np
import pytest

import latticescope as ls
from latticescope import io
from tests.app.scripts.copying import AWKWARD


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="package")
def files(tmp_path_factory):
    """Small photos of each kind, and a small scan."""
    folder, photo = tmp_path_factory.mktemp("inputs"), io.PHOTOS["chelsea"]()[::5, ::5]
    images = {
        "colour": (f"{AWKWARD}.png", photo),
        "grey": ("grey.png", np.dstack([photo[..., 1], photo[..., 0]])),
        "heights": ("heights.tif", photo[..., 0] * np.float32(3) - 90),
        "bright": ("bright.exr", photo / np.float32(100)),
        "coarse": ("coarse.tif", photo[::4, ::4, 2] * np.float32(2)),
    }
    for name, image in images.values():
        ls.write_image(folder / name, image)
    town, rows = io.CLOUDS["town"](), slice(None, None, 40)
    codes = np.where(town.xyz[rows, 2] > np.median(town.xyz[:, 2]), 6, 2).astype(np.uint8)
    codes[::50] = 9
    ls.write_cloud(folder / "scan.las", ls.Cloud(town.xyz[rows], town.rgb[rows]), classification=codes)
    np.savetxt(folder / "table.txt", np.column_stack([np.arange(len(codes)), town.xyz[rows][:, [1, 0, 2]]]))
    paths = {key: folder / name for key, (name, _) in images.items()}
    return paths | {"scan": folder / "scan.las", "table": folder / "table.txt"}
