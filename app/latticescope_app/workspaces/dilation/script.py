"""A Dilation page as a script. `result` is the picture or the table that the topic in view exports."""

from collections.abc import Callable, Iterable

from latticescope.convolution import context
from latticescope.convolution.stacks import Layer
from latticescope_app.document.page import Page
from latticescope_app.document.script import Code, Script, keywords, literal
from latticescope_app.document.script_pieces import read_photo, save
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies import arithmetic, gridding, presets, shifts
from latticescope_app.workspaces.dilation.studies.layers import PRESETS, stack_of
from latticescope_app.workspaces.dilation.studies.network import Missing
from latticescope_app.workspaces.dilation.studies.reduced import LARGEST_SIDE, reduced
from latticescope_app.workspaces.dilation.studies.stack import GRAIN_GAIN
from latticescope_app.workspaces.dilation.studies.study import entry

_THROUGH = """\
    from latticescope.convolution.stacks import apply_layer
    result = image
    for layer in layers:
        result = apply_layer(result, layer, centre=$centre)
"""
_COUNTS = """\
    from latticescope.convolution.usage import usage_counts
    counts = usage_counts(layers)  # how often one output reads each pixel, along one axis
    print("spans", len(counts), "px, of which", np.count_nonzero(counts), "are read")
"""
_MODULES = {
    "PSP": """
        outputs, joined = context.pyramid_pooling(image)
        merged = Unit(np.tile(np.eye(3) / 5, (5, 1))[None, None])(joined)
    """,
    "ASPP v2": """
        outputs, total = context.summed_aspp(image, [Unit(np.full((3, 3), 1 / 9))] * 4, rates=$rates)
        merged = total / 4
    """,
    "ASPP v3": """
        mean, copy = Unit(np.full((3, 3), 1 / 9)), Unit(np.ones((1, 1)))
        fifths = Unit(np.tile(np.eye(3) / 5, (5, 1))[None, None])
        outputs, merged = context.aspp(image, [copy, mean, mean, mean, copy], fifths, rates=$rates)
    """,
}
_UNPOOLED = """
    from latticescope.convolution import max_pool_with_indices, max_unpool
    image = image.mean(axis=2, keepdims=True)[:$height, :$width]
    coarse, indices = max_pool_with_indices(image, $factor)
    result = max_unpool(coarse, indices, ($height, $width))
"""
_TRANSPOSED = """
    from latticescope.convolution import average_pool, transposed_conv2d
    coarse, kernel = average_pool(image, $factor), np.full(($size, $size), ($factor / $size) ** 2)
    result = transposed_conv2d(coarse, kernel, $factor, $padding, output_padding=$extra)[:$height, :$width]
"""
_RESIZED = """
    from latticescope.convolution import average_pool, resize
    result = resize(average_pool(image, $factor), ($height, $width), $method, align_corners=$aligned)
"""
_SHIFTED = """\
    from latticescope.convolution.shifts import compare_shifts, on_blank_ground
    ground, _ = on_blank_ground(image.mean(axis=2), layers, $furthest)
    shifts = np.array([($down, across) for across in range(-$furthest, $furthest + 1)])
    shifted = compare_shifts(ground, layers, shifts)
    result = np.column_stack([shifts[:, 1], *(each.error for each in shifted.layers), shifted.pooled_change])
    print("shift, each layer's error, and the change in the average", result[$chosen], sep="\\n")
"""


def write(script: Script, page: Page, given: Scene) -> None:
    _TOPICS[page.view["topic"]](script, page, given)


def _stack(script: Script, page: Page, scene: Scene) -> None:
    _through(script, scene, stack_of(page.parameters, page.view["stack"]), 0)
    if page.view["show"] == "Grain":
        script.add("result = (result - apply_layer(result, Layer())) * $gain + 0.5  # the grain", gain=GRAIN_GAIN)
    script.add(
        "from latticescope.convolution.stacks import costs\n"
        "table = costs(layers, image.shape, channels=$channels)  # each layer's field, size and work",
        **page.parameters,
    )
    _save(script)


def _presets(script: Script, page: Page, scene: Scene) -> None:
    _through(script, scene, PRESETS[page.view["preset"]], presets.CENTRE)
    comparison = script.outcome.findings
    rows, columns = comparison.objects[comparison.place].nonzero()
    script.add(
        "\nfrom latticescope.convolution.detail import kept_detail\n"
        "rows = $rows\ncolumns = $columns\n"
        "objects = np.zeros((1, $height, $width), bool)\nobjects[0, rows, columns] = True\n"
        "detail = kept_detail(objects, layers, $centre)  # what is left of the small object",
        rows=rows,
        columns=columns,
        height=presets.HEIGHT,
        width=presets.WIDTH,
        centre=presets.CENTRE,
    )
    _save(script)


def _gridding(script: Script, page: Page, scene: Scene) -> None:
    layers = gridding.layers_of(page.parameters)
    script.add(
        """
        from latticescope.convolution.gridding import hdc_rule, is_hole_free
        rates, kernel_size = $rates, $size
        result = ls.receptive_field(rates, kernel_size)  # zeros are holes
        print("passes the published rule:", hdc_rule(rates, kernel_size).passes)
        print("has no holes:", is_hole_free(rates, kernel_size))
        """,
        rates=[each.rate for each in layers],
        size=layers[0].kernel_size,
    )


