"""`latticescope render`, with `--set` and `--input`."""

import pytest

import latticescope as ls
from latticescope_app.cli import main
from latticescope_app.cli.arguments import UsageError
from latticescope_app.cli.overrides import overridden, split_settings
from latticescope_app.document.page import Source
from latticescope_app.shell.export.shot import Shot
from latticescope_app.workspaces import workspaces


def page_with(*settings):
    workspace = workspaces()["lattice"]
    given = workspace.load(Source(sample="curve"))
    return overridden(split_settings(settings), workspace, workspace.new_page(given, None), given)


def test_each_kind_of_setting_is_read():
    page = page_with("topic=one-point", "space=d=3", "sigma-space=4 %", "orbit=-10,40", "zoom=9", "zoom=2", "probe=7")
    assert [page.view[key] for key in ("topic", "space", "orbit", "zoom")] == ["One point", "d = 3", [-10, 40], 2]
    assert (page.parameters["sigma_space"], page.probe) == (4, 7)
    assert page_with("probe=none").probe is None


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("zoom", "takes KEY=VALUE"),
        ("sigma_spaec=2", r"Did you mean sigma_space\?"),
        ("weather=fine", "unknown in Lattice. Choose from probe, sigma_space"),
        ("topic=Algebra", "one of Embedding, Basis"),
        ("dimensions=21", "from 1 to 20"),
        ("sigma_space=wide", "must be a number"),
        ("zoom=nan", "zoom must be like 1"),
        ("zoom=near", "zoom must be like 1"),
        ("orbit=5", "orbit must be like -42,36"),
        ("probe=240", "from 0 to 239"),
        ("probe=-1", "from 0 to 239"),
    ],
)
def test_a_bad_setting_is_a_usage_error_that_says_what_would_do(setting, message):
    with pytest.raises(UsageError, match=message):
        page_with(setting)


def test_the_picture_is_of_the_window_with_those_settings_and_its_whole_status(qapp, tmp_path, monkeypatch):
    seen = []

    def pixels(shot, real=Shot.pixels):
        window, facts = shot.window, shot.window.status.facts
        seen.append((window.desk.panel.canvas.topic.study.page, facts.text(), facts.width() - facts.sizeHint().width()))
        return real(shot)

    monkeypatch.setattr(Shot, "pixels", pixels)
    flags = "--input", "curve", "--set", "topic=any-d", "--set", "dimensions=9", "--size", "1000x700"
    assert main(["render", "lattice", str(tmp_path / "out.png"), *flags]) == 0
    ((page, facts, spare),) = seen
    assert (page.source.sample, page.view["topic"], page.parameters["dimensions"]) == ("curve", "Any d", 9)
    assert "vertices" in facts
    assert spare >= 0
    assert ls.read_image(tmp_path / "out.png").shape == (700, 1000, 3)


@pytest.mark.parametrize(
    ("flags", "code", "cause"), [("--set=wipe=half", 2, "wipe must be like"), ("--input=nowhere.png", 1, "nowhere.png")]
)
def test_a_mistake_gets_one_line_and_writes_nothing(qapp, tmp_path, capfd, flags, code, cause):
    assert main(["render", "filter", str(tmp_path / "out.png"), flags]) == code
    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())
