"""Edit ▸ Copy as Python."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QLineEdit

from latticescope.operators import report
from latticescope_app.document.placement import Placement, placing
from latticescope_app.document.script import script_of

if TYPE_CHECKING:
    from latticescope_app.shell.window import Window


def copy_as_python(window: "Window") -> None:
    if not (session := window.session).is_ready:
        return session.complain("Nothing is loaded yet, so there is no script to copy.")
    if isinstance(field := window.focusWidget(), QLineEdit):
        field.clearFocus()  # so that it hands in its text
    workspace, page, given, shown = session.workspace, session.page, session.shown.given, session.shown.outcome
    assert given is not None
    try:
        archive = window.lectern.archive_of(page)
    except ValueError as error:
        return session.complain(str(error))

    def work() -> Iterator[str]:
        report("Writing the script", 0)
        with placing(Placement(session.device_choice)):
            text = script_of(workspace, page, given, session.stages, shown, archive)
        yield text

    def receive(text: str) -> None:
        QApplication.clipboard().setText(text)
        window.status.say(f"Copied {len(text.splitlines())} lines of Python")

    return session.files.append(work, receive)
