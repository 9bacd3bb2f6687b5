"""What the README and the manual hold."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
LIBRARY = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
# By module, the names in the library's index.
INDEX = {}
for module, names in re.findall(r"^\| `([\w.]+)` \| (.*?) \|", LIBRARY.partition("## Index")[2], re.MULTILINE):
    INDEX.setdefault(f"latticescope.{module}", set()).update(re.findall(r"`(\w+)`", names))
INDEX["latticescope"] = set(re.findall(r"`(\w+)", LIBRARY.partition("\n## ")[0])) | {"filters"}


class Example(NamedTuple):
    page: str
    line: int
    code: str


def examples_in(*paths):
    for path in paths:
        text = path.read_text(encoding="utf-8")
        for found in re.finditer(r"^```(?:python|py|pycon)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            yield Example(path.name, text.count("\n", 0, found.start(1)) + 1, found[1])


def unlisted_imports(code):
    """What it imports of ours that the index does not have."""
    imports = re.findall(r"^from (latticescope[\w.]*) import (.+)", code, re.MULTILINE)
    return [f"{key}.{name}" for key, names in imports for name in names.split(", ") if name not in INDEX.get(key, ())]


EXAMPLES = list(examples_in(ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))))
