"""The one OpenGL context. It draws off screen, and canvases copy its frames into the window.

An OpenGL widget would make Qt compose the whole window with OpenGL for every change of any control. In software
that costs several times what copying a frame does.
"""

from functools import cache

import numpy as np
from PySide6.QtGui import QOffscreenSurface, QOpenGLContext, QSurfaceFormat
from vispy import gloo
from vispy.gloo.context import FakeCanvas

import latticescope_shaders


class NoOpenGL(OSError):
    pass


@cache
def _context() -> tuple[QOpenGLContext, QOffscreenSurface, FakeCanvas]:
    context, surface = QOpenGLContext(), QOffscreenSurface()
    wanted = context.format()
    wanted.setOption(QSurfaceFormat.FormatOption.ResetNotification)  # or a driver's reset would only freeze the picture
    context.setFormat(wanted)
    surface.create()
    if not context.create():
        raise NoOpenGL("This display has no OpenGL. Install its graphics driver, or Mesa (libgl1-mesa-dri).")
    return context, surface, FakeCanvas()


def make_current() -> None:
    """Even if it is current, since this is when Qt asks the driver whether it has been lost."""
    context, surface, _ = _context()
    if not context.makeCurrent(surface):
        raise NoOpenGL("OpenGL has stopped. Save your work and start again.")


def describe() -> str:
    make_current()
    version, renderer = (gloo.gl.glGetParameter(name) for name in (gloo.gl.GL_VERSION, gloo.gl.GL_RENDERER))
    return f"OpenGL {version} on {renderer}"


@cache
def largest_side() -> int:
    """Of a frame. One beyond 8192 would take gigabytes, with its depth and its copies."""
    make_current()
    return min(gloo.gl.glGetParameter(gloo.gl.GL_MAX_TEXTURE_SIZE), 8192)


@cache
def largest_point() -> float:
    make_current()
    return float(gloo.gl.glGetParameter(gloo.gl.GL_ALIASED_POINT_SIZE_RANGE)[1])


def program(vertex: str, fragment: str) -> gloo.Program:
    return gloo.Program(latticescope_shaders.source(vertex), latticescope_shaders.source(fragment))


def texture() -> gloo.Texture2D:
    """An empty texture of bytes that is read without blending."""
    return gloo.Texture2D(np.zeros((1, 1, 4), np.uint8), interpolation="nearest")


class Frame:
    """Something to draw into. The shaders put the top of the picture in its first row."""

    def __init__(self, size: tuple[int, int], *, with_depth: bool = False) -> None:
        self.size, shape = size, size[::-1]
        self.colour = gloo.Texture2D((*shape, 4), interpolation="nearest")
        self.depth = (
            gloo.Texture2D((*shape, 1), format="depth_component", interpolation="nearest") if with_depth else None
        )
        self._buffer = gloo.FrameBuffer(self.colour, self.depth)

    def __enter__(self) -> None:
        make_current()
        self._buffer.activate()
        gloo.set_viewport(0, 0, *self.size)
        gloo.set_state(depth_test=self.depth is not None, blend=False, dither=False)

    def __exit__(self, *error: object) -> None:
        self._buffer.deactivate()

    def read(self) -> np.ndarray:
        """(height, width, 4) uint8."""
        with self:
            return self._buffer.read()[::-1]  # vispy turns it over
