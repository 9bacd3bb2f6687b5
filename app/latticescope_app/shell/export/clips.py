"""A motion as a GIF or an MP4. Each frame is encoded while the next is drawn, and none is kept."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QSize

from latticescope import io
from latticescope_app.shell.export.background import awaited
from latticescope_app.shell.export.formats import RATE, Progress, check_format, check_size
from latticescope_app.shell.export.gif import gif_encoder
from latticescope_app.shell.export.motions import Motion
from latticescope_app.shell.export.mp4 import mp4_encoder
from latticescope_app.shell.export.shot import Shot


def write_clip(
    shot: Shot,
    motion: Motion,
    path: Path,
    progress: Progress,
    *,
    seconds: float | None = None,
    rate: int = RATE,
    overwrite: bool,
) -> None:
    """The shot's window must be one that is not on screen, since its page is changed."""
    suffix, done = path.suffix.lower(), 0.0
    check_format(suffix)
    check_size(suffix, *shot.size.toTuple())
    if suffix == ".mp4":  # players want even sides
        shot = replace(shot, size=QSize(*(side + side % 2 for side in shot.size.toTuple())))
    shot.window.session.assesses = False
    shot.window.setUpdatesEnabled(False)  # or Qt would draw each frame too

    def tick() -> None:
        progress(f"Recording {path.name}", done)

    with (
        io.replacing(path, overwrite=overwrite) as temporary,
        (gif_encoder if suffix == ".gif" else mp4_encoder)(temporary, shot.size.toTuple(), rate) as add,
        ThreadPoolExecutor(1, "export") as thread,
        shot.focused(shot.scale, tick),
    ):
        encoding: Future[None] = thread.submit(lambda: None)
        for cue in motion.cues(shot.window, seconds, rate, tick):
            done, pixels = cue.done, shot.pixels()
            awaited(encoding, tick)
            encoding = thread.submit(add, pixels, cue.frames)
            QCoreApplication.processEvents()
            tick()
        awaited(encoding, tick)
