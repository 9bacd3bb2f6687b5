"""The theme and the icons."""

from pathlib import Path

FOLDER = Path(__file__).parent
