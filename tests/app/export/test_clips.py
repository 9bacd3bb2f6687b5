"""What a clip shows, and how its encoders keep it."""

from itertools import pairwise

import numpy as np
import pytest

from latticescope.io import PHOTOS
from latticescope.metrics import psnr
from latticescope_app.shell.export.gif import gif_encoder
from latticescope_app.shell.export.motions import Stages, Sweep, parameters_of
from latticescope_app.shell.export.mp4 import mp4_encoder
from latticescope_app.shell.export.shot import Shot
from tests.app.export import readers


def played(window, motion, seconds, read):
    return [(read(window.session.page), cue.frames) for cue in motion.cues(window, seconds, 10, lambda: None)]


def test_the_lattice_glides_through_its_stages_the_same_way_each_time(studio):
    def frames():
        window = studio("lattice", topic="Basis")
        shot = Shot.of(window, "picture", 200)
        return [(shot.pixels(), cue.frames) for cue in Stages().cues(window, 3, 10, lambda: None)]

    first, second = frames(), frames()
    assert [count for _, count in first] == [10, 1, 1, 1, 7, 1, 1, 1, 7]
    assert all(np.array_equal(a, b) for (a, _), (b, _) in zip(first, second, strict=True))
    assert all(not np.array_equal(a, b) for (a, _), (b, _) in pairwise(first))


def test_a_topic_without_stages_plays_one_point_and_then_the_signal(studio):
    shown = played(
        studio("lattice"),
        Stages(),
        1.4,
        lambda page: page.view["step" if page.view["topic"] == "One point" else "stage"],
    )
    names = [name for name, _ in shown]
    assert (len(names), names[0], names[6], names[8], names[-1]) == (14, "Scale", "Weights", "Splat", "Divide")


@pytest.mark.parametrize(("name", "count"), [("dilation", 4), ("methods", 7)])
def test_other_workspaces_play_what_their_arrow_keys_step_through(studio, name, count):
    shown = played(studio(name), Stages(), 2, lambda page: repr(page.view))
    assert len(dict(shown)) == len(shown) == count
    assert sum(frames for _, frames in shown) == 20


def test_with_no_stages_it_says_so(studio):
    with pytest.raises(ValueError, match="no stages"):
        played(studio("filter"), Stages(), 1, repr)


def test_a_sweep_keeps_to_its_slider_s_scale(studio):
    window = studio("lattice", topic="Any d")
    widths = played(window, Sweep("sigma_space", 1, 16), 0.5, lambda page: page.parameters["sigma_space"])
    assert widths == [(1, 1), (2, 1), (4, 1), (8, 1), (16, 1)]
    counts = played(window, Sweep("dimensions", 4, 2), 3, lambda page: page.parameters["dimensions"])
    assert counts == [(4, 11), (3, 8), (2, 11)]
    assert Sweep.across(parameters_of(window)["row"]) == Sweep("row", 0, 100)
    orbits = played(window, Sweep("orbit", [0, 30], [90, 50]), 0.3, lambda page: page.view["orbit"])
    assert [each for each, _ in orbits] == [[0, 30], [45, 40], [90, 50]]


@pytest.fixture
def frames():
    """A photo that slides over a flat ground, and then rests."""
    made = np.full((4, 120, 160, 4), (13, 14, 17, 255), np.uint8)
    for place, frame in zip((0, 10, 20, 20), made, strict=True):
        frame[20:100, place : place + 80, :3] = PHOTOS["astronaut"]()[:240:3, 100:340:3]
    return made


def test_a_gif_keeps_its_colours_and_its_time(tmp_path, frames):
    with gif_encoder(tmp_path / "out.gif", (160, 120), 30) as add:
        for frame, count in zip(frames, (1, 1, 1, 27), strict=True):
            add(frame, count)
    read = readers.gif_frames(tmp_path / "out.gif")
    assert [delay for _, delay in read] == [30, 40, 30, 900]
    for (found, _), frame in zip(read, frames, strict=True):
        assert psnr(found, frame[..., :3]) > 38
        assert (found[:, 110:] == (13, 14, 17)).all()


def test_so_does_an_mp4(tmp_path, frames):
    with mp4_encoder(tmp_path / "out.mp4", (160, 120), 25) as add:
        for frame in frames:
            add(frame, 2)
    read = readers.mp4_frames(tmp_path / "out.mp4")
    assert min(psnr(found, frame[..., :3]) for found, frame in zip(read, frames.repeat(2, 0), strict=True)) > 32


def test_a_failure_of_ffmpeg_is_not_passed_over(tmp_path, frames):
    with pytest.raises(OSError, match="FFmpeg failed"), mp4_encoder(tmp_path / "no/out.mp4", (160, 120), 25) as add:
        add(frames[0], 500)
