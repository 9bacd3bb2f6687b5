"""Where the user's files are: the dialogs that ask, and the list of recent ones."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from latticescope_app.shell.questions import Button, ask
from latticescope_app.workspaces import workspaces

_MOST_RECENT = 10


class Places:
    def __init__(self, window: QWidget, settings: QSettings, complain: Callable[[str], None]) -> None:
        self._window, self._settings, self._complain = window, settings, complain
        self.attached: Path | None = None  # a file or a folder, if it came after the most recent file

    @property
    def recent(self) -> list[Path]:
        stored = self._settings.value("recent", [], list)
        return [Path(each) for each in stored] if isinstance(stored, list) else []

    @property
    def folder(self) -> Path:
        return next(
            (each.parent for each in (self.attached, *self.recent) if each and each.parent.is_dir()), Path.cwd()
        )

    def remember(self, path: Path) -> None:
        self.attached = None
        paths = [path, *(each for each in self.recent if each != path)][:_MOST_RECENT]
        self._settings.setValue("recent", [str(each) for each in paths])

    def choose_file(self, title: str, kind: str, suffixes: Sequence[str]) -> Path | None:
        kinds = f"{_filter(kind, suffixes)};;All files (*)"
        chosen = QFileDialog.getOpenFileName(self._window, title, str(self.folder), kinds)[0]
        return Path(chosen) if chosen else None

    def choose_target(self, title: str, suggestion: Path, kinds: dict[str, Sequence[str]]) -> Path | None:
        """A path that is free, or that the user has agreed to replace."""
        ((name, suffixes),) = kinds.items()
        chosen = QFileDialog.getSaveFileName(self._window, title, str(suggestion), _filter(name, suffixes))[0]
        if not chosen or Path(chosen).suffix.lower() in suffixes:
            return Path(chosen) if chosen else None
        if any(Path(chosen).suffix.lower() in each.suffixes for each in workspaces().values()):
            self._complain(f"Cannot write {Path(chosen).name}. End its name in one of {', '.join(suffixes)}.")
            return None
        # The dialog has confirmed another name than this one.
        path = Path(chosen + suggestion.suffix)
        question = f"{path.name} already exists. Replace it?"
        if path.exists() and ask(self._window, question, Button.Yes | Button.No, Button.No) != Button.Yes:
            return None
        return path


def _filter(name: str, suffixes: Sequence[str]) -> str:
    return f"{name} ({' '.join(f'*{each}' for each in suffixes)})"
