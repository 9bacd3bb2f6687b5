"""What holds for every lesson, and that the check of their numbers can fail."""

from pathlib import Path

import pytest

from latticescope_app.document.lessons import lessons
from tests.app.lessons.student import Wording


def test_they_are_in_order_and_a_test_takes_each():
    assert [each.place for each in lessons().values()] == list(range(1, 12))
    assert all(Path(__file__).with_name(f"test_{name}.py").exists() for name in lessons())


@pytest.mark.parametrize("lesson", lessons().values(), ids=list(lessons()))
def test_steps_are_few_and_short_and_have_something_to_try(lesson):
    assert lesson.summary
    assert 5 <= len(lesson.steps) <= 9
    for step in lesson.steps:
        assert step.highlight, step.title
        assert 0 < len(step.to_try) <= 130, step.title
        assert len(step.text.split()) <= 60, step.title


@pytest.mark.parametrize(
    ("values", "faults"),
    [((3, 0.476, 6502), 0), ((4, 0.476, 6502), 1), ((3, 0.47, 6502), 1), ((3, 0.476, 7000), 1), ((0.476, 3, 6502), 2)],
)
def test_a_number_is_held_to_its_own_quantity(values, faults):
    wording = Wording("Three layers of encoder4 err by 0.48 on about 6,500 points in 3-D.")
    wording.compare("# layers…by # on about # points", values)
    assert len(wording.faults) == faults


def test_every_kind_of_number_needs_a_check():
    assert len(Wording("Rates 1-2-5 keep ½ of 1,024, or −0.5%, in two passes.").faults) == 7
