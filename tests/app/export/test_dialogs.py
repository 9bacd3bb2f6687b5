"""Exporting from the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from latticescope_app.shell.export.dialogs import ClipDialog, FigureDialog
from latticescope_app.shell.export.shot import Shot
from latticescope_app.shell.snapshot import twin_of
from tests.app import driver
from tests.app.export import readers
from tests.app.lattice.conftest import no_quiet_moment  # noqa: F401


@pytest.fixture
def window(start):
    return start("lattice")


def opened(window, kind, keys):
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    driver.press(window, keys)
    dialog = window.findChild(kind)
    assert dialog.isVisible()
    return dialog


def click(button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def fill(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def test_a_figure_and_a_copy(window, answers, tmp_path):
    dialog, path = opened(window, FigureDialog, "Ctrl+Shift+E"), tmp_path / "out.png"
    click(dialog.views.buttons["Picture"])
    for width, complaint in ("wide", "must be a number"), ("30000", "too large"):
        fill(dialog.pixels, width)
        click(dialog.start)
        assert complaint in dialog.message.text()
    fill(dialog.pixels, "1304")
    path.write_text("kept")
    answers += [tmp_path / "out", "No"]
    click(dialog.start)
    assert path.read_text() == "kept"
    answers += [tmp_path / "out", "Yes"]
    click(dialog.start)
    assert (dialog.isVisible(), window.status.news.text()) == (False, "Exported out.png")

    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    driver.press(window, "Ctrl+Alt+C")
    QGuiApplication.clipboard().image().save(str(tmp_path / "copied.png"))
    QGuiApplication.clipboard().clear()
    assert np.array_equal(readers.pixels(tmp_path / "copied.png"), readers.pixels(path))


def test_a_figure_can_be_cancelled_before_it_is_painted(window, answers, tmp_path, monkeypatch):
    monkeypatch.setattr(Shot, "pixels", lambda _: pytest.fail("It was painted."))
    dialog, timer = opened(window, FigureDialog, "Ctrl+Shift+E"), QTimer(window, interval=0)
    timer.timeout.connect(lambda: dialog.message.text() == "Drawing the figure" and click(dialog.cancel))
    timer.start()
    answers.append(tmp_path / "out.png")
    click(dialog.start)
    timer.stop()
    assert "Cancelled" in dialog.message.text() and not (tmp_path / "out.png").exists()


def test_events_go_on_while_a_clips_window_is_built(window):
    beats, timer = [], QTimer(window, interval=0)
    timer.timeout.connect(lambda: beats.append(None))
    timer.start()
    with twin_of(window):
        timer.stop()
    assert len(beats) >= len(window.desks)


def test_a_clip_can_be_cancelled_and_leaves_the_document_alone(window, answers, tmp_path):
    document, outcome, folder = window.session.document, window.session.shown.outcome, tmp_path / "clips"
    folder.mkdir()
    (path := folder / "out.gif").write_text("kept")
    dialog, timer = opened(window, ClipDialog, "Ctrl+Alt+E"), QTimer(window, interval=1)
    fill(dialog.pixels, "300")
    timer.timeout.connect(lambda: dialog.bar.value() > 0 and click(dialog.cancel))
    timer.start()
    answers.append(path)
    click(dialog.start)
    timer.stop()
    assert "Cancelled" in dialog.message.text()
    assert (list(folder.iterdir()), path.read_text()) == ([path], "kept")

    dialog.motions.setCurrentText("Sweep Space σs")
    assert (dialog.first.text(), dialog.last.text()) == ("0.5 %", "50 %")
    fill(dialog.seconds, "0,2")
    answers.append(path)
    click(dialog.start)
    assert [(frame.shape[1], delay) for frame, delay in readers.gif_frames(path)] == [(300, 40)] * 5
    assert (window.session.document, window.session.shown.outcome) == (document, outcome)
    assert window.session.history.stack.count() == 0
