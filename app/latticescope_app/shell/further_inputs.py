"""Files that no workspace opens as its input, and that one attaches to its page, such as a model."""

from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import Qt

from latticescope_app.document.page import Source
from latticescope_app.shell.session import Session
from latticescope_app.workspaces import workspaces


def further_suffixes() -> list[str]:
    inputs = {suffix for each in workspaces().values() for suffix in each.suffixes}
    taken = (
        suffix
        for workspace in workspaces().values()
        for name, role in workspace.roles.items()
        for suffix in role.suffixes
        if suffix not in inputs and workspace.role_of(Path(f"file{suffix}")) == name
    )
    return list(dict.fromkeys(taken))


def open_further(session: Session, attach: Callable[[str, Source], object], path: Path) -> bool:
    """Attach it in the workspace that takes it, after any input that came with it. Returns whether one does."""
    if path.suffix.lower() not in further_suffixes():
        return False
    takers = [(each, role) for each in workspaces().values() if (role := each.role_of(path))]
    workspace, role = min(takers, key=lambda each: each[0] is not session.workspace)

    def take() -> None:
        if session.workspace is workspace and session.is_ready:
            attach(role, Source.of_file(path))

    def wait() -> Iterator[None]:
        yield None

    def go_there(_: None) -> None:
        session.switch_to(workspace.name)
        if session.is_ready:
            take()
        else:
            session.input_changed.connect(take, Qt.ConnectionType.SingleShotConnection)

    session.files.append(wait, go_there)
    return True
