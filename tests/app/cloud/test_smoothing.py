import laspy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.filters.clouds import bilateral_cloud
from latticescope_app.cli import main
from latticescope_app.shell.snapshot import pixels_of
from tests.app import driver


@pytest.mark.parametrize(
    ("title", "what", "stored"),
    [
        ("Colour", "rgb", ["red", "green", "blue"]),
        ("Positions", "xyz", list("XYZ")),
        ("intensity",) * 2 + (["intensity"],),
    ],
)
def test_smooths_probes_and_exports_one_thing_and_nothing_else(surveyor, scan, answers, tmp_path, title, what, stored):
    surveyor.pick(surveyor.panel.task.tasks, "Smooth")
    surveyor.pick(surveyor.panel.task.subjects, title)
    driver.type_into(surveyor.panel.smoothing.sliders["smooth_space"].field, "3")
    assert surveyor.session.workspace.usual_export_tag(surveyor.page) == "smooth"
    pictures = set()
    for side in "Before", "Change", "After":
        surveyor.push(side)
        pictures.add(pixels_of(surveyor.canvas)[200:500, 100:].tobytes())
    assert len(pictures) == 3

    smooth = bilateral_cloud(surveyor.cloud, what, 3)
    expected = smooth.fields[what] if what == "intensity" else getattr(smooth, what)
    point = surveyor.click_a_point()
    assert_allclose(surveyor.panel.smoothing.change.point.after, expected[point])

    written, source = laspy.read(surveyor.export(answers, tmp_path / "smooth.laz")), laspy.read(scan)
    found = {"rgb": np.c_[written.red, written.green, written.blue] / 65535, "xyz": written.xyz}
    assert_allclose(found.get(what, written.intensity), expected, atol=1e-4)
    for name in stored:
        written[name] = source[name]
    assert written.points.array.tobytes() == source.points.array.tobytes()


def test_the_labels_are_still_there_afterwards(begun):
    before = pixels_of(begun.canvas)
    begun.pick(begun.panel.task.tasks, "Smooth")
    begun.pick(begun.panel.task.subjects, "Positions")
    begun.press("B")
    assert not begun.window.desk.sliders["reach"].isVisible()
    begun.pick(begun.panel.task.tasks, "Label with")
    assert_array_equal(pixels_of(begun.canvas), before)


def test_the_command_smooths_as_the_library_does(scan, tmp_path, capsys):
    words = ["filter", str(scan), str(tmp_path / "out.laz"), "--smooth", "intensity"]
    assert main([*words, "--guide", "astronaut"]) == 2
    assert "--guide is for images" in capsys.readouterr().err
    assert main([*words, "--sigma-color", "0.3"]) == 0
    expected = bilateral_cloud(ls.read_cloud(scan), "intensity", sigma_value=0.3).fields["intensity"]
    assert_array_equal(laspy.read(tmp_path / "out.laz").intensity, expected)
