"""The window: a tab for each workspace, with one document behind them all."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, QSignalBlocker, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow, QSizePolicy, QStackedWidget, QTabBar, QWidget

from latticescope_app.shell.clicker import ARROWS, Clicker
from latticescope_app.shell.desk import Desk
from latticescope_app.shell.filing import Filing
from latticescope_app.shell.lectern import Lectern
from latticescope_app.shell.menus import menu_bar
from latticescope_app.shell.player import Player
from latticescope_app.shell.presenting import Presenter
from latticescope_app.shell.recovery import Recovery
from latticescope_app.shell.session import Session
from latticescope_app.shell.status import Status
from latticescope_app.shell.teach_menu import add_teach_menu
from latticescope_app.shell.teaching import Teaching
from latticescope_app.views.controls import button, column, holding, label, row
from latticescope_app.views.theme import PADDING, Theme, font, icon
from latticescope_app.workspaces import workspaces


class Window(QMainWindow):
    def __init__(
        self, settings: QSettings, workspace: str = "filter", pause: Callable[[], object] = lambda: None
    ) -> None:
        """pause: called between the steps of building, for a window that is made while another is in use."""
        QApplication.setFont(font())  # first, as a styled widget keeps the features of the font that it was made with
        super().__init__()
        self._settings, self._has_panels, self._notice = settings, True, ""
        self.session = Session(workspace, self)
        self.player, home = Player(self.session), Path(settings.fileName()).absolute().parent
        self.filing = Filing(self, self.session, self.player, settings)
        self.recovery = Recovery(self, self.session, self.filing, home / "unsaved")
        self.lectern = Lectern(self, self.session, self.filing, home / "lectures")
        self.status = Status(self.session)
        self.desks: dict[str, Desk] = {}
        for name, each in workspaces().items():
            self.desks[name] = Desk(each, self.session, self.filing)
            pause()
        self.tabs, self._stack = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.message = label(wraps=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.presenter = Presenter(self)
        self.teaching = Teaching(self)
        self._clicker = Clicker(self)
        self._lay_out()
        for name, desk in self.desks.items():  # last, as Qt styles them all again for each new ancestor
            self.tabs.addTab(workspaces()[name].title)
            self._stack.addWidget(desk)
            pause()
        self._connect()
        self.show_theme("light" if settings.value("theme") == "light" else "dark")
        self._show_title()
        pause()
        self._show_page()

    @property
    def desk(self) -> Desk:
        return self.desks[self.session.document.workspace]

    def focusWidget(self) -> QWidget:
        """Also while the content is magnified, and so is a window of its own."""
        return self.content.focusWidget() if self.presenter.is_presenting else super().focusWidget()

    def start(self, files: Sequence[Path] = ()) -> None:
        """Open these files, or else the first sample, which also stands in if none can be read."""
        for path in files:
            self.filing.open(path)
        if self.session.files.is_busy:
            self.session.files.drained.connect(self.session.catch_up, Qt.ConnectionType.SingleShotConnection)
        else:
            self.session.catch_up()

    def look_for_unsaved_work(self) -> None:
        if not self.recovery.offer():
            self.status.say("No crash has left any unsaved work")

    def _lay_out(self) -> None:
        dismiss = button("Dismiss", lambda: self.banner.hide())
        dismiss.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.banner = holding(row(self.message, dismiss), "banner", 8)
        self.banner.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.menus = menu_bar(self)
        self.menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        add_teach_menu(self)
        top = holding(row(self.tabs, None, self.menus, self.teaching.button), "tabs")
        top.setContentsMargins(0, 0, PADDING, 1)
        bars = self.teaching.caption, self.teaching.editor
        self.content = holding(column(top, self.banner, self._stack, *bars, spacing=0), "content")
        self.setCentralWidget(self.content)
        self.banner.hide()
        self.setStatusBar(self.status)
        self.setWindowIcon(icon("app"))
        self.setAcceptDrops(True)
        self.resize(1280, 720)

    def _connect(self) -> None:
        session = self.session
        self.tabs.currentChanged.connect(lambda place: session.switch_to(list(self.desks)[place]))
        session.input_changed.connect(lambda: self.desk.show_input())
        session.page_changed.connect(self._show_page)
        session.outcome_changed.connect(lambda: self.desk.panel.show_outcome(session.shown.outcome))
        session.explanation_changed.connect(lambda: self.desk.panel.show_explanation(session.shown.explanation))
        session.failed.connect(self._show_message)
        session.moved_on.connect(self.banner.hide)
        session.history.own_stack.cleanChanged.connect(self._show_title)
        self.player.moved.connect(self._show_title)
        self.lectern.changed.connect(self._show_title)
        self.filing.noticed.connect(self._show_notice)
        self.filing.path_changed.connect(self._show_title)
        self.filing.said.connect(self.status.say)
        self.filing.said.connect(self.banner.hide)

    def _show_page(self) -> None:
        desk = self.desk
        field = self.focusWidget()
        if isinstance(field, QLineEdit) and self._stack.isAncestorOf(field) and not desk.isAncestorOf(field):
            with QSignalBlocker(field):  # or it would hand its text to a page that is not its own
                field.clearFocus()
        self.tabs.blockSignals(True)
        self.tabs.setCurrentIndex(self._stack.indexOf(desk))
        self.tabs.blockSignals(False)
        for each in self.desks.values():  # a drag may outlast its tab, when a file that was opening takes the front
            each.setEnabled(each is desk)
        self._stack.setCurrentWidget(desk)
        was_usable = desk.panel.canvas.isEnabled()
        desk.show_page()
        if desk.panel.canvas.isEnabled() and not was_usable:
            desk.panel.canvas.setFocus()

    def _show_title(self) -> None:
        name = self.filing.path.name if self.filing.path else "Untitled"
        name = self.player.lesson.title if self.player.lesson else name
        name = name.replace("[*]", "[*][*]")  # Qt's place for the mark of unsaved work
        self.setWindowTitle(f"{name}[*] — LatticeScope")
        self.setWindowModified(not (self.session.history.own_stack.isClean() and self.lectern.is_saved))

    def _show_message(self, message: str) -> None:
        """Under any notice that is showing, as that is not repeated."""
        self._notice = "" if self.banner.isHidden() else self._notice
        self.message.setText(f"{self._notice}\n{message}".strip())
        self.banner.show()

    def _show_notice(self, notice: str) -> None:
        self._notice = notice
        self.message.setText(notice)
        self.banner.show()

    def show_theme(self, name: str) -> None:
        self.theme, application = Theme(name), QApplication.instance()
        assert isinstance(application, QApplication)
        self.theme.apply(application)
        for desk in self.desks.values():
            desk.show_theme(self.theme)

    def toggle_theme(self) -> None:
        self.show_theme("light" if self.theme.name == "dark" else "dark")
        self._settings.setValue("theme", self.theme.name)

    def toggle_panels(self) -> None:
        self._has_panels = not self._has_panels
        for desk in self.desks.values():
            desk.show_panels(self._has_panels)

    def fit(self) -> None:
        if self.session.is_ready:
            fresh = self.session.workspace.new_page(self.session.shown.given, None).view
            self.session.look(**{key: fresh[key] for key in self.session.workspace.framing})

    def release(self) -> None:
        """Esc puts a message away first, then ends presenting, and otherwise releases the probe."""
        if self.banner.isVisible():
            self.banner.hide()
        elif self.presenter.is_presenting:
            self.presenter.stop()
        elif self.session.is_ready and self.desk.panel.canvas.can_release:
            self.session.pin(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter ends typing, and gives the keys back to the canvas. Space is the canvas's unless a control wants it."""
        canvas = self.desk.panel.canvas
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            canvas.setFocus()
        elif event.key() == Qt.Key.Key_Space and not canvas.hasFocus():
            canvas.setFocus()
            canvas.event(event)
        elif event.key() in ARROWS and self.player.lesson:  # no control has wanted it
            self.teaching.go(ARROWS[event.key()])
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: object) -> None:
        self.windowHandle().installEventFilter(self._clicker)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.filing.open(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.filing.may_close() and self.lectern.may_discard())
        if event.isAccepted():
            self.recovery.give_up()
            self.lectern.give_up()
            self.session.close()
