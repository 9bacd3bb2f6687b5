"""A batch command in a process of its own, followed by the lines that it prints."""

import re
import sys

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Signal

_PROGRESS = re.compile(r"\[(\d+)/(\d+)\] ")
_GRACE_MS = 3000


class BatchRun(QObject):
    progressed = Signal(int, int)  # files done, of how many
    warned = Signal(str)
    ended = Signal(str)  # with the tally, if it got that far

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tally, self._partial = "", [b"", b""]
        self._process = QProcess(self)
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert("PYTHONIOENCODING", "utf-8")
        self._process.setProcessEnvironment(environment)
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.readyReadStandardError.connect(self._read)
        self._process.finished.connect(self._end)
        self._process.errorOccurred.connect(self._hear_error)

    @property
    def is_running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def start(self, words: list[str]) -> None:
        self._tally, self._partial = "", [b"", b""]
        self._process.start(sys.executable, ["-P", "-m", "latticescope_app", *words])

    def stop(self) -> None:
        """A batch loses nothing by being killed."""
        self._process.kill()
        self._process.waitForFinished(_GRACE_MS)

    def _read(self) -> None:
        for line in self._lines(0, bytes(self._process.readAllStandardOutput().data())):
            if found := _PROGRESS.match(line):
                self.progressed.emit(int(found[1]), int(found[2]))
            self._tally = "" if found else line
        for line in self._lines(1, bytes(self._process.readAllStandardError().data())):
            self.warned.emit(line.removeprefix("latticescope: "))

    def _lines(self, channel: int, news: bytes) -> list[str]:
        *whole, self._partial[channel] = (self._partial[channel] + news).split(b"\n")
        return [each.decode(errors="replace").rstrip() for each in whole]

    def _end(self) -> None:
        self._read()
        self.ended.emit(self._tally)

    def _hear_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.warned.emit(self._process.errorString())
            self._end()
