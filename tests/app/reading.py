"""Read the window as a user does: every piece of text that is painted, and where."""

import re
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QImage, QPaintDevice, QPaintEngine, QPainter
from PySide6.QtWidgets import QWidget


class Word(NamedTuple):
    text: str
    area: QRectF  # of its ink
    size: int


class _Engine(QPaintEngine):
    def __init__(self):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.words, self._pen = [], None

    def drawTextItem(self, place, item):
        """Qt cuts a text where its script or style changes. A piece that starts where the last ended joins it."""
        painter, text, transform = self.painter(), item.text(), self.painter().deviceTransform()
        if not painter.opacity():
            return
        area = transform.mapRect(QFontMetricsF(item.font()).tightBoundingRect(text).translated(place))
        word, step = Word(text, area, item.font().pixelSize()), transform.map(place) - (self._pen or QPointF(-99, 0))
        if abs(step.x()) < 0.6 and abs(step.y()) < 8:
            before = self.words.pop()
            word = Word(before.text + text, before.area | area, before.size)
        self.words.append(word)
        self._pen = transform.map(place + QPointF(item.width(), 0))

    def type(self):
        return QPaintEngine.Type.User

    def _ignore(self, *arguments):
        return True

    begin = end = updateState = drawPath = drawPixmap = drawImage = drawPolygon = drawTiledPixmap = _ignore
    drawLines = drawRects = drawEllipse = drawPoints = _ignore


class _Recorder(QPaintDevice):
    def __init__(self, size):
        super().__init__()
        self.engine, self._like = _Engine(), QImage(size, QImage.Format.Format_RGB32)

    def paintEngine(self):
        return self.engine

    def metric(self, metric):
        return self._like.metric(metric)


def words_in(widget):
    recorder = _Recorder(widget.size())
    with QPainter(recorder) as painter:
        QWidget.render(widget, painter, QPoint())  # a graphics view has another `render`
    return [word._replace(text=word.text.strip()) for word in recorder.engine.words if word.text.strip()]


def texts_in(widget):
    return [word.text for word in words_in(widget)]


def lines_in(widget):
    """From the top down, each a list of texts from left to right."""
    lines = []
    for word in sorted(words_in(widget), key=lambda word: word.area.center().y()):
        if not lines or word.area.center().y() - lines[-1][0].area.center().y() > 6.5:
            lines.append([])
        lines[-1].append(word)
    return [[word.text for word in sorted(line, key=lambda word: word.area.left())] for line in lines]


def numbers_in(texts):
    return [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", " ".join(texts).replace("−", "-"))]


def rows_under(widget, title, count, skip=0):
    """The numbers of the lines that follow the one that starts with `title`."""
    lines = lines_in(widget)
    (start,) = [place for place, line in enumerate(lines) if line[0].startswith(title)]
    return [numbers_in(line) for line in lines[start + 1 + skip :][:count]]
