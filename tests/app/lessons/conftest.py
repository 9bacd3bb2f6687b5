import pytest

from latticescope_app.document.lessons import lessons
from tests.app.lessons.student import Student


@pytest.fixture
def student(start, request):
    """Of the lesson that the test's file is named after. It fails for any step or number that is left unchecked."""
    lesson = lessons()[request.path.stem.removeprefix("test_")]
    window = start(lesson.steps[0].workspace)
    window.resize(1280, 720)
    yield (student := Student(window, lesson))
    if student.faults:
        pytest.fail("\n".join(student.faults))
