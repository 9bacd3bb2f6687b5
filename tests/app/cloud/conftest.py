import pytest

from tests.app.cloud.surveyor import Surveyor
from tests.app.networks.conftest import no_quiet_moment, scan  # noqa: F401


@pytest.fixture
def surveyor(start, scan):  # noqa: F811
    """On a small classified scan, with some water and withheld points."""
    return Surveyor(start("cloud", files=[scan]))


@pytest.fixture
def begun(surveyor):
    surveyor.start_from("The file's classes")
    return surveyor
