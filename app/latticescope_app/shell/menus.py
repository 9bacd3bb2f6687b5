"""The menus and their keys."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from latticescope_app.shell.batch_dialog import open_batch_dialog
from latticescope_app.shell.export.entries import add_export_entries
from latticescope_app.shell.help import About, CommandSearch, ShortcutSheet
from latticescope_app.shell.offers import Offer, in_menus, in_workspace
from latticescope_app.shell.scripting import copy_as_python
from latticescope_app.views.controls import in_menu
from latticescope_app.views.focus import TabOrder
from latticescope_app.workspaces import workspaces

if TYPE_CHECKING:
    from latticescope_app.shell.window import Window

Key = QKeySequence.StandardKey

_DEVICES = {"auto": "Whichever is faster", "cpu": "The CPU", "cuda": "The GPU, through CUDA"}


def menu_bar(window: "Window") -> QMenuBar:
    bar, filing, session = QMenuBar(), window.filing, window.session

    files = bar.addMenu("&File")
    _add(files, "&Open…", Key.Open, filing.choose_file)
    recent = files.addMenu("Open &recent")
    files.aboutToShow.connect(partial(_list_recent, recent, window))
    _add(files, "Restore &unsaved work…", "", window.look_for_unsaved_work)
    _add(files, "Assign &columns…", "", filing.assign_columns)
    files.addSeparator()
    _add(files, "&Save", Key.Save, filing.save)
    _add(files, "Save &as…", "Ctrl+Shift+S", filing.save_as)
    _add(files, "&Export…", "Ctrl+E", filing.export)
    add_export_entries(files, window)
    _add(files, "Apply to a &folder…", "Ctrl+B", partial(open_batch_dialog, window, session))
    files.addSeparator()
    _add(files, "&Quit", "Ctrl+Q", window.close)

    edits, stack = bar.addMenu("&Edit"), session.history.stacks
    undo, redo = stack.createUndoAction(edits), stack.createRedoAction(edits)
    undo.setShortcut(Key.Undo)
    redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
    edits.addActions([undo, redo])
    _add(edits, "Copy as &Python", "Ctrl+Shift+C", partial(copy_as_python, window))

    views = bar.addMenu("&View")
    for place, workspace in enumerate(workspaces().values(), 1):
        _add(views, workspace.title, f"Ctrl+{place}", partial(session.switch_to, workspace.name))
    views.addSeparator()
    _add(views, "&Fit to the window", "F", window.fit)
    _add(views, "&Release the probe", "Esc", window.release)
    _add(views, "Point with the &keys", "K", lambda: window.desk.pointer.toggle())
    _add(views, "Hide or show the &panels", "H", window.toggle_panels)
    _add(views, "Switch between dark and &light", "Ctrl+T", window.toggle_theme)
    views.addSeparator()
    devices = views.addMenu("Compute &on")
    devices.aboutToShow.connect(partial(_list_devices, devices, window))

    _add_help(bar.addMenu("&Help"), window)
    bar.setAccessibleName("Menus")
    window.tabs.setAccessibleName("Workspaces")
    TabOrder(window)
    return bar


def _add_help(menu: QMenu, window: "Window") -> None:
    def offers() -> tuple[Iterator[Offer], Iterator[Offer]]:
        return in_menus(window.menus), in_workspace(window.desk, window.session.workspace.title)

    _add(menu, "&Search for a command…", "Ctrl+K", lambda: CommandSearch(window, chain(*offers())).open())
    sheet = _add(menu, "&Keys and gestures…", "", lambda: ShortcutSheet(window, *offers()).open())
    sheet.setShortcuts([QKeySequence("F1"), QKeySequence("?")])
    menu.addSeparator()
    _add(menu, "&About LatticeScope…", "", lambda: About(window).open())


def _add(menu: QMenu, text: str, key: Key | str, action: Callable[[], object]) -> QAction:
    made = menu.addAction(text)
    made.setShortcut(QKeySequence(key))
    made.triggered.connect(lambda: action())
    return made


def _list_devices(menu: QMenu, window: "Window") -> None:
    menu.clear()
    for choice, text in _DEVICES.items():
        entry = _add(menu, text, "", partial(window.session.choose_device, choice))
        entry.setCheckable(True)
        entry.setChecked(choice == window.session.device_choice)


def _list_recent(menu: QMenu, window: "Window") -> None:
    menu.clear()
    for path in window.filing.places.recent:
        _add(menu, in_menu(f"{path.name}  —  {path.parent}"), "", partial(window.filing.open, path))
    menu.setEnabled(not menu.isEmpty())
