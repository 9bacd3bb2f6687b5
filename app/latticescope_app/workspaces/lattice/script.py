"""A Lattice page as a script: the signal if the topic needs it, the point, and the topic's own numbers."""

import numpy as np

from latticescope import io
from latticescope.lattice.positions import MAX_DIMENSIONS
from latticescope.operators.images import colour_channels
from latticescope_app.document.page import Page
from latticescope_app.document.script import Code, Script
from latticescope_app.document.script_pieces import read_photo, sample_cloud
from latticescope_app.workspaces.lattice import settings
from latticescope_app.workspaces.lattice.signals import WIDTH, Signals

_GENERATED = {
    "curve": """
        places = (np.arange(240)[:, None] - 119.5) * 100 / 240
        clean = 0.28 + 0.14 * np.sin(places[:, 0] / 7) + 0.46 * (places[:, 0] > 5)
        values = np.random.default_rng(0).normal(clean, 0.04).clip(0, 1)
    """,
    "scatter": """
        rng = np.random.default_rng(0)
        places = rng.uniform(-50, 50, (900, 2)) * [1, 0.7]
        clean = 0.25 + places[:, 0] / 400 + 0.55 * (np.linalg.norm(places, axis=1) < 22)
        values = rng.normal(clean, 0.04).clip(0, 1)
    """,
    "portrait": """
        from latticescope.io import PHOTOS
        face = (PHOTOS["astronaut"]()[10:220, 120:330] / np.float32(255)).mean(2)
        across = (np.arange(70) - 34.5) * 100 / 70
        places = np.stack(np.meshgrid(across, -across), axis=-1).reshape(-1, 2)
        values = face.reshape(70, 3, 70, 3).mean((1, 3)).ravel().astype(float)
    """,
}
_BASIS = """
    from latticescope.lattice.basis import basis, embedding
    result = basis(2)  # B, which carries the integer grid onto the lattice
    print(result, embedding(2), sep="\\n")
"""
_LOCATED = """
    result = ls.locate([point])
    print("elevated", result.elevated[0], "rank", result.rank[0])
    print(result.vertices[0], result.weights[0], sep="\\n")
"""
_KERNEL = """
    from latticescope.lattice.response import impulse_response
    along = np.linspace(-4, 4, 129)
    offsets = np.stack(np.meshgrid(along, along[::-1]), axis=-1)
    result = impulse_response(point, point + offsets.reshape(-1, 2)).reshape(129, 129)
    gaussian = np.exp(-np.square(offsets).sum(2) / 2)
    print("at most", abs(result - gaussian).max(), "from a Gaussian")
"""
_FILTERED = """
    lattice = ls.Lattice(positions)
    result = lattice.filter(values)
    print(lattice.vertex_count, "vertices")
"""
_GRID = """
    low, high = positions.min(0) - 1.5, positions.max(0) + 1.5
    axes = (np.arange(*ends, (high - low).max() / 60) for ends in zip(low, high))
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
"""


def write(script: Script, page: Page, given: Signals) -> None:
    topic, parameters = page.view["topic"], page.parameters
    if topic == "Basis":
        return script.add(_BASIS)
    dimensions = {"Any d": int(parameters["dimensions"]), "Embedding": int(page.view["space"][-1])}.get(topic, 2)
    is_sample = page.probe is not None and not parameters[settings.FREE.name]
    if is_sample or topic in ("Signal", "Any d", "Convolution"):
        _signal(script, page, given)
        _positions(script, page, given, dimensions)
    if topic == "Convolution":
        return _convolve(script, page)
    if topic in ("Signal", "Any d"):
        script.add(_FILTERED)
    if is_sample:
        script.add("\npoint = positions[$probe]", probe=page.probe)
    else:
        point = [float(parameters[each.name]) for each in settings.COORDINATES[:dimensions]]
        script.add("\npoint = np.array($point)", point=point)
    if topic in ("Signal", "Any d"):
        return script.add("simplex = ls.locate([point])")
    return script.add(_KERNEL if topic == "Kernel" else _LOCATED)


def _signal(script: Script, page: Page, given: Signals) -> None:
    """As `places`, which span `WIDTH`, and `values`."""
    source = given.source
    if source.sample in _GENERATED:
        script.add(_GENERATED[source.sample])
    elif source.sample in io.CLOUDS or given.picture is None:
        sample_cloud(script, source, given.count)
        script.add(
            "low, high = xyz[:, :2].min(0), xyz[:, :2].max(0)\n"
            "places = (xyz[:, :2] - (low + high) / 2) * $width / ((high - low).max() or 1)\n"
            "values = (xyz[:, 2] - xyz[:, 2].min()) / (np.ptp(xyz[:, 2]) or 1)",
            width=WIDTH,
        )
    else:
        _scan_line(script, given, given.row_at(page.parameters["row"]))


def _scan_line(script: Script, given: Signals, row: int) -> None:
    source = given.source
    image = np.atleast_3d(io.read_image(source.path) if source.path else io.PHOTOS[source.sample]())
    down, across = (-(-side // kept) for side, kept in zip(image.shape, given.values.shape, strict=False))
    read_photo(script, source)
    if down * across > 1:
        script.add("image = image[::$down, ::$across]", down=down, across=across)
    if (colours := colour_channels(image)) < image.shape[2]:
        script.add("image = image[..., :$colours]", colours=colours)
    if source.path and not 0 <= (pixels := image[::down, ::across]).min() <= pixels.max() <= 1:
        script.add("image = (image - np.float64(image.min())) / (np.ptp(image.astype(float)) or 1)")
    script.add(
        "values = image[$row].mean(1).astype(float)\nplaces = (np.arange($count)[:, None] - $middle) * $width / $count",
        row=row,
        count=given.count,
        middle=(given.count - 1) / 2,
        width=WIDTH,
    )


def _positions(script: Script, page: Page, given: Signals, dimensions: int) -> None:
    script.add("\nsigma_space, sigma_value = $sigma_space, $sigma_value", **page.parameters)
    if (needed := dimensions - given.places.shape[1]) <= 0:
        return script.add("positions = places[:, :$dimensions] / sigma_space", dimensions=dimensions)
    own = Code("values[:, None]")
    if needed > 1:
        script.add("nearest, _ = ls.knn(places, $count)", count=(count := min(given.count, MAX_DIMENSIONS)))
        columns = f":{needed}" if needed <= count else f"np.arange({needed}).clip(0, {count - 1})"
        own = Code(f"values[nearest[:, {columns}]]")
    return script.add("positions = np.hstack([places / sigma_space, ($own - 0.5) / sigma_value])", own=own)


def _convolve(script: Script, page: Page) -> None:
    reach, is_onto_grid = int(page.parameters["reach"]), page.view["onto"] == "Grid"
    if is_onto_grid:
        script.add(_GRID)
    script.add(
        "\nweights = $weights\n"
        "layer = ls.LatticeConvolution(positions, at=$at, reach=$reach)\n"
        "result = layer(values, weights)  # a weight for each of layer.offsets\n"
        "print(result)",
        weights=[page.parameters[each.name] for each in settings.taps_within(reach)],
        at=Code("grid") if is_onto_grid else None,
        reach=reach,
    )
