"""All GLSL, at version 1.20 so that it also suits macOS."""

import re
from importlib.resources import files


def source(name: str) -> str:
    """A shader's text, with each `#include "file"` replaced by that file's."""
    text = files(__name__).joinpath(name).read_text(encoding="utf-8")
    return re.sub(r'^#include "(.+)"$', lambda match: source(match[1]), text, flags=re.MULTILINE)
