"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter, FileIO, UnsupportedOperation
from pathlib import Path

from latticescope.io.errors import AnyPath

_PARTIAL = ".partial-"


class CheckedFile(BufferedWriter):
    """A file to write that hides its descriptor. Given one, Pillow and NumPy can miss a full disk."""

    def __init__(self, path: Path) -> None:
        super().__init__(FileIO(path, "w"))

    def fileno(self) -> int:
        raise UnsupportedOperation("fileno")


def check_writable(path: AnyPath, overwrite: bool = False) -> None:
    """Raise the `OSError` that `replacing` would, so that a command can refuse before it computes."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder. Name a file in it.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
    if target.exists() and not overwrite:
        raise FileExistsError(f"{path} already exists. Choose another name, or replace it with --overwrite.")
    if target.exists() and not target.is_file():
        raise OSError(f"Cannot write {path}: it is not an ordinary file. Choose another name.")
    if not all(os.access(each, os.W_OK) for each in (target, target.parent) if each.exists()):
        raise PermissionError(f"Cannot write {path}: it or its folder is read-only. Choose another place.")


@contextmanager
def replacing(path: AnyPath, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` if the block succeeds.

    If `path` is a symbolic link, the file that it points to is replaced.
    """
    if Path(path).name.startswith(_PARTIAL) and not os.path.lexists(path):  # the caller's own temporary file
        with _naming_failures(path):
            yield Path(path)
            _sync(Path(path))
        return
    check_writable(path, overwrite)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f"{_PARTIAL}{secrets.token_hex(6)}{Path(path).suffix}")
    with _naming_failures(path):
        temporary.touch(exist_ok=False)  # unlike tempfile's files, it has ordinary permissions
        try:
            if target.exists():
                shutil.copymode(target, temporary)
            yield temporary
            _sync(temporary)
            check_writable(path, overwrite)  # the name may have been taken meanwhile
            temporary.replace(target)
            _sync_folder(target.parent)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def _naming_failures(path: AnyPath) -> Iterator[None]:
    """The system's errors name the temporary file, or no file at all."""
    try:
        yield
    except OSError as error:
        if error.errno is None and str(path) in str(error):
            raise
        cause = error.strerror or str(error).rstrip(".")
        named = type(error)(f"Cannot write {path}: {cause}. Check the disk, or choose another place.")
        named.errno = error.errno
        raise named from error


def _sync_folder(folder: Path) -> None:
    """So that the new name outlasts a power cut. Windows, and some network drives, cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _sync(path: Path) -> None:
    with path.open("rb+") as file:  # Windows syncs only a file that is open for writing
        os.fsync(file.fileno())
