"""A Kernels page as a script. `result` has each kernel's inputs and their weights, at the pinned place."""

from latticescope.networks.tiles import TILE_NODES
from latticescope.points.overhead import PIXEL
from latticescope_app.document.page import Page
from latticescope_app.document.script import Script
from latticescope_app.document.script_pieces import read_cloud
from latticescope_app.workspaces.kernels.site import MODEL, Site
from latticescope_app.workspaces.kernels.weighing import PATCH

_MIDDLE = """\
    from latticescope.networks.relabel import withheld_of
    from latticescope.points.units import metres_per_unit
    xyz = cloud.cartesian * metres_per_unit(cloud)
    is_within = ((xyz[:, :2] >= $low) & (xyz[:, :2] <= $high)).all(1)
    rows = np.flatnonzero(is_within & np.isfinite(xyz).all(1) & ~withheld_of(cloud))
    rgb = None if cloud.rgb is None else cloud.rgb[rows]
    cloud = ls.Cloud(xyz[rows], rgb, {name: each[rows] for name, each in cloud.fields.items()})
"""
_UNCOLOURED = """\
    from latticescope.networks.features import image_channels, shown_colours
    from latticescope.networks.nodes import survey_of
    survey = survey_of(cloud, model.description)
    colours = survey.to_points(shown_colours(image_channels(survey.nodes)))
"""
_KERNELS = """\
    from latticescope.points.overhead import overhead_image
    image, points = overhead_image(cloud.xyz, colours)
    (height, width), index, result = image.shape[:2], $index, {}
    row, column = divmod(index, width)

    from latticescope import filters
    probe = filters.BILATERAL.probe(image, index, sigma_space=$pixels, sigma_color=$sigma_color, method="lattice")
    result["Bilateral"] = probe.sources, probe.weights

    from latticescope.convolution.stacks import Layer
    from latticescope.convolution.usage import trace
    stack = [Layer(rate=$rate)] * $layers
    paths = np.outer(trace(stack, height, row)[0].counts, trace(stack, width, column)[0].counts).ravel()
    result["Dilated"] = np.flatnonzero(paths), paths[paths > 0] / 9 ** len(stack)

    from latticescope.coding import learn_codebook
    padded = np.pad(image, [($margin, $margin), ($margin, $margin), (0, 0)], "edge")
    patches = np.lib.stride_tricks.sliding_window_view(padded, ($patch, $patch, 3))[:, :, 0]
    pixels = np.arange(height * width).reshape(height, width)[::4, ::4].ravel()
    some = patches[::4, ::4].reshape(len(pixels), -1)
    centres = learn_codebook(some, min(256, len(some)), rounds=6)
    atoms = np.unique(ls.encode(centres, some, "vq").indices)  # the real patch nearest to each
    code = ls.encode(patches[row, column].reshape(1, -1), some[atoms], "llc", neighbours=$neighbours)
    result["LLC"] = pixels[atoms][code.indices], code.data

    from latticescope.networks import Inspection
    look = Inspection(model.run(cloud, device=$device, smoothing=0, keep=True, tile_nodes=$one_tile))
    attended = look.attention(int(points[row, column]), $name)
    result["Attention"] = attended.neighbours, attended.channel_weights[:, $channel]

    for name, (sources, weights) in result.items():
        print(f"{name}: {len(sources)} inputs, of which the heaviest has {weights.max():.3g}")
"""


def write(script: Script, page: Page, given: Site) -> None:
    if page.probe is None:
        raise ValueError("There are no weights to write a script for. Click a place to pin it first.")
    read_cloud(script, given.source)
    if given.source.path:
        script.add(_MIDDLE, low=given.cloud.xyz[:, :2].min(0), high=given.cloud.xyz[:, :2].max(0))
    script.add("model = ls.load_model($model)", model=MODEL)
    script.add("colours = cloud.rgb" if given.overhead.colours is given.cloud.rgb else _UNCOLOURED)
    learned, values = script.outcome, page.parameters
    script.add(
        _KERNELS,
        **{**values, "neighbours": min(values["neighbours"], len(learned.codebook.atoms))},
        index=page.probe,
        pixels=values["sigma_space"] / PIXEL,
        patch=PATCH,
        margin=PATCH // 2,
        name=[each.name for each in learned.look.layers.values() if each.attends][int(values["block"]) - 1],
        device=script.device,
        one_tile=len(given.cloud) + TILE_NODES,
    )
