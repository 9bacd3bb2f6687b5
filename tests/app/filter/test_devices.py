import numpy as np
import pytest
from numpy.testing import assert_allclose

import latticescope as ls
from latticescope.backend.devices import device_of, to_host
from latticescope.io import PHOTOS
from latticescope.operators import Stages
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import Placement, placing
from latticescope_app.workspaces.filter import WORKSPACE
from latticescope_app.workspaces.filter.studies import STUDIES


@pytest.mark.parametrize("name", STUDIES)
def test_every_part_is_the_same_on_either_device(device, tmp_path, name):
    ls.write_image(
        tmp_path / "a.png", np.dstack([PHOTOS["coffee"]()[200:240, 300:350], np.full((40, 50), 9, np.uint8)])
    )
    given = WORKSPACE.load(Source.of_file(tmp_path / "a.png"))
    usual = WORKSPACE.new_page(given, None)
    page = Page(given.source, {**usual.parameters, "amount": 0.1}, view={**usual.view, "filter": name})
    expected = WORKSPACE.compute(page, given, Stages())
    with placing(Placement(device.NAME)):
        found = WORKSPACE.compute(page, given, Stages())
    assert device_of(found.image) is device
    for part, other in zip(found.finding.parts, expected.finding.parts, strict=True):
        assert_allclose(to_host(part.image), other.image, atol=2e-3, err_msg=part.name)
