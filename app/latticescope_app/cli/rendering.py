"""`latticescope render`, once there is a display: pose a window that is not on screen, and export it."""

from argparse import Namespace
from pathlib import Path

from PySide6.QtCore import QSize, Qt

from latticescope import io
from latticescope.operators import report
from latticescope_app.cli.arguments import UsageError
from latticescope_app.cli.overrides import overridden, split_settings
from latticescope_app.cli.progress import progress_bar
from latticescope_app.cli.render import SCRIPT
from latticescope_app.document.lectures import SUFFIX as LECTURE_SUFFIX
from latticescope_app.document.lessons import SUFFIX as LESSON_SUFFIX
from latticescope_app.document.lessons import lesson_path, lessons
from latticescope_app.document.overrides import with_settings
from latticescope_app.document.script import script_of
from latticescope_app.shell.application import application
from latticescope_app.shell.export.clips import write_clip
from latticescope_app.shell.export.figures import write_figure
from latticescope_app.shell.export.formats import CLIPS, RATE
from latticescope_app.shell.export.motions import Stages, Sweep, parameters_of, sliders_of
from latticescope_app.shell.export.shot import Shot, extent_of, lay_out
from latticescope_app.shell.snapshot import settle_or_raise, unseen_window
from latticescope_app.shell.window import Window
from latticescope_app.workspaces import workspaces

_LEAST_WINDOW_PX = 480  # a side that the window can be laid out in


def render(arguments: Namespace, size: tuple[int, ...]) -> None:
    path, settings = arguments.output, split_settings(arguments.set)
    io.check_writable(path, arguments.overwrite)
    file, view = _file_named(arguments), arguments.view or ("window" if path.suffix.lower() == ".png" else "both")
    application()
    with progress_bar("Rendering"), unseen_window("filter" if file else arguments.what, arguments.theme) as window:
        window.session.assesses = view == "window"  # whose status bar shows the quality
        _pose(window, file, arguments, settings)
        if path.suffix.lower() == SCRIPT:
            _write_script(window, path, arguments.overwrite)
            return
        if (outcome := window.session.shown.outcome) and outcome.lack:
            raise OSError(outcome.lack)
        shot = _framed(window, view, size, arguments.scale)
        if path.suffix.lower() in CLIPS:
            first = next(map(Sweep.across, sliders_of(window)), None)
            motion = _sweep(window, arguments.sweep) if arguments.sweep else Stages(otherwise=first)
            rate = arguments.fps or RATE
            write_clip(shot, motion, path, report, seconds=arguments.seconds, rate=rate, overwrite=arguments.overwrite)
        else:
            write_figure(shot, path, report, overwrite=arguments.overwrite)


def _file_named(arguments: Namespace) -> Path | None:
    """None for a workspace. A lesson may have the name of one, and is then meant if a step is."""
    what = arguments.what
    if what in workspaces() and arguments.step is None:
        return None
    if what in lessons():
        return lesson_path(what)
    if what not in workspaces() and not Path(what).exists():
        raise OSError(f"There is no file {what}, and no such workspace. The workspaces are {', '.join(workspaces())}.")
    if arguments.step is not None and Path(what).suffix.lower() not in (LESSON_SUFFIX, LECTURE_SUFFIX):
        raise UsageError(f"--step is for a lesson or a lecture, and {what} is neither.")
    return Path(what)


def _pose(window: Window, file: Path | None, arguments: Namespace, settings: dict[str, str]) -> None:
    session = window.session
    for lane in session.lanes:
        lane.progressed.connect(report, Qt.ConnectionType.QueuedConnection)
    window.start([file] if file else [])
    window.show()
    settle_or_raise(window)
    if arguments.step and (lesson := window.player.lesson):
        if arguments.step > len(lesson.steps):
            raise UsageError(f"--step must be from 1 to {len(lesson.steps)} in {lesson.title}, not {arguments.step}.")
        window.teaching.play(lesson, arguments.step - 1)
        settle_or_raise(window)
    if arguments.input:
        window.filing.open_input(session.workspace, session.workspace.source_named(arguments.input))
        settle_or_raise(window)
    if settings and session.shown.given:
        page = overridden(settings, session.workspace, session.page, session.shown.given)
        session.history.set(session.document.with_page(session.workspace.name, page))
        settle_or_raise(window)
    for lane in session.lanes:
        lane.progressed.disconnect(report)


def _write_script(window: Window, path: Path, overwrite: bool) -> None:
    session, archive = window.session, window.lectern.archive_of(window.session.page)
    if (given := session.shown.given) is None:
        raise OSError(f"Cannot write {path}: {session.page.source.label} is not loaded.")
    text = script_of(session.workspace, session.page, given, session.stages, session.shown.outcome, archive)
    with io.replacing(path, overwrite=overwrite) as temporary:
        temporary.write_text(text, encoding="utf-8")


def _framed(window: Window, view: str, size: tuple[int, ...], scale: float | None) -> Shot:
    """The view takes the shape of `size`, with no less room than it has in the usual window."""
    usual = extent_of(window, view)
    width = size[0] if size else round(usual.width() * (scale or 1))
    height = size[1] if len(size) == 2 else round(width * usual.height() / usual.width())
    if scale is None:
        scale = min(width / usual.width(), height / usual.height())
        if view == "window" and min(width, height) >= _LEAST_WINDOW_PX:
            scale = max(scale, 1)
    lay_out(window, view, QSize(round(width / scale), round(height / scale)))
    settle_or_raise(window)
    ratio = window.devicePixelRatioF()
    return Shot.of(window, view, round(width * ratio), round(height * ratio))


def _sweep(window: Window, text: str) -> Sweep:
    session, (key, _, ends) = window.session, text.partition("=")
    name, page, workspace = key.strip().replace("-", "_"), session.page, session.workspace
    parameter, showing = parameters_of(window).get(name), [each.name for each in sliders_of(window)]
    is_hidden = name not in showing and any(each.name == name for each in workspace.sliders)
    if is_hidden or not (parameter or isinstance(page.view.get(name), int | float | list)):
        sliders = f"Its sliders are {', '.join(showing)}." if showing else "It has no sliders."
        raise UsageError(f"--sweep cannot move {name} in this view of {workspace.title}. {sliders}")
    if parameter and not ends:
        return Sweep.across(parameter)
    if ends.count(":") != 1 or session.shown.given is None:
        raise UsageError(f"--sweep must be like {name}=FROM:TO, not {text!r}.")
    first, last = (end.strip() for end in ends.split(":"))
    try:
        if parameter:
            return Sweep(name, parameter.parse(first), parameter.parse(last))
        pages = [with_settings({name: end}, workspace, page, session.shown.given) for end in (first, last)]
    except ValueError as error:
        raise UsageError(f"--sweep {error}") from None
    return Sweep(name, *(each.view[name] for each in pages))
