import pytest

from tests.app.lattice.lecture import Lecture


@pytest.fixture
def lecture(start):
    return Lecture(start("lattice"))
