"""`latticescope render`, with `--set` and `--input`."""

from dataclasses import replace

import pytest

import latticescope as ls
from latticescope_app.cli import main, rendering
from latticescope_app.cli.arguments import UsageError
from latticescope_app.cli.overrides import overridden, split_settings
from latticescope_app.document.lectures import save_lecture
from latticescope_app.document.lessons import Step
from latticescope_app.document.page import Source
from latticescope_app.shell.export import formats
from latticescope_app.shell.export.shot import Shot
from latticescope_app.workspaces import workspaces
from tests.app.export import readers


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

    def pixels(shot, blank, real=Shot.pixels):
        window, facts = shot.window, shot.window.status.facts
        seen.append((window.desk.panel.canvas.topic.study.page, facts.text(), facts.width() - facts.sizeHint().width()))
        return real(shot, blank)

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


def rendered(tmp_path, what, name, *flags):
    assert main(["render", what, str(tmp_path / name), *flags]) == 0
    return tmp_path / name


@pytest.mark.parametrize(
    ("flags", "extent", "size"),
    [
        ("--size 3000x1440", (1500, 720), (3000, 1440)),
        ("--view picture --size 300x100", (1962, 654), (300, 100)),
    ],
)
def test_a_size_is_in_pixels_and_leaves_the_figure_its_room(qapp, tmp_path, monkeypatch, flags, extent, size):
    shots = []
    monkeypatch.setattr(rendering, "write_figure", lambda shot, *_, **__: shots.append(shot))
    rendered(tmp_path, "lattice", "out.png", *flags.split())
    assert [(each.extent.toTuple(), each.size.toTuple()) for each in shots] == [(extent, size)]


def test_a_clip_plays_the_stages_or_sweeps_a_slider(qapp, tmp_path):
    flags = "--size", "301x200", "--seconds", "1.4", "--fps", "10"
    assert len(readers.gif_frames(rendered(tmp_path, "lattice", "out.gif", *flags))) == 14
    frames = readers.mp4_frames(rendered(tmp_path, "lattice", "out.mp4", *flags, "--sweep", "sigma-space=2:9,5"))
    assert (len(frames), frames[0].shape) == (14, (200, 302, 3))


def test_a_step_of_a_lecture(qapp, tmp_path):
    workspace = workspaces()["lattice"]
    page = workspace.new_page(workspace.load(Source(sample="curve")), None)
    steps = [
        Step(workspace="lattice", title=each, page=replace(page, view={**page.view, "topic": each}))
        for each in ("Basis", "Kernel")
    ]
    save_lecture(tmp_path / "talk.lslecture", steps, tmp_path / "place")
    assert "How Gaussian it is" in readers.text(
        rendered(tmp_path, str(tmp_path / "talk.lslecture"), "out.svg", "--step=2")
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("filter out.png --sweep sigma_space", "is for a clip"),
        ("filter out.png --size 30000x30000", "too large"),
        ("filter out.gif --fps 0", "from 1 to 50"),
        ("filter out.mp4", r"latticescope[video]"),
        ("filter out.svg --step 2", "is neither"),
        ("filter kept.pdf", "already exists"),
        ("lattice out.gif --sweep reach", "Its sliders are sigma_space, sigma_value, row"),
    ],
)
def test_what_cannot_be_exported_is_refused(qapp, tmp_path, monkeypatch, capfd, command, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(formats, "find_spec", lambda name: None)
    (kept := tmp_path / "kept.pdf").write_text("kept")
    assert main(["render", *command.split()])
    assert cause in capfd.readouterr().err
    assert (list(tmp_path.iterdir()), kept.read_text()) == ([kept], "kept")