def _arithmetic(script: Script, page: Page, scene: Scene) -> None:
    if (worked := script.outcome.findings).sums is None:
        raise ValueError(f"There is no output to write a script for. {worked.refusal}")
    for name, cells in ("image", arithmetic.VALUES), ("kernel", arithmetic.WEIGHTS):
        rows = [[[page.parameters[each.name] for each in cell] for cell in row] for row in cells]
        script.add("$name = $rows", name=Code(name), rows=rows)
    script.add(
        "result = ls.dilated_conv2d(image, np.array(kernel)[..., None], $settings)[..., 0]\nprint(result)",
        settings=keywords(rate=worked.layer.rate, padding=worked.padding, stride=worked.layer.stride),
    )


def _context(script: Script, page: Page, scene: Scene) -> None:
    _photo(script, scene, int(page.parameters["map_side"]), script.outcome.findings.features.shape)
    count = len(context.SUMMED_RATES if page.view["module"] == "ASPP v2" else context.JOINED_RATES)
    script.add("from latticescope.convolution import context\nfrom latticescope.convolution.units import Unit")
    script.add(_MODULES[page.view["module"]], rates=[int(page.parameters["aspp_rate"]) * (n + 1) for n in range(count)])
    script.add("result = np.hstack([*outputs, merged])")
    _save(script)


def _upsampling(script: Script, page: Page, scene: Scene) -> None:
    found, size = script.outcome.findings, int(page.parameters["up_kernel"])
    _photo(script, scene, max(found.shape[:2]), found.shape)
    script.add(
        {"Unpool": _UNPOOLED, "Transposed": _TRANSPOSED}.get(found.method, _RESIZED),
        height=len(found.result),
        width=found.result.shape[1],
        factor=found.factor,
        method=found.method.lower(),
        aligned=page.view["up_corners"] == "Centres",
        size=size,
        padding=max(size - found.factor, 0) // 2,
        extra=max(found.factor - size, 0),
    )
    _save(script)


def _shifts(script: Script, page: Page, scene: Scene) -> None:
    sweep = script.outcome.findings
    _photo(script, scene, max(sweep.colours.shape[:2]), sweep.colours.shape)
    _layers(script, sweep.layers)
    script.add(_SHIFTED, furthest=shifts.FURTHEST, down=sweep.shift[0], chosen=sweep.chosen)


def _network(script: Script, page: Page, scene: Scene) -> None:
    if isinstance(run := script.outcome.findings, Missing):
        raise ValueError(run.reason or "ResNet-18 has no weights yet. Fetch them, or choose a folder.")
    _photo(script, scene, int(page.parameters["net_side"]), run.image.shape)
    if not page.view["net_folder"]:
        script.add("from latticescope.convolution.weights import fetch_weights")
    script.add(
        """
        from latticescope.convolution.features import principal_colours
        from latticescope.convolution.resnet import ResNet18, stages
        network, stride, stage = ResNet18.load($weights), $stride, $stage
        features = network.features(image, output_stride=stride)[stage]
        result = principal_colours(features, stages()[stage].jump // stages(stride)[stage].jump).picture
        """,
        weights=page.view["net_folder"] or Code("fetch_weights()"),
        stride=run.output_stride,
        stage=entry(page, "net_stage", len(run.maps)),
    )
    _save(script)


_TOPICS: dict[str, Callable[[Script, Page, Scene], None]] = {
    "Stack": _stack,
    "Presets": _presets,
    "Gridding": _gridding,
    "Arithmetic": _arithmetic,
    "Context": _context,
    "Upsampling": _upsampling,
    "Shifts": _shifts,
    "Network": _network,
}


def _photo(script: Script, scene: Scene, side: int = 0, shape: tuple[int, ...] = ()) -> None:
    """As `image`: three channels as they are drawn, and with a `side`, averaged down to it and brought to `shape`."""
    read_photo(script, scene.source)
    colours = 3 if scene.image.shape[2] > 2 else 1
    if scene.image.shape[2] > colours:
        script.add("image = image[..., :$colours]", colours=colours)
    if scene.shown_range != (0, 1):
        black, white = scene.shown_range
        script.add("image = (image - $black) / $span", black=black, span=white - black)
    if getattr(scene.shown_range, "profile", None):
        script.add(
            "from latticescope.io import read_encoding\n"
            "from latticescope.io.profiles import encoded, in_linear_srgb\n"
            "profile = read_encoding($path).profile\nimage = encoded(in_linear_srgb(image.clip(0, 1), profile))",
            path=scene.source.path,
        )
    elif colours == 1:
        script.add("image = image.repeat(3, axis=2)")
    if not side:
        return
    sizes = [scene.image.shape[:2], *(reduced(scene, each, script.stages).shape[:2] for each in (LARGEST_SIDE, side))]
    for size in list(dict.fromkeys(sizes))[1:]:
        script.add("from latticescope.convolution import adaptive_average_pool")
        script.add("image = adaptive_average_pool(image, $size)", size=size)
    if shape[:2] != sizes[-1]:
        script.add(
            'from latticescope.convolution import resize\nimage = resize(image, $size, "bilinear")', size=shape[:2]
        )


def _layers(script: Script, layers: Iterable[Layer]) -> None:
    made = [
        Code(
            f"Layer({literal(each.kind)}, {keywords(kernel_size=each.kernel_size, rate=each.rate, stride=each.stride)})"
        )
        for each in layers
    ]
    script.add("\nfrom latticescope.convolution.stacks import Layer\nlayers = $made", made=made)


def _through(script: Script, scene: Scene, layers: Iterable[Layer], centre: float) -> None:
    _photo(script, scene)
    _layers(script, layers)
    script.add(_COUNTS)
    script.add(_THROUGH, centre=centre)


def _save(script: Script) -> None:
    save(script, "write_image", "result", "-dilation.png")
