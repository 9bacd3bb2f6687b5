"""What moves in a clip: a workspace's stages, or a slider. Time is counted in frames, and never read from a clock."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QScrollArea

from latticescope.operators import Parameter
from latticescope_app.shell.snapshot import Tick, settle_or_raise
from latticescope_app.shell.stages import stage_key
from latticescope_app.shell.window import Window
from latticescope_app.views.slider import ParameterSlider

_SWEEP_SECONDS = 4
_STAGE_SECONDS, _LONGEST_SECONDS = 1.6, 24  # many stages share the longest
_GLIDE_SHARE, _LONGEST_GLIDE_SECONDS = 0.35, 0.8
_REST_SHARE = 0.1  # of a sweep, at each of its ends
_MOST_STAGES = 2000


class Cue(NamedTuple):
    """The window is ready to be drawn, and stays so for some frames."""

    frames: int
    done: float  # the fraction of the clip before it


class Motion(Protocol):
    def cues(self, window: Window, seconds: float | None, rate: int, tick: Tick) -> Iterator[Cue]:
        """Take a window that is not on screen through the clip, at `rate` frames a second."""


@dataclass(frozen=True)
class Stages:
    """Whatever → steps through, unless the panel lists its `stages`, as entries of the view."""

    otherwise: Motion | None = None  # for a view that has none

    def cues(self, window: Window, seconds: float | None, rate: int, tick: Tick) -> Iterator[Cue]:
        panel = window.desk.panel
        stages = panel.stages() if hasattr(panel, "stages") else _stepped_through(window, tick)
        if len(stages) > 1:
            return self._played(window, stages, seconds, rate, tick)
        if self.otherwise is None:
            title = window.session.workspace.title
            raise ValueError(f"This view of {title} has no stages to play. Choose something to sweep.")
        return self.otherwise.cues(window, seconds, rate, tick)

    def _played(
        self, window: Window, stages: Sequence[Mapping[str, Any]], seconds: float | None, rate: int, tick: Tick
    ) -> Iterator[Cue]:
        canvas = window.desk.panel.canvas
        seconds = seconds or min(_STAGE_SECONDS * len(stages), _LONGEST_SECONDS)
        for place, (stage, frames) in enumerate(zip(stages, _shared(seconds * rate, len(stages)), strict=True)):
            window.session.look(**stage)
            settle_or_raise(window, tick)
            glides = place > 0 and canvas.hold(1)
            gliding = glides * int(min(_GLIDE_SHARE * frames, _LONGEST_GLIDE_SECONDS * rate))
            for frame in range(gliding):
                canvas.hold((frame + 1) / (gliding + 1))
                yield Cue(1, (place + frame / (gliding + 1)) / len(stages))
            canvas.hold(1)
            yield Cue(frames - gliding, (place + gliding / (gliding + 1)) / len(stages))


def can_step(window: Window) -> bool:
    return hasattr(window.desk.panel, "stages") or bool(stage_key(window.desk.panel.canvas, 1))


def _stepped_through(window: Window, tick: Tick) -> list[Mapping[str, Any]]:
    """The views from the first stage to the last, or all round stages that go in a circle."""

    def walk(by: int) -> list[Mapping[str, Any]]:
        views, press = [window.session.page.view], stage_key(window.desk.panel.canvas, by)
        while press and len(views) < _MOST_STAGES:
            press()
            settle_or_raise(window, tick)
            tick()
            if window.session.page.view in views:
                break
            views.append(window.session.page.view)
        return views

    walk(-1)
    return walk(1)


@dataclass(frozen=True)
class Sweep:
    """A parameter along its own scale, or else a number or a list of numbers of the view, evenly."""

    name: str
    first: Any
    last: Any

    @classmethod
    def across(cls, parameter: Parameter) -> Self:
        return cls(parameter.name, parameter.check(parameter.low), parameter.check(parameter.high))

    def cues(self, window: Window, seconds: float | None, rate: int, tick: Tick) -> Iterator[Cue]:
        session, frames = window.session, max(round((seconds or _SWEEP_SECONDS) * rate), 2)
        parameter, rest = parameters_of(window).get(self.name), round(_REST_SHARE * frames)
        shares = np.pad(np.linspace(0, 1, frames - 2 * rest), rest, "edge").tolist()
        values = [self._at(share, parameter) for share in shares]
        starts = [frame for frame in range(frames) if frame == 0 or values[frame] != values[frame - 1]]
        for start, stop in zip(starts, [*starts[1:], frames], strict=True):
            if slider := _sliders(window).get(self.name):  # which knows where in the page its value belongs
                slider.changed.emit(values[start], None)
            elif parameter:
                session.edit("Sweep", parameters={**session.page.parameters, self.name: values[start]})
            else:
                session.look(**{self.name: values[start]})
            settle_or_raise(window, tick)
            yield Cue(stop - start, start / frames)

    def _at(self, share: float, parameter: Parameter | None) -> Any:
        first, last = self.first, self.last
        if share in (0, 1):
            return last if share else first
        if parameter is None:
            between = np.add(first, share * np.subtract(last, first))
            return round(between) if isinstance(first, int) else between.tolist()
        if parameter.scale == "integer":  # the ends last as long as the rest
            return round(first + np.sign(last - first) * int(share * (abs(last - first) + 1)))
        value = first * (last / first) ** share if parameter.scale == "log" else first + (last - first) * share
        return min(max(float(f"{value:.4g}"), min(first, last)), max(first, last))


def parameters_of(window: Window) -> dict[str, Parameter]:
    """By name. Those that are showing have the ends that suit the input."""
    return {each.name: each for each in (*window.session.workspace.operator.parameters, *sliders_of(window))}


def sliders_of(window: Window) -> list[Parameter]:
    return [each.parameter for each in _sliders(window).values()]


def _sliders(window: Window) -> dict[str, ParameterSlider]:
    """By name, those that are showing or would be with the panels, from the top down."""
    panels = [panel for each in window.desk.findChildren(QScrollArea) if (panel := each.widget())]
    found = [each for panel in panels for each in panel.findChildren(ParameterSlider) if each.isVisibleTo(panel)]
    return {each.parameter.name: each for each in sorted(found, key=lambda each: each.mapTo(window.desk, QPoint()).y())}


def _shared(frames: float, count: int) -> list[int]:
    """As evenly as whole frames allow, and one at least for each."""
    return [int(each) for each in np.diff(np.linspace(0, max(frames, count), count + 1).round())]
