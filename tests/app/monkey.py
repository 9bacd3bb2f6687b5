"""A user who does anything, in any workspace.

It knows no workspace by name, and uses the widgets that it finds.
"""

import random
import re
import time
import traceback
from collections import Counter, deque
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QDrag, QHelpEvent, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QWidget,
)
from shiboken6 import isValid

from latticescope_app.document.files import SUFFIX, load_document, save_document
from latticescope_app.document.page import Source
from latticescope_app.shell.export.dialogs import ExportDialog
from latticescope_app.views.canvas import Canvas
from latticescope_app.workspaces import workspaces
from tests.app import driver, markup
from tests.app.awkward_files import make_inputs
from tests.app.enclosure import enclosed_in
from tests.app.faults import watching
from tests.app.markup import NAME

Key = Qt.Key

TEXTS = ["0", "1", "2", "3", "7", "0,5", "0.02", "40", "255", "-1", "1e9", "nan", "", "1, 2, 5", "é", "s", NAME]
KEYS = [
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown, Key.Key_Home),
    *(Key.Key_End, Key.Key_Space, Key.Key_Delete, Key.Key_Escape, Key.Key_Return, Key.Key_Tab, Key.Key_1, Key.Key_2),
]
BUTTONS = [driver.LEFT] * 4 + [driver.RIGHT, Qt.MouseButton.MiddleButton]
SIZES = [(1280, 720)] * 3 + [(1024, 700), (1500, 900), (700, 480)]
PATIENCE_SECONDS = 0.5  # for a result, before the user cancels or moves on
EXPORT_SECONDS = 10  # before the user cancels a clip, which may rightly take minutes
HANG_SECONDS = 120  # for one action, or for work to stop once it is cancelled
_DEEPEST = 5  # menus and dialogs, each of which opens the next


