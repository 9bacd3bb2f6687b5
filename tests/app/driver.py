"""Drive the real window with mouse and key events, for tests and benchmarks."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from latticescope_app.shell.snapshot import settle
from latticescope_app.shell.window import Window
from latticescope_app.workspaces import workspaces

LEFT, RIGHT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier


def open_window(folder, workspace="filter", files=()):
    window = Window(QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat), workspace)
    window.start(files)
    window.show()
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    settle(window)
    return window


def move(widget, place, buttons=NO_BUTTON):
    place = QPointF(place)
    event = QMouseEvent(QMouseEvent.Type.MouseMove, place, widget.mapToGlobal(place), NO_BUTTON, buttons, PLAIN)
    QApplication.sendEvent(widget, event)


def drag(widget, *places, button=LEFT):
    QTest.mousePress(widget, button, pos=QPoint(*places[0]))
    for place in places[1:]:
        move(widget, QPoint(*place), button)
        QApplication.processEvents()
    QTest.mouseRelease(widget, button, pos=QPoint(*places[-1]))


def scroll(widget, place, notches):
    place, turn = QPointF(*place), QPoint(0, 120 * notches)
    event = QWheelEvent(
        place,
        widget.mapToGlobal(place),
        QPoint(),
        turn,
        NO_BUTTON,
        PLAIN,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(widget, event)


def press(window, keys):
    QTest.keySequence(window.focusWidget() or window, keys)
    settle(window)


def go_to(window, workspace):
    press(window, f"Ctrl+{list(workspaces()).index(workspace) + 1}")


def type_into(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def drop(window, *paths):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    for kind in QDragEnterEvent, QDropEvent:
        event = kind(QPointF(600, 300), Qt.DropAction.CopyAction, files, LEFT, PLAIN)
        QApplication.sendEvent(window, event)
        assert event.isAccepted()
    settle(window)


def click(widget, place=None, button=LEFT):
    QTest.mouseClick(widget, button, pos=widget.rect().center() if place is None else QPoint(*place))
    settle(widget.window())


def take_message(window):
    """The message that the window shows, which is then dismissed."""
    settle(window)
    assert window.banner.isVisible()
    window.banner.hide()
    return window.message.text()
