"""Whether there is a screen to draw on, and a stand-in where there is none."""

import os
import shutil
import subprocess
import sys


def has_display() -> bool:
    """Windows and macOS always have one."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def run_on_virtual_display(arguments: list[str]) -> int:
    """Run Python with these arguments under Xvfb, as Qt's own off-screen platform has no OpenGL."""
    if not (launcher := shutil.which("xvfb-run")):
        raise OSError(
            "There is no display to draw on. Install Xvfb (the packages xvfb and xauth), which stands in for one."
        )
    command = [
        launcher,
        "--auto-servernum",
        "--server-args=-screen 0 1920x1200x24",
        sys.executable,
        "-P",
        *arguments,
    ]
    return subprocess.run(command, env=os.environ | {"QT_QPA_PLATFORM": "xcb"}, check=False).returncode
