"""Training from the window."""

import shutil
from dataclasses import replace
from importlib.util import find_spec

import pytest
from numpy.testing import assert_array_equal
from PySide6.QtTest import QTest

import latticescope as ls
from latticescope.networks.settings import TransformerSettings
from latticescope.torch import Job, Plan, TrainingProcess
from latticescope_app.shell.snapshot import settle
from latticescope_app.workspaces.cloud.training import dialog as dialog_module
from tests.app import driver
from tests.app.reading import texts_in

needs_pytorch = pytest.mark.skipif(find_spec("torch") is None, reason="PyTorch, of the extra `train`, is missing")


@pytest.fixture
def dialog(explorer, scan, tmp_path, monkeypatch, qtbot):
    def small(job: Job):
        plan = Plan(steps=job.plan.steps, batch=1, validations=2)
        settings = TransformerSettings((16, 16), (1, 1), (8, 8))
        return TrainingProcess(replace(job, settings=settings, plan=plan, crop_nodes=256))

    monkeypatch.setattr(dialog_module, "TrainingProcess", small)
    (tmp_path / "scans").mkdir()
    shutil.copy(scan, tmp_path / "scans")
    explorer.label_with("Train a model…")
    made = explorer.panel.chooser.training
    QTest.keyClicks(made.folder, str(tmp_path / "scans"))
    QTest.keyClicks(made.output, str(tmp_path / "mine"))
    yield made
    if made.stop.isVisible():
        push(made.stop)
        qtbot.waitUntil(made.start.isVisible, timeout=10_000)


def push(button):
    assert button.isVisible()
    QTest.mouseClick(button, driver.LEFT)


@needs_pytorch
def test_a_training_is_plotted_stopped_resumed_and_used(dialog, explorer, qtbot, tmp_path):
    dialog.steps.setText("24")
    dialog.classes.setCurrentIndex(1)
    assert not dialog.resume.isVisible()
    push(dialog.start)
    saved = tmp_path / "mine.checkpoint.safetensors"
    qtbot.waitUntil(lambda: saved.exists() or not dialog.run.running, timeout=120_000)
    assert dialog.run.running, dialog.state.text()
    push(dialog.stop)
    qtbot.waitUntil(dialog.resume.isVisible, timeout=10_000)
    assert not (tmp_path / "mine.safetensors").exists()
    assert dialog.resume.isDefault()
    assert (dialog.resume.property("role"), dialog.start.property("role")) == ("primary", "")
    push(dialog.resume)
    qtbot.waitUntil(dialog.start.isVisible, timeout=120_000)
    history = dialog.run.history
    assert dialog.state.text() == "Finished, and saved as mine.safetensors."
    assert dialog.task.isVisible() and "The task is segmentation" in dialog.task.text()
    loss, miou = (dialog.curves.curves[name] for name in ("loss", "mIoU"))
    assert (loss.x.tolist(), loss.y.tolist()) == (list(range(1, 25)), [each.loss for each in history])
    assert (miou.x.tolist(), miou.y.tolist()) == ([12, 24], [history[11].miou, history[23].miou])
    last = history[-1]
    assert {f"{each:.3f}" for each in (last.miou, last.loss, *last.iou.values())} <= set(texts_in(dialog.curves))
    history[-1] = replace(last, unscored=["Water"])
    dialog._poll()
    assert "mIoU leaves out Water" in dialog.task.text()
    push(dialog.use)
    settle(explorer.window)
    expected = ls.load_model(tmp_path / "mine.safetensors").run(explorer.cloud).labels
    assert_array_equal(explorer.outcome.labelling.labels, expected)
    assert [each.text() for each in explorer.panel.network.strips.stages.buttons.values() if each.isVisible()] == [
        "N",
        "N/4",
    ]


def test_what_cannot_start_is_told_and_nothing_is_replaced_unasked(dialog, answers, tmp_path, monkeypatch):
    dialog.steps.setText("many")
    push(dialog.start)
    assert "Steps must be a number" in dialog.state.text()
    dialog.steps.setText("5")
    (tmp_path / "mine.safetensors").write_text("precious")
    answers.append("No")
    push(dialog.start)
    monkeypatch.setattr("latticescope.torch.job.find_spec", lambda name: None)
    answers.append("Yes")
    push(dialog.start)
    assert "needs PyTorch" in dialog.state.text()
    assert dialog.run is None
    assert (tmp_path / "mine.safetensors").read_text() == "precious"
