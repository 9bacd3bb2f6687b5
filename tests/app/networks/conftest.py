import pytest

import latticescope as ls
from latticescope.io import CLOUDS
from latticescope_app.shell import session
from tests.app.networks.explorer import Explorer
from tests.networks.untrained import corner_of


@pytest.fixture(autouse=True)
def no_quiet_moment(monkeypatch):
    """A network has nothing to assess after a result, so the tests need not wait before doing it."""
    monkeypatch.setattr(session, "_QUIET_SECONDS", 0)


@pytest.fixture(scope="session")
def scan(tmp_path_factory):
    """A few houses, trees and cars, with some low vegetation, water and withheld points."""
    block, path = corner_of(CLOUDS["town"](), 16_000), tmp_path_factory.mktemp("scan") / "block.las"
    codes = block.fields["classification"].copy()
    codes[(codes == 5) & (block.xyz[:, 2] < block.xyz[codes == 5, 2].mean())] = 4
    codes[::50] = 9
    withheld = (block.xyz[:, 0] > block.xyz[:, 0].max() - 1).astype("u1")
    ls.write_cloud(
        path, ls.Cloud(block.xyz, block.rgb, {**block.fields, "classification": codes, "withheld": withheld})
    )
    return path


@pytest.fixture
def explorer(start, scan):
    return Explorer(start("cloud", files=[scan]))


@pytest.fixture
def transformer(explorer):
    explorer.label_with("Point Transformer")
    explorer.click_a_point()
    return explorer
