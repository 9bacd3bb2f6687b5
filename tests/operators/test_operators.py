import numpy as np
import pytest

from latticescope.filters.bilateral import SIGMA_COLOR, SIGMA_SPACE
from latticescope.operators import Parameter, Probe, Stages, resolve

COUNT = Parameter(name="count", label="Count", low=0, high=9, scale="integer", default=5, help="More.")


@pytest.mark.parametrize(("text", "value"), [("2.5", 2.5), (" 2,5 ", 2.5), ("12 px", 12), ("1e-7", 1e-7)])
def test_numbers_are_read_as_people_type_them(text, value):
    assert SIGMA_SPACE.parse(text) == value


@pytest.mark.parametrize(
    ("text", "message"), [("", "a number"), ("10", "from 0 to 9"), ("2.5", "whole"), ("nan", "nan")]
)
def test_bad_text_says_what_is_wanted(text, message):
    with pytest.raises(ValueError, match=f"count must be .*{message}"):
        COUNT.parse(text)


def test_resolve_fills_in_defaults_and_refuses_strangers():
    assert resolve([COUNT, SIGMA_COLOR], {"count": np.int64(3)}) == {"count": 3, "sigma_color": 0.125}
    with pytest.raises(ValueError, match="no parameter 'cuont'"):
        resolve([COUNT], {"cuont": 3})


def test_a_change_redoes_only_the_stages_after_it():
    stages, calls = Stages(), []

    def scaled(array, factor):
        calls.append(factor)
        return array * factor

    source = np.ones(4)
    for first, second in (2, 3), (2, 5), (2, 3):
        assert stages.run(scaled, stages.run(scaled, source, first), second)[0] == first * second
    assert calls == [2, 3, 5]


def test_stages_drop_the_least_recent_beyond_their_budget():
    stages = Stages(budget_bytes=2500)
    kept, dropped = stages.run(np.zeros, 125), stages.run(np.zeros, 126)
    stages.run(np.zeros, 125)
    stages.run(np.zeros, 127)
    assert stages.used_bytes <= 2500
    assert stages.run(np.zeros, 125) is kept
    assert stages.run(np.zeros, 126) is not dropped


def test_a_probe_keeps_the_inputs_that_count():
    probe = Probe.from_response(1, np.array([0, 2, 0, 2.0]), np.zeros(1), ("x",))
    assert (probe.sources.tolist(), probe.weights.tolist(), probe.effective_count) == ([1, 3], [0.5, 0.5], 2)
