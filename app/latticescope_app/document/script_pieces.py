"""What the scripts of several workspaces share: reading inputs, strokes, and saving."""

import base64
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from latticescope.points.classes import PointClass
from latticescope_app.document.page import Source
from latticescope_app.document.script import Code, Script, keywords, literal
from latticescope_app.document.strokes import Strokes

_MOST_LISTED = 10  # indices


def read_photo(script: Script, source: Source, name: str = "image") -> None:
    """As (H, W, C) float32."""
    if source.path:
        script.add("$name = np.atleast_3d(ls.read_image($path))", name=Code(name), path=source.path)
    else:
        script.add("from latticescope.io import PHOTOS")
        script.add("$name = PHOTOS[$sample]() / np.float32(255)", name=Code(name), sample=source.sample)


def read_cloud(script: Script, source: Source) -> None:
    """As `cloud`."""
    if source.columns:
        script.add("cloud = ls.read_cloud($path, columns=$columns)", path=source.path, columns=list(source.columns))
    elif source.path:
        script.add("cloud = ls.read_cloud($path)", path=source.path)
    else:
        script.add("from latticescope.io import CLOUDS\ncloud = CLOUDS[$sample]()", sample=source.sample)


def sample_cloud(script: Script, source: Source, count: int) -> None:
    """As `xyz`: so many of a cloud's finite points, at random."""
    read_cloud(script, source)
    script.add("xyz = cloud.xyz[np.isfinite(cloud.xyz).all(1)]")
    script.add("xyz = xyz[np.random.default_rng(0).choice(len(xyz), $count, replace=False)]", count=count)


def paint(script: Script, name: str, size: Code, strokes: Strokes, classes: Iterable[PointClass]) -> None:
    """An array of class numbers, with 0 where nothing is painted."""
    painted = [(each, indices) for each in classes if len(indices := strokes.of(each.number))]
    if not script.has("unpack") and any(len(indices) > _MOST_LISTED for _, indices in painted):
        script.add("""
            import base64, zlib
            # Indices are kept as their compressed differences.
            unpack = lambda text: np.frombuffer(zlib.decompress(base64.b64decode(text)), "<u4").cumsum()
        """)
    script.add("\n$name = np.zeros($size, int)", name=Code(name), size=size)
    for each, indices in painted:
        script.add("# $title", title=each.name)
        script.add("$name.flat[$indices] = $number", name=Code(name), indices=_packed(indices), number=each.number)


def _packed(indices: np.ndarray) -> Code:
    if len(indices) <= _MOST_LISTED:
        return Code(literal(indices))
    steps = np.diff(indices, prepend=0).astype("<u4")
    return Code(f'unpack("{base64.b64encode(zlib.compress(steps.tobytes())).decode()}")')


def save(script: Script, writer: str, value: str, ending: str, **options: object) -> None:
    """Into the working folder, under the input's name with this ending."""
    name = Path(script.page.source.label).stem + ending
    arguments = Code(", ".join(filter(None, [literal(name), value, keywords(options)])))
    script.add(f"\n# This refuses to replace a file.\nls.{writer}($arguments)", arguments=arguments)
