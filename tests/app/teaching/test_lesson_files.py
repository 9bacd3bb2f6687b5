"""Lessons as data, with no window."""

import pytest

from latticescope_app.cli import main
from latticescope_app.document.lessons import lesson_path, load_lesson
from latticescope_app.workspaces import workspace_for, workspaces
from tests.app import fuzz


def page_of(step):
    workspace = workspaces()[step.workspace]
    return step.page_in(workspace, fuzz.read(workspace, step.source_in(workspace)))


def test_a_step_is_a_fresh_page_with_its_own_settings_alone(tour):
    first, second = map(page_of, load_lesson(tour).steps[:2])
    assert (first.source.sample, first.parameters["sigma_space"]) == ("chelsea", 4)
    assert (first.view["centre"], first.probe) == ([0.25, 0.5], 5)
    assert second.parameters["sigma_space"] != 4 and second.parameters["sigma_color"] == 0.05


def test_a_switch_takes_true_and_false(tour):
    step = 'title = "A"\ntext = "B"\nworkspace = "cloud"\nset = { shuffle = true, position_in_values = false }'
    tour.write_text(f'title = "Switches"\n[[step]]\n{step}')
    parameters = page_of(load_lesson(tour).steps[0]).parameters
    assert (parameters["shuffle"], parameters["position_in_values"]) == (1, 0)


def test_a_file_of_another_type_is_told_of_lectures(tmp_path):
    with pytest.raises(OSError, match=r"Choose one of \.lscope \.lslecture"):
        workspace_for(tmp_path / "talk.pptx", "filter")


def test_a_file_from_notepad_reads_the_same(tour):
    plain = load_lesson(tour)
    tour.write_bytes(b"\xef\xbb\xbf" + tour.read_bytes().replace(b"\n", b"\r\n"))
    assert load_lesson(tour) == plain


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("highlight =", "hilight =", "Step 1 has the unknown key 'hilight'. Did you mean highlight?"),
        ('title = "A', 'author = "A', "The lesson has the unknown key 'author'"),
        ('text = "It keeps edges."', "", "Step 2 has no text"),
        ('try = "Raise it."', "try = 3", "Step 1 must have text in quotes as its try"),
        ('"Width"', '"Width', "line 5"),
        ("sigma_space = 4", "sigma_spaec = 4", "Did you mean sigma_space?"),
        ("sigma_space = 4", "sigma_space = -4", "sigma_space"),
        ("[0.25, 0.5]", "[0.25]", "centre must be like"),
        ('"chelsea"', '"chelsey"', "Did you mean chelsea?"),
    ],
)
def test_a_mistake_is_named(tour, before, after, cause):
    tour.write_text(tour.read_text().replace(before, after, 1))
    with pytest.raises((OSError, ValueError)) as refusal:
        page_of(load_lesson(tour).steps[0])
    assert cause in str(refusal.value)


def test_the_command_hands_the_lesson_to_the_window_or_refuses_it(tour, monkeypatch, capsys):
    opened = []
    monkeypatch.setattr("latticescope_app.cli.window.has_display", lambda: True)
    monkeypatch.setattr("latticescope_app.shell.application.run_window", opened.extend)
    monkeypatch.setattr("latticescope_app.document.lessons._BUILT_IN", tour.parent)
    assert main(["--lesson", "tour"]) == 0 and opened == [tour] == [lesson_path(str(tour))]
    assert main(["--lesson", "tuor"]) == 1 and "Did you mean tour?" in capsys.readouterr().err
