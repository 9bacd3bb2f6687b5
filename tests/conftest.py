import json
import os
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def data():
    """The folder of real photos and scans, which is not part of the repository."""
    folder = os.environ.get("LATTICESCOPE_DATA")
    if not folder:
        pytest.skip("LATTICESCOPE_DATA is not set, so the real photos and scans are not available")
    return Path(folder)


@pytest.fixture(scope="session")
def known():
    """Exact cases by name, each with `input` and `expected`."""
    cases = json.loads(Path(__file__).with_name("known_answers.json").read_text(encoding="utf-8"))["cases"]
    return {case["id"]: case for case in cases}
