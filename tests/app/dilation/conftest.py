import pytest

from latticescope_app.shell import session
from tests.app.dilation.bench import Bench


@pytest.fixture
def bench(start, monkeypatch):
    """This workspace has nothing to assess after a result, so the tests need not wait before doing it."""
    monkeypatch.setattr(session, "_QUIET_SECONDS", 0)
    return Bench(start("dilation"))
