import pytest

from latticescope_app.shell import session
from tests.app.coding.desk import Desk


@pytest.fixture
def desk(start, monkeypatch):
    """This workspace has nothing to assess after a result, so the tests need not wait before doing it."""
    monkeypatch.setattr(session, "_QUIET_SECONDS", 0)
    return Desk(start("coding"))
