"""The Teach menu and its keys."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

if TYPE_CHECKING:
    from latticescope_app.shell.window import Window


def add_teach_menu(window: "Window") -> None:
    teaching, lectern, presenter, player = window.teaching, window.lectern, window.presenter, window.player
    menu, conditions = QMenu("&Teach", window.menus), dict[QAction, Callable[[], object]]()

    def add(text: str, key: str, action: Callable[[], object], when: Callable[[], object] = lambda: True) -> None:
        menu.addAction(made := QAction(text, window))  # PySide may lose hold of one that a menu owns
        made.setShortcut(QKeySequence(key))
        made.triggered.connect(lambda: action())
        conditions[made] = when

    def enable() -> None:
        for action, when in conditions.items():
            action.setEnabled(bool(when()))

    add("&Lessons…", "Ctrl+L", teaching.choose)
    add("&Next step", "PgDown", partial(teaching.go, 1), lambda: player.lesson)
    add("Pre&vious step", "PgUp", partial(teaching.go, -1), lambda: player.lesson)
    add("Back to my own &work", "Ctrl+W", teaching.leave, lambda: player.lesson or not teaching.editor.isHidden())
    menu.addSeparator()
    add("&Present", "F5", teaching.present)
    add("Present from &this step", "Shift+F5", partial(teaching.present, from_start=False))
    add("&Blank the screen (B, while presenting)", "", presenter.go_blank, lambda: presenter.is_presenting)
    menu.addSeparator()
    add("&Capture a step", "Ctrl+M", teaching.capture)
    add("&Edit the lecture", "", teaching.edit)
    add("Pla&y the lecture", "", teaching.play_lecture, lambda: lectern.steps)
    add("New lectu&re", "", teaching.start_lecture)
    add("&Open a lecture…", "", teaching.choose_lecture)
    add("&Save the lecture", "", lectern.save, lambda: lectern.steps)
    add("Save the lecture &as…", "", partial(lectern.save, renames=True), lambda: lectern.steps)
    teaching.changed.connect(enable)
    enable()
    window.menus.insertAction(window.menus.actions()[-1], menu.menuAction())  # before Help
