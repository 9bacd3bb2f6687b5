import numpy as np
import pytest

from latticescope.backend.devices import device_of, to_host
from latticescope.io import PHOTOS


@pytest.fixture(scope="session")
def face():
    return PHOTOS["astronaut"]()[60:157, 170:253]


@pytest.fixture
def on(device):
    """`on(function, *arguments)` calls it with its arrays on the device, and expects the answer there."""

    def call(function, *arguments, **keywords):
        result = function(
            *(device.put(each) if isinstance(each, np.ndarray) else each for each in arguments), **keywords
        )
        assert device_of(result) is device
        return to_host(result)

    return call
