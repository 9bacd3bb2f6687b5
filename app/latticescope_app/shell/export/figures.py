"""One shot as a PNG, an SVG or a PDF."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from PySide6.QtCore import QBuffer, QCoreApplication, QMarginsF, QPoint, QRect, QSizeF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from latticescope import io
from latticescope_app.shell.export.background import awaited
from latticescope_app.shell.export.formats import Progress, check_size
from latticescope_app.shell.export.shot import Shot
from latticescope_app.shell.snapshot import Tick, settle_or_raise
from latticescope_app.views.theme import TOKENS
from latticescope_app.views.tracing import Tracer

_DPI = 96  # as a browser takes a pixel to be
_EMBEDDED_RATIOS = 2, 4  # the least and the most pixels that a photo or a cloud gets for each logical one
_SVG = "http://www.w3.org/2000/svg"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_GROUP = f"{{{_SVG}}}g"
_DEFAULTS = {"fill-opacity": "1", "stroke-opacity": "1", "transform": "matrix(1,0,0,1,0,0)", "vector-effect": "none"}


def write_figure(shot: Shot, path: Path, progress: Progress, *, overwrite: bool) -> None:
    suffix, (least, most) = path.suffix.lower(), _EMBEDDED_RATIOS
    check_size(suffix, *shot.size.toTuple())
    shading, writing = partial(progress, "Drawing the picture", 0.1), partial(progress, f"Writing {path.name}", 0.6)
    _announce(shading)
    settle_or_raise(shot.window, shading)
    with io.replacing(path, overwrite=overwrite) as temporary, ThreadPoolExecutor(1, "export") as thread:
        with shot.focused(shot.scale if suffix == ".png" else min(max(shot.scale, least), most), shading):
            if shot.view != "explanation":
                shot.window.desk.panel.canvas.catch_up()
            _announce(partial(progress, "Drawing the figure", 0.35))
            if suffix == ".png":
                pixels = shot.pixels(awaited(thread.submit(shot.blank), shading))
                write: Callable[[], object] = partial(io.write_image, temporary, pixels[..., :3], overwrite=True)
            elif suffix == ".svg":
                write = partial(_write_tidily, temporary, _as_svg(shot))
            else:
                write = partial(temporary.write_bytes, _as_pdf(shot))
        awaited(thread.submit(write), writing)
        writing()


def _announce(report: Tick) -> None:
    """Only the interface thread can draw, so the progress is shown, and Cancel heard, before each long part."""
    report()
    QCoreApplication.processEvents()
    report()


def _as_pdf(shot: Shot) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(shot.window.session.workspace.title)
    writer.setCreator("LatticeScope")
    writer.setResolution(_DPI)
    points = (QSizeF(shot.size) * 72 / _DPI).toSize()  # Qt makes no page of a fraction of a point
    writer.setPageSize(QPageSize(points, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    with Tracer(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(*(points.toTuple()[axis] * _DPI / 72 / shot.size.toTuple()[axis] for axis in (0, 1)))
        shot.draw(painter)
    return bytes(buffer.data().data())


def _as_svg(shot: Shot) -> bytes:
    buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the other has no clipping
    generator.setOutputDevice(buffer)
    generator.setTitle(shot.window.session.workspace.title)
    generator.setDescription("Drawn by LatticeScope")
    generator.setResolution(_DPI)
    generator.setSize(shot.size)
    generator.setViewBox(QRect(QPoint(), shot.size))
    with Tracer(generator) as painter:
        shot.draw(painter)
    return bytes(buffer.data().data())


def _tidy(element: ElementTree.Element) -> None:
    """Qt opens two groups for each change of the painter, drawn with or not, and repeats all of its state."""
    children = [each for each in element if (len(each) or each.tag != _GROUP) and each.get("opacity") != "0"]
    element[:] = []
    for child in children:
        if len(element) and "clip-path" in child.attrib and child.attrib == element[-1].attrib:
            element[-1].extend(child)
        else:
            element.append(child)
    element.attrib.pop("font-family", None)
    if element.tag == _GROUP:  # a text has its own font
        unused, own = ("font-", "stroke-") if element.get("stroke") == "none" else "font-", element.attrib.items()
        element.attrib = {key: each for key, each in own if _DEFAULTS.get(key) != each and not key.startswith(unused)}


def _write_tidily(path: Path, svg: bytes) -> None:
    """At its size in pixels, and with fonts to fall back on."""
    root = ElementTree.fromstring(_NOT_XML.sub("\ufffd", svg.decode()))
    for element in reversed(list(root.iter())):  # children first
        _tidy(element)
    _, _, width, height = root.attrib["viewBox"].split()
    families = ", ".join(f"'{family}'" for family in TOKENS["fonts"])
    style = f"font-family: {families}, sans-serif; font-variant-numeric: tabular-nums"
    root.attrib.update(width=width, height=height, style=style)
    ElementTree.register_namespace("", _SVG)
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)
