from functools import cache

import pytest

import latticescope as ls
from latticescope.io import CLOUDS
from tests.networks.untrained import corner_of


@pytest.fixture(scope="session")
def town():
    return CLOUDS["town"]()


@pytest.fixture(scope="session")
def block(town):
    """A few houses, trees and cars."""
    return corner_of(town, 20_000)


@pytest.fixture(scope="session")
def shipped():
    return cache(ls.load_model)
