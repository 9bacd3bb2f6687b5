import pytest

from latticescope_app.shell import session
from tests.app.lattice.lecture import Lecture


@pytest.fixture(autouse=True)
def no_quiet_moment(monkeypatch):
    """This workspace has nothing to assess after a result, so the tests need not wait before doing it."""
    monkeypatch.setattr(session, "_QUIET_SECONDS", 0)


@pytest.fixture
def lecture(start):
    return Lecture(start("lattice"))
