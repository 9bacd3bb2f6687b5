"""Keeps a random user inside one folder, and off the network."""

import os
import sys
import tempfile
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

from PySide6.QtGui import QDesktopServices

from latticescope.backend.cache import cache_folder

# Python's audit events that change a file, and which of their arguments name one.
_WRITES = {"open": [0], "os.mkdir": [0], "os.remove": [0], "os.rmdir": [0], "os.rename": [0, 1], "shutil.rmtree": [0]}
_HOMES = "HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TMPDIR"
_fences = []


def _audit(event, arguments):
    if not _fences or event not in _WRITES or (event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        return
    folders, report = _fences[-1]
    for name in (arguments[place] for place in _WRITES[event] if not isinstance(arguments[place], int)):
        path = Path(os.path.realpath(os.fsdecode(name)))
        is_harmless = "__pycache__" in path.parts or str(path) == os.devnull or (event == "os.mkdir" and path.is_dir())
        if not is_harmless and not any(map(path.is_relative_to, folders)):
            report(f"It tried to write outside its folder: {event} {path}")
            raise PermissionError(13, "Permission denied", str(path))


@cache
def _listen():
    sys.addaudithook(_audit)


@contextmanager
def enclosed_in(folder, report):
    """All that the application takes for the user's own folders lies in `folder`, but for its compiled kernels.

    Any other write from Python is reported, and refused.
    """
    (home := folder / "home").mkdir(exist_ok=True)
    kernels = cache_folder().parents[1]
    with (
        chdir(folder),
        patch.dict(os.environ, dict.fromkeys(_HOMES, str(home)), LATTICESCOPE_CACHE=str(kernels), HF_HUB_OFFLINE="1"),
        patch.object(tempfile, "tempdir", str(home)),
        patch("platformdirs.user_data_path", lambda *_, **__: home),
        patch("huggingface_hub.hf_hub_download", side_effect=OSError("No network")),
        patch("socket.socket.connect", side_effect=OSError("No network")),
        patch("socket.getaddrinfo", side_effect=OSError("No network")),
        patch.object(QDesktopServices, "openUrl", lambda _: True),
    ):
        _listen()
        _fences.append(([folder.resolve(), kernels.resolve()], report))
        try:
            yield
        finally:
            _fences.pop()
