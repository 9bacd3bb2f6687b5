"""Colours, type and spacing, all from one token file."""

import json
from collections.abc import Iterable
from string import Template
from typing import Any

import numpy as np
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from latticescope.points.classes import PointClass
from latticescope_assets import FOLDER

TOKENS: dict[str, Any] = json.loads((FOLDER / "theme.json").read_text(encoding="utf-8"))
PADDING: int = TOKENS["padding_px"]
ROW: int = TOKENS["row_px"]

_PALETTE_ROLES = {
    "Window": "panel", "WindowText": "text", "Base": "panel", "AlternateBase": "raised", "Text": "text",
    "Button": "raised", "ButtonText": "text", "Highlight": "accent", "HighlightedText": "on_accent",
    "PlaceholderText": "muted",
}  # fmt: skip


class Theme:
    def __init__(self, name: str) -> None:
        self.name, self._tokens = name, TOKENS | TOKENS[name]

    def __getitem__(self, token: str) -> QColor:
        return QColor(self._tokens[token])

    def nth(self, token: str, index: int) -> QColor:
        """From a list of colours, which repeats."""
        return QColor(self._tokens[token][index % len(self._tokens[token])])

    def rgb(self, token: str) -> tuple[float, float, float]:
        return self[token].redF(), self[token].greenF(), self[token].blueF()

    def apply(self, application: QApplication) -> None:
        palette = QPalette(self["raised"], self["panel"])
        for role, token in _PALETTE_ROLES.items():
            palette.setColor(QPalette.ColorRole[role], self[token])
        application.setPalette(palette)
        sheet = Template("".join(each.read_text(encoding="utf-8") for each in sorted(FOLDER.glob("*.qss"))))
        families = ", ".join(f'"{family}"' for family in TOKENS["fonts"])
        styles = sheet.substitute(self._tokens, families=families, icons=(FOLDER / "icons").as_posix())
        if styles != application.styleSheet():  # or a second window would restyle every widget of the first
            application.setStyleSheet(styles)


def font(*, small: bool = False, bold: bool = False) -> QFont:
    chosen = QFont(TOKENS["fonts"])
    chosen.setPixelSize(TOKENS["small_px" if small else "text_px"])
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chosen.setFeature(QFont.Tag("tnum"), 1)  # digits of one width, so that live numbers do not jiggle
    return chosen


def icon(name: str) -> QIcon:
    return QIcon(str(FOLDER / "icons" / f"{name}.svg"))


def class_colours(classes: Iterable[PointClass]) -> dict[int, QColor]:
    """By class number: the customary colour of its code, or else one by its number that no earlier class has."""
    chosen: dict[int, str] = {}
    for each in classes:
        own = np.roll(TOKENS["classes"], 1 - each.number).tolist()
        candidates = [TOKENS["class_codes"].get(str(each.code)), *own]
        spare = QColor.fromHsv(each.number * 137 % 360, 140, 220).name()
        chosen[each.number] = next((name for name in candidates if name and name not in chosen.values()), spare)
    return {number: QColor(name) for number, name in chosen.items()}


def as_bytes(colours: Iterable[QColor]) -> np.ndarray:
    """(k, 3) uint8."""
    return np.array([(each.red(), each.green(), each.blue()) for each in colours], np.uint8).reshape(-1, 3)


def ramp(steps: int) -> np.ndarray:
    """(steps, 3) uint8 from low to high, ordered by lightness so that it survives colour blindness."""
    stops = as_bytes(map(QColor, TOKENS["ramp"]))
    along = np.linspace(0, len(stops) - 1, steps)
    return np.column_stack([np.interp(along, range(len(stops)), channel) for channel in stops.T]).astype(np.uint8)
