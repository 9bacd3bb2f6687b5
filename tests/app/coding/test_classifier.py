from threading import Event

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from latticescope.coding import load_classifier, training
from latticescope.operators.progress import pause, report
from latticescope_app.shell.snapshot import settle
from latticescope_app.workspaces.coding.topics.plane import PlaneTopic
from tests.app import driver
from tests.app.coding.desk import Desk
from tests.app.legibility import faults
from tests.app.reading import rows_under, texts_in
from tests.coding.samples import write_classes


@pytest.fixture
def photos(desk, tmp_path, monkeypatch):
    """The Classifier topic on a folder, with no training on the textures first."""
    folder = write_classes(tmp_path / "photos", 8, names={"rings": "<b>rings"})
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    desk.session.edit("Shrink", parameters={**desk.session.page.parameters, "atoms": 32})
    desk.panel.choices.opener.click()
    desk.choose("Classifier")
    return folder


def test_it_opens_trained_on_the_textures_and_leads_from_a_mistake_to_its_patches(desk):
    desk.choose("Classifier")
    scored = desk.findings.scored
    assert 0.75 < scored.accuracy < 1
    assert list(faults(desk)) == []
    truth, guess = np.argwhere(scored.counts * (1 - np.eye(8)))[0]
    desk.click(desk.spots[0], (guess + 0.5) / 8, (truth + 0.5) / 8)
    assert set(desk.findings.gallery) == set(scored.in_cell(truth, guess))
    desk.click(desk.spots[1])
    decision = desk.findings.decision
    assert decision.chosen == guess
    desk.click(desk.spots[1])
    assert desk.topic.patch == decision.evidence.argmax()
    ((*parts, score),) = rows_under(desk.sheet, "The winning score", 1, skip=1)
    assert sum(parts) == pytest.approx(score, abs=2e-3) == decision.scores.max()
    assert list(faults(desk)) == []
    desk.choose("Photo")
    assert desk.findings.grey.shape == (300, 300)


def test_a_folder_is_trained_on_exported_and_kept_in_the_document(desk, photos, answers, start, tmp_path):
    assert desk.findings.scored.counts.sum() == 6
    assert "<b>rings" in texts_in(desk.canvas)
    desk.choose("VQ", "Intersection")
    answers += [tmp_path / "model", tmp_path / "lesson.lscope"]
    desk.choose("Export…")
    model = load_classifier(tmp_path / "model.safetensors")
    assert (model.recipe.coding, model.recipe.kernel, model.recipe.atoms) == ("vq", "intersection", 32)
    assert model.predict(sorted((photos / "stripes").iterdir())).tolist() == ["stripes"] * 8
    driver.press(desk.window, "Ctrl+Z")
    assert desk.findings.scored.model.recipe.kernel == "linear"
    driver.press(desk.window, "Ctrl+S")
    again = Desk(start(files=[tmp_path / "lesson.lscope"]))
    assert again.findings.scored.images.name == "photos"


def test_recipes_are_compared_and_one_is_adopted(desk, photos):
    desk.choose("Speed")
    assert list(texts_in(desk.canvas)).count("0") == 1  # a second would lie under the first size
    assert [row[1] for row in rows_under(desk.sheet, "Linear", 5, skip=1)] == [3] * 5
    assert list(faults(desk)) == []
    desk.choose("Compare")
    trials = {(each.recipe.coding, each.recipe.pooling, each.recipe.atoms): each for each in desk.findings.trials}
    assert len(trials) == 24
    assert list(faults(desk)) == []
    spot = next(
        each for each in desk.spots if each.tip_at(each.area.center()).startswith("LLC, average pooling, 8 atoms")
    )
    desk.click(spot)
    assert desk.findings.scored.accuracy == trials["llc", "average", 8].accuracy
    assert desk.findings.scored.model.recipe == trials["llc", "average", 8].recipe


def test_cancel_stops_training_and_train_starts_it_again(desk, photos, monkeypatch, qtbot):
    began = Event()

    def endless(*_):
        report("Coding the images", 0.5), began.set(), pause(60)

    with monkeypatch.context() as patch:
        patch.setattr(training, "pyramids", endless)
        desk.panel.choices.choices["coding"].buttons["LCC"].click()
        qtbot.waitUntil(lambda: began.is_set() and desk.window.status.cancel.isVisible())
        driver.click(desk.window.status.cancel)
    assert "Not trained" in desk.canvas.notice
    assert not desk.spots
    write_classes(photos / "more", 1)
    desk.choose("Train")
    assert not desk.canvas.notice
    assert (desk.findings.scored.model.recipe.coding, len(desk.findings.scored.counts)) == ("lcc", 4)


@pytest.fixture
def held_up(desk, photos, monkeypatch, qtbot):
    """Training with LCC, until the gate is set. Also how often it has begun to code the images."""
    gate, calls, pyramids = Event(), [], training.pyramids

    def gated(*arguments):
        calls.append(arguments)
        while not gate.wait(0.01):
            report("Coding the images", 0.5)
        return pyramids(*arguments)

    monkeypatch.setattr(training, "pyramids", gated)
    desk.panel.choices.choices["coding"].buttons["LCC"].click()
    qtbot.waitUntil(lambda: bool(calls) and desk.window.status.cancel.isVisible())
    assert not desk.window.status.facts.text()
    desk.session.look(topic="Plane")
    qtbot.waitUntil(lambda: isinstance(desk.topic, PlaneTopic) and not desk.session.results.is_busy)
    return gate, calls


@pytest.mark.parametrize("returns_early", [False, True])
def test_training_goes_on_while_the_user_looks_elsewhere(desk, held_up, qtbot, returns_early):
    gate, calls = held_up
    if returns_early:
        desk.session.switch_to("dilation")
        desk.session.switch_to("coding")
        desk.session.look(topic="Classifier", report="Decision")
    qtbot.wait(300)
    assert desk.window.status.cancel.isVisible()
    gate.set()
    settle(desk.window)
    assert isinstance(desk.topic, PlaneTopic) != returns_early
    assert not desk.window.status.cancel.isVisible()
    desk.choose("Classifier")
    assert (desk.findings.scored.model.recipe.coding, len(calls), desk.canvas.notice) == ("lcc", 1, "")


def test_training_is_cancelled_from_another_topic_and_starts_again_on_return(desk, held_up):
    gate, calls = held_up
    driver.click(desk.window.status.cancel)
    gate.set()
    desk.choose("Classifier")
    assert (desk.findings.scored.model.recipe.coding, len(calls)) == ("lcc", 2)


def test_a_folder_without_classes_gets_a_message(desk, photos, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(photos / "stripes"))
    desk.choose("Folder…")
    assert "each of two or more classes" in driver.take_message(desk.window)
    driver.press(desk.window, "Ctrl+Z")
    settle(desk.window)
    assert not desk.canvas.notice
