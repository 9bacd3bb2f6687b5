"""Finds text that is cut off, shortened or written over other text, in anything with a window, canvas and sheet."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QPushButton, QScrollArea

from tests.app.reading import words_in


def faults(lecture):
    for widget in lecture.canvas, lecture.sheet:
        # The vertices' digits belong to the picture: it runs on under the caption and off the sides.
        words = [word for word in words_in(widget) if widget is lecture.sheet or len(word.text) > 1]
        for word in words:
            if not QRectF(widget.rect()).contains(word.area) or "…" in word.text or word.size < 8:
                yield f"{word.text!r} is cut or tiny"
        boxes = np.array([word.area.getCoords() for word in words])
        shared = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
        for first, second in np.argwhere(np.triu(shared.min(-1) > 1, 1)):
            yield f"{words[first].text!r} meets {words[second].text!r}"
    for area in lecture.window.desk.findChildren(QScrollArea):
        if area.verticalScrollBar().maximum():
            yield f"a panel scrolls by {area.verticalScrollBar().maximum()}"
    for button in lecture.window.desk.findChildren(QPushButton):
        if button.isVisible() and button.width() < button.fontMetrics().horizontalAdvance(button.text()) + 8:
            yield f"the button {button.text()!r} is squeezed"
