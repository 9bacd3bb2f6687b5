"""Presenting: the window fills the screen, and all that is in it is magnified."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QShortcut, QTransform
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QWidget

from latticescope_app.views.canvas import Canvas
from latticescope_app.views.theme import TOKENS

if TYPE_CHECKING:
    from latticescope_app.shell.window import Window

_LEAST_WIDTH = 1280  # that the workspaces are laid out for
_HALL_HEIGHT = 1080  # of the screen on which text has its `presenting_px`
_NEAR_CONTEXTS = Qt.ShortcutContext.WidgetShortcut, Qt.ShortcutContext.WidgetWithChildrenShortcut


def magnification_for(width: int, height: int) -> float:
    """Text takes the same share of any screen, and so is as large on the wall, but never shrinks."""
    return max(1, min(width / _LEAST_WIDTH, height / _HALL_HEIGHT * TOKENS["presenting_px"] / TOKENS["text_px"]))


class Magnifier(QGraphicsView):
    """Shows a live widget at a larger scale. Its layout stays as it is, so nothing that fitted is clipped."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content, self._sharpening = content, ExitStack()
        self.setScene(QGraphicsScene(self))
        self.proxy = self.scene().addWidget(content)
        self.proxy.setPos(0, 0)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.setAcceptDrops(False)  # they are the window's
        self.viewport().setAcceptDrops(False)
        self.scene().focusItemChanged.connect(self._keep_popups_in_view, Qt.ConnectionType.QueuedConnection)
        content.show()

    def resizeEvent(self, event: object) -> None:
        least = self._content.minimumSizeHint()
        scale = min(magnification_for(self.width(), self.height()), self.width() / least.width())
        self.proxy.resize(self.width() / scale, self.height() / scale)
        self.setSceneRect(0, 0, self.width() / scale, self.height() / scale)
        self.setTransform(QTransform.fromScale(scale, scale))
        self._sharpening.close()
        for canvas in self._content.findChildren(Canvas):
            self._sharpening.enter_context(canvas.magnified(scale * self.devicePixelRatioF()))

    @property
    def has_popup(self) -> bool:
        """A menu or a list, which is magnified too, and so is no popup to the application."""
        return any(each.isVisible() for each in self.proxy.childItems())

    def _keep_popups_in_view(self) -> None:
        """Qt places them as if they were not magnified."""
        room = self.sceneRect()
        for each in self.scene().items(Qt.SortOrder.AscendingOrder):
            if each.parentItem() and each.isVisible():
                area = each.sceneBoundingRect()
                each.moveBy(min(room.right() - area.right(), 0), min(room.bottom() - area.bottom(), 0))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self.has_popup:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt takes this view to have the focus, and so passes over the shortcuts of the widget that really has it."""
        focused = self._content.focusWidget()
        for each in focused.findChildren(QShortcut) if focused and not self.has_popup else ():
            if each.context() in _NEAR_CONTEXTS and each.isEnabled() and QKeySequence(event.key()) in each.keys():  # noqa: SIM118
                return each.activated.emit()
        QCoreApplication.sendEvent(self.scene(), event)  # and not to the scroll bars: arrows may be a clicker's
        return None

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """It has nowhere to go."""

    def let_go(self) -> None:
        self._sharpening.close()
        self.proxy.setWidget(None)  # type: ignore[arg-type]


class Blank(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        window.installEventFilter(self)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False

    def paintEvent(self, event: object) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)

    def mousePressEvent(self, event: object) -> None:
        self.hide()


class Presenter(QObject):
    changed = Signal()

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._state = window, window.windowState()
        self.magnifier: Magnifier | None = None
        self.blank = Blank(window)
        window.session.closed.connect(self.stop)

    @property
    def is_presenting(self) -> bool:
        return self.magnifier is not None

    def start(self) -> None:
        window = self._window
        if self.magnifier is None:
            window.session.leaving.emit()  # a field hands in its text
            self._state, content = window.windowState(), window.content
            window.takeCentralWidget()
            content.layout().addWidget(window.status)  # type: ignore[union-attr]
            self.magnifier = Magnifier(content)
            window.setCentralWidget(self.magnifier)
            window.setWindowState(self._state | Qt.WindowState.WindowFullScreen)
            self.magnifier.setFocus()
            self._settle()

    def stop(self) -> None:
        window, magnifier = self._window, self.magnifier
        if magnifier is not None:
            self.magnifier = None
            self.blank.hide()
            magnifier.let_go()
            window.setCentralWidget(window.content)  # which deletes the magnifier
            window.setStatusBar(window.status)
            window.content.show()
            window.status.show()
            window.setWindowState(self._state)
            self._settle()

    def _settle(self) -> None:
        self.changed.emit()
        self._window.desk.panel.canvas.setFocus()

    def go_blank(self) -> None:
        self.blank.raise_()
        self.blank.show()
