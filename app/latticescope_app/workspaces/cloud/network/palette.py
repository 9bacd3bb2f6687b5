"""The colours of a model's classes."""

from collections.abc import Sequence

from PySide6.QtGui import QColor

from latticescope.points.classes import PointClass
from latticescope_app.views.theme import class_colours


def colours_by_code(classes: Sequence[PointClass]) -> dict[int, QColor]:
    colours = class_colours(classes)
    return {each.code: colours[each.number] for each in classes}
