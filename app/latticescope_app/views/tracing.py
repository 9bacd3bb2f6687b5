"""The painters of exports. They make up for what is drawn with only the screen in mind."""

import math
from typing import Any, Self

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QImage,
    QLinearGradient,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPicture,
    QRegion,
    QTransform,
)
from PySide6.QtWidgets import QWidget

_MOST_RUNS = 1600  # of one colour along a row. More than that is a photo
_CRISP_PX = 3  # embedded pixels for each logical one
_SEAM_PITCH_PX = 5
_FADE_COATS = 11
_SHORTEST_PX = 1e-3


class Enlarger(QPainter):
    """pyqtgraph's lines are so many of the device's pixels wide. Here they grow with the figure."""

    pixel = 1.0  # a logical one, in the device's

    def __enter__(self) -> Self:
        return self

    def draw_widget(self, widget: QWidget, flags: QWidget.RenderFlag) -> None:
        widget.render(self, QPoint(), QRegion(), flags)

    def drawPath(self, path: QPainterPath) -> None:
        if not (pen := QPen(self.pen())).isCosmetic():
            return super().drawPath(path)
        wider, transform = QPen(pen), self.worldTransform()
        wider.setCosmetic(False)
        wider.setWidthF((pen.widthF() or 1) * self.pixel)
        self.setWorldTransform(QTransform())
        self.setPen(wider)
        super().drawPath(transform.map(path))
        self.setPen(pen)
        return self.setWorldTransform(transform)


class Tracer(Enlarger):
    """For an SVG or a PDF. Whatever is drawn through it stays paths and text, except photos."""

    def restore(self) -> None:
        """Qt's SVG would keep the last clip."""
        super().restore()
        if self.hasClipping():
            self.setClipPath(self.clipPath())

    def setFont(self, font: Any) -> None:
        """In a PDF, a font's special digits and signs could be neither searched for nor copied."""
        plain = QFont(font)
        if self.paintEngine().type() == QPaintEngine.Type.Pdf:
            plain.clearFeatures()
            plain.setFeature(QFont.Tag("calt"), 0)
        super().setFont(plain)

    def setOpacity(self, opacity: float) -> None:
        """Qt's PDF would keep the last opacity until the brush changes."""
        super().setOpacity(opacity)
        brush = QBrush(self.brush())
        self.setBrush(Qt.BrushStyle.CrossPattern)
        self.setBrush(brush)

    def draw_widget(self, widget: QWidget, flags: QWidget.RenderFlag) -> None:
        """By way of a recording, since Qt's SVG misplaces the clips of a widget that draws into it."""
        recording = QPicture()
        widget.render(recording, QPoint(), QRegion(), flags)
        self.drawPicture(0, 0, recording)

    def drawLines(self, lines: Any) -> None:  # type: ignore[override]
        """A line of no length would be an error in a PDF."""
        super().drawLines([each for each in lines if each.length() > _SHORTEST_PX])

    def drawImage(self, area: Any, image: QImage, source: QRectF | None = None) -> None:  # type: ignore[override]
        """On screen, a matrix or a colour scale is quickest drawn as a small image. Here it becomes rectangles."""
        area = QRectF(area) if isinstance(area, QRect | QRectF) else QRectF(area, image.deviceIndependentSize())
        if area.isEmpty():
            return
        is_smooth = self.testRenderHint(QPainter.RenderHint.SmoothPixmapTransform) and image.height() > 1
        self.save()
        self.setPen(Qt.PenStyle.NoPen)
        self.setBrush(Qt.GlobalColor.black)  # Qt's PDF gives an image the opacity of the brush
        if source is not None:  # which Qt's SVG would ignore
            self.setClipRect(area, Qt.ClipOperation.IntersectClip)
            area, image = _cut(area, image, QRectF(source))
        if is_smooth or image.isNull():
            super().drawImage(area, image)
        elif not self._draw_runs(area, image.convertToFormat(QImage.Format.Format_ARGB32)):
            # Viewers blur what they enlarge.
            factor = max(math.ceil(min(_CRISP_PX * area.width(), 2048) / image.width()), 1)
            super().drawImage(area, image.scaled(image.size() * min(factor, max(2048 // image.height(), 1))))
        self.restore()

    def _draw_runs(self, area: QRectF, image: QImage) -> bool:
        """Unless there are too many."""
        words = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width())
        is_opaque = bool((words >> 24 == 255).all() and self.opacity() == 1)
        if len(words) == 1 and not is_opaque:  # a scale, whose seams would dim it
            count = min(math.ceil(area.width() / _SEAM_PITCH_PX), words.size)
            words = words[:, ((np.arange(count) + 0.5) * words.size / count).astype(int)]
        begins = np.ones(words.shape, bool)
        begins[:, 1:] = words[:, 1:] != words[:, :-1]
        if begins.sum() > _MOST_RUNS:
            return False
        across, down = area.width() / words.shape[1], area.height() / len(words)
        # Runs that only touched would show seams, so opaque ones reach under those that follow.
        lap = min(across, down, 1) * is_opaque
        starts = np.flatnonzero(begins)
        for start, count in zip(starts.tolist(), np.diff(starts, append=words.size).tolist(), strict=True):
            y, x = divmod(start, words.shape[1])
            if words[y, x] >> 24:
                self.setBrush(QColor.fromRgba(int(words[y, x])))
                run = QRectF(x * across, y * down, count * across + lap, down + lap)
                self.drawRect(run.translated(area.topLeft()) & area)
        return True


def _cut(area: QRectF, image: QImage, source: QRectF) -> tuple[QRectF, QImage]:
    """The whole pixels around `source`, and where they lie if that covers `area`."""
    kept = source.toAlignedRect().adjusted(-1, -1, 1, 1) & image.rect()
    placing = QTransform.fromTranslate(area.left(), area.top())
    placing.scale(area.width() / source.width(), area.height() / source.height())
    placing.translate(-source.left(), -source.top())
    return placing.mapRect(QRectF(kept)), image.copy(kept) if kept.isValid() else QImage()


def fade(painter: QPainter, width: float, heights: tuple[float, float, float], colour: QColor) -> None:
    """A band that is clear at the first of three heights, and solid from the second to the third."""
    (clear, solid, edge), thinned = heights, QColor(colour)
    if isinstance(painter, Tracer):
        for share, coat in coats(_FADE_COATS):
            thinned.setAlphaF(coat)
            painter.fillRect(QRectF(0, edge, width, clear + share * (solid - clear) - edge).normalized(), thinned)
    else:
        thinned.setAlpha(0)
        gradient = QLinearGradient(0, solid, 0, clear)
        gradient.setStops([(0, colour), (1, thinned)])
        painter.fillRect(QRectF(0, edge, width, clear - edge).normalized(), gradient)


def coats(count: int) -> list[tuple[float, float]]:
    """A fade to opaque, as coats one over another: how far along it each begins, and its opacity.

    Qt's PDFs lose gradients of opacity.
    """
    return [((coat + 0.5) / count, 1 / (count - coat)) for coat in range(count)]
