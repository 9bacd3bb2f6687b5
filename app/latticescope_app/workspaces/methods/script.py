"""A Methods page as a script: each method's result on the points, or the race of the map's chosen square."""

from latticescope import io
from latticescope_app.document.page import Page
from latticescope_app.document.script import Script
from latticescope_app.document.script_pieces import read_photo, sample_cloud
from latticescope_app.workspaces.methods.scatter import Scatter
from latticescope_app.workspaces.methods.settings import NAMES, method_in
from latticescope_app.workspaces.methods.winners import DECIBELS, PATCH, SIDE, SIGMA_PATCH
from latticescope_app.workspaces.methods.workspace import shows_map

_GENERATED = {
    "even": "rng = np.random.default_rng(4)\nplaces = rng.random((600, 2)) * [100, 50]",
    "clumps": """
        rng = np.random.default_rng(4)
        turn = rng.uniform(0.3, 4.4, 250)
        arc = np.column_stack([68 + 26 * np.sin(turn), 28 + 17 * np.cos(turn)]) + rng.normal(0, 2.2, (250, 2))
        clumps = [((17, 33), (6.5, 4.5), 170), ((67, 31), (4.5, 3.5), 100)]
        clumps += [((20, 12), (8, 2), 60), ((44, 43), (6, 2), 20)]
        places = np.vstack([arc, *(rng.normal(centre, spread, (count, 2)) for centre, spread, count in clumps)])
    """,
}
_SCAN_LINE = """\
    line = image[len(image) // 2, :: -(-image.shape[1] // 600), : 3 if image.shape[2] > 2 else 1]
    values = line.mean(1, dtype=float)
    places = np.column_stack([np.linspace(0, 1, len(line)), (values - values.min()) / (np.ptp(values) or 1)])
    places *= [92, 42]
"""
_COMPARED = """
    # Fit the points to a picture of 100 × 50, and the values to 0..1.
    low, high = places.min(0), places.max(0)
    places = (places - (low + high) / 2) / (((high - low) / [92, 42]).max() or 1) + [50, 25]
    values = (values - values.min()) / (np.ptp(values) or 1)

    from latticescope.metrics import psnr
    positions = places / $sigma
    weights = np.exp(-np.square(positions[:, None] - positions).sum(2) / 2)
    truth, result = weights @ values / weights.sum(1), {}
    for method in $methods:  # "auto" takes $chosen
        result[method] = ls.gauss_transform(positions, values, method=method, effort=$effort)
        print(f"{method}: {psnr(result[method], truth):.1f} dB")
"""
_PHOTO = """
    from latticescope.io import PHOTOS
    photo = (PHOTOS["astronaut"]() / np.float32(255)).reshape($side, 2, $side, 2, 3).mean((1, 3))
"""
_PATCHES = """\
    padded = np.pad(photo, [($margin, $margin), ($margin, $margin), (0, 0)], "reflect")
    patches = np.lib.stride_tricks.sliding_window_view(padded, ($patch, $patch), (0, 1))
    patches = patches.reshape($side**2, -1) / ($patch * $sigma)
    patches -= patches.mean(0)
    axes = np.linalg.eigh(np.cov(patches[::7].T)).eigenvectors[:, ::-1].astype(np.float32)
    rows, columns = np.indices(($side, $side)).reshape(2, -1) / $size
    positions = np.column_stack([columns, rows, patches @ axes[:, :$components]]).astype(np.float32)
"""
_RACE = """
    from latticescope.gauss.race import race, warm_up
    # The times are this computer's, and differ from run to run.
    warm_up()
    result = race(positions, photo.reshape(-1, 3), decibels=$decibels)
    print(*result, sep="\\n")
"""


def write(script: Script, page: Page, given: Scatter) -> None:
    if shows_map(page):
        return _race(script, *map(int, page.view["cell"]))
    source = given.source
    if source.sample in _GENERATED:
        script.add(_GENERATED[source.sample])
        script.add("values = np.sin(places[:, 0] / 14) + np.cos(places[:, 1] / 11) + rng.normal(0, 0.4, len(places))")
    elif source.sample in io.CLOUDS or (source.path and io.is_cloud(source.path)):
        sample_cloud(script, source, given.count)
        script.add("places, values = xyz[:, :2], xyz[:, 2]")
    else:
        read_photo(script, source)
        script.add(_SCAN_LINE)
    methods = [alone] if (alone := method_in(page.view)) else list(NAMES)
    return script.add(_COMPARED, methods=methods, chosen=script.outcome.comparison.chosen, **page.parameters)


def _race(script: Script, dimensions: int, size: int) -> None:
    script.add(_PHOTO, side=SIDE)
    if dimensions == 1:
        script.add("positions = np.arange($side**2)[:, None] / $size", side=SIDE, size=size)
    else:
        sizes = {"side": SIDE, "patch": PATCH, "margin": PATCH // 2, "components": dimensions - 2}
        script.add(_PATCHES, sigma=SIGMA_PATCH, size=size, **sizes)
    script.add(_RACE, decibels=DECIBELS)
