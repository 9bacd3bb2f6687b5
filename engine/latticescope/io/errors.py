"""One line for whatever goes wrong with a file: its name, the cause and the cure."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from latticescope.backend.memory import require_memory
from latticescope.operators.progress import Cancelled

AnyPath = str | os.PathLike[str]

CUT_SHORT = "it ends early, so it was cut short. Copy or download it again."


class Unreadable(Exception):
    """A reader's own cause and cure, to which `reading` adds the file's name."""


@contextmanager
def reading(path: Path, suffixes: Collection[str]) -> Iterator[None]:
    """Check that `path` can be read, and turn any failure inside the block into `OSError`."""
    try:
        _check_readable(path, suffixes)
        yield
    except Cancelled:
        raise
    except Unreadable as error:
        raise OSError(f"Cannot read {path}: {' '.join(str(error).splitlines())}") from error
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError(f"Cannot read {path}: there is no such file. Check its name and folder.") from None
    except PermissionError:
        raise PermissionError(f"Cannot read {path}: permission is denied. Ask its owner for access.") from None
    except MemoryError as error:
        raise OSError(f"Cannot read {path}: it needs more memory than is free. Close other programs.") from error
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # given broken bytes, decoders raise every kind there is, and Rust's panics too
        detail = " ".join(str(error).split())[:120] or type(error).__name__
        raise OSError(f"Cannot read {path}: it is damaged or misnamed ({detail}). Copy or export it again.") from error


def _check_readable(path: Path, suffixes: Collection[str]) -> None:
    size = path.stat().st_size
    if path.is_dir():
        raise Unreadable("it is a folder. Choose a file in it.")
    if path.suffix.lower() not in suffixes:
        raise Unreadable(f"its type is not supported here. Convert it to one of {', '.join(suffixes)}.")
    if not path.is_file():
        raise Unreadable("it is not an ordinary file. Save its contents to one.")
    if size == 0:
        raise Unreadable("it is empty. Copy or export it again.")


def require_room(size_bytes: float, what: str) -> None:
    """Refuse a file whose header claims more than memory holds."""
    try:
        require_memory(size_bytes, what)
    except ValueError as error:
        raise Unreadable(str(error)) from None


def output_suffix(path: AnyPath, suffixes: Collection[str]) -> str:
    """The suffix of `path` in lower case, which must be one of `suffixes`."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        raise OSError(f"Cannot write {path}: its type is not supported here. End it in one of {', '.join(suffixes)}.")
    return suffix
