"""`latticescope desktop`: an entry in the applications menu, by the freedesktop.org specifications."""

import re
import shutil
import subprocess
import sys
from argparse import Namespace

from platformdirs import user_data_path

from latticescope_app.cli.arguments import Parser
from latticescope_assets import FOLDER

# Each type's suffix and name.
_TYPES = {
    "application/x-latticescope": (".lscope", "LatticeScope document"),
    "application/x-latticescope-lecture": (".lslecture", "LatticeScope lecture"),
}
_DATABASES = {"update-mime-database": "mime", "update-desktop-database": "applications"}


def declare(parser: Parser) -> None:
    parser.add_argument("--remove", action="store_true", help="take the entry, its icon and its file types away")


def run(arguments: Namespace) -> None:
    if sys.platform in ("win32", "darwin"):
        raise OSError("Desktop entries are for Linux and the BSDs. Here, make a shortcut to `latticescope`.")
    home = user_data_path()
    texts = {
        home / "applications/latticescope.desktop": _entry(),
        home / "icons/hicolor/scalable/apps/latticescope.svg": (FOLDER / "icons/app.svg").read_text(encoding="utf-8"),
        home / "mime/packages/latticescope.xml": _file_types(),
    }
    for path, text in texts.items():
        if not arguments.remove:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            print(f"Wrote {path}")
        elif path.exists():
            path.unlink()
            print(f"Removed {path}")
    for tool, folder in _DATABASES.items():
        if shutil.which(tool) and (home / folder).is_dir():
            subprocess.run([tool, home / folder], capture_output=True, check=False)


def _entry() -> str:
    """Launchers look for the program before they undo the doubling of %, so `env` is the one that they look for."""
    return f"""[Desktop Entry]
Type=Application
Name=LatticeScope
Comment=Filter photos and segment point clouds live, and see how
Exec={"env " * ("%" in sys.executable)}{_quoted(sys.executable)} -P -m latticescope_app %F
Icon=latticescope
Terminal=false
Categories=Science;DataVisualization;ImageProcessing;
Keywords=lattice;filter;segmentation;point cloud;lidar;
MimeType={";".join(_TYPES)};
StartupWMClass=LatticeScope
"""


def _quoted(argument: str) -> str:
    """Escaped once as an argument of Exec, and again as a value in the file."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%")
    return '"' + escaped.replace("\\", "\\\\").replace("\n", "\\n") + '"'


def _file_types() -> str:
    types = "".join(
        f'  <mime-type type="{kind}">\n    <comment>{name}</comment>\n    <icon name="latticescope"/>\n'
        f'    <glob pattern="*{suffix}"/>\n  </mime-type>\n'
        for kind, (suffix, name) in _TYPES.items()
    )
    opening = '<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{opening}\n{types}</mime-info>\n'
