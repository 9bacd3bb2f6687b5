"""The scripts of the Filter and Segment workspaces."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope.points.classes import PointClass
from latticescope_app.document.strokes import Strokes
from latticescope_app.workspaces.filter.studies import STUDIES
from latticescope_app.workspaces.segment.settings import VIEWS
from tests.app.scripts.copying import AWKWARD, Case


def unusual(case):
    """Every parameter a little off its default."""
    declared = {each.name: each for each in case.workspace.operator.parameters}
    return {
        name: min(value + 1 if declared[name].scale == "integer" else 1.2 * value, declared[name].high)
        for name, value in case.page.parameters.items()
    }


def check_filter(case, **changes):
    outcome, script = case.run(**changes)
    parts = outcome.finding.parts
    part = next((each for each in parts if each.name == outcome.page.view["part"]), parts[-1])
    assert script.result.shape == part.image.shape
    assert_allclose(script.result, part.image, atol=1e-5 * max(abs(part.image).max(), 1))
    return script


@pytest.mark.parametrize("name", STUDIES)
def test_every_part_of_every_filter(files, name):
    case, view = Case("filter", files["colour"]), {"colors": "Lab", "noise_kind": "Shot", "features": "x red edges"}
    for part in "All", *STUDIES[name].parts[:-1]:
        check_filter(case, **unusual(case) | {"amount": 0.07, "superpixels": 60}, **view, filter=name, part=part)


@pytest.mark.parametrize("kind", ["grey", "heights", "bright"])
def test_every_filter_on_other_kinds_of_file_and_what_it_saves(files, tmp_path, kind):
    case = Case("filter", files[kind])
    for name in STUDIES:
        script = check_filter(case, filter=name, compare="Difference", light="Linear")
        (saved,) = tmp_path.cwd().iterdir()
        assert_allclose(np.atleast_3d(ls.read_image(saved)), script.result, atol=0.003)


def test_auto_is_written_as_what_it_came_to(files):
    case = Case("filter", files["colour"])
    assert 'method="window"' in check_filter(case, sigma_space=1).text
    assert 'method="auto"' in check_filter(case, sigma_space=20).text
    assert 'method="lattice"' in check_filter(case, sigma_space=20, method="Lattice").text


def test_filters_with_attachments_and_samples(files):
    case = Case("filter", files["colour"], guide=files["grey"], coarse=files["coarse"])
    for name in "Joint bilateral", "Joint upsampling":
        check_filter(case, filter=name)
    check_filter(case, filter="Denoisers side by side", part="Bilateral", noise=0.03)
    check_filter(Case("filter", "chelsea"))
    check_filter(Case("filter", "motorcycle"), filter="Joint upsampling", factor=5)


def test_a_script_replaces_no_file(files, tmp_path):
    text, taken = Case("filter", files["grey"]).text(), tmp_path / "grey-filtered.png"
    taken.write_text("mine")
    with pytest.raises(OSError, match="exists"):
        exec(text, {})
    assert taken.read_text() == "mine"


def check_labels(case, **changes):
    outcome, script = case.run(**changes)
    assert not outcome.trouble
    assert_array_equal(script.result, outcome.solution.labels[outcome.columns])
    assert len(np.unique(script.result)) > 1
    if outcome.score:
        assert script.score == outcome.score.now.miou
    return outcome, script


@pytest.fixture
def truth(files, tmp_path):
    labels = np.digitize(ls.read_image(files["colour"])[..., 0], [0.5, 0.65])
    ls.write_labels(tmp_path / "truth.png", np.where(np.arange(len(labels))[:, None] < 3, 255, labels))
    return labels


def test_a_networks_output_in_every_view(files, tmp_path, truth, rng):
    logits = (2 * np.eye(3)[truth] + rng.normal(size=(*truth.shape, 3)))[::2, ::2]
    np.save(tmp_path / "logits.npy", np.moveaxis(logits, 2, 0))
    case = Case("segment", files["colour"], output=tmp_path / "logits.npy", truth=tmp_path / "truth.png")
    assert 'kind="logits", axes="first"' in check_labels(case, **unusual(case))[1].text
    for show in VIEWS:
        outcome, script = check_labels(case, show=show, step=2, weight=2)
        if show == "Belief":
            assert_allclose(script.belief, outcome.solution.refined.probabilities(2))


def test_an_output_of_colours_with_names(files, tmp_path, truth):
    colours = np.array([[10, 200, 30], [250, 0, 90], [5, 5, 240]], np.uint8)
    for name, labels in ("rough", np.roll(truth, 2, axis=1)), ("right", truth):
        ls.write_image(tmp_path / f"{name}.png", colours[labels])
    lines = (f"{number} class{number} #{bytes(each).hex()}" for number, each in zip((4, 7, 9), colours, strict=True))
    (tmp_path / "names.txt").write_text("\n".join(lines))
    attached = {"names": tmp_path / "names.txt", "output": tmp_path / "rough.png", "truth": tmp_path / "right.png"}
    _, script = check_labels(Case("segment", files["colour"], **attached), confidence=0.9, weight=1, weight_smooth=1)
    assert set(script.result.flat) == {4, 7, 9}


def test_strokes_whose_classes_have_awkward_names(files, tmp_path, truth):
    case = Case("segment", files["colour"], truth=tmp_path / "truth.png")
    with pytest.raises(ValueError, match="Paint at least two classes"):
        case.text()
    classes = PointClass(1, AWKWARD, 2), PointClass(3, "x\nraise SystemExit\r\u2028", 0), PointClass(4, "Unused", 1)
    strokes = Strokes.from_classes({1: np.arange(900, 960), 3: np.array([4000, 4100])})
    case.page = replace(case.page, classes=classes, strokes=strokes)
    check_labels(case, **unusual(case))
    for show in VIEWS:
        check_labels(case, show=show, step=1)


def test_the_first_page_of_segment():
    check_labels(Case("segment", "garage"), iterations=2)
