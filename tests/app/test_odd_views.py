import pytest

from tests.app.odd_views import ODD, faults_in


@pytest.mark.parametrize("name", ["filter", "lattice"])
def test_a_view_that_was_edited_beyond_its_range_is_drawn(window, name):
    assert faults_in(window, name, ODD[3:4]) == {}
