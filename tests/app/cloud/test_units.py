"""A scan in feet whose file does not say so."""

import numpy as np
import pytest

import latticescope as ls
from latticescope.points.units import in_unit
from latticescope.segment.model import StrokeModel
from latticescope_app.shell.snapshot import settle
from tests.app.cloud.surveyor import Surveyor
from tests.app.reading import words_in
from tests.segment.test_survey import FOOT, as_las

ASSUMED = "no CRS, so taken as metres"


@pytest.fixture
def feet(scan, tmp_path):
    metres = ls.read_cloud(scan)
    ls.write_cloud(tmp_path / "feet.las", ls.Cloud(metres.xyz / FOOT, metres.rgb, metres.fields))
    return tmp_path / "feet.las"


def test_a_stated_unit_reaches_the_network_the_scale_bar_the_exports_and_the_next_tile(
    start, scan, feet, answers, tmp_path
):
    expected = ls.load_model("point-transformer").run(ls.read_cloud(scan)).labels
    surveyor = Surveyor(start(files=[feet]))
    surveyor.label_with("Point Transformer")
    assert ASSUMED in surveyor.outcome.facts
    assert np.mean(surveyor.outcome.labelling.labels == expected) < 0.98

    next(each for each in surveyor.panel.strips.units.actions() if each.text() == "Feet").trigger()
    settle(surveyor.window)
    assert ASSUMED not in surveyor.outcome.facts
    assert np.mean(surveyor.outcome.labelling.labels == expected) > 0.995
    assert any(word.text.endswith(" ft at the centre") for word in words_in(surveyor.canvas))
    written = ls.read_cloud(surveyor.export(answers, tmp_path / "next.las"))
    relabelled = np.isin(surveyor.own, [2, 5, 6]) & (written.fields["withheld"] == 0)
    assert np.mean(written.fields["classification"] == expected, where=relabelled) > 0.995

    surveyor.label_with("Strokes")
    surveyor.start_from("The file's classes")
    voxel = surveyor.outcome.segmentation.scene.nodes.voxel_size
    model = StrokeModel.load(surveyor.export(answers, tmp_path / "feet.lsmodel"))
    assert model.voxel_metres == pytest.approx(voxel * FOOT)

    surveyor.window.filing.open(tmp_path / "next.las")
    settle(surveyor.window)
    assert surveyor.canvas.scene.unit == "ft"


def test_a_file_s_own_unit_is_not_asked_for_or_overridden(start, scan, tmp_path):
    cloud = as_las(tmp_path / "own.las", ls.read_cloud(scan), "EPSG:26912", [1, 1, 1])
    surveyor = Surveyor(start(files=[tmp_path / "own.las"]))
    assert not surveyor.panel.strips.unit.isVisible()
    surveyor.look(unit="ft")
    assert surveyor.canvas.scene.unit == "m"
    assert in_unit(cloud, "m") is cloud
    with pytest.raises(ValueError, match="measured in m"):
        in_unit(cloud, "ft")
    with pytest.raises(ValueError, match="one of m, ft"):
        in_unit(cloud, "yards")
