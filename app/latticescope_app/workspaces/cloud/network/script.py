"""A network's part of a Cloud page's script. `detail` is what the topic in view shows."""

from dataclasses import asdict

import numpy as np

from latticescope.networks.settings import UNPERTURBED
from latticescope_app.document.page import Page
from latticescope_app.document.script import Code, Script, keywords
from latticescope_app.views.scene import MOST_SHOWN
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.outcome import FEATURES, NetworkOutcome
from latticescope_app.workspaces.cloud.network.sandbox import Sandbox
from latticescope_app.workspaces.cloud.scan import Scan

_TOPICS = {
    settings.ATTENTION: "detail = look.attention($row, $block).channel_weights  # (neighbours, channels)",
    settings.SAMPLING: "detail = look.positions(look.stage_nodes($stage))  # in the order of sampling",
    settings.FIELD: "detail = look.receptive_field($row)  # the nodes at each stage that reach the point",
    settings.LATTICE: "detail = look.scale($stage, $row)  # the lattice at one scale",
    settings.IMAGE: "detail = look.raster  # the view from above, and the labels of its pixels",
}
_SANDBOX_FEATURES = {
    "Position": "xyz",
    "Colour": "np.floor(cloud.rgb[shown] * 255 + 0.5) / 255",
    "Normal": "local_shapes(unit, ls.knn(unit, min(16, len(unit)))[0]).normals",
    "Height": "xyz[:, 2:] + np.float32(centre[2])",
    "Confidence": "confidence[shown, None]",
}


def write_network(script: Script, page: Page, given: Scan) -> None:
    outcome: NetworkOutcome = script.outcome
    options: dict[str, object] = {"device": script.device}
    if (perturbation := settings.perturbation_of(page, outcome.model.description.settings)) != UNPERTURBED:
        script.add("from latticescope.networks import Perturbation")
        script.add("perturbation = Perturbation($changes)", changes=keywords(asdict(perturbation)))
        options["perturbation"] = Code("perturbation")
    is_shuffled = outcome.labelling.rows is not None
    if is_shuffled:
        script.add("""
            order = np.random.default_rng(1).permutation(len(cloud))
            rgb = None if cloud.rgb is None else cloud.rgb[order]
            mixed = cloud.replaced(cloud.xyz[order], rgb, {name: each[order] for name, each in cloud.fields.items()})
        """)
    in_order = Code("[order.argsort()]" * is_shuffled)
    script.add(
        "\nmodel = ls.load_model($model)\n"
        "prediction = model.run($cloud, keep=True, $options)\n"
        "result, confidence = prediction.labels$in_order, prediction.confidence$in_order",
        model=settings.model_of(page),
        cloud=Code("mixed" if is_shuffled else "cloud"),
        options=keywords(options),
        in_order=in_order,
    )
    if isinstance(outcome.whole, Sandbox):
        return _sandbox(script, page, given, outcome.whole)
    script.add("\nfrom latticescope.networks import Inspection\nlook = Inspection(prediction)")
    if outcome.field == FEATURES:
        script.add("features = look.latent($layer)  # three principal components for each node", layer=outcome.layer)
    if page.probe is not None or "$row" not in _TOPICS[outcome.topic]:
        row = outcome.labelling.row_of(page.probe or 0)
        script.add(_TOPICS[outcome.topic], row=row, block=outcome.block, stage=outcome.stage)
    return None


def _sandbox(script: Script, page: Page, given: Scan, sandbox: Sandbox) -> None:
    scene = given.scene
    script.add("\nshown = np.flatnonzero(np.isfinite(cloud.xyz).all(1))")
    if scene.placed <= MOST_SHOWN:
        script.add("shown = shown[np.random.default_rng(0).choice(len(shown), len(shown), replace=False)]")
    else:
        script.add(
            "rng, edges = np.random.default_rng(0), np.arange($most + 1) * len(shown) // $most\n"
            "shown = shown[rng.permutation(edges[:-1] + (rng.random($most) * np.diff(edges)).astype(int))]",
            most=MOST_SHOWN,
        )
    script.add(
        "centre, radius = $centre, $radius\n"
        "unit = ((cloud.cartesian[shown] - centre) * (np.array($stretch) / radius)).astype(np.float32)\n"
        "xyz = unit * np.float32(radius)",
        centre=scene.centre,
        radius=scene.radius,
        stretch=np.asarray(scene.stretch),
    )
    for name in dict.fromkeys([*sandbox.features, sandbox.input]):
        if name == "Normal":
            script.add("from latticescope.points.shapes import local_shapes")
        script.add(f"{_variable(name)} = {_SANDBOX_FEATURES[name]}")
    widths = {switch.label: page.parameters[width.name] for switch, width in settings.LATTICE_FEATURES.items()}
    script.add(
        "positions = np.hstack($columns)",
        columns=[Code(f"{_variable(name)} / np.float32({widths[name]!r})") for name in sandbox.features],
    )
    if sandbox.splatted < len(sandbox.values):
        template = "detail = ls.Lattice(positions[:$count]).filter($values[:$count], at=positions)"
    else:
        template = "detail = ls.Lattice(positions).filter($values)"
    script.add(f"{template}  # of the points `shown`", count=sandbox.splatted, values=Code(_variable(sandbox.input)))


def _variable(feature: str) -> str:
    return f"{feature.lower()}_feature"
