import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QFileDialog, QMessageBox

from latticescope_app.shell.application import application
from latticescope_app.views.figures import shared_font
from latticescope_app.views.lettering import typeset
from latticescope_app.views.theme import TOKENS
from tests.app import driver


@pytest.fixture(scope="session")
def qapp():
    return application()


@pytest.fixture
def start(qtbot, tmp_path):
    """Opens windows. The test fails if one ends with a message showing, or leaves a worker behind."""
    windows = []

    def start(*arguments, **keywords):
        windows.append(driver.open_window(tmp_path, *arguments, **keywords))
        return windows[-1]

    yield start
    messages = [window.message.text() for window in windows if window.banner.isVisible()]
    for window in windows:
        window.session.close()
        window.hide()
        window.deleteLater()
    QCoreApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not messages
    lanes = "result", "probe", "files", "recovery"
    assert not [each.name for each in threading.enumerate() if each.name.startswith(lanes)]


@pytest.fixture(params=[TOKENS["fonts"], ["DejaVu Sans"]], ids=["the usual font", "the widest font"])
def fonts(request, monkeypatch):
    monkeypatch.setitem(TOKENS, "fonts", request.param)
    for cache in shared_font, typeset:
        cache.cache_clear()
        request.addfinalizer(cache.cache_clear)


@pytest.fixture
def window(start):
    return start("filter")


@pytest.fixture
def cloud_window(start):
    return start("cloud")


@pytest.fixture
def answers(monkeypatch):
    """What the user will choose in the next file dialogs and questions, in order. All must be asked for."""
    waiting = []
    for dialog in "getOpenFileName", "getSaveFileName":
        monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(waiting.pop(0)), ""))
    monkeypatch.setattr(QMessageBox, "exec", lambda box: QMessageBox.StandardButton[waiting.pop(0)].value)
    yield waiting
    assert not waiting