class Monkey:
    def __init__(self, window, folder, seed):
        self.window, self.session, self.random, self.folder = window, window.session, random.Random(seed), folder
        (folder / "inputs").mkdir()
        self.inputs = make_inputs(folder / "inputs")
        self.faults = {}  # what went wrong, and the actions before it first did
        self.counts, self.dialogs, self.messages, self._trail = Counter(), Counter(), Counter(), deque(maxlen=12)
        self._weights = {
            self.use_control: 49, self.use_canvas: 22, self.press_key: 8, self.undo: 5, self.use_menu: 8,
            self.drop_file: 4, self.change_tab: 3, self.resize: 1,
        }  # fmt: skip
        self._letting_go = QTimer(window, interval=200)  # a drag and drop would wait for the real mouse
        self._letting_go.timeout.connect(QDrag.cancel)
        self._letting_go.start()
        self.session.failed.connect(lambda message: self.messages.update([message]))

    def run(self, count):
        with watching(self._fault), self._answering():
            for _ in range(count):
                self.counts[self.session.workspace.name] += 1
                began = time.monotonic()
                try:
                    self.random.choices(list(self._weights), self._weights.values())[0]()
                    self._leave_popups()
                except Exception:  # which an event filter passes on to the sender
                    self._fault(traceback.format_exc())
                if time.monotonic() - began > HANG_SECONDS:
                    self._fault("The window hung")
                self._wait(self.random.choice([0, 0, PATIENCE_SECONDS]))
                if self.random.random() < 0.1:
                    self.inspect()
            self.rest()

    def rest(self):
        """Cancel, and see that all work stops."""
        deadline = time.monotonic() + HANG_SECONDS
        while self.session.is_busy and time.monotonic() < deadline:
            self.session.cancel()
            _turn(0.005)
        if self.session.is_busy:
            self._fault("Work went on after Cancel")

    def tidy(self):
        """Show each workspace's first sample afresh, so that the window holds the same each time. Undo keeps all.

        The order is fixed, and so is what the stages hold at the end.
        """
        session = self.session
        with watching(self._fault), self._answering():
            self.window.teaching.leave()
            self._wait(HANG_SECONDS, may_cancel=False)
            self.window.resize(*SIZES[0])
            for name, workspace in workspaces().items():
                session.open_page(name, Source(sample=workspace.samples[0]), lambda page: page)
                self._wait(HANG_SECONDS, may_cancel=False)
                self.rest()
                self.window.grab()

    def inspect(self):
        """The document can be saved and comes back the same, and no name is shown as markup."""
        document, path = self.session.document, self.folder / f"check{SUFFIX}"
        try:
            save_document(path, document, overwrite=True)
            assert load_document(path) == document, "The document changed on its way through a file"
            if self.session.is_ready:
                again = self.session.workspace.reopened(self.session.page, self.session.shown.given)
                lost = [key for key, value in self.session.page.view.items() if again.view.get(key) != value]
                assert not lost, f"Opening the document would lose {lost}"
            assert not (found := markup.misread_names(self.window)), f"Shown as markup: {found}"
        except Exception as error:
            self._fault(repr(error))

    # Actions

    def use_control(self):
        if not self._use_one_in(self.window):
            self.use_menu()

    def _use_one_in(self, top):
        """Returns whether it has any control."""
        kinds = QAbstractButton, QComboBox, QAbstractSlider, QLineEdit, QAbstractItemView
        found = [each for each in _usable_in(top) if isinstance(each, kinds) or _takes_the_mouse(each)]
        if not found:
            return False
        widget = self.random.choices(found, [4 if isinstance(each, QComboBox) else 1 for each in found])[0]
        self._note(type(widget).__name__, widget.accessibleName() or getattr(widget, "text", str)())
        if isinstance(widget, QComboBox):
            self._pick(widget)
        elif isinstance(widget, QLineEdit):
            self._type(widget)
        elif isinstance(widget, QAbstractButton):
            QTest.mouseClick(widget, driver.LEFT, pos=QPoint(8, widget.height() // 2))
        else:
            self._point_at(widget.viewport() if isinstance(widget, QAbstractItemView) else widget)
            if isValid(widget) and isinstance(editor := top.focusWidget(), QLineEdit) and widget.isAncestorOf(editor):
                self._type(editor)
        return True

    def use_canvas(self):
        if (canvas := self.window.desk.panel.canvas).isVisible():
            self._point_at(canvas)

    def press_key(self):
        shortcuts = filter(_is_live, self.window.findChildren(QShortcut))
        key = self.random.choice([*KEYS, *(each.key() for each in shortcuts)])
        self._note("key", key)
        if self.random.random() < 0.6:
            self.window.desk.panel.canvas.setFocus()
        (QTest.keyClick if isinstance(key, Key) else QTest.keySequence)(self.window.focusWidget() or self.window, key)

    def undo(self):
        keys = self.random.choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z"])
        self._note(keys)
        QTest.keySequence(self.window, keys)

    def use_menu(self):
        self._take_entry(self.random.choice(self.window.menus.actions()).menu())

    def drop_file(self):
        path = self._some_file()
        self._note("drop", path.name)
        self.window.filing.open(path)

    def change_tab(self):
        """To the one that has had the fewest actions."""
        name = min(workspaces(), key=self.counts.__getitem__)
        self._note("tab", name)
        if (tabs := self.window.tabs).isVisible():
            QTest.mouseClick(tabs, driver.LEFT, pos=tabs.tabRect(list(workspaces()).index(name)).center())
        else:
            self.session.switch_to(name)
        if not self.window.desk.inputs.isVisible():
            self.window.toggle_panels()

    def resize(self):
        self._note("resize", size := self.random.choice(SIZES))
        self.window.resize(*size)

    # Hands

    def _take_entry(self, menu):
        while menu:
            menu.aboutToShow.emit()
            if not (entries := [each for each in menu.actions() if each.isEnabled() and each.text()]):
                return
            menu = (entry := self.random.choice(entries)).menu()
        self._note("menu", entry.text())
        entry.trigger()

    def _pick(self, dropdown):
        if dropdown.count():
            index = self.random.randrange(dropdown.count())
            self._note("entry", dropdown.itemText(index))
            if dropdown.model().flags(dropdown.model().index(index, 0)) & Qt.ItemFlag.ItemIsEnabled:
                text = dropdown.itemText(index)
                dropdown.setCurrentIndex(index)
                dropdown.activated.emit(index)
                dropdown.textActivated.emit(text)

    def _type(self, field):
        self._note("type", text := self.random.choice(TEXTS))
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Key.Key_Backspace)
        field.insert(text)
        if self.random.random() < 0.9:
            QTest.keyClick(field, Key.Key_Return)

    def _point_at(self, widget):
        places = [(self.random.randint(0, widget.width()), self.random.randint(0, widget.height())) for _ in range(3)]
        gesture = self.random.choice(["click", "click", "drag", "drag", "drag out", "double", "hover", "scroll"])
        self._note(gesture, type(widget).__name__, places, button := self.random.choice(BUTTONS))
        driver.move(widget, start := QPoint(*places[0]))
        if gesture == "hover":
            QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, start, widget.mapToGlobal(start)))
        elif gesture == "scroll":
            driver.scroll(widget, places[0], self.random.choice([-30, -2, -1, 1, 2, 30]))
        else:
            driver.drag(
                widget, *{"drag": places, "drag out": [places[0], (-50, 2000)]}.get(gesture, places[:1]), button=button
            )
            if gesture == "double":
                QTest.mouseDClick(widget, button, pos=start)

    def _leave_popups(self):
        """Take an entry of any menu that has opened, and work in any dialog."""
        for _ in range(_DEEPEST):
            if isinstance(popup := QApplication.activePopupWidget(), QMenu):
                popup.close()
                self._take_entry(popup)
            elif dialogs := self._dialogs():
                self._work_in(dialogs[-1])
            else:
                return
        for each in self._dialogs():
            each.close()

    def _dialogs(self):
        """Also those that are only a popup."""
        found = (each for each in QApplication.topLevelWidgets() if each.isVisible() and each is not self.window)
        return [each for each in found if isinstance(each, QDialog) or each is QApplication.activePopupWidget()]

    def _work_in(self, dialog):
        """Mostly to its end. What it has started in another process is stopped, as that would run on."""

        def is_open():
            return isValid(dialog) and dialog.isVisible()

        self._note("dialog", name := type(dialog).__name__)
        self.dialogs[name] += 1
        impatience = QTimer(interval=EXPORT_SECONDS * 1000)
        impatience.timeout.connect(lambda: is_open() and isinstance(dialog, ExportDialog) and dialog.cancel.click())
        impatience.start()
        for _ in range(self.random.randrange(10)):
            if is_open() and self.random.random() < 0.8:
                self._use_one_in(dialog)
            elif is_open():
                self._note("key", key := self.random.choice(KEYS))
                QTest.keyClick(dialog.focusWidget() or dialog, key)
            QCoreApplication.processEvents()
        if is_open() and self.random.random() < 0.6:
            self._note("key", Key.Key_Return)
            QTest.keyClick(dialog.focusWidget() or dialog, Key.Key_Return)
            QTest.qWait(100)
        impatience.stop()
        if is_open():
            for each in _usable_in(dialog):
                if isinstance(each, QAbstractButton) and each.text() == "Stop":
                    each.click()
            dialog.close()
        self.window.activateWindow()

    def _run_dialog(self, dialog):
        """In place of `exec`."""
        dialog.show()
        self._work_in(dialog)
        return isValid(dialog) and dialog.result()

    def _wait(self, seconds, *, may_cancel=True):
        deadline, session = time.monotonic() + seconds, self.session
        _turn()
        while session.is_busy and time.monotonic() < deadline + 2 * (not session.is_ready) and not self._is_current():
            _turn(0.002)
        if seconds and may_cancel and session.files.is_busy and self.random.random() < 0.3:
            session.cancel()

    def _is_current(self):
        session, wanted = self.session, self.session.workspace.wanted
        outcome = (
            session.is_ready and not session.files.is_busy and not session.probes.is_busy and session.shown.outcome
        )
        return outcome and wanted(outcome.page) == wanted(session.page)

    # Dialogs

    def _some_file(self, kinds=""):
        files = [*self.inputs, *sorted(self.folder.glob(f"{NAME}*"))]
        suffixes = kinds.partition(";;")[0] or self.session.workspace.suffixes
        fitting = [each for each in files if each.suffix and each.suffix in suffixes]
        self._note(
            "file", (path := self.random.choice(fitting if fitting and self.random.random() < 0.7 else files)).name
        )
        return path

    def _target(self, _parent, _title, suggestion, kinds="", *_):
        suffix, offered = Path(suggestion).suffix, re.findall(r"\*(\.\w+)", kinds)
        if offered and (not suffix or self.random.random() < 0.4):
            suffix = self.random.choice(offered)
        self._note("save as", suffix)
        return str(self.folder / f"{NAME}{self.random.randrange(2)}{suffix}"), ""

    def _answer(self, box):
        self._note("answer", (button := self.random.choice(box.buttons())).text(), box.text())
        button.click()
        return box.standardButton(button).value

    @contextmanager
    def _answering(self):
        """For the user, who never quits."""
        folders = [each for each in self.inputs if each.is_dir()] + [self.folder / "inputs"]
        with (
            enclosed_in(self.folder, self._fault),
            patch.object(QFileDialog, "getOpenFileName", lambda *given: (str(self._some_file(given[3])), "")),
            patch.object(QFileDialog, "getSaveFileName", self._target),
            patch.object(QFileDialog, "getExistingDirectory", lambda *_: str(self.random.choice(folders))),
            patch.object(QMessageBox, "exec", lambda box: self._answer(box)),
            patch.object(QDialog, "exec", lambda dialog: self._run_dialog(dialog)),
        ):
            self.window.installEventFilter(doorstop := _Doorstop())
            timer = QTimer(interval=1000)  # a menu may run an event loop of its own
            timer.timeout.connect(lambda: (popup := QApplication.activePopupWidget()) and popup.close())
            timer.start()
            yield
            timer.stop()
            self.window.removeEventFilter(doorstop)

    # Faults

    def _note(self, *words):
        self._trail.append(" ".join(map(str, (self.session.workspace.name, *words))))

    def _fault(self, text):
        if text not in self.faults:
            self.faults[text] = list(self._trail)
            print(text, *self._trail, sep="\n    ", flush=True)


class _Doorstop(QObject):
    def eventFilter(self, _, event):
        if is_closing := event.type() == QEvent.Type.Close:
            event.ignore()
        return is_closing


def _is_live(shortcut):
    return shortcut.isEnabled() and shortcut.parent().isVisible()


def _usable_in(top):
    found = (each for each in top.findChildren(QWidget) if each.isVisible() and each.isEnabled())
    return [each for each in found if each.window() is top and not isinstance(each, Canvas)]


def _takes_the_mouse(widget):
    """Whether it is one of the application's own that handles the mouse itself."""
    own = [each for each in type(widget).__mro__ if each.__module__.startswith("latticescope")]
    return any(name.startswith(("mouse", "wheel")) for each in own for name in vars(each))


def _turn(seconds=0):
    time.sleep(seconds)
    QCoreApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
