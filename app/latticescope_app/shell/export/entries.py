"""Export's entries in the File menu. What they need is imported when they are used, so the window starts without it."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

if TYPE_CHECKING:
    from latticescope_app.shell.window import Window


def add_export_entries(menu: QMenu, window: "Window") -> None:
    for text, keys, action in (
        ("Export fi&gure…", "Ctrl+Shift+E", partial(_ask, window, is_clip=False)),
        ("Export cli&p…", "Ctrl+Alt+E", partial(_ask, window, is_clip=True)),
        ("Copy pic&ture", "Ctrl+Alt+C", partial(_copy, window)),
    ):
        entry = menu.addAction(text)
        entry.setShortcut(QKeySequence(keys))
        entry.triggered.connect(lambda _=False, action=action: window.session.is_ready and action())


def _ask(window: "Window", *, is_clip: bool) -> None:
    from latticescope_app.shell.export.dialogs import ClipDialog, ExportDialog, FigureDialog

    kind: type[ExportDialog] = ClipDialog if is_clip else FigureDialog
    (window.findChild(kind) or kind(window)).ask()


def _copy(window: "Window") -> None:
    from latticescope_app.shell.export.dialogs import copy_picture

    copy_picture(window)
